"""Carries the judge's findings and launches over to the user: their file names, and JSON."""

from dataclasses import replace

from reducelab import judge
from reducelab.findings import Finding, Json, Site
from reducelab.toolchain.workspace import users_name

UNSUPPORTED = "unsupported"


def users_finding(found: judge.Finding, source_name: str) -> Finding:
    known = {key: value for key, value in vars(found).items() if value is not None}
    finding = Finding.from_json({**known, "sites": [vars(site) for site in found.sites]})
    return with_users_names(finding, source_name)


def with_users_names(finding: Finding, source_name: str) -> Finding:
    sites = (replace(site, file=users_name(site.file, source_name)) for site in finding.sites)
    return replace(finding, sites=tuple(sites))


def unjudged_finding(unsupported: judge.Unsupported, source_name: str) -> Finding:
    file, line = unsupported.file, unsupported.line
    sites = (Site(users_name(file, source_name), line),) if file and line else ()
    why = "This is a limit of reducelab, and says nothing against the code."
    return Finding(UNSUPPORTED, unsupported.message, sites, why)


def launch_json(launch: judge.Launch, source_name: str) -> Json:
    """The launch as docs/simulator-report.md describes it."""

    def located(each: judge.LineCounters | judge.TraceEvent) -> Json:
        return {**vars(each), "file": users_name(each.file, source_name)}

    data = {key: value for key, value in vars(launch).items() if key not in ("lines", "trace")}
    data["headers"] = [header.rpartition("/include/")[2] for header in launch.headers]
    if launch.lines:
        data["lines"] = list(map(located, launch.lines))
    if launch.trace:
        data["trace"] = {**vars(launch.trace), "events": list(map(located, launch.trace.events))}
    return data
