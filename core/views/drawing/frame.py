"""All that surrounds a plot's marks: the key, the axes with their ticks and titles, and the grid."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from core.language import cached_in_this_language
from core.table import Floats
from core.views.drawing.axis import Axis
from core.views.drawing.chart import Curve, Key, Line, Mark, Points, joined, segments
from core.views.drawing.text import LINE_HEIGHT, Box, Measure, Text, fitted, wrapped
from core.views.drawing.ticks import ticks

TICK_SIZE, TITLE_SIZE = 11.5, 12.5
MAX_KEY_LINES = 3
SLANT = 40


@dataclass(frozen=True)
class Page:
    """What a chart is drawn on. `scale` enlarges its text and its marks."""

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
        """Of the nearest place inside the axes."""
        across, up = (x - self.area.left) / self.area.width, (self.area.bottom - y) / self.area.height
        return float(self.x.value(min(max(across, 0), 1))), float(self.y.value(min(max(up, 0), 1)))


@cached_in_this_language(32)
def make_frame(x: Axis, y: Axis, keys: tuple[Key, ...], widest: float, grid: bool, page: Page) -> Frame:
    scale, measure = page.scale, page.measure
    size, title_size = TICK_SIZE * scale, TITLE_SIZE * scale
    line, title_line = LINE_HEIGHT * size, LINE_HEIGHT * title_size + 2 * scale

    def width(text: str) -> float:
        return measure(text, size, False)

    marks, texts, key_bottom = _key(keys, page)
    top, right = key_bottom + 8 * scale, page.width - 12 * scale
    # Names that have no room side by side are slanted.
    names = [
        fitted(level, min(max(0.45 * page.height, 50 * scale), 170 * scale), size, measure)
        for level in x.levels
    ]
    at_the_side = max((width(level[:40]) for level in y.levels), default=50 * scale) + 40 * scale
    is_slanted = len(names) > 3 and (max(map(width, names)) + 4) * len(names) > page.width - at_the_side
    below = 0.65 * max(map(width, names)) + line if is_slanted else (line + 4 * scale) * (x.kind != "bare")
    bottom = max(top + 10, page.height - below - title_line * bool(x.label) - 2)

    up_titles = wrapped(y.title, page.height - round(top) - 2, title_size, measure)
    up_ticks = ticks(y, bottom - top, lambda _: line * (0.9 if y.levels else 2.3))
    up_ticks = [(value, fitted(text, 0.3 * page.width, size, measure)) for value, text in up_ticks]
    beside = max((width(text) for _, text in up_ticks), default=0) + 8 * scale + title_line * len(up_titles)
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
        at, under = float(frame.across(value)), area.bottom + 3 * scale + line / 2
        if is_slanted:
            name = fitted(names[int(value)], 1.3 * at, size, measure)
            texts.append(Text(name, at + 3, under - 3, size, anchor=1, turn=-SLANT))
        else:
            text = fitted(text, slot - 4, size, measure) if x.levels else text
            texts.append(Text(text, _within(at, width(text), 0, page.width), under, size))
    for value, text in up_ticks:
        texts.append(Text(text, area.left - 5 * scale, float(frame.down(value)), size, anchor=1))

    if x.label:
        title = fitted(x.title, page.width - 4, title_size, measure)
        middle = _within(area.left + area.width / 2, measure(title, title_size, False), 0, page.width)
        texts.append(Text(title, middle, page.height - title_line / 2 - 1, title_size, "ink"))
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
    """The nearest middle at which a text of this length stays on the page."""
    return min(max(middle, start + length / 2 + 1), end - length / 2 - 1)


def _key(keys: tuple[Key, ...], page: Page) -> tuple[list[Mark], list[Text], float]:
    """Above the plot, where it covers no data. Returns its height too."""
    scale, size = page.scale, TICK_SIZE * page.scale
    line, start = LINE_HEIGHT * size, 4 * scale
    most_lines = min(MAX_KEY_LINES, max(1, int(page.height / 5 / line)))
    marks: list[Mark] = []
    texts: list[Text] = []
    x, row = start, 0
    for key in keys:
        swatch = 14 * scale if key.shape else 0
        text = fitted(
            key.text,
            (min(320 * scale, page.width) if swatch else page.width) - start - swatch,
            size,
            page.measure,
        )
        if x > start and x + swatch + page.measure(text, size, False) > page.width and row + 1 < most_lines:
            x, row = start, row + 1
        y, room = (row + 0.5) * line, page.width - x - swatch
        if x > start and room < page.measure(text, size, False):
            texts.append(Text("…", min(x, page.width - size), y, size, anchor=0))
            break
        if swatch:
            marks.append(Points(x + 5 * scale, y, key.colour, shape=key.shape, hollow=key.hollow))
        texts.append(Text(text, x + swatch, y, size, "ink" if swatch else "muted", anchor=0))
        x += swatch + page.measure(text, size, False) + 13 * scale
    return marks, texts, (row + 1) * line * bool(keys)
