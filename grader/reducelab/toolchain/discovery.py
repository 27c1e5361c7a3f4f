"""Finds nvcc and the host compiler."""

import functools
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from reducelab.base import paths
from reducelab.base.errors import UsageError
from reducelab.base.stopping import child_process
from reducelab.base.temporary import temporary_folder

OLDEST_CUDA = 12
# Where a fetched toolkit keeps the g++ that it came with.
OWN_HOST_COMPILER = "host/g++"


@dataclass(frozen=True)
class Toolchain:
    nvcc: Path
    host_compiler: Path  # the machine's, which links

    @functools.cached_property
    def command(self) -> list[str]:
        """nvcc, told which g++ to compile with wherever that is not the PATH's."""
        own = self.nvcc.parent.parent / OWN_HOST_COMPILER
        if os.environ.get("NVCC_CCBIN"):  # which nvcc itself reads only from CUDA 12.8
            return [str(self.nvcc), "-ccbin", str(self.host_compiler)]
        return [str(self.nvcc), *(["-ccbin", str(own.resolve())] if own.exists() else [])]

    @functools.cached_property
    def root(self) -> Path:
        """The toolkit's folder. Only nvcc knows it, since the PATH may hold a wrapper script."""
        status, said = _ask(self.nvcc, "--dryrun", *self.command[1:], "-c", "any.cu")
        if status:
            raise cannot_work(status, said)
        found = re.search(r"^#\$ TOP=(.+)$", said, re.M)
        return Path(found[1]).resolve() if found else self.nvcc.parent.parent

    @functools.cached_property
    def version(self) -> str:
        return nvcc_version(self.nvcc)

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @functools.cached_property
    def architectures(self) -> list[int]:
        """Those that it makes machine code for, as 90 stands for sm_90."""
        _, said = _ask(self.nvcc, "--list-gpu-code")
        return sorted(set(map(int, re.findall(r"sm_(\d+)", said))))

    @property
    def folders(self) -> list[Path]:
        """What nvcc reads. Debian spreads its toolkit over /usr, which may hold anything."""
        names = ("bin", "include", "lib", "nvvm", "targets")
        return [self.nvcc, *(self.root / name for name in names)]

    @functools.cached_property
    def identity(self) -> list[object]:
        """Changes when either compiler does."""
        files = (self.nvcc, self.host_compiler)
        return [self.version, *((str(file), file.stat().st_mtime_ns) for file in files)]


def nvcc_version(nvcc: Path) -> str:
    """As in 13.0.88."""
    _, said = _ask(nvcc, "--version")
    found = re.search(r"\bV(\d+)\.\d+\.\d+", said)
    if not found:
        raise UsageError(f"{nvcc} does not say which version it is.", "reducelab doctor")
    if int(found[1]) < OLDEST_CUDA:
        problem = f"{nvcc} is from CUDA {found[1]}, and reducelab needs {OLDEST_CUDA} or later."
        raise UsageError(problem, "reducelab setup")
    return found[0][1:]


def cannot_work(status: int, said: str) -> UsageError:
    """For an nvcc that has failed with no one's code to blame."""
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"\b(error|fatal)\b", line)]
    cause = next(iter(errors + lines[-1:]), f"it ends with status {status}, and does not say why.")
    cause = re.sub(r"^nvcc (error|fatal) *: ", "", cause)
    return UsageError(f"nvcc cannot work here: {cause}", "reducelab setup")


def find_nvcc() -> Path | None:
    """One that was installed for reducelab comes before the machine's."""
    if named := os.environ.get("REDUCELAB_NVCC"):
        return _program(named)
    kit = paths.chosen_toolkit()
    wheels = (f"{folder}/nvidia/cu13/bin/nvcc" for folder in (kit, *sys.path) if folder)
    homes = filter(None, map(os.environ.get, ("CUDA_HOME", "CUDA_PATH")))
    places = (f"{kit}/bin/nvcc", *wheels, "nvcc", *(f"{home}/bin/nvcc" for home in homes))
    return next(filter(None, map(_program, places)), None)


def find_host_compiler() -> Path | None:
    found = shutil.which(os.environ.get("NVCC_CCBIN") or "g++")
    return Path(found).absolute() if found else None


@functools.cache
def find_toolchain() -> Toolchain:
    nvcc, host_compiler = find_nvcc(), find_host_compiler()
    if nvcc is None:
        raise UsageError("The CUDA compiler, nvcc, was not found.", "reducelab setup")
    if host_compiler is None:
        raise UsageError(
            "nvcc needs the C++ compiler g++, which was not found.", "reducelab doctor"
        )
    return Toolchain(nvcc, host_compiler)


def _program(name: str) -> Path | None:
    found = shutil.which(name)
    return Path(found).resolve() if found else None


def _ask(nvcc: Path, *arguments: str) -> tuple[int, str]:
    with temporary_folder("reducelab-nvcc-") as folder:  # a killed nvcc leaves files behind
        variables = {**os.environ, "TMPDIR": str(folder)}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with child_process([nvcc, *arguments], own_group=True, env=variables, **output) as done:
            said, _ = done.communicate()
    return done.returncode, os.fsdecode(said)
