"""The folders that a compiler needs, less anything private that lies inside them."""

import functools
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM_PREFIXES = (Path("/"), Path("/usr"))
_LOCAL = Path("/usr/local/include")
_SYSTEM_FILES = (
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/nvcc.profile",
    str(_LOCAL),
    "/dev/urandom",
)
# Never a whole prefix: /usr/src, or the home folder above ~/bin, may hold anything.
_TOOL_FOLDERS = ("bin", "include", "lib", "lib64", "libexec", "nvvm", "targets", "*-linux-gnu")
_PROGRAMS_THAT_NVCC_RUNS = ("gcc", "g++", "as", "ld")
_SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH")


def toolchain_paths(programs: Iterable[str]) -> set[Path]:
    """What `programs` and the host compiler need, wherever they are installed."""
    prefixes = set(_SYSTEM_PREFIXES)
    for name in (*programs, *_PROGRAMS_THAT_NVCC_RUNS, os.environ.get("NVCC_CCBIN", "")):
        if found := shutil.which(name):
            prefixes |= {Path(found).absolute().parent.parent, Path(found).resolve().parent.parent}
    folders = {path for prefix in prefixes for name in _TOOL_FOLDERS for path in prefix.glob(name)}
    return folders | set(map(Path, _SYSTEM_FILES)) | set(_module_folders()) | linked_from(_LOCAL)


@functools.cache
def linked_from(folder: Path) -> frozenset[Path]:
    """Where the links under `folder` lead. g++ stops at a header that it sees and may not read."""
    entries = (entry for top, _, _ in os.walk(folder) for entry in os.scandir(top))
    return frozenset(Path(entry.path).resolve() for entry in entries if entry.is_symlink())


def without(allowed: Iterable[Path], hidden: Iterable[Path]) -> list[Path]:
    """Landlock can only allow, so a folder that holds a hidden one is replaced by its other parts.

    A path that is allowed inside a hidden one stays: a toolkit may lie inside the checkout.
    """
    secrets = {path.resolve() for path in hidden}
    roots = {path.resolve() for path in allowed}
    return sorted({part for root in roots for part in _parts_outside(root, secrets)})


def _parts_outside(path: Path, secrets: set[Path]) -> Iterator[Path]:
    if path in secrets:
        return
    if not path.is_dir() or not any(path in secret.parents for secret in secrets):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():  # a rule would follow it, perhaps into a hidden folder
            yield from _parts_outside(child, secrets)


def search_paths(allowed: list[Path]) -> dict[str, str]:
    """The search variables, less the folders that are not allowed: those make a linker fail."""

    def is_allowed(entry: str) -> bool:
        return bool(entry) and any(map(Path(entry).resolve().is_relative_to, allowed))

    kept = {name: list(filter(is_allowed, _entries(name))) for name in _SEARCH_PATHS}
    return {name: os.pathsep.join(entries) for name, entries in kept.items() if entries}


def _entries(variable: str) -> list[str]:
    return os.environ.get(variable, "").split(os.pathsep)


def _module_folders() -> Iterator[Path]:
    """A cluster's `module load gcc` puts the compiler's own libraries on these paths."""
    for variable in _SEARCH_PATHS:
        for entry in map(Path, _entries(variable)):
            if entry.is_absolute() and entry.name in _TOOL_FOLDERS:
                yield entry
