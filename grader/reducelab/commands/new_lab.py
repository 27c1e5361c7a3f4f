"""reducelab new-lab"""

import shlex
from pathlib import Path
from typing import cast

import click

from reducelab.authoring.scaffold import create_lab
from reducelab.errors import UsageError
from reducelab.judge.job import Element, Problem, Reduction
from reducelab.lab import find_lab
from reducelab.lab.loader import OPERATIONS, TYPES
from reducelab.terminal import options as shared
from reducelab.terminal.style import show, styled

_EXAMPLES = """\b
Examples:
  reducelab new-lab own-labs/17-dot-product --type float --operation dot
  reducelab new-lab own-labs/03-sequential --from 03      a private variant
"""


@click.command(epilog=_EXAMPLES)
@click.argument("folder", type=shared.PATH)
@click.option("--type", "element", type=click.Choice(TYPES), help="The default is int.")
@click.option("--operation", type=click.Choice(OPERATIONS), help="The default is sum.")
@click.option("--from", "origin", metavar="LAB", help="Copy this lab, with its answers.")
def command(folder: Path, element: str | None, operation: str | None, origin: str | None) -> None:
    """Start a lab of your own in FOLDER, which is named like 17-dot-product."""
    if origin and (element or operation):
        raise UsageError("A copy keeps its lab's type and operation, so --from goes alone.")
    problem = Problem(cast(Element, element or "int"), cast(Reduction, operation or "sum"))
    lab = create_lab(folder, find_lab(origin) if origin else problem)
    show(
        [
            styled(f"Wrote {folder}: lab.toml, README.md, {lab.file_name} and solution/."),
            styled(f"next: reducelab verify {shlex.quote(str(folder))}"),
        ]
    )
