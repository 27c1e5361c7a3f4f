import os
import signal

from reducelab.classroom.grading.pool import run_each


def test_a_process_that_dies_loses_only_its_own_answer():
    def work(number):
        if number == 3:
            os.kill(os.getpid(), signal.SIGKILL)
        return "x" * 100_000 * number  # more than a pipe holds

    answers = dict(run_each(work, range(6), workers=3))
    assert answers == {n: None if n == 3 else "x" * 100_000 * n for n in range(6)}
