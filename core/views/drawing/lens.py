"""A lens is how the user looks at a chart: closer, or with an axis on a log scale."""

from dataclasses import dataclass, replace

import numpy as np

from core.table import Floats
from core.views.drawing.axis import Axis, span
from core.views.drawing.chart import Area, Chart, Image, Line, Mark, remarks
from core.words import trn

MAX_ZOOM = 200
# On a log scale a straight line bends, so it gets this many corners.
BENDS = 60

Pair = tuple[float, float]


@dataclass(frozen=True)
class Lens:
    # These sides are on a log scale. Side 0 is across and side 1 is up.
    logs: frozenset[int] = frozenset()
    # These are the parts of the two axes that are in view, if not the whole of them.
    window: tuple[Axis, Axis] | None = None

    def applied(self, chart: Chart) -> Chart:
        if sides := sorted(self.logs.intersection(loggable_sides(chart))):
            chart = _on_log_scales(chart, sides)
        if self.window is None:
            return chart
        return replace(chart, x=_moved(self.window[0], chart.x), y=_moved(self.window[1], chart.y))

    def moved(self, chart: Chart, zoom: float = 1, about: Pair = (0.5, 0.5), by: Pair = (0, 0)) -> "Lens":
        """Zooms about a place and pans by a distance. Both are shares of what is in view."""
        whole = self._whole_axes(chart)
        x, y = map(_moved, self.window or whole, whole, (zoom, zoom), about, by)
        return replace(self, window=None if (x, y) == whole else (x, y))

    def with_log(self, side: int, is_log: bool) -> "Lens":
        return Lens(self.logs | {side} if is_log else self.logs - {side})

    def carried_over(self, old: Chart, new: Chart) -> "Lens":
        """Returns the lens for the next chart. It lasts while the axes show the same things."""
        same = {
            side
            for side, (one, other) in enumerate(((old.x, new.x), (old.y, new.y)))
            if (one.title, one.levels) == (other.title, other.levels)
        }
        is_in_view = len(same) == 2 and all(
            part.scale == whole.scale and part.low < whole.high and whole.low < part.high
            for part, whole in zip(self.window or (), self._whole_axes(new), strict=False)
        )
        return Lens(self.logs & same, self.window if is_in_view else None)

    def _whole_axes(self, chart: Chart) -> tuple[Axis, Axis]:
        sides = self.logs.intersection(loggable_sides(chart))
        return _log_axis(chart.x) if 0 in sides else chart.x, _log_axis(chart.y) if 1 in sides else chart.y


def loggable_sides(chart: Chart) -> list[int]:
    """Lists the sides that can be put on a log scale. A shaded image cannot be bent to fit one."""
    if any(isinstance(mark, Image) for mark in chart.marks):
        return []
    return [
        side
        for side, axis in enumerate((chart.x, chart.y))
        if axis.log_floor and axis.scale == "linear" and axis.kind in ("number", "whole")
    ]


def _moved(part: Axis, whole: Axis, zoom: float = 1, about: float = 0.5, by: float = 0) -> Axis:
    """Returns another part of the whole axis. It never goes past an end, so nobody gets lost."""
    low, high = whole.share(part.ends).tolist()
    least = 1 / len(whole.levels) if whole.levels else 1 / MAX_ZOOM
    length = max((high - low) / zoom, least)
    if length > 0.999:
        return whole
    start = min(max(low + (about + by) * (high - low) - about * length, 0), 1 - length)
    low, high = whole.value([start, start + length]).tolist()
    return replace(whole, low=low, high=high)


def _log_axis(axis: Axis) -> Axis:
    assert axis.log_floor
    return span(axis.label, [axis.log_floor, axis.high], scale="log")


def _on_log_scales(chart: Chart, sides: list[int]) -> Chart:
    x, y = axes = [_log_axis(axis) if side in sides else axis for side, axis in enumerate((chart.x, chart.y))]
    marks = list[Mark](chart.marks)
    for side in sides:
        marks = [_on_log_scale(mark, side, axes[side]) for mark in marks]
    lost = sum(int((np.array([dots.xs, dots.ys])[sides] <= 0).any(axis=0).sum()) for dots in chart.dots)
    remark = trn(
        "{count} row with a value of 0 or less is not shown",
        "{count} rows with a value of 0 or less are not shown",
        lost,
    )
    return replace(chart, x=x, y=y, marks=marks, keys=[*chart.keys, *remarks(remark if lost else "")])


def _on_log_scale(mark: Mark, side: int, axis: Axis) -> Mark:
    if isinstance(mark, Line):
        return _with_corners(mark, side, axis.value(np.linspace(0, 1, BENDS)))
    if isinstance(mark, Area):  # a corner at 0 or below would have no place, and the outline would break
        own = np.maximum((mark.xs, mark.ys)[side], axis.low / 2)
        return replace(mark, ys=own) if side else replace(mark, xs=own)
    return mark


def _with_corners(line: Line, side: int, values: Floats) -> Line:
    """Returns the same line, with a corner wherever it passes one of these values."""
    own = (line.xs, line.ys)[side]
    if len(own) < 2:
        return line
    with np.errstate(all="ignore"):
        shares = (values - own[:-1, None]) / np.diff(own)[:, None]
    segment, value = np.nonzero((shares > 0) & (shares < 1))
    counted = np.arange(len(own))
    at = np.union1d(counted, segment + shares[segment, value])
    return replace(line, xs=np.interp(at, counted, line.xs), ys=np.interp(at, counted, line.ys))
