"""Pictures of the order in which blocks reach an atomic, under three seeds."""

from collections.abc import Callable
from functools import cache

from figures.runs import HERE
from reducelab.checking.programs import run_file
from reducelab.judge.running import RunOptions
from reducelab.views.pictures.svg import MARGIN, Canvas

_SEEDS = (1, 2, 3)
_LEFT, _PITCH, _ROW = 70, 66, 34


def draw_tickets() -> str:
    return _draw("ticket {}", lambda blocks, _: f"block {blocks[-1]} adds up the sums")


def draw_orders() -> str:
    return _draw("addition {}", lambda _, total: f"total = {total}")


@cache
def _printed(seed: int) -> list[str]:
    options = RunOptions(seed=seed)
    return run_file(HERE / "arrivals.cu", options).stdout.split()


def _draw(column_title: str, outcome: Callable[[list[str], str], str]) -> str:
    canvas = Canvas("The order in which eight blocks arrive, in three runs", 800, 146)
    for row, seed in enumerate(_SEEDS):
        *blocks, total = _printed(seed)
        y = 36 + row * _ROW
        canvas.text("soft", MARGIN, y + 16, f"run {row + 1}")
        for turn, block in enumerate(blocks):
            x = _LEFT + turn * _PITCH
            if row == 0:
                canvas.text("soft small middle", x + 30, 26, column_title.format(turn))
            canvas.box("busy", x, y, 60, 24)
            canvas.text("inverse middle", x + 30, y + 16, f"block {block}")
        canvas.text("strong", _LEFT + len(blocks) * _PITCH + 8, y + 16, outcome(blocks, total))
    return canvas.svg()
