"""The key above a plot, where it covers no data."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QPainter, QPen

from gui.plots.axis import shortened
from gui.theme import theme

MOST_ENTRIES = 14


@dataclass(frozen=True)
class Entry:
    """A symbol, a line, or with no colour a remark."""

    text: str
    colour: str = ""
    symbol: str = ""
    style: Qt.PenStyle = Qt.PenStyle.SolidLine
    hollow: bool = False


def lay_out(entries: Sequence[Entry], width: int) -> list[tuple[Entry, str, QRectF]]:
    metrics, line = QFontMetrics(theme.font(11)), theme.pixels(16)
    if len(entries) > MOST_ENTRIES:
        entries = [*entries[: MOST_ENTRIES - 3], Entry("…"), *entries[-2:]]
    placed, x, y = [], 0, 0
    for entry in entries:
        swatch = _swatch_width(entry)
        text = shortened(entry.text, 40) if entry.colour else entry.text
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - swatch)
        needed = swatch + metrics.horizontalAdvance(text)
        if x and x + needed > width:
            x, y = 0, y + line
        placed.append((entry, text, QRectF(x, y, needed + 2, line)))
        x += needed + theme.pixels(12)
    return placed


def _swatch_width(entry: Entry) -> int:
    return theme.pixels(14 if entry.symbol else 25) if entry.colour else 0


def paint_key(painter: QPainter, placed: list[tuple[Entry, str, QRectF]]) -> None:
    painter.setFont(theme.font(11))
    for entry, text, box in placed:
        middle, colour = box.center().y(), QColor(entry.colour or theme.colours.muted)
        if entry.symbol:
            painter.save()
            painter.translate(box.left() + theme.pixels(5), middle)
            outline = QPen(colour, 1.2)
            outline.setCosmetic(True)
            drawSymbol(
                painter, entry.symbol, theme.pixels(8), outline, QBrush() if entry.hollow else QBrush(colour)
            )
            painter.restore()
        elif entry.colour:
            painter.setPen(QPen(colour, theme.line_width(2), entry.style, Qt.PenCapStyle.FlatCap))
            painter.drawLine(QLineF(box.left(), middle, box.left() + theme.pixels(20), middle))
        painter.setPen(QColor(theme.colours.text if entry.colour else theme.colours.muted))
        painter.drawText(box.adjusted(_swatch_width(entry), 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
