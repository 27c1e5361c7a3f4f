"""What this machine has and lacks, for `doctor`."""

import os
import platform
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reducelab import __version__, paths
from reducelab.bandwidth import find_gpu, why_no_gpu
from reducelab.checking import CheckOptions, check
from reducelab.confinement import probe_guards
from reducelab.errors import ReducelabError
from reducelab.lab import find_lab
from reducelab.toolchain.discovery import find_host_compiler, find_nvcc, nvcc_version

_USUAL_TOOLKIT = "/usr/local/cuda"
_GET_COMPILER = "Debian or Ubuntu: apt install g++. Fedora: dnf install gcc-c++ glibc-static."


@dataclass(frozen=True)
class Item:
    """`absent` is for what the course can do without."""

    name: str
    status: Literal["ok", "absent", "missing"]
    detail: str
    remedy: str = ""


def examine() -> Iterator[Item]:
    python = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    yield Item("reducelab", "ok", f"{__version__} on {python}")
    essentials = [_nvcc(), _host_compiler(), _judge()]
    yield from essentials
    if essentials[-1].status == "ok":
        yield from _guards()
    yield from (_line_tables(), _cache(), _gpu())
    if all(item.status == "ok" for item in essentials):
        yield _trial_run()


def _nvcc() -> Item:
    remedy = (
        "Install NVIDIA's from PyPI, with no root: "
        + ("pip install 'reducelab[nvcc]'" if paths.IS_INSTALLED else f"make -C {paths.ROOT} build")
        + ". Or put a CUDA 12 or 13 toolkit on the PATH, or in CUDA_HOME."
    )
    nvcc = find_nvcc()
    if nvcc is None:
        if shutil.which(f"{_USUAL_TOOLKIT}/bin/nvcc"):
            remedy += f" There is one here already: export CUDA_HOME={_USUAL_TOOLKIT}"
        chosen = os.environ.get("REDUCELAB_NVCC")
        detail = f"REDUCELAB_NVCC names {chosen}, which is no program" if chosen else "not found"
        return Item("nvcc", "missing", detail, remedy)
    try:
        return Item("nvcc", "ok", f"{nvcc_version(nvcc)} at {nvcc}")
    except ReducelabError as error:
        return Item("nvcc", "missing", str(error), remedy)


def _host_compiler() -> Item:
    compiler = find_host_compiler()
    if compiler is None:
        return Item("g++", "missing", "not found, and nvcc needs it", _GET_COMPILER)
    return Item("g++", "ok", str(compiler))


def _judge() -> Item:
    try:
        return Item("judge", "ok", str(paths.judge()))
    except ReducelabError as error:
        return Item("judge", "missing", str(error), f"Run: {error.next_step}")


def _guards() -> Iterator[Item]:
    remedy = "Your own work needs no guard. Grade others' on Linux 5.13 or later."
    for guard in probe_guards():
        if guard.present:
            yield Item(guard.name, "ok", guard.purpose)
        else:
            yield Item(guard.name, "absent", f"this kernel lacks what {guard.purpose}", remedy)


def _line_tables() -> Item:
    if found := shutil.which("addr2line"):
        return Item("addr2line", "ok", found)
    return Item(
        "addr2line", "absent", "a crash in host code will name no line", "Install binutils."
    )


def _cache() -> Item:
    folder = paths.cache_dir()
    nearest = next(path for path in (folder, *folder.parents) if os.access(path, os.F_OK))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Item("cache", "ok", str(folder))
    detail = f"{folder} cannot be written, so every check compiles again"
    return Item("cache", "absent", detail, "Set REDUCELAB_CACHE to another folder.")


def _gpu() -> Item:
    if gpu := find_gpu():
        return Item("GPU", "ok", f"{gpu.name}, sm_{gpu.architecture}, driver for CUDA {gpu.driver}")
    return Item("GPU", "absent", why_no_gpu(), "Every lab works without one, but for bandwidth.")


def _trial_run() -> Item:
    """Only a real check shows that the pieces fit, such as this g++ with this nvcc."""
    try:
        lab = find_lab("03")
        result = check(lab, lab.solution, CheckOptions(device="sim", n=1000, cache=False))
    except ReducelabError as error:
        trouble = str(error)
    else:
        if result.passed:
            return Item("trial", "ok", "a kernel was compiled, simulated and judged right")
        trouble = (result.unjudged or result.findings[0]).message
    remedy = (
        "If nvcc refuses this g++, set NVCC_CCBIN to an older one. "
        f"If -lc or -lstdc++ is not found, the static libraries are missing. {_GET_COMPILER}"
    )
    return Item("trial", "missing", trouble, remedy)
