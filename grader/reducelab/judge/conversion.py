"""The one conversion from the judge's JSON to the model.

Here the compiler's paths become the user's file names, `argument_2` becomes the parameter's name,
and a host call stack becomes a line. Nothing downstream sees the judge's own spelling.
"""

import functools
import re
import shutil
from dataclasses import replace
from pathlib import Path

from reducelab.base.formats import Json
from reducelab.base.temporary import temporary_folder
from reducelab.judge.outcomes import Answer, Call, Case, CaseResult, Operation
from reducelab.model.finding import UNSUPPORTED, Finding, Site
from reducelab.model.launch import Launch, known_fields
from reducelab.model.prediction import Cost
from reducelab.model.source import Source
from reducelab.toolchain.building import Program
from reducelab.toolchain.confined import run_confined
from reducelab.toolchain.discovery import find_toolchain
from reducelab.toolchain.workspace import users_name

_DETAILS = ("pattern", "kernel", "case", "array", "offset")
_BESIDE_A_LAUNCH = ("skipped_blocks", "skipped_input_bytes", "predicted")
_NOT_THE_CODES_FAULT = "This is a limit of reducelab, and says nothing against the code."


def read_case(case: Case, data: Json, source: Source) -> CaseResult:
    calls = (
        Call(
            tuple(_operation(each, source) for each in call["operations"]),
            read_answer(call["answer"]) if "answer" in call else None,
            call["printf_calls"],
            call["bytes_copied_back"],
        )
        for call in data["calls"]
    )
    return CaseResult(case, data["status"], tuple(calls))


def read_answer(data: Json) -> Answer:
    number = float if data["real"] else int
    values = {name: number(data[name]) for name in ("expected", "actual")}
    return Answer(**known_fields(Answer, data, **values))


def read_launch(operation: Json, source: Source) -> Launch:
    data = operation.get("simulated") or operation["launch"]
    data |= {key: operation[key] for key in _BESIDE_A_LAUNCH if key in operation}
    events = data["trace"]["events"] if data.get("trace") else []
    for each in (*data.get("lines", ()), *events, *data.get("predicted", {}).get("lines", ())):
        each["file"] = users_name(each.get("file") or "", source.name)
    for event in events:
        event["array"] = _array_name(event.get("array"), data["kernel"], source)
    data["headers"] = [header.rpartition("/include/")[2] for header in data.get("headers", ())]
    return Launch.from_json(data)


def read_findings(report: Json, program: Program) -> tuple[list[Finding], Finding | None]:
    """One process's findings, and what the grader could not judge in it."""
    simulated = [_finding(each, program) for each in report.get("simulator_findings", ())]
    errors = {finding.kind for finding in simulated if finding.is_error}
    unsupported = None
    if beyond := report.get("unsupported"):
        sites = [beyond] if beyond.get("file") and beyond.get("line") else []
        unsupported = _finding({**beyond, "kind": UNSUPPORTED, "sites": sites}, program)
    own = []
    for data in report["findings"]:
        finding = _finding({**data, "sites": _host_sites(program.path, data["stack"])}, program)
        if finding.kind == UNSUPPORTED:
            unsupported = unsupported or finding
        elif finding.kind == "launch-error" and _place_refused_launch(simulated, finding):
            continue
        elif not _is_explained(finding, data["from_device"], errors):
            own.append(finding)
    if unsupported:
        unsupported = replace(unsupported, why=_NOT_THE_CODES_FAULT, count=1, details={})
    return simulated + own, unsupported


def _operation(data: Json, source: Source) -> Operation:
    launch = read_launch(data, source) if "launch" in data else None
    cost = data.get("predicted") and Cost.from_json(data["predicted"])
    return Operation(**known_fields(Operation, data, launch=launch, predicted=cost))


def _finding(data: Json, program: Program) -> Finding:
    source, message = program.source, data["message"]
    details = {key: data[key] for key in _DETAILS if data.get(key) is not None}
    if array := details.get("array"):
        details["array"] = _array_name(array, details.get("kernel"), source)
        message = message.replace(f"{array}[", f"{details['array']}[")
    sites = [
        Site.from_json({**site, "file": users_name(site["file"], source.name)})
        for site in data["sites"]
    ]
    return Finding(**known_fields(Finding, data, message=message, sites=sites, details=details))


@functools.lru_cache(maxsize=256)
def _array_name(array: str | None, kernel: str | None, source: Source) -> str | None:
    numbered = re.fullmatch(r"argument_(\d+)", array or "")
    return (numbered and kernel and source.parameter_name(kernel, int(numbered[1]) - 1)) or array


def _host_sites(program: Path, addresses: list[int]) -> list[Json]:
    """The innermost of the student's lines in a call stack, if the program's tables tell."""
    tool = shutil.which("addr2line")
    if not addresses or not tool:
        return []
    # The program is a stranger's, so the tool that parses it is confined.
    with temporary_folder("reducelab-lines-") as folder:
        command = [tool, "--inlines", "-e", str(program.absolute()), *map(hex, addresses)]
        places = run_confined(command, folder, read=[program]).output
    libraries = [Path("/usr/include"), find_toolchain().root]
    for file, line in re.findall(r"^(.+):([1-9]\d*)", places, re.M):
        in_library = any(Path(file).resolve().is_relative_to(each) for each in libraries)
        if not in_library and not file.endswith((".stub.c", "/entry.cuh", "??")):
            return [{"file": file, "line": int(line)}]
    return []


def _place_refused_launch(simulated: list[Finding], refusal: Finding) -> bool:
    """The simulator knows why it refused a launch, and the judge knows where it was made."""
    kernel = refusal.details.get("kernel")
    for index, finding in enumerate(simulated):
        unplaced = finding.kind == "launch-error" and not finding.sites
        if unplaced and finding.details.get("kernel") in (kernel, None):
            simulated[index] = replace(finding, sites=refusal.sites)
            return True
    return False


def _is_explained(finding: Finding, from_device: bool, simulated_errors: set[str]) -> bool:
    """The judge sees only that a kernel faulted or changed the input. The simulator sees where."""
    if from_device:
        return bool(simulated_errors)
    return finding.kind == "forbidden" and not finding.sites and "forbidden" in simulated_errors
