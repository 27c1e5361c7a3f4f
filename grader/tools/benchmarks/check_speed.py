"""Times a simulated `check`, and a repeat of it, against a bare `nvcc -c` of the same file."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from reducelab.base import paths
from reducelab.base.errors import ExitCode
from reducelab.model.catalog import select_labs
from reducelab.model.lab import Lab
from reducelab.toolchain.discovery import find_toolchain

_ROUNDS = 5
_FIRST_TARGET, _REPEAT_TARGET = 1.5, 0.2


def _seconds(command: list[str | Path], cache: str) -> float:
    started = time.perf_counter()
    environment = {**os.environ, "REDUCELAB_CACHE": cache}
    done = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False)
    if done.returncode not in (ExitCode.PASSED, ExitCode.FELL_SHORT):
        sys.exit(f"{command[0]} exited with {done.returncode}")
    return time.perf_counter() - started


def _round(lab: Lab, file: Path) -> list[float]:
    """The compiler, a check with an empty cache, and the same check again."""
    check: list[str | Path] = [paths.built("bin/reducelab"), "check", lab.number]
    check += ["--device", "sim", "--file", file]
    with tempfile.TemporaryDirectory() as folder:
        bare: list[str | Path] = [find_toolchain().nvcc, "-I", paths.COMMON, "-c", file]
        bare += ["-o", Path(folder, "bare.o")]
        return [_seconds(command, folder) for command in (bare, check, check)]


def main(selection: str = "01-10") -> bool:
    print(f"Wall clock, the best of {_ROUNDS} rounds, with nvcc", end=" ")
    print(f"{find_toolchain().version} and {len(os.sched_getaffinity(0))} cores")
    targets = f"check  (at most {_FIRST_TARGET}×)   again  (at most {_REPEAT_TARGET}×)"
    print(f"lab file      nvcc -c    {targets}")
    all_met = True
    for lab, kind in itertools.product(select_labs(selection), ("solution", "starter")):
        rounds = [_round(lab, getattr(lab, kind)) for _ in range(_ROUNDS)]
        bare, first, again = map(min, zip(*rounds, strict=True))
        met = first <= _FIRST_TARGET * bare and again <= _REPEAT_TARGET * bare
        all_met &= met
        print(
            f"{lab.number:<3} {kind:<8} {bare:6.2f} s {first:6.2f} s {first / bare:14.2f}× "
            f"{again:5.2f} s {again / bare:14.2f}×{'' if met else '  MISSED'}",
            flush=True,
        )
    return all_met


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
