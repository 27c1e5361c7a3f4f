"""Turns what a check saw into marks. docs/scoring.md states the rules."""

import math
from dataclasses import replace

from reducelab.model.lab import GATE_GROUP, Lab
from reducelab.model.options import CheckOptions
from reducelab.model.result import CheckResult, Part, Status

NOT_MEASURED = Part("not-measured")
_NOT_SAFETY = ("compile-error", "wrong-result", "technique")


def scored(
    lab: Lab, seen: CheckResult, options: CheckOptions, bandwidth: Part = NOT_MEASURED
) -> CheckResult:
    """`seen` with its parts and totals filled in, from its groups and findings."""
    parts = _parts(seen, options)
    # Safety and technique mean little until the simplest cases are right.
    is_gated = not seen.groups.get(GATE_GROUP, True)
    gated = [name for name in ("safety", "technique") if is_gated and parts[name].status == "pass"]
    parts = _failed(parts, gated, f"counts once the {GATE_GROUP} cases pass")
    passed = all(part.status in ("pass", "not-measured") for part in parts.values())
    if seen.unjudged:
        parts, passed = dict.fromkeys(parts, NOT_MEASURED), False
    elif seen.only_n is not None:
        parts = {name: replace(part, score=0, max_score=0) for name, part in parts.items()}
    elif goal := _unmet_goal(lab, seen, parts):
        parts = _only_new_work(lab, seen, parts, GATE_GROUP if goal in gated else goal)
    if not passed and bandwidth.status != "not-measured":
        bandwidth = Part("fail", 0, bandwidth.max_score, "counts once the other parts pass")
    parts = {name: _rounded(part) for name, part in {**parts, "bandwidth": bandwidth}.items()}
    return replace(
        seen,
        passed=passed,
        parts=parts,
        score=_tidy(sum(part.score for part in parts.values())),
        max_score=_tidy(sum(part.max_score for part in parts.values())),
    )


def bandwidth_part(lab: Lab, ratio: float, options: CheckOptions, summary: str) -> Part:
    """Marks fall in a straight line with the logarithm of the time, as speed-ups multiply."""
    full, zero = options.thresholds.full_against(lab.bandwidth), options.thresholds.zero
    share = math.log(zero / ratio) / math.log(zero / full)
    return _part(min(max(share, 0), 1), options.weights.bandwidth, summary)


def _parts(seen: CheckResult, options: CheckOptions) -> dict[str, Part]:
    weights = options.weights
    errors = [finding.kind for finding in seen.findings if finding.is_error]
    unsafe = sum(kind not in _NOT_SAFETY for kind in errors)
    parts = {
        "results": _results(seen.groups, weights.results),
        "safety": _part(not unsafe, weights.safety, _errors(unsafe, "no errors found")),
        "technique": _part(
            "technique" not in errors,
            weights.technique,
            _errors(errors.count("technique"), "the run shows this lab's technique"),
        ),
    }
    if "compile-error" in errors:
        parts = _failed(parts, list(parts), "the file does not build")
    elif "forbidden" in errors:
        parts = _failed(parts, list(parts), "the code does something forbidden")
    return parts if seen.only_n is None else {**parts, "technique": NOT_MEASURED}


def _results(groups: dict[str, bool], weight: float) -> Part:
    failing = [name for name, passed in groups.items() if not passed]
    if not failing:
        return _part(1, weight, "every case is right")
    return _part(1 - len(failing) / len(groups), weight, f"failing: {', '.join(failing)}")


def _unmet_goal(lab: Lab, seen: CheckResult, parts: dict[str, Part]) -> str | None:
    met = {name: part.status == "pass" for name, part in parts.items()} | seen.groups
    return next((goal for goal in lab.point if not met.get(goal)), None)


def _only_new_work(
    lab: Lab, seen: CheckResult, parts: dict[str, Part], goal: str
) -> dict[str, Part]:
    """Until the lab's point is met, what the starter already did earns nothing."""
    mended = sum(passed for name, passed in seen.groups.items() if name in lab.starter_fails)
    earned = {"results": mended / max(len(seen.groups), 1) * parts["results"].max_score}
    kept = dict(parts)
    for name, part in parts.items():
        if name not in lab.starter_fails and earned.get(name, 0) < part.score:
            waits = f"{part.summary}; counts once {goal} passes"
            kept[name] = replace(part, score=earned.get(name, 0), summary=waits)
    return kept


def _failed(parts: dict[str, Part], names: list[str], why: str) -> dict[str, Part]:
    return parts | {name: Part("fail", 0, parts[name].max_score, why) for name in names}


def _part(share: float, weight: float, summary: str) -> Part:
    status: Status = "pass" if share == 1 else "partial" if share > 0 else "fail"
    return Part(status, share * weight, weight, summary)


def _errors(count: int, otherwise: str) -> str:
    return f"{count} error{'s' * (count > 1)}" if count else otherwise


def _rounded(part: Part) -> Part:
    return replace(part, score=_tidy(part.score), max_score=_tidy(part.max_score))


def _tidy(marks: float) -> float:
    """Two decimals at most, and none for a whole number."""
    marks = round(marks, 2)
    return int(marks) if marks == int(marks) else marks
