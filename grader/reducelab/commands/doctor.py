"""reducelab doctor"""

import json
import sys
from dataclasses import asdict

import click

from reducelab.base import formats
from reducelab.base.errors import ExitCode
from reducelab.checking.health import Item, examine
from reducelab.commands import _shared as shared
from reducelab.views.terminal.style import show, show_blocks, styled, wrapped

_STYLES = {"ok": "good", "absent": "doubtful", "missing": "bad"}
_INDENT = " " * 21


@click.command(epilog="\b\nExample:\n  reducelab doctor")
@shared.json_option
def command(as_json: bool) -> None:
    """Say what this machine lacks, and how to get it."""
    items = []
    for item in examine():
        items.append(item)
        if not as_json:
            show(_lines(item))
    ready = all(item.status != "missing" for item in items)
    if as_json:
        answer = {"format": formats.JSON_OUTPUT, "ready": ready, "items": list(map(asdict, items))}
        click.echo(json.dumps(answer))
    else:
        no_gpu = any(item.name == "GPU" and item.status != "ok" for item in items)
        how = "Ready, on the simulator alone." if no_gpu else "Ready."
        verdict = how if ready else "Not ready: get what is missing, and run this again."
        show_blocks([[styled(verdict, "good" if ready else "bad")]])
    sys.exit(ExitCode.PASSED if ready else ExitCode.WRONG_USE)


def _lines(item: Item) -> list[str]:
    status = styled(f"{item.status:<9}", _STYLES[item.status])
    first, *rest = wrapped(item.detail, _INDENT)
    return [f"{item.name:<12}{status}{first.lstrip()}", *rest, *wrapped(item.remedy, _INDENT)]
