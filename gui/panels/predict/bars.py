"""A bar for what each typed value adds to the answer for a typical row."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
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
        self._explain: Callable[[int], Explanation | None] | None = None
        self.explanation: Explanation | None = None

    @property
    def has_parts(self) -> bool:
        return self._explain is not None

    def show_parts(self, explain: Callable[[int], Explanation | None] | None) -> None:
        """`explain` is told the most parts that fit."""
        self._explain = explain
        self._refresh()

    def _refresh(self) -> None:
        room = self.height() // theme.pixels(LINE) - 1
        self.explanation = found = self._explain(room) if self._explain and room > 0 else None
        lines = [found.typical_text, *(f"{part.name}: {part.text}" for part in found.parts)] if found else []
        described(self, tr("Why this answer"), "\n".join(lines))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (found := self.explanation):
            return
        colours, line, width = theme.colours, theme.pixels(LINE), self.width()
        with QPainter(self) as painter:
            painter.setFont(theme.font(12))
            metrics = painter.fontMetrics()
            names = min(
                0.45 * width,
                max((metrics.horizontalAdvance(shortened(p.name)) for p in found.parts), default=0),
            )
            amounts = max((metrics.horizontalAdvance(part.text) for part in found.parts), default=0)
            low = min([0.0, *(part.amount for part in found.parts)])
            high = max([0.0, *(part.amount for part in found.parts)])
            unit = max(0.0, width - names - amounts - 16) / (high - low or 1)
            zero = names + 8 - low * unit

            def write(text: str, top: float, room: float, alignment: Qt.AlignmentFlag, colour: str) -> None:
                painter.setPen(QColor(colour))
                fitting = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, round(room) + 1)
                painter.drawText(QRectF(0, top, width, line), alignment, fitting)

            write(found.typical_text, 0, width, LEFT, colours.muted)
            for i, part in enumerate(found.parts, 1):
                write(shortened(part.name), i * line, names, LEFT, colours.text)
                write(part.text, i * line, amounts, RIGHT, colours.muted)
                bar = QRectF(zero, (i + 0.25) * line, part.amount * unit or 1, line / 2).normalized()
                painter.fillRect(bar, QColor(colours.model if part.amount >= 0 else colours.best))
