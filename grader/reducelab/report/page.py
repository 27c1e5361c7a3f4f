"""Gathers the report's parts, and fills in its template."""

from reducelab.checking import CheckResult
from reducelab.checking.choosing import Choice
from reducelab.checking.options import Progress
from reducelab.pages import render_page
from reducelab.report.ladder import LADDER_MEASURES, LADDER_N, build_ladder
from reducelab.report.listing import LINE_MEASURES, annotate
from reducelab.report.runs import MEASURES, traced_run
from reducelab.report.trees import telling_size, tree_pictures
from reducelab.toolchain.source import Source


def report_page(chosen: Choice, result: CheckResult, n: int | None, tell: Progress) -> str:
    """`result` is the file's whole check. `n` is the size to draw, if the student chose one."""
    lab, source = chosen.lab, Source.read(chosen.file)
    tell("tracing one block")
    run = traced_run(lab, chosen.file, telling_size(result) if n is None else n, chosen.options)
    return render_page(
        "report.html",
        lab=lab,
        result=result,
        file_name=source.name,
        n=run.n,
        trees=tree_pictures(run, lab.type),
        lines=[] if source.is_too_large else annotate(source, run.launches, result.findings),
        line_measures=LINE_MEASURES,
        ladder=build_ladder(chosen, result, tell),
        ladder_n=LADDER_N,
        ladder_measures=LADDER_MEASURES,
        measure_names=MEASURES,
    )
