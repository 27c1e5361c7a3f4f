"""NVIDIA's binary libraries, which cannot be simulated but need not keep a program from running.

Each of their functions that a program names is linked to a stub. One that is reached ends the run
with its name.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from reducelab.model.finding import Finding

_FAMILIES = "cublas|curand|cufft|cusparse|cusolver|cudnn|cutensor|cufile|cupti|nccl|npp|nvrtc|nvml"
_LIBRARY = re.compile(rf"({_FAMILIES}|cuda|culibos|nvToolsExt|nvidia-ml|nvJitLink|nvjpeg)[\w.-]*")
_MISSING_HEADER = re.compile(rf"(({_FAMILIES})\w*\.h): No such file")
_STUBS = "stubs.c"


def link_options(libraries: Iterable[str]) -> list[str]:
    """Any other library is the machine's own, and is linked as usual."""
    return [f"-l{name}" for name in libraries if not _LIBRARY.fullmatch(name)]


def write_stubs(calls: Sequence[str], folder: Path) -> list[str]:
    """Returns the arguments that make g++ link them."""
    lines = ["void reducelab_unsupported(const char *what);"]
    lines += [f'void {call}(void) {{ reducelab_unsupported("{call}"); }}' for call in calls]
    (folder / _STUBS).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return ["-x", "c", _STUBS, "-x", "none"]


def missing_header(errors: Iterable[Finding]) -> str | None:
    """The toolkit that `reducelab setup` fetches comes without these libraries' headers."""
    found = (_MISSING_HEADER.match(error.message) for error in errors)
    return next((each[1] for each in found if each), None)
