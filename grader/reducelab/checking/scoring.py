"""Turns what a check saw into marks. docs/scoring.md states the rules."""

import math
from dataclasses import replace

from reducelab.checking.fair_marks import fair_parts
from reducelab.checking.parts import NOT_MEASURED, part
from reducelab.checking.strict_marks import strict_parts
from reducelab.model.lab import Lab
from reducelab.model.options import CheckOptions
from reducelab.model.result import CheckResult, Part

_SCORES_NOTHING = {
    "compile-error": "the file does not build",
    "forbidden": "the code does something forbidden",
}


def scored(
    lab: Lab, seen: CheckResult, options: CheckOptions, bandwidth: Part = NOT_MEASURED
) -> CheckResult:
    """`seen` with its parts and totals filled in, from its groups, findings and rules."""
    errors = [finding.kind for finding in seen.findings if finding.is_error]
    passed = not errors and all(seen.groups.values()) and not seen.unjudged
    is_fair = options.scheme == "fair" and seen.only_n is None
    parts = (fair_parts if is_fair else strict_parts)(lab, seen, options.weights)
    if why := next((why for kind, why in _SCORES_NOTHING.items() if kind in errors), None):
        parts = {name: Part("fail", 0, each.max_score, why) for name, each in parts.items()}
    if seen.unjudged:
        parts = dict.fromkeys(parts, NOT_MEASURED)
    elif seen.only_n is not None:
        parts = {name: replace(each, score=0, max_score=0) for name, each in parts.items()}
        parts["technique"] = NOT_MEASURED
    if not passed and bandwidth.status != "not-measured":
        bandwidth = Part("fail", 0, bandwidth.max_score, "counts once the other parts pass")
    parts = {name: _rounded(each) for name, each in {**parts, "bandwidth": bandwidth}.items()}
    return replace(
        seen,
        passed=passed,
        parts=parts,
        score=_tidy(sum(each.score for each in parts.values())),
        max_score=_tidy(sum(each.max_score for each in parts.values())),
    )


def bandwidth_part(lab: Lab, ratio: float, options: CheckOptions, summary: str) -> Part:
    """Marks fall in a straight line with the logarithm of the time, as speed-ups multiply."""
    full, zero = options.thresholds.full_against(lab.bandwidth), options.thresholds.zero
    share = math.log(zero / ratio) / math.log(zero / full)
    return part(min(max(share, 0), 1), options.weights.bandwidth, summary)


def _rounded(each: Part) -> Part:
    return replace(each, score=_tidy(each.score), max_score=_tidy(each.max_score))


def _tidy(marks: float) -> float:
    """Two decimals at most, and none for a whole number."""
    marks = round(marks, 2)
    return int(marks) if marks == int(marks) else marks
