"""Reads one block's trace for the values that pass between its threads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reducelab.judge import TraceEvent

WARP = 32
PUBLISHING = ("global-store", "global-atomic")
IN_REGISTERS = ("shuffle", "warp-reduce")

# An array's name, and an element's byte offset in it.
Slot = tuple[str, int]


@dataclass(frozen=True)
class Read:
    """A thread loads a shared element that another thread wrote last."""

    time: int  # the event's place in the trace
    thread: int
    slot: Slot
    writer: int


def slots(event: TraceEvent, element_bytes: int) -> Iterator[tuple[int, Slot]]:
    """Each thread of an access with each element that it touches: a vector has several."""
    for thread, start in zip(event.threads, event.offsets, strict=True):
        for offset in range(start, start + event.size, element_bytes):
            yield thread, (event.array or "", offset)


def shared_reads(events: Sequence[TraceEvent], element_bytes: int) -> list[Read]:
    writers: dict[Slot, int] = {}
    reads = []
    for time, event in enumerate(events):
        if event.op == "shared-store":
            writers.update((slot, thread) for thread, slot in slots(event, element_bytes))
        elif event.op == "shared-load":
            reads += [
                Read(time, thread, slot, writers[slot])
                for thread, slot in slots(event, element_bytes)
                if writers.get(slot, thread) != thread
            ]
    return reads


def own_work(events: Sequence[TraceEvent]) -> Sequence[TraceEvent]:
    """The events before a block that has handed in its result turns to those of the others."""
    last_input = max((time for time, event in enumerate(events) if event.input), default=0)
    published: TraceEvent | None = None
    for time, event in enumerate(events[last_input:], start=last_input):
        if published and _fetches_results(event, published):
            return events[:time]
        if event.op in PUBLISHING:
            published = event
    return events


def _fetches_results(event: TraceEvent, published: TraceEvent) -> bool:
    """By a load, or by an atomic in each thread once a barrier has told them all to."""
    together = len(event.offsets) > 1 and event.phase > published.phase
    return event.op == "global-load" or (event.op == "global-atomic" and together)
