"""What a bench run found. Its JSON is all that the table and the picture need."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from reducelab.base import formats
from reducelab.base.errors import UsageError
from reducelab.base.formats import Json

CUB = "cub"
HARRIS_STEPS = ("01", "02", "03", "04", "05", "06", "07")
TABLE_N = 2**28  # long enough that launches cost nothing


def table_size(sizes: Sequence[int]) -> int:
    """The size for a table that has only one."""
    return max((n for n in sizes if n <= TABLE_N), default=min(sizes))


@dataclass(frozen=True)
class Row:
    name: str  # a lab's number, or CUB
    title: str
    type: str
    operation: str
    shape: str
    n: int
    microseconds: float
    gbps: float
    spread: float
    reliable: bool
    predicted_microseconds: float | None = None  # beside a measured time

    @property
    def label(self) -> str:
        return self.title if self.name == CUB else f"{self.name} {self.title}"

    @property
    def problem(self) -> tuple[str, str, str]:
        return self.type, self.operation, self.shape


@dataclass
class Bench:
    gpu: str
    pin_gbps: int
    driver: str
    nvcc: str
    rows: list[Row] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # why a lab has no rows
    notes: list[str] = field(default_factory=list)
    profile: str = ""  # the GPU that the rows' `predicted_microseconds` are for
    is_predicted: bool = False  # no time in it was measured

    @property
    def sizes(self) -> list[int]:
        return sorted({row.n for row in self.rows})

    @property
    def table_n(self) -> int:
        return table_size(self.sizes)

    def series(self) -> list[list[Row]]:
        """Each program's rows, from the smallest size. CUB's come first, then the labs'."""
        found: dict[object, list[Row]] = {}
        for row in sorted(self.rows, key=lambda row: (row.name != CUB, row.name, row.n)):
            found.setdefault((row.label, row.problem), []).append(row)
        return list(found.values())

    def cub_beside(self, row: Row) -> Row | None:
        wanted = (CUB, row.problem, row.n)
        return next((cub for cub in self.rows if (cub.name, cub.problem, cub.n) == wanted), None)

    def speed_over_cub(self, row: Row) -> float | None:
        cub = self.cub_beside(row)
        return cub.microseconds / row.microseconds if cub else None

    def to_json(self) -> Json:
        return {"format": formats.JSON_OUTPUT, **asdict(self)}

    @classmethod
    def from_json(cls, data: Json) -> "Bench":
        fields = {**data, "rows": [Row(**row) for row in data["rows"]]}
        if fields.pop("format") > formats.JSON_OUTPUT:
            raise UsageError("This bench run was written by a newer reducelab than this one.")
        return cls(**fields)
