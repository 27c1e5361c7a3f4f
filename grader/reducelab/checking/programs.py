"""Builds and simulates a whole CUDA program."""

import contextlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from reducelab.judge.running import RunOptions, run_program
from reducelab.model.finding import UNSUPPORTED, Finding
from reducelab.model.options import Progress, no_progress
from reducelab.model.result import RunResult
from reducelab.model.source import Source
from reducelab.timing.predicting import target_for
from reducelab.toolchain import targets
from reducelab.toolchain.building import BuildError, MissingLibraryError, built_program


def run_file(
    file: Path,
    options: RunOptions,
    includes: Sequence[Path] = (),
    defines: Sequence[str] = (),
    while_compiling: AbstractContextManager[Progress] | None = None,
) -> RunResult:
    """`while_compiling` ends before the program starts to print."""
    source = Source.read(file)
    target = target_for(options.gpu) if options.gpu else targets.SIMULATOR
    try:
        with contextlib.ExitStack() as cleanup:
            with while_compiling or contextlib.nullcontext(no_progress) as progress:
                progress(f"compiling {source.name}")
                program = cleanup.enter_context(built_program(source, includes, defines, target))
            return run_program(program, options)
    except BuildError as error:
        return RunResult(findings=error.findings)
    except MissingLibraryError as error:
        return RunResult(unjudged=Finding(UNSUPPORTED, str(error)))
