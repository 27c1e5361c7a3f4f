"""The versioned JSON records in a student's folder."""

import json
from pathlib import Path

from reducelab import FORMAT
from reducelab.errors import UsageError
from reducelab.files import write_atomically
from reducelab.findings import Json
from reducelab.text import read_text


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
