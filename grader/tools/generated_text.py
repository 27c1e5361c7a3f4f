"""Markdown that tools write into pages: tables, and the marked regions that hold them."""

import re
from collections.abc import Mapping, Sequence

_REGION = re.compile(r"(<!-- ([\w-]+):begin -->\n).*?(<!-- \2:end -->)", re.S)


def markdown_table(table: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    heading, *rows = table
    rule = ["---" if place < text_columns else "---:" for place in range(len(heading))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *rows))


def with_regions(page: str, texts: Mapping[str, str]) -> str:
    """The page with these regions written afresh. Other regions are left alone."""

    def fill(region: re.Match[str]) -> str:
        return f"{region[1]}{texts[region[2]]}\n{region[3]}" if region[2] in texts else region[0]

    return _REGION.sub(fill, page)
