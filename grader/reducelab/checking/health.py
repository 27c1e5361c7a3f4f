"""What this machine has and lacks, for `doctor`."""

import os
import platform
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reducelab import __version__
from reducelab.base import paths
from reducelab.base.errors import ReducelabError
from reducelab.base.temporary import NoRoomError, require_programs_can_run, require_room
from reducelab.checking.proving import gpu_fault, why_simulation_fails
from reducelab.toolchain.discovery import find_host_compiler, find_nvcc, nvcc_version
from reducelab.toolchain.gpu import installed_gpu, why_no_gpu
from reducelab.toolchain.guards import probe_guards

_USUAL_TOOLKIT = "/usr/local/cuda"
_GET_NVCC = "`reducelab setup` fetches an nvcc that suits, from PyPI or conda-forge, with no root."
_GET_COMPILER = "Debian or Ubuntu: apt install g++. Fedora: dnf install gcc-c++."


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
    yield from (_line_tables(), _cache(), _temporary_folder())
    can_build = all(item.status == "ok" for item in essentials)
    if can_build:
        yield (trial := _trial_run())
        can_build = trial.status == "ok"
    yield _gpu(can_build)


def _nvcc() -> Item:
    remedy = f"{_GET_NVCC} Or put a CUDA 12 or 13 toolkit on the PATH, or in CUDA_HOME."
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


def _temporary_folder() -> Item:
    try:
        require_room()
        require_programs_can_run()
    except NoRoomError as error:
        return Item("temporary", "missing", str(error))
    return Item("temporary", "ok", tempfile.gettempdir())


def _gpu(can_build: bool) -> Item:
    gpu = installed_gpu()
    if gpu is None:
        remedy = "Every lab works without one, but for bandwidth."
        return Item("GPU", "absent", why_no_gpu(), remedy)
    detail = f"{gpu.name}, sm_{gpu.architecture}, driver for CUDA {gpu.driver}"
    if not can_build:
        return Item("GPU", "absent", f"{detail}; not tried, as nothing can be built yet")
    if fault := gpu_fault():
        return Item("GPU", "absent", fault, "Until then, labs are judged on the simulator alone.")
    return Item("GPU", "ok", f"{detail}; a kernel ran on it and was right")


def _trial_run() -> Item:
    """Only a real check shows that the pieces fit, such as this g++ with this nvcc."""
    if trouble := why_simulation_fails():
        return Item("trial", "missing", trouble, _GET_NVCC)
    return Item("trial", "ok", "a kernel with CUB was compiled, simulated and judged right")
