"""reducelab report: a page that shows the student's own kernel at work."""

import sys
from pathlib import Path

import click

from reducelab.base.errors import ExitCode, UsageError
from reducelab.base.files import write_atomically
from reducelab.commands import _shared as shared
from reducelab.commands.check import check_and_record
from reducelab.model.problem import MAX_N
from reducelab.student.choosing import choose
from reducelab.views.terminal.style import progress_line, show, styled

_EXAMPLES = """\b
Examples:
  reducelab report 03 --out report.html
  reducelab report 09 --n 6656 --out report.html     draw this size
"""


@click.command(epilog=_EXAMPLES)
@shared.lab_argument
@shared.file_option
@click.option("--out", type=shared.PATH, metavar="F.html", required=True, help="The page to write.")
@click.option("--n", type=click.IntRange(0, MAX_N), metavar="N", help="Draw the run of this size.")
@shared.course_option
def command(
    lab_name: str | None, file: Path | None, out: Path, n: int | None, course: Path | None
) -> None:
    """Draw your kernel's tree and counters on one HTML page."""
    from reducelab.student.report_page import report_page

    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--out names the page to write, so it must end in .html: {out}")
    chosen = choose(lab_name, file, course)
    result = check_and_record(chosen.lab, chosen.file, chosen.options, chosen.folder)
    with progress_line() as progress:
        page = report_page(chosen, result, n, progress)
    write_atomically(out, page.encode(errors="backslashreplace"))
    verdict = "not judged" if result.unjudged else "passed" if result.passed else "not passed yet"
    show([styled(f"Lab {chosen.lab.number}, {chosen.file}: {verdict}. Open {out} in a browser.")])
    if result.unjudged:
        sys.exit(ExitCode.COULD_NOT_JUDGE)
