"""Finds the shipped profile of the GPU that is in this machine."""

import math
import re

from reducelab.model.gpu_profile import GpuProfile, load_profile, shipped_names
from reducelab.toolchain.gpu import Gpu


def profile_of(gpu: Gpu) -> GpuProfile | None:
    """The name is not enough: an H100 PCIe has fewer multiprocessors, and slower memory."""
    for profile in map(load_profile, shipped_names()):
        if (
            re.search(rf"\b{re.escape(profile.name)}\b", gpu.name, re.I)
            and profile.multiprocessors == gpu.multiprocessors
            and math.isclose(profile.pin_gbps, gpu.pin_gbps or profile.pin_gbps, rel_tol=0.05)
        ):
            return profile
    return None
