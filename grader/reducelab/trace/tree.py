"""The reduction tree as a block ran it: which thread read what which other thread wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reducelab.findings import Finding
from reducelab.judge.report import Trace, TraceEvent
from reducelab.trace.wording import place_of

WARP = 32
Position = tuple[int, int]  # block barriers passed, and levels since the last one
_EXCHANGES = ("shuffle", "warp-reduce")
_WORD = 4


@dataclass(eq=False)
class Node:
    """One thread's work at one level."""

    thread: int
    position: Position
    earlier: "Node | None"  # the same thread's previous work, which its registers may carry
    sources: list["Node"] = field(default_factory=list)
    loads: int = 0  # from global memory
    stored: tuple[int, int] | None = None  # the bits and size of its last store
    result: str | None = None  # the global array that it writes
    finding: str | None = None  # the kind of a finding that names this access
    suspect: str | None = None  # the same, for a doubtful load that matters only if it is used
    used: bool = False  # something that leaves the block may depend on it

    @property
    def lost(self) -> bool:
        return self.loads > 0 and not self.used


@dataclass
class Level:
    position: Position
    place: str  # where its first access is in the source
    nodes: dict[int, Node] = field(default_factory=dict)
    ops: set[str] = field(default_factory=set)
    conflicts: dict[int, int] = field(default_factory=dict)  # by warp, where over 1
    barrier: str | None = None  # the op of the barrier that follows

    @property
    def warps(self) -> set[int]:
        return {thread // WARP for thread in self.nodes}


def build_tree(trace: Trace, findings: Sequence[Finding] = ()) -> list[Level]:
    builder = _Builder(findings)
    for event in trace.events:
        builder.add(event)
    levels = [builder.levels[position] for position in sorted(builder.levels)]
    nodes = [node for level in levels for node in level.nodes.values()]
    results = [node for node in nodes if node.result]
    # If the trace stops before the block's result, nothing can be called unused.
    _mark_used(results if results and not trace.truncated else nodes)
    return levels


def _mark_used(pending: list[Node]) -> None:
    """Registers are not traced, so any earlier work of a thread is taken to reach its later."""
    while pending:
        node = pending.pop()
        if not node.used:
            node.used = True
            node.finding = node.finding or node.suspect
            pending += [*node.sources, *([node.earlier] if node.earlier else [])]


class _Builder:
    def __init__(self, findings: Sequence[Finding]) -> None:
        self.findings = findings
        self.levels: dict[Position, Level] = {}
        self.latest: dict[int, Node] = {}  # by thread
        self.writers: dict[tuple[str | None, int], Node] = {}  # by shared array and word
        self.level_events: dict[int, list[TraceEvent]] = {}  # each warp's, at its present level
        self.positions: dict[int, Position] = {}  # by warp

    def add(self, event: TraceEvent) -> None:
        if event.op == "barrier" and self.levels:
            self.levels[max(self.levels)].barrier = event.op
        elif event.op == "warp-barrier" and event.warp in self.positions:
            level = self.levels[self.positions[event.warp]]
            level.barrier = level.barrier or event.op
        elif event.op in _EXCHANGES:
            self._exchange(event, self._level(event))
        elif event.offsets:
            self._access(event, self._level(event))

    def _level(self, event: TraceEvent) -> Level:
        phase, step = self.positions.get(event.warp, (-1, 0))
        if phase != event.phase:
            step, self.level_events[event.warp] = 0, []
        elif _starts_level(event, self.level_events[event.warp]):
            step, self.level_events[event.warp] = step + 1, []
        self.level_events[event.warp].append(event)
        position = self.positions[event.warp] = (event.phase, step)
        level = self.levels.setdefault(position, Level(position, place_of(event)))
        level.ops.add(event.op)
        if event.conflict > level.conflicts.get(event.warp, 1):
            level.conflicts[event.warp] = event.conflict
        return level

    def _node(self, thread: int, level: Level) -> Node:
        if thread not in level.nodes:
            node = Node(thread, level.position, self.latest.get(thread))
            level.nodes[thread] = self.latest[thread] = node
        return level.nodes[thread]

    def _exchange(self, event: TraceEvent, level: Level) -> None:
        nodes = [self._node(thread, level) for thread in event.threads]
        for node in nodes:
            if node.earlier and self._is_leftover(node.earlier, event):
                node.earlier = None
        before = {node.thread % WARP: node.earlier for node in nodes}
        for index, node in enumerate(nodes):
            lanes = [event.sources[index]] if event.sources else list(before)
            node.sources += [source for lane in lanes if (source := before.get(lane))]

    def _is_leftover(self, node: Node, event: TraceEvent) -> bool:
        """A second round of shuffles starts from shared memory, not from the first round."""
        return node.position[0] < event.phase and not self.levels[node.position].ops.isdisjoint(
            _EXCHANGES
        )

    def _access(self, event: TraceEvent, level: Level) -> None:
        for index, (thread, offset) in enumerate(zip(event.threads, event.offsets, strict=True)):
            node = self._node(thread, level)
            self._mark_findings(node, event, offset)
            words = [(event.array, (offset + at) // _WORD) for at in range(0, event.size, _WORD)]
            if event.op in ("shared-load", "shared-atomic"):
                node.sources += [self.writers[word] for word in words if word in self.writers]
            if event.op in ("shared-store", "shared-atomic"):
                self.writers.update(dict.fromkeys(words, node))
            if event.op in ("global-store", "global-atomic"):
                node.result = event.array or "memory"
            if event.op.endswith("-store"):
                node.stored = (event.values[index], event.size)
            node.loads += event.op == "global-load"

    def _mark_findings(self, node: Node, event: TraceEvent, offset: int) -> None:
        """A finding names one example; the trace's doubtful lanes on its lines are the rest."""
        for finding in self.findings:
            on_line = any(site.line == event.line for site in finding.sites)
            if not on_line or finding.details.get("array") != event.array:
                continue
            if finding.details.get("offset") == offset:
                node.finding = node.finding or finding.kind
            elif event.doubtful >> node.thread % WARP & 1:
                node.suspect = finding.kind


def _starts_level(event: TraceEvent, so_far: list[TraceEvent]) -> bool:
    """Between block barriers, a level ends when its warp goes on to read what it has produced."""
    if event.op in _EXCHANGES:
        # A 64-bit value is shuffled as two halves, which make one level.
        last = so_far[-1]
        return not (event.sources and last.sources == event.sources and last.pc != event.pc)
    produced = any(each.op in ("shared-store", *_EXCHANGES) for each in so_far)
    return event.op == "shared-load" and produced
