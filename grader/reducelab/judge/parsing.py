"""Turns the judge's JSON into the report's classes."""

from dataclasses import fields
from typing import Any

from reducelab.judge.job import Case
from reducelab.judge.report import (
    Answer,
    Call,
    CaseResult,
    Counters,
    Finding,
    Launch,
    LineCounters,
    Operation,
    Site,
    Trace,
    TraceEvent,
)

Json = dict[str, Any]


def _known(kind: type, data: Json, **parsed: object) -> Json:
    """The keys of `data` that are fields of `kind`. Null leaves a field at its default."""
    values = {each.name: data.get(each.name) for each in fields(kind)} | parsed
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in values.items()
        if value is not None
    }


def parse_finding(data: Json) -> Finding:
    sites = [Site(**_known(Site, site)) for site in data.get("sites", ())]
    return Finding(**_known(Finding, data, sites=sites))


def _parse_trace(data: Json) -> Trace:
    events = tuple(TraceEvent(**_known(TraceEvent, event)) for event in data["events"])
    return Trace(data["block"], data["truncated"], events)


def parse_launch(data: Json) -> Launch:
    lines = [
        LineCounters(line["file"], line["line"], Counters(line["counters"]))
        for line in data.get("lines", ())
    ]
    parsed = {
        "counters": Counters(data.get("counters", {})),
        "lines": lines,
        "trace": _parse_trace(data["trace"]) if data.get("trace") else None,
    }
    return Launch(**_known(Launch, data, **parsed))


def _parse_operation(data: Json) -> Operation:
    launch = data.get("simulated") or data.get("launch")
    return Operation(**_known(Operation, data, launch=launch and parse_launch(launch)))


def parse_answer(data: Json) -> Answer:
    number = float if data["real"] else int
    values = {name: number(data[name]) for name in ("expected", "actual")}
    return Answer(**_known(Answer, data, **values))


def _parse_call(data: Json) -> Call:
    answer = parse_answer(data["answer"]) if "answer" in data else None
    return Call(tuple(map(_parse_operation, data["operations"])), answer)


def parse_case(case: Case, data: Json) -> CaseResult:
    return CaseResult(case, data["status"], tuple(map(_parse_call, data["calls"])))
