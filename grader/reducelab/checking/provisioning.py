"""Gives this machine an nvcc that suits its g++, its C library and its GPU.

No table says what suits: each nvcc is tried on a real file.
"""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from reducelab.base import paths
from reducelab.base.errors import ReducelabError, UsageError
from reducelab.base.temporary import require_programs_can_run, require_room
from reducelab.checking.proving import why_simulation_fails
from reducelab.toolchain.discovery import find_host_compiler, find_toolchain
from reducelab.toolchain.gpu import Gpu, installed_gpu, why_nvcc_does_not_suit
from reducelab.toolchain.kits import KITS, Kit

Tell = Callable[[str], None]


def provide_nvcc(major: int | None, tell: Tell) -> None:
    """Keeps the nvcc that is there if it suits. `major` insists on that version of CUDA."""
    if find_host_compiler() is None:
        find_toolchain()  # which says so
    require_room()  # or every nvcc would be fetched, and fail
    require_programs_can_run()
    gpu = installed_gpu()
    if not (trouble := _trouble(gpu, major)):
        return
    tell(trouble)
    can_simulate = not _trouble(None, major)
    if not os.environ.get("REDUCELAB_NVCC"):
        wanted = [kit for kit in KITS if major in (None, kit.major)]
        attempts = [(kit, gpu) for kit in wanted if _may_suit(kit, gpu)]
        # Failing that, one that at least serves the simulator.
        attempts += [(kit, None) for kit in wanted if gpu and not can_simulate]
        if any(_adopt(kit, its_gpu, tell) for kit, its_gpu in attempts):
            return
    if not can_simulate:
        raise UsageError("No nvcc that works here could be set up.", "reducelab doctor")
    tell("So the labs will be judged on the simulator alone.")


def _may_suit(kit: Kit, gpu: Gpu | None) -> bool:
    return not gpu or (kit.major <= gpu.cuda_major and kit.oldest_architecture <= gpu.architecture)


def _trouble(gpu: Gpu | None, major: int | None) -> str:
    find_toolchain.cache_clear()
    try:
        toolchain = find_toolchain()
        if major not in (None, toolchain.major):
            return f"{toolchain.nvcc} is not from CUDA {major}."
        return why_simulation_fails() or (why_nvcc_does_not_suit(gpu) if gpu else "")
    except ReducelabError as error:
        return str(error)


def _adopt(kit: Kit, gpu: Gpu | None, tell: Tell) -> bool:
    """Fetches the kit and chooses it. If it does not suit, the earlier choice comes back."""
    chosen = paths.chosen_toolkit()
    folder = chosen.with_name(f"cuda-{kit.major}")
    earlier = chosen.readlink() if chosen.is_symlink() else None
    tell(f"Fetching {kit.title} into {folder}")
    trouble = "It was broken off."
    try:
        kit.fetch(folder)
        _choose(Path(folder.name))
        trouble = _trouble(gpu, kit.major)
    except UsageError as error:
        trouble = str(error)
    finally:
        if trouble and earlier != Path(folder.name):
            _choose(earlier)
            shutil.rmtree(folder, ignore_errors=True)
    if trouble:
        tell(trouble)
    return not trouble


def _choose(folder: Path | None) -> None:
    paths.chosen_toolkit().unlink(missing_ok=True)
    if folder:
        paths.chosen_toolkit().symlink_to(folder)
    find_toolchain.cache_clear()
