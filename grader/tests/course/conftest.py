import pytest


@pytest.fixture
def folder(reducelab, tmp_path):
    """A fresh student's folder, with a name that needs quoting."""
    path = tmp_path / "my labs é"
    assert reducelab("init", path).returncode == 0
    return path


@pytest.fixture
def solve(root, folder):
    """Saves a lab's solution over the student's file."""

    def save(name):
        (solution,) = (root / "solutions" / name).glob("lab*.cu")
        (folder / "labs" / name / solution.name).write_bytes(solution.read_bytes())

    return save
