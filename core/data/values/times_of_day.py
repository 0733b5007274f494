"""Keeps times of day that lie on both sides of midnight in their order, so that 01:00 follows 23:00."""

from dataclasses import replace

import numpy as np

from core import formatting
from core.data import messages
from core.data.name_hints import hint
from core.data.rows import sampled
from core.table import Column, Floats

# A time in two parts counts in hours, and one in three parts in minutes.
_HOUR = {"plain": 1, "m:ss": 1, "h:mm:ss": 60}


def nearest_time(values: Floats, midnight: float, bounds: tuple[float, float]) -> Floats:
    """Moves each time by whole turns of the clock, to lie as near as it can to the times within `bounds`."""
    return values + midnight * np.round((sum(bounds) / 2 - values) / midnight)


def past_midnight(column: Column, like: Column | None) -> Column:
    """Counts the times after midnight on from 24:00. `like` is the column that these are more rows of."""
    midnight, bounds = (like.notation.midnight, like.bounds) if like else _night(column)
    if not midnight:
        return column
    values, findings = nearest_time(column.values, midnight, bounds), column.findings
    if len(moved := np.flatnonzero(values > column.values)):
        hour = _HOUR[column.notation.form]
        before, after = column.values[moved[0]], float(values[moved[0]])
        time = formatting.date(round(60 * before / hour) / 1440)[11:16] or "00:00"
        others = (finding for finding in findings if finding.id != messages.TIMES.id)
        findings = (messages.PAST_MIDNIGHT(name=column.name, text=time, value=after), *others)
    notation = replace(column.notation, midnight=midnight)
    return replace(column, values=values, findings=findings, notation=notation)


def _night(column: Column) -> tuple[float, tuple[float, float]]:
    """Returns the value at which the clock starts again, or 0, and the first and last time of the night."""
    notation, no_night = column.notation, (0.0, (0.0, 0.0))
    is_bedtime = hint(column.name) == "bedtime" or bool(notation.midnight)
    if notation.form not in _HOUR or notation.unit or (notation.form == "plain" and not is_bedtime):
        return no_night
    hour = _HOUR[notation.form]
    low, high = (bound / hour for bound in column.bounds)
    if not 0 <= low <= high < (30 if is_bedtime else 25):
        return no_night
    # People write 11:30 and 1:00 for their bedtimes, and leave out pm and am.
    turn = 12 if is_bedtime and high < 13 else 24
    hours = np.sort(np.append(sampled(column) / hour, [low, high]))
    gaps = np.diff(hours)
    day, night = int(gaps.argmax()), low + turn - high
    if is_bedtime:
        spans_midnight = gaps[day] > max(night, turn / 4)
    else:
        # Durations such as 3:45 can leave a long gap too, but seldom crowd both ends of the clock.
        count, evening = len(hours) - 2, len(hours) - day - 2
        crowds_both_ends = gaps[day] >= 10 and night <= 3 and evening >= max(3, count / 10)
        # This is the chance that times from all round the clock leave such a gap.
        spans_midnight = crowds_both_ends and count * max(0, 1 - gaps[day] / turn) ** (count - 1) < 0.002
    if spans_midnight:
        return turn * hour, (hours[day + 1] * hour, (hours[day] + turn) * hour)
    # A bedtime that is typed later may still lie past midnight.
    return (turn * hour, column.bounds) if is_bedtime and notation.form != "plain" and low >= 6 else no_night
