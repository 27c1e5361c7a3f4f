"""Moodle's grading worksheet. Its headings follow the site's language, so its shape is read."""

import html
import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile
from pathlib import Path

from reducelab.base.errors import UsageError
from reducelab.classroom.marks import Mark
from reducelab.classroom.rosters.roster import Column, Enrolled, Roster
from reducelab.classroom.sheets import Row, parse_number
from reducelab.classroom.submissions import Student
from reducelab.model.course import Course
from reducelab.model.lab import Lab

_PARTICIPANT = re.compile(r"([^\W\d]\D*)([0-9]+)")
_COMMENTS = re.compile("feedback|comment|koment|komment|coment|отзыв|评语|コメント")
# As in "Submitted for grading - 2 days 3 hours late".
_LATE = re.compile(
    r"(?=.*[0-9]\s).*\b(late|spät(er)?|verspätet|(re)?tarde?|retraso|laat|ritardo|atrasado)\b", re.I
)
_SIGNATURE = "reducelab: "


class MoodleRoster(Roster):
    system = "Moodle"
    encoding = "utf-8-sig"
    _comments: int | None = None

    def choose_columns(self, course: Course, labs: Sequence[Lab]) -> None:
        grade = self._grade_column(course.total_column)
        names = self.header.names
        maximum = names.index("maximum grade") if "maximum grade" in names else grade + 1
        if (points := self._same_number(maximum)) is None:
            raise UsageError(
                f"{self.path} gives no maximum grade beside {self.header[grade]!r}. "
                "Set the assignment's grade type to Point, and download the worksheet again."
            )
        self.columns = [Column(grade, tuple(lab.number for lab in labs), points)]
        # The status comes before the grade, and text that the student wrote comes after it.
        self.late_ids = {
            entry.student.id
            for entry in self.enrolled
            if any(map(_LATE.match, entry.row.cells[2:grade]))
        }
        after_grade = range(grade + 1, len(names))
        self._comments = next((i for i in after_grade if _COMMENTS.search(names[i])), None)
        if self._comments is None:
            self.notes.append("The worksheet has no column of feedback comments to fill.")

    def fill(self, entry: Enrolled, marks: Mapping[str, Mark], course: Course) -> None:
        super().fill(entry, marks, course)
        if self._comments is not None:
            teachers_own = entry.row[self._comments].partition(_SIGNATURE)[0].strip()
            # Moodle shows this cell as HTML.
            ours = html.escape(" ".join(mark.sentence for mark in marks.values()), quote=False)
            entry.row[self._comments] = f"{teachers_own} {_SIGNATURE}{ours}".strip()

    def _grade_column(self, chosen: str) -> int:
        """Grades are numbers or blank, and the next column repeats one number: the maximum."""
        if chosen or "grade" in self.header.names:
            return self.column_named(chosen or "grade")
        found = [
            index
            for index in range(1, len(self.header.cells) - 1)
            if self._same_number(index + 1) and all(map(_is_grade, self._cells(index)))
        ]
        if len(found) != 1:
            raise UsageError(
                f"{self.path}: it is not clear which column takes the grade. Name it with --column."
            )
        return found[0]

    def _cells(self, index: int) -> list[str]:
        return [entry.row[index] for entry in self.enrolled]

    def _same_number(self, index: int) -> float | None:
        numbers = set(map(parse_number, self._cells(index)))
        return numbers.pop() if len(numbers) == 1 else None


def recognise(path: Path, rows: list[Row]) -> Roster | None:
    """Every row under the headings starts with one word, in any language, and a number."""
    table = list(dropwhile(lambda row: not row[2], rows))  # a title may stand above it
    enrolled = [_enrolled(row) for row in table[1:] if _PARTICIPANT.fullmatch(row[0])]
    return MoodleRoster(path, table, enrolled) if enrolled else None


def _enrolled(row: Row) -> Enrolled:
    number = _PARTICIPANT.sub(r"\2", row[0])
    emails = [cell for cell in row.names if re.fullmatch(r"\S+@\S+", cell)]
    aliases = (row[1], *emails, *(email.partition("@")[0] for email in emails))
    return Enrolled(Student(row[1], number), row, aliases)


def _is_grade(cell: str) -> bool:
    return not cell or parse_number(cell) is not None
