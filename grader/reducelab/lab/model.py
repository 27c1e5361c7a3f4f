"""What a lab.toml says, once read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Safety and technique count once this group passes. Every lab has it.
GATE_GROUP = "power-of-two"


@dataclass(frozen=True)
class CaseGroup:
    """Cases that earn their marks together: each size, with each kind of input."""

    name: str
    sizes: tuple[int, ...]
    gpu_sizes: tuple[int, ...] = ()
    inputs: tuple[str, ...] = ("mixed",)
    drawn_from: tuple[int, ...] = ()  # the range of one more size, which the seed picks


@dataclass(frozen=True)
class Lab:
    folder: Path
    title: str
    type: str
    operation: str
    shape: str
    point: tuple[str, ...]
    starter_fails: tuple[str, ...]
    starter_findings: tuple[str, ...]
    libraries: tuple[str, ...]
    bandwidth: str
    reproducible: bool
    capped_grid: bool
    groups: tuple[CaseGroup, ...]
    technique: tuple[dict[str, Any], ...]
    hints: dict[str, tuple[str, ...]]

    @property
    def name(self) -> str:
        """As in 03-sequential."""
        return self.folder.name

    @property
    def number(self) -> str:
        """As in 03."""
        return self.name.partition("-")[0]

    @property
    def file_name(self) -> str:
        return f"lab{self.number}.cu"

    @property
    def manifest(self) -> Path:
        return self.folder / "lab.toml"

    @property
    def starter(self) -> Path:
        return self.folder / self.file_name

    @property
    def lesson(self) -> Path:
        return self.folder / "README.md"

    @property
    def solution_folder(self) -> Path:
        inside = self.folder / "solution"
        return inside if inside.is_dir() else self.folder.parent.parent / "solutions" / self.name

    @property
    def solution(self) -> Path:
        return self.solution_folder / self.file_name
