"""The simulator's speed beside PoCL's native code, and its scaling and memory.

Times are processor seconds on one thread. Each figure is the median of rounds in which the things
compared take turns, and leaves out starting, compiling and uploading the input.
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from reducelab.base import paths
from reducelab.model.source import Source
from reducelab.toolchain.building import built_program
from reducelab.toolchain.discovery import find_toolchain

_PROGRAMS = Path(__file__).resolve().parent / "simulator"
_SMALL, _LARGE, _COMPARED = 1 << 20, 10 << 20, 1 << 25
_ROUNDS = 7
_TARGETS = {"all": 2.0, "global": None, "none": 1.0}  # by --races, in multiples of PoCL's time
_GROWTH_TARGET = 12  # for ten times the input: linear, with a fifth for caches and noise
_MB = 10**6
_NEEDS_POCL = "This benchmark needs PoCL: apt-get install pocl-opencl-icd ocl-icd-libopencl1"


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


@dataclass(frozen=True)
class Simulator:
    program: Path
    folder: Path

    def _run(self, kind: str, n: int, races: str) -> Cost:
        report_path = self.folder / "report.json"
        options = [f"--report={report_path}", f"--toolkit={find_toolchain().root}"]
        command = [*options, f"--races={races}", "--", str(self.program), kind, str(n)]
        cost = _cost([paths.judge(), "run", *command], self.folder)
        report = json.loads(report_path.read_bytes())
        if report["exit_code"] or report["simulator_findings"] or report["unsupported"]:
            sys.exit(f"{kind} did not run cleanly at n={n}")
        return cost

    def launch(self, kind: str, n: int, races: str = "all") -> Cost:
        """A whole run, less one that stops after the upload."""
        start, whole = self._run("copy", n, races), self._run(kind, n, races)
        return Cost(whole.seconds - start.seconds, whole.peak_bytes)


def _build_pocl_host(folder: Path) -> Path:
    host = folder / "tree_opencl"
    command = [os.environ.get("CC", "cc"), "-O2", str(_PROGRAMS / "tree_opencl.c"), "-o", str(host)]
    if subprocess.run([*command, "-l:libOpenCL.so.1"], check=False).returncode:
        sys.exit(_NEEDS_POCL)
    return host


def _pocl_seconds(host: Path, n: int) -> float:
    environment = {
        **os.environ,
        "OCL_ICD_VENDORS": "pocl.icd",
        "POCL_CACHE_DIR": str(host.parent),
        "POCL_MAX_PTHREAD_COUNT": "1",  # PoCL 3
        "POCL_CPU_MAX_CU_COUNT": "1",  # PoCL 4 and later
    }
    command = [str(host), str(_PROGRAMS / "tree.cl"), str(n)]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(_NEEDS_POCL)
    return float(done.stdout)


def _verdict(line: str, met: bool) -> bool:
    print(line + ("" if met else "  MISSED"), flush=True)
    return met


def _typical(costs: list[Cost]) -> Cost:
    return Cost(median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))


def _scaling(simulator: Simulator, kind: str) -> bool:
    rounds = [[simulator.launch(kind, n) for n in (_SMALL, _LARGE)] for _ in range(_ROUNDS)]
    small, large = (_typical(list(costs)) for costs in zip(*rounds, strict=True))
    growth, allowed = large.seconds / small.seconds, 16 * 4 * _LARGE + 200 * _MB
    fits = large.peak_bytes <= allowed and small.peak_bytes <= 16 * 4 * _SMALL + 200 * _MB
    return _verdict(
        f"{kind:<11} {small.seconds:6.3f} s at 2^20, {large.seconds:6.3f} s at ten times that: "
        f"{growth:4.1f}×; {large.peak_bytes // _MB} MB of {allowed // _MB} allowed",
        growth <= _GROWTH_TARGET and fits,
    )


def _beside_pocl(simulator: Simulator, host: Path) -> bool:
    theirs: list[float] = []
    ours: dict[str, list[float]] = {races: [] for races in _TARGETS}
    for _ in range(_ROUNDS):
        for races, seconds in ours.items():
            theirs.append(_pocl_seconds(host, _COMPARED))
            seconds.append(simulator.launch("tree", _COMPARED, races).seconds)
    print(f"tree at 2^25, PoCL: {median(theirs):.3f} s ({min(theirs):.3f} to {max(theirs):.3f})")
    met = []
    for races, target in _TARGETS.items():
        seconds = ours[races]
        ratio = median(seconds) / median(theirs)
        line = f"  --races={races:<6} {median(seconds):.3f} s "
        line += f"({min(seconds):.3f} to {max(seconds):.3f}): {ratio:.2f}× PoCL"
        line += f", {target:g}× allowed" if target else ""
        met.append(_verdict(line, target is None or ratio <= target))
    return all(met)


def main() -> bool:
    source = Source.read(_PROGRAMS / "sums.cu")
    with tempfile.TemporaryDirectory() as name, built_program(source) as program:
        simulator = Simulator(program.path, Path(name))
        met = [_beside_pocl(simulator, _build_pocl_host(Path(name)))]
        met += [_scaling(simulator, kind) for kind in ("tree", "last-block", "cub")]
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
