"""Runs `reducelab-judge time`, whose lines grader/judge/timing/timing.h describes."""

import json
import secrets
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reducelab import paths
from reducelab.bandwidth.lock import gpu_lock
from reducelab.bandwidth.probe import Gpu
from reducelab.bandwidth.samples import Heat, Samples, size_name
from reducelab.errors import GraderError
from reducelab.findings import Finding, Json
from reducelab.lab import Lab

Progress = Callable[[str], None]
RUNS = 31
_ATTEMPTS = 3
_RETRY_PAUSE_SECONDS = 1
_MOST_SECONDS_A_PROGRAM = 120  # at one size; the judge's own watchdog acts long before


class ProgramFailedError(Exception):
    """A timed program gave a wrong answer, broke a rule or crashed."""

    def __init__(self, program: int, finding: Finding) -> None:
        super().__init__(finding.message)
        self.program, self.finding = program, finding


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
        instead = f"the largest size timed is {size_name(fitted)}" if fitted else "nothing fits"
        return [f"The GPU has too little free memory for n = {asked}; {instead}."]


def time_programs(
    gpu: Gpu, lab: Lab, programs: Sequence[Path], sizes: Sequence[int], progress: Progress
) -> Timing:
    """Times programs with `lab`'s signature. A disturbed size is tried again, twice at most."""
    timing = Timing()
    with gpu_lock(gpu, progress):
        for attempt in range(_ATTEMPTS):
            if attempt:
                progress("timing again, since something else was using the GPU")
                time.sleep(_RETRY_PAUSE_SECONDS)
            for line in _judge_lines(_command(lab, programs, sizes), len(programs) * len(sizes)):
                _take_line(line, timing, progress)
            sizes = [n for n, heat in timing.heats.items() if heat.disturbance]
            if not sizes:
                break
    _refuse_impossible(gpu, timing)
    return timing


def _command(lab: Lab, programs: Sequence[Path], sizes: Sequence[int]) -> list[str]:
    # Never the check's seed: a submission that knew it would know where the input changes.
    seed = secrets.randbits(63)
    options = [lab.type, lab.operation, lab.shape, seed, RUNS, ",".join(map(str, sizes))]
    return [str(part) for part in (paths.judge(), "time", *options, *programs)]


def _judge_lines(command: list[str], heats: int) -> Iterator[Json]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as judge:
        assert judge.stdout
        backstop = threading.Timer(_MOST_SECONDS_A_PROGRAM * heats, judge.kill)
        backstop.start()
        try:
            yield from map(json.loads, judge.stdout)
            judge.wait()
        finally:
            backstop.cancel()
            judge.kill()
    if judge.returncode:
        raise GraderError(f"The timer stopped with status {judge.returncode}.", "reducelab doctor")


def _take_line(line: Json, timing: Timing, progress: Progress) -> None:
    if "error" in line:
        raise GraderError(line["error"], "reducelab doctor")
    if "finding" in line:
        raise ProgramFailedError(line["program"], Finding.from_json(line["finding"]))
    if "starting" in line:
        progress(f"timing n = {size_name(line['starting'])}")
        return
    n = line["n"]
    if n != line["asked"]:
        timing.shrunk[line["asked"]] = n
    if n:
        programs = tuple(Samples(tuple(runs)) for runs in line["microseconds"])
        timing.heats[n] = Heat(n, line["input_bytes"], programs, line["sharing"])


def _refuse_impossible(gpu: Gpu, timing: Timing) -> None:
    """Memory cannot be read faster than its pins carry it, so such a figure is a broken one."""
    for heat in timing.heats.values():
        fastest = max(map(heat.gbps, range(len(heat.programs))))
        if gpu.pin_gbps and fastest > gpu.pin_gbps:
            raise GraderError(
                f"The timer measured {fastest:,.0f} GB/s at n = {size_name(heat.n)}, "
                f"above the {gpu.pin_gbps:,.0f} GB/s that this GPU's memory can deliver."
            )
