"""Starts the judge, as many times as a submission's crashes make necessary."""

import signal
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from reducelab import limits
from reducelab.judge.arguments import (
    limit_arguments,
    problem_arguments,
    process_arguments,
    simulator_arguments,
)
from reducelab.judge.findings import merge_findings, read_findings
from reducelab.judge.invoking import MAX_OUTPUT_CHARACTERS, JudgeLimitError, invoke_judge
from reducelab.judge.job import Case, DeviceKind, Judge, Problem, Schedule
from reducelab.judge.parsing import Json, parse_case, parse_launch
from reducelab.judge.report import CaseResult, Finding, LabReport, RunReport, Unsupported

MAX_HANGS = 3
# The exit codes of a program that something else may have killed, such as the kernel when it is
# short of memory. Such a death counts only if it happens again.
_KILLED = (128 + signal.SIGKILL, 128 + signal.SIGTERM)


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
    common += [*limit_arguments(limits.CALL_TIME), f"--judge-memory={limits.JUDGE_MEMORY.value}"]
    common.append(f"--judge-time={limits.JUDGING_TIME.value}")
    deadline = time.monotonic() + limits.JUDGING_TIME.value * limits.PATIENCE
    results: dict[int, CaseResult] = {}
    findings: list[Finding] = []
    reports: list[Json] = []
    unsupported: Unsupported | None = None
    while waiting := _worth_trying(cases, results):
        arguments = process_arguments([cases[index] for index in waiting], seed)
        command = [*common, *arguments, "--", str(program)]
        try:
            report = invoke_judge(judge, command, seconds=deadline - time.monotonic())
            if report["state"] == "crash" and report["exit_code"] in _KILLED:
                report = invoke_judge(judge, command, seconds=deadline - time.monotonic())
        except JudgeLimitError as error:
            results[waiting[0]] = CaseResult(cases[waiting[0]], "crash")
            findings.append(Finding("crash", "error", str(error)))
            break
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
    """Simulates a whole program. With no `stdin` it reads ours. `echo` prints as it runs."""
    options = simulator_arguments(seed, schedule, multiprocessors)
    options += limit_arguments(limits.HOST_TIME)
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
