"""Temporary folders, and telling a full one from a fault of the work that was done in it."""

import contextlib
import errno
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from reducelab.base.errors import GraderError
from reducelab.base.limits import MIB

# With less than this, a tool can leave a file short and the next one will blame the code.
_LEAST_ROOM = 16 * MIB


class NoRoomError(GraderError):
    """The temporary folder is full, or cannot be used."""


@contextlib.contextmanager
def temporary_folder(prefix: str) -> Iterator[Path]:
    """Whatever fails in here while there is no room is put down to that."""
    with contextlib.ExitStack() as cleanup:
        try:
            require_programs_can_run()
            yield Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix=prefix)))
        except Exception:
            require_room()
            raise


def require_programs_can_run() -> None:
    if os.statvfs(tempfile.gettempdir()).f_flag & os.ST_NOEXEC:
        raise NoRoomError(
            f"The temporary folder {tempfile.gettempdir()} is mounted noexec, so the programs that "
            "are built there cannot run. Set TMPDIR to another folder."
        )


def require_room(size: int = _LEAST_ROOM) -> None:
    """Takes the room for a moment, since a count of free blocks shows no quota."""
    try:
        with tempfile.TemporaryFile() as file:
            os.posix_fallocate(file.fileno(), 0, size)
    except OSError as error:
        if error.errno == errno.EFBIG:
            raise NoRoomError("The limit on a file's size is too low. Raise `ulimit -f`.") from None
        folder = tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp"
        raise NoRoomError(
            f"The temporary folder {folder} is full ({error.strerror}). "
            "Make room there, or set TMPDIR to another folder."
        ) from None
