"""The options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)
SEED = click.IntRange(0, 2**63 - 1)

lab_argument = click.argument("lab_name", metavar="[LAB]", required=False)
file_option = click.option(
    "--file", type=PATH, metavar="F", help="Use this file in place of the lab's own."
)
course_option = click.option(
    "--course", type=PATH, metavar="F.toml", help="Use this course's labs, weights and seed."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
