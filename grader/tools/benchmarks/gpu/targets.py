"""The solutions' speed targets, as ratios within one bench run. Exits 1 if one is missed."""

import statistics
import sys
from dataclasses import dataclass
from itertools import pairwise

from reducelab.model.catalog import select_labs
from reducelab.model.lab import Lab
from reducelab.model.problem import size_name
from reducelab.timing.bench_rows import HARRIS_STEPS, Bench, Row
from reducelab.timing.benching import SIZES, lab_entry, run_bench
from reducelab.timing.samples import STEADY_N
from reducelab.toolchain.gpu import Gpu, find_gpu, why_no_gpu
from reducelab.views.bench_tables import Table, speeds_over_cub
from reducelab.views.terminal.style import aligned, progress_line


@dataclass(frozen=True)
class Target:
    name: str
    wanted: float
    reached: float

    @property
    def is_met(self) -> bool:
        return self.reached >= self.wanted


def bench_solutions(gpu: Gpu, labs: list[Lab]) -> Bench:
    with progress_line() as progress:
        return run_bench(gpu, [lab_entry(lab, lab.solution) for lab in labs], SIZES, progress)


def targets_of(bench: Bench) -> list[Target]:
    series = {rows[0].name: rows for rows in bench.series()}
    n = bench.table_n
    steps = [_at(series[name], n).microseconds for name in HARRIS_STEPS]
    least_gain = min(before / after for before, after in pairwise(steps))
    step_7, lab_15, lab_16 = (speeds_over_cub(bench, series[name]) for name in ("07", "15", "16"))
    long_floats = [speed for size, speed in lab_16.items() if size >= STEADY_N]
    longest = series["15"][-1]
    targets = [
        Target(f"Steps 2 to 7 over the step before, at {size_name(n)}: the least", 1, least_gain),
        Target(f"Step 7 over CUB, at {size_name(n)}", 0.9, step_7[n]),
        Target("Lab 15 over CUB: the least of all sizes", 1, min(lab_15.values())),
        Target("Lab 15 over CUB: geometric mean", 1.22, statistics.geometric_mean(lab_15.values())),
        Target(
            f"Lab 16 over CUB, from {size_name(STEADY_N)} up: the least", 0.98, min(long_floats)
        ),
    ]
    if "H100" in bench.gpu:  # how near the pins a memory can come differs from card to card
        name = f"Lab 15 over the pin limit, at {size_name(longest.n)}"
        targets.append(Target(name, 0.97, longest.gbps / bench.pin_gbps))
    return targets


def targets_table(targets: list[Target]) -> Table:
    rows = [
        [each.name, f"{each.wanted:.2f}", f"{each.reached:.3f}", "met" if each.is_met else "missed"]
        for each in targets
    ]
    return [["Speed of", "Target", "Measured", "Result"], *rows]


def _at(series: list[Row], n: int) -> Row:
    return next(row for row in series if row.n == n)


def main() -> int:
    gpu = find_gpu()
    if gpu is None:
        print(f"{why_no_gpu()} The GPU's speed targets were not measured.")
        return 0
    bench = bench_solutions(gpu, select_labs("01-07,15,16"))
    if bench.failed:
        sys.exit("\n".join(f"Lab {name}: {why}" for name, why in bench.failed.items()))
    targets = targets_of(bench)
    print(bench.gpu, *aligned(targets_table(targets)), *bench.notes, sep="\n")
    return 0 if all(target.is_met for target in targets) else 1


if __name__ == "__main__":
    sys.exit(main())
