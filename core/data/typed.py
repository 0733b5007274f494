"""Reads text that is typed or pasted as its column was read, and as the user's region writes."""

import math
from datetime import timedelta

import numpy as np

from core import formatting
from core.data.display import shown, unambiguous
from core.data.values.cells import tidy
from core.data.values.dates import LATEST_YEAR, scan_date
from core.data.values.number_formats import NumberFormat
from core.data.values.numbers import BARE, COMMA, OTHER_MARK, POINT, Affixes, parse_typed, scan_number
from core.data.values.times_of_day import nearest_time
from core.language import in_use
from core.table import Column, match_labels
from core.words import tr

# Among times, 58.3 may be seconds and 3:45 may be hours and minutes.
_OTHER_SIZES = {("m:ss", BARE): 1 / 60, ("h:mm:ss", Affixes(form="m:ss")): 60}


def region_mark(text: str) -> str:
    """Returns the decimal mark to expect. Where spaces part the thousands, 1.200 cannot be twelve hundred."""
    region = in_use.region
    return COMMA if region.decimal == COMMA and (region.group == POINT or COMMA in tidy(text)) else POINT


def typed_number(text: str) -> float | None:
    """Reads a number in a field that belongs to no column, such as the learning rate."""
    return parse_typed(text, region_mark(text))


def read_typed(column: Column, text: str) -> float | None:
    """Returns the value as Column.values holds it, or None if the text is none of this column's."""
    return next(iter(readings(column, text)), None)


def how_read(column: Column | None, text: str) -> str:
    """Says how the text was read if it could mean two things, and otherwise returns a blank."""
    if column is None:
        meanings = [
            each for mark in _marks(region_mark(text)) if (each := parse_typed(text, mark)) is not None
        ]
    else:
        meanings = readings(column, text)
    if len(set(meanings)) < 2:
        return ""
    if column and column.kind == "date":
        day = formatting.EPOCH + timedelta(days=meanings[0])
        parts = {"day": day.day, "month": day.month, "year": str(day.year)}
        return tr("“{text}” was read as day {day} of month {month}, {year}.", text=text.strip(), **parts)
    value = shown(column, meanings[0]) if column and ":" in column.notation.form else unambiguous(meanings[0])
    return tr("“{text}” was read as {value}.", text=text.strip(), value=value)


def readings(
    column: Column, text: str, mark: str | None = None, day_first: bool | None = None
) -> list[float]:
    """Lists what the text can mean, the likeliest first. A known `mark` or `day_first` settles it."""
    if column.kind == "category":
        return [float(place) for place in match_labels([text], column.levels) if place is not None]
    return _dates(column, text, day_first) if column.kind == "date" else _numbers(column, text, mark)


def _marks(first: str) -> tuple[str, str]:
    return first, OTHER_MARK[first]


def _numbers(column: Column, text: str, mark: str | None) -> list[float]:
    if not (parsed := scan_number(text)):
        return []
    habits = {column.notation.decimal or region_mark(text), region_mark(text)}
    first = mark or (COMMA if COMMA in habits else POINT)
    values = [
        NumberFormat.of(column.notation, each, column.bounds[1]).value(parsed) for each in _marks(first)
    ]
    finite = [value for value in values if value is not None and math.isfinite(value)]
    if finite and column.notation.midnight and column.filled:
        is_hours = column.notation.form == "h:mm:ss" and parsed.affixes.form != "h:mm:ss"
        time = np.array(60 * finite[0] if is_hours else finite[0])
        return [float(nearest_time(time, column.notation.midnight, column.bounds))]
    if finite and (other := _OTHER_SIZES.get((column.notation.form, parsed.affixes))):
        return _fitting_first(column, [finite[0], finite[0] * other])
    return _fitting_first(column, finite) if len(habits) > 1 and not mark else finite


def _dates(column: Column, text: str, day_first: bool | None) -> list[float]:
    low, high = column.bounds
    # A year of two digits lies within 50 years of the column's middle.
    latest = 2020 + round((low + high) / 2 / 365.25) if low <= high else LATEST_YEAR
    days = [value for value in scan_date(text, latest) or () if not math.isnan(value)]
    habits = [
        order
        for order in (day_first, column.notation.day_first, in_use.region.day_first)
        if order is not None
    ]
    if not habits:
        return days if len(set(days)) == 1 else []
    days = days if habits[0] else days[::-1]
    return _fitting_first(column, days) if day_first is None and len(set(habits)) > 1 else days


def _fitting_first(column: Column, values: list[float]) -> list[float]:
    """Sorts the readings so that the one nearest to the column's values comes first."""
    low, high = column.bounds

    def distance(value: float) -> float:
        nearest = min(max(value, low), high)
        if column.kind == "date" or nearest * value <= 0:
            return value != nearest
        return abs(math.log(value / nearest))

    return sorted(values, key=distance) if low <= high else values
