"""The tree's signs, and the key that names them. Each has a shape of its own, not just a colour."""

from reducelab.views.pictures.svg import MARGIN, Canvas, text_width

_MEANINGS = {
    "busy": "works",
    "idle": "idle lane",
    "spare": "result unused",
    "read": "reads from above",
    "arrow": "global load or store",
    "barrier": "block barrier",
    "warp-barrier": "warp barrier",
    "conflict": "bank conflict",
    "flag": "named in a finding",
    "cross": "lost: never reaches the result",
}
_SIGN_WIDTH, _GAP, _LINE_HEIGHT = 20, 10, 20


def draw_pointer(canvas: Canvas, style: str, x: float, y: float, half_width: float) -> None:
    """A triangle whose tip is at (x, y): flat for a load or store, and tall for a finding."""
    height = 11 if style == "flag" else 5
    canvas.shape(style, x, y, f"l{-half_width:g} {-height}h{2 * half_width:g}z")


def draw_cross(canvas: Canvas, x: float, y: float) -> None:
    canvas.shape("cross", x - 4, y - 4, "l8 8m0-8l-8 8")


def draw_legend(canvas: Canvas, top: float) -> None:
    """Names the signs that the picture uses, and ends the picture below them."""
    x, y = float(MARGIN), top
    for style, meaning in _MEANINGS.items():
        if style not in canvas.paths:
            continue
        width = _SIGN_WIDTH + text_width(meaning)
        if x + width > min(canvas.width, 900):
            x, y = MARGIN, y + _LINE_HEIGHT
        _draw_sign(canvas, style, x + 7, y)
        canvas.text("soft", x + _SIGN_WIDTH, y + 4, meaning)
        x += width + _GAP
    canvas.height = y + _LINE_HEIGHT


def _draw_sign(canvas: Canvas, style: str, x: float, y: float) -> None:
    if style == "cross":
        draw_cross(canvas, x, y)
    elif style in ("arrow", "flag"):
        draw_pointer(canvas, style, x, y + (5 if style == "flag" else 3), 4)
    elif style == "read":
        canvas.line(style, x + 6, y - 6, x - 6, y + 6)
    elif style.endswith("barrier"):
        canvas.line(style, x - 7, y, x + 7, y)
    else:
        height = 4 if style == "idle" else 12
        canvas.box(style, x - 5, y - height / 2, 10, height)
