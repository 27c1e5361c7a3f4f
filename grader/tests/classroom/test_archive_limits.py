"""Past a limit, one upload is refused by name and the rest of the class is read."""

import contextlib
import os
import stat
import struct
import zipfile
from dataclasses import replace

import pytest
from classroom.downloads import chosen, read_download, reasons, write_tree, write_zip, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

from reducelab.base import limits
from reducelab.base.errors import UsageError
from reducelab.classroom.grading.store import Store
from reducelab.classroom.submissions import collect
from reducelab.model.catalog import select_labs

HONEST = {"honest_9_9_lab03.cu": "honest"}
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"lab03.cu": "deep"})


def declaring(size, name="lab03.cu", content="x"):
    """A zip whose directory gives this size for its one file."""
    data = bytearray(zipped({name: content}))
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    return bytes(data)


def read_with_honest_student(tmp_path, upload):
    download = read_download(write_zip(tmp_path / "c.zip", {"a_1_1_w.zip": upload, **HONEST}))
    assert chosen(download)["honest_9", "03"] == "honest"
    return chosen(download).get(("a_1", "03")), " ".join(reasons(download).values())


def test_the_depth_limit_itself_is_allowed(tmp_path):
    assert read_with_honest_student(tmp_path, nested(limits.ARCHIVE_DEPTH.value))[0] == "deep"


@pytest.mark.parametrize(
    ("upload", "reason"),
    [
        (nested(limits.ARCHIVE_DEPTH.value + 1), limits.ARCHIVE_DEPTH.name),
        (declaring(limits.ARCHIVE_SIZE.value + 1), limits.ARCHIVE_SIZE.name),
        (zipped({"lab03.cu": " " * (limits.SOURCE_SIZE.value + 1)}), limits.SOURCE_SIZE.name),
        (declaring(10, content=" " * 5_000_000), "cannot be read"),
        (zipped({"../lab03.cu": "x"}), "leads out"),
        (zipped({"/tmp/lab03.cu": "x"}), "leads out"),
        (zipped({"..\\..\\lab03.cu": "x"}), "leads out"),
        (zipped({f"v{n}/lab03.cu": "x" for n in range(60)}), "limit of 50 files"),
    ],
    ids=["depth", "size", "source", "false size", "up", "absolute", "backslashes", "copies"],
)
def test_an_upload_is_refused(tmp_path, upload, reason):
    counted, said = read_with_honest_student(tmp_path, upload)
    assert counted is None
    assert reason in said


def test_the_zips_in_one_upload_share_its_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_ENTRIES", replace(limits.ARCHIVE_ENTRIES, value=30))
    twenty = zipped({f"{n}.txt": "" for n in range(20)})
    assert "entry limit" not in read_with_honest_student(tmp_path, twenty)[1]
    two = zipped({"a.zip": twenty, "b.zip": twenty})
    assert "entry limit of 30" in read_with_honest_student(tmp_path, two)[1]
    with pytest.raises(UsageError, match="entry limit"):
        read_download(write_zip(tmp_path / "d.zip", {f"{n}/lab03.cu": "" for n in range(31)}))


def test_a_link_in_a_zip_is_not_read(tmp_path):
    link = zipfile.ZipInfo("lab03.cu")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    counted, said = read_with_honest_student(tmp_path, zipped({link: "../private.cu"}))
    assert counted is None
    assert "link" in said


def test_links_and_pipes_in_a_folder_are_not_read(tmp_path):
    write_tree(tmp_path, {"private/lab03.cu": "secret", **{f"class/{n}/x": "" for n in "abc"}})
    (tmp_path / "class/a/lab03.cu").symlink_to(tmp_path / "private/lab03.cu")
    (tmp_path / "class/b/src").symlink_to(tmp_path / "private")
    os.mkfifo(tmp_path / "class/c/lab03.cu")
    download = read_download(tmp_path / "class")
    assert not any(chosen(download).values())
    assert sum("link" in reason for reason in reasons(download).values()) == 3


PIECES = ["..", "a", "b", "lab03.cu", "Lab3-1.cu", "x.cu", "a_1_2_lab03.cu", "é", "", " ", "C:"]
PATHS = st.lists(st.sampled_from([*PIECES, "A_7_assignsubmission_file"]), min_size=1, max_size=4)
FILES = st.dictionaries(PATHS.map("/".join).filter(bool), st.sampled_from("xy"), max_size=8)


@SEEDED
@given(FILES)
def test_any_file_is_either_counted_or_listed_and_nothing_leaves(tmp_path_factory, files):
    root = tmp_path_factory.mktemp("any")
    source = write_zip(root / "c.zip", files)
    download = collect(source, select_labs("03"), Store(root / "deep/in/out").keep)
    seen = {each.path for each in download.unplaced}
    seen |= {file.path for work in download.work.values() for file in work.values()}
    assert seen == {"/".join(filter(None, name.split("/"))) for name in files if name[-1] != "/"}
    written = [path for path in root.rglob("*") if path.is_file() and path != source]
    assert all(path.parents[1] == root / "deep/in/out/store/files" for path in written)


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 2000), st.integers(0, 255)), min_size=1, max_size=6))
def test_any_damage_gives_the_true_file_or_none(tmp_path_factory, damage):
    root = tmp_path_factory.mktemp("damaged")

    def damaged(data):
        data = bytearray(data)
        for place, byte in damage:
            data[place % len(data)] = byte
        return bytes(data)

    upload = zipped({"lab03.cu": "the true text"})
    assert read_with_honest_student(root, damaged(upload))[0] in (None, "the true text")
    (root / "d.zip").write_bytes(damaged(zipped({"a_1_1_w.zip": upload})))
    with contextlib.suppress(UsageError):
        assert set(chosen(read_download(root / "d.zip")).values()) <= {None, "the true text"}
