"""The student's source, with what each line cost."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reducelab.model.finding import Finding
from reducelab.model.launch import Launch
from reducelab.model.source import Source
from reducelab.views.traced_run import measure

LINE_MEASURES = (
    "instructions",
    "idle_lanes",
    "shared_wavefronts",
    "shared_conflicts",
    "global_sectors",
)


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str
    counts: dict[str, int]
    findings: Sequence[Finding]


def annotate(
    source: Source, launches: Sequence[Launch], findings: Sequence[Finding] = ()
) -> list[SourceLine]:
    counters: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for launch in launches:
        for line in launch.lines:
            if line.file == source.name:
                counters[line.line].update(line.counters)

    def names(finding: Finding, number: int) -> bool:
        return any((site.file, site.line) == (source.name, number) for site in finding.sites)

    return [
        SourceLine(
            number,
            text,
            {name: measure(counters[number], name) for name in LINE_MEASURES},
            [finding for finding in findings if names(finding, number)],
        )
        for number, text in enumerate(source.text.rstrip().split("\n"), 1)
    ]
