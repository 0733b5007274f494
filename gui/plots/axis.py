"""An axis with short, readable ticks."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core import formatting
from core.views.scenes import Axis
from gui.theme import theme

_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


def tick_text(value: float, spacing: float, largest: float) -> str:
    if abs(value) < spacing * 1e-6:
        return "0"
    digits = min(15, max(1, math.floor(math.log10(abs(value))) - math.floor(math.log10(spacing)) + 2))
    if 1e4 <= largest < 1e15 and digits <= 5:
        unit, suffix = next(((u, s) for u, s in _SUFFIXES if abs(value) >= u), (1.0, ""))
        return formatting.number(value / unit, digits) + suffix
    return formatting.number(value, digits)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


class ValueAxis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.axis = Axis("", 0, 1)
        self._named_ticks: Sequence[tuple[float, str]] = ()
        self._texts: dict[float, str] = {}
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickLength=0, tickTextOffset=5, hideOverlappingLabels=False)
        self.setGrid(130)

    def restyle(self) -> None:
        colours = theme.colours
        self.setPen(colours.faint)
        self.setTickPen(colours.border)
        self.setTextPen(colours.muted)
        self.setTickFont(theme.font(11))
        self._make_room()

    def show_axis(self, axis: Axis, named_ticks: Sequence[tuple[float, str]] = ()) -> None:
        named_ticks = named_ticks or [(i, shortened(level, 12)) for i, level in enumerate(axis.levels)]
        if axis != self.axis or named_ticks != self._named_ticks:
            self.axis, self._named_ticks = axis, named_ticks
            self._make_room()

    def _make_room(self) -> None:
        if self.orientation == "bottom":
            if self.fixedHeight != (height := theme.pixels(36)):
                self.setHeight(height)
        else:
            ticks = self._ticks(self.axis.low, self.axis.high, theme.pixels(260))
            widest = max((len(text) for _, text in ticks), default=1)
            if self.fixedWidth != (width := theme.pixels(26 + 7 * max(widest, 2))):
                self.setWidth(width)
        self.picture = None
        self.update()

    def paint_label(self, painter: QPainter, area: QRectF, whole: QRectF) -> None:
        """As plain text, beside the plot's `area`. pyqtgraph's own label is HTML, and is never shortened."""
        line = theme.pixels(17)
        painter.save()
        painter.setFont(theme.font(12))
        painter.setPen(QColor(theme.colours.text))
        if self.orientation == "bottom":
            box = QRectF(area.left() - 10, whole.bottom() - line - 1, area.width() + 20, line)
        else:
            painter.rotate(-90)
            length = area.height() + theme.pixels(30)
            box = QRectF(-area.top() - length, 2, length, line)
            if painter.fontMetrics().horizontalAdvance(self.axis.label) < area.height():
                box = QRectF(-area.bottom(), 2, area.height(), line)
        text = painter.fontMetrics().elidedText(
            self.axis.label, Qt.TextElideMode.ElideMiddle, int(box.width())
        )
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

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
        least = (high - low) / max(2.5, pixels / theme.pixels(8 * digits + 14 if is_across else 28))
        unit = 10.0 ** math.floor(math.log10(least))
        spacing = next(unit * step for step in (1, 2, 5, 10) if unit * step >= least)
        places = [k * spacing for k in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)]
        if self.axis.kind == "date":
            return [(place, formatting.date(place)[:16]) for place in places]
        if low > 1700 and high < 2200 and spacing >= 1:
            return [(place, f"{place:.0f}") for place in places]  # years
        return [(place, tick_text(place, spacing, largest)) for place in places]

    def updateAutoSIPrefix(self) -> None:
        """It would set an unused label as HTML at each change of range."""

    def boundingRect(self) -> QRectF:
        """pyqtgraph drops a tick's text if it pokes out of this, as the one at the very end does."""
        reach = theme.pixels(14)
        return super().boundingRect().adjusted(-reach, -reach, reach, reach)

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        self._texts = dict(self._ticks(minVal, maxVal, size))
        return [(1.0, list(self._texts))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self._texts[value] for value in values]
