"""Draws any scene: the fit, the residuals and the ROC curve."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem

from core.table import Floats
from core.views.scenes import Drawing, Line
from core.views.shown_rows import ShownRows
from gui.plots.base import ARROWS, Plot, joined
from gui.plots.key import Entry
from gui.plots.pens import DOTTED, SOLID, dash_of, pen
from gui.theme import CLASS_SYMBOLS, faded, theme

REACH = 9  # pixels within which the mouse is on a point
MOST_SQUARES = 200


def class_symbol(index: int) -> str:
    return CLASS_SYMBOLS[index % len(CLASS_SYMBOLS)]


def point_entries(shown: ShownRows) -> list[Entry]:
    classes = shown.problem.target.classes
    entries = [Entry(label, theme.colours.of_class(k), class_symbol(k)) for k, label in enumerate(classes)]
    if shown.problem.test:
        plain = theme.colours.muted if classes else theme.colours.of_class(0)
        entries += [Entry("training rows", plain, "o"), Entry("test rows", plain, "o", hollow=True)]
    return entries


class ScenePlot(Plot):
    pressed = Signal(QPointF, bool)  # where, and whether with the second button
    dragged = Signal(QPointF)
    released = Signal()
    nudged = Signal(int, int)
    delete_pressed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.points: Line | None = None
        self._points_look: object = None

    def show_drawing(self, shown: ShownRows, drawing: Drawing) -> None:
        colours = theme.colours
        look = colours, theme.scale, self.across.axis, self.up.axis
        if drawing.points is not self.points or look != self._points_look:
            self.points, self._points_look = drawing.points, look
            self._show_points(shown)
        for k, line in enumerate(drawing.lines):
            colour, style = (
                (colours.of_class(k), dash_of(k)) if drawing.lines_are_classes else (colours.model, SOLID)
            )
            self.line(f"model {k}", line, pen(colour, 2.8, style), depth=30)
        self.erase("model", keep=len(drawing.lines))
        self.line("guides", joined(drawing.guides), pen(colours.best, 1.2, DOTTED), depth=5)
        if drawing.chances is None:
            self.erase("chances")
        else:
            self.picture("chances", _tints(drawing.chances))
        if drawing.spot is None:
            self.erase("spot")
        else:
            self.dots("spot", ([drawing.spot[0]], [drawing.spot[1]]), colours.model, 13, depth=40)

    def _show_points(self, shown: ShownRows) -> None:
        drawn = 0
        if self.points is not None:
            xs, ys = self.points
            classes = len(shown.problem.target.classes)
            size, opacity = (12, 0.85) if len(xs) <= 20 else (8, 0.6) if len(xs) <= 400 else (5.5, 0.4)
            for k in range(classes or 1):
                for is_test in (False, True):
                    own = (shown.is_test == is_test) & ((shown.y == k) | (not classes))
                    if own.any():
                        colour, symbol = theme.colours.of_class(k), class_symbol(k)
                        self.dots(
                            f"points {drawn}", (xs[own], ys[own]), colour, size, symbol, opacity, is_test
                        )
                        drawn += 1
        self.erase("points", keep=drawn)

    def show_prediction(self, place: tuple[float, float] | None) -> None:
        if place is None:
            self.erase("prediction")
            return
        x, y = place
        lead = np.array([self.across.axis.low, x, x]), np.array([y, y, self.up.axis.low])
        self.line("prediction 0", lead, pen(theme.colours.text, 1, DOTTED), depth=45)
        self.dots("prediction 1", ([x], [y]), theme.colours.text, 15, "d", depth=46)

    def _shape(self, name: str, path: QPainterPath, fill: float, outline: float) -> None:
        item = self._item(name, QGraphicsPathItem, 2)
        item.setPath(path)
        item.setBrush(faded(theme.colours.model, fill))
        item.setPen(pen(theme.colours.model, 1 / theme.scale, opacity=outline))

    def show_band(self, places: Floats, lows: Floats, highs: Floats) -> None:
        known = np.isfinite(lows + highs)
        xs, ys = np.append(places[known], places[known][::-1]), np.append(lows[known], highs[known][::-1])
        self._shape("band", pg.arrayToQPath(*self._near(xs, ys)), 0.12, 0)

    def show_squares(self, xs: Floats, actual: Floats, predicted: Floats) -> None:
        """Each residual as a square on the screen, so that its area is its share of the cost."""
        per_x, per_y = self.pixels_per_unit()
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        every = slice(None, None, len(xs) // MOST_SQUARES + 1)
        for x, low, high in zip(
            xs[every], *np.sort([actual, self._near(xs, predicted)[1]], axis=0)[:, every], strict=True
        ):
            path.addRect(QRectF(x, low, (high - low) * per_y / per_x, high - low))
        self._shape("squares", path, 0.1, 0.3 if len(xs) > 30 else 0.8)

    def nearest(self, points: Line | None, pixel: QPointF, reach: float = REACH) -> int | None:
        if points is None or self.message or not len(points[0]):
            return None
        (x, y), (per_x, per_y) = self.value_at(pixel), self.pixels_per_unit()
        distances = np.nan_to_num(np.hypot((points[0] - x) * per_x, (points[1] - y) * per_y), nan=np.inf)
        return int(distances.argmin()) if distances.min() <= theme.pixels(reach) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.area().contains(event.position()) and not self.message:
            self.pressed.emit(event.position(), event.button() == Qt.MouseButton.RightButton)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.nudged.emit(*ARROWS[Qt.Key(event.key())])
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_pressed.emit()
        else:
            event.ignore()


def _tints(chances: Floats) -> np.ndarray:
    """Each place in the colour of its likeliest class, and stronger the surer that is."""
    palette: Sequence = [QColor(theme.colours.of_class(k)).getRgb() for k in range(len(chances))]
    tints = np.array(palette, np.uint8)[chances.argmax(axis=0)]
    second, first = np.sort(chances, axis=0)[-2:]
    tints[..., 3] = 64 * (first - second)
    return tints
