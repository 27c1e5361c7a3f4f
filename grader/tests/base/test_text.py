import codecs

import pytest

from reducelab.text import decode, printable

TEXT = "// größe, naïve\nint x;\n"


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", "\r\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-16-be"),
        TEXT.encode("utf-32"),
        TEXT.encode("latin-1"),
    ],
)
def test_every_way_of_saving_reads_alike(saved):
    assert decode(saved) == TEXT


def test_windows_punctuation_is_not_taken_for_control_codes():
    assert decode("“5 €”".encode("windows-1252")) == "“5 €”"


def test_any_bytes_decode():
    assert len(decode(bytes(range(128, 256)))) == 128
    assert decode(b"") == ""


def test_printable_text_cannot_steer_a_terminal():
    assert printable("a\x1b[2Jb\r\u202e\tü\n") == "a\\x1b[2Jb\\r\\u202e\tü\n"
