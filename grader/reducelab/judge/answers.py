"""Numbers and answers, as a finding says them."""

import struct

from reducelab.judge.outcomes import Answer
from reducelab.model.lab import Lab


def show_number(value: float, lab: Lab) -> str:
    """The fewest digits that tell this value from every other of the lab's type."""
    if isinstance(value, int) or (value.is_integer() and abs(value) < 1e15):
        return f"{int(value):,}"
    if lab.type == "float" and abs(value) < 3.4e38:
        single = struct.pack("f", value)
        (value,) = struct.unpack("f", single)  # or nine digits of a near tie could miss it
        shorter = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next(each for each in shorter if struct.pack("f", each) == single)
    return f"{value:,}"


def instead_of(answer: Answer, lab: Lab) -> str:
    """As in "the result is 312 instead of 2,496"."""
    place = "the result" if lab.shape == "plain" else f"out[{answer.index}]"
    actual, expected = show_number(answer.actual, lab), show_number(answer.expected, lab)
    return f"{place} is {actual} instead of {expected}"
