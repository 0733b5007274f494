"""A slider over the steps of a run, marked wherever another method takes over."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider

from core.words import tr
from gui.theme import theme
from gui.widgets.controls import SLIDER_HANDLE, described


class Timeline(QSlider):
    def __init__(self, moved: Callable[[int], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setObjectName("timeline")
        self.marks: Mapping[int, str] = {}
        self._describe()
        self.valueChanged.connect(moved)

    def show_marks(self, marks: Mapping[int, str]) -> None:
        """A sentence for each marked place."""
        if marks != self.marks:
            self.marks = marks
            self._describe()
            self.update()

    def _describe(self) -> None:
        tip = tr("Drag, or use the arrow keys, to go to any step.")
        described(self, tr("Timeline"), "\n".join([tip, *list(self.marks.values())[-6:]]))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for place in self.marks:
                x = SLIDER_HANDLE / 2 + (self.width() - SLIDER_HANDLE) * place / max(1, self.maximum())
                painter.fillRect(QRectF(x - 1.5, 1, 3, self.height() - 2), QColor(theme.colours.model))
        super().paintEvent(event)
