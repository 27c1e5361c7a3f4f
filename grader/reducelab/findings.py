"""A finding: one thing that is wrong with a program, in its author's terms."""

from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Site:
    file: str
    line: int
    note: str = ""
    column: int | None = None

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if value is not None}

    @classmethod
    def from_json(cls, data: Json) -> "Site":
        return cls(data["file"], data["line"], data.get("note") or "", data.get("column"))


@dataclass(frozen=True)
class Finding:
    """`details` holds further JSON keys, such as a race's `pattern` or a failed `rule`."""

    kind: str
    message: str
    sites: tuple[Site, ...] = ()
    why: str = ""
    severity: Severity = "error"
    count: int = 1
    details: Json = field(default_factory=dict)

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    def to_json(self) -> Json:
        return {
            "kind": self.kind,
            "severity": self.severity,
            "message": self.message,
            "sites": [site.to_json() for site in self.sites],
            "why": self.why,
            "count": self.count,
            **self.details,
        }

    @classmethod
    def from_json(cls, data: Json) -> "Finding":
        rest = dict(data)
        return cls(
            kind=rest.pop("kind"),
            message=rest.pop("message"),
            sites=tuple(map(Site.from_json, rest.pop("sites", ()))),
            why=rest.pop("why", "") or "",
            severity=rest.pop("severity", "error"),
            count=rest.pop("count", 1),
            details=rest,
        )
