"""watch, in a real terminal."""

import os
import signal

import pexpect
import pytest

from reducelab.student.folder import Outcome, find_folder
from reducelab.student.watching import SaveDetector


@pytest.fixture
def watch(reducelab_path, folder):
    started = []

    def start(*arguments):
        terminal = pexpect.spawn(
            str(reducelab_path),
            ["watch", "--device", "sim", *arguments],
            cwd=folder,
            env={**os.environ, "TERM": "xterm"},
            encoding="utf-8",
            timeout=300,
            # A suite started in the background inherits an ignored Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(terminal)
        return terminal

    yield start
    for terminal in started:
        terminal.close(force=True)


def exit_status(terminal):
    terminal.expect(pexpect.EOF)
    assert "Traceback" not in terminal.before
    terminal.close()
    return terminal.exitstatus


def test_watch_checks_on_save_and_moves_on_after_a_pass(watch, folder, solve):
    terminal = watch()
    terminal.expect_exact("Watching labs/01-interleaved/lab01.cu")
    assert not find_folder(folder).progress("01-interleaved").last.passed
    terminal.send("h")
    terminal.expect_exact("Hint 1 of 3")

    solve("01-interleaved")
    terminal.expect_exact("On to lab 02")
    terminal.expect_exact("Watching labs/02-strided/lab02.cu")
    assert find_folder(folder).progress("01-interleaved").ever_passed

    (folder / "labs/02-strided/lab02.cu").unlink()
    terminal.send("\r")
    terminal.expect_exact("There is no file")
    terminal.expect_exact("Watching")
    terminal.send("q")
    assert exit_status(terminal) == 0


def test_watch_ends_when_the_last_lab_passes(watch, folder, solve):
    student = find_folder(folder)
    for name in student.labs[1:]:
        student.record(name, Outcome(True, 80, 80))
    solve("01-interleaved")
    terminal = watch()
    terminal.expect_exact("passed every lab")
    assert exit_status(terminal) == 0


def test_ctrl_c_ends_it_quietly(watch):
    terminal = watch("01")
    terminal.expect_exact("Watching")
    terminal.sendintr()
    assert exit_status(terminal) == 130


def test_a_save_is_seen_once_it_settles_whatever_the_file_time(tmp_path):
    file = tmp_path / "lab01.cu"
    file.write_text("old")
    detector = SaveDetector({"01": file})
    file.unlink()
    assert [detector.saved(), detector.saved()] == [None, None]
    file.write_text("new")
    os.utime(file, (0, 0))
    assert [detector.saved() for _ in range(3)] == [None, "01", None]
