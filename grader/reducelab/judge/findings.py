"""Gives the judge's findings their host lines, and joins them with the simulator's."""

import re
import subprocess
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from reducelab.judge.parsing import Json, parse_finding, plain_name
from reducelab.judge.report import Finding, Site, Unsupported

_ADDR2LINE_SECONDS = 20


def _host_sites(program: Path, toolkit_dir: Path | None, addresses: list[int]) -> tuple[Site, ...]:
    """The innermost of the student's lines in a call stack, if the program's tables tell."""
    if not addresses:
        return ()
    command = ["addr2line", "--inlines", "-e", str(program), *map(hex, addresses)]
    try:
        done = subprocess.run(command, capture_output=True, timeout=_ADDR2LINE_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ()
    libraries = [Path("/usr/include"), *([toolkit_dir.resolve()] if toolkit_dir else [])]
    for file, line in re.findall(r"^(.+):([1-9]\d*)", done.stdout.decode(errors="replace"), re.M):
        in_library = any(Path(file).resolve().is_relative_to(each) for each in libraries)
        if not in_library and not file.endswith((".stub.c", "/entry.cuh", "??")):
            return (Site(file, int(line)),)
    return ()


def _host_finding(data: Json, program: Path, toolkit_dir: Path | None) -> Finding:
    sites = _host_sites(program, toolkit_dir, data["stack"])
    kernel = data["symbol"] and plain_name(data["symbol"])
    return replace(parse_finding(data), sites=sites, kernel=kernel)


def _place_refused_launch(simulated: list[Finding], refusal: Finding) -> bool:
    """The simulator knows why it refused a launch, and the judge knows where it was made."""
    for index, finding in enumerate(simulated):
        unplaced = finding.kind == "launch-error" and not finding.sites
        if unplaced and finding.kernel in (refusal.kernel, None):
            simulated[index] = replace(finding, sites=refusal.sites)
            return True
    return False


def read_findings(
    report: Json, program: Path, toolkit_dir: Path | None
) -> tuple[list[Finding], Unsupported | None]:
    """One process's findings, and what the grader could not judge in it."""
    simulated = [parse_finding(each) for each in report.get("simulator_findings", ())]
    explained = any(finding.severity == "error" for finding in simulated)
    unsupported = Unsupported(**report["unsupported"]) if report.get("unsupported") else None
    own = []
    for data in report["findings"]:
        finding = _host_finding(data, program, toolkit_dir)
        if finding.kind == "unsupported":
            place = [(site.file, site.line) for site in finding.sites] or [(None, None)]
            unsupported = unsupported or Unsupported(finding.message, *place[0])
        elif finding.kind == "launch-error" and _place_refused_launch(simulated, finding):
            continue
        elif not (data["from_device"] and explained):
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
