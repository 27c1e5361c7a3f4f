"""The published figures are the saved measurements."""

from reducelab.base import paths


def test_pages_are_up_to_date(monkeypatch):
    monkeypatch.syspath_prepend(paths.ROOT / "grader/tools/benchmarks")
    from gpu.page import filled, pages

    assert paths.DOCS / "performance.md" in pages()
    for page in pages():
        assert filled(page) == page.read_text(encoding="utf-8"), "run `make performance-page`"
