"""Reads a lab's rules, and applies them to a run."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reducelab.analysis.evidence import SMALLEST_JUDGED, Evidence
from reducelab.analysis.explanations import dropped_shuffle, lost_value
from reducelab.analysis.rules import GUARDS, RULES, Rule, rule_name
from reducelab.base.toml_table import Table
from reducelab.judge.outcomes import CaseResult
from reducelab.model.finding import Finding
from reducelab.model.lab import GATE_GROUP, Lab

# Close together, so that a cap which takes hold late is still seen at both.
_DRY_SIZES = (2**30 - 2**26, 2**30)
_NEED_DRY_CALLS = ("capped-grid", "elements-per-thread", "one-launch")


def assess(lab: Lab, cases: Sequence[CaseResult]) -> tuple[Finding, ...]:
    """Technique passes if no finding is an error. Warnings explain other findings.

    Rules run in the lab's order and stop at the first failure, so each can rely on those before
    it, and the student has one thing to fix.
    """
    evidence = Evidence(lab, cases)
    findings = []
    for name, rule in [*_named(dropped_shuffle, lost_value), *load_rules(lab)]:
        if finding := next(rule(evidence), None):
            findings.append(replace(finding, details={"rule": name}))
            if finding.is_error:
                break
    return tuple(findings)


def dry_sizes(lab: Lab) -> tuple[int, ...]:
    """The sizes at which the rules want to see the launches without running them."""
    return _DRY_SIZES if any(name in _NEED_DRY_CALLS for name, _ in load_rules(lab)) else ()


def load_rules(lab: Lab) -> list[tuple[str, Rule]]:
    """The lab's rules by name, with their settings. A mistake in lab.toml raises UsageError."""
    if not lab.technique:
        return []
    manifest = Table({"technique": list(lab.technique)}, lab.manifest)
    gate = next(group for group in lab.groups if group.name == GATE_GROUP)
    if max(gate.sizes) < SMALLEST_JUDGED:
        manifest.fail("technique", f"needs a {GATE_GROUP} size of {SMALLEST_JUDGED} or more")
    return [*_named(*GUARDS), *map(_configured, manifest.tables("technique"))]


def _named(*rules: Rule) -> list[tuple[str, Rule]]:
    return [(rule_name(rule), rule) for rule in rules]


def _configured(table: Table) -> tuple[str, Rule]:
    name = table.choice("rule", RULES)
    settings = {}
    for key, parameter in inspect.signature(RULES[name]).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            default = None if parameter.default is parameter.empty else parameter.default
            settings[key] = table.get(key, parameter.annotation, default)
            if parameter.annotation is int and settings[key] < 1:
                table.fail(key, "must be 1 or more")
    table.finish()
    return name, partial(RULES[name], **settings)
