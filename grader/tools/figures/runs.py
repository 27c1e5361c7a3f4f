"""Runs a lab's file on the simulator, with a smaller block if a picture needs one."""

import tempfile
from pathlib import Path

from reducelab.base.errors import GraderError
from reducelab.model.constants import with_constant
from reducelab.model.lab import Lab
from reducelab.model.launch import Trace
from reducelab.model.options import CheckOptions
from reducelab.model.source import Source
from reducelab.views.traced_run import TracedRun, traced_run

HERE = Path(__file__).parent


def run(lab: Lab, file: Path, n: int, block: int | None = None) -> TracedRun:
    source = Source.read(file)
    text = (with_constant(source, "BLOCK", block) if block else source).text
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, lab.file_name)
        copy.write_text(text)
        done = traced_run(lab, copy, n, CheckOptions())
    if not done.launches:
        raise GraderError(f"{file} launched nothing: {[each.message for each in done.findings]}")
    return done


def trace_of(done: TracedRun, launch: int = 0) -> Trace:
    trace = done.launches[launch].trace
    assert trace, "a traced run records every launch"
    return trace
