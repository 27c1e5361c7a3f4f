"""Recovers the levels of a block's tree from its trace."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from reducelab.judge import TraceEvent
from reducelab.technique.flow import IN_REGISTERS, PUBLISHING, WARP, Read


@dataclass
class Level:
    """One round in which threads take values from other threads."""

    phase: int  # block barriers before it
    events: list[TraceEvent] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)

    @property
    def workers(self) -> set[int]:
        """The threads that take a value from shared memory."""
        return {read.thread for read in self.reads}

    @property
    def warps(self) -> int:
        return len({thread // WARP for thread in self.workers})

    @property
    def fewest_warps(self) -> int:
        """That could hold its workers."""
        return -(-len(self.workers) // WARP)

    @property
    def in_registers(self) -> bool:
        return any(event.op in IN_REGISTERS for event in self.events)

    @property
    def passes_one_value(self) -> bool:
        return not self.in_registers and len({read.slot for read in self.reads}) == 1


def find_levels(
    events: Sequence[TraceEvent], reads: Sequence[Read], element_bytes: int
) -> list[Level]:
    """A warp's level ends at a block barrier, at its next shared store, or with a shuffle.

    Warps are in the same level when they have ended as many since the latest barrier.
    """
    reads_at = defaultdict(list)
    for read in reads:
        reads_at[read.time].append(read)
    levels: dict[tuple[int, int], Level] = {}
    ended: Counter[tuple[int, int]] = Counter()
    reading: set[tuple[int, int]] = set()
    for time, event in _whole_shuffles(_useful(events), element_bytes):
        warp = (event.phase, event.warp)
        if warp in reading and event.op in ("shared-store", *IN_REGISTERS):
            reading.remove(warp)
            ended[warp] += 1
        if time in reads_at or event.op in IN_REGISTERS:
            level = levels.setdefault((event.phase, ended[warp]), Level(event.phase))
            level.events.append(event)
            level.reads += reads_at[time]
            if event.op in IN_REGISTERS:
                ended[warp] += 1
            else:
                reading.add(warp)
    return [levels[key] for key in sorted(levels)]


def _whole_shuffles(
    events: list[tuple[int, TraceEvent]], element_bytes: int
) -> Iterator[tuple[int, TraceEvent]]:
    """A 64-bit value is shuffled in two halves. This keeps the first."""
    bytes_shuffled: Counter[int] = Counter()
    for time, event in events:
        if event.op != "shuffle" or bytes_shuffled[event.warp] % element_bytes == 0:
            yield time, event
        bytes_shuffled[event.warp] += 4 * (event.op == "shuffle")


def _useful(events: Sequence[TraceEvent]) -> list[tuple[int, TraceEvent]]:
    """Leaves out what a warp does after its last write, since no result can depend on that."""
    writes = ("shared-store", "shared-atomic", *PUBLISHING)
    last_write = {event.warp: time for time, event in enumerate(events) if event.op in writes}
    return [
        (time, event) for time, event in enumerate(events) if time <= last_write.get(event.warp, -1)
    ]
