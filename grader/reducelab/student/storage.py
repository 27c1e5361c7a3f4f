"""The small versioned JSON files that a student's folder keeps."""

import json
import os
from pathlib import Path
from typing import Any

FORMAT = 1


class FolderError(Exception):
    """The student's folder cannot be used; the message says why and what to do."""


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` so that a crash or a full disk leaves the old content whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def save_record(path: Path, fields: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **fields}, indent=2) + "\n"
    write_atomically(path, text.encode())


def load_record(path: Path, remedy: str) -> dict[str, Any]:
    """Read a record's fields. `remedy` tells the student how to mend a damaged one."""
    try:
        fields = json.loads(path.read_bytes())
        version = int(fields.pop("format"))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FolderError(f"{path} is damaged. {remedy}") from error
    if version > FORMAT:
        raise FolderError(
            f"{path} has format {version}, and this reducelab reads format {FORMAT}. "
            "Upgrade reducelab."
        )
    return dict(fields)
