"""What the judge is asked to do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from reducelab.errors import GraderError

Element = Literal["int", "long long", "float", "double"]
Reduction = Literal["sum", "min", "max", "dot"]
Shape = Literal["plain", "weighted", "rows"]
Pattern = Literal["mixed", "positive", "negative", "small", "rounding"]
Schedule = Literal["seeded", "forward", "backward", "interleaved", "split-warps"]
DeviceKind = Literal["sim", "gpu"]

SCHEDULES: tuple[Schedule, ...] = get_args(Schedule)


class JudgeError(GraderError):
    """The judge itself failed, so nothing is known about the submission."""


@dataclass(frozen=True)
class Judge:
    """Where the judge's program is, and the CUDA toolkit whose headers are not the student's."""

    program: Path
    toolkit_dir: Path | None = None


@dataclass(frozen=True)
class Problem:
    """What a lab's `reduce` computes."""

    element: Element = "int"
    operation: Reduction = "sum"
    shape: Shape = "plain"

    @property
    def signature(self) -> str:
        """The function that the student must define."""
        if self.shape == "rows":
            return "__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS])"
        name = self.element
        inputs = f"const {name} *in, size_t n"
        if self.shape == "weighted":
            inputs += f", const {name} *weights, int count"
        if self.operation == "dot":
            inputs = f"const {name} *a, const {name} *b, size_t n"
        return f"void reduce({inputs}, {name} *out, {name} *scratch)"


@dataclass(frozen=True)
class Case:
    """One size and kind of input. Its values depend only on the seed, n, pattern and call."""

    n: int
    pattern: Pattern = "mixed"
    calls: int = 1
    """How many times `reduce` is called, each time with fresh input."""
    group: str = ""
    """After a hang, the rest of its group is skipped."""
    weights: int = 3
    """The weighted shape's `count`."""
    same_input: bool = False
    """Every call gets the first call's input."""
    dry: bool = False
    """Record the operations without running them, in a process of its own."""
    by_line: bool = False
    """The first call's launches carry counters for each source line."""
    trace_block: int | None = None
    """The first call's launches carry this block's trace."""
    schedule: Schedule = "seeded"
    multiprocessors: int = 0
    """On the simulator; 0 is its default. A new schedule or count starts a fresh process."""

    @property
    def label(self) -> str:
        """How findings name this case."""
        return f"n={self.n}"
