"""Runs the C judge on a built submission, and reads what it reports. See docs/judge.md."""

from reducelab.judge.building import (
    compile_flags,
    link_arguments,
    missing_cuda_calls,
    plain_build_flags,
)
from reducelab.judge.job import SCHEDULES, Case, Judge, JudgeError, Problem
from reducelab.judge.report import (
    Answer,
    Call,
    CaseResult,
    Counters,
    Finding,
    LabReport,
    Launch,
    LineCounters,
    Operation,
    RunReport,
    Site,
    Trace,
    TraceEvent,
    Unsupported,
)
from reducelab.judge.running import judge_lab, run_program

__all__ = [
    "SCHEDULES",
    "Answer",
    "Call",
    "Case",
    "CaseResult",
    "Counters",
    "Finding",
    "Judge",
    "JudgeError",
    "LabReport",
    "Launch",
    "LineCounters",
    "Operation",
    "Problem",
    "RunReport",
    "Site",
    "Trace",
    "TraceEvent",
    "Unsupported",
    "compile_flags",
    "judge_lab",
    "link_arguments",
    "missing_cuda_calls",
    "plain_build_flags",
    "run_program",
]
