"""Makes buttons, check boxes, lists and sliders, each with the name and tooltip that a control must have.

They report only what the user does, so showing a new state never feeds back into it.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QWidget,
)

from core.analysis.rate_guide import RateGuide
from core.words import tr
from gui.theme import theme
from gui.widgets.layout import column
from gui.widgets.text import Text, as_tooltip, set_role, shortened

W = TypeVar("W", bound=QWidget)
ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
# This is the width that a handle has in resources/window.qss.
SLIDER_HANDLE = 16
MIN_RATE = 1e-12
# Where the far left, "slow", "good", the limit and the far right sit. Most of the track goes to the
# rates near the limit, and each stretch is logarithmic.
PLACES = (0, 12, 40, 82, 100)


def described(widget: W, name: str, tip: str) -> W:
    """Gives a widget its tooltip, and its name and description for screen readers."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_tooltip(tip))
    return widget


def button(text: str, tip: str, pressed: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    widget = described(QPushButton(text), text.strip("▾▸… "), tip)
    widget.setAutoDefault(False)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    set_role(widget, role)
    if pressed:
        widget.clicked.connect(lambda: pressed())
    return widget


def relabel(widget: QPushButton, text: str) -> None:
    """Changes a button's text, and with it the name that screen readers say."""
    widget.setText(text)
    widget.setAccessibleName(text)


def tick(text: str, tip: str, toggled: Callable[[bool], object]) -> QCheckBox:
    widget = described(QCheckBox(text), text, tip)
    widget.clicked.connect(lambda: toggled(widget.isChecked()))
    return widget


def show_position(widget: QSlider, value: int, maximum: int | None = None) -> None:
    """Moves a slider without reporting the move."""
    with QSignalBlocker(widget):
        if maximum is not None:
            widget.setMaximum(maximum)
        widget.setValue(value)


class Choice(QComboBox):
    """Offers values in a drop-down list, and calls `chosen` with the one that the user picks."""

    def __init__(
        self,
        name: str,
        tip: str,
        chosen: Callable[[Any], object],
        options: Iterable[tuple[Any, str]] = (),
        role: str = "",
        widest: int = 210,
    ) -> None:
        super().__init__()
        self._widest = widest
        described(self, name, tip)
        set_role(self, role)
        self._chosen = chosen
        self._options: list[tuple[Any, str]] = []
        self.setMaxVisibleItems(16)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(options)
        self.currentIndexChanged.connect(self._report)

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        """Sets the options. Each is a value and its text."""
        if (options := list(options)) != self._options:
            self._options = options
            with QSignalBlocker(self):
                self.clear()
                self.addItems([shortened(text, 80) for _, text in options])
            self.updateGeometry()

    def offer_again(self, options: Iterable[tuple[Any, str]]) -> None:
        """Sets the options, and keeps the current value if it is still among them."""
        value = self.value
        self.offer(options)
        self.show_value(value, otherwise=self.currentIndex())

    def show_value(self, value: Any, otherwise: int = -1) -> None:
        """Shows a value. If it is not offered, the option at the index `otherwise` is shown, or none."""
        index = next((i for i, (own, _) in enumerate(self._options) if own == value), otherwise)
        if index != self.currentIndex():
            with QSignalBlocker(self):
                self.setCurrentIndex(index)
            self.updateGeometry()

    def _report(self, index: int) -> None:
        self.updateGeometry()
        if index >= 0:
            self._chosen(self.value)

    def _text_width(self) -> int:
        texts = (self.itemText(i) for i in range(min(self.count(), 60)))
        return max(map(self.fontMetrics().horizontalAdvance, texts), default=0)

    def width_needed(self) -> int:
        """Returns the width at which the current text is whole."""
        return self.fontMetrics().horizontalAdvance(self.currentText()) + theme.pixels(20) + 14

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        if self.property("role") in ("flat", "heading"):  # no box, so it is as wide as what it shows
            return QSize(min(self.width_needed(), theme.pixels(240)), metrics.height() + 6)
        return QSize(
            min(self._text_width() + theme.pixels(40), theme.pixels(self._widest)), metrics.height() + 9
        )

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(theme.pixels(64), 1000))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self._text_width() + theme.pixels(36), 600))
        set_role(self.view(), "popup")
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a list must not change it

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.width() - theme.pixels(20) - 12
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, room
        )
        with QPainter(self) as painter:
            self.style().drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)


class LinkText(QPushButton):
    """Shows a link whose words change, and wrap if they have to."""

    def __init__(self, pressed: Callable[[], object]) -> None:
        super().__init__()
        set_role(self, "link")
        self.words = Text(role="link")
        self.words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(column(self.words))
        self.setSizePolicy(self.words.sizePolicy())
        self.clicked.connect(lambda: pressed())

    def offer(self, words: str, tip: str) -> None:
        """Sets the words and the tooltip. Without words the link takes no room."""
        if (words, tip) != (self.words.text(), self.accessibleDescription()):
            self.words.setText(words)
            described(self, words, tip)
        self.setVisible(bool(words))

    def sizeHint(self) -> QSize:
        return self.words.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return self.words.minimumSizeHint()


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
            zones = tr(
                "Learning rates in the grey part make training slow. Those in the green part are good, "
                "and those in the red part are too large."
            )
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
