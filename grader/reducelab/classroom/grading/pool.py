"""Runs each job in a process of its own, several at a time.

A pool of lasting workers would lose every job in flight when one worker died, would grow with the
class, and would outlive a killed grader. A fork costs a thousandth of a compilation.
"""

import contextlib
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar, cast

from reducelab.base.stopping import stop_on_signals

Item = TypeVar("Item")
Answer = TypeVar("Answer")
_FORK = multiprocessing.get_context("fork")


def run_each(
    work: Callable[[Item], Answer], items: Iterable[Item], workers: int
) -> Iterator[tuple[Item, Answer | None]]:
    """Answers come as they are ready. None stands for a process that died."""
    waiting = iter(items)
    running: dict[Connection, tuple[Item, BaseProcess]] = {}
    try:
        while True:
            for item in islice(waiting, workers - len(running)):
                reader, process = _start(work, item)
                running[reader] = (item, process)
            if not running:
                return
            for reader in cast(list[Connection], wait(list(running))):
                item, process = running.pop(reader)
                yield item, cast(Answer | None, _finish(reader, process))
    finally:
        for reader, (_, process) in running.items():
            process.terminate()
            _finish(reader, process)


def _start(work: Callable[[Item], Answer], item: Item) -> tuple[Connection, BaseProcess]:
    reader, writer = _FORK.Pipe(duplex=False)
    process = _FORK.Process(target=_serve, args=(work, item, reader, writer))
    process.start()
    writer.close()
    return reader, process


def _serve(
    work: Callable[[Item], Answer], item: Item, reader: Connection, writer: Connection
) -> None:
    reader.close()
    stop_on_signals()
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        writer.send(work(item))


def _finish(reader: Connection, process: BaseProcess) -> object:
    try:
        return reader.recv()
    except (EOFError, OSError):
        return None
    finally:
        reader.close()
        process.join()
