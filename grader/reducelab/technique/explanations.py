"""Finds the line behind a wrong result that has no race or bad access to explain it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from reducelab.judge import Launch, TraceEvent
from reducelab.technique.evidence import Evidence
from reducelab.technique.failures import Failures, at, warning
from reducelab.technique.flow import PUBLISHING, WARP, Slot, slots


def _wrong_launches(evidence: Evidence) -> Iterator[tuple[int, Launch, tuple[TraceEvent, ...]]]:
    for result in sorted(evidence.finished, key=lambda each: each.case.n):
        for call in result.calls:
            for launch in call.launches if call.answer and not call.answer.correct else ():
                if launch.trace and not launch.trace.truncated:
                    yield result.case.n, launch, launch.trace.events


def dropped_shuffle(evidence: Evidence) -> Failures:
    if evidence.lab.operation in ("min", "max"):
        return  # there a lane often keeps its value
    for _, _, events in _wrong_launches(evidence):
        for first, second in pairwise(event for event in events if event.warp == 0):
            if first.op == second.op == "shuffle" and _send_the_same(first, second):
                yield warning(
                    "wrong-result",
                    "the value that this shuffle returns is never added",
                    "A shuffle leaves its argument as it was, and returns the other lane's value. "
                    "At the next shuffle every lane still holds what it held before.",
                    at(first),
                )


def _send_the_same(first: TraceEvent, second: TraceEvent) -> bool:
    before, after = (dict(zip(e.sources, e.values, strict=True)) for e in (first, second))
    lanes = before.keys() & after.keys()
    varied = len({before[lane] for lane in lanes}) > 2
    return varied and all(before[lane] == after[lane] for lane in lanes)


class _Carried:
    """Follows, through a trace, which threads' loads each thread and slot may hold, as bit sets."""

    def __init__(self, element_bytes: int) -> None:
        self.element_bytes = element_bytes
        self.by_thread: dict[int, int] = defaultdict(int)
        self.by_slot: dict[Slot, int] = defaultdict(int)
        self.last_store: dict[Slot, TraceEvent] = {}
        self.published = 0

    def follow(self, event: TraceEvent) -> None:
        if event.op in ("shuffle", "warp-reduce"):
            self._mix_warp(event)
        for thread, slot in slots(event, self.element_bytes) if event.offsets else ():
            if event.op == "global-load":
                self.by_thread[thread] |= 1 << thread
            elif event.op in PUBLISHING:
                self.published |= self.by_thread[thread]
            elif event.op == "shared-load":
                self.by_thread[thread] |= self.by_slot[slot]
            else:
                kept = self.by_slot[slot] if event.op == "shared-atomic" else 0
                self.by_slot[slot] = kept | self.by_thread[thread]
                self.last_store[slot] = event

    def _mix_warp(self, event: TraceEvent) -> None:
        before = {thread: self.by_thread[thread] for thread in event.threads}
        for place, thread in enumerate(event.threads):
            sources = [event.warp * WARP + event.sources[place]] if event.sources else before
            for source in sources:
                self.by_thread[thread] |= before.get(source, 0)


def lost_value(evidence: Evidence) -> Failures:
    for n, launch, events in _wrong_launches(evidence):
        carried = _Carried(evidence.element_bytes)
        for event in events:
            carried.follow(event)
        lost = {slot: held & ~carried.published for slot, held in carried.by_slot.items()}
        slot = max(lost, key=lambda each: lost[each].bit_count(), default=None)
        if slot and lost[slot] and carried.published:
            loads = [event for event in events if event.op == "shared-load"]
            threads = launch.threads_per_block
            odd = f" Halving {threads} comes to an odd count, which leaves one slot out."
            yield warning(
                "wrong-result",
                f"{slot[0]}[{slot[1] // evidence.element_bytes}] never reaches the block's result",
                f"With n = {n:,}, {launch.kernel} runs with {threads} threads a block."
                + (odd if threads.bit_count() > 1 else ""),
                at(carried.last_store[slot], "it is written here"),
                *(at(event, "and never read here") for event in loads[:1]),
            )
