"""Finds a library's kernels that were compiled in, but kept from the simulator's sizes."""

import re
from collections.abc import Sequence

from reducelab.findings import Finding
from reducelab.judge.parsing import plain_name
from reducelab.lab import Lab

# Including CUB brings one empty kernel, which it uses to ask for the architecture.
_LIBRARY_KERNEL = re.compile(r"_ZN(3cub|6thrust)(?!.*EmptyKernel)")


def unseen_library(lab: Lab, kernels: Sequence[str]) -> tuple[Finding, ...]:
    if {"cub-device", "thrust"} & set(lab.libraries):
        return ()
    found = next(filter(_LIBRARY_KERNEL.match, kernels), None)
    if found is None:
        return ()
    message = f"the code can launch {plain_name(found)}, a kernel of CUB's or Thrust's"
    why = "The marks are for writing the reduction yourself, at every size. Take the call out."
    return (Finding("technique", message, why=why, details={"rule": "no-library"}),)
