"""Writing in a student's folder without ever losing what was there."""

import json
import os
from pathlib import Path

from reducelab import FORMAT
from reducelab.errors import UsageError
from reducelab.findings import Json
from reducelab.text import read_text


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


def save_record(path: Path, fields: Json) -> None:
    text = json.dumps({"format": FORMAT, **fields}, indent=2) + "\n"
    write_atomically(path, text.encode())


def load_record(path: Path, remedy: str) -> Json:
    """A record's fields. `remedy` tells the student how to mend a damaged one."""
    try:
        fields: Json = json.loads(read_text(path))
        version = int(fields.pop("format"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise damaged(path, remedy) from None
    if version > FORMAT:
        raise UsageError(
            f"{path} has format {version}, and this reducelab reads format {FORMAT}. "
            "Upgrade reducelab."
        )
    return fields


def damaged(path: Path, remedy: str) -> UsageError:
    return UsageError(f"{path} is damaged. {remedy}")
