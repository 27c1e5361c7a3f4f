"""Reads one lab.toml."""

import math
import re
from pathlib import Path
from typing import get_args

from reducelab.base import formats
from reducelab.base.errors import UsageError
from reducelab.base.toml_table import Table
from reducelab.model.finding import Severity
from reducelab.model.lab import GATE_GROUP, CaseGroup, Lab, SpeedLimit
from reducelab.model.libraries import LIBRARIES
from reducelab.model.problem import MAX_N, Element, Pattern, Reduction, Shape

TYPES: tuple[Element, ...] = get_args(Element)
OPERATIONS: tuple[Reduction, ...] = get_args(Reduction)
SHAPES: tuple[Shape, ...] = get_args(Shape)
INPUTS: tuple[Pattern, ...] = ("mixed", "positive", "negative", "rounding")
_MARKED_PARTS = ("results", "safety", "technique")
_MAX_HINTS = 3


def load_lab(folder: Path) -> Lab:
    folder = folder.absolute()
    if not re.fullmatch(r"[0-9]{2,}-[\w-]+", folder.name):
        raise UsageError(f"A lab's folder is named like 17-dot-product, and {folder} is not.")
    table = Table.load(folder / "lab.toml", formats.LAB_FILE)
    groups = _all_groups(table)
    goals = (*_MARKED_PARTS, *(group.name for group in groups))
    point = table.choices("point", goals, ["technique"])
    rules = table.get_list("technique", dict)
    lab = Lab(
        folder=folder,
        title=table.get("title", str),
        type=table.choice("type", TYPES),
        operation=table.choice("operation", OPERATIONS, "sum"),
        shape=table.choice("shape", SHAPES, "plain"),
        point=point,
        starter_fails=table.choices("starter_fails", goals, point),
        starter_findings=table.get_list("starter_findings", str),
        teaches=table.choices("teaches", [str(rule.get("rule")) for rule in rules]),
        libraries=table.choices("libraries", LIBRARIES),
        bandwidth=table.choice("bandwidth", ("solution", "cub", "none"), "solution"),
        speed_limit=_speed_limit(table),
        reproducible=table.get("reproducible", bool, False),
        capped_grid=table.get("capped_grid", bool, False),
        groups=groups,
        technique=rules,
        hints=_hints(table.table("hints")),
    )
    table.finish()
    if lab.shape != "plain" and lab.operation != "sum":
        table.fail("operation", f"must be sum when the shape is {lab.shape}")
    if lab.shape == "rows" and lab.type != "float":
        table.fail("type", "must be float when the shape is rows")
    if lab.has_rounding_inputs and not lab.problem.can_round:
        table.fail("cases", "has rounding inputs, which are for a plain sum of floats or doubles")
    return lab


def _speed_limit(lab: Table) -> SpeedLimit | None:
    table = lab.table("speed_limit")
    if "speed_limit" not in lab.values:
        return None
    if lab.get("format", int, 1) == 1:
        lab.fail("speed_limit", "needs `format = 2`")
    severities: tuple[Severity, ...] = get_args(Severity)
    limit = SpeedLimit(table.get("times", float), table.choice("severity", severities, "error"))
    table.finish()
    if not 1 < limit.times < math.inf:
        table.fail("times", "must be above 1")
    return limit


def _all_groups(table: Table) -> tuple[CaseGroup, ...]:
    tables = table.tables("cases")
    if table.get("standard_cases", bool, True):
        standard = Table.load(Path(__file__).with_name("standard_cases.toml"), formats.LAB_FILE)
        tables = standard.tables("cases") + tables
    groups = {group.name: group for group in map(_group, tables)}
    if GATE_GROUP not in groups or not groups[GATE_GROUP].sizes:
        table.fail("cases", f"needs a group named {GATE_GROUP}, with sizes")
    return tuple(groups.values())


def _group(table: Table) -> CaseGroup:
    group = CaseGroup(
        name=table.get("name", str),
        sizes=_sizes(table, "sizes"),
        gpu_sizes=_sizes(table, "gpu_sizes"),
        inputs=table.choices("inputs", INPUTS, ["mixed"]),
        drawn_from=_sizes(table, "drawn_from"),
    )
    table.finish()
    if group.name in _MARKED_PARTS:
        table.fail("name", "is the name of a part of the score")
    if len(group.drawn_from) not in (0, 2):
        table.fail("drawn_from", "must be two sizes, the ends of a range")
    if not group.sizes or not group.inputs:
        table.fail("inputs" if group.sizes else "sizes", "needs at least one entry")
    return group


def _sizes(table: Table, key: str) -> tuple[int, ...]:
    sizes = table.get_list(key, int)
    if any(not 0 <= n <= MAX_N for n in sizes):
        table.fail(key, f"must lie between 0 and {MAX_N}")
    return sizes


def _hints(table: Table) -> dict[str, tuple[str, ...]]:
    hints = {key: table.get_list(key, str) for key in table.values}
    for key, texts in hints.items():
        if not 1 <= len(texts) <= _MAX_HINTS:
            table.fail(key, f"must have from 1 to {_MAX_HINTS} hints")
    return hints
