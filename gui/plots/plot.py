"""A plot is a chart that answers the mouse and the keyboard."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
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
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from core.table import Indices
from core.views.drawing.chart import Bar, Chart, Points
from core.views.drawing.lens import Lens, loggable_sides
from core.views.drawing.reading import Reading, nearest, read
from core.views.points import row_places, with_selection
from core.words import tr, trc
from gui.plots.canvas import Canvas, paint_reading, rect_of
from gui.theme import faded, theme
from gui.widgets.controls import ENTER, button, described
from gui.widgets.menus import add_ticked, open_under, popup_menu
from gui.widgets.text import announce, as_tooltip

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
HIT_RADIUS = 9  # pixels within which the mouse is on a point
PIXELS_PER_KEY = 8
# A press that moves less than this many pixels is a click.
CLICK_PIXELS = 5
# A key or a notch of the wheel zooms by this much, and a key pans by this share of the plot.
ZOOM, PAN = 1.3, 0.15
ZOOM_KEYS = {"+": ZOOM, "=": ZOOM, "-": 1 / ZOOM}
SHIFT = Qt.KeyboardModifier.ShiftModifier

Place = tuple[float, float]
Mouse = Literal["select", "choose", "open", "tool"]


class Switch(NamedTuple):
    """A switch is a line of a plot's menu that can be ticked."""

    name: str
    tip: str
    is_on: bool
    switched: Callable[[bool], object]


def _as_array(rows: Sequence[int]) -> Indices:
    """Turns sorted rows into an array, quickly even if they are all of a million."""
    is_one_block = rows[-1] - rows[0] == len(rows) - 1
    return np.arange(rows[0], rows[-1] + 1) if is_one_block else np.fromiter(rows, np.intp, len(rows))


class Plot(Canvas):
    """Tells what is pointed at, zooms and pans. What a click or a drag does depends on `mouse`.

    The arrow keys and Enter do the same with a pointer.
    """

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
        self.gives_readings = True
        self._selected: Sequence[int] = ()
        self._selected_array: Indices | None = None  # made when first drawn
        self.pointer: Place | None = None
        self._box: tuple[QPointF, QPointF] | None = None
        self.lens = Lens()
        self._seen: tuple[Chart, Lens, Chart] | None = None
        self._switches: Sequence[Switch] = ()
        # These are where the mouse rests, where it was pressed, and where it last was in a pan.
        self._resting: QPointF | None = None
        self._press: QPointF | None = None
        self._grip: QPointF | None = None
        # In a zoomed plot a click that does something waits, in case it is half of a double click.
        self._clicked = QPointF()
        self._late_click = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        self._late_click.timeout.connect(lambda: self._click(self._clicked))
        self.menu_button = button("···", "", self._open_menu, "tool")
        described(self.menu_button, tr("Plot menu"), tr("Choose what the plot shows, or zoom (M)."))
        self.menu_button.setParent(self)
        self.menu_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.menu_button.hide()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAcceptDrops(False)
        if mouse in ("choose", "open"):
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def show_chart(self, chart: Chart) -> None:
        if self.holds_axes and self.chart:
            chart = replace(chart, x=self.chart.x, y=self.chart.y, keys=self.chart.keys)
        if self._seen and self.lens != Lens():
            self.lens = self.lens.carried_over(self._seen[0], chart)
        super().show_chart(chart)
        self._place_menu_button()

    def show_message(self, message: str) -> None:
        """Shows the message, unless a drag is going on through a moment without a model."""
        if not self.holds_axes:
            super().show_message(message)
            self._place_menu_button()

    def offer(self, switches: Sequence[Switch]) -> None:
        """Sets the card's own lines of the menu. With any, the menu's button is always in sight."""
        self._switches = switches

    def look_through(self, lens: Lens) -> None:
        if lens != self.lens:
            self.lens = lens
            self.redraw()
            self._place_menu_button()

    def as_seen(self, chart: Chart) -> Chart:
        if self._seen is None or self._seen[:2] != (chart, self.lens):
            self._seen = chart, self.lens, self.lens.applied(chart)
        return self._seen[2]

    def show_selection(self, rows: Sequence[int]) -> None:
        if rows is not self._selected:
            self._selected, self._selected_array = rows, None
            self.redraw()

    def show_pointer(self, place: Place | None) -> None:
        self.pointer = place
        self.viewport().update()

    def as_drawn(self, chart: Chart) -> Chart:
        chart = self.as_seen(chart) if self.hasFocus() else self.as_seen(chart).without("focus")
        if self._selected and any(isinstance(m, Points | Bar) and m.rows is not None for m in chart.marks):
            if self._selected_array is None:
                self._selected_array = _as_array(self._selected)
            chart = with_selection(chart, self._selected_array)
        return chart

    def area(self) -> QRectF:
        """Returns the rectangle inside the axes, in the widget's pixels."""
        return rect_of(self.frame.area) if self.chart else QRectF()

    def value_at(self, pixel: QPointF) -> Place:
        return self.frame.value_at(pixel.x(), pixel.y())

    def pixel_at(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.frame.across(x)), float(self.frame.down(y)))

    def row_at(self, pixel: QPointF) -> int | None:
        assert self.chart is not None
        found = nearest(self.chart.dots, self.frame, (pixel.x(), pixel.y()), theme.pixels(HIT_RADIUS))
        return None if found is None or found[0].rows is None else int(found[0].rows[found[1]])

    def pixel_of(self, row: int) -> QPointF | None:
        assert self.chart is not None
        rows, xs, ys = row_places(self.chart)
        return next(map(self.pixel_at, xs[rows == row], ys[rows == row]), None)

    @property
    def reading(self) -> Reading:
        """Gives what the mouse rests on, or else what the keyboard's pointer is on."""
        pixel = self._pointed
        if self.chart is None or pixel is None or not self.gives_readings:
            return Reading([])
        return read(self.as_seen(self.chart), self.frame, (pixel.x(), pixel.y()), theme.pixels(HIT_RADIUS))

    @property
    def _pointed(self) -> QPointF | None:
        if self._resting is None and self.mouse != "tool":
            return self._pointer_pixel
        return self._if_in_view(self._resting)

    @property
    def _pointer_pixel(self) -> QPointF | None:
        """Gives None if a zoom, a log scale or another chart has left the pointer off the axes."""
        return self._if_in_view(self.pixel_at(*self.pointer)) if self.chart and self.pointer else None

    def _if_in_view(self, pixel: QPointF | None) -> QPointF | None:
        is_in_view = pixel is not None and self.chart and self.frame.area.holds(pixel.x(), pixel.y(), 1)
        return pixel if is_in_view else None

    def rest_at(self, pixel: QPointF | None) -> None:
        self._resting = pixel
        self.viewport().update()

    def move_view(self, zoom: float = 1, about: QPointF | None = None, by: Place = (0, 0)) -> None:
        """Zooms about a pixel, or about the middle, and pans by shares of the plot."""
        if self.chart:
            area = self.area()
            about = area.center() if about is None else about
            shares = (about.x() - area.left()) / area.width(), (area.bottom() - about.y()) / area.height()
            self.look_through(self.lens.moved(self.chart, zoom, shares, by))

    def show_all(self) -> None:
        self.look_through(replace(self.lens, window=None))

    def _set_log(self, side: int, is_log: bool) -> None:
        self.look_through(self.lens.with_log(side, is_log))

    def menu(self) -> QMenu:
        """Makes the plot's menu, which is deleted when it closes."""
        menu = popup_menu(self)
        names = tr("Log scale on the x-axis"), tr("Log scale on the y-axis")
        tip = tr("On a log scale, 1, 10 and 100 are equally far apart.")
        logs = [
            Switch(names[side], tip, side in self.lens.logs, partial(self._set_log, side))
            for side in (loggable_sides(self.chart) if self.chart and self.mouse != "tool" else ())
        ]
        for group in (self._switches, logs):
            for name, tip, is_on, switched in group:
                add_ticked(menu, name, partial(switched, not is_on), is_on).setToolTip(as_tooltip(tip))
            menu.addSeparator()
        is_zoomed = self.lens.window is not None
        for name, key, act, is_possible in (
            (tr("Zoom in"), "+", partial(self.move_view, ZOOM**2), True),
            (tr("Zoom out"), "−", partial(self.move_view, ZOOM**-2), is_zoomed),
            (tr("Show all"), "0", self.show_all, is_zoomed),
        ):
            menu.addAction(f"{name}\t{key}", act).setEnabled(is_possible)
        return menu

    def _open_menu(self) -> None:
        open_under(self.menu_button, self.menu())

    def _place_menu_button(self) -> None:
        """Puts the button in the corner below the axes, where it covers nothing."""
        is_wanted = self._switches or self.lens != Lens() or self.underMouse() or self.hasFocus()
        width, height = theme.pixels(30), theme.pixels(14)
        self.menu_button.setGeometry(self.width() - width - 1, self.height() - height - 1, width, height)
        self.menu_button.setVisible(bool(self.chart and is_wanted))

    def _click(self, pixel: QPointF) -> None:
        if self.chart is None:
            return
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
        (left, top), (right, bottom) = self.value_at(box.topLeft()), self.value_at(box.bottomRight())
        rows, xs, ys = row_places(self.chart)
        inside = [rows[(left <= xs) & (xs <= right) & (bottom <= ys) & (ys <= top)]]
        for bar in (mark for mark in self.chart.marks if isinstance(mark, Bar)):
            if left <= bar.xs[1] and bar.xs[0] <= right and bottom <= bar.ys[1] and bar.ys[0] <= top:
                inside.append(bar.rows)
        self.rows_selected.emit(tuple(np.unique(np.concatenate(inside)).tolist()))

    def _point_at(self, place: Place | None) -> None:
        if place or self.pointer:
            self.show_pointer(place)
        self.hovered.emit(place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel, pressed = event.position(), event.button()
        if not self.area().contains(pixel):
            return
        self.rest_at(None)
        if pressed == Qt.MouseButton.MiddleButton:
            self._grip = pixel
        elif self.mouse == "tool":
            self.pressed.emit(pixel, pressed == Qt.MouseButton.RightButton)
        elif pressed == Qt.MouseButton.LeftButton:
            self._press = pixel
            if self.lens.window and not event.modifiers() & SHIFT:
                self._grip = pixel
            elif self.mouse != "choose":
                self._box = pixel, pixel

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.lens.window:
            self._late_click.stop()
            self.show_all()
        elif self.mouse == "tool":
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        if self.chart is None:
            return
        if self._grip is not None:
            moved, self._grip, area = pixel - self._grip, pixel, self.area()
            self.move_view(by=(-moved.x() / area.width(), moved.y() / area.height()))
        elif self._box:
            self._box = self._box[0], pixel
            self.viewport().update()
        elif self.mouse == "tool" and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(pixel)
        else:
            self.rest_at(pixel)
            if self.mouse == "choose":
                self.hovered.emit(self.value_at(pixel) if self.area().contains(pixel) else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, box, self._press, self._box, self._grip = self._press, self._box, None, None, None
        if press is not None and self.chart:
            self.viewport().update()
            if (event.position() - press).manhattanLength() >= CLICK_PIXELS:
                if box:
                    self._select(QRectF(press, event.position()).normalized())
            elif self.lens.window and self.mouse != "select":
                self._clicked = press
                self._late_click.start()
            else:
                self._click(press)
        self.released.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zooms. A turn that changes nothing is left for whatever scrolls behind the plot."""
        before = self.lens
        if self.area().contains(event.position()) and not self.holds_axes:
            self.move_view(ZOOM ** (event.angleDelta().y() / 120), event.position())
        event.setAccepted(self.lens != before)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Opens the menu, unless the right button belongs to a tool."""
        if self.chart and (self.mouse != "tool" or event.reason() != QContextMenuEvent.Reason.Mouse):
            self.menu().popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self.chart is None:
            event.ignore()
        elif key in ARROWS and event.modifiers() & SHIFT:
            right, up = ARROWS[Qt.Key(key)]
            self.move_view(by=(PAN * right, PAN * up))
        elif key in ARROWS and self.mouse == "tool":
            self.nudged.emit(*ARROWS[Qt.Key(key)])
        elif key in ARROWS:
            self._move_pointer(*ARROWS[Qt.Key(key)])
        elif event.text() in ZOOM_KEYS:
            self.move_view(ZOOM_KEYS[event.text()], self._pointed)
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.show_all()
        elif key == Qt.Key.Key_M:
            self._open_menu()
        elif key in ENTER and (pixel := self._pointer_pixel) is not None:
            self._click(pixel)
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.mouse == "tool":
            self.delete_pressed.emit()
        else:
            event.ignore()

    def _move_pointer(self, right: int, up: int) -> None:
        self._resting = None
        start = self.area().center() if self._pointed is None else self._pointed
        self._point_at(self.value_at(start + QPointF(right, -up) * PIXELS_PER_KEY))
        announce(self, trc("list", ", ").join(self.reading.lines))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph passes None while it is being built
            self._place_menu_button()
            self.reshaped.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints what follows the mouse over the chart, which then need not be laid out again."""
        super().paintEvent(event)
        reading, ink = self.reading, theme.colours.plot.ink
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme.colours.accent), 1.5))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 4, 4)
            if self._box:
                painter.fillRect(QRectF(*self._box).normalized() & self.area(), faded(ink, 0.1))
            if (pointer := self._pointer_pixel) is not None:
                painter.setPen(QPen(QColor(ink), 1.5))
                painter.drawEllipse(pointer, theme.pixels(6), theme.pixels(6))
            if reading.lines and (pixel := self._pointed) is not None:
                paint_reading(painter, reading, pixel, self.page)

    def viewportEvent(self, event: QEvent) -> bool:
        """Shows the whole legend as a tooltip, since a small plot may have cut it short."""
        if event.type() == QEvent.Type.Leave and self.chart:  # perhaps only for the menu's button
            self.rest_at(None)
        if isinstance(event, QHelpEvent) and self.chart and event.y() < self.area().top():
            words = trc("list", ", ").join(key.text for key in self.chart.keys)
            QToolTip.showText(event.globalPos(), as_tooltip(words) if words else "", self)
            return True
        return super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._place_menu_button()
        self.redraw()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)
        self._place_menu_button()
        self.redraw()

    def enterEvent(self, event: QEvent) -> None:
        self._place_menu_button()

    def leaveEvent(self, event: QEvent) -> None:
        self._place_menu_button()
        if self.mouse == "choose":
            self._point_at(None)
