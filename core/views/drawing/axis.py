"""An axis is one side of a plot: what it shows, from where to where, and on what scale."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from core.table import Floats
from core.words import tr

MARGIN = 0.05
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

    def reaching(self, value: float) -> "Axis":
        """Returns the axis, made longer if it must be to hold this value."""
        if self.levels or self.low <= value <= self.high or not abs(value) < 1e100:
            return self
        wider = span(self.label, [self.low, self.high, value], scale=self.scale)
        return replace(self, low=wider.low) if value < self.low else replace(self, high=wider.high)


def span(label: str, values: ArrayLike, **style: Any) -> Axis:
    """Returns an axis that holds every finite value, with a margin."""
    is_log = style.get("scale") == "log"
    known = np.asarray(values, float).ravel()
    known = known[(np.abs(known) < 1e300) & ((known > 0) | (not is_log))]
    low, high = (float(known.min()), float(known.max())) if len(known) else (1.0, 1.0)
    if high - low <= 1e-13 * abs(high):
        reach = 0.1 * abs(high) or 1.0
        low, high = low - reach, high + reach
    low, high = Axis(label, low, high, **style).value([-MARGIN, 1 + MARGIN]).tolist()
    return Axis(label, low, high, **style)


def named(label: str, levels: tuple[str, ...]) -> Axis:
    return Axis(label, -0.5, len(levels) - 0.5, levels=levels)
