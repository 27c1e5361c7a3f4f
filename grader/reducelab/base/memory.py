"""Amounts of memory: as people write them, and what this machine can spare."""

import contextlib
import os
import re
from fractions import Fraction
from pathlib import Path

_SIZE = re.compile(r"(\d{1,20}(?:\.\d{1,20})?) ?(?:([KMGT])(?:i?B)?|B)?", re.I | re.A)
_CONTROL_GROUPS = Path("/sys/fs/cgroup")
_SHARE = 0.8  # the rest is for the program's host code, and for everything else that runs


def parse_size(text: str) -> int | None:
    """Bytes, from such as 4096, 512M or 1.5GiB. As on a card's box, a GB is 2^30."""
    found = _SIZE.fullmatch(text.strip())
    if not found:
        return None
    power = " KMGT".index((found[2] or " ").upper())
    return int(Fraction(found[1]) * (1 << 10 * power))


def machine_memory() -> int:
    """All of it, or what a container or a cluster's job is held to."""
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in _limit_files():
        with contextlib.suppress(OSError, ValueError):  # "max" is no limit
            sizes.append(int(file.read_text("ascii")))
    return min(sizes)


def spare_memory() -> int:
    return int(machine_memory() * _SHARE)


def _limit_files() -> list[Path]:
    own = ""
    with contextlib.suppress(OSError, ValueError):
        own = "".join(re.findall(r"^0::/(.*)", Path("/proc/self/cgroup").read_text("utf-8"), re.M))
    groups = (Path(own), *Path(own).parents)
    first_version = _CONTROL_GROUPS / "memory/memory.limit_in_bytes"
    return [first_version, *(_CONTROL_GROUPS / group / "memory.max" for group in groups)]
