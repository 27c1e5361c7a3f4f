"""Prints the outcome of `run`: findings, then what each kernel did."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from reducelab.model.gpu_profile import GpuProfile
from reducelab.model.launch import Counters, Launch
from reducelab.model.prediction import Cost
from reducelab.model.result import RunResult
from reducelab.timing.bottlenecks import LIMIT_NAMES, OBSTACLES, on_gpu, share_text
from reducelab.views.speed_lines import microseconds_text
from reducelab.views.terminal.finding_report import Listing, finding_lines
from reducelab.views.terminal.style import show_blocks, styled, table_lines, wrapped

Totals = Counter[str]


def _busy_share(totals: Totals) -> str:
    lanes = totals["busy_lanes"] + totals["idle_lanes"]
    return f"{totals['busy_lanes'] / lanes:.0%}" if lanes else "-"


def _total_of(*counters: str) -> Callable[[Totals], str]:
    return lambda totals: f"{sum(totals[name] for name in counters):,}"


_COLUMNS: dict[str, Callable[[Totals], str]] = {
    "launches": _total_of("launches"),
    "instructions": _total_of("instructions"),
    "busy lanes": _busy_share,
    "conflicts": _total_of("shared_conflicts"),
    "sectors": _total_of("global_load_sectors", "global_store_sectors"),
    "barriers": _total_of("barriers"),
    "atomics": _total_of("global_atomics", "shared_atomics"),
}
# A header of the program's own may ask too.
_MAY_ASK_FOR_SIZE = re.compile(r'[mM]ultiProcessorCount|Occupancy|cub|thrust|#\s*include\s*"')


def print_run(result: RunResult, listing: Listing, gpu: GpuProfile, multiprocessors: int) -> None:
    """`multiprocessors` is how many the program was told of, or 0 for the simulator's few."""
    blocks = [finding_lines(each, listing, "nvcc warns") for each in result.compiler_warnings]
    blocks += [finding_lines(finding, listing) for finding in result.findings]
    if result.unjudged and not result.interrupted:
        blocks.append(finding_lines(result.unjudged, listing, "cannot simulate"))
    is_misinformed = multiprocessors != gpu.multiprocessors and listing.mentions(_MAY_ASK_FOR_SIZE)
    blocks.append(_predicted_times(result.launches, gpu, is_misinformed))
    blocks.append(_table("kernel", ((each.kernel, each.counters) for each in result.launches)))
    lines = [line for launch in result.launches for line in launch.lines]
    lines.sort(key=lambda line: (line.file, line.line))
    blocks.append(_table("line", ((f"{each.file}:{each.line}", each.counters) for each in lines)))
    blocks += [_savings(result), wrapped("\n".join(result.left_out), "")]
    show_blocks([*blocks, [_verdict(result)]])


def _savings(result: RunResult) -> list[str]:
    notes = []
    if result.copied_launches:
        notes.append(
            f"Repeated launches that found memory as before, and so were not run again: "
            f"{result.copied_launches:,}."
        )
    if result.light_launches and result.checks:
        notes.append(
            f"Repeated launches that made the same accesses as before, and so needed no new race "
            f"check: {result.light_launches:,}."
        )
    return wrapped("\n".join(notes), "", "faint")


def _predicted_times(
    launches: Sequence[Launch], gpu: GpuProfile, is_misinformed: bool
) -> list[str]:
    costs: dict[str, list[Cost]] = defaultdict(list)
    for launch in launches:
        if launch.predicted:
            costs[launch.kernel].append(launch.predicted)
    if not costs:
        return []
    rows = [
        [f"predicted {on_gpu(gpu.name)}", "in all", "longest launch", "occupancy", "limited by"]
    ]
    notes = []
    for kernel, each in costs.items():
        if obstacle := next((cost.obstacle for cost in each if cost.obstacle), None):
            rows.append([kernel, "-", "-", "", "no prediction"])
            notes.append(
                f"No prediction for {kernel}: {OBSTACLES[obstacle]}. So the times that the "
                "program took from events count only the start of that launch."
            )
        else:
            rows.append([kernel, *_time_cells(each)])
    if is_misinformed:
        notes.append(
            f"The program was not told of that GPU's {gpu.multiprocessors} multiprocessors. If it "
            "sizes its grid from the device, give --gpu, and no --multiprocessors."
        )
    return [*table_lines(rows), *wrapped("\n".join(notes), "", "faint")]


def _time_cells(costs: Sequence[Cost]) -> list[str]:
    longest = max(costs, key=lambda cost: cost.microseconds or 0)
    time = longest.microseconds or 0
    is_brief = (longest.start_microseconds or 0) > time / 2
    return [
        microseconds_text(sum(cost.microseconds or 0 for cost in costs)),
        microseconds_text(time),
        share_text(longest.occupancy or 0),
        LIMIT_NAMES["launches" if is_brief else longest.limit or "launches"],
    ]


def _table(heading: str, counted: Iterable[tuple[str, Counters]]) -> list[str]:
    totals: dict[str, Totals] = defaultdict(Counter)
    for name, counters in counted:
        totals[name].update(counters, launches=1)
    if not totals:
        return []
    rows = [[heading, *_COLUMNS]]
    rows += [
        [name, *(column(counts) for column in _COLUMNS.values())] for name, counts in totals.items()
    ]
    return table_lines(rows)


def _verdict(result: RunResult) -> str:
    counts = Counter(finding.severity for finding in result.findings)
    found = " and ".join(f"{n} {severity}{'s' * (n > 1)}" for severity, n in sorted(counts.items()))
    if result.interrupted:
        return styled(f"Interrupted. Found {found or 'no errors'} so far.", "doubtful")
    if result.unjudged:
        return styled("The program was not run to its end.", "doubtful")
    if result.exit_code is None:
        return styled("The program does not build.", "bad")
    summary = f"Found {found or 'no errors'}."
    if not result.checks:
        summary = f"{summary if found else 'Ran to its end.'} The checks were off."
    exited = f" The program exited with {result.exit_code}." if result.exit_code else ""
    return styled(summary + exited, "bad" if result.verdict else "good")
