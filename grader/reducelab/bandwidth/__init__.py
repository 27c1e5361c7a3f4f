"""Measuring speed on a real GPU. docs/performance.md describes the method.

    gpu = find_gpu()                        # None at once where there is no driver
    with gpu_lock(gpu, progress): ...       # around any other use of the GPU
    result = measure_bandwidth(gpu, lab, submission, reference, progress)

Both programs are built for `gpu.architecture`, the reference from `reference_source(lab)`.
"""

from reducelab.bandwidth.grading import Bandwidth, measure_bandwidth
from reducelab.bandwidth.lock import gpu_lock
from reducelab.bandwidth.probe import Gpu, find_gpu, require_gpu, why_no_gpu
from reducelab.bandwidth.reference import reference_source

__all__ = [
    "Bandwidth",
    "Gpu",
    "find_gpu",
    "gpu_lock",
    "measure_bandwidth",
    "reference_source",
    "require_gpu",
    "why_no_gpu",
]
