"""Gives the judge's findings their host lines, and joins them with the simulator's."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from reducelab.confinement import run_confined
from reducelab.judge.parsing import Json, parse_finding
from reducelab.judge.report import Finding, Site, Unsupported
from reducelab.temporary import temporary_folder


def _host_sites(program: Path, toolkit_dir: Path | None, addresses: list[int]) -> tuple[Site, ...]:
    """The innermost of the student's lines in a call stack, if the program's tables tell."""
    tool = shutil.which("addr2line")
    if not addresses or not tool:
        return ()
    # The program is a stranger's, so the tool that parses it is confined.
    with temporary_folder("reducelab-lines-") as folder:
        command = [tool, "--inlines", "-e", str(program.absolute()), *map(hex, addresses)]
        places = run_confined(command, folder, read=[program]).output
    libraries = [Path("/usr/include"), *([toolkit_dir.resolve()] if toolkit_dir else [])]
    for file, line in re.findall(r"^(.+):([1-9]\d*)", places, re.M):
        in_library = any(Path(file).resolve().is_relative_to(each) for each in libraries)
        if not in_library and not file.endswith((".stub.c", "/entry.cuh", "??")):
            return (Site(file, int(line)),)
    return ()


def _host_finding(data: Json, program: Path, toolkit_dir: Path | None) -> Finding:
    sites = _host_sites(program, toolkit_dir, data["stack"])
    return replace(parse_finding(data), sites=sites)


def _as_unsupported(finding: Finding) -> Unsupported:
    if not finding.sites:
        return Unsupported(finding.message)
    return Unsupported(finding.message, finding.sites[0].file, finding.sites[0].line)


def _place_refused_launch(simulated: list[Finding], refusal: Finding) -> bool:
    """The simulator knows why it refused a launch, and the judge knows where it was made."""
    for index, finding in enumerate(simulated):
        unplaced = finding.kind == "launch-error" and not finding.sites
        if unplaced and finding.kernel in (refusal.kernel, None):
            simulated[index] = replace(finding, sites=refusal.sites)
            return True
    return False


def _is_explained(finding: Finding, from_device: bool, simulated_errors: set[str]) -> bool:
    """The judge sees only that a kernel faulted or changed the input. The simulator sees where."""
    if from_device:
        return bool(simulated_errors)
    return finding.kind == "forbidden" and not finding.sites and "forbidden" in simulated_errors


def read_findings(
    report: Json, program: Path, toolkit_dir: Path | None
) -> tuple[list[Finding], Unsupported | None]:
    """One process's findings, and what the grader could not judge in it."""
    simulated = [parse_finding(each) for each in report.get("simulator_findings", ())]
    kinds = {finding.kind for finding in simulated if finding.severity == "error"}
    unsupported = Unsupported(**report["unsupported"]) if report.get("unsupported") else None
    own = []
    for data in report["findings"]:
        finding = _host_finding(data, program, toolkit_dir)
        if finding.kind == "unsupported":
            unsupported = unsupported or _as_unsupported(finding)
        elif finding.kind == "launch-error" and _place_refused_launch(simulated, finding):
            continue
        elif not _is_explained(finding, data["from_device"], kinds):
            own.append(finding)
    return simulated + own, unsupported


def merge_findings(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Reports each finding once, with a count, however many processes met it."""
    merged: dict[object, Finding] = {}
    for finding in findings:
        place = frozenset((site.file, site.line) for site in finding.sites) or finding.message
        key = (finding.kind, finding.severity, finding.pattern, place)
        first = merged.get(key)
        merged[key] = replace(first, count=first.count + finding.count) if first else finding
    return tuple(merged.values())
