"""The sliders for the learning rate and for the timeline draw marks on their tracks."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSlider

from core.analysis.rate_guide import RateGuide
from core.words import tr
from gui.theme import theme
from gui.widgets.controls import SLIDER_HANDLE, described, show_position
from gui.widgets.text import set_role

MIN_RATE = 1e-12
# Where the far left, "slow", "good", the limit and the far right sit. Most of the track goes to the
# rates near the limit, and each stretch is logarithmic.
PLACES = (0, 12, 40, 82, 100)


class RateSlider(QSlider):
    """Chooses a learning rate. Its track is coloured by what each rate would do on this data."""

    def __init__(self, chosen: Callable[[float], object], has_zones: bool) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._has_zones = has_zones
        described(self, tr("Learning rate slider"), tr("Drag to change the rate."))
        set_role(self, "zoned" if has_zones else "")
        self.setRange(PLACES[0], PLACES[-1])
        self._logs = [-12.0, -3.0, -2.0, 0.0, 1.0]
        self.valueChanged.connect(
            lambda place: chosen(float(f"{10 ** np.interp(place, PLACES, self._logs):.2g}"))
        )

    def show_rate(self, rate: float, guide: RateGuide) -> None:
        if self._has_zones:
            zones = tr("Grey rates are slow, green ones are good, and red ones overshoot.")
            described(self, self.accessibleName(), f"{zones}\n{guide.text}")
        limit = math.log10(guide.limit)
        slow = min(math.log10(guide.slow_below), limit - 0.5)
        self._logs = [min(math.log10(MIN_RATE), slow - 3), slow - 2, slow, limit, limit + 0.7]
        if not self._has_zones:  # where the handle stands must not hint at the limit either
            self._logs = np.interp(PLACES, (PLACES[0], PLACES[-1]), (min(-2, slow - 1), 1)).tolist()
        # Rounding a rate to two digits must not drag the handle back from where it was put.
        place = round(np.interp(math.log10(rate), self._logs, PLACES))
        if not self.isSliderDown() and (abs(place - self.value()) > 1 or not self.hasFocus()):
            show_position(self, place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, length = theme.colours, self.width() - SLIDER_HANDLE
        zones = (
            (0, PLACES[2], colours.faint, 4),
            (PLACES[2], PLACES[3], colours.good, 7),
            (PLACES[3], PLACES[4], colours.bad, 4),
        )
        with QPainter(self) as painter:
            for start, end, colour, thickness in zones if self._has_zones else ():
                left, width = SLIDER_HANDLE / 2 + length * start / 100, length * (end - start) / 100
                zone = QRectF(left, (self.height() - thickness) // 2, width - 1, thickness)
                painter.fillRect(zone, QColor(colour if self.isEnabled() else colours.washed("border")))
        super().paintEvent(event)


class Timeline(QSlider):
    """Chooses a step of a run. It is marked wherever another method takes over."""

    def __init__(self, moved: Callable[[int], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setObjectName("timeline")
        self.marks: Mapping[int, str] = {}
        self._describe()
        self.valueChanged.connect(moved)

    def show_marks(self, marks: Mapping[int, str]) -> None:
        """Sets the marked places, each with a sentence for the tooltip."""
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
