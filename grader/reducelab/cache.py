"""Compiled code and results, stored under a hash of all that they depend on.

The cache only saves time: one that is missing, full, read-only or damaged changes no result.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from reducelab import paths

_SHELF_BYTES = 32 << 20  # a shelf holds the keys that begin with one of the 16 hex digits
_CHECKSUM_BYTES = 32


def make_key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def stamps(files: Iterable[Path]) -> list[tuple[str, int, int]]:
    """Changes whenever one of the files does, and costs less than reading them."""
    statuses = ((file, file.stat()) for file in files if file.is_file())
    return sorted((str(file), status.st_size, status.st_mtime_ns) for file, status in statuses)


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
