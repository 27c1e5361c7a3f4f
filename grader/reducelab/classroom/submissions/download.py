"""What a download holds, once sorted out."""

from collections.abc import Callable
from dataclasses import dataclass, field

from reducelab.model.lab import Lab

# Stores a lab file's content, and gives the SHA-256 that finds it again.
Keep = Callable[[Lab, bytes], str]


@dataclass(frozen=True, order=True, slots=True)
class Student:
    name: str
    id: str = ""  # Canvas's user or Moodle's participant; a plain folder has none

    @property
    def label(self) -> str:
        """Differs between two students of one name."""
        return "_".join(filter(None, (self.name, self.id)))


@dataclass(frozen=True, slots=True)
class Submission:
    """Has either the `sha256` of the file that counts, or the `problem` that a person must see."""

    path: str
    sha256: str = ""
    problem: str = ""
    late: bool = False


@dataclass(frozen=True, order=True, slots=True)
class Unplaced:
    student: str
    path: str
    reason: str
    matters: bool  # it may be someone's work, unlike a README or an older upload


@dataclass
class Download:
    labs: list[Lab]
    work: dict[Student, dict[str, Submission]] = field(default_factory=dict)  # by lab number
    unplaced: list[Unplaced] = field(default_factory=list)
