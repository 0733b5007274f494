"""A plot is a chart that answers the mouse and the keyboard."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

from core.table import Floats, Indices
from core.views.drawing.chart import Area, Bar, Chart, Mark, Points, boxes
from core.views.points import row_places, with_selection
from core.words import trc
from gui.plots.canvas import Canvas, rect_of
from gui.theme import theme
from gui.widgets.text import as_tooltip

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
HIT_RADIUS = 9  # pixels within which the mouse is on a point
PIXELS_PER_KEY = 8

Place = tuple[float, float]
Mouse = Literal["select", "choose", "open", "tool"]


def _as_array(rows: Sequence[int]) -> Indices:
    """Turns sorted rows into an array, quickly even if they are all of a million."""
    is_one_block = rows[-1] - rows[0] == len(rows) - 1
    return np.arange(rows[0], rows[-1] + 1) if is_one_block else np.fromiter(rows, np.intp, len(rows))


class Plot(Canvas):
    """What the mouse does depends on `mouse`. The arrow keys and Enter do the same with a pointer."""

    # "select": a click picks a row, and a drag those in a box.
    rows_selected = Signal(object)
    # "choose": a place is pointed at (None on leaving), and then chosen.
    # "open": a click chooses a place, and a drag selects rows.
    hovered = Signal(object)
    chosen = Signal(float, float)
    # "tool": someone else decides.
    pressed = Signal(QPointF, bool)  # where, and whether with the right button
    dragged = Signal(QPointF)
    released = Signal()
    nudged = Signal(int, int)
    delete_pressed = Signal()

    reshaped = Signal()

    def __init__(self, name: str, mouse: Mouse = "select") -> None:
        super().__init__()
        self.mouse = mouse
        self.holds_axes = False
        self._selected: Sequence[int] = ()
        self._selected_array: Indices | None = None  # made when first drawn
        self._pointer: Place | None = None
        self._box: tuple[QPointF, QPointF] | None = None
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAcceptDrops(False)
        if mouse in ("choose", "open"):
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def show_chart(self, chart: Chart) -> None:
        if self.holds_axes and self.chart:
            chart = replace(chart, x=self.chart.x, y=self.chart.y, keys=self.chart.keys)
        super().show_chart(chart)

    def show_message(self, message: str) -> None:
        """Shows the message, unless a drag is going on through a moment without a model."""
        if not self.holds_axes:
            super().show_message(message)

    def show_selection(self, rows: Sequence[int]) -> None:
        if rows is not self._selected:
            self._selected, self._selected_array = rows, None
            self.redraw()

    def show_pointer(self, place: Place | None) -> None:
        self._pointer = place
        self.redraw()

    def as_drawn(self, chart: Chart) -> Chart:
        over: list[Mark] = []
        if self._pointer:
            over.append(Points(*self._pointer, "ink", size=12, hollow=True, tag="pointer"))
        if self._box:
            (left, top), (right, bottom) = map(self.value_at, self._box)
            over.append(Area(*boxes(left, right, bottom, top), "ink", opacity=0.1, tag="box"))
        if self._selected and any(isinstance(m, Points | Bar) and m.rows is not None for m in chart.marks):
            if self._selected_array is None:
                self._selected_array = _as_array(self._selected)
            chart = with_selection(chart, self._selected_array)
        return replace(chart, marks=[*chart.marks, *over])

    def area(self) -> QRectF:
        """Returns the rectangle inside the axes, in the widget's pixels."""
        return rect_of(self.frame.area) if self.chart else QRectF()

    def value_at(self, pixel: QPointF) -> Place:
        return self.frame.value_at(pixel.x(), pixel.y())

    def pixel_at(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.frame.across(x)), float(self.frame.down(y)))

    def _row_pixels(self) -> tuple[Indices, Floats, Floats]:
        assert self.chart is not None
        rows, xs, ys = row_places(self.chart)
        return rows, self.frame.across(xs), self.frame.down(ys)

    def row_at(self, pixel: QPointF) -> int | None:
        rows, xs, ys = self._row_pixels()
        distances = np.nan_to_num(np.hypot(xs - pixel.x(), ys - pixel.y()), nan=np.inf)
        return (
            int(rows[distances.argmin()])
            if distances.min(initial=np.inf) <= theme.pixels(HIT_RADIUS)
            else None
        )

    def pixel_of(self, row: int) -> QPointF | None:
        rows, xs, ys = self._row_pixels()
        return next(map(QPointF, xs[rows == row], ys[rows == row]), None)

    def _click(self, pixel: QPointF) -> None:
        if self.mouse != "select":
            self._point_at(None)
            self.chosen.emit(*self.value_at(pixel))
        elif (row := self.row_at(pixel)) is not None:
            self.rows_selected.emit((row,))
        else:
            self._select(QRectF(pixel, pixel).adjusted(-0.5, -0.5, 0.5, 0.5))

    def _select(self, box: QRectF) -> None:
        """Selects the rows of the points in the box, and of the bars that it touches."""
        assert self.chart is not None
        rows, xs, ys = self._row_pixels()
        inside = [rows[(box.left() <= xs) & (xs <= box.right()) & (box.top() <= ys) & (ys <= box.bottom())]]
        for bar in self.chart.marks:
            if isinstance(bar, Bar) and box.intersects(QRectF(*map(self.pixel_at, bar.xs, bar.ys))):
                inside.append(bar.rows)
        self.rows_selected.emit(tuple(np.unique(np.concatenate(inside)).tolist()))

    def _point_at(self, place: Place | None) -> None:
        if place or self._pointer:
            self.show_pointer(place)
        self.hovered.emit(place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel, is_right_button = event.position(), event.button() == Qt.MouseButton.RightButton
        if not self.area().contains(pixel):
            return
        if self.mouse == "tool":
            self.pressed.emit(pixel, is_right_button)
        elif self.mouse != "choose" and not is_right_button:
            self._box = pixel, pixel
        elif not is_right_button:
            self._click(pixel)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        if self.chart is None:
            return
        if self._box:
            self._box = self._box[0], pixel
            self.redraw()
        elif self.mouse == "choose":
            self.hovered.emit(self.value_at(pixel) if self.area().contains(pixel) else None)
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        box, self._box = self._box, None
        if box and self.chart:
            self.redraw()
            if (event.position() - box[0]).manhattanLength() < 5:
                self._click(box[0])
            else:
                self._select(QRectF(box[0], event.position()).normalized())
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self.chart is None:
            event.ignore()
        elif key in ARROWS and self.mouse == "tool":
            self.nudged.emit(*ARROWS[Qt.Key(key)])
        elif key in ARROWS:
            right, up = ARROWS[Qt.Key(key)]
            start = self.pixel_at(*self._pointer) if self._pointer else self.area().center()
            self._point_at(self.value_at(start + QPointF(right, -up) * PIXELS_PER_KEY))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._pointer:
            self._click(self.pixel_at(*self._pointer))
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.mouse == "tool":
            self.delete_pressed.emit()
        else:
            event.ignore()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph passes None while it is being built
            self.reshaped.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus():
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(theme.colours.accent), 1.5))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 4, 4)

    def viewportEvent(self, event: QEvent) -> bool:
        """Shows the whole legend as a tooltip, since a small plot may have cut it short."""
        if isinstance(event, QHelpEvent) and self.chart and event.y() < self.area().top():
            words = trc("list", ", ").join(key.text for key in self.chart.keys)
            QToolTip.showText(event.globalPos(), as_tooltip(words) if words else "", self)
            return True
        return super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        if self.mouse == "choose":
            self._point_at(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
