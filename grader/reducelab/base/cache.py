"""Compiled code and results, stored under a hash of all that they depend on.

The cache only saves time: one that is missing, full, read-only or damaged changes no result.
"""

import contextlib
import hashlib
import os
from pathlib import Path

from reducelab.base import paths

_SHELF_BYTES = 32 << 20  # a shelf holds the keys that begin with one of the 16 hex digits
_CHECKSUM_BYTES = 32


def make_key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def digest(file: Path) -> str | None:
    """The hash of a file's content, if it is a file that can be read."""
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
    except OSError:
        return None


def load(key: str) -> bytes | None:
    try:
        stored = _path(key).read_bytes()
        _path(key).touch()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if hashlib.sha256(content).digest() == checksum else None


def store(key: str, content: bytes) -> None:
    """A torn write fails its checksum, so writers need no lock."""
    with contextlib.suppress(OSError):
        paths.cache_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        _path(key).parent.mkdir(mode=0o700, exist_ok=True)
        _path(key).write_bytes(hashlib.sha256(content).digest() + content)
        _drop_least_used(_path(key).parent)


def _path(key: str) -> Path:
    return paths.cache_dir() / key[0] / key


def _drop_least_used(shelf: Path) -> None:
    kept = 0
    for entry in sorted(os.scandir(shelf), key=lambda each: -each.stat().st_mtime):
        kept += entry.stat().st_size
        if kept > _SHELF_BYTES:
            Path(entry).unlink()
