"""Chooses hints by what went wrong at the last check."""

from collections.abc import Mapping, Sequence

MOST_HINTS = 3

# For slips that can happen in any lab. A lab's own hints for the same cause come instead.
_GENERAL = {
    "compile-error": "Mend the compiler's first error, then check again: the rest often follow "
    "from it. Compare the function's name and arguments with the starter's.",
    "shared-race": "Look at the two lines in the finding. If one thread reads a slot that another "
    "writes, a barrier must come between the two, on every turn of a loop.",
    "stream-race": "Work in two streams runs in any order. Put the launch that reads a result in "
    "the same stream as the one that writes it, or make it wait for an event.",
    "barrier-divergence": "Every thread of the block must reach the same __syncthreads(). Keep the "
    "work inside the `if`, and the barrier outside it.",
    "out-of-bounds": "Work out the index by hand for the last thread of the last block. Each load "
    "needs its own test against the array's length.",
    "unset-variable": "A variable holds garbage until it is assigned. Give a running sum its "
    "starting value where you declare it.",
    "uninitialized-read": "Shared memory, `scratch` and `*out` all start as garbage. A thread with "
    "no element must still fill its slot, with a value that changes nothing.",
    "launch-error": "A launch needs at least one block, and from 1 to 1024 threads a block. Work "
    "out both numbers for the n in the finding.",
    "speed-limit": "Run `reducelab predict` on this lab, and look at the occupancy. How many "
    "warps does your grid give each of the GPU's multiprocessors?",
    "step-limit": "Write out the first few values of the loop's variable. One that starts at 0 "
    "and doubles never grows, and an unsigned one is never below 0.",
}


def choose_hints(hints: Mapping[str, Sequence[str]], causes: Sequence[str]) -> list[str]:
    """The hints for the most pressing cause that has any, then the lab's default ones."""
    specific: Sequence[str] = ()
    for cause in causes:
        specific = hints.get(cause) or ([_GENERAL[cause]] if cause in _GENERAL else ())
        if specific:
            break
    return list(dict.fromkeys([*specific, *hints.get("default", ())]))[:MOST_HINTS]


def hints_to_show(hints: Sequence[str], seen: Sequence[str]) -> Sequence[str]:
    """Those up to the first that is new."""
    new = next((index for index, hint in enumerate(hints) if hint not in seen), len(hints))
    return hints[: new + 1]
