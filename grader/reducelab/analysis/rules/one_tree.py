"""Rules that the answer comes from one tree in shared memory.

They bound every way in which a value can pass between threads. With no room left for a second
route, a right answer must have come through the tree.
"""

from collections import Counter, defaultdict

from reducelab.analysis.evidence import Evidence, Sample
from reducelab.analysis.failures import Failures, at, busiest_line, failure
from reducelab.analysis.rules.teamwork import handed_in
from reducelab.analysis.tree import Level
from reducelab.model.launch import WARP

# The finished sum may go to another thread, and a flag may tell the block that it is the last.
_MOST_HAND_OVERS = 3
_MOST_TRIES = 3
_GOAL = (
    "This step adds a block's values with one tree in shared memory: "
    "at each level, half as many threads as before add one pair each."
)


def tree_levels(sample: Sample) -> list[tuple[int, Level]]:
    """Each level with the most additions that a binary tree makes there."""
    additions = 1 << _depth(sample) >> 1
    levels = []
    for level in sample.levels:
        levels.append((additions, level))
        whole_warp = any(event.op == "warp-reduce" for event in level.events)
        additions //= WARP if whole_warp else 2
    return levels


def _depth(sample: Sample) -> int:
    """A block whose size is no power of two needs as many levels as the next that is."""
    return (sample.threads - 1).bit_length()


def shared_tree(evidence: Evidence) -> Failures:
    for sample in evidence.traced:
        if sample.counters["shared_atomics"]:
            sites = busiest_line(sample.launch, "shared_atomics")
            yield failure("threads add to shared memory with atomics", _GOAL, *sites)
        if not any(level.reads for level in sample.levels):
            seen = "no thread adds another thread's value from shared memory"
            yield failure(seen, _GOAL, *busiest_line(sample.launch, "input_loads"))
        yield from _too_deep(sample)
        for number, (additions, level) in enumerate(tree_levels(sample), start=1):
            if misfit := _misfit(level, number, additions):
                yield failure(misfit, _GOAL, at(level.events[-1]))


def _too_deep(sample: Sample) -> Failures:
    depth = _depth(sample)
    if len(sample.levels) > depth + _MOST_HAND_OVERS:
        taken = Counter(read.thread for level in sample.levels for read in level.reads)
        thread, count = taken.most_common(1)[0]
        seen = f"the sum takes {len(sample.levels)} levels, where a tree takes {depth}"
        if count > WARP:
            seen = f"thread {thread} adds {count} values by itself"
        yield failure(seen, _GOAL, at(sample.levels[depth].events[0]))


def _misfit(level: Level, number: int, additions: int) -> str | None:
    if additions == 0:
        # Any thread may fetch the finished sum.
        is_fetch = not level.in_registers and len({read.slot for read in level.reads}) == 1
        return None if is_fetch else "values are added again after the tree has ended"
    if level.in_registers and 2 * additions > WARP:
        return f"shuffles take over while {2 * additions} values are left, more than one warp holds"
    taken = defaultdict(set)
    for read in level.reads:
        taken[read.thread].add(read.slot)
    for thread, values in taken.items():
        if len(values) > 2:
            return f"thread {thread} adds {len(values)} values by itself"
    # Within one warp, lanes that work needlessly cost nothing.
    if len(level.workers) > additions and level.working_warps > 1:
        return f"{len(level.workers)} threads work at level {number}, which needs {additions}"
    return None


def one_result(evidence: Evidence) -> Failures:
    for sample in evidence.traced:
        for op, what in (
            ("global-store", "stores {} values"),
            ("global-atomic", "makes {} atomics"),
        ):
            sent = [event for _, event in handed_in(sample) if event.op == op]
            # A compare-and-swap may take a few tries to hand in one value.
            places = {(event.array, event.lanes, event.warp, event.offsets) for event in sent}
            is_retried = len(places) == 1 and len(sent[0].offsets) == 1 and len(sent) <= _MOST_TRIES
            if len(sent) > 1 and not is_retried:
                yield failure(
                    f"a block {what.format(len(sent))} in global memory",
                    "A block should hand in one value: the root of its tree.",
                    at(sent[len(sent) // 2]),
                )
