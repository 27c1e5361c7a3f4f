import contextlib
from pathlib import Path

import pytest

from reducelab.judge.running import RunOptions, run_program
from reducelab.model.source import Source
from reducelab.toolchain.building import built_program


@pytest.fixture(scope="module")
def simulate():
    """Runs one of programs/, which is built once: simulate("large.cu", "sparse", checks=False)."""
    with contextlib.ExitStack() as cleanup:
        built = {}

        def run(name, *arguments, **options):
            if name not in built:
                source = Source.read(Path(__file__).parent / "programs" / name)
                built[name] = cleanup.enter_context(built_program(source))
            return run_program(built[name], RunOptions(arguments, stdin=b"", **options))

        yield run
