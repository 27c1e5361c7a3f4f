"""The libraries that a lab may allow, known by the headers that their device code comes from."""

import re
from collections.abc import Sequence

# Widest first. Each is built from those below it, so allowing one allows them too.
LIBRARIES = {
    "thrust": (
        "Thrust's code",
        r"(^|/)thrust/(system/|(detail/)?(reduce|scan|transform_reduce|inner_product|extrema))",
    ),
    "cub-device": ("CUB's device-wide code", r"(^|/)cub/(device|agent|grid)/"),
    "cub-block": ("CUB's block-level code", r"(^|/)cub/block/"),
    "cub-warp": ("CUB's warp-level code", r"(^|/)cub/(warp|thread)/"),
}


def refused_library(headers: Sequence[str], allowed: Sequence[str]) -> str | None:
    """Describes the widest library among `headers` that is not allowed."""
    for name, (description, pattern) in LIBRARIES.items():
        if name in allowed:
            break
        if any(re.search(pattern, header) for header in headers):
            return description
    return None
