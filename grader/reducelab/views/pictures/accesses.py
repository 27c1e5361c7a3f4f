"""Draws single memory accesses of one warp: by bank for shared memory, by sector for global."""

from collections import Counter
from collections.abc import Mapping

from reducelab.analysis.wording import counted
from reducelab.model.launch import TraceEvent
from reducelab.views.pictures.svg import MARGIN, Canvas

BANKS, WORD, SECTOR = 32, 4, 32
_PITCH, _CELL = 24, 17
_LEFT = MARGIN + 54
_WIDTH = _LEFT + BANKS * _PITCH + MARGIN
_SECTORS_ACROSS = 16


def draw_banks(accesses: Mapping[str, TraceEvent]) -> str:
    """A panel for each captioned access. A bank's words are stacked in the order of their turns."""
    canvas = Canvas("The words that one warp asks of each bank", _WIDTH, 8)
    for caption, event in accesses.items():
        words = sorted(_touched(event, WORD))
        turns = max(Counter(word % BANKS for word in words).values())
        top = canvas.height + 44
        canvas.text("strong", MARGIN, top - 26, f"{caption}: {counted(turns, 'wavefront')}")
        _draw_bank_grid(canvas, top, turns)
        queues: Counter[int] = Counter()
        for word in words:
            bank = word % BANKS
            x, y, waits = _LEFT + bank * _PITCH, top + queues[bank] * (_CELL + 2), queues[bank] > 0
            canvas.box("queued" if waits else "busy", x + 1, y, _PITCH - 2, _CELL)
            style = "small middle" if waits else "inverse small middle"
            canvas.text(style, x + _PITCH / 2, y + 12, str(word))
            queues[bank] += 1
        canvas.height = top + turns * (_CELL + 2) + 8
    _finish(canvas, "Each box is a word, with its index. Boxes below the first row had to wait.")
    return canvas.svg()


def _draw_bank_grid(canvas: Canvas, top: float, turns: int) -> None:
    canvas.text("soft", MARGIN, top - 6, "bank")
    for turn in range(turns):
        canvas.text("soft", MARGIN, top + turn * (_CELL + 2) + 13, f"turn {turn + 1}")
    for bank in range(BANKS):
        x = _LEFT + bank * _PITCH
        canvas.text("soft small middle", x + _PITCH / 2, top - 6, str(bank))
        canvas.box("band", x + 1, top, _PITCH - 2, turns * (_CELL + 2) - 2)


def draw_sectors(accesses: Mapping[str, TraceEvent]) -> str:
    """A panel for each captioned access, with the sectors that it fetches and the words it uses."""
    canvas = Canvas("The sectors that one load of a warp fetches", _WIDTH, 8)
    pitch = (_WIDTH - 2 * MARGIN) / _SECTORS_ACROSS
    word_width = (pitch - 6) * WORD / SECTOR
    for caption, event in accesses.items():
        words, sectors = _touched(event, WORD), sorted(_touched(event, SECTOR))
        top = canvas.height + 28
        summary = f"{counted(len(sectors), 'sector')} fetched for {len(words) * WORD} bytes"
        canvas.text("strong", MARGIN, top - 10, f"{caption}: {summary}")
        for index, sector in enumerate(sectors):
            row, column = divmod(index, _SECTORS_ACROSS)
            x, y = MARGIN + column * pitch, top + row * (_CELL + 8)
            canvas.box("spare", x, y, pitch - 5, _CELL + 2)
            for word in range(SECTOR // WORD):
                if sector * SECTOR // WORD + word in words:
                    canvas.box("busy", x + 1 + word * word_width, y + 1, word_width - 1, _CELL)
            canvas.height = y + _CELL + 12
    _finish(canvas, "Each frame is a 32-byte sector. Each bar in it is an int that a lane wanted.")
    return canvas.svg()


def _touched(event: TraceEvent, unit: int) -> set[int]:
    return {(offset + at) // unit for offset in event.offsets for at in range(0, event.size, WORD)}


def _finish(canvas: Canvas, note: str) -> None:
    canvas.text("soft", MARGIN, canvas.height + 14, note)
    canvas.height += 28
