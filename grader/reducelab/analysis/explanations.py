"""Finds the line behind a wrong result that has no race or bad access to explain it."""

from collections.abc import Iterator
from itertools import pairwise

from reducelab.analysis.evidence import Evidence
from reducelab.analysis.failures import Failures, at, warning
from reducelab.analysis.tree import build_tree, slots
from reducelab.model.launch import Launch, Trace, TraceEvent


def _wrong_launches(evidence: Evidence) -> Iterator[tuple[int, Launch, Trace]]:
    for result in sorted(evidence.finished, key=lambda each: each.case.n):
        for call in result.calls:
            for launch in call.launches if call.answer and not call.answer.correct else ():
                trace = launch.trace
                if trace and not trace.truncated and not any(e.doubtful for e in trace.events):
                    yield result.case.n, launch, trace


def dropped_shuffle(evidence: Evidence) -> Failures:
    if evidence.lab.operation in ("min", "max"):
        return  # there a lane often keeps its value
    for _, _, trace in _wrong_launches(evidence):
        for first, second in pairwise(event for event in trace.events if event.warp == 0):
            if first.op == second.op == "shuffle" and _send_the_same(first, second):
                yield warning(
                    "wrong-result",
                    "the value that this shuffle returns is never added",
                    "A shuffle leaves its argument as it was, and returns the other lane's value. "
                    "At the next shuffle every lane still holds what it held before.",
                    at(first),
                )


def _send_the_same(first: TraceEvent, second: TraceEvent) -> bool:
    before, after = (dict(zip(e.sources, e.values, strict=True)) for e in (first, second))
    lanes = before.keys() & after.keys()
    varied = len({before[lane] for lane in lanes}) > 2
    # A lane that was handed 0 holds the same whether it adds or not.
    handed = {lane for lane, value in zip(first.threads, first.values, strict=True) if value}
    return varied and bool(lanes & handed) and all(before[lane] == after[lane] for lane in lanes)


def lost_value(evidence: Evidence) -> Failures:
    for n, launch, trace in _wrong_launches(evidence):
        nodes = [node for level in build_tree(trace) for node in level.nodes.values()]
        lost = {node.thread for node in nodes if node.lost}
        stores = [
            (event, slot)
            for event in trace.events
            if event.op == "shared-store"
            for thread, slot in slots(event, evidence.element_bytes)
            if thread in lost
        ]
        if not stores or not any(node.result for node in nodes):
            continue
        store, (array, offset) = stores[-1]
        threads = launch.threads_per_block
        why = (
            f"With n = {n:,}, {launch.kernel} has {threads} threads a block, "
            f"and the values of {len(lost)} of them are lost."
        )
        if threads.bit_count() > 1:
            why += f" Halving {threads} meets an odd count, and an odd count leaves a slot out."
        seen = f"{array}[{offset // evidence.element_bytes}] never reaches the block's result"
        yield warning("wrong-result", seen, why, at(store, "it is written here, and never added"))
