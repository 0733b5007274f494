"""An axis with short, readable ticks."""

import html
import math
from collections.abc import Sequence

import pyqtgraph as pg

from core import formatting
from core.analysis.scenes import Axis
from gui.theme import theme

_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
LONGEST_LABEL = 44


def tick_text(value: float, spacing: float, largest: float) -> str:
    if abs(value) < spacing * 1e-6:
        return "0"
    digits = min(15, max(1, math.floor(math.log10(abs(value))) - math.floor(math.log10(spacing)) + 2))
    if 1e4 <= largest < 1e15 and digits <= 5:
        unit, suffix = next(((u, s) for u, s in _SUFFIXES if abs(value) >= u), (1.0, ""))
        return formatting.number(value / unit, digits) + suffix
    return formatting.number(value, digits)


def shortened(text: str, most: int = LONGEST_LABEL) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


class ValueAxis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.axis = Axis("", 0, 1)
        self._named_ticks: Sequence[tuple[float, str]] = ()
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickLength=0, tickTextOffset=5, hideOverlappingLabels=False)
        self.setGrid(130)

    def restyle(self) -> None:
        colours = theme.colours
        self.setPen(colours.faint)
        self.setTickPen(colours.border)
        self.setTextPen(colours.muted)
        self.setTickFont(theme.font(11))
        self.label.setFont(theme.font(12))
        self._relabel()

    def show_axis(self, axis: Axis, named_ticks: Sequence[tuple[float, str]] = ()) -> None:
        named_ticks = named_ticks or [(i, shortened(level, 12)) for i, level in enumerate(axis.levels)]
        if axis != self.axis or named_ticks != self._named_ticks:
            self.axis, self._named_ticks = axis, named_ticks
            self._relabel()

    def _relabel(self) -> None:
        # An upright label has only the plot's height to run along.
        most = LONGEST_LABEL if self.orientation == "bottom" else 28
        self.setLabel(html.escape(shortened(self.axis.label, most)), color=theme.colours.text)
        if self.orientation == "bottom":
            self.setHeight(theme.pixels(36))
        else:
            ticks = self._ticks(self.axis.low, self.axis.high, theme.pixels(260))
            widest = max((len(text) for _, text in ticks), default=1)
            self.setWidth(theme.pixels(26 + 7 * max(widest, 3)))
        self.picture = None
        self.update()

    def _ticks(self, low: float, high: float, pixels: float) -> list[tuple[float, str]]:
        """As many as there is room for, at steps of 1, 2 or 5."""
        is_across = self.orientation == "bottom"
        if self._named_ticks:
            room = theme.pixels(7 * max(len(text) for _, text in self._named_ticks) + 12 if is_across else 20)
            return list(self._named_ticks[:: math.ceil(len(self._named_ticks) * room / max(pixels, 1))])
        largest = max(abs(low), abs(high))
        if not high - low > 1e-15 * largest:
            return []
        digits = 10 if self.axis.kind == "date" else max(5, math.log10(largest / (high - low)) * 1.5 + 4)
        least = (high - low) / max(2.5, pixels / theme.pixels(8 * digits + 14 if is_across else 34))
        unit = 10.0 ** math.floor(math.log10(least))
        spacing = next(unit * step for step in (1, 2, 5, 10) if unit * step >= least)
        places = [k * spacing for k in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)]
        if self.axis.kind == "date":
            return [(place, formatting.date(place)[:16]) for place in places]
        if low > 1700 and high < 2200 and spacing >= 1:
            return [(place, f"{place:.0f}") for place in places]  # years
        return [(place, tick_text(place, spacing, largest)) for place in places]

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(self._ticks(minVal, maxVal, size))
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]
