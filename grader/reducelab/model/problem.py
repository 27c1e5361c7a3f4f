"""What a lab's function computes."""

from dataclasses import dataclass
from typing import Literal

Element = Literal["int", "long long", "float", "double"]
Reduction = Literal["sum", "min", "max", "dot"]
Shape = Literal["plain", "weighted", "rows"]
Pattern = Literal[
    "mixed", "positive", "negative", "small", "rounding", "wide", "level", "cancelling"
]
MAX_N = 2**30


@dataclass(frozen=True)
class Problem:
    element: Element = "int"
    operation: Reduction = "sum"
    shape: Shape = "plain"

    @property
    def element_bytes(self) -> int:
        return 8 if self.element in ("long long", "double") else 4

    @property
    def can_round(self) -> bool:
        """Whether there are `rounding` inputs for it."""
        is_real = self.element in ("float", "double")
        return is_real and self.operation == "sum" and self.shape == "plain"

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


def size_name(n: int) -> str:
    return f"2^{n.bit_length() - 1}" if n > 1 and n.bit_count() == 1 else f"{n:,}"
