"""Starts the judge, as many times as a submission's crashes make necessary."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path

from reducelab import limits
from reducelab.judge.findings import merge_findings, read_findings
from reducelab.judge.job import Case, DeviceKind, Judge, JudgeError, Problem, Schedule
from reducelab.judge.parsing import Json, parse_case, parse_launch
from reducelab.judge.report import CaseResult, Finding, LabReport, RunReport, Unsupported

MAX_HANGS = 3
MAX_OUTPUT_CHARACTERS = 1 << 16


def invoke_judge(
    judge: Judge, arguments: Sequence[str], *, stdin: bytes | None = b"", echo: bool = False
) -> Json:
    """Runs one judge process and returns its report. `arguments` starts with the mode."""
    with tempfile.TemporaryDirectory(prefix="reducelab-judge-") as folder:
        report_path, printed_path = Path(folder, "report.json"), Path(folder, "printed")
        command = [str(judge.program), arguments[0], f"--report={report_path}"]
        if judge.toolkit_dir:
            command.append(f"--toolkit={judge.toolkit_dir}")
        with printed_path.open("w+b") as printed:
            try:
                done = subprocess.run(
                    [*command, *arguments[1:]],
                    input=stdin,
                    stdout=None if echo else printed,
                    stderr=None if echo else subprocess.PIPE,
                    check=False,
                )
            except OSError as error:
                raise JudgeError(f"the judge could not start: {error}") from error
            if done.returncode != 0:
                said = (done.stderr or b"").decode(errors="replace").strip()
                raise JudgeError(said or f"the judge ended with status {done.returncode}")
            report: Json = json.loads(report_path.read_bytes())
            # A GPU's driver writes device printf to the judge's own standard output.
            printed.seek(0)
            report["driver_output"] = printed.read(MAX_OUTPUT_CHARACTERS).decode(errors="replace")
    return report


def problem_arguments(problem: Problem) -> list[str]:
    element = problem.element.replace(" ", "-")
    return [f"--type={element}", f"--operation={problem.operation}", f"--shape={problem.shape}"]


def _simulator_arguments(seed: int, schedule: Schedule, multiprocessors: int) -> list[str]:
    return [
        f"--seed={seed % 2**64}",
        f"--schedule={schedule}",
        f"--multiprocessors={multiprocessors}",
    ]


def _limit_arguments(host_time: limits.Limit) -> list[str]:
    return [
        f"--host-time={host_time.value}",
        f"--host-memory={limits.HOST_MEMORY.value}",
        f"--output={limits.OUTPUT.value}",
        f"--operations={limits.CALL_OPERATIONS.value}",
        f"--device-memory={limits.DEVICE_MEMORY.value}",
        f"--instructions={limits.INSTRUCTIONS.value}",
    ]


def _case_argument(case: Case) -> str:
    options = [f"n={case.n}", f"pattern={case.pattern}", f"calls={case.calls}"]
    options += [f"weights={case.weights}", f"same-input={case.same_input:d}"]
    options += [f"by-line={case.by_line:d}"]
    if case.trace_block is not None:
        options.append(f"trace={case.trace_block}")
    return "--case=" + ",".join(options)


def _process_arguments(cases: Sequence[Case], seed: int) -> list[str]:
    """The arguments for as many of the first cases as can share one process and device."""
    first = cases[0]

    def fits(case: Case) -> bool:
        same_device = (case.schedule, case.multiprocessors)
        return case.dry == first.dry and same_device == (first.schedule, first.multiprocessors)

    arguments = _simulator_arguments(seed, first.schedule, first.multiprocessors)
    arguments += ["--dry"] if first.dry else []
    return arguments + [_case_argument(case) for case in takewhile(fits, cases)]


def _worth_trying(cases: Sequence[Case], results: dict[int, CaseResult]) -> list[int]:
    """The cases still to judge. Hangs are slow, so each one rules out the rest of its group."""
    hung = [each.case.group for each in results.values() if each.status.endswith("-hang")]
    settled = any(each.status in ("forbidden", "unsupported") for each in results.values())
    if settled or len(hung) >= MAX_HANGS:
        return []
    return [
        index
        for index, case in enumerate(cases)
        if index not in results and not (case.group and case.group in hung)
    ]


def judge_lab(
    judge: Judge,
    program: Path,
    problem: Problem,
    cases: Sequence[Case],
    *,
    device: DeviceKind = "sim",
    seed: int = 1,
    progress: Callable[[int, int], None] | None = None,
) -> LabReport:
    """Judges the cases in order. After a crash, the rest get a fresh process and device.

    `progress` is told how many cases are done, and of how many, whenever a process ends.
    """
    common = ["lab", f"--device={device}", *problem_arguments(problem)]
    common += _limit_arguments(limits.CALL_TIME)
    results: dict[int, CaseResult] = {}
    findings: list[Finding] = []
    reports: list[Json] = []
    unsupported: Unsupported | None = None
    while waiting := _worth_trying(cases, results):
        arguments = _process_arguments([cases[index] for index in waiting], seed)
        report = invoke_judge(judge, [*common, *arguments, "--", str(program)])
        for index, data in zip(waiting, report["cases"], strict=False):
            results[index] = parse_case(cases[index], data)
        found, unsupported = read_findings(report, program, judge.toolkit_dir)
        findings += found
        reports.append(report)
        if progress:
            progress(len(results), len(cases))
    stdout = "".join(each["stdout"] + each["driver_output"] for each in reports)
    stderr = "".join(each["stderr"] for each in reports)
    too_long = max(len(stdout), len(stderr)) > MAX_OUTPUT_CHARACTERS
    return LabReport(
        device=reports[0]["device"] if reports else device,
        cases=tuple(results.get(i, CaseResult(case, "skipped")) for i, case in enumerate(cases)),
        findings=merge_findings(findings),
        unsupported=unsupported,
        stdout=stdout[:MAX_OUTPUT_CHARACTERS],
        stderr=stderr[:MAX_OUTPUT_CHARACTERS],
        truncated=too_long or any(each["truncated"] for each in reports),
    )


def run_program(
    judge: Judge,
    program: Path,
    arguments: Sequence[str] = (),
    *,
    seed: int = 1,
    schedule: Schedule = "seeded",
    multiprocessors: int = 0,
    by_line: bool = False,
    trace_block: int | None = None,
    stdin: bytes | None = None,
    echo: bool = False,
) -> RunReport:
    """Simulates a whole program. With no `stdin` it reads ours; with `echo` it prints as it runs."""
    options = _simulator_arguments(seed, schedule, multiprocessors)
    options += _limit_arguments(limits.HOST_TIME)
    options += ["--by-line"] if by_line else []
    options += ["--echo"] if echo else []
    options += [] if trace_block is None else [f"--trace={trace_block}"]
    command = ["run", *options, "--", str(program), *arguments]
    report = invoke_judge(judge, command, stdin=stdin, echo=echo)
    findings, unsupported = read_findings(report, program, judge.toolkit_dir)
    return RunReport(
        exit_code=report["exit_code"],
        stdout=report["stdout"],
        stderr=report["stderr"],
        findings=merge_findings(findings),
        launches=tuple(map(parse_launch, report["launches"])),
        unsupported=unsupported,
        truncated=report["truncated"] or report["launches_truncated"],
    )
