"""A bar for what each typed value adds to the answer for a typical row."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from core.analysis.contributions import Explanation
from core.words import tr
from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.text import shortened
from gui.widgets.text_table import LEFT, RIGHT

LINE = 19


class Bars(QWidget):
    """It shows as many bars as it has room for. The last stands for all the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.explanation: Explanation | None = None

    def show_parts(self, explain: Callable[[int], Explanation | None] | None) -> None:
        """`explain` is told the most parts that fit."""
        room = self.height() // theme.pixels(LINE) - 1
        found = explain(room) if explain and room > 0 else None
        if found and explain:  # the heading may have taken more than a line
            room = (self.height() - self._heading_height(found)) // theme.pixels(LINE)
            found = found if len(found.parts) <= room else explain(room) if room > 0 else None
        self.explanation = found
        lines = [found.typical_text, *(f"{part.name}: {part.text}" for part in found.parts)] if found else []
        described(self, tr("Why this answer"), "\n".join(lines))
        self.update()

    def _heading_height(self, found: Explanation) -> int:
        area = QRect(0, 0, self.width(), 0)
        return (
            QFontMetrics(theme.font(12))
            .boundingRect(area, Qt.TextFlag.TextWordWrap, found.typical_text)
            .height()
            + 2
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (found := self.explanation):
            return
        colours, line, width = theme.colours, theme.pixels(LINE), self.width()
        top = self._heading_height(found)
        with QPainter(self) as painter:
            painter.setFont(theme.font(12))
            metrics = painter.fontMetrics()
            names = min(
                0.5 * width,
                max((metrics.horizontalAdvance(shortened(p.name)) for p in found.parts), default=0),
            )
            amounts = max((metrics.horizontalAdvance(part.text) for part in found.parts), default=0)
            low = min([0.0, *(part.amount for part in found.parts)])
            high = max([0.0, *(part.amount for part in found.parts)])
            unit = max(0.0, width - names - amounts - 16) / (high - low or 1)
            zero = names + 8 - low * unit

            def write(text: str, y: float, room: float, alignment: Qt.AlignmentFlag, colour: str) -> None:
                painter.setPen(QColor(colour))
                fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, round(room) + 1)
                painter.drawText(QRectF(0, y, width, line), alignment, fitting)

            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(0, 0, width, top), Qt.TextFlag.TextWordWrap, found.typical_text)
            for i, part in enumerate(found.parts):
                write(shortened(part.name), top + i * line, names, LEFT, colours.text)
                write(part.text, top + i * line, amounts, RIGHT, colours.muted)
                bar = QRectF(zero, top + (i + 0.25) * line, part.amount * unit or 1, line / 2).normalized()
                painter.fillRect(bar, QColor(colours.model if part.amount >= 0 else colours.best))
