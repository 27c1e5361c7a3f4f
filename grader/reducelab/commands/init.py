"""reducelab init: make a student's folder, or add to one."""

import shlex
from pathlib import Path

import click

from reducelab import paths
from reducelab.classroom.course import load_course
from reducelab.errors import UsageError
from reducelab.student.folder import MANIFEST, StudentFolder, load_folder
from reducelab.student.handout import hand_out, store_course
from reducelab.student.labs import course_of
from reducelab.text import printable

_EXAMPLES = """\b
Examples:
  reducelab init my-labs
  reducelab init handout --course course.toml     only the released labs, and no solutions
"""


@click.command(epilog=_EXAMPLES)
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--course",
    "course_file",
    metavar="F.toml",
    type=click.Path(path_type=Path),
    help="Hand out this course's labs, and turn `solution` off.",
)
def command(directory: Path, course_file: Path | None) -> None:
    """Make a folder with the starters and lessons.

    It never overwrites a file, so run it again to get back one that you deleted.
    """
    root = directory.resolve()
    if root == paths.ROOT:
        raise UsageError("That is reducelab's own folder.", "reducelab init my-labs")
    existing = load_folder(root) if (root / MANIFEST).exists() else None
    course = load_course(course_file) if course_file else course_of(existing)
    allowed = not course_file and (existing is None or existing.solutions_allowed)
    folder = StudentFolder(root, tuple(lab.name for lab in course.labs()), allowed)

    written = hand_out(folder, course)
    if course_file:
        store_course(folder, course)
    folder.save()
    click.echo(printable(_summary(directory, folder, written)))


def _summary(directory: Path, folder: StudentFolder, written: list[Path]) -> str:
    added = sum(path.suffix == ".cu" for path in written)
    kept = len(folder.labs) - added
    lines = [f"Put {added} lab{'s' * (added != 1)} in {directory}."] if added else []
    if kept:
        lines.append(f"Kept the {kept} already in {directory}; no file of yours was changed.")
    lesson = folder.lesson(folder.current_lab()).relative_to(folder.root)
    return "\n".join(
        [
            *lines,
            "",
            f"  cd {shlex.quote(str(directory))}",
            f"  read docs/primer.md if CUDA is new to you, then {lesson}",
            "  reducelab watch",
        ]
    )
