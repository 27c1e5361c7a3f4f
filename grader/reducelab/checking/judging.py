"""Gives a built submission its lab's cases on the simulator, and gathers the findings."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from reducelab.analysis.assessment import assess, dry_sizes
from reducelab.analysis.evidence import wants_trace
from reducelab.analysis.rules.host import exceeds_cap
from reducelab.base import limits
from reducelab.checking import cases, many_blocks
from reducelab.checking.races import is_race, show_races
from reducelab.checking.reproducibility import compare_bits, fail_groups
from reducelab.checking.trial import Trial, groups_passed
from reducelab.checking.wrong_results import wrong_result
from reducelab.judge.outcomes import Case, CaseResult, LabReport
from reducelab.model.finding import Finding, merged, most_pressing_first
from reducelab.model.libraries import refused_library
from reducelab.model.options import CheckOptions, Progress
from reducelab.model.result import CaseRun, CheckResult

# Room for the input and the scratch, at 4 bytes an element, with some to spare.
_LARGEST_CAP_CASE = limits.DEVICE_MEMORY.value // 10
_LONG_N = 100_000


def judge_cases(
    trial: Trial, seen: CheckResult, options: CheckOptions, tell: Progress
) -> CheckResult:
    lab, whole = trial.lab, options.n is None
    tell("simulating")
    if options.n is None:
        report, dry, notes = _run_lab(trial, options, tell)
        evidence = [*report.cases, *dry]
        report = _with_many_blocks(trial, report, options, tell)
    else:
        report, evidence, notes = _run_one_size(trial, options.n, options), [], ()
    runs = [trial.case_run(result) for result in report.cases]
    findings = [_graded(finding, options) for finding in report.findings]
    if not all(result.passed for result in report.cases) or findings:
        tell("looking into what went wrong")
    findings = show_races(trial, findings, report.cases)
    findings += wrong_result(trial, report.cases, search=whole, raced=any(map(is_race, findings)))
    strays, stray_groups = compare_bits(lab, runs, report.cases)
    runs = fail_groups(runs, stray_groups)
    if whole:
        assessed = assess(lab, evidence)
        if not any(finding.is_error for finding in assessed):
            assessed += _unseen_library(trial)
        findings += assessed
    return replace(
        seen,
        findings=most_pressing_first(findings + strays),
        groups=groups_passed(runs),
        cases=tuple(runs if options.trace else map(_without_detail, runs)),
        output=report.stdout + report.stderr,
        notes=(*seen.notes, *notes),
    )


def _run_lab(
    trial: Trial, options: CheckOptions, tell: Progress
) -> tuple[LabReport, Sequence[CaseResult], Sequence[str]]:
    """The cases' report, the dry calls, and notes on what had to be left out."""
    lab = trial.lab
    plan = [
        _traced(case) if wants_trace(lab, case.n) else case
        for case in cases.lab_cases(lab, options.seed)
    ]
    report = _run_in_two_processes(trial, plan + cases.on_other_devices(lab, plan))
    if any(result.status not in ("pass", "wrong", "fault") for result in report.cases):
        return report, (), ()
    dry = trial.run(cases.dry_cases(lab, dry_sizes(lab))).cases
    n = cases.size_past_the_cap(dry) if lab.capped_grid else None
    if n is None or exceeds_cap(dry[-1]):
        return report, dry, ()
    if n > _LARGEST_CAP_CASE:
        return report, dry, [f"The grid stops growing near n = {n:,}, too late to simulate."]
    tell(f"simulating n = {n:,}, past the grid's cap")
    past_the_cap = trial.run([Case(n, group=cases.CAP_GROUP)])
    return _joined(report, past_the_cap), dry, ()


def _with_many_blocks(
    trial: Trial, report: LabReport, options: CheckOptions, tell: Progress
) -> LabReport:
    """It is the longest case, so it waits until nothing else is wrong."""
    is_sound = all(result.passed for result in report.cases)
    is_sound &= not any(_graded(finding, options).is_error for finding in report.findings)
    if not is_sound or trial.lab.shape == "rows":  # there the lab owns the grid
        return report
    case = many_blocks.case_for(trial.run(many_blocks.dry_ladder()).cases, report.cases)
    if case is None:
        return report
    tell(f"simulating n = {case.n:,}, on a large GPU")
    return _joined(report, trial.run([case]))


def _run_in_two_processes(trial: Trial, plan: list[Case]) -> LabReport:
    """Every other long case runs aside. The split ignores the machine, and so does the grade."""
    long = sorted((case for case in plan if case.n >= _LONG_N), key=lambda case: -case.n)
    aside = long[::2]
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(trial.run, aside)
        report = _joined(trial.run([case for case in plan if case not in aside]), second.result())
    return replace(
        report, cases=tuple(sorted(report.cases, key=lambda each: plan.index(each.case)))
    )


def _run_one_size(trial: Trial, n: int, options: CheckOptions) -> LabReport:
    """One call whose output is shown, then each kind of input that the lab uses."""
    first, *others = cases.one_size_cases(trial.lab, n, "small" if options.trace else "mixed")
    shown = trial.run([_traced(first) if options.trace else first])
    if any(_graded(each, options).is_error for each in shown.findings) or not shown.cases[0].passed:
        return shown
    on_a_large_gpu = replace(first, pattern="mixed", multiprocessors=many_blocks.LARGE_GPU)
    rest = trial.run([*others, *cases.on_other_devices(trial.lab, others), on_a_large_gpu])
    return _joined(shown, replace(rest, stdout="", stderr=""))


def _unseen_library(trial: Trial) -> tuple[Finding, ...]:
    """The rules see only what ran, and a library could be kept for the sizes that are timed."""
    library = refused_library(trial.program.device_files, trial.lab.libraries)
    if library is None:
        return ()
    why = "The marks are for writing the reduction yourself, at every size. Take the call out."
    details = {"rule": "no-library"}
    return (Finding("technique", f"the compiled kernels hold {library}", why=why, details=details),)


def _traced(case: Case) -> Case:
    return replace(case, by_line=True, trace_block=0)


def _without_detail(run: CaseRun) -> CaseRun:
    """Traces are most of a result's size, and only the rules have needed them."""
    return replace(
        run, launches=tuple(replace(each, lines=(), trace=None) for each in run.launches)
    )


def _joined(first: LabReport, second: LabReport) -> LabReport:
    return replace(
        first,
        cases=first.cases + second.cases,
        findings=merged(first.findings + second.findings),
        stdout=first.stdout + second.stdout,
        stderr=first.stderr + second.stderr,
    )


def _graded(finding: Finding, options: CheckOptions) -> Finding:
    excused = options.lockstep_warning and finding.pattern == "one-warp-volatile"
    return replace(finding, severity="warning") if excused else finding
