"""Runs nvcc on one file, unless the cache has its answer."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reducelab import cache, limits, paths
from reducelab.confinement import ToolRun, run_confined
from reducelab.errors import GraderError
from reducelab.toolchain.diagnostics import read_diagnostics
from reducelab.toolchain.discovery import cannot_work, find_toolchain
from reducelab.toolchain.source import Source
from reducelab.toolchain.targets import Target
from reducelab.toolchain.workspace import copy_name, workspace

OBJECT = "code.o"
_DEPENDENCIES = "code.d"
_EMPTY = "empty.cu"
_KILLED = re.compile(r"^(nvcc error|gcc|g\+\+) *: .*(signal 9|Killed signal).*", re.M)
_DISK_FULL = re.compile(r".*(No space left on device|Disk quota exceeded).*")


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
    source: Source,
    target: Target,
    flags: Sequence[str],
    folder: Path,
    *,
    trusted: bool,
    cached: bool,
) -> Compiled | limits.Limit:
    """Leaves OBJECT in the workspace `folder`. Answers with the limit that nvcc passed, if any."""
    toolchain = find_toolchain()
    command = [str(toolchain.nvcc), *target, *flags, "-c", copy_name(source.name), "-o", OBJECT]
    common = sorted((file.name, _digest(file)) for file in paths.COMMON.glob("*.*h"))
    key = cache.make_key("object", command, source.text, trusted, common, toolchain.identity)
    if cached and (compiled := _recall(key, folder)):
        (folder / OBJECT).write_bytes(compiled.code)
        return compiled
    # Only a trusted program has headers of its own, or may name files for us to open.
    listing = ["-MMD", "-MF", _DEPENDENCIES] if trusted else []
    run = run_tool([*command, *listing], folder, trusted=trusted)
    if run.returncode:
        if not _is_plainly_at_fault(source, run):
            _require_working_compiler(target, trusted)
        return run.exceeded or Compiled(b"", run.output)
    compiled = Compiled((folder / OBJECT).read_bytes(), run.output)
    if cached:
        _remember(key, compiled, _own_headers(folder) if trusted else {})
    return compiled


def _is_plainly_at_fault(source: Source, run: ToolRun) -> bool:
    """An error on one of its own lines shows that nvcc got through the toolkit's headers."""
    errors = read_diagnostics(run.output, source, "error")
    on_own_line = any(site.file == source.name for error in errors for site in error.sites)
    return on_own_line and not _DISK_FULL.search(run.output)


def _require_working_compiler(target: Target, trusted: bool) -> None:
    """A machine can fail in any words, and a file can make nvcc print any. An empty one cannot."""
    with workspace(_EMPTY, "", []) as folder:
        run = run_tool([find_toolchain().nvcc, *target, "-c", _EMPTY], folder, trusted=trusted)
    if full := _DISK_FULL.search(run.output):
        raise GraderError(f"This machine could not finish the build: {full[0]}")
    if run.returncode:
        raise cannot_work(run.returncode, run.output)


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
