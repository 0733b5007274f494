"""A plot with axes, as SVG. Its colours are in the page's style sheet."""

import math
from collections.abc import Iterable
from html import escape

import numpy as np

from core import formatting
from core.table import Floats
from core.views.scenes import Axis, Line

WIDTH, HEIGHT = 480, 330
LEFT, RIGHT, TOP, BOTTOM = 76, WIDTH - 24, 10, HEIGHT - 44
ASPECT = (RIGHT - LEFT) / (BOTTOM - TOP)
# Classes differ in shape as well as in colour. Each path goes round the point that it follows.
MARKERS = (
    "m-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0",
    "m0-3.4l3.2 5.6h-6.4z",
    "m-2.4-2.4h4.8v4.8h-4.8z",
    "m0-3.4l3.4 3.4l-3.4 3.4l-3.4-3.4z",
    "m0 3.4l3.2-5.6h-6.4z",
)
# Pixels off the plot beyond which a browser would draw nothing sensible.
_FAR = 1e6


class Chart:
    def __init__(self, across: Axis, up: Axis, log_up: bool = False) -> None:
        """With `log_up`, that axis and all heights are logarithms to base 10."""
        self._across, self._up, self._log_up = across, up, log_up
        self._marks: list[str] = []

    def _pixels(self, xs: Floats, ys: Floats) -> Floats:
        return np.column_stack([_placed(xs, self._across, LEFT, RIGHT), _placed(ys, self._up, BOTTOM, TOP)])

    def line(self, line: Line, style: str) -> None:
        """NaN breaks the line. The style may fill it."""
        moves, pen = [], "M"
        for x, y in self._pixels(*line).tolist():
            if math.isnan(x + y):
                pen = "M"
            else:
                moves.append(f"{pen}{x:.1f} {y:.1f}")
                pen = "L"
        self._marks.append(f'<path class="{style}" d="{"".join(moves)}"/>')

    def outlines(self, pieces: Iterable[Floats], style: str) -> None:
        """Arrays of (x, y), as one shape."""
        gap = np.full((1, 2), np.nan)
        joined = np.concatenate([gap, *(part for piece in pieces for part in (piece, gap))])
        self.line((joined[:, 0], joined[:, 1]), style)

    def points(self, points: Line, style: str, marker: int = 0) -> None:
        shape, pixels = MARKERS[marker % len(MARKERS)], self._pixels(*points)
        moves = (f"M{x:.1f} {y:.1f}{shape}" for x, y in pixels[~np.isnan(pixels).any(axis=1)].tolist())
        self._marks.append(f'<path class="{style}" d="{"".join(moves)}"/>')

    def svg(self, description: str) -> str:
        parts = []
        for value, text in _ticks(self._across):
            x = _placed(np.array(value), self._across, LEFT, RIGHT)
            parts.append(f'<path class="grid" d="M{x:.1f} {TOP}V{BOTTOM}"/>')
            parts.append(_text(text, f'x="{x:.1f}" y="{BOTTOM + 16}" text-anchor="middle"'))
        for value, text in _power_ticks(self._up) if self._log_up else _ticks(self._up):
            y = _placed(np.array(value), self._up, BOTTOM, TOP)
            parts.append(f'<path class="grid" d="M{LEFT} {y:.1f}H{RIGHT}"/>')
            parts.append(_text(text, f'x="{LEFT - 5}" y="{y + 4:.1f}" text-anchor="end"'))
        box = f'x="{LEFT}" y="{TOP}" width="{RIGHT - LEFT}" height="{BOTTOM - TOP}"'
        title = 'class="axis" text-anchor="middle"'
        parts += [
            # An inner svg clips what it holds.
            f'<svg {box} viewBox="{LEFT} {TOP} {RIGHT - LEFT} {BOTTOM - TOP}">{"".join(self._marks)}</svg>',
            f'<rect class="frame" {box}/>',
            _text(self._across.label, f'{title} x="{(LEFT + RIGHT) / 2}" y="{HEIGHT - 8}"', 55),
            _text(self._up.label, f'{title} transform="translate(12 {(TOP + BOTTOM) / 2}) rotate(-90)"', 42),
        ]
        opening = f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(description)}">'
        return "\n".join([opening, *parts, "</svg>"])


def _placed(values: Floats, axis: Axis, start: int, end: int) -> Floats:
    with np.errstate(all="ignore"):
        return np.clip(start + (values - axis.low) / (axis.high - axis.low) * (end - start), -_FAR, _FAR)


def _text(text: str, attributes: str, most: int = 14) -> str:
    return f"<text {attributes}>{escape(text if len(text) <= most else text[: most - 1] + '…')}</text>"


def _round_values(low: float, high: float, most: int, least_gap: float = 0.0) -> tuple[list[float], float]:
    """Up to `most` multiples of 1, 2 or 5 times a power of ten, and the gap between them."""
    rough = max((high - low) / most, least_gap)
    if not 1e-300 < rough < 1e300:
        return [], 1.0
    unit = 10.0 ** math.floor(math.log10(rough))
    gap = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor >= rough)
    return [gap * count for count in range(math.ceil(low / gap), math.floor(high / gap) + 1)], gap


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    if axis.levels:
        return [(float(at), level) for at, level in enumerate(axis.levels)][
            :: math.ceil(len(axis.levels) / 5)
        ]
    if axis.kind == "date":
        days, gap = _round_values(axis.low, axis.high, 5)
        return [(day, formatting.date(day)[:16][0 if gap >= 1 else 5 :]) for day in days]
    values, gap = _round_values(axis.low, axis.high, 7)
    largest = max(map(abs, values), default=gap) or gap
    digits = 2 + math.floor(math.log10(largest / gap))
    if gap >= 1e-4 and largest < 1e8:
        return [(value, formatting.number(value, digits)) for value in values]
    return [(value, f"{value:.{digits}g}".replace("e+", "e").replace("e0", "e")) for value in values]


def _power_ticks(axis: Axis) -> list[tuple[float, str]]:
    powers, _ = _round_values(axis.low, axis.high, 7, least_gap=1)
    return [(power, formatting.number(10**power) if abs(power) < 5 else f"1e{power:.0f}") for power in powers]
