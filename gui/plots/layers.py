"""Each kind of mark is drawn by its own kind of item. Their coordinates are in pixels."""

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

# A mark with more points than this is cached as a picture while it stands still.
MAX_POINTS_UNCACHED = 300
# A line with no more corners than this is drawn whole, which is neater.
MAX_CORNERS_UNSPLIT = 48


@cache
def _symbol(shape: str) -> QPainterPath | str:
    path = QPainterPath()
    path.addPolygon([QPointF(*corner) for corner in SHAPES[shape]])
    path.closeSubpath()
    return path if SHAPES[shape] else "o"


class Layer:
    """Shows a mark in a graphics item, and redraws the item only if the mark has changed."""

    # This is the whole plot. pyqtgraph's exact outline takes longer to find than the item does to draw.
    _bounds = QRectF()
    # On the screen speed counts. In a picture only its looks do.
    _is_on_screen = True
    _drawn_style: object = None
    _drawn_coordinates: object = None

    def show_mark(
        self: Any, mark: Mark, palette: Palette, scale: float, bounds: QRectF, is_on_screen: bool
    ) -> None:
        values = {name: value for name, value in vars(mark).items() if name not in ("rows", "label")}
        coordinates = [value.tobytes() for value in values.values() if isinstance(value, np.ndarray)]
        self._is_on_screen = is_on_screen
        style = (
            palette,
            scale,
            is_on_screen,
            [value for value in values.values() if not isinstance(value, np.ndarray)],
        )
        if bounds != self._bounds:
            self.prepareGeometryChange()
            self._bounds = bounds
        is_still = (style, coordinates) == (self._drawn_style, self._drawn_coordinates)
        if not is_still:
            self.draw(mark, palette, scale, style != self._drawn_style)
            self._drawn_style, self._drawn_coordinates = style, coordinates
            self.update()
        is_cached = (
            is_on_screen and is_still and (mark.xs.size > MAX_POINTS_UNCACHED or isinstance(mark, Image))
        )
        mode = QGraphicsItem.CacheMode.DeviceCoordinateCache if is_cached else QGraphicsItem.CacheMode.NoCache
        if mode != self.cacheMode():
            self.setCacheMode(mode)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def viewTransformChanged(self) -> None:
        """Does nothing, because the marks are in pixels already."""

    def informViewBoundsChanged(self) -> None:
        """Does nothing, because the chart sets the axes."""


class LineLayer(Layer, pg.PlotCurveItem):
    def draw(self, line: Line, palette: Palette, scale: float, is_new_style: bool) -> None:
        if is_new_style:
            # Qt draws a line of one pixel ten times as fast as one that is a little wider.
            width = 1 if line.width <= 1 and scale < 2 else line.width * scale
            pen = pg.mkPen(faded(palette.of(line.colour), line.opacity), width=width, dash=line.dash or None)
            pen.setCapStyle(Qt.PenCapStyle.FlatCap if line.dash else Qt.PenCapStyle.RoundCap)
            self.setPen(pen)
            # Wide lines are far quicker in segments, but dashes would restart at each, and overlaps darken.
            self._may_split = self._is_on_screen and not line.dash and line.opacity == 1
        self.setSegmentedLineMode("on" if self._may_split and len(line.xs) > MAX_CORNERS_UNSPLIT else "off")
        self.setData(line.xs, line.ys, antialias=True, connect="finite")


class PointsLayer(Layer, pg.ScatterPlotItem):
    def draw(self, points: Points, palette: Palette, scale: float, is_new_style: bool) -> None:
        if is_new_style:
            colour = faded(palette.of(points.colour), points.opacity)
            pen, brush = (pg.mkPen(colour, width=1.3 * scale), None) if points.hollow else (None, colour)
            self.setData(
                size=points.size * scale, symbol=_symbol(points.shape), pen=pen, brush=brush, antialias=True
            )
        known = np.isfinite(points.xs + points.ys)
        self.setData(points.xs[known], points.ys[known])

    def viewRect(self) -> QRectF:
        """Returns the area outside which points are skipped. A picture can be larger than the widget."""
        return self._bounds


class AreaLayer(Layer, QGraphicsPathItem):
    def draw(self, area: Area, palette: Palette, scale: float, is_new_style: bool) -> None:
        path = pg.arrayToQPath(area.xs, area.ys, connect="finite")
        path.setFillRule(Qt.FillRule.WindingFill)
        self.setPath(path)
        self.setPen(Qt.PenStyle.NoPen)
        self.setBrush(faded(palette.of(area.colour), area.opacity))


class TilesLayer(Layer, QGraphicsItem):
    def draw(self, tiles: Tiles, palette: Palette, scale: float, is_new_style: bool) -> None:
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
    def draw(self, image: Image, palette: Palette, scale: float, is_new_style: bool) -> None:
        box = image_box(image)
        self._box = QRectF(box.left, box.top, box.width, box.height)
        self._image = pg.functions.ndarray_to_qimage(
            image_pixels(image, palette), QImage.Format.Format_RGBA8888
        ).copy()  # which owns its pixels, and so cannot outlive the array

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
