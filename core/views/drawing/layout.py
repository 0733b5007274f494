"""Turns a chart into pixels, and places its labels. The window and an SVG file both draw the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.table import Floats
from core.views.drawing.chart import (
    Area,
    Arrow,
    Bar,
    Chart,
    Curve,
    Image,
    Label,
    Line,
    Mark,
    Points,
    Squares,
    boxes,
)
from core.views.drawing.colours import Palette
from core.views.drawing.frame import LINE_HEIGHT, Box, Frame, Page, Text, fitted, make_frame

ARROW_PIXELS = 38
# Whatever lies more than this many plots away is cut off, since it would be slow to draw or drawn wrongly.
FAR = 3
# No sum of pixels overflows if each is below this.
_VERY_FAR = 1e12
BAR_MARKER = 7

CELL = 5  # pixels on a side of the squares in which ink is counted
MAX_INKED_POINTS = 4_000  # of one mark, which is enough to show where a crowd is
PLACES_ALONG = np.linspace(0.02, 0.98, 17)
# A label can go in these directions from its point, as (right, down). The best is first.
_SIDES = np.array([(1, -1), (-1, -1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (0, 1)])
# Where lines crowd together, their labels are stacked.
_STACKED = np.vstack([_SIDES, [(0, way * far) for far in (3.4, 5.8, 8.2) for way in (-1, 1)]])
_TAKEN = 1e4


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet is drawn in this order: the frame's marks, its own marks clipped to the axes, the texts."""

    frame: Frame
    # These are only points, lines, areas, tiles and images.
    marks: list[Mark]
    texts: list[Text]


def frame_of(chart: Chart, page: Page) -> Frame:
    return make_frame(chart.x, chart.y, tuple(chart.keys), chart.widest, chart.grid, page)


def lay_out(chart: Chart, page: Page) -> Sheet:
    frame = frame_of(chart, page)
    with np.errstate(all="ignore"):
        marks = [each for mark in chart.marks for each in _in_pixels(mark, frame, page.scale)]
        labels = place_labels(marks, frame.area, page)
    return Sheet(
        frame, [mark for mark in marks if mark.opacity and not isinstance(mark, Label)], frame.texts + labels
    )


def _in_pixels(mark: Mark, frame: Frame, scale: float) -> list[Mark]:
    area = frame.area
    mark = replace(mark, xs=frame.across(mark.xs), ys=frame.down(mark.ys))
    if isinstance(mark, Arrow):
        return [_arrow(mark, ARROW_PIXELS * scale)]
    if isinstance(mark, Bar):
        return _bar(mark, area, scale)
    if isinstance(mark, Squares):
        return _squares(mark, area)
    if isinstance(mark, Label):
        within = mark.within and mark.within * area.width / (frame.x.high - frame.x.low)
        return [replace(mark, within=within)] if area.holds(mark.xs, mark.ys, 1).all() else []
    return [mark if isinstance(mark, Points | Image) else _cut(mark, area)]


def _cut(mark: Mark, area: Box) -> Mark:
    """Cuts off the far parts of an outline or a line, and leaves the part in view where it was."""
    reach = FAR * np.array([area.width, area.height])
    low, high = area[:2] - reach, area[2:] + reach
    places = np.stack([mark.xs, mark.ys], axis=-1)
    if not ((places < low) | (places > high)).any():
        return mark
    if isinstance(mark, Line):
        places = _line_within(places.clip(-_VERY_FAR, _VERY_FAR), low, high)
    places = places.clip(low, high)
    return replace(mark, xs=places[..., 0], ys=places[..., 1])


def _line_within(corners: Floats, low: Floats, high: Floats) -> Floats:
    """Clips each segment to a box, by Liang and Barsky's method. `corners` is corners × (x, y)."""
    starts, ways = corners[:-1], np.diff(corners, axis=0)
    at_low, at_high = (low - starts) / ways, (high - starts) / ways
    enters = np.minimum(at_low, at_high).max(axis=1, initial=0)
    leaves = np.maximum(at_low, at_high).min(axis=1, initial=1)
    pieces = starts[:, None] + np.column_stack([np.nan * enters, enters, leaves])[..., None] * ways[:, None]
    is_seen = enters <= leaves
    # A segment that goes on from the one before needs neither a gap nor its start.
    is_new = is_seen & ~np.append(False, (is_seen & (leaves == 1))[:-1])
    return pieces[np.column_stack([is_new, is_new, is_seen])]


def _bar(bar: Bar, area: Box, scale: float) -> list[Mark]:
    """Draws a bar. Its marker goes inside it, or on top if the bar is small."""
    marks = [_cut(Area(*boxes(*bar.xs, *bar.ys), bar.colour, opacity=bar.opacity, tag=bar.tag), area)]
    if bar.shape:
        size, top = BAR_MARKER * scale, bar.ys.min()
        if min(np.ptp(bar.xs), np.ptp(bar.ys)) > 1.5 * size:
            marks.append(Points(bar.xs.mean(), top + 0.9 * size, "paper", size=BAR_MARKER, shape=bar.shape))
        else:
            marks.append(Points(bar.xs.mean(), top, bar.colour, size=BAR_MARKER, shape=bar.shape))
    return marks


def _arrow(mark: Arrow, longest: float) -> Line:
    start, end = np.column_stack([mark.xs, mark.ys])
    way = (end - start) * min(1, longest / np.hypot(*(end - start)))
    side = 0.13 * np.array([-way[1], way[0]])
    corners = start + np.array([0 * way, way, 0.78 * way + side, way, 0.78 * way - side])
    return Line(corners[:, 0], corners[:, 1], mark.colour, width=1.6, tag=mark.tag)


def _squares(mark: Squares, area: Box) -> list[Mark]:
    top, bottom = np.sort(np.clip(mark.ys, -4 * FAR * area.height, 4 * FAR * area.height), axis=0)
    side = bottom - top
    # Each goes to the right of its error, or to the left if it would not fit there.
    left = np.where(mark.xs + side > area.right, np.maximum(mark.xs - side, area.left), mark.xs)
    outlines = boxes(left, left + side, top, bottom)
    return [
        Area(*outlines, mark.colour, opacity=0.12, tag=mark.tag),
        Line(*outlines, mark.colour, width=1, opacity=mark.opacity, tag=mark.tag),
    ]


def image_pixels(image: Image, palette: Palette) -> np.ndarray:
    """Returns the image as an array of rows × columns × RGBA."""
    pixels = np.empty((*image.strengths.shape, 4), np.uint8)
    pixels[..., :3] = np.array([palette.rgb(colour) for colour in image.colours])[image.which]
    pixels[..., 3] = 255 * np.nan_to_num(image.strengths)
    return np.ascontiguousarray(pixels[::-1])


def image_box(image: Image) -> Box:
    """Returns the box that centres the image's first and last pixels on the ends of the axes."""
    (left, right), (bottom, top), (rows, columns) = image.xs, image.ys, image.strengths.shape
    across, down = (right - left) / (columns - 1) / 2, (bottom - top) / (rows - 1) / 2
    return Box(left - across, top - down, right + across, bottom + down)


def place_labels(marks: Sequence[Mark], area: Box, page: Page) -> list[Text]:
    """Puts each label of these marks, which are in pixels, where it hides the least.

    A label that would cover an earlier one is left out.
    """
    labels = [mark for mark in marks if isinstance(mark, Label)]
    texts = [text for label in labels if label.place == "on" and (text := _on_its_place(label, page))]
    labels = [label for label in labels if label.place != "on"]
    # The last line drawn is the one on top, which matters most.
    lines = [mark for mark in reversed(marks) if isinstance(mark, Line) and mark.label]
    if not (labels or lines):
        return texts
    ink = _InkMap(marks, area, page)
    for label in labels:
        texts += ink.put(label, (label.xs, label.ys), np.zeros(1), _SIDES, 10)
    for line in lines:
        xs, ys = ink.inside(_traced(line))
        if len(xs):
            at = (PLACES_ALONG * len(xs)).astype(int)
            label = Label(0, 0, line.colour, text=line.label, bold=line.opacity > 0)
            texts += ink.put(label, (xs[at], ys[at]), 5 * np.abs(PLACES_ALONG - line.label_at), _STACKED, 6)
    return texts


def _on_its_place(label: Label, page: Page) -> Text | None:
    size, text = label.size * page.scale, label.text
    if label.within is not None:
        is_number = not any(map(str.isalpha, text))
        text = fitted(text, label.within, size, page.measure, label.bold)
        if text != label.text and (is_number or len(text) < 4):
            return None
    y = label.ys[0] + label.drop * page.scale
    return Text(text, float(label.xs[0]), float(y), size, label.colour, bold=label.bold)


def _traced(line: Line) -> Curve:
    """Returns places at even distances along a line, and none in its gaps."""
    lengths = np.fmax(np.hypot(np.diff(line.xs), np.diff(line.ys)), 0)
    along = np.append(0, np.cumsum(lengths))
    if not along[-1]:
        return line.xs[:1], line.ys[:1]
    places = np.linspace(0, along[-1], min(3000, int(along[-1] / CELL) + 2))
    return np.interp(places, along, line.xs), np.interp(places, along, line.ys)


class _InkMap:
    """Records how much ink each part of the plot has, and puts labels where there is least."""

    def __init__(self, marks: Sequence[Mark], area: Box, page: Page) -> None:
        self._area, self._page = area, page
        self._ink = np.zeros((int(area.height / CELL) + 2, int(area.width / CELL) + 2))
        for mark in marks:
            if isinstance(mark, Points):
                some = slice(None, None, 1 + len(mark.xs) // MAX_INKED_POINTS)
                places = self.inside((mark.xs[some], mark.ys[some]))
                self._ink[self._cells(*places)] += 4 if mark.opacity == 1 else 1
            elif isinstance(mark, Line) and mark.opacity > 0.5:
                self._ink[self._cells(*self.inside(_traced(mark)))] += 1

    def inside(self, places: Curve) -> Curve:
        own = self._area.holds(*places)
        return places[0][own], places[1][own]

    def _cells(self, xs: Floats, ys: Floats) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = self._ink.shape
        down, across = (ys - self._area.top) / CELL, (xs - self._area.left) / CELL
        return down.clip(0, rows - 1).astype(int), across.clip(0, columns - 1).astype(int)

    def put(self, label: Label, beside: Curve, costs: Floats, sides: np.ndarray, gap: float) -> list[Text]:
        area, page = self._area, self._page
        if not len(self.inside(beside)[0]):
            return []
        size = label.size * page.scale
        text = fitted(label.text, area.width - 8, size, page.measure, label.bold)
        half = np.array([page.measure(text, size, label.bold) / 2 + 2, LINE_HEIGHT * size / 2])
        wanted = np.column_stack(beside)[:, None] + sides * (
            half + gap * page.scale / np.hypot(*sides.T)[:, None]
        )
        middles = np.clip(wanted, np.add(area[:2], half), np.subtract(area[2:], half))
        (top, left), (bottom, right) = (self._cells(*(middles + way * (half - 1)).T) for way in (-1, 1))
        # With running sums in both directions, the ink in any box takes four look-ups.
        sums = np.zeros(np.add(self._ink.shape, 1))
        self._ink.cumsum(axis=0).cumsum(axis=1, out=sums[1:, 1:])
        covered = (
            sums[bottom + 1, right + 1] - sums[top, right + 1] - sums[bottom + 1, left] + sums[top, left]
        ).T
        pushed = np.abs(middles - wanted).sum(axis=2)
        # A place costs more for hiding ink, for a side that is less wanted, and for being far from its point.
        rank, distance = np.arange(len(sides)), np.abs(sides).max(axis=1)
        total = covered + costs[:, None] + 0.1 * rank + 0.3 * pushed + 30 * distance
        at, side = np.unravel_index(np.fmin(total, np.inf).argmin(), total.shape)
        if covered[at, side] >= _TAKEN:
            return []
        self._ink[top[side, at] : bottom[side, at] + 1, left[side, at] : right[side, at] + 1] = _TAKEN
        middle = middles[at, side]
        backing = Box(*(middle - half).tolist(), *(middle + half).tolist()) if covered[at, side] else None
        colour = "model_text" if label.colour == "model" else label.colour
        return [
            Text(text, float(middle[0]), float(middle[1]), size, colour, bold=label.bold, backing=backing)
        ]
