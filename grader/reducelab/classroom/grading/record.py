"""What came of one job."""

from dataclasses import dataclass

from reducelab.base.formats import Json
from reducelab.model.result import CheckResult


@dataclass(frozen=True)
class Record:
    """Has a `result`, or else the `failure` of the grader itself."""

    result: CheckResult | None = None
    failure: str = ""
    isolation: str = ""

    @property
    def is_judged(self) -> bool:
        return self.result is not None and self.result.unjudged is None

    @property
    def is_final(self) -> bool:
        """The next run tries again after a failure or a GPU's trouble, which may pass."""
        if self.result is None or self.result.gpu_fault:
            return False
        return bool((self.result.bandwidth or {}).get("reliable", True))

    @property
    def why_unjudged(self) -> str:
        unjudged = self.result and self.result.unjudged
        if not unjudged:
            return f"The grader failed: {self.failure}" if self.failure else ""
        lines = "".join(f" (line {site.line})" for site in unjudged.sites[:1])
        return f"The grader could not judge it{lines}: {unjudged.message}"

    def to_json(self) -> Json:
        result = self.result.to_json(launches=False) if self.result else None
        return {"result": result, "failure": self.failure, "isolation": self.isolation}

    @classmethod
    def from_json(cls, data: Json) -> "Record":
        result = CheckResult.from_json(data["result"]) if data["result"] else None
        return cls(result, data["failure"], data["isolation"])
