"""The two CUDA toolkits that reducelab can fetch, with no root."""

import os
import platform
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reducelab.base.errors import UsageError
from reducelab.toolchain.discovery import OWN_HOST_COMPILER

# The same as the package's `nvcc` extra.
WHEELS = (
    "nvidia-cuda-nvcc==13.5.37",
    "nvidia-cuda-crt==13.5.37",
    "nvidia-nvvm==13.5.37",
    "nvidia-cuda-runtime==13.5.37",
    "nvidia-cuda-cccl==13.3.5.0.6",
    "nvidia-nvtx==13.5.25",
)
# CUDA 12 has no nvcc on PyPI, and refuses a new g++ or glibc, so it comes with old ones of its own.
# Their code is linked by the machine's g++, which must therefore be no older.
_CONDA_PACKAGES = ("cuda-nvcc-impl", "cuda-version=12.9", "gxx_impl_{0}=11", "sysroot_{0}=2.28")
_CONDA_CLIENT = "py-rattler==0.30.0"
_INSTALL_FROM_CONDA = """
import asyncio, os, sys, rattler
async def install(folder, *specs):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(records, folder, show_progress=False)
asyncio.run(install(*sys.argv[1:]))
os._exit(0)  # its threads can crash a Python that is shutting down
"""


@dataclass(frozen=True)
class Kit:
    major: int
    title: str
    oldest_architecture: int
    fetch: Callable[[Path], None]


def _fetch_wheels(folder: Path) -> None:
    _pip_install(folder, *WHEELS)


def _fetch_from_conda(folder: Path) -> None:
    client = folder / "client"
    _pip_install(client, _CONDA_CLIENT)
    subdir = "linux-64" if platform.machine() == "x86_64" else f"linux-{platform.machine()}"
    packages = [each.format(subdir) for each in _CONDA_PACKAGES]
    command = [sys.executable, "-c", _INSTALL_FROM_CONDA, str(folder), *packages]
    _fetch(command, {**os.environ, "PYTHONPATH": str(client)})
    link = folder / OWN_HOST_COMPILER
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(f"../bin/{platform.machine()}-conda-linux-gnu-g++")


def _pip_install(folder: Path, *requirements: str) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--upgrade", "--target", str(folder)]
    _fetch([sys.executable, "-m", "pip", "install", *options, *requirements], None)


def _fetch(command: list[str], environment: dict[str, str] | None) -> None:
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or ["no reason is given"]
        raise UsageError(f"It could not be fetched: {said[-1]}")


# In order of preference.
KITS = (
    Kit(13, "CUDA 13.5 from NVIDIA's wheels", 75, _fetch_wheels),
    Kit(12, "CUDA 12.9 and g++ 11 from conda-forge", 70, _fetch_from_conda),
)
