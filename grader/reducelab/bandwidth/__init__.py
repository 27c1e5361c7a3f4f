"""Measuring speed on a real GPU. docs/performance.md describes the method.

gpu = find_gpu()                        # None at once where there is no driver
with gpu_lock(gpu, progress): ...       # around any other use of the GPU
with built_reference(gpu, lab) as reference:
    result = measure_bandwidth(gpu, lab, submission, reference.path, progress)
"""

from reducelab.bandwidth.grading import Bandwidth, measure_bandwidth
from reducelab.bandwidth.lock import gpu_lock
from reducelab.bandwidth.reference import built_reference
from reducelab.gpu import Gpu, find_gpu, largest_n, require_gpu, why_no_gpu

__all__ = [
    "Bandwidth",
    "Gpu",
    "built_reference",
    "find_gpu",
    "gpu_lock",
    "largest_n",
    "measure_bandwidth",
    "require_gpu",
    "why_no_gpu",
]
