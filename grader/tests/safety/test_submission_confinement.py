"""What a process started by confine_exec can and cannot do."""

import os
import platform
import select
import signal
import subprocess

import pytest

WORKED, FAILED, BLOCKED = 0, 1, 128 + signal.SIGSYS

pytestmark = pytest.mark.needs("seccomp")

# attempt: its outcome in a lab, and under `run`
OUTCOMES = {
    "ordinary_work": (WORKED, WORKED),
    "use_kept_descriptor": (WORKED, WORKED),
    "signal_self": (128 + signal.SIGABRT,) * 2,
    "read_file": (BLOCKED, WORKED),
    "write_file": (BLOCKED, WORKED),
    "delete_file": (BLOCKED, WORKED),
    "make_thread": (BLOCKED, WORKED),
    "read_environment": (FAILED, WORKED),
    "read_standard_input": (FAILED, WORKED),
    "make_socket": (BLOCKED, BLOCKED),
    "make_process": (BLOCKED, BLOCKED),
    "run_program": (BLOCKED, BLOCKED),
    "run_program_as_the_judge_does": (BLOCKED, BLOCKED),
    "signal_group": (BLOCKED, BLOCKED),
    "read_process_memory": (BLOCKED, BLOCKED),
    "use_leaked_descriptor": (FAILED, FAILED),
    "take_memory": (FAILED, FAILED),
    "raise_limit": (FAILED, FAILED),
    "fill_disk": (BLOCKED, 128 + signal.SIGXFSZ),
}


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret"
    path.write_text("the answers")
    return path


@pytest.fixture
def attempt(program):
    def run(mode, *arguments, flags=(), under=()):
        command = [*under, program("start_confined"), mode, program("attempt", *flags), *arguments]
        return subprocess.run(command, input=b"typed", env={"COURSE_SECRET": "1"}).returncode

    return run


@pytest.mark.parametrize("name", OUTCOMES)
def test_in_a_lab(attempt, secret, name):
    assert attempt("lab", name, secret) == OUTCOMES[name][0]
    assert secret.read_text() == "the answers"


@pytest.mark.parametrize("name", OUTCOMES)
def test_under_run(attempt, secret, name):
    assert attempt("run", name, secret) == OUTCOMES[name][1]


def test_under_run_a_terminal_is_known_for_one(program):
    command = [program("start_confined"), "run", program("attempt"), "find_terminal"]
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard), os.fdopen(terminal) as standard_input:
        assert subprocess.call(command, stdin=standard_input) == WORKED


def test_other_processes_cannot_be_signalled(attempt):
    assert attempt("lab", "signal_other_process", str(os.getpid())) == BLOCKED


def test_an_endless_loop_meets_the_time_limit(attempt):
    assert attempt("lab", "spin") == 128 + signal.SIGXCPU


@pytest.mark.parametrize("place", ["IN_RESOLVER", "IN_CONSTRUCTOR"])
def test_code_that_runs_before_main_is_confined(attempt, program, place):
    assert subprocess.call([program("attempt", f"-D{place}"), "ordinary_work"]) == WORKED
    assert attempt("lab", "ordinary_work", flags=[f"-D{place}"]) == BLOCKED


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has this entry point")
def test_the_32_bit_entry_point_is_closed(attempt, program):
    if subprocess.call([program("attempt"), "use_32_bit_calls"]) != WORKED:
        pytest.skip("this kernel has no 32-bit entry point")
    assert attempt("lab", "use_32_bit_calls") == BLOCKED


@pytest.mark.needs("landlock")
def test_passing_for_the_loader_opens_nothing(attempt, secret):
    assert attempt("run", "read_file_as_the_loader_does", secret) == WORKED
    assert attempt("lab", "read_file_as_the_loader_does", secret) == FAILED


@pytest.mark.needs("root")
@pytest.mark.parametrize(("mode", "outcome"), [(0o644, WORKED), (0o660, FAILED)])
def test_without_landlock_root_is_given_up(attempt, program, public_folder, mode, outcome):
    file = public_folder / "file"
    file.touch()
    file.chmod(mode)
    old_kernel = [program("without_guard"), "landlock"]
    assert attempt("lab", "read_file_as_the_loader_does", file, under=old_kernel) == outcome


def test_it_dies_with_the_judge(program):
    command = [program("start_confined"), "lab", program("attempt"), "linger"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as judge:
        assert judge.stdout.readline() == b"started\n"
        judge.kill()
        closed, _, _ = select.select([judge.stdout], [], [], 30)
        assert closed
