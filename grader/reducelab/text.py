"""Users' text: reading it however it was saved, and showing it without obeying it."""

import codecs
import re
from pathlib import Path

from reducelab.errors import UsageError

# UTF-32's marks begin with UTF-16's, so they come first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def decode(data: bytes) -> str:
    """The text of a user's file, with no byte order mark and with \\n ending each line."""
    return re.sub(r"\r+\n|\r", "\n", _decode_characters(data)).removesuffix("\x1a")


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """A user's file, or a UsageError that says why not. Stops one byte past `limit`."""
    try:
        with path.open("rb") as file:
            return file.read(-1 if limit is None else limit + 1)
    except FileNotFoundError:
        raise UsageError(f"There is no file {path}.") from None
    except IsADirectoryError:
        raise UsageError(f"{path} is a folder, not a file.") from None
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def printable(text: str) -> str:
    """Text that cannot move the cursor, recolour or reorder a terminal."""
    text = text.encode("utf-8", "backslashreplace").decode("utf-8")
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def _decode_characters(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if unmarked := _unmarked_utf16(data):
        return data.decode(unmarked, "replace")
    for encoding in ("utf-8", "windows-1252"):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1")


def _unmarked_utf16(data: bytes) -> str | None:
    """Mostly-ASCII text in UTF-16 has a zero in every other byte."""
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if abs(even - odd) * 4 <= len(data):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"
