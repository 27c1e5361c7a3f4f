"""What a submission is timed against."""

from pathlib import Path

from reducelab import paths
from reducelab.errors import UsageError
from reducelab.lab import Lab
from reducelab.student.storage import write_atomically

_CUB_FUNCTIONS = {"sum": "Sum", "min": "Min", "max": "Max"}


def reference_source(lab: Lab) -> Path:
    if lab.bandwidth != "cub":
        return lab.solution
    if lab.shape != "plain":
        raise UsageError(f"CUB has no reduction like lab {lab.number}'s to time it against.")
    return cub_source(lab.type, lab.operation)


def cub_source(element_type: str, operation: str) -> Path:
    """cub::DeviceReduce as a submission, so that it is built, run and timed like any other."""
    template = Path(__file__).with_name("cub.cu").read_text(encoding="utf-8")
    text = template.replace("using Element = int;", f"using Element = {element_type};")
    text = text.replace("DeviceReduce::Sum", f"DeviceReduce::{_CUB_FUNCTIONS[operation]}")
    path = paths.cache_dir() / "cub" / f"{element_type.replace(' ', '-')}-{operation}.cu"
    write_atomically(path, text.encode())
    return path
