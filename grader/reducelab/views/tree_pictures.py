"""Chooses the run and the launches that are worth a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from reducelab.analysis.tree import Level, build_tree
from reducelab.analysis.wording import launch_text
from reducelab.model.launch import WARP
from reducelab.model.result import CheckResult
from reducelab.views.pictures.tree_drawing import draw_tree
from reducelab.views.traced_run import TracedRun

_FILLS_A_BLOCK = 1 << 14
_WORTH_SEEING = 13
_MOST_PICTURES = 3


@dataclass(frozen=True)
class TreePicture:
    caption: str
    summary: str
    threads: int
    svg: Markup
    close_up: Markup | None  # of the first warp, where there is room for values


def telling_size(result: CheckResult) -> int:
    """The smallest size that went wrong and is not trivial, or else one that fills a block."""
    wrong = {case.n for case in result.cases if not case.passed and case.launches}
    for finding in result.findings:
        label = str(finding.details.get("case", "")).removeprefix("n=")
        if label.isdigit() and finding.kind != "technique":
            wrong.add(int(label))
    large_enough = [n for n in wrong if n >= _WORTH_SEEING]
    return min(large_enough) if large_enough else _WORTH_SEEING if wrong else _FILLS_A_BLOCK


def tree_pictures(run: TracedRun, element: str) -> list[TreePicture]:
    """The first launch that loads anything, and later ones that show something new and wrong."""
    pictures: list[TreePicture] = []
    shown: set[str] = set()
    for number, launch in enumerate(run.launches, 1):
        levels = build_tree(launch.trace, run.findings) if launch.trace else []
        troubles = set(_troubles(levels))
        loads = any("global-load" in level.ops for level in levels)
        if troubles - shown or (loads and not pictures):
            threads = launch.threads_per_block
            caption = f"Launch {number} of {len(run.launches)}: {launch_text(launch)}, block 0"
            svg = Markup(draw_tree(levels, threads, element))
            close_up = Markup(draw_tree(levels, threads, element, WARP)) if threads > WARP else None
            pictures.append(TreePicture(caption, _summary(levels), threads, svg, close_up))
            shown |= troubles
    return pictures[:_MOST_PICTURES]


def _troubles(levels: Sequence[Level]) -> Iterator[str]:
    for level in levels:
        for node in level.nodes.values():
            if node.finding or node.lost:
                yield node.finding or "lost"


def _summary(levels: Sequence[Level]) -> str:
    """What the picture shows, for those who cannot see it."""
    nodes = [node for level in levels for node in level.nodes.values()]
    barriers = sum(level.barrier == "barrier" for level in levels)
    sentences = [f"Levels: {len(levels)}. Block barriers: {barriers}."]
    worst = max((ways for level in levels for ways in level.conflicts.values()), default=0)
    sentences.append(f"The worst bank conflict is {worst}-way." if worst else "No bank conflict.")
    if lost := sum(node.loads for node in nodes if node.lost):
        sentences.append(f"Values that are loaded and never reach the result: {lost}.")
    if kinds := sorted({node.finding for node in nodes if node.finding}):
        sentences.append(f"Tall triangles mark: {', '.join(kinds)}.")
    return " ".join(sentences)
