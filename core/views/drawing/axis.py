"""An axis is one side of a plot: what it shows, from where to where, and on what scale."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from core import formatting
from core.table import Floats
from core.words import tr

MARGIN = 0.05
# An axis that stays between these is taken to show years, which are not grouped.
YEARS = (1400, 2300)
# A log scale is offered if at least this share of the values are above 0.
MOSTLY_POSITIVE = 0.9
# Each scale has a function to evenly spaced places, and its inverse. "log1p" is a log scale that starts at 0.
_SCALES: dict[str, tuple[Any, Any]] = {
    "linear": (np.asarray, np.asarray),
    "log": (np.log, np.exp),
    "log1p": (np.log1p, np.expm1),
}


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    scale: Literal["linear", "log", "log1p"] = "linear"
    # The kind says how the ticks are written. A "bare" axis has none.
    kind: Literal["number", "whole", "share", "date", "bare"] = "number"
    # These name the places 0, 1, 2…
    levels: tuple[str, ...] = ()
    # A log scale would start at this value. It is None if the values do not suit one.
    log_floor: float | None = field(default=None, compare=False)

    @property
    def title(self) -> str:
        return self.label if self.scale == "linear" else tr("{label} (log scale)", label=self.label)

    @property
    def ends(self) -> Floats:
        return np.array([self.low, self.high])

    def share(self, values: ArrayLike) -> Floats:
        """Returns how far along the axis each value is, from 0 at the low end to 1 at the high end."""
        even = _SCALES[self.scale][0]
        with np.errstate(all="ignore"):
            low, high = even(self.ends)
            return (even(np.asarray(values, float)) - low) / (high - low)

    def value(self, shares: ArrayLike) -> Floats:
        even, back = _SCALES[self.scale]
        low, high = even(self.ends)
        with np.errstate(over="ignore"):
            return back(low + np.asarray(shares) * (high - low))

    @property
    def shows_years(self) -> bool:
        return YEARS[0] < self.low and self.high < YEARS[1]

    def text_of(self, value: float) -> str:
        """Writes a value with the digits that tell it from its neighbours on this axis."""
        if self.levels:
            return self.levels[min(max(round(value), 0), len(self.levels) - 1)]
        if self.kind == "share":
            return formatting.percent(min(max(value, 0), 1))
        if self.kind == "date":
            return formatting.shown_date(round(value))
        if self.shows_years and self.high - self.low > 20:
            return f"{value:.0f}"
        if self.scale == "linear" and abs(value) < 1e-9 * (self.high - self.low):
            return "0"
        return formatting.number(value, 4 + int(math.log10(max(1, abs(value) / (self.high - self.low)))))

    def reaching(self, value: float) -> "Axis":
        """Returns the axis, made longer if it must be to hold this value."""
        if self.levels or self.low <= value <= self.high or not abs(value) < 1e100:
            return self
        # Both margins grow with the axis, or the points at its other end would be cut.
        inner = MARGIN / (1 + 2 * MARGIN)
        wider = span(self.label, [*self.value([inner, 1 - inner]), value], scale=self.scale)
        return replace(self, low=wider.low, high=wider.high)


def span(label: str, values: ArrayLike, **style: Any) -> Axis:
    """Returns an axis that holds every finite value, with a margin."""
    known = np.asarray(values, float).ravel()
    known = known[np.abs(known) < 1e300]
    known = known[known > 0] if style.get("scale") == "log" else known
    low, high = (float(known.min()), float(known.max())) if len(known) else (1.0, 1.0)
    if high - low <= 1e-13 * abs(high):
        reach = 0.1 * abs(high) or 1.0
        low, high = low - reach, high + reach
    low, high = Axis(label, low, high, **style).value([-MARGIN, 1 + MARGIN]).tolist()
    return Axis(label, low, high, log_floor=log_floor(known), **style)


def log_floor(values: Floats) -> float | None:
    positive = values[values > 0]
    return float(positive.min()) if len(positive) > MOSTLY_POSITIVE * len(values) else None


def named(label: str, levels: tuple[str, ...]) -> Axis:
    return Axis(label, -0.5, len(levels) - 0.5, levels=levels)
