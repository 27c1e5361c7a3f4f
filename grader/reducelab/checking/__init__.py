"""Judging one file against one lab.

`check(lab, file, options, progress)` gives a CheckResult. What is wrong with the file is a finding
in the result, and so is never raised; a missing file or tool raises UsageError.

To simulate many files at once and time them one at a time, check each with device="sim", then
pass its result to `add_gpu(lab, file, result, options, progress)`.
"""

from reducelab.checking.options import CheckOptions, Thresholds, Weights
from reducelab.checking.result import CaseRun, CheckResult, Part, Provenance
from reducelab.checking.stages import add_gpu, check

__all__ = [
    "CaseRun",
    "CheckOptions",
    "CheckResult",
    "Part",
    "Provenance",
    "Thresholds",
    "Weights",
    "add_gpu",
    "check",
]
