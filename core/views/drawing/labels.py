"""Puts each label in the plot itself, beside what it names, where it hides the least."""

from collections.abc import Sequence

import numpy as np

from core.table import Floats
from core.views.drawing.chart import Curve, Label, Line, Mark, Points
from core.views.drawing.frame import Page
from core.views.drawing.text import LINE_HEIGHT, Box, Text, fitted

CELL = 5  # pixels on a side of the squares in which ink is counted
PLACES_ALONG = np.linspace(0.02, 0.98, 17)
# Where a label can go from its point, as (right, down), the best first.
_SIDES = np.array([(1, -1), (-1, -1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (0, 1)])
# Where lines crowd together, their labels are stacked.
_STACKED = np.vstack([_SIDES, [(0, way * far) for far in (3.4, 5.8, 8.2) for way in (-1, 1)]])
_TAKEN = 1e4


def place_labels(marks: Sequence[Mark], area: Box, page: Page) -> list[Text]:
    """`marks` are in pixels. A label that would cover an earlier one is left out."""
    labels = [mark for mark in marks if isinstance(mark, Label)]
    texts = [text for label in labels if label.place == "on" and (text := _on_its_place(label, page))]
    labels = [label for label in labels if label.place != "on"]
    # The last line drawn is the one on top, which matters most.
    lines = [mark for mark in reversed(marks) if isinstance(mark, Line) and mark.label]
    if not (labels or lines):
        return texts
    board = _Board(marks, area, page)
    for label in labels:
        texts += board.put(label, (label.xs, label.ys), np.zeros(1), _SIDES, 7)
    for line in lines:
        xs, ys = board.inside(_traced(line))
        if len(xs):
            at = (PLACES_ALONG * len(xs)).astype(int)
            label = Label(0, 0, line.colour, text=line.label, bold=line.opacity > 0)
            texts += board.put(label, (xs[at], ys[at]), 5 * np.abs(PLACES_ALONG - line.label_at), _STACKED, 6)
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
    """Places at even distances along a line, and none in its gaps."""
    lengths = np.nan_to_num(np.hypot(np.diff(line.xs), np.diff(line.ys)))
    along = np.append(0, np.cumsum(lengths))
    if not along[-1]:
        return line.xs[:1], line.ys[:1]
    places = np.linspace(0, along[-1], min(3000, int(along[-1] / CELL) + 2))
    return np.interp(places, along, line.xs), np.interp(places, along, line.ys)


class _Board:
    """How much ink each part of the plot has."""

    def __init__(self, marks: Sequence[Mark], area: Box, page: Page) -> None:
        self._area, self._page = area, page
        self._ink = np.zeros((int(area.height / CELL) + 2, int(area.width / CELL) + 2))
        for mark in marks:
            if isinstance(mark, Points):
                self._ink[self._cells(*self.inside((mark.xs, mark.ys)))] += 4 if mark.opacity == 1 else 1
            elif isinstance(mark, Line) and mark.opacity > 0.5:
                self._ink[self._cells(*self.inside(_traced(mark)))] += 1

    def inside(self, places: Curve) -> Curve:
        (xs, ys), area = places, self._area
        own = (area.left <= xs) & (xs <= area.right) & (area.top <= ys) & (ys <= area.bottom)
        return xs[own], ys[own]

    def _cells(self, xs: Floats, ys: Floats) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = self._ink.shape
        down = np.clip((ys - self._area.top) / CELL, 0, rows - 1).astype(int)
        return down, np.clip((xs - self._area.left) / CELL, 0, columns - 1).astype(int)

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
        sums = np.pad(self._ink.cumsum(axis=0).cumsum(axis=1), (1, 0))
        covered = (
            sums[bottom + 1, right + 1] - sums[top, right + 1] - sums[bottom + 1, left] + sums[top, left]
        ).T
        pushed = np.abs(middles - wanted).sum(axis=2)
        total = (
            covered
            + costs[:, None]
            + 0.1 * np.arange(len(sides))
            + 0.3 * pushed
            + 30 * np.abs(sides).max(axis=1)
        )
        at, side = np.unravel_index(np.nan_to_num(total, nan=np.inf).argmin(), total.shape)
        if covered[at, side] >= _TAKEN:
            return []
        self._ink[top[side, at] : bottom[side, at] + 1, left[side, at] : right[side, at] + 1] = _TAKEN
        middle = middles[at, side]
        backing = Box(*(middle - half).tolist(), *(middle + half).tolist()) if covered[at, side] else None
        colour = "model_text" if label.colour == "model" else label.colour
        return [
            Text(text, float(middle[0]), float(middle[1]), size, colour, bold=label.bold, backing=backing)
        ]
