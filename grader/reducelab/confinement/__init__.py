"""Keeps the compiler away from files that are not the student's, and says which guards exist."""

from reducelab.confinement.guards import Guard, Isolation, probe_guards, require_isolation
from reducelab.confinement.tools import ToolLimits, ToolRun, run_confined

__all__ = [
    "Guard",
    "Isolation",
    "ToolLimits",
    "ToolRun",
    "probe_guards",
    "require_isolation",
    "run_confined",
]
