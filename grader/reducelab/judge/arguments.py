"""The judge's command line."""

from collections.abc import Sequence
from itertools import takewhile

from reducelab import limits
from reducelab.judge.job import Case, Problem, Schedule


def problem_arguments(problem: Problem) -> list[str]:
    element = problem.element.replace(" ", "-")
    return [f"--type={element}", f"--operation={problem.operation}", f"--shape={problem.shape}"]


def simulator_arguments(seed: int, schedule: Schedule, multiprocessors: int) -> list[str]:
    return [
        f"--seed={seed % 2**64}",
        f"--schedule={schedule}",
        f"--multiprocessors={multiprocessors}",
    ]


def limit_arguments(host_time: limits.Limit) -> list[str]:
    return [
        f"--host-time={host_time.value}",
        f"--host-memory={limits.HOST_MEMORY.value}",
        f"--output={limits.OUTPUT.value}",
        f"--operations={limits.CALL_OPERATIONS.value}",
        f"--device-memory={limits.DEVICE_MEMORY.value}",
        f"--instructions={limits.INSTRUCTIONS.value}",
    ]


def _case_argument(case: Case) -> str:
    options = [f"n={case.n}", f"pattern={case.pattern}", f"calls={case.calls}"]
    options += [f"weights={case.weights}", f"same-input={case.same_input:d}"]
    options += [f"by-line={case.by_line:d}"]
    if case.trace_block is not None:
        options.append(f"trace={case.trace_block}")
    return "--case=" + ",".join(options)


def process_arguments(cases: Sequence[Case], seed: int) -> list[str]:
    """The arguments for as many of the first cases as can share one process and device."""
    first = cases[0]

    def fits(case: Case) -> bool:
        same_device = (case.schedule, case.multiprocessors)
        return case.dry == first.dry and same_device == (first.schedule, first.multiprocessors)

    arguments = simulator_arguments(seed, first.schedule, first.multiprocessors)
    arguments += ["--dry"] if first.dry else []
    return arguments + [_case_argument(case) for case in takewhile(fits, cases)]
