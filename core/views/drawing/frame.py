"""Lays out all that surrounds a plot's marks: the key, the axes with their ticks and titles, and the grid."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike

from core import formatting
from core.language import cached_in_this_language
from core.table import Floats
from core.views.drawing.axis import Axis
from core.views.drawing.chart import Curve, Key, Line, Mark, Points, joined, segments
from core.words import trc

# A measure takes a text, its size in pixels and whether it is bold, and gives its width in pixels.
Measure = Callable[[str, float, bool], float]
LINE_HEIGHT, TITLE_HEIGHT = 1.35, 1.25
_MAX_LETTERS = 200

TICK_SIZE, TITLE_SIZE = 11.5, 12.5
MAX_KEY_LINES = 3
SLANT = 40

Ticks = list[tuple[float, str]]
# Each gap between dates is a unit of NumPy's calendar and a count of that unit.
_CALENDAR = [("D", 1), ("D", 2), ("D", 7), ("D", 14), ("M", 1), ("M", 3), ("M", 6)] + [
    ("Y", step * 10**power) for power in range(4) for step in (1, 2, 5)
]
_MAX_TICKS = 40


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

    def holds(self, xs: ArrayLike, ys: ArrayLike, margin: float = 0) -> np.ndarray:
        xs, ys = np.asarray(xs), np.asarray(ys)
        is_across = (self.left - margin <= xs) & (xs <= self.right + margin)
        return is_across & (self.top - margin <= ys) & (ys <= self.bottom + margin)


@dataclass(frozen=True)
class Text:
    """A text is placed so that (x, y) is at half its height, and at the share `anchor` of its width."""

    text: str
    x: float
    y: float
    size: float
    colour: str = "muted"
    anchor: float = 0.5
    bold: bool = False
    turn: float = 0  # degrees, clockwise
    # Where the text covers marks, this box behind it is painted in the paper's colour.
    backing: Box | None = None


def estimated_width(text: str, size: float, bold: bool) -> float:
    """Estimates a text's width for a file, whose reader's font is not known. It errs on the wide side."""
    widths = (
        1.0 if east_asian_width(c) in "WF" else 0.32 if c in " .,:;ijlt()" else 0.58 if c.isascii() else 0.64
        for c in text
    )
    return sum(widths) * size * (1.08 if bold else 1)


def fitted(text: str, room: float, size: float, measure: Measure, bold: bool = False) -> str:
    """Returns the text on one line, cut with an ellipsis if it is too long."""
    text = " ".join(text[: _MAX_LETTERS + 1].split())
    width = measure(text, size, bold)
    if width <= room and len(text) <= _MAX_LETTERS:
        return text
    kept = min(_MAX_LETTERS, int(len(text) * room / width))
    while kept > 1 and measure(text[:kept] + "…", size, bold) > room:
        kept -= 1
    return text[: max(1, kept)].rstrip() + "…"


def wrapped(text: str, room: float, size: float, measure: Measure) -> list[str]:
    """Returns the text as one line, or as two if it does not fit on one."""
    lines = [text := text[:_MAX_LETTERS]] if text else []
    if text and measure(text, size, False) > room:
        middle = len(text) // 2
        spaces = [at for at, letter in enumerate(text) if letter == " "]
        cut = min(spaces, key=lambda at: abs(at - middle), default=middle)
        lines = [text[:cut], text[cut:]]
    return [fitted(line, room, size, measure) for line in lines]


@dataclass(frozen=True)
class Page:
    """A page is what a chart is drawn on. `scale` enlarges its text and its marks."""

    width: float
    height: float
    scale: float
    measure: Measure


@dataclass(frozen=True, eq=False)
class Frame:
    x: Axis
    y: Axis
    area: Box
    marks: list[Mark]
    texts: list[Text]

    def across(self, xs: ArrayLike) -> Floats:
        return self.area.left + self.area.width * self.x.share(xs)

    def down(self, ys: ArrayLike) -> Floats:
        return self.area.bottom - self.area.height * self.y.share(ys)

    def value_at(self, x: float, y: float) -> tuple[float, float]:
        """Returns the values at this pixel, or at the nearest one inside the axes."""
        across, up = (x - self.area.left) / self.area.width, (self.area.bottom - y) / self.area.height
        return float(self.x.value(min(max(across, 0), 1))), float(self.y.value(min(max(up, 0), 1)))


@cached_in_this_language(32)
def make_frame(x: Axis, y: Axis, keys: tuple[Key, ...], widest: float, grid: bool, page: Page) -> Frame:
    scale, measure = page.scale, page.measure
    size, title_size = TICK_SIZE * scale, TITLE_SIZE * scale
    line, title_line = LINE_HEIGHT * size, TITLE_HEIGHT * title_size

    def width(text: str) -> float:
        return measure(text, size, False)

    marks, texts, key_bottom = _key(keys, page)
    top, right = max(key_bottom + 3 * scale, size / 2), page.width - 3 * scale
    # Names that have no room side by side are slanted.
    names = [
        fitted(level, min(max(0.45 * page.height, 50 * scale), 170 * scale), size, measure)
        for level in x.levels
    ]
    at_the_side = max((width(level[:40]) for level in y.levels), default=50 * scale) + 40 * scale
    is_slanted = len(names) > 3 and (max(map(width, names)) + 4) * len(names) > page.width - at_the_side
    upright = 0 if x.kind == "bare" else line
    below = 0.65 * max(map(width, names)) + line if is_slanted else upright
    across_titles = wrapped(x.title if x.label else "", page.width - 4, title_size, measure)
    bottom = max(top + 10, page.height - below - title_line * len(across_titles) - 1)

    up_titles = wrapped(y.title, page.height - round(top) - 2, title_size, measure)
    up_ticks = ticks(y, bottom - top, lambda _: line * (0.9 if y.levels else 2.3))
    up_ticks = [(value, fitted(text, 0.3 * page.width, size, measure)) for value, text in up_ticks]
    beside = max((width(text) for _, text in up_ticks), default=0) + 6 * scale + title_line * len(up_titles)
    spare = max(0, right - beside - widest * (bottom - top)) / 2
    area = Box(round(beside + spare), round(top), round(max(right - spare, beside + 10)), round(bottom))
    frame = Frame(x, y, area, marks, texts)

    slot = area.width / (x.high - x.low)
    if x.levels:
        across_ticks = ticks(x, area.width, lambda _: 1.2 * line if is_slanted else 0)
    else:
        across_ticks = ticks(
            x, area.width, lambda text: max(width(text) + 22 * scale, 64 * scale, area.width / 12)
        )
    for value, text in across_ticks:
        at, under = float(frame.across(value)), area.bottom + 2 * scale + line / 2
        if is_slanted:
            name = fitted(names[int(value)], 1.3 * at, size, measure)
            texts.append(Text(name, at + 3, under - 2, size, anchor=1, turn=-SLANT))
        else:
            text = fitted(text, slot - 4, size, measure) if x.levels else text
            texts.append(Text(text, _within(at, width(text), 0, page.width), under, size))
    for value, text in up_ticks:
        texts.append(Text(text, area.left - 4 * scale, float(frame.down(value)), size, anchor=1))

    for k, title in enumerate(reversed(across_titles)):
        middle = _within(area.left + area.width / 2, measure(title, title_size, False), 0, page.width)
        texts.append(Text(title, middle, page.height - (k + 0.5) * title_line - 1, title_size, "ink"))
    for k, title in enumerate(up_titles):
        middle = _within(area.top + area.height / 2, measure(title, title_size, False), area.top, page.height)
        texts.append(Text(title, spare + (k + 0.5) * title_line, middle, title_size, "ink", turn=-90))

    # Half a pixel puts a thin line on one row of pixels.
    xs = frame.across([value for value, _ in across_ticks if not x.levels]).round() + 0.5
    ys = frame.down([value for value, _ in up_ticks if not y.levels]).round() + 0.5
    lines: list[Curve] = [segments(xs, area.top, xs, area.bottom), segments(area.left, ys, area.right, ys)]
    if grid:
        marks.append(Line(*joined(lines), "grid", width=1 / scale))
    if (x.kind, y.kind) != ("bare", "bare"):
        left, low = area.left - 0.5, area.bottom + 0.5
        marks.append(Line([left, left, area.right], [area.top, low, low], "frame", width=1 / scale))
    return frame


def _within(middle: float, length: float, start: float, end: float) -> float:
    """Returns the nearest middle at which a text of this length stays on the page."""
    return min(max(middle, start + length / 2 + 1), end - length / 2 - 1)


def _key(keys: tuple[Key, ...], page: Page) -> tuple[list[Mark], list[Text], float]:
    """Lays out the key above the plot, where it covers no data. Returns its marks, texts and height."""
    scale, size = page.scale, TICK_SIZE * page.scale
    line, start = LINE_HEIGHT * size, 4 * scale
    max_lines = min(MAX_KEY_LINES, max(1, int(page.height / 5 / line)))
    marks: list[Mark] = []
    texts: list[Text] = []
    x, row = start, 0
    for key in keys:
        swatch = 14 * scale if key.shape else 0
        widest = min(320 * scale, page.width) if swatch else page.width
        text = fitted(key.text, widest - start - swatch, size, page.measure)
        if x > start and x + swatch + page.measure(text, size, False) > page.width and row + 1 < max_lines:
            x, row = start, row + 1
        y, room = (row + 0.5) * line, page.width - x - swatch
        if x > start and room < page.measure(text, size, False):
            texts.append(Text("…", min(x, page.width - size), y, size, anchor=0))
            break
        if swatch:
            marks.append(Points(x + 5 * scale, y, key.colour, shape=key.shape, hollow=key.hollow))
        texts.append(Text(text, x + swatch, y, size, "ink" if swatch else "muted", anchor=0))
        x += swatch + page.measure(text, size, False) + 13 * scale
    return marks, texts, (row + 1) * line if keys else 0


def ticks(axis: Axis, pixels: float, room: Callable[[str], float]) -> Ticks:
    """Returns as many ticks as fit, and at least two. `room` gives the pixels that one text needs."""
    if axis.kind == "bare":
        return []
    if axis.levels:
        stride = math.ceil(max(map(room, axis.levels)) * (axis.high - axis.low) / pixels)
        seen = [(float(at), level) for at, level in enumerate(axis.levels) if axis.low <= at <= axis.high]
        return seen[:: max(1, min(stride, len(seen) - 1))]
    chosen: Ticks = []
    for offered in _fewer_and_fewer(axis, most=min(_MAX_TICKS, 6 + int(pixels / room("")))):
        if len(offered) < 2:
            continue
        chosen = offered
        places = zip(pixels * axis.share([value for value, _ in offered]), offered, strict=True)
        needs = [(place, room(text) / 2) for place, (_, text) in places]
        if all(right - left >= one + other for (left, one), (right, other) in pairwise(needs)):
            break
    return chosen or [(value, formatting.number(value, 15)) for value in (axis.low, axis.high)]


def _fewer_and_fewer(axis: Axis, most: int) -> Iterator[Ticks]:
    if axis.kind == "date" and axis.high - axis.low > 3:
        return _dates(axis)
    if axis.scale == "log1p" or (axis.scale == "log" and axis.high > 8 * axis.low):
        return _powers(axis)
    return _even(axis, most)


def _even(axis: Axis, most: int) -> Iterator[Ticks]:
    length, largest = axis.high - axis.low, max(abs(axis.low), abs(axis.high))
    if not 1e-15 * largest < length < math.inf:
        return
    first = math.floor(math.log10(length / _MAX_TICKS))
    for power in range(max(first, 0) if axis.kind == "whole" else first, first + 3):
        for gap in (10.0**power * step for step in (1, 2, 5)):
            counts = range(math.ceil(axis.low / gap), math.floor(axis.high / gap) + 1)
            if axis.kind == "share":
                counts = range(max(0, counts.start), min(counts.stop, math.floor(1.001 / gap) + 1))
            if len(counts) <= most:
                yield [(count * gap, _tick_text(axis, count * gap, power, largest)) for count in counts]


def _powers(axis: Axis) -> Iterator[Ticks]:
    zero = [(0.0, "0")] if axis.scale == "log1p" else []
    low = 2.0 if zero else axis.low
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(axis.high)) + 1)
    patterns = [((1, 2, 5), 1), ((1, 3), 1), *(((1,), stride) for stride in (1, 2, 3, 5, 10, 20, 50, 100))]
    for steps, stride in patterns:
        values = [(step * 10.0**power, power) for power in powers if not power % stride for step in steps]
        yield zero + [(v, _tick_text(axis, v, power, v)) for v, power in values if low <= v <= axis.high]


def _dates(axis: Axis) -> Iterator[Ticks]:
    ends = np.array([axis.low, axis.high]).astype("datetime64[D]")
    for unit, gap in _CALENDAR:
        first, last = ends.astype(f"datetime64[{unit}]").astype(int).tolist()
        if last - first <= _MAX_TICKS * gap:
            # NumPy counts years from 1970, and a round year is counted from 0.
            marks = np.arange(first - (first + (1970 if unit == "Y" else 0)) % gap, last + 1, gap)
            days = marks.astype(f"datetime64[{unit}]").astype("datetime64[D]").astype(float).tolist()
            yield [
                (day, formatting.date(day)[:4] if unit == "Y" else formatting.shown_date(day))
                for day in days
                if axis.low <= day <= axis.high
            ]


def _tick_text(axis: Axis, value: float, power: int, largest: float) -> str:
    """Writes a tick's value. `power` is the place of the last digit that tells it from the next tick."""
    if axis.kind == "date":
        return formatting.shown_date(round(value * 1440) / 1440).removesuffix(":00")
    if axis.kind == "share":
        return formatting.regional(f"{100 * value:.{max(0, -power - 2)}f}%")
    if value == 0:
        return "0"
    if axis.shows_years and power >= 0:
        return f"{value:.0f}"
    digits = math.floor(math.log10(abs(value))) - power + 1
    if largest >= 1e12 or largest < 1e-4:
        mantissa, exponent = f"{value:.{max(0, digits - 1)}e}".split("e")
        text = formatting.regional(f"{mantissa}e{int(exponent)}")
    elif largest >= 1e4 and power >= 3 and digits <= 4:
        text = _in_short(value, digits)
    else:
        text = formatting.regional(f"{value:,.{max(0, -power)}f}")
    return text.replace("-", "−")


def _in_short(value: float, digits: int) -> str:
    """Writes a large number in the largest of the language's units that it reaches."""
    # Translators: 3 if large numbers are counted in thousands and millions, or 4 if in 万 and 亿.
    zeros = 4 if trc("zeros in each unit of large numbers", "3") == "4" else 3
    units = min(3, math.floor(math.log10(abs(value))) // zeros)
    number = formatting.number(value / 10 ** (zeros * units), digits)
    return (
        number,
        trc("first unit of large numbers", "{number}k", number=number),
        trc("second unit of large numbers", "{number}M", number=number),
        trc("third unit of large numbers", "{number}B", number=number),
    )[units]
