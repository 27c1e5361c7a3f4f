"""Each program here holds many scenarios, so that it is compiled once."""

import contextlib
from pathlib import Path

import pytest

from reducelab.model.source import Source
from reducelab.toolchain.building import built_program

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def programs():
    return PROGRAMS


@pytest.fixture(scope="session")
def whole_program():
    """Builds programs/NAME as `reducelab run` does."""
    built = {}
    with contextlib.ExitStack() as stack:

        def build(name):
            if name not in built:
                built[name] = stack.enter_context(built_program(Source.read(PROGRAMS / name)))
            return built[name]

        yield build


@pytest.fixture(scope="session")
def marked_line():
    """The line of programs/NAME that ends in the comment `// MARK`."""

    def find(name, mark):
        lines = (PROGRAMS / name).read_text().splitlines()
        (number,) = (i for i, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
        return number

    return find
