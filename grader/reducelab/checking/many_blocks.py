"""Finds a case with more blocks than the step that combines them can take in one turn.

A finishing step with no loop is right until then. With large tiles that is past every listed size,
and a grid that is sized from the device gets there only on a large GPU.
"""

from collections.abc import Sequence

from reducelab.checking.cases import LADDER
from reducelab.judge.outcomes import Case, CaseResult
from reducelab.model.launch import Launch

GROUP = "large-gpu"
LARGE_GPU = 132  # multiprocessors, as on an H100
_LARGEST_BLOCK = 1024
_MOST_LOADS = 16  # elements a thread at a time, as four loads of 16 bytes
_LARGEST_N = 1 << 22  # about a second's simulation


def dry_ladder() -> list[Case]:
    return [Case(n, dry=True, multiprocessors=LARGE_GPU) for n in LADDER]


def case_for(ladder: Sequence[CaseResult], ran: Sequence[CaseResult]) -> Case | None:
    """None if the code is known to loop, or no size in reach has more busy blocks than `ran`."""
    rungs = [rung for rung in ladder if _blocks(rung) > 1]
    if not rungs or len(_launches(rungs[-1])) > len(_launches(rungs[0])):
        return None
    tile = _tile(rungs[0])
    last = _launches(rungs[-1])
    if last[0].symbol == last[-1].symbol and len(last) > 1 and _has_looped(ran, tile):
        return None
    # The finishing block may take one sum a thread, or be the first kernel again and take a tile.
    turns = {min(last[-1].threads_per_block, _LARGEST_BLOCK)}
    turns |= {tile} if len(last) > 1 else set()
    busy = max((min(_blocks(result), result.case.n // tile) for result in ran), default=0)
    turns = {turn for turn in turns if busy <= turn < _blocks(rungs[-1])}
    sizes = [max(_first_with(turn, rungs), turn * tile) for turn in turns]
    n = max((n for n in sizes if n <= _LARGEST_N), default=0)
    # Two tiles and a little more, since a size that is no power of two meets more bugs.
    return Case(n + 2 * tile + 3, group=GROUP, multiprocessors=LARGE_GPU) if n else None


def explanation(result: CaseResult) -> str:
    """What is special about a case on the large GPU."""
    if result.case.multiprocessors != LARGE_GPU:
        return ""
    return (
        f"This ran on a simulated GPU with {LARGE_GPU} multiprocessors, in {_blocks(result):,} "
        "blocks. Does the step that combines the blocks reach them all?"
    )


def _tile(rung: CaseResult) -> int:
    """The elements that a block takes at a time. A grid that starts out full does not show it."""
    threads, share = _launches(rung)[0].threads_per_block, rung.case.n // _blocks(rung)
    return share if share >= threads else min(_MOST_LOADS * threads, _LARGEST_N // _LARGEST_BLOCK)


def _has_looped(ran: Sequence[CaseResult], tile: int) -> bool:
    """Whether the first kernel has been right with more than a tile for each block."""
    return any(0 < _blocks(result) * (tile + 1) < result.case.n for result in ran)


def _first_with(blocks: int, rungs: Sequence[CaseResult]) -> int:
    return next(rung.case.n for rung in rungs if _blocks(rung) >= blocks)


def _launches(result: CaseResult) -> Sequence[Launch]:
    return result.calls[0].launches if result.calls else ()


def _blocks(result: CaseResult) -> int:
    return max((launch.blocks for launch in _launches(result)), default=0)
