"""Builds downloads as the course systems make them, and reads what `grade` leaves."""

import csv
import io
import zipfile

from reducelab.classroom.submissions import collect
from reducelab.model.catalog import select_labs


def zipped(files):
    """`files` maps a name, or a ZipInfo, to text or bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_zip(path, files):
    path.write_bytes(zipped(files))
    return path


def write_tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def read_download(source, labs="03", **options):
    """Each file's text stands in for its hash, so that a test can say which file counted."""
    return collect(source, select_labs(labs), lambda _, content: content.decode(), **options)


def chosen(download):
    return {
        (student.label, lab): submission.sha256 or None
        for student, work in download.work.items()
        for lab, submission in work.items()
    }


def reasons(download):
    return {each.path: each.reason for each in download.unplaced}


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {(row["student"], row["lab"]): row for row in read_csv(out / "grades.csv")}
