"""The Markdown pages: their links, their form, and that what they quote is true."""

import re
import xml.etree.ElementTree as ElementTree

import pytest
from student.links import broken_links

from figures.drawings import DRAWINGS
from figures.tables import with_fresh_tables
from reducelab.base import paths
from reducelab.model.catalog import all_labs, find_lab

PAGES = [
    *paths.ROOT.glob("*.md"),
    *(
        page
        for top in ("docs", "labs", "solutions", "grader", "common")
        for page in (paths.ROOT / top).rglob("*.md")
    ),
]
every_lab = pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)


def code_lines(text):
    return {line.strip() for line in text.splitlines()}


def quoted_code(page):
    return code_lines("".join(re.findall(r"```cuda\n(.*?)```", page.read_text(), re.DOTALL)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(paths.ROOT)))
def test_links_and_pictures_resolve(page):
    assert broken_links(page, paths.ROOT) == []


def test_the_link_check_notices_what_is_broken(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`\n\n[x](#a-b) [x](#c) ![x](no.svg) [x][y] [x](..)\n\n[y]: gone.md\n")
    assert broken_links(page, tmp_path) == ["#c", "no.svg", "gone.md", ".."]


@every_lab
def test_a_lesson_has_the_courses_form(lab):
    lesson = lab.lesson.read_text()
    assert re.findall(r"^## (.*)", lesson, re.MULTILINE) == [
        "Predict",
        "The picture",
        "The idea",
        "Your task",
        "What the numbers should do",
        "Two questions",
    ]
    assert lesson.count("<details>") == 2
    assert "docs/figures/" in lesson
    assert f"reducelab check {lab.number}" in lesson
    assert f"labs/{lab.name}/README.md" in (paths.DOCS / "course.md").read_text()


@every_lab
def test_a_lesson_does_not_print_its_solution(lab):
    added = code_lines(lab.solution.read_text()) - code_lines(lab.starter.read_text())
    assert {line for line in added & quoted_code(lab.lesson) if len(line) > 20} == set()


@every_lab
def test_a_walkthrough_quotes_the_solution_as_it_is(lab):
    walkthrough = (lab.solution_folder / "README.md").read_text()
    first_quote = re.search(r"```cuda\n(.*?)```", walkthrough, re.DOTALL)[1]
    assert code_lines(first_quote) <= code_lines(lab.solution.read_text())


def test_every_figure_is_generated_used_and_small():
    figures = {path.stem: path for path in (paths.DOCS / "figures").glob("*.svg")}
    text = "".join(page.read_text() for page in PAGES)
    assert set(figures) == set(DRAWINGS)
    for path in figures.values():
        assert f"figures/{path.name}" in text
        assert ElementTree.parse(path).getroot().get("aria-label")
        assert path.stat().st_size < 64 * 1024


# These counts are the same under every nvcc, unlike counts of instructions.
@pytest.mark.parametrize("number", ["02", "03", "08", "14"])
def test_a_lessons_counts_match_a_real_run(number):
    lab = find_lab(number)
    assert with_fresh_tables(lab) == lab.lesson.read_text(), "run `make figures`"


@pytest.mark.parametrize("name", ["03-banks", "09-lost", "16-orders"])
def test_a_figure_matches_a_real_run(name):
    stored = (paths.DOCS / "figures" / f"{name}.svg").read_text()
    assert DRAWINGS[name]() == stored, "run `make figures`"
