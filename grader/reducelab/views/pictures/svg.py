"""A small drawing surface. templates/pictures/ gives each style its look."""

from dataclasses import dataclass, field

from reducelab.views.pages import render_page

MARGIN = 14
_CHARACTER_WIDTH = 6.6  # generous for the 12-pixel text, whatever the reader's font


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    style: str


@dataclass
class Canvas:
    """Shapes of one style share one path, which keeps a picture of 1024 threads small."""

    description: str
    width: float
    height: float = 0
    paths: dict[str, list[str]] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)

    def shape(self, style: str, x: float, y: float, outline: str) -> None:
        """`outline` is SVG path data, relative to (x, y)."""
        self.paths.setdefault(style, []).append(f"M{_short(x)} {_short(y)}{outline}")

    def box(self, style: str, x: float, y: float, width: float, height: float) -> None:
        self.shape(style, x, y, f"h{_short(width)}v{_short(height)}h{_short(-width)}z")

    def line(self, style: str, x: float, y: float, to_x: float, to_y: float) -> None:
        self.shape(style, x, y, f"l{_short(to_x - x)} {_short(to_y - y)}")

    def text(self, style: str, x: float, y: float, text: str) -> None:
        self.labels.append(Label(round(x, 1), round(y, 1), text, style))

    def svg(self) -> str:
        return render_page("pictures/picture.svg", canvas=self)


def text_width(text: str) -> float:
    return len(text) * _CHARACTER_WIDTH


def _short(number: float) -> str:
    return f"{round(number, 1):g}"
