"""What the compiler can reach, and the limits that stop it."""

import sys

import pytest

from reducelab.base import limits, paths
from reducelab.base.errors import GraderError
from reducelab.base.limits import MIB, Limit
from reducelab.toolchain import readable
from reducelab.toolchain.confined import ToolLimits, run_confined

WAYS_TO_READ = {
    "include": '#include "{path}"',
    "incbin": 'asm(".incbin \\"{path}\\"");',
    "assembler include": 'asm(".include \\"{path}\\"");',
    "through proc": '#include "/proc/self/root{path}"',
}


@pytest.fixture
def workdir(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def compile_c(workdir, source, **options):
    (workdir / "a.c").write_text(source + "\n")
    return run_confined(["gcc", "-c", "a.c"], workdir, **options)


@pytest.mark.needs("landlock")
@pytest.mark.parametrize("way", WAYS_TO_READ)
def test_only_allowed_files_can_be_read(tmp_path, workdir, way):
    other = tmp_path / "other-student.h"
    other.write_text("/* their work */\n")
    source = WAYS_TO_READ[way].format(path=other)
    assert compile_c(workdir, source, read=[other]).returncode == 0
    assert compile_c(workdir, source, read=None).returncode == 0
    assert compile_c(workdir, source).returncode != 0


@pytest.mark.needs("landlock")
def test_solutions_stay_hidden_inside_an_allowed_folder(workdir):
    def can_read(path):
        source = WAYS_TO_READ["incbin"].format(path=path)
        return compile_c(workdir, source, read=[paths.ROOT]).returncode == 0

    assert can_read(paths.COMMON / "reducelab.h")
    assert not can_read(next(paths.SOLUTIONS.glob("*/*.cu")))


@pytest.mark.needs("landlock")
def test_nothing_is_written_outside_the_work_folder(tmp_path, workdir):
    assert run_confined(["touch", "../outside"], workdir, read=None).returncode != 0
    assert not (tmp_path / "outside").exists()


@pytest.mark.needs("seccomp")
def test_there_is_no_network(workdir):
    run = run_confined([sys.executable, "-c", "import socket; socket.socket()"], workdir, read=None)
    assert "PermissionError" in run.output


def test_the_environment_is_not_passed_on(workdir, monkeypatch):
    monkeypatch.setenv("COURSE_SECRET", "1")
    names = {line.split("=")[0] for line in run_confined(["env"], workdir).output.splitlines()}
    assert "PATH" in names
    assert "COURSE_SECRET" not in names


def test_search_paths_keep_only_what_can_be_read(tmp_path, workdir, monkeypatch):
    module, other = tmp_path / "gcc" / "lib64", tmp_path / "stubs"
    monkeypatch.setenv("LIBRARY_PATH", f"{other}:{module}")
    assert run_confined(["printenv", "LIBRARY_PATH"], workdir).output == f"{module}\n"


def test_a_toolkit_inside_the_checkout_opens_only_itself(tmp_path):
    toolkit = tmp_path / ".venv/lib/site-packages/nvidia/cu13"
    for folder in ("bin", "include", "nvvm"):
        (toolkit / folder).mkdir(parents=True)
    (toolkit / "bin/nvcc").touch(0o755)
    allowed = readable.toolchain_paths([str(toolkit / "bin/nvcc")])
    inside = {path for path in allowed if path.is_relative_to(tmp_path)}
    assert inside == {toolkit / "bin", toolkit / "include", toolkit / "nvvm"}


def test_a_link_to_a_hidden_folder_is_not_allowed(tmp_path):
    (tmp_path / "hidden").mkdir()
    (tmp_path / "open").mkdir()
    (tmp_path / "link").symlink_to("hidden")
    assert readable.without([tmp_path], [tmp_path / "hidden"]) == [tmp_path / "open"]


def doubling_macros(levels):
    lines = [f"#define M{level + 1} M{level} M{level}" for level in range(levels)]
    return "\n".join(["#define M0 +1", *lines, f"int x = M{levels};"])


@pytest.mark.parametrize(
    ("field", "limit", "source"),
    [
        ("time", Limit("compile time", 1, "seconds"), doubling_macros(40)),
        ("memory", Limit("compile memory", 128 * MIB, "bytes"), doubling_macros(40)),
        ("file_size", Limit("file size", MIB, "bytes"), 'asm(".fill 9999999, 1, 1");'),
        ("output", Limit("output", 1000, "bytes"), "#warning look\n" * 100),
    ],
    ids=lambda value: value if value in ("time", "memory", "file_size", "output") else "",
)
def test_each_limit_names_itself(workdir, monkeypatch, field, limit, source):
    monkeypatch.setattr(limits, "PATIENCE", 100)
    run = compile_c(workdir, source, bounds=ToolLimits(**{field: limit}))
    assert run.returncode != 0
    assert run.exceeded == limit


def test_time_spent_waiting_is_not_the_students_fault(workdir, monkeypatch):
    monkeypatch.setattr(limits, "PATIENCE", 0.001)
    with pytest.raises(GraderError, match="busy"):
        run_confined(["sleep", "60"], workdir)


def test_an_error_that_quotes_a_limit_is_only_an_error(workdir):
    run = compile_c(workdir, 'int f() { return missing["out of memory"]; }')
    assert "out of memory" in run.output
    assert run.exceeded is None


def test_a_missing_tool_is_the_graders_fault(workdir):
    with pytest.raises(GraderError, match="could not be started"):
        run_confined(["no-such-compiler"], workdir)
