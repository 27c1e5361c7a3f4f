"""Which lab a command means, given the student's folder and its course."""

import os
from pathlib import Path

from reducelab.classroom.course import Course, load_course
from reducelab.errors import UsageError
from reducelab.lab import Lab, find_lab
from reducelab.student.folder import StudentFolder


def course_of(folder: StudentFolder | None) -> Course:
    return load_course(folder.course_file if folder else None)


def lab_in(folder: StudentFolder | None, name: str | None) -> Lab:
    """The named lab, or else the folder's current one."""
    if folder is None:
        if name is None:
            raise UsageError(
                "Name a lab, or change into a student's folder.", "reducelab init my-labs"
            )
        return find_lab(name)
    lab = find_lab(name or folder.current_lab(), course_of(folder).lab_folders)
    if lab.name not in folder.labs:
        raise UsageError(f"Lab {lab.number} has not been handed out here.", "reducelab status")
    return lab


def nearby(path: Path) -> str:
    """A path as the student would type it from the working directory."""
    return os.path.relpath(path)
