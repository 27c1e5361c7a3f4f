"""What the judge reports. docs/judge.md and docs/simulator-report.md explain each field."""

from dataclasses import dataclass, field
from typing import Literal

from reducelab.judge.job import Case

Dimensions = tuple[int, int, int]
OperationKind = Literal["launch", "memset", "copy", "upload", "allocate", "free", "synchronize"]
CaseStatus = Literal[
    "pass",
    "wrong",
    "crash",
    "host-hang",
    "fault",
    "device-hang",
    "forbidden",
    "unsupported",
    "skipped",
]


class Counters(dict[str, int]):
    """Counts by name. One that is absent is zero."""

    def __missing__(self, name: str) -> int:
        return 0


@dataclass(frozen=True)
class Site:
    file: str
    line: int
    note: str = ""


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    sites: tuple[Site, ...] = ()
    why: str = ""
    count: int = 1
    pattern: str | None = None
    kernel: str | None = None
    case: str | None = None
    array: str | None = None
    offset: int | None = None


@dataclass(frozen=True)
class Unsupported:
    """Why the grader could not judge a program."""

    message: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class LineCounters:
    file: str
    line: int
    counters: Counters


@dataclass(frozen=True)
class TraceEvent:
    op: str
    warp: int = 0
    lanes: int = 0
    phase: int = 0
    pc: int = 0
    file: str = ""
    line: int = 0
    array: str | None = None
    size: int = 0
    offsets: tuple[int, ...] = ()
    input: bool = False
    conflict: int = 1
    values: tuple[int, ...] = ()
    sources: tuple[int, ...] = ()
    doubtful: int = 0

    @property
    def threads(self) -> tuple[int, ...]:
        """The threads that took part, in the order of `offsets`, `values` and `sources`."""
        return tuple(self.warp * 32 + lane for lane in range(32) if self.lanes >> lane & 1)


@dataclass(frozen=True)
class Trace:
    block: int
    truncated: bool
    events: tuple[TraceEvent, ...]


@dataclass(frozen=True)
class Launch:
    """A launch. Only one that the simulator ran has counters, headers, lines or a trace."""

    kernel: str
    symbol: str
    grid: Dimensions
    block: Dimensions
    shared_bytes: int = 0
    cooperative: bool = False
    counters: Counters = field(default_factory=Counters)
    headers: tuple[str, ...] = ()
    lines: tuple[LineCounters, ...] = ()
    trace: Trace | None = None

    @property
    def blocks(self) -> int:
        return self.grid[0] * self.grid[1] * self.grid[2]

    @property
    def threads_per_block(self) -> int:
        return self.block[0] * self.block[1] * self.block[2]


@dataclass(frozen=True)
class Operation:
    """One thing that host code asked of the device."""

    kind: OperationKind
    size: int = 0
    target: str | None = None
    """`out` or `scratch`; None for the submission's own memory."""
    source: str | None = None
    reads_input: bool = False
    """A copy from the input, or a launch with a parameter that points into it."""
    error: int = 0
    """The CUDA error code, if it was refused."""
    launch: Launch | None = None


@dataclass(frozen=True)
class Answer:
    """The first wrong element of `out`, or its first element when all are right."""

    correct: bool
    expected: int | float
    actual: int | float
    bits: int = 0
    tolerance: float = 0.0
    index: int = 0
    wrong_count: int = 0


@dataclass(frozen=True)
class Call:
    """One call of `reduce`. A dry one, or one that did not finish, has no answer."""

    operations: tuple[Operation, ...]
    answer: Answer | None = None

    @property
    def launches(self) -> tuple[Launch, ...]:
        """Those that the device accepted."""
        return tuple(each.launch for each in self.operations if each.launch and not each.error)


@dataclass(frozen=True)
class CaseResult:
    case: Case
    status: CaseStatus
    calls: tuple[Call, ...] = ()

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def wrong_answer(self) -> Answer | None:
        answers = (call.answer for call in self.calls)
        return next((answer for answer in answers if answer and not answer.correct), None)


@dataclass(frozen=True)
class LabReport:
    """One result for each case, in order. Wrong answers are in `cases`, not in `findings`."""

    device: str
    cases: tuple[CaseResult, ...]
    findings: tuple[Finding, ...] = ()
    unsupported: Unsupported | None = None
    stdout: str = ""
    stderr: str = ""
    truncated: bool = False


@dataclass(frozen=True)
class RunReport:
    """A whole program's run. Death by signal N is exit code 128 + N, with a `crash` finding."""

    exit_code: int
    stdout: str
    stderr: str
    findings: tuple[Finding, ...]
    launches: tuple[Launch, ...]
    unsupported: Unsupported | None = None
    truncated: bool = False
