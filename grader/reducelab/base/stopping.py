"""Ending early: Ctrl-C, SIGTERM and SIGHUP all stop every child and remove temporary folders.

Each becomes an exception in the main thread, whose `with` blocks do the cleaning. The children are
killed first, since other threads may be waiting for them.
"""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_running: dict[subprocess.Popen[bytes], bool] = {}  # and whether it leads a process group
_received: list[int] = []
_winding_up: list[subprocess.Popen[bytes]] = []  # those that take the next Ctrl-C themselves


class Stopped(KeyboardInterrupt):
    """One of the three signals came."""


def stop_on_signals() -> None:
    """A signal that is ignored stays so, or `nohup` would not work."""
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)


def exit_status() -> int:
    """As a shell reports a death by that signal."""
    return 128 + (_received[0] if _received else signal.SIGINT)


@contextlib.contextmanager
def child_process(
    command: Sequence[str | Path], *, own_group: bool = False, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """A child that outlives neither this block nor a signal. `own_group` covers its children."""
    with subprocess.Popen(command, start_new_session=own_group, **options) as process:
        _running[process] = own_group
        try:
            if _received:
                raise Stopped
            yield process
        finally:
            _kill(process, _running.pop(process))
    if _received:
        raise Stopped


@contextlib.contextmanager
def passing_on_interrupt(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """The first Ctrl-C only asks this child to finish. A second stops everything, as usual."""
    _winding_up.append(process)
    try:
        yield
    finally:
        _winding_up.clear()


def _stop(number: int, _frame: object) -> None:
    if number == signal.SIGINT and _winding_up:
        _winding_up.pop().send_signal(number)
        return
    _received.append(number)
    for process, own_group in list(_running.items()):
        _kill(process, own_group)
    if len(_received) == 1:  # a second signal must not break off the cleaning
        raise Stopped


def _kill(process: subprocess.Popen[bytes], own_group: bool) -> None:
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            (os.killpg if own_group else os.kill)(process.pid, signal.SIGKILL)
