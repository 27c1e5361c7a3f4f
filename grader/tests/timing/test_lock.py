"""Two gradings on one GPU take turns."""

import os
import stat
import subprocess
import sys
import threading

import pytest

from reducelab.timing.lock import gpu_lock, lock_path
from reducelab.toolchain.gpu import Gpu

GPU = Gpu("A GPU", "aa", (8, 0), 4, 100, "13.0")
HOLD = """
import fcntl, sys
file = open(sys.argv[1], "a")
fcntl.flock(file, fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def lock_dir(monkeypatch, tmp_path):
    monkeypatch.setenv("REDUCELAB_LOCK_DIR", str(tmp_path))


@pytest.fixture
def holder():
    command = [sys.executable, "-c", HOLD, lock_path(GPU)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def test_the_second_grading_waits_for_the_first():
    events, waiting = [], threading.Event()

    def second():
        with gpu_lock(GPU, lambda _: waiting.set()):
            events.append("second")

    thread = threading.Thread(target=second)
    with gpu_lock(GPU, pytest.fail):
        thread.start()
        assert waiting.wait(30)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]


def test_a_killed_holder_frees_the_gpu(holder):
    with gpu_lock(GPU, lambda _: holder.kill()):
        assert holder.wait(30) < 0


def test_a_holder_that_never_lets_go_is_not_waited_for_for_ever(holder):
    steps = []
    with gpu_lock(GPU, steps.append, patience=0.1):
        assert holder.poll() is None
    assert steps == ["waiting for another grading to finish with the GPU"]


def test_other_gpus_are_not_held(holder):
    with gpu_lock(Gpu("A GPU", "bb", (8, 0), 4, 100, "13.0"), pytest.fail):
        assert holder.poll() is None


def test_it_nests():
    with gpu_lock(GPU, pytest.fail), gpu_lock(GPU, pytest.fail):
        assert lock_path(GPU).exists()


def test_other_users_can_open_the_file_whatever_the_umask():
    before = os.umask(0o077)
    try:
        with gpu_lock(GPU, pytest.fail):
            assert stat.S_IMODE(lock_path(GPU).stat().st_mode) == 0o444
    finally:
        os.umask(before)


def test_a_link_in_the_locks_place_is_not_followed(tmp_path):
    lock_path(GPU).symlink_to(tmp_path / "elsewhere")
    with gpu_lock(GPU, pytest.fail):
        assert not (tmp_path / "elsewhere").exists()
