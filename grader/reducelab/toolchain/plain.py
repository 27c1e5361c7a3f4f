"""Builds a lab's file with NVIDIA's own runtime, for NVIDIA's own tools."""

import json
import shutil
from pathlib import Path

from reducelab import judge, paths
from reducelab.lab import Lab
from reducelab.toolchain.building import BuildError, built_lab, problem_of
from reducelab.toolchain.compiler import run_tool
from reducelab.toolchain.diagnostics import read_errors
from reducelab.toolchain.discovery import find_toolchain
from reducelab.toolchain.source import Source
from reducelab.toolchain.workspace import copy_name, header_link, workspace


def build_plain(lab: Lab, source: Source, architecture: int, out: Path, *, debug: bool) -> None:
    with built_lab(lab, source):
        pass  # so that a mistake gets the message that `check` gives
    toolchain = find_toolchain()
    # The tools show source lines, so the line tables name the real file, not its copy.
    text = f"#line 1 {json.dumps(str(source.path.resolve()), ensure_ascii=False)}\n{source.text}"
    linked = [paths.COMMON, paths.judge().parent, toolchain.root / "lib"]
    common, runtime, libraries = map(header_link, range(len(linked)))
    flags = judge.plain_build_arguments(common, runtime, problem_of(lab))
    if debug:
        flags = ["-G", "-g", *(flag for flag in flags if flag != "-lineinfo")]
    # NVIDIA's wheels keep the runtime in lib, where their nvcc does not look.
    flags += [f"-L{libraries}", f"-arch=sm_{architecture}", "-o", "program"]
    with workspace(source.name, text, linked) as folder:
        run = run_tool([toolchain.nvcc, copy_name(source.name), *flags], folder, trusted=True)
        if run.returncode:
            raise BuildError(source, *read_errors(run.output, source))
        out.unlink(missing_ok=True)  # writing into a program that is running would fail
        shutil.copy(folder / "program", out)
