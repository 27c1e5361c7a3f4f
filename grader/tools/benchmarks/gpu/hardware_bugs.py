"""Runs the forum bugs on hardware, under compute-sanitizer and through reducelab, to compare."""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from reducelab.base.formats import Json
from reducelab.checking.stages import check
from reducelab.model.catalog import find_lab
from reducelab.model.lab import Lab
from reducelab.model.options import CheckOptions, Progress
from reducelab.model.source import Source
from reducelab.timing.lock import gpu_lock
from reducelab.toolchain.discovery import find_toolchain
from reducelab.toolchain.gpu import Gpu
from reducelab.toolchain.plain import build_plain

CALLS = 2000
_TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")
_SUMMARY = re.compile(r"SUMMARY: .*?(\d+) errors?(?:, (\d+) warnings?)?")


@dataclass(frozen=True)
class Bug:
    title: str
    lab_name: str
    n: int
    mistake: str | None = None  # in the solution's wrong/; None is the starter

    @property
    def lab(self) -> Lab:
        return find_lab(self.lab_name)

    @property
    def file(self) -> Path:
        lab = self.lab
        return lab.solution_folder / "wrong" / self.mistake if self.mistake else lab.starter


BUGS = (
    Bug("Lab 08's starter: a two-warp tail", "08", 160 * 1024),
    Bug("Lab 08, the forum's fix: one warp, `volatile`", "08", 160 * 1024, "one-warp-volatile.cu"),
    Bug("Lab 09's starter: 512 blocks", "09", 262_144),
    Bug("Lab 09's starter: 49 blocks", "09", 25_000),
    Bug("Lab 10's starter: every block zeroes", "10", 1024 * 256),
    Bug("Lab 10, the forum's fix: block 0 zeroes", "10", 1024 * 256, "block-zero-zeroes.cu"),
    Bug("Lab 11's starter: four faults", "11", 16_384),
    Bug("Lab 12's starter: a dropped shuffle", "12", 16_384),
)


def measure_bugs(gpu: Gpu, tell: Progress) -> Json:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        programs = [Path(folder, f"bug{index}") for index in range(len(BUGS))]
        tell("building and simulating the bugs")
        found = list(pool.map(_build_and_simulate, [gpu] * len(BUGS), BUGS, programs))
        with gpu_lock(gpu, tell):
            tell("running them, one at a time")
            wrong = list(map(_count_wrong, BUGS, programs))
            tell("running them under compute-sanitizer")
            sanitized = list(pool.map(_sanitize, BUGS, programs))
    rows = [
        {"title": bug.title, "n": bug.n, "wrong": count, "sanitizer": said, "reducelab": kinds}
        for bug, count, said, kinds in zip(BUGS, wrong, sanitized, found, strict=True)
    ]
    return {"gpu": gpu.name, "calls": CALLS, "bugs": rows}


def _build_and_simulate(gpu: Gpu, bug: Bug, program: Path) -> list[str]:
    build_plain(bug.lab, Source.read(bug.file), gpu.architecture, program, debug=False)
    result = check(bug.lab, bug.file, CheckOptions(device="sim"))
    return list(dict.fromkeys(finding.kind for finding in result.findings if finding.is_error))


def _output(command: list[Path | str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
    return done.stdout + done.stderr


def _count_wrong(bug: Bug, program: Path) -> int | None:
    """None if a kernel faulted."""
    said = _output([program, str(bug.n), str(CALLS)])
    if counted := re.search(rf"(\d+) of {CALLS} calls were wrong", said):
        return int(counted[1])
    return None if "a kernel failed" in said else sys.exit(f"{program.name} did not run: {said}")


def _sanitize(bug: Bug, program: Path) -> dict[str, str]:
    """What each tool that found anything said."""
    return {tool: said for tool in _TOOLS if (said := _run_tool(tool, [program, str(bug.n)]))}


def _run_tool(tool: str, command: list[Path | str]) -> str:
    sanitizer = find_toolchain().nvcc.with_name("compute-sanitizer")
    said = _output([sanitizer, "--tool", tool, *command])
    summary = _SUMMARY.search(said)
    # Where it cannot attach it counts that as an error too, which must not pass for a finding.
    if not summary or "Device not supported" in said:
        sys.exit(f"compute-sanitizer did not run: {said}")
    errors, warnings = (int(count or 0) for count in summary.groups())
    return "errors" if errors else "warnings only" if warnings else ""
