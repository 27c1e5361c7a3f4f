"""Builds a submission and judges it on the simulator."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from reducelab import __version__, limits, technique
from reducelab.checking import cases
from reducelab.checking.libraries import unseen_library
from reducelab.checking.options import CheckOptions, Progress
from reducelab.checking.races import show_races
from reducelab.checking.reproducibility import compare_bits, fail_groups
from reducelab.checking.result import CheckResult, Provenance
from reducelab.checking.scoring import scored
from reducelab.checking.trial import Trial, UnjudgedError, groups_passed
from reducelab.checking.wrong_results import wrong_result
from reducelab.confinement import probe_guards
from reducelab.findings import Finding
from reducelab.judge import Case, CaseResult, LabReport
from reducelab.judge.findings import merge_findings
from reducelab.lab import Lab
from reducelab.reports import UNSUPPORTED, with_users_names
from reducelab.toolchain.building import BuildError, MissingLibraryError, built_lab
from reducelab.toolchain.discovery import find_toolchain
from reducelab.toolchain.source import Source

_MOST_COMPILER_WARNINGS = 3
# Room for the input and the scratch, at 4 bytes an element, with some to spare.
_LARGEST_CAP_CASE = limits.DEVICE_MEMORY.value // 10
_LAST_KINDS = ("wrong-result", "technique")


def simulate(lab: Lab, source: Source, options: CheckOptions, progress: Progress) -> CheckResult:
    seen = _nothing_seen(lab, source, options)
    progress(f"compiling {source.name}")
    try:
        with built_lab(lab, source, cached=options.cache) as program:
            provenance = replace(seen.provenance, code_sha256=program.code_sha256)
            seen = replace(seen, provenance=provenance, notes=_warning_notes(program.warnings))
            seen = _judge(Trial(lab, source.name, program, options.seed), seen, options, progress)
    except BuildError as error:
        seen = replace(seen, findings=error.findings)
    except MissingLibraryError as error:
        seen = replace(seen, unjudged=Finding(UNSUPPORTED, str(error)))
    except UnjudgedError as error:
        seen = replace(seen, unjudged=error.finding)
    return scored(lab, seen, options)


def most_pressing_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Errors before warnings, and a cause, such as a race, before the wrong result it gives."""

    def rank(finding: Finding) -> tuple[bool, int]:
        late = _LAST_KINDS.index(finding.kind) if finding.kind in _LAST_KINDS else -1
        return not finding.is_error, late

    return tuple(sorted(findings, key=rank))


def _judge(trial: Trial, seen: CheckResult, options: CheckOptions, tell: Progress) -> CheckResult:
    lab, whole = trial.lab, options.n is None
    tell("simulating")
    if options.n is None:
        report, dry, notes = _run_lab(trial, options, tell)
    else:
        report, dry, notes = _run_one_size(trial, options.n, trace=options.trace), (), ()
    runs = [trial.case_run(result) for result in report.cases]
    findings = [_graded(finding, options) for finding in trial.findings(report)]
    if not all(result.passed for result in report.cases) or findings:
        tell("looking into what went wrong")
    findings = show_races(trial, findings, report.cases)
    findings += wrong_result(trial, report.cases, search=whole)
    strays, stray_groups = compare_bits(lab, runs, report.cases)
    runs = fail_groups(runs, stray_groups)
    if whole:
        assessed = technique.assess(lab, [*report.cases, *dry])
        if not any(finding.is_error for finding in assessed):
            assessed += unseen_library(lab, trial.program.kernels)
        findings += [with_users_names(finding, trial.source_name) for finding in assessed]
    return replace(
        seen,
        findings=most_pressing_first(findings + strays),
        groups=groups_passed(runs),
        cases=tuple(runs),
        output=report.stdout + report.stderr,
        notes=(*seen.notes, *notes),
    )


def _run_lab(
    trial: Trial, options: CheckOptions, tell: Progress
) -> tuple[LabReport, Sequence[CaseResult], Sequence[str]]:
    """The cases' report, the dry calls, and notes on what had to be left out."""
    lab = trial.lab
    plan = [
        _traced(case) if technique.wants_trace(lab, case.n) else case
        for case in cases.lab_cases(lab, options.seed)
    ]
    report = trial.run(plan + cases.on_other_devices(lab, plan))
    if any(result.status not in ("pass", "wrong", "fault") for result in report.cases):
        return report, (), ()
    dry = trial.run(cases.dry_cases(lab, technique.dry_sizes(lab))).cases
    n = cases.size_past_the_cap(dry) if lab.capped_grid else None
    if n is None or technique.exceeds_cap(dry[-1]):
        return report, dry, ()
    if n > _LARGEST_CAP_CASE:
        return report, dry, [f"The grid stops growing near n = {n:,}, too late to simulate."]
    tell(f"simulating n = {n:,}, past the grid's cap")
    past_the_cap = trial.run([Case(n, group=cases.CAP_GROUP)])
    return _joined(report, past_the_cap), dry, ()


def _run_one_size(trial: Trial, n: int, *, trace: bool) -> LabReport:
    """One call whose output is shown, then each kind of input that the lab uses."""
    first, *others = cases.one_size_cases(trial.lab, n, "small" if trace else "mixed")
    shown = trial.run([_traced(first) if trace else first])
    if shown.findings or not shown.cases[0].passed:
        return shown
    return _joined(shown, trial.run(others + cases.on_other_devices(trial.lab, others)))


def _traced(case: Case) -> Case:
    return replace(case, by_line=True, trace_block=0)


def _joined(first: LabReport, second: LabReport) -> LabReport:
    """Both reports' cases and findings, and what the first printed."""
    findings = merge_findings(first.findings + second.findings)
    return replace(first, cases=first.cases + second.cases, findings=findings)


def _graded(finding: Finding, options: CheckOptions) -> Finding:
    excused = options.lockstep_warning and finding.details.get("pattern") == "one-warp-volatile"
    return replace(finding, severity="warning") if excused else finding


def _warning_notes(warnings: Sequence[Finding]) -> tuple[str, ...]:
    return tuple(
        f"nvcc warns of line {warning.sites[0].line}: {warning.message}."
        for warning in warnings[:_MOST_COMPILER_WARNINGS]
    )


def _nothing_seen(lab: Lab, source: Source, options: CheckOptions) -> CheckResult:
    provenance = Provenance(
        file_sha256=source.sha256,
        code_sha256=None,
        seed=options.seed,
        versions={"reducelab": __version__, "nvcc": find_toolchain().version},
        device="simulator",
        guards={guard.name: guard.present for guard in probe_guards()},
    )
    return CheckResult(
        lab.number, str(source.path), False, 0, 0, {}, (), provenance, only_n=options.n
    )
