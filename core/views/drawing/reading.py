"""Says what lies under the pointer: a row, a bar, a place on a line, or else the place itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.views.drawing.chart import Bar, Chart, Line, Points
from core.views.drawing.frame import Frame
from core.words import tr, trn

Place = tuple[float, float]


class Reading(NamedTuple):
    lines: list[str]
    # This is the pixel of the point that was read, if one was.
    point: Place | None = None


def told(name: str, value: object) -> str:
    return tr("{name}: {value}", name=name, value=value) if name else str(value)


def read(chart: Chart, frame: Frame, pixel: Place, radius: float) -> Reading:
    """Reads the chart at a pixel. A point or a line counts if it is within `radius` of it."""
    x, y = place = frame.value_at(*pixel)
    points = [mark for mark in chart.marks if isinstance(mark, Points)]
    if found := nearest(chart.dots, frame, pixel, radius):
        dots, at = found
        assert dots.rows is not None
        row, place = int(dots.rows[at]), (dots.xs[at], dots.ys[at])
        about = chart.about_row(row) if chart.about_row else _values(chart, place)
        return Reading([tr("row {number}", number=row + 1), *about], _pixel(frame, place))
    if chart.about_place:
        return Reading(chart.about_place(x, y))
    if found := nearest([mark for mark in points if mark.rows is None], frame, pixel, radius):
        place = found[0].xs[found[1]], found[0].ys[found[1]]
        return Reading(_values(chart, place), _pixel(frame, place))
    for mark in reversed(chart.marks):
        if isinstance(mark, Bar) and mark.xs[0] <= x <= mark.xs[1] and mark.ys[0] <= y <= mark.ys[1]:
            return Reading(_about_bar(chart, mark))
        if isinstance(mark, Line) and (on_line := _on_line(mark, frame, pixel, radius)):
            return Reading([*filter(None, [mark.label]), *_values(chart, frame.value_at(*on_line))], on_line)
    return Reading(_values(chart, place))


def nearest(marks: Sequence[Points], frame: Frame, pixel: Place, radius: float) -> tuple[Points, int] | None:
    """Finds the mark that has the nearest point within the radius, and the index of that point."""
    found, least = None, radius**2
    for mark in marks:
        with np.errstate(all="ignore"):
            squares = (frame.across(mark.xs) - pixel[0]) ** 2 + (frame.down(mark.ys) - pixel[1]) ** 2
        if len(near := np.flatnonzero(squares <= least)):
            at = int(near[squares[near].argmin()])
            found, least = (mark, at), squares[at]
    return found


def _pixel(frame: Frame, place: Place) -> Place:
    return float(frame.across(place[0])), float(frame.down(place[1]))


def _values(chart: Chart, place: Place) -> list[str]:
    sides = zip((chart.x, chart.y), place, strict=True)
    return [told(axis.label, axis.text_of(float(value))) for axis, value in sides if axis.kind != "bare"]


def _about_bar(chart: Chart, bar: Bar) -> list[str]:
    across, up = _values(chart, (bar.xs.mean(), np.ptp(bar.ys)))
    own = [key.text for key in chart.keys if key.shape and key.colour == bar.colour]
    count = trn("{count} row", "{count} rows", len(bar.rows))
    return [*own, bar.label or across, *([up] if chart.y.kind == "share" else []), count]


def _on_line(line: Line, frame: Frame, pixel: Place, radius: float) -> Place | None:
    """Returns the line's nearest pixel, if it is within the radius."""
    with np.errstate(all="ignore"):
        corners = np.column_stack([frame.across(line.xs), frame.down(line.ys)]) - pixel
        starts, ways = corners[:-1], np.diff(corners, axis=0)
        along = (-(starts * ways).sum(axis=1) / (ways**2).sum(axis=1)).clip(0, 1)
        offsets = starts + along[:, None] * ways
        distances = np.hypot(*offsets.T)
    if not (distances <= radius).any():
        return None
    x, y = (offsets[np.nanargmin(distances)] + pixel).tolist()
    return x, y
