"""A built submission on one device, ready to be given cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from reducelab.checking.result import CaseRun
from reducelab.checking.wording import show_number
from reducelab.errors import GraderError
from reducelab.findings import Finding
from reducelab.judge import Case, CaseResult, JudgeError, LabReport, judge_lab
from reducelab.judge.job import DeviceKind
from reducelab.lab import Lab
from reducelab.reports import launch_json, unjudged_finding, users_finding
from reducelab.toolchain.building import Program, find_judge, problem_of


class UnjudgedError(GraderError):
    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


@dataclass(frozen=True)
class Trial:
    lab: Lab
    source_name: str
    program: Program
    seed: int
    device: DeviceKind = "sim"

    def run(self, cases: Sequence[Case]) -> LabReport:
        problem, program = problem_of(self.lab), self.program.path
        try:
            report = judge_lab(
                find_judge(), program, problem, cases, device=self.device, seed=self.seed
            )
        except JudgeError as error:
            raise GraderError(f"The judge failed: {error}") from error
        if report.unsupported:
            raise UnjudgedError(unjudged_finding(report.unsupported, self.source_name))
        return report

    def findings(self, report: LabReport) -> list[Finding]:
        return [users_finding(each, self.source_name) for each in report.findings]

    def case_run(self, result: CaseResult) -> CaseRun:
        first = result.calls[0] if result.calls else None
        first_answer = first.answer if first else None
        answer = result.wrong_answer or first_answer
        launches = first.launches if first else ()
        return CaseRun(
            group=result.case.group,
            n=result.case.n,
            inputs=result.case.pattern,
            device=self.device,
            passed=result.passed,
            expected=show_number(answer.expected, self.lab) if answer else "",
            actual=show_number(answer.actual, self.lab) if answer else "",
            bits=first_answer.bits if first_answer else None,
            launches=tuple(launch_json(launch, self.source_name) for launch in launches),
        )


def groups_passed(cases: Sequence[CaseRun]) -> dict[str, bool]:
    failing = {case.group for case in cases if not case.passed}
    return {case.group: case.group not in failing for case in cases}
