import pytest

from reducelab.lab import find_lab


@pytest.fixture
def solution():
    """The text of a lab's solution, with each (old, new) pair replaced."""

    def text(lab="03", *edits):
        code = find_lab(lab).solution.read_text()
        for old, new in edits:
            assert old in code
            code = code.replace(old, new)
        return code

    return text


@pytest.fixture
def check(reducelab, tmp_path):
    """Saves code as a lab's file in tmp_path, and checks it on the simulator."""

    def run(code, *options, lab="03", **settings):
        data = code if isinstance(code, bytes) else code.encode()
        (tmp_path / f"lab{lab}.cu").write_bytes(data)
        return reducelab("check", lab, "--device", "sim", *options, **settings)

    return run
