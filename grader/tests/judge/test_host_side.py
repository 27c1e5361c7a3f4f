"""The checks of host code. In host_side.cu, each mistake's line ends in its scenario's name."""

import platform

import pytest

from reducelab.judge.running import RunOptions, run_program

PROGRAM = "host_side.cu"
ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs the trap flag")


@pytest.fixture
def run(whole_program):
    return lambda scenario: run_program(whole_program(PROGRAM), RunOptions([scenario], stdin=b""))


@pytest.mark.parametrize(
    ("scenario", "kinds"),
    [
        ("blocking-streams", ["stream-race"]),
        ("event-too-early", ["stream-race"]),
        ("copy-back-too-early", ["stream-race"]),
        ("free-too-early", ["stream-race"]),
        ("wrong-stream-awaited", ["host-race"]),
        ("managed-variable", ["host-race"]),
        ("last-of-many", ["host-race"]),
        ("saved-too-early", ["host-race"]),
        pytest.param("source-overwritten", ["host-race"], marks=ON_X86),
        pytest.param("after-a-neighbour", ["host-race"], marks=ON_X86),
        ("kernel-after-free", ["out-of-bounds"]),
        ("host-after-reset", ["crash"]),
        ("failed-allocation", ["out-of-bounds"]),
        ("failed-copy", ["uninitialized-read", "runtime-error"]),
        ("short-copy", ["uninitialized-read"]),
        ("destroyed-stream", ["runtime-error"]),
        ("unawaited-event", ["runtime-error"]),
    ],
)
def test_every_finding_names_the_host_line_to_blame(run, marked_line, scenario, kinds):
    findings = run(scenario).findings
    assert [finding.kind for finding in findings] == kinds
    for finding in findings:
        assert marked_line(PROGRAM, scenario) in [site.line for site in finding.sites], finding


@pytest.mark.parametrize("scenario", ["ordered-streams", "double-buffering", "polling", "probing"])
def test_a_correct_program_is_clean(run, scenario):
    report = run(scenario)
    assert (report.stdout, report.findings) == ("done\n", ())


def test_an_array_is_named_by_a_kernel_in_a_header(run):
    (race,) = run("kernel-in-a-header").findings
    assert (race.kind, race.details["array"]) == ("global-race", "totals")


def test_nvccs_warnings_are_reported_but_are_no_findings(run, marked_line):
    report = run("polling")
    (warning,) = report.to_json()["compiler_warnings"]
    assert "never_used" in warning["message"]
    assert warning["sites"][0]["line"] == marked_line(PROGRAM, "unused")
    assert report.verdict == 0
