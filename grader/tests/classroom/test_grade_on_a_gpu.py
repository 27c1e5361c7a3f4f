import pytest
from classroom.downloads import grades, write_tree

pytestmark = pytest.mark.gpu


def test_bandwidth_is_marked_once_and_everyone_is_out_of_the_same(reducelab, tmp_path, code):
    files = {f"class/{name}/lab03.cu": code[name] for name in ("renamed", "racy", "broken")}
    write_tree(tmp_path, {**files, "class/absent/README.md": ""})
    assert reducelab("grade", "class", "--out=out").returncode == 0
    rows = grades(tmp_path / "out")
    assert {row["max_score"] for row in rows.values()} == {"100"}
    assert (rows["renamed", "03"]["score"], rows["racy", "03"]["bandwidth"]) == ("100", "0")
    again = reducelab("grade", "class", "--out=out")
    assert "Timing" not in again.stderr
    assert grades(tmp_path / "out") == rows
