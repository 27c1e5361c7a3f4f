"""Says what went wrong with a program while it was timed."""

from collections.abc import Sequence
from pathlib import Path

from reducelab.errors import GraderError
from reducelab.findings import Finding, Json
from reducelab.judge.findings import read_findings
from reducelab.judge.parsing import parse_answer
from reducelab.lab import Lab
from reducelab.reports import users_finding
from reducelab.toolchain.building import find_judge

_WHY_CHECKED = "Every timed run has a new input and garbage in *out, and its answer is checked."


class ProgramFailedError(Exception):
    """The program at this place in the list gave a wrong answer, broke a rule or crashed."""

    def __init__(self, program: int, finding: Finding) -> None:
        super().__init__(finding.message)
        self.program, self.finding = program, finding


def program_failure(failure: Json, lab: Lab, programs: Sequence[Path]) -> Exception:
    index = failure["program"]
    if "answer" in failure:
        return ProgramFailedError(index, _wrong_result(failure, lab))
    findings, unsupported = read_findings(failure, programs[index], find_judge().toolkit_dir)
    if unsupported:
        return GraderError(f"The timing could not go on: {unsupported.message}.")
    cause = next(each for each in reversed(findings) if each.severity == "error")
    return ProgramFailedError(index, users_finding(cause, lab.file_name))


def _wrong_result(failure: Json, lab: Lab) -> Finding:
    from reducelab.checking.wording import instead_of  # that package imports this one

    n, answer = failure["n"], failure["answer"]
    message = f"in a timed run with n = {n}, {instead_of(parse_answer(answer), lab)}"
    details = {"n": n, "expected": answer["expected"], "actual": answer["actual"], "device": "gpu"}
    return Finding("wrong-result", message, why=_WHY_CHECKED, details=details)
