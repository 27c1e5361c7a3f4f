"""Builds and simulates a whole CUDA program."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from reducelab import FORMAT
from reducelab.argument_names import name_argument
from reducelab.errors import ExitCode
from reducelab.findings import Finding, Json
from reducelab.judge import run_program
from reducelab.judge.job import Schedule
from reducelab.reports import UNSUPPORTED, launch_json, unjudged_finding, users_finding
from reducelab.terminal.style import progress_line
from reducelab.toolchain.building import BuildError, MissingLibraryError, built_program, find_judge
from reducelab.toolchain.source import Source


@dataclass(frozen=True)
class RunOptions:
    includes: tuple[Path, ...]
    defines: tuple[str, ...]
    arguments: tuple[str, ...]
    seed: int
    schedule: Schedule
    by_line: bool
    echo: bool  # print the program's output as it comes


@dataclass(frozen=True)
class RunResult:
    exit_code: int | None = None  # the program's own; None if it never started
    stdout: str = ""
    stderr: str = ""
    findings: tuple[Finding, ...] = ()
    launches: tuple[Json, ...] = ()
    truncated: bool = False
    unjudged: Finding | None = None

    @property
    def verdict(self) -> ExitCode:
        if self.unjudged:
            return ExitCode.COULD_NOT_JUDGE
        clean = self.exit_code == 0 and not any(finding.is_error for finding in self.findings)
        return ExitCode.PASSED if clean else ExitCode.FELL_SHORT

    def to_json(self) -> Json:
        return {
            "format": FORMAT,
            **vars(self),
            "findings": [finding.to_json() for finding in self.findings],
            "unjudged": self.unjudged.to_json() if self.unjudged else None,
        }


def run_file(file: Path, options: RunOptions) -> RunResult:
    source = Source.read(file)
    try:
        with contextlib.ExitStack() as cleanup:
            with progress_line() as progress:
                progress(f"compiling {source.name}")
                building = built_program(source, options.includes, options.defines)
                program = cleanup.enter_context(building)
            return _simulate(program.path, source, options)
    except BuildError as error:
        return RunResult(findings=error.findings)
    except MissingLibraryError as error:
        return RunResult(unjudged=Finding(UNSUPPORTED, str(error)))


def _simulate(program: Path, source: Source, options: RunOptions) -> RunResult:
    name = source.name
    report = run_program(
        find_judge(),
        program,
        options.arguments,
        seed=options.seed,
        schedule=options.schedule,
        by_line=options.by_line,
        echo=options.echo,
    )
    return RunResult(
        exit_code=report.exit_code,
        stdout=report.stdout,
        stderr=report.stderr,
        findings=tuple(
            name_argument(users_finding(each, name), source) for each in report.findings
        ),
        launches=tuple(launch_json(launch, name) for launch in report.launches),
        truncated=report.truncated,
        unjudged=unjudged_finding(report.unsupported, name) if report.unsupported else None,
    )
