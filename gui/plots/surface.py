"""The cost landscape as a surface that can be turned, painted back to front with no OpenGL."""

import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QWidget

from core.analysis.landscape import Landscape
from core.table import Floats
from gui.plots.axis import shortened
from gui.plots.base import ARROWS, paint_focus, paint_message
from gui.plots.contours import depth_colours
from gui.theme import faded, theme

TILES = 20
HEIGHT = 1.5  # of the highest corner, where the floor is 2 wide


class SurfacePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Cost surface")
        self.setAccessibleDescription(
            "The cost as a surface, with the path on it. Drag or press the arrow keys to turn it."
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.turn, self.tilt = -0.6, 0.55
        self.message = ""
        self._landscape: Landscape | None = None
        self._path = np.empty((0, 2))
        self._grip = QPointF()
        self._painted: tuple[object, QPixmap] | None = None

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 110)

    def show_message(self, message: str) -> None:
        self.message, self._landscape, self._painted = message, None, None
        self.update()

    def show_path(self, landscape: Landscape, path: Floats) -> None:
        self.message, self._landscape, self._path = "", landscape, path
        self.update()

    def _project(self, u: Floats, v: Floats, height: Floats) -> tuple[Floats, Floats, Floats]:
        """From the floor (−1 to 1) and height (0 to 1) to pixels, and distance from the eye."""
        across = u * math.cos(self.turn) - v * math.sin(self.turn)
        away = u * math.sin(self.turn) + v * math.cos(self.turn)
        up = away * math.sin(self.tilt) + (height - 0.42) * HEIGHT * math.cos(self.tilt)
        wide, high = self.width() / 3.3, (self.height() - theme.pixels(16)) / 3.0
        return (
            self.width() / 2 + across * min(wide, 1.7 * high),
            self.height() / 2 + theme.pixels(6) - up * high,
            away,
        )

    def _ground(self, landscape: Landscape) -> QPixmap:
        look = landscape, self.size(), self.turn, self.tilt, theme.colours, theme.scale
        if self._painted is None or self._painted[0] != look:
            ratio = max(2.0, self.devicePixelRatioF()) if self.width() < 500 else self.devicePixelRatioF()
            pixmap = QPixmap(self.size() * ratio)
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(QColor(theme.colours.card))
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint_floor(painter, landscape)
                self._paint_tiles(painter, landscape)
            self._painted = look, pixmap
        return self._painted[1]

    def _paint_floor(self, painter: QPainter, landscape: Landscape) -> None:
        xs, ys, _ = self._project(np.array([-1.0, 1, 1, -1]), np.array([-1.0, -1, 1, 1]), np.zeros(4))
        painter.setPen(QColor(theme.colours.faint))
        painter.drawPolygon(QPolygonF(list(map(QPointF, xs, ys))))
        painter.setPen(QColor(theme.colours.text))
        painter.setFont(theme.font(11))
        for label, (u, v) in zip(landscape.labels, ((0, 1.3), (1.3, 0)), strict=True):
            xs, ys, away = self._project(np.array([u, -u]), np.array([v, -v]), np.zeros(2))
            near = away.argmin()
            text = shortened(label, 20)
            half = painter.fontMetrics().horizontalAdvance(text) / 2
            left = min(max(2, xs[near] - half), self.width() - 2 * half - 2)
            painter.drawText(QPointF(left, min(ys[near] + theme.pixels(8), self.height() - 4)), text)

    def _paint_tiles(self, painter: QPainter, landscape: Landscape) -> None:
        every = (len(landscape.xs) - 1) // TILES
        heights = landscape.heights[::every, ::every]
        u, v = np.meshgrid(*(np.linspace(-1, 1, count) for count in heights.shape[::-1]))
        xs, ys, away = self._project(u, v, heights**2)
        corners = [list(map(QPointF, *line)) for line in zip(xs.tolist(), ys.tolist(), strict=True)]
        colours = depth_colours(heights).tolist()
        painter.setPen(QPen(faded(theme.colours.of_class(0), 0.5), 0))
        for tile in np.argsort(-away[:-1, :-1], axis=None).tolist():
            i, j = divmod(tile, heights.shape[1] - 1)
            painter.setBrush(QColor(*colours[i][j]))
            painter.drawConvexPolygon(
                [corners[i][j], corners[i][j + 1], corners[i + 1][j + 1], corners[i + 1][j]]
            )

    def _paint_path(self, painter: QPainter, landscape: Landscape) -> None:
        path = self._path[:: len(self._path) // 400 + 1]
        u, v, heights = landscape.on_surface(np.vstack([path, self._path[-1:]]))
        points = list(map(QPointF, *self._project(u, v, heights)[:2]))
        painter.setPen(QPen(QColor(theme.colours.model), theme.line_width(2), c=Qt.PenCapStyle.RoundCap))
        for start, end in pairwise(points):
            painter.drawLine(start, end)
        painter.setPen(QColor(theme.colours.card))
        painter.setBrush(QColor(theme.colours.model))
        painter.drawEllipse(points[-1], theme.pixels(5), theme.pixels(5))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            if self._landscape is None:
                paint_message(painter, QRectF(self.rect()), self.message)
                return
            painter.drawPixmap(0, 0, self._ground(self._landscape))
            self._paint_path(painter, self._landscape)
            painter.setFont(theme.font(11))
            painter.setPen(QColor(theme.colours.muted))
            remarks = "; ".join(["height is cost", "drag to turn", *self._landscape.notes])
            painter.drawText(self.rect().adjusted(6, 1, 0, 0), Qt.TextFlag.TextWordWrap, remarks)
            paint_focus(painter, self)

    def _swing(self, turn: float, tilt: float) -> None:
        self.turn, self.tilt = self.turn + turn, min(max(self.tilt + tilt, 0.05), 1.45)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = event.position() - self._grip, event.position()
        self._swing(moved.x() / 100, moved.y() / 100)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            right, up = ARROWS[Qt.Key(event.key())]
            self._swing(0.12 * right, -0.1 * up)
        else:
            event.ignore()
