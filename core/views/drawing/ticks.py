"""Where an axis has its ticks, and what they say. There are always at least two."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from core import formatting
from core.views.drawing.axis import Axis
from core.words import trc

Ticks = list[tuple[float, str]]
# An axis that stays between these is taken to show years, which are not grouped.
YEARS = (1400, 2300)
# Gaps between dates: a unit of NumPy's calendar, and how many of it.
_CALENDAR = [("D", 1), ("D", 2), ("D", 7), ("D", 14), ("M", 1), ("M", 3), ("M", 6)] + [
    ("Y", step * 10**power) for power in range(4) for step in (1, 2, 5)
]
_MOST = 40


def ticks(axis: Axis, pixels: float, room: Callable[[str], float]) -> Ticks:
    """As many as fit on an axis this long, where `room` gives the pixels that one text needs."""
    if axis.kind == "bare":
        return []
    if axis.levels:
        stride = math.ceil(max(map(room, axis.levels)) * (axis.high - axis.low) / pixels)
        return [(float(at), level) for at, level in enumerate(axis.levels)][
            :: max(1, min(stride, len(axis.levels) - 1))
        ]
    chosen: Ticks = []
    for offered in _fewer_and_fewer(axis):
        if len(offered) < 2:
            continue
        chosen = offered
        places = zip(pixels * axis.share([value for value, _ in offered]), offered, strict=True)
        needs = [(place, room(text) / 2) for place, (_, text) in places]
        if all(right - left >= one + other for (left, one), (right, other) in pairwise(needs)):
            break
    return chosen or [(value, formatting.number(value, 15)) for value in (axis.low, axis.high)]


def _fewer_and_fewer(axis: Axis) -> Iterator[Ticks]:
    if axis.kind == "date" and axis.high - axis.low > 3:
        return _dates(axis)
    if axis.scale == "log1p" or (axis.scale == "log" and axis.high > 8 * axis.low):
        return _powers(axis)
    return _even(axis)


def _even(axis: Axis) -> Iterator[Ticks]:
    length, largest = axis.high - axis.low, max(abs(axis.low), abs(axis.high))
    if not 1e-15 * largest < length < math.inf:
        return
    first = math.floor(math.log10(length / _MOST))
    for power in range(max(first, 0) if axis.kind == "whole" else first, first + 3):
        for gap in (10.0**power * step for step in (1, 2, 5)):
            counts = range(math.ceil(axis.low / gap), math.floor(axis.high / gap) + 1)
            if axis.kind == "share":
                counts = range(max(0, counts.start), min(counts.stop, math.floor(1.001 / gap) + 1))
            if len(counts) <= _MOST:
                yield [(count * gap, _text(axis, count * gap, power, largest)) for count in counts]


def _powers(axis: Axis) -> Iterator[Ticks]:
    zero = [(0.0, "0")] if axis.scale == "log1p" else []
    low = 2.0 if zero else axis.low
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(axis.high)) + 1)
    patterns = [((1, 2, 5), 1), ((1, 3), 1), *(((1,), stride) for stride in (1, 2, 3, 5, 10, 20, 50, 100))]
    for steps, stride in patterns:
        values = [(step * 10.0**power, power) for power in powers if not power % stride for step in steps]
        yield zero + [(v, _text(axis, v, power, v)) for v, power in values if low <= v <= axis.high]


def _dates(axis: Axis) -> Iterator[Ticks]:
    ends = np.array([axis.low, axis.high]).astype("datetime64[D]")
    for unit, gap in _CALENDAR:
        first, last = ends.astype(f"datetime64[{unit}]").astype(int).tolist()
        if last - first <= _MOST * gap:
            # NumPy counts years from 1970, and a round year is counted from 0.
            marks = np.arange(first - (first + 1970 * (unit == "Y")) % gap, last + 1, gap)
            days = marks.astype(f"datetime64[{unit}]").astype("datetime64[D]").astype(float).tolist()
            yield [
                (day, formatting.date(day)[:4] if unit == "Y" else formatting.shown_date(day))
                for day in days
                if axis.low <= day <= axis.high
            ]


def _text(axis: Axis, value: float, power: int, largest: float) -> str:
    """`power` is the place of the last digit that tells one tick from the next."""
    if axis.kind == "date":
        return formatting.shown_date(round(value * 1440) / 1440).removesuffix(":00")
    if axis.kind == "share":
        return formatting.regional(f"{100 * value:.{max(0, -power - 2)}f}%")
    if value == 0:
        return "0"
    if YEARS[0] < axis.low and axis.high < YEARS[1] and power >= 0:
        return f"{value:.0f}"
    digits = math.floor(math.log10(abs(value))) - power + 1
    if largest >= 1e12 or largest < 1e-4:
        mantissa, exponent = f"{value:.{max(0, digits - 1)}e}".split("e")
        text = formatting.regional(f"{mantissa}e{int(exponent)}")
    elif largest >= 1e4 and abs(value) >= 1e3 and power >= 3 and digits <= 4:
        text = _in_short(value, digits)
    else:
        text = formatting.regional(f"{value:,.{max(0, -power)}f}")
    return text.replace("-", "−")


def _in_short(value: float, digits: int) -> str:
    if abs(value) >= 1e9:
        return trc("thousands of millions", "{number}B", number=formatting.number(value / 1e9, digits))
    if abs(value) >= 1e6:
        return trc("millions", "{number}M", number=formatting.number(value / 1e6, digits))
    return trc("thousands", "{number}k", number=formatting.number(value / 1e3, digits))
