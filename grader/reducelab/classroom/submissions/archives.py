"""Opens the zips that students upload, within the stated limits."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from reducelab.base import limits
from reducelab.base.limits import Limit
from reducelab.classroom.submissions.entries import READ_ERRORS, Entry, zip_entries

_CHUNK = 1 << 20
_DIRECTORY_RECORD = b"PK\x01\x02"


class UnreadableError(Exception):
    """One file of the download cannot be used. The rest still can."""


@dataclass
class Budget:
    """One upload's use of the limits, which the zips inside it share."""

    size: int = 0
    entries: int = 0

    def spend(self, size: int = 0, entries: int = 0) -> None:
        self.size += size
        self.entries += entries
        _require(self.size, limits.ARCHIVE_SIZE)
        _require(self.entries, limits.ARCHIVE_ENTRIES)


def unpacked(entry: Entry, budget: Budget | None = None, depth: int = 1) -> Iterator[Entry]:
    """The entry itself or, for a zip, its contents. Each can be opened until the next is taken."""
    if not entry.is_zip:
        yield entry
        return
    budget = budget or Budget()
    try:
        _require(depth, limits.ARCHIVE_DEPTH)
        with opened(entry, budget) as members:
            budget.spend(size=sum(member.size for member in members))
            for member in members:
                yield from unpacked(member, budget, depth + 1)
    except UnreadableError as error:
        yield Entry(entry.parts, problem=str(error))


@contextmanager
def opened(entry: Entry, budget: Budget) -> Iterator[list[Entry]]:
    _require(entry.size, limits.ARCHIVE_SIZE)
    with tempfile.TemporaryFile() as copy:
        for chunk in _chunks(entry):
            # Counted before zipfile sees them, since it would build an object for each.
            budget.spend(entries=chunk.count(_DIRECTORY_RECORD))
            copy.write(chunk)
        copy.flush()
        with _as_zip(copy) as archive:
            yield list(zip_entries(archive, entry.parts))


def read_source(entry: Entry) -> bytes:
    if entry.problem:
        raise UnreadableError(entry.problem)
    _require(entry.size, limits.SOURCE_SIZE)
    return b"".join(_chunks(entry))


def _chunks(entry: Entry) -> Iterator[bytes]:
    """zipfile stops at the size that a member declares, so checking that size is enough."""
    assert entry.open is not None
    try:
        with entry.open() as file:
            while chunk := file.read(_CHUNK):
                yield chunk
    except READ_ERRORS as error:
        raise UnreadableError(f"It cannot be read ({error}).") from None


def _as_zip(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except READ_ERRORS:
        raise UnreadableError("It is not a zip, or it is damaged.") from None


def _require(amount: int, limit: Limit) -> None:
    if amount > limit.value:
        raise UnreadableError(limit.refusal("It"))
