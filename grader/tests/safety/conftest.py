import functools
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from reducelab.base import paths
from reducelab.toolchain.guards import probe_guards

PROGRAMS = Path(__file__).parent / "programs"
CHEATS = Path(__file__).parent / "cheats"
GRADER = paths.ROOT / "grader/native"


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*names): kernel guards, or root, that the test needs")


@pytest.fixture(autouse=True)
def skip_without_what_the_test_needs(request):
    present = {guard.name for guard in probe_guards() if guard.present}
    present |= {"root"} if os.geteuid() == 0 else set()
    for marker in request.node.iter_markers("needs"):
        if missing := set(marker.args) - present:
            pytest.skip(f"needs {', '.join(sorted(missing))}")


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Builds programs/NAME.c against the grader's library."""

    @functools.cache
    def build(name, *flags):
        binary = tmp_path_factory.mktemp("program") / name
        sources = [PROGRAMS / f"{name}.c", paths.built("obj/libgrader.a")]
        options = ["-D_GNU_SOURCE", f"-I{GRADER}", "-pthread", *flags]
        subprocess.run(["cc", *options, *sources, "-o", binary], check=True)
        return binary

    return build


@pytest.fixture
def public_folder():
    """A folder that any user can reach, which tmp_path is not."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture
def check_source(reducelab, tmp_path):
    """Checks source text as lab 03, with the honest kernel pasted in where it is included."""

    def check(source, *options, device="sim"):
        honest = (CHEATS / "honest.cuh").read_text()
        file = tmp_path / "lab03.cu"
        file.write_text(source.replace('#include "honest.cuh"', honest))
        return reducelab("check", "03", "--file", file, "--device", device, "--json", *options)

    return check
