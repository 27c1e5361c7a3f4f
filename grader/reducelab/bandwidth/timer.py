"""Runs the judge's time mode, whose report grader/native/judge/timing/timing.h describes."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reducelab.bandwidth.failure import program_failure
from reducelab.bandwidth.lock import gpu_lock
from reducelab.bandwidth.samples import Heat, Samples, size_name
from reducelab.errors import GraderError
from reducelab.findings import Json
from reducelab.gpu import Gpu
from reducelab.judge import JudgeError
from reducelab.judge.arguments import problem_arguments
from reducelab.judge.invoking import invoke_judge
from reducelab.lab import Lab
from reducelab.toolchain.building import find_judge, problem_of

Progress = Callable[[str], None]
_ATTEMPTS = 3
_RETRY_PAUSE_SECONDS = 1


@dataclass
class Timing:
    heats: dict[int, Heat] = field(default_factory=dict)  # by n
    shrunk: dict[int, int] = field(default_factory=dict)  # sizes that did not fit: what did, or 0

    @property
    def notes(self) -> list[str]:
        if not self.shrunk:
            return []
        asked = " and ".join(map(size_name, self.shrunk))
        fitted = max(self.shrunk.values())
        instead = f"it was cut to {size_name(fitted)}" if fitted else "no size fits"
        return [f"The GPU has too little free memory for n = {asked}, so {instead}."]

    def add(self, heat: Json) -> None:
        n = heat["n"]
        if n != heat["asked"]:
            self.shrunk[heat["asked"]] = n
        if n:
            programs = tuple(Samples(tuple(runs)) for runs in heat["microseconds"])
            self.heats[n] = Heat(n, heat["input_bytes"], programs, heat["sharing"])


def time_programs(
    gpu: Gpu,
    lab: Lab,
    programs: Sequence[Path],
    sizes: Sequence[int],
    progress: Progress,
    *,
    runs: int,
    subject: str,
) -> Timing:
    """Times programs with `lab`'s signature, the reference last. A disturbed size is tried again.

    Raises ProgramFailedError for the first program that goes wrong.
    """
    timing = Timing()
    with gpu_lock(gpu, progress):
        progress(f"timing {subject} on the {gpu.name}")
        for attempt in range(_ATTEMPTS):
            if attempt:
                progress(f"timing {subject} again, since something else was using the GPU")
                time.sleep(_RETRY_PAUSE_SECONDS)
            for reported in _run_heats(lab, programs, sizes, runs):
                timing.add(reported)
            sizes = [n for n, heat in timing.heats.items() if heat.disturbance]
            if not sizes:
                break
    for heat in timing.heats.values():
        _refuse_impossible(gpu, heat)
    return timing


def _run_heats(lab: Lab, programs: Sequence[Path], sizes: Sequence[int], runs: int) -> list[Json]:
    # Never the check's seed: a submission that knew it would know every input.
    options = [f"--seed={secrets.randbits(63)}", *(f"--case=n={n},calls={runs}" for n in sizes)]
    arguments = ["time", *problem_arguments(problem_of(lab)), *options, "--", *map(str, programs)]
    try:
        report = invoke_judge(find_judge(), arguments)
    except JudgeError as error:
        raise GraderError(f"The timer failed: {error}", "reducelab doctor") from None
    if "failure" in report:
        raise program_failure(report["failure"], lab, programs)
    return list(report["heats"])


def _refuse_impossible(gpu: Gpu, heat: Heat) -> None:
    """Memory cannot be read faster than its pins carry it, so such a figure is a broken one."""
    fastest = max(map(heat.gbps, range(len(heat.programs))))
    if gpu.pin_gbps and fastest > gpu.pin_gbps:
        raise GraderError(
            f"The timer measured {fastest:,.0f} GB/s at n = {size_name(heat.n)}, "
            f"above the {gpu.pin_gbps:,.0f} GB/s that this GPU's memory can deliver."
        )
