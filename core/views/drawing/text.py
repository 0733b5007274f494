"""Words on a plot, and the room that they take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import east_asian_width

# Text, its size in pixels and whether it is bold → its width in pixels.
Measure = Callable[[str, float, bool], float]
LINE_HEIGHT = 1.35
_MAX_LETTERS = 200


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class Text:
    """At (x, y) is the middle of its height, and the share `anchor` of its width."""

    text: str
    x: float
    y: float
    size: float
    colour: str = "muted"
    anchor: float = 0.5
    bold: bool = False
    turn: float = 0  # degrees, clockwise
    # Paper to put behind it, where it covers marks.
    backing: Box | None = None


def estimated_width(text: str, size: float, bold: bool) -> float:
    """For a file, whose reader's font is not known. It errs on the wide side."""
    widths = (
        1.0 if east_asian_width(c) in "WF" else 0.32 if c in " .,:;ijlt()" else 0.58 if c.isascii() else 0.64
        for c in text
    )
    return sum(widths) * size * (1.08 if bold else 1)


def fitted(text: str, room: float, size: float, measure: Measure, bold: bool = False) -> str:
    """On one line, and cut with a mark if it is too long."""
    text = " ".join(text[: _MAX_LETTERS + 1].split())
    width = measure(text, size, bold)
    if width <= room and len(text) <= _MAX_LETTERS:
        return text
    kept = min(_MAX_LETTERS, int(len(text) * room / width))
    while kept > 1 and measure(text[:kept] + "…", size, bold) > room:
        kept -= 1
    return text[: max(1, kept)].rstrip() + "…"


def wrapped(text: str, room: float, size: float, measure: Measure) -> list[str]:
    """On two lines if one is too short."""
    lines = [text := text[:_MAX_LETTERS]] if text else []
    if text and measure(text, size, False) > room:
        middle = len(text) // 2
        spaces = [at for at, letter in enumerate(text) if letter == " "]
        cut = min(spaces, key=lambda at: abs(at - middle), default=middle)
        lines = [text[:cut], text[cut:]]
    return [fitted(line, room, size, measure) for line in lines]
