"""Beginners' bugs from public reports, many of them on the host's side, and their fixed twins.

The kinds and lines are model-labelled. A finding must name a line that ends in `// blame`, and
the one that ends in `// host`. All the cases are built as one program, to compile CUB only once.
"""

import csv
import re
from pathlib import Path

import pytest

from reducelab.judge.running import RunOptions, run_program
from reducelab.model.source import Source
from reducelab.toolchain.building import built_program

FOLDER = Path(__file__).parent / "programs" / "beginner-bugs"
with (FOLDER / "cases.tsv").open(encoding="utf-8") as table:
    CASES = [pytest.param(row, id=row["name"]) for row in csv.DictReader(table, delimiter="\t")]


def all_in_one(files):
    """Each file goes in a namespace of its own, and the first argument chooses whose main runs."""
    text = "".join(file.read_text() for file in files)
    lines = sorted({"#include <cstring>", *re.findall(r"^#include <.*>", text, re.M)})
    lines += [f'namespace case{i} {{\n#include "{file.name}"\n}}' for i, file in enumerate(files)]
    lines.append("int main(int, char **argv) {")
    lines += [
        f'if (!strcmp(argv[1], "{file.name}")) return case{i}::main();'
        for i, file in enumerate(files)
    ]
    return "\n".join([*lines, "return 1; }"])


@pytest.fixture(scope="module")
def run():
    text = all_in_one(sorted(FOLDER.glob("*.cu")))
    with built_program(Source(FOLDER / "all.cu", text.encode())) as program:
        yield lambda name, seed=1: run_program(program, RunOptions([name], seed, stdin=b""))


def marked(name, mark):
    lines = (FOLDER / name).read_text().splitlines()
    return {(name, number) for number, text in enumerate(lines, 1) if text.endswith(f"// {mark}")}


def is_right(report):
    result, expected = re.search(r"result=(\S+) expected=(\S+)", report.stdout).groups()
    return result == expected


@pytest.mark.parametrize("case", CASES)
def test_a_bug_is_found_under_every_seed(run, case):
    name = f"{case['name']}.bug.cu"
    if case["kind"] == "wrong-result":
        report = run(name)
        assert (report.findings, is_right(report)) == ((), False)
        return
    for seed in range(1, 6):
        findings = run(name, seed).findings
        named = [
            {(site.file, site.line) for site in each.sites}
            for each in findings
            if each.kind in case["kind"].split("|") and each.severity in case["severity"].split("|")
        ]
        assert any(
            lines & marked(name, "blame") and lines >= marked(name, "host") for lines in named
        ), findings


@pytest.mark.parametrize("case", CASES)
def test_its_twin_is_clean(run, case):
    report = run(f"{case['name']}.ok.cu")
    assert (report.findings, is_right(report)) == ((), True)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("sizes-given-in-elements", "did you leave out the sizeof?"),
        ("offset-overflows-int", "overflows a 32-bit int"),
        ("struct-passed-by-reference", "Pass the argument by value"),
        ("block-narrower-than-a-warp", "Round the block up"),
        ("copy-direction-reversed", "cudaMemcpyDeviceToHost"),
    ],
)
def test_the_advice_fits_the_cause(run, name, advice):
    assert advice in run(f"{name}.bug.cu").findings[0].why
