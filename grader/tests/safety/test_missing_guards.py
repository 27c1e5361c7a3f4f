"""What `grade` does on a kernel without Landlock or seccomp, as on Gradescope."""

import os
import subprocess
import sys

import pytest

from reducelab.base import paths

pytestmark = pytest.mark.needs("seccomp")

PRELUDE = """
import sys, tempfile
from pathlib import Path
from reducelab.base import paths
from reducelab.toolchain.confined import run_confined
from reducelab.toolchain.guards import *
private = paths.SOLUTIONS = Path(sys.argv[1])
"""
COMPILE_TWO_FILES = """
print(require_isolation([]).value)
for source in ("int x;", f'#include "{private}"'):
    with tempfile.TemporaryDirectory() as name:
        workdir = Path(name)
        (workdir / "a.c").write_text(source)
        run = run_confined(["gcc", "-c", "a.c"], workdir)
        print(run.returncode, {path.stat().st_uid for path in [workdir, *workdir.iterdir()]})
"""


@pytest.fixture
def without(program, public_folder, tmp_path):
    """Runs Python on a kernel that lacks `guard`, with a private file of the given mode."""

    def run(guard, code, mode=0o600):
        private = public_folder / "solution.h"
        private.touch()
        private.chmod(mode)
        command = [program("without_guard"), guard, sys.executable, "-c", PRELUDE + code, private]
        environment = os.environ | {
            "REDUCELAB_CACHE": str(tmp_path),
            "PYTHONPATH": str(paths.PACKAGE.parent),
        }
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    return run


@pytest.mark.parametrize("guard", ["landlock", "seccomp"])
def test_the_probe_names_the_missing_guard(without, guard):
    assert (
        guard in without(guard, "print([g.name for g in probe_guards() if not g.present])").stdout
    )


@pytest.mark.needs("root")
def test_root_compiles_as_an_unprivileged_user(without):
    lines = without("landlock", COMPILE_TWO_FILES).stdout.splitlines()
    assert lines == ["unprivileged-user", "0 {0}", "1 {0}"]


@pytest.mark.parametrize("guard", ["landlock", "seccomp"])
def test_with_no_protection_the_flag_is_needed(without, guard):
    refusal = without(guard, "require_isolation([])", mode=0o644).stderr.splitlines()[-1]
    assert "UsageError: This kernel lacks" in refusal
    assert guard in refusal
    assert "--allow-unconfined" in refusal
    allowed = "print(require_isolation([], allow_unconfined=True).value)"
    assert without(guard, allowed, mode=0o644).stdout == "unconfined\n"
