"""A plot with safe defaults: still axes, no built-in menu, a key, and nothing drawn that is not finite."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsItem, QWidget

from core.table import Floats
from core.views.scenes import Axis, Line
from gui.plots.axis import ValueAxis
from gui.plots.items import Curve, Dots, Item
from gui.plots.key import Entry, lay_out, paint_key
from gui.plots.pens import SOLID, pen
from gui.theme import faded, theme

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
NOWHERE = np.empty(0)
# More than this are kept as a picture while they stand still.
MANY_DOTS = 300

Points = Line | tuple[Sequence[float], Sequence[float]]


def joined(lines: Iterable[Line]) -> Line:
    """Several lines as one, with gaps between them."""
    parts = [np.append(line, [[np.nan], [np.nan]], axis=1) for line in lines]
    xs, ys = np.concatenate(parts, axis=1) if parts else (NOWHERE, NOWHERE)
    return xs, ys


def paint_message(painter: QPainter, area: QRectF, message: str) -> None:
    painter.fillRect(area, QColor(theme.colours.card))
    painter.setFont(theme.font(13))
    painter.setPen(QColor(theme.colours.muted))
    painter.drawText(
        area.adjusted(16, 0, -16, 0), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, message
    )


def paint_focus(painter: QPainter, widget: QWidget) -> None:
    if widget.hasFocus():
        painter.setPen(QPen(QColor(theme.colours.accent), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(widget.rect()).adjusted(1, 1, -1, -1), 4, 4)


class Plot(pg.PlotWidget):
    """Things are drawn by name, and an item is made once and then reused."""

    def __init__(self, name: str) -> None:
        across, up = ValueAxis("bottom"), ValueAxis("left")
        super().__init__(axisItems={"bottom": across, "left": up}, enableMenu=False)
        self.across, self.up = across, up
        self.drawn: dict[str, Any] = {}
        self._entries: Sequence[Entry] = ()
        self._key: list[tuple[Entry, str, QRectF]] = []
        self._key_height = -1
        self.message = ""
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAcceptDrops(False)
        self.setInteractive(False)
        self.setAntialiasing(True)
        # The scene would ask for its repaint a turn later than the labels do, and a frame be painted twice.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.plotItem.vb.sigResized.connect(self._repaint)
        for axis in (across, up):
            axis.setZValue(-1000)  # the grid goes under the data
        self.plotItem.hideButtons()
        self.plotItem.vb.disableAutoRange()
        self._restyle()
        theme.changed.connect(self._restyle)

    def _repaint(self) -> None:
        self.viewport().update()

    def _restyle(self) -> None:
        self.setBackground(theme.colours.card)
        self.across.restyle()
        self.up.restyle()
        self._repaint()
        self._place_key()

    def sizeHint(self) -> QSize:
        return QSize(300, 200)

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 110)

    def set_axes(
        self,
        x: Axis,
        y: Axis,
        x_ticks: Sequence[tuple[float, str]] = (),
        y_ticks: Sequence[tuple[float, str]] = (),
    ) -> None:
        if (x, y) != (self.across.axis, self.up.axis):
            self.plotItem.vb.setRange(xRange=(x.low, x.high), yRange=(y.low, y.high), padding=0)
            for item in self.drawn.values():
                self._fit_to_view(item)
        self.across.show_axis(x, x_ticks)
        self.up.show_axis(y, y_ticks)
        self.show_message("")
        self._repaint()

    def show_message(self, message: str) -> None:
        """In place of the plot."""
        if message != self.message:
            self.message = message
            self._repaint()
        if message:
            self.setAccessibleDescription(message)

    def set_key(self, entries: Sequence[Entry]) -> None:
        if entries != self._entries:
            self._entries = entries
            self._place_key()
            self._repaint()

    def _place_key(self) -> None:
        self._key = lay_out(self._entries, max(50, self.width() - 12))
        height = round(self._key[-1][2].bottom()) if self._key else 0
        if height != self._key_height:
            self._key_height = height
            self.plotItem.layout.setContentsMargins(2, height + theme.pixels(8), theme.pixels(14), 1)

    def _fit_to_view(self, item: Any) -> None:
        if isinstance(item, Item):
            item.prepareGeometryChange()  # type: ignore[attr-defined]
            item.view, item.places = self.plotItem.vb.viewRect(), None

    def _item(self, name: str, kind: type, depth: int) -> Any:
        if name not in self.drawn:
            self.drawn[name] = item = kind()
            item.setZValue(depth)
            self.plotItem.vb.addItem(item, ignoreBounds=True)
            self._fit_to_view(item)
        self.drawn[name].setVisible(True)
        self._repaint()
        return self.drawn[name]

    def erase(self, prefix: str, keep: int = 0) -> None:
        """Hides what is named `prefix`, and of `prefix 0`, `prefix 1`… all but the first `keep`."""
        for name, item in self.drawn.items():
            stem, _, number = name.partition(" ")
            if stem == prefix and (not number or int(number) >= keep):
                item.setVisible(False)
                self._repaint()

    def _near(self, xs: Floats, ys: Floats) -> Line:
        """Pulled in along the line from the middle of the view: Qt is slow to draw what is miles away."""
        x, y = self.across.axis, self.up.axis
        x_middle, y_middle = (x.low + x.high) / 2, (y.low + y.high) / 2
        with np.errstate(all="ignore"):
            away = np.maximum(
                np.abs(xs - x_middle) / (x.high - x.low), np.abs(ys - y_middle) / (y.high - y.low)
            )
            if not (away > 30).any():
                return xs, ys
            # A curve keeps its x, so that the part in view keeps its place.
            x_reach, y_reach = 30 * (x.high - x.low), 30 * (y.high - y.low)
            pull = np.where(np.abs(xs - x_middle) > x_reach, 30 / away, 1)
            return x_middle + (xs - x_middle) * pull, y_middle + np.clip(
                (ys - y_middle) * pull, -y_reach, y_reach
            )

    def _moved(self, item: Item, points: Points, look: object) -> Line | None:
        """Where to draw the points, or None if the item shows just that already."""
        xs, ys = (np.asarray(values, float) for values in points)
        if item.places == (places := (xs.tobytes(), ys.tobytes(), look)):
            return None
        item.places = places
        return self._near(xs, ys)

    def line(self, name: str, line: Line, with_pen: QPen, depth: int = 10) -> None:
        item = self._item(name, Curve, depth)
        if item.look is not with_pen:
            item.look = with_pen
            item.setPen(with_pen)
            # Wide antialiased lines are ten times quicker in segments, but dashes would restart at each.
            item.setSegmentedLineMode("on" if with_pen.style() == SOLID else "off")
        if moved := self._moved(item, line, None):
            item.setData(*moved, antialias=True, connect="finite")

    def dots(
        self,
        name: str,
        points: Points,
        colour: str,
        size: float,
        symbol: str = "o",
        opacity: float = 1.0,
        hollow: bool = False,
        depth: int = 20,
    ) -> None:
        item = self._item(name, Dots, depth)
        style = colour, size, symbol, opacity, hollow, theme.scale, theme.colours
        if not (moved := self._moved(item, points, style)):
            return
        xs, ys = moved
        finite = np.isfinite(xs + ys)
        if style == item.look and len(item.data) and (len(item.data) > MANY_DOTS) == (len(xs) > MANY_DOTS):
            item.move_to(xs[finite], ys[finite])
            return
        item.look = style
        outline = (
            pen(colour, 1.3, opacity=min(1, opacity + 0.2))
            if hollow
            else pen(theme.colours.card, 1)
            if opacity == 1
            else None
        )
        brush = None if hollow else faded(colour, opacity)
        item.setData(
            xs[finite],
            ys[finite],
            size=theme.pixels(size),
            symbol=symbol,
            pen=outline,
            brush=brush,
            antialias=True,
        )
        many = len(xs) > MANY_DOTS
        item.setCacheMode(
            QGraphicsItem.CacheMode.DeviceCoordinateCache if many else QGraphicsItem.CacheMode.NoCache
        )

    def picture(self, name: str, colours: np.ndarray) -> None:
        """Up × across × RGB(A), with the first and last pixels centred on the ends of the axes."""
        item = self._item(name, pg.ImageItem, -2000)
        item.setImage(colours, axisOrder="row-major", autoLevels=False, levels=None)
        x, y = self.across.axis, self.up.axis
        half_x, half_y = (
            (x.high - x.low) / (colours.shape[1] - 1) / 2,
            (y.high - y.low) / (len(colours) - 1) / 2,
        )
        item.setRect(
            QRectF(QPointF(x.low - half_x, y.low - half_y), QPointF(x.high + half_x, y.high + half_y))
        )
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

    def area(self) -> QRectF:
        """Where the data is drawn, in the widget's pixels."""
        return self.plotItem.vb.sceneBoundingRect()

    def pixels_per_unit(self) -> tuple[float, float]:
        x, y, area = self.across.axis, self.up.axis, self.area()
        return max(1, area.width()) / (x.high - x.low), max(1, area.height()) / (y.high - y.low)

    def value_at(self, pixel: QPointF) -> tuple[float, float]:
        area, (per_x, per_y) = self.area(), self.pixels_per_unit()
        x, y = min(max(pixel.x(), area.left()), area.right()), min(max(pixel.y(), area.top()), area.bottom())
        return self.across.axis.low + (x - area.left()) / per_x, self.up.axis.low + (
            area.bottom() - y
        ) / per_y

    def pixel_at(self, x: float, y: float) -> QPointF:
        area, (per_x, per_y) = self.area(), self.pixels_per_unit()
        return QPointF(
            area.left() + (x - self.across.axis.low) * per_x, area.bottom() - (y - self.up.axis.low) * per_y
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "_key_height" in self.__dict__:  # pyqtgraph calls this while it is being built
            self._place_key()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.message:
            super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.message:
                paint_message(painter, QRectF(self.rect()), self.message)
            paint_focus(painter, self)
            if not self.message:
                for axis in (self.across, self.up):
                    axis.paint_label(painter, self.area(), QRectF(self.rect()))
                painter.translate(6, 1)
                paint_key(painter, self._key)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._repaint()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._repaint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        """pyqtgraph's own hover handling is not used."""
