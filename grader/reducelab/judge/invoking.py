"""Runs one judge process."""

import json
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from reducelab.base import limits, paths
from reducelab.base.errors import GraderError
from reducelab.base.formats import Json
from reducelab.base.stopping import child_process
from reducelab.base.temporary import temporary_folder
from reducelab.model.problem import Problem
from reducelab.toolchain.discovery import find_toolchain

MAX_OUTPUT_CHARACTERS = 1 << 16
_OUT_OF_MEMORY = 4  # the judge's exit status


class JudgeError(GraderError):
    """The judge itself failed, so nothing is known about the submission."""


class JudgeLimitError(JudgeError):
    """The judge was stopped, with no report, by one of the limits on its own work."""

    def __init__(self, limit: limits.Limit) -> None:
        super().__init__(limit.refusal("Judging it"))


def problem_arguments(problem: Problem) -> list[str]:
    element = problem.element.replace(" ", "-")
    return [f"--type={element}", f"--operation={problem.operation}", f"--shape={problem.shape}"]


def _run(
    command: list[str], stdin: bytes | None, stdout: IO[bytes] | None, seconds: float | None
) -> None:
    stderr = subprocess.PIPE if stdout else None
    try:
        piped = None if stdin is None else subprocess.PIPE
        with child_process(command, stdin=piped, stdout=stdout, stderr=stderr) as done:
            _, complaint = done.communicate(stdin, seconds)
    except OSError as error:
        raise JudgeError(f"the judge could not start: {error}") from error
    except subprocess.TimeoutExpired:
        raise JudgeError("the judge took too long by the clock. Is the machine busy?") from None
    if done.returncode == 0:
        return
    if done.returncode == -signal.SIGXCPU:
        raise JudgeLimitError(limits.JUDGING_TIME)
    if done.returncode == _OUT_OF_MEMORY:
        raise JudgeLimitError(limits.JUDGE_MEMORY)
    said = (complaint or b"").decode(errors="replace").strip()
    raise JudgeError(said or f"the judge ended with status {done.returncode}")


def invoke_judge(
    arguments: Sequence[str],
    *,
    stdin: bytes | None = b"",
    echo: bool = False,
    seconds: float | None = None,
) -> Json:
    """Returns the judge's report. `arguments` starts with the mode."""
    with temporary_folder("reducelab-judge-") as folder:
        report_path = Path(folder, "report.json")
        command = [str(paths.judge()), arguments[0], f"--report={report_path}"]
        command.append(f"--toolkit={find_toolchain().root}")
        # A GPU's driver writes device printf to the judge's own standard output.
        with Path(folder, "printed").open("w+b") as printed:
            _run([*command, *arguments[1:]], stdin, None if echo else printed, seconds)
            printed.seek(0)
            driver_output = printed.read(MAX_OUTPUT_CHARACTERS).decode(errors="replace")
        return {**json.loads(report_path.read_bytes()), "driver_output": driver_output}
