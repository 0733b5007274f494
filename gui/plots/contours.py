"""The cost landscape from above, with the path of descent on it."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent

from core.analysis.landscape import Landscape
from core.formatting import number
from core.table import Floats
from core.views.scenes import Axis
from gui.plots.base import ARROWS, Plot, joined
from gui.plots.key import Entry
from gui.plots.pens import pen, run_pen
from gui.theme import theme

ARROW_PIXELS = 38
MOST_DOTS = 80


def depth_colours(heights: Floats) -> np.ndarray:
    """Bluest where the cost is lowest."""
    low, high = (np.array(QColor(c).getRgb())[:3] for c in (theme.colours.of_class(0), theme.colours.card))
    share = (0.5 * (1 - heights) ** 1.6 + 0.04)[..., None]
    return (share * low + (1 - share) * high).astype(np.uint8)


class ContourPlot(Plot):
    hovered = Signal(object)  # (x, y), or None on leaving
    chosen = Signal(float, float)
    reshaped = Signal()

    def __init__(self) -> None:
        super().__init__("Cost landscape")
        self.setObjectName("landscapePlot")
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.across.setGrid(False)
        self.up.setGrid(False)
        self._drawn_for: object = None
        self._pointer: tuple[float, float] | None = None
        self._here = (0.0, 0.0)
        self.plotItem.vb.sigResized.connect(self.reshaped)

    def show_path(
        self, landscape: Landscape, path: Floats, gradient: Floats, others: Sequence[tuple[int, Floats]]
    ) -> None:
        """Paths are steps × 2, and each of the others comes with the index of its colour."""
        colours, (x_label, y_label) = theme.colours, landscape.labels
        xs, ys = landscape.xs, landscape.ys
        self.set_axes(Axis(x_label, xs[0], xs[-1]), Axis(y_label, ys[0], ys[-1]))
        best = landscape.problem.optimum.theta[list(landscape.axes)]
        has_best = not landscape.problem.optimum.separated
        if self._drawn_for != (look := (landscape, colours, theme.scale)):
            self._drawn_for = look
            self.picture("depth", depth_colours(landscape.heights))
            lines = joined((line[:, 0], line[:, 1]) for line in landscape.contours)
            self.line(
                "contours", lines, pen(colours.of_class(0), 1 / theme.line_width(1), opacity=0.4), depth=1
            )
            self.dots(
                "best", (best[:has_best], best[1 : 1 + has_best]), colours.text, 14, "+", 0.99, depth=25
            )
        for k, (colour_index, other) in enumerate(others):
            self.line(f"kept {k}", (other[:, 0], other[:, 1]), run_pen(colour_index))
        self.erase("kept", keep=len(others))
        self.line("path", (path[:, 0], path[:, 1]), pen(colours.model, 2), depth=15)
        self.dots("steps", (path[:MOST_DOTS, 0], path[:MOST_DOTS, 1]), colours.model, 5, opacity=0.99)
        self.dots("now", (path[-1:, 0], path[-1:, 1]), colours.model, 11, depth=30)
        self._here = float(path[-1, 0]), float(path[-1, 1])
        self._show_arrow(path[-1], gradient, best if has_best else np.full(2, np.inf))
        key = [Entry("optimum", colours.text, "+")] if has_best else []
        self.set_key([*key, Entry("downhill", colours.text, "t2"), *map(Entry, landscape.notes)])
        self.setAccessibleDescription(
            f"Contours of the cost. The model is at {x_label} = {number(path[-1, 0])} and {y_label} = "
            f"{number(path[-1, 1])}; the lowest point is at {number(best[0])} and {number(best[1])}. "
            "The arrow keys move a pointer, and Enter starts the descent there."
        )

    def _show_arrow(self, here: Floats, gradient: Floats, best: Floats) -> None:
        """Against the gradient, and of one length on the screen until the bottom is nearer than that."""
        per_unit = np.array(self.pixels_per_unit())
        with np.errstate(all="ignore"):
            way = -gradient * per_unit
            way = (
                way / np.hypot(*way) * min(theme.pixels(ARROW_PIXELS), np.hypot(*((best - here) * per_unit)))
            )
        side = np.array([-way[1], way[0]]) * 0.13
        corners = here + np.array([0 * way, way, 0.78 * way + side, way, 0.78 * way - side]) / per_unit
        self.line("arrow", (corners[:, 0], corners[:, 1]), pen(theme.colours.text, 1.6), depth=28)

    def _point(self, place: tuple[float, float] | None, marked: bool = False) -> None:
        self._pointer = place
        self.erase("pointer")
        if place and marked:
            self.dots("pointer", ([place[0]], [place[1]]), theme.colours.text, 12, hollow=True, depth=40)
        self.hovered.emit(place)

    def _under(self, pixel: QPointF) -> tuple[float, float] | None:
        return self.value_at(pixel) if self.area().contains(pixel) and not self.message else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(self._under(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (place := self._under(event.position())):
            self._point(None)
            self.chosen.emit(*place)

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point(None)
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and not self.message:
            right, up = ARROWS[Qt.Key(event.key())]
            pixel = self.pixel_at(*(self._pointer or self._here)) + QPointF(8 * right, -8 * up)
            self._point(self.value_at(pixel), marked=True)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and (place := self._pointer):
            self._point(None)
            self.chosen.emit(*place)
        else:
            event.ignore()
