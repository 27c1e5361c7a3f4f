"""The compiler and linker arguments that make a submission fit the judge."""

import re
from pathlib import Path

from reducelab.judge.job import Problem

_ELEMENT_ALIASES = {"int": "Int", "long long": "LongLong", "float": "Float", "double": "Double"}
_UNDEFINED_CUDA_CALL = re.compile(
    r"undefined (?:reference to [`'‘]|symbol: )"
    r"((?:__cuda|cuda|cu(?:blas|rand|fft|sparse|solver|dnn)?|nvrtc|nccl)[A-Z]\w*)"
)


def _entry_flags(common_dir: Path, problem: Problem) -> list[str]:
    flags = ["-I", str(common_dir), "-include", "entry.cuh"]
    flags.append(f"-DREDUCELAB_ELEMENT={_ELEMENT_ALIASES[problem.element]}")
    if problem.operation == "dot":
        flags.append("-DREDUCELAB_DOT")
    elif problem.shape != "plain":
        flags.append(f"-DREDUCELAB_{problem.shape.upper()}")
    return flags


def compile_flags(common_dir: Path, problem: Problem | None) -> list[str]:
    """What `nvcc -c` needs besides the architecture. No problem means a whole program."""
    flags = ["-lineinfo", "-cudart", "none", "-DNVTX_DISABLE", "-Xcompiler", "-g1"]
    return flags + (_entry_flags(common_dir, problem) if problem else ["-I", str(common_dir)])


def link_arguments(runtime_dir: Path, compiled: Path, program: Path, *, lab: bool) -> list[str]:
    """Arguments for g++. A lab is static, so that it starts without opening a file."""
    runtime = str(runtime_dir / "libreducelab-runtime.a")
    if not lab:
        return ["-no-pie", str(compiled), runtime, "-pthread", "-ldl", "-o", str(program)]
    # The first definition wins, so a main() that a student left in for testing does no harm.
    main = ["-Wl,--allow-multiple-definition", str(runtime_dir / "lab_main.o")]
    return ["-static", *main, str(compiled), runtime, "-o", str(program)]


def plain_build_arguments(common_dir: Path, runtime_dir: Path, problem: Problem) -> list[str]:
    """What nvcc needs, besides the file and architecture, to make a lab an ordinary program."""
    name = f"-DREDUCELAB_OPERATION={problem.operation}"
    library = str(runtime_dir / "libreducelab-plain.a")
    return ["-lineinfo", *_entry_flags(common_dir, problem), name, library]


def missing_cuda_calls(linker_output: str) -> list[str]:
    """The CUDA library calls that a failed link lacked. Those are not the student's fault."""
    return sorted(set(_UNDEFINED_CUDA_CALL.findall(linker_output)))
