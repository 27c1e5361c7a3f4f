"""Runs a lab's file on the simulator, with a smaller block if a picture needs one."""

import re
import tempfile
from pathlib import Path

from reducelab.base.errors import GraderError
from reducelab.model.lab import Lab
from reducelab.model.launch import Trace
from reducelab.model.options import CheckOptions
from reducelab.views.traced_run import TracedRun, traced_run

HERE = Path(__file__).parent


def run(lab: Lab, file: Path, n: int, block: int | None = None) -> TracedRun:
    text = file.read_text()
    if block:
        text, found = re.subn(r"(?<=constexpr unsigned BLOCK = )\d+", str(block), text)
        if not found:
            raise GraderError(f"{file} has no BLOCK constant to change.")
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
