"""Fills in the tables that a lesson asks for, each up to its `<!-- end -->`:

<!-- counts: barriers blocks -->          the starter beside the solution
<!-- counts n=8192: barriers -->          at another size
<!-- counts solution: barriers -->        the solution alone
<!-- designs -->                          lab 12's designs
"""

import re
from collections.abc import Mapping, Sequence

from figures.drawings import row_designs
from figures.runs import run
from reducelab.model.lab import Lab
from reducelab.student.ladder import LADDER_N
from reducelab.views.traced_run import MEASURES, TracedRun

_TABLE = re.compile(
    r"(?P<request><!-- (?:designs|counts(?P<alone> solution)?(?: n=(?P<n>\d+))?"
    r": (?P<names>.+?)) -->)\n.*?<!-- end -->",
    re.DOTALL,
)
_DESIGN_MEASURES = ("instructions", "shared_wavefronts", "shared_conflicts", "shuffles", "barriers")


def with_fresh_tables(lab: Lab) -> str:
    """The lesson's text, with the counts of a run made now."""
    return _TABLE.sub(
        lambda found: f"{found['request']}\n\n{_table(lab, found)}\n\n<!-- end -->",
        lab.lesson.read_text(),
    )


def _table(lab: Lab, request: re.Match[str]) -> str:
    if request["names"] is None:
        runs = {name: run(lab, file, 512) for name, file in row_designs().items()}
        return _markdown("Counted", runs, _DESIGN_MEASURES)
    n = int(request["n"] or LADDER_N)
    files = {} if request["alone"] else {"Starter": lab.starter}
    runs = {name: run(lab, file, n) for name, file in {**files, "Solution": lab.solution}.items()}
    return _markdown(f"Counted for n = {n:,}", runs, request["names"].split())


def _markdown(corner: str, runs: Mapping[str, TracedRun], names: Sequence[str]) -> str:
    rows = [[corner, *runs], ["---", *["---:"] * len(runs)]]
    rows += [
        [MEASURES[name], *(f"{each.count(name):,}" for each in runs.values())] for name in names
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
