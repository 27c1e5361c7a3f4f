"""Downloads as they really arrive."""

import os
import unicodedata

import pytest
from classroom.downloads import chosen, read_download, reasons, write_tree, write_zip, zipped

from reducelab.base.errors import UsageError
from reducelab.model.catalog import find_lab

STARTER = find_lab("03").starter.read_text()
UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"


@pytest.fixture(params=["zip", "folder", "wrapped"])
def download_of(request, tmp_path):
    """Each download is read as its zip, unpacked, and zipped again inside a folder."""

    def read(files, **options):
        if request.param == "folder":
            return read_download(write_tree(tmp_path / "class", files), **options)
        prefix = "submissions/" * (request.param == "wrapped")
        files = {prefix + name: content for name, content in files.items()}
        return read_download(write_zip(tmp_path / "class.zip", files), **options)

    return read


def test_canvas(download_of):
    download = download_of(
        {
            "doejo_11_900_lab03.cu": "first",
            "doejo_LATE_11_1000_lab03-1.cu": "latest",
            "doejo_12_901_LAB3.CU": "namesake",
            f"van_der_berg_013_902_lab03-{UUID}.cu": "uuid",
            "王伟_14_903_work.zip": zipped({"a.zip": zipped({"src\\Lab03.cu": "nested"})}),
            "15_904_lab03.cu": "anonymous",
            "roe_16_905_12_34_lab03.cu": "digits in the name",
            "__MACOSX/._doejo_12_901_LAB3.CU": "resource fork",
        }
    )
    assert chosen(download) == {
        ("doejo_11", "03"): "latest",
        ("doejo_12", "03"): "namesake",
        ("van_der_berg_013", "03"): "uuid",
        ("王伟_14", "03"): "nested",
        ("15", "03"): "anonymous",
        ("roe_16", "03"): "digits in the name",
    }
    assert [student.id for student, work in download.work.items() if work["03"].late] == ["11"]
    (older,) = download.unplaced
    assert "lab03-1.cu counts in its place" in older.reason


def test_moodle(download_of):
    download = download_of(
        {
            "Jo Doe_21_assignsubmission_file/lab03.cu": "old",
            "Jo Doe_21_assignsubmission_file/lab03 (1).cu": "copy",
            "Jo Doe_22_assignsubmission_file_/lab03.cu": "namesake",
            unicodedata.normalize("NFD", "Zoë_23_assignsubmission_file_lab03.cu"): "flat",
            "Иван_24_assignsubmission_file_all.zip": zipped({"lab03.cu": "zipped"}),
            "Text Only_25_assignsubmission_onlinetext/onlinetext.html": "<p>",
        }
    )
    assert chosen(download) == {
        ("Jo Doe_21", "03"): "copy",
        ("Jo Doe_22", "03"): "namesake",
        ("Zoë_23", "03"): "flat",
        ("Иван_24", "03"): "zipped",
        ("Text Only_25", "03"): None,
    }


def test_a_folder_for_each_student(download_of):
    download = download_of(
        {
            "ada/labs/03-sequential/lab03.cu": "deep",
            "ada/solutions/03-sequential/lab03.cu": "the published one",
            "ada/.git/lab03.cu": "history",
            "ada/run_1_2_log.txt": "reads as a Canvas name",
            "bo/lab03.cu": "work",
            "bo/handout/lab03.cu": STARTER,
            "bo/lab03_old.cu": "draft",
            "bo/experiment.cu": "other code",
            "stray.cu": "no one's",
            "cy.zip": zipped({"cy_lab03_final.cu": "only one"}),
        }
    )
    assert chosen(download) == {
        ("ada", "03"): "deep",
        ("bo", "03"): "work",
        ("cy", "03"): "only one",
    }
    assert [each.path[-8:] for each in download.unplaced if each.matters] == ["stray.cu"]


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a_1_5_w.zip": zipped({"x/lab03.cu": "x", "y/lab03.cu": "y"})}, "2 different files"),
        ({"a_1_5_lab03.cu": "x", "a_1_6_lab03_fixed.cu": "y"}, "2 different files"),
        ({"a_1_5_reduce.cu": "x"}, "does not say which lab"),
        ({"a_1_5_mine.cu": "x", "a_1_6_lab03.cu": STARTER}, "does not say which lab"),
        ({"a_1_text.html": "<pre>"}, "text entry"),
        ({"a_1_5_work.rar": "x"}, "Only .cu files and zips"),
        ({"a_1_5_lab03.cu": "x", "a_1_6_again.zip": "cut short"}, "damaged"),
    ],
)
def test_a_doubt_is_left_to_a_person(tmp_path, files, problem):
    download = read_download(write_zip(tmp_path / "c.zip", files))
    (work,) = download.work.values()
    assert problem in work["03"].problem
    assert not work["03"].sha256
    assert any(each.matters for each in download.unplaced)


def test_every_other_file_is_listed_with_its_reason(tmp_path):
    files = {"a_1_5_lab03.cu": "x", "a_1_6_lab09.cu": "y", "a_1_7_report.pdf": "", "lab03.cu": ""}
    assert reasons(read_download(write_zip(tmp_path / "c.zip", files))) == {
        "a_1_6_lab09.cu": "Lab 09 is not being graded.",
        "a_1_7_report.pdf": "It is not a lab file.",
        "lab03.cu": "Its name and place do not say whose it is.",
    }


def test_a_folder_of_downloads_is_one_class(tmp_path):
    files = {
        "week1.zip": zipped({"a_1_5_lab01.cu": "one", "b_2_6_lab01.cu": "b's"}),
        "week2.zip": zipped({"a_1_7_lab02.cu": "two"}),
    }
    download = read_download(write_tree(tmp_path, files), "01-07", all_required=False)
    assert [lab.number for lab in download.labs] == ["01", "02"]
    assert chosen(download) == {("a_1", "01"): "one", ("a_1", "02"): "two", ("b_2", "01"): "b's"}


@pytest.mark.parametrize(
    ("with_the_next_lab", "counts"), [("mine", "mine"), (STARTER, "mine"), ("edited", None)]
)
def test_another_assignments_upload_is_no_resubmission(tmp_path, with_the_next_lab, counts):
    whole_folder = zipped({"lab03.cu": with_the_next_lab, "lab04.cu": "next"})
    files = {
        "week3.zip": zipped({"a_1_5_work.zip": zipped({"lab03.cu": "mine"})}),
        "week4.zip": zipped({"a_LATE_1_9_work.zip": whole_folder}),
    }
    download = read_download(write_tree(tmp_path, files), "03,04")
    assert chosen(download) == {("a_1", "03"): counts, ("a_1", "04"): "next"}
    assert [file.late for work in download.work.values() for file in work.values()] == [False, True]


def test_a_starter_replaces_work_only_under_the_same_name(download_of):
    files = {"a_1_5_lab03.cu": "mine", "a_1_6_handout.zip": zipped({"lab03.cu": STARTER})}
    files |= {"b_2_7_lab03.cu": "withdrawn", "b_2_8_lab03-1.cu": STARTER}
    assert chosen(download_of(files)) == {("a_1", "03"): "mine", ("b_2", "03"): STARTER}


def test_two_names_with_one_number_are_two_students(download_of):
    download = download_of({"ann_2024_01_lab03.cu": "ann's", "bob_2024_02_lab03.cu": "bob's"})
    assert chosen(download) == {("ann_2024", "03"): "ann's", ("bob_2024", "03"): "bob's"}


def test_a_name_may_change_between_assignments(tmp_path):
    files = {"week3/doe_1_5_lab03.cu": "three", "week4/roe_1_6_lab04.cu": "four"}
    download = read_download(write_tree(tmp_path, files), "03,04")
    assert chosen(download) == {("doe_1", "03"): "three", ("doe_1", "04"): "four"}


def test_two_moodle_assignments_are_not_one_class(tmp_path):
    files = {
        "week3.zip": zipped({"Ann Lee_7_assignsubmission_file/lab03.cu": "x"}),
        "week4.zip": zipped({"Ann Lee_31_assignsubmission_file/lab04.cu": "y"}),
    }
    with pytest.raises(UsageError, match=r"participant 7 in week3\.zip and 31 in week4\.zip"):
        read_download(write_tree(tmp_path, files), "03,04")


def test_a_student_cannot_hand_in_as_another(tmp_path):
    forged = zipped({"b_2_99_lab03.cu": "forged"})
    files = {"a_1_5_w.zip": forged, "b_2_6_lab03.cu": "b's"}
    assert chosen(read_download(write_zip(tmp_path / "c.zip", files)))["b_2", "03"] == "b's"
    files = {"a_1_5_x_2_assignsubmission_file_lab03.cu": "", "b_2_6_lab03.cu": "b's"}
    assert chosen(read_download(write_zip(tmp_path / "d.zip", files)))["b_2", "03"] == "b's"


def test_names_in_any_encoding(tmp_path):
    unflagged = zipped({"XXXX_1_5_lab03.cu": "x"}).replace(b"XXXX", "Zoë".encode())
    (tmp_path / "c.zip").write_bytes(unflagged)
    assert chosen(read_download(tmp_path / "c.zip")) == {("Zoë_1", "03"): "x"}
    latin = write_tree(tmp_path / "class", {os.fsdecode(b"Ren\xe9/lab03.cu"): "x"})
    assert chosen(read_download(latin)) == {("René", "03"): "x"}


def test_a_letter_that_holds_a_backslash_parts_no_folder(tmp_path):
    content = zipped({"XXXX/lab03.cu": "x", "YYYY/lab03.cu": "y"})
    for blank, name in ((b"XXXX", "能登"), (b"YYYY", "能勢")):
        content = content.replace(blank, name.encode("shift-jis"))
    (tmp_path / "c.zip").write_bytes(content)
    assert sorted(chosen(read_download(tmp_path / "c.zip")).values()) == ["x", "y"]


def test_an_empty_folder_is_still_a_student(tmp_path):
    write_tree(tmp_path, {"ada/lab03.cu": "x", "bo/.git/HEAD": ""})
    assert [student.name for student in read_download(tmp_path).work] == ["ada", "bo"]


def test_a_download_cut_short_is_refused(tmp_path):
    (tmp_path / "c.zip").write_bytes(zipped({"a_1_5_lab03.cu": "x"})[:-30])
    with pytest.raises(UsageError, match="cut short"):
        read_download(tmp_path / "c.zip")
