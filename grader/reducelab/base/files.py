"""Writing files without ever losing what was there."""

import os
from pathlib import Path

from reducelab.base.errors import UsageError


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` so that a crash or a full disk leaves the old content whole."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_bytes(content)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


def write_if_absent(path: Path, content: bytes) -> bool:
    """Says whether the file was written."""
    if os.path.lexists(path):
        return False
    write_atomically(path, content)
    return True


def write_if_changed(path: Path, content: bytes) -> None:
    """A file's time then says when it last changed, which shows whose feedback is new."""
    if not (path.is_file() and path.read_bytes() == content):
        write_atomically(path, content)
