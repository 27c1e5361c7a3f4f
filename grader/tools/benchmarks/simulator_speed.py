"""The simulator with every check on: its speed beside Oclgrind's, its scaling and its memory.

Times are processor seconds on one thread, less each tool's time for a single block.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reducelab.base import paths
from reducelab.model.source import Source
from reducelab.toolchain.building import built_program
from reducelab.toolchain.discovery import find_toolchain

_PROGRAMS = Path(__file__).resolve().parent / "simulator"
_BLOCK, _SMALL, _LARGE = 256, 1 << 20, 10 << 20
_SPEED_TARGET = 100
_GROWTH_TARGET = 12  # for ten times the input: linear, with a fifth for caches and noise
_MB = 10**6


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


def _cost(command: list[str | Path], folder: Path) -> Cost:
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def _simulate(program: Path, folder: Path, kind: str, n: int) -> Cost:
    report_path = folder / "report.json"
    options = [f"--report={report_path}", f"--toolkit={find_toolchain().root}"]
    cost = _cost([paths.judge(), "run", *options, "--", program, kind, str(n)], folder)
    report = json.loads(report_path.read_bytes())
    if report["exit_code"] or report["simulator_findings"] or report["unsupported"]:
        sys.exit(f"{kind} did not run cleanly at n={n}")
    return cost


def _oclgrind(folder: Path, n: int) -> Cost:
    shutil.copy(_PROGRAMS / "tree.cl", folder)
    buffers = f"<size={4 * n} fill=3>\n<size={4 * n // _BLOCK} fill=0>\n"
    (folder / "tree.sim").write_text(f"tree.cl\ntree\n{n} 1 1\n{_BLOCK} 1 1\n{buffers}")
    return _cost(["oclgrind-kernel", "--data-races", "--num-threads", "1", "tree.sim"], folder)


def _net(measure: Callable[[int], Cost], n: int, rounds: int = 5) -> Cost:
    """The best of a few rounds, without the cost of starting."""
    start, whole = (
        min((measure(size) for _ in range(rounds)), key=lambda cost: cost.seconds)
        for size in (_BLOCK, n)
    )
    return Cost(whole.seconds - start.seconds, whole.peak_bytes)


def _verdict(line: str, met: bool) -> bool:
    print(line + ("" if met else "  MISSED"), flush=True)
    return met


def _scaling(kind: str, measure: Callable[[int], Cost]) -> bool:
    small, large = _net(measure, _SMALL), _net(measure, _LARGE, rounds=3)
    growth, allowed = large.seconds / small.seconds, 16 * 4 * _LARGE + 200 * _MB
    fits = large.peak_bytes <= allowed and small.peak_bytes <= 16 * 4 * _SMALL + 200 * _MB
    return _verdict(
        f"{kind:<11} {small.seconds:6.3f} s at 2^20, {large.seconds:6.3f} s at ten times that: "
        f"{growth:4.1f}×; {large.peak_bytes // _MB} MB of {allowed // _MB} allowed",
        growth <= _GROWTH_TARGET and fits,
    )


def main() -> bool:
    if not shutil.which("oclgrind-kernel"):
        sys.exit("This benchmark needs Oclgrind: apt-get install oclgrind")
    source = Source.read(_PROGRAMS / "sums.cu")
    with tempfile.TemporaryDirectory() as name, built_program(source) as program:
        simulate = partial(_simulate, program.path, Path(name))
        met = [_scaling(kind, partial(simulate, kind)) for kind in ("tree", "last-block", "cub")]
        ours = _net(partial(simulate, "tree"), _SMALL).seconds
        theirs = _net(partial(_oclgrind, Path(name)), _SMALL, rounds=1).seconds
    line = f"tree at 2^20: Oclgrind {theirs:.1f} s, reducelab {ours:.3f} s: {theirs / ours:.0f}×"
    return _verdict(line, theirs >= _SPEED_TARGET * ours) and all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
