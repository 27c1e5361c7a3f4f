"""Finds broken links the way a reader would: in the rendered page."""

import html
import re
from urllib.parse import unquote

import markdown


def rendered(page):
    return markdown.markdown(page.read_text(), extensions=["tables", "fenced_code"])


def anchors(page):
    """As code-hosting sites name a page's headings."""
    headings = re.findall(r"<h[1-6]>(.*?)</h[1-6]>", rendered(page))
    plain = (html.unescape(re.sub(r"<[^>]+>", "", heading)) for heading in headings)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in plain}


def broken_links(page, within):
    addresses = re.findall(r'<(?:a|img)\b[^>]*\b(?:href|src)="([^"]*)"', rendered(page))
    local = (each for each in addresses if not re.match(r"[a-z]+:", each))
    return [address for address in local if not _resolves(address, page, within)]


def _resolves(address, page, within):
    path, _, anchor = unquote(address).partition("#")
    target = (page.parent / path).resolve() if path else page
    if not (target.exists() and target.is_relative_to(within)):
        return False
    return not anchor or target.suffix != ".md" or anchor in anchors(target)
