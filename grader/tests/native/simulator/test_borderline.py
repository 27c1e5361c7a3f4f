"""Programs just either side of a check."""

from pathlib import Path

import pytest

PROGRAM = Path(__file__).parent / "programs" / "borderline.cu"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("short-list", {("uninitialized-read", "warning")}),
        ("padded", {("uninitialized-read", "warning")}),
        ("unset-member", {("uninitialized-read", "error")}),
        ("unset-slot", {("uninitialized-read", "error")}),
        ("last-bin", set()),
        ("one-past", {("out-of-bounds", "error")}),
        ("swap-once", {("global-race", "error")}),
    ],
)
def test_findings(reducelab, name, expected):
    findings = reducelab("run", PROGRAM, "--json", "--", name).json["findings"]
    assert {(finding["kind"], finding["severity"]) for finding in findings} == expected


def test_printf_takes_widths_from_its_arguments(reducelab):
    printed = reducelab("run", PROGRAM, "--json", "--", "stars").json["stdout"]
    assert printed == "[   7] [8  ] [0.50] [ab ] [00009] 99"
