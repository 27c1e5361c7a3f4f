"""reducelab reset: start a lab again, keeping the old attempt."""

from itertools import count
from pathlib import Path

import click

from reducelab.base.files import write_atomically, write_if_absent
from reducelab.base.text import printable, read_bytes
from reducelab.student.choosing import lab_in, nearby
from reducelab.student.folder import Progress, require_folder


@click.command(epilog="Example: reducelab reset 03")
@click.argument("lab_name", metavar="LAB")
def command(lab_name: str) -> None:
    """Put a lab's starter back, and keep your version as a backup.

    The lab then counts as not passed, and its hints start again.
    """
    folder = require_folder()
    lab = lab_in(folder, lab_name)
    file, starter = folder.lab_file(lab.name), read_bytes(lab.starter)
    if file.exists() and read_bytes(file) != starter:
        click.echo(printable(f"Your version is kept as {nearby(_back_up(file))}."))
    write_atomically(file, starter)
    folder.save_progress(lab.name, Progress())
    click.echo(printable(f"{nearby(file)} is the starter again."))


def _back_up(file: Path) -> Path:
    content = read_bytes(file)
    backups = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
    return next(backup for backup in backups if write_if_absent(backup, content))
