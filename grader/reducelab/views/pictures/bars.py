"""A bar chart whose bars carry their own numbers."""

from collections.abc import Mapping

from reducelab.views.pictures.svg import MARGIN, Canvas

_WIDTH, _ROW, _CODE_CHARACTER = 836, 24, 7.3


def draw_bars(title: str, amounts: Mapping[str, int]) -> str:
    canvas = Canvas(title, _WIDTH, 50 + len(amounts) * _ROW)
    canvas.text("strong", MARGIN, 24, title)
    left = 2 * MARGIN + max(map(len, amounts)) * _CODE_CHARACTER
    scale = (_WIDTH - left - 80) / max(amounts.values())
    for row, (label, amount) in enumerate(amounts.items()):
        y = 40 + row * _ROW
        canvas.text("code", MARGIN, y + 12, label)
        canvas.box("busy", left, y, amount * scale, 16)
        canvas.text("soft", left + amount * scale + 6, y + 12, f"{amount:,}")
    return canvas.svg()
