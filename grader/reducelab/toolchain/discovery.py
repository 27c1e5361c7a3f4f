"""Finds nvcc and the host compiler. It imports little, since the Makefile runs it bare."""

import functools
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from reducelab.cache import stamps
from reducelab.errors import UsageError

OLDEST_CUDA = 12


@dataclass(frozen=True)
class Toolchain:
    nvcc: Path
    host_compiler: Path

    @functools.cached_property
    def root(self) -> Path:
        """The toolkit's folder. Only nvcc knows it, since the PATH may hold a wrapper script."""
        status, said = _ask(self.nvcc, "--dryrun", "-c", "any.cu")
        if status:
            raise cannot_work(status, said)
        found = re.search(r"^#\$ TOP=(.+)$", said, re.M)
        return Path(found[1]).resolve() if found else self.nvcc.parent.parent

    @functools.cached_property
    def version(self) -> str:
        return nvcc_version(self.nvcc)

    @property
    def folders(self) -> list[Path]:
        """What nvcc reads. Debian spreads its toolkit over /usr, which may hold anything."""
        return [self.root / name for name in ("bin", "include", "lib", "nvvm", "targets")]

    @functools.cached_property
    def identity(self) -> list[object]:
        """Changes when either compiler does."""
        return [self.version, *stamps([self.nvcc, self.host_compiler])]


def nvcc_version(nvcc: Path) -> str:
    """As in 13.0.88."""
    _, said = _ask(nvcc, "--version")
    found = re.search(r"\bV(\d+)\.\d+\.\d+", said)
    if not found:
        raise UsageError(f"{nvcc} does not say which version it is.", "reducelab doctor")
    if int(found[1]) < OLDEST_CUDA:
        problem = f"{nvcc} is from CUDA {found[1]}, and reducelab needs {OLDEST_CUDA} or later."
        raise UsageError(problem, "reducelab doctor")
    return found[0][1:]


def cannot_work(status: int, said: str) -> UsageError:
    """For an nvcc that has failed with no one's code to blame."""
    lines = [line.strip() for line in said.splitlines() if line.strip()]
    errors = [line for line in lines if re.search(r"\b(error|fatal)\b", line)]
    cause = next(iter(errors + lines[-1:]), f"it ends with status {status}, and does not say why.")
    cause = re.sub(r"^nvcc (error|fatal) *: ", "", cause)
    return UsageError(f"nvcc cannot work here: {cause}", "reducelab doctor")


def system_nvcc() -> Path | None:
    """The nvcc that REDUCELAB_NVCC names, or the PATH's, or CUDA_HOME's."""
    if chosen := os.environ.get("REDUCELAB_NVCC"):
        return _program(chosen)
    homes = filter(None, map(os.environ.get, ("CUDA_HOME", "CUDA_PATH")))
    return next(
        filter(None, map(_program, ("nvcc", *(f"{home}/bin/nvcc" for home in homes)))), None
    )


def wheel_nvcc() -> Path | None:
    """The nvcc of NVIDIA's wheels, in this Python's environment."""
    found = (_program(f"{folder}/nvidia/cu13/bin/nvcc") for folder in sys.path if folder)
    return next(filter(None, found), None)


def find_nvcc() -> Path | None:
    """A wheel's nvcc comes before the machine's, since someone installed it for reducelab."""
    if os.environ.get("REDUCELAB_NVCC"):
        return system_nvcc()
    return wheel_nvcc() or system_nvcc()


def find_host_compiler() -> Path | None:
    found = shutil.which(os.environ.get("NVCC_CCBIN") or "g++")
    return Path(found).absolute() if found else None


@functools.cache
def find_toolchain() -> Toolchain:
    nvcc, host_compiler = find_nvcc(), find_host_compiler()
    if nvcc is None:
        raise UsageError("The CUDA compiler, nvcc, was not found.", "reducelab doctor")
    if host_compiler is None:
        raise UsageError(
            "nvcc needs the C++ compiler g++, which was not found.", "reducelab doctor"
        )
    return Toolchain(nvcc, host_compiler)


def _program(name: str) -> Path | None:
    found = shutil.which(name)
    return Path(found).resolve() if found else None


def _ask(nvcc: Path, *arguments: str) -> tuple[int, str]:
    done = subprocess.run([nvcc, *arguments], capture_output=True, check=False)
    return done.returncode, os.fsdecode(done.stdout + done.stderr)
