"""Runs nvcc on one file, unless the cache has its answer."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reducelab import cache, limits, paths
from reducelab.confinement import ToolRun, run_confined
from reducelab.errors import GraderError, UsageError
from reducelab.toolchain.discovery import find_toolchain
from reducelab.toolchain.source import Source
from reducelab.toolchain.workspace import copy_name

OBJECT = "code.o"
_DEPENDENCIES = "code.d"
_KILLED = re.compile(r"^(nvcc error|gcc|g\+\+) *: .*(signal 9|Killed signal).*", re.M)
_DISK_FULL = re.compile(r".*(No space left on device|Disk quota exceeded).*")
_BROKEN_TOOLCHAIN = re.compile(r".*(nvcc fatal|unsupported (GNU|clang) version|cannot execute).*")


@dataclass(frozen=True)
class Compiled:
    code: bytes  # empty if nvcc refused the file
    messages: str


def run_tool(command: Sequence[str | Path], folder: Path, *, trusted: bool) -> ToolRun:
    """A stranger's code is built with nothing to read but the toolchain and the runtime."""
    readable = [paths.COMMON, paths.judge().parent, *find_toolchain().folders]
    run = run_confined(command, folder, read=None if trusted else readable)
    if run.returncode and (trouble := _KILLED.search(run.output)):
        raise GraderError(f"This machine could not finish the build: {trouble[0]}")
    return run


def compile_object(
    source: Source, flags: Sequence[str], folder: Path, *, trusted: bool, cached: bool
) -> Compiled | limits.Limit:
    """Leaves OBJECT in the workspace `folder`. Answers with the limit that nvcc passed, if any."""
    toolchain = find_toolchain()
    command = [str(toolchain.nvcc), *flags, "-c", copy_name(source.name), "-o", OBJECT]
    common = sorted((file.name, _digest(file)) for file in paths.COMMON.glob("*.*h"))
    key = cache.make_key("object", command, source.text, trusted, common, toolchain.identity)
    if cached and (compiled := _recall(key, folder)):
        (folder / OBJECT).write_bytes(compiled.code)
        return compiled
    # Only a trusted program has headers of its own, or may name files for us to open.
    listing = ["-MMD", "-MF", _DEPENDENCIES] if trusted else []
    run = run_tool([*command, *listing], folder, trusted=trusted)
    if run.exceeded:
        return run.exceeded
    if run.returncode:
        _raise_if_machine_is_at_fault(run.output, flags, folder)
        return Compiled(b"", run.output)
    compiled = Compiled((folder / OBJECT).read_bytes(), run.output)
    if cached:
        _remember(key, compiled, _own_headers(folder) if trusted else {})
    return compiled


def _raise_if_machine_is_at_fault(output: str, flags: Sequence[str], folder: Path) -> None:
    """A file can make nvcc print anything, so an empty one must fail in the same way."""
    if not (_DISK_FULL.search(output) or _BROKEN_TOOLCHAIN.search(output)):
        return
    (folder / "empty.cu").write_bytes(b"")
    said = run_tool([find_toolchain().nvcc, *flags, "-c", "empty.cu"], folder, trusted=False).output
    if full := _DISK_FULL.search(said):
        raise GraderError(f"This machine could not finish the build: {full[0]}")
    if broken := _BROKEN_TOOLCHAIN.search(said):
        raise UsageError(f"nvcc cannot work here: {broken[0].strip()}", "reducelab doctor")


def _own_headers(folder: Path) -> dict[str, str | None]:
    rule = (folder / _DEPENDENCIES).read_text("utf-8", "surrogateescape").partition(":")[2]
    names = [name.replace("\\ ", " ") for name in re.findall(r"(?:\\ |[^\s\\])+", rule)]
    toolkit = find_toolchain().root
    own = [name for name in names if not (folder / name).resolve().is_relative_to(toolkit)]
    return {name: _digest(folder / name) for name in own}


def _remember(key: str, compiled: Compiled, headers: dict[str, str | None]) -> None:
    if None not in headers.values():
        record = json.dumps({"headers": headers, "messages": compiled.messages})
        cache.store(key, record.encode() + b"\n" + compiled.code)


def _recall(key: str, folder: Path) -> Compiled | None:
    """An earlier object, if every header that went into it is as it was."""
    stored = cache.load(key)
    if stored is None:
        return None
    first_line, _, code = stored.partition(b"\n")
    record = json.loads(first_line)
    unchanged = all(_digest(folder / name) == digest for name, digest in record["headers"].items())
    return Compiled(code, record["messages"]) if unchanged else None


def _digest(file: Path) -> str | None:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
    except OSError:
        return None
