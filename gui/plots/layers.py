"""A pyqtgraph item for each kind of mark. Their places are in pixels."""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from core.views.drawing.chart import SHAPES, Area, Image, Line, Mark, Points, Tiles
from core.views.drawing.colours import Palette
from core.views.drawing.layout import image_box, image_pixels
from gui.theme import faded

# A mark with more places than this is kept as a picture while it stands still.
MANY = 300
# A line with no more corners than this is drawn whole, which is neater.
FEW = 48


@cache
def _symbol(shape: str) -> QPainterPath | str:
    path = QPainterPath()
    path.addPolygon([QPointF(*corner) for corner in SHAPES[shape]])
    path.closeSubpath()
    return path if SHAPES[shape] else "o"


class Layer:
    """Leaves its item alone when it is given what it shows already."""

    # The whole plot. pyqtgraph's exact outline takes longer to find than the item does to draw.
    _within = QRectF()
    # On the screen speed counts. In a picture only its looks do.
    _is_live = True
    _look: object = None
    _places: object = None

    def show_mark(
        self: Any, mark: Mark, palette: Palette, scale: float, bounds: QRectF, is_live: bool
    ) -> None:
        values = {name: value for name, value in vars(mark).items() if name not in ("rows", "label")}
        places = [value.tobytes() for value in values.values() if isinstance(value, np.ndarray)]
        self._is_live = is_live
        look = (
            palette,
            scale,
            is_live,
            [value for value in values.values() if not isinstance(value, np.ndarray)],
        )
        if bounds != self._within:
            self.prepareGeometryChange()
            self._within = bounds
        is_still = (look, places) == (self._look, self._places)
        if not is_still:
            self.draw(mark, palette, scale, look != self._look)
            self._look, self._places = look, places
            self.update()
        is_kept = is_live and is_still and (mark.xs.size > MANY or isinstance(mark, Image))
        mode = QGraphicsItem.CacheMode.DeviceCoordinateCache if is_kept else QGraphicsItem.CacheMode.NoCache
        if mode != self.cacheMode():
            self.setCacheMode(mode)

    def boundingRect(self) -> QRectF:
        return self._within

    def viewTransformChanged(self) -> None:
        """There is no view to follow."""

    def informViewBoundsChanged(self) -> None:
        """The axes do not follow the data."""


class LineLayer(Layer, pg.PlotCurveItem):
    def draw(self, line: Line, palette: Palette, scale: float, is_new_look: bool) -> None:
        if is_new_look:
            # Qt draws a line of one pixel ten times as fast as one that is a little wider.
            width = 1 if line.width <= 1 and scale < 2 else line.width * scale
            pen = pg.mkPen(faded(palette.of(line.colour), line.opacity), width=width, dash=line.dash or None)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap if line.dash else Qt.PenCapStyle.RoundCap)
            self.setPen(pen)
            # Wide lines are far quicker in segments, but dashes would restart at each, and overlaps darken.
            self._may_split = self._is_live and not line.dash and line.opacity == 1
        self.setSegmentedLineMode("on" if self._may_split and len(line.xs) > FEW else "off")
        self.setData(line.xs, line.ys, antialias=True, connect="finite")


class PointsLayer(Layer, pg.ScatterPlotItem):
    def draw(self, points: Points, palette: Palette, scale: float, is_new_look: bool) -> None:
        if is_new_look:
            colour = faded(palette.of(points.colour), points.opacity)
            pen, brush = (pg.mkPen(colour, width=1.3 * scale), None) if points.hollow else (None, colour)
            self.setData(
                size=points.size * scale, symbol=_symbol(points.shape), pen=pen, brush=brush, antialias=True
            )
        known = np.isfinite(points.xs + points.ys)
        self.setData(points.xs[known], points.ys[known])

    def viewRect(self) -> QRectF:
        """Returns the area outside which points are skipped. A picture can be larger than the widget."""
        return self._within


class AreaLayer(Layer, QGraphicsPathItem):
    def draw(self, area: Area, palette: Palette, scale: float, is_new_look: bool) -> None:
        path = pg.arrayToQPath(area.xs, area.ys, connect="finite")
        path.setFillRule(Qt.FillRule.WindingFill)
        self.setPath(path)
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(faded(palette.of(area.colour), area.opacity))


class TilesLayer(Layer, QGraphicsItem):
    def draw(self, tiles: Tiles, palette: Palette, scale: float, is_new_look: bool) -> None:
        self._edge = QPen(QColor(palette.of(tiles.edge)), 0)
        self._tiles = [
            (QPolygonF(list(map(QPointF, xs, ys))), QColor(palette.blend(tiles.colour, strength)))
            for xs, ys, strength in zip(
                tiles.xs.tolist(), tiles.ys.tolist(), tiles.strengths.tolist(), strict=True
            )
        ]

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setPen(self._edge)
        for polygon, colour in self._tiles:
            painter.setBrush(colour)
            painter.drawConvexPolygon(polygon)


class ImageLayer(Layer, QGraphicsItem):
    def draw(self, image: Image, palette: Palette, scale: float, is_new_look: bool) -> None:
        box = image_box(image)
        self._box = QRectF(box.left, box.top, box.width, box.height)
        self._image = pg.functions.ndarray_to_qimage(
            image_pixels(image, palette), QImage.Format.Format_RGBA8888
        )

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self._box, self._image)


LAYERS: dict[type[Mark], type[Any]] = {
    Line: LineLayer,
    Points: PointsLayer,
    Area: AreaLayer,
    Tiles: TilesLayer,
    Image: ImageLayer,
}
