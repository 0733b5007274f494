"""Draws any chart. Each kind of mark has its own kind of graphics item, whose coordinates are in pixels."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QApplication, QGraphicsItem, QGraphicsPathItem, QGraphicsRectItem

from core.language import cached_in_this_language
from core.views.drawing.chart import CROWD, SHAPES, Area, Chart, Image, Line, Mark, Points, Tiles
from core.views.drawing.colours import Palette
from core.views.drawing.frame import LINE_HEIGHT, Box, Frame, Page, Text, fitted
from core.views.drawing.layout import frame_of, image_box, image_pixels, lay_out
from core.views.drawing.reading import Reading
from gui.theme import faded, theme

# A mark with more points than this is cached as a picture while it stands still.
MAX_POINTS_UNCACHED = 300
# A line with no more corners than this is drawn whole, which is neater.
MAX_CORNERS_UNSPLIT = 48
# Each marker that covers a pixel of a crowd's image adds this many of its 255 levels.
LEVELS = 4
OUTLINE, READING_SIZE = 1.3, 12
# A plot this large or larger has bigger text and marks, as on a projector.
LARGE_WIDTH, LARGE_HEIGHT, LARGE_SCALE = 900, 560, 1.2


@cache
def _symbol(shape: str) -> QPainterPath:
    path = QPainterPath()
    if SHAPES[shape]:
        path.addPolygon([QPointF(*corner) for corner in SHAPES[shape]])
        path.closeSubpath()
    else:
        path.addEllipse(QPointF(), 0.5, 0.5)
    return path


@lru_cache(64)
def _stamp(shape: str, size: float, outline: float) -> np.ndarray:
    """Returns how much of each pixel in a square one marker covers, in levels."""
    side = 2 * math.ceil(0.62 * size + outline / 2) + 1
    image = QImage(side, side, QImage.Format.Format_ARGB32)
    image.fill(0)
    path = QTransform().translate(side / 2, side / 2).scale(size, size).map(_symbol(shape))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if outline:
            painter.strokePath(path, QPen(QColor("black"), outline))
        else:
            painter.fillPath(path, QColor("black"))
    covered = (np.frombuffer(image.constBits(), np.uint32).reshape(side, side) >> 24) / 255
    return np.round(LEVELS * covered).astype(np.int32)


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
            bounds,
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
        is_slow = mark.xs.size > MAX_POINTS_UNCACHED or isinstance(mark, Image)
        is_cached = is_on_screen and is_still and is_slow and not isinstance(self, CrowdLayer)
        mode = QGraphicsItem.CacheMode.DeviceCoordinateCache if is_cached else QGraphicsItem.CacheMode.NoCache
        if mode != self.cacheMode():
            self.setCacheMode(mode)

    def seen(self, points: Points, scale: float) -> np.ndarray:
        """Says which of the points reach into the plot."""
        box = self._bounds
        return Box(box.left(), box.top(), box.right(), box.bottom()).holds(
            points.xs, points.ys, points.size * scale
        )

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
            pen.setCosmetic(width == 1)  # any other grows with the screen's scaling, as the text does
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
            pen, brush = (pg.mkPen(colour, width=OUTLINE * scale), None) if points.hollow else (None, colour)
            self.setData(
                size=points.size * scale, symbol=_symbol(points.shape), pen=pen, brush=brush, antialias=True
            )
        seen = self.seen(points, scale)
        self.setData(points.xs[seen], points.ys[seen])

    def viewRect(self) -> QRectF:
        """Returns the area outside which points are skipped. A picture can be larger than the widget."""
        return self._bounds


class CrowdLayer(Layer, QGraphicsItem):
    """Draws a great many points as one image, by counting the markers over each pixel."""

    def draw(self, points: Points, palette: Palette, scale: float, is_new_style: bool) -> None:
        self._points, self._scale = points, scale
        self._images: dict[float, tuple[QPointF, QImage]] = {}
        if is_new_style:
            # The colour deepens with the log of the count, so both a lone point and the densest part show.
            counts, rgb = np.arange(256) / LEVELS, int(palette.of(points.colour)[1:], 16)
            opacities = points.opacity * np.minimum(counts, 1 + 0.36 * np.log(np.maximum(counts, 1)))
            self._colours = [round(255 * min(1, opacity)) << 24 | rgb for opacity in opacities.tolist()]

    def paint(self, painter: QPainter, *_: object) -> None:
        ratio = painter.device().devicePixelRatioF()
        if ratio not in self._images:
            self._images[ratio] = self._image(ratio)
        painter.drawImage(*self._images[ratio])

    def _image(self, ratio: float) -> tuple[QPointF, QImage]:
        points, scale, seen = self._points, self._scale * ratio, self.seen(self._points, self._scale)
        if not seen.any():
            return QPointF(), QImage()
        stamp = _stamp(points.shape, points.size * scale, OUTLINE * scale * points.hollow)
        xs, ys = (np.floor(ratio * values[seen]).astype(np.intp) for values in (points.xs, points.ys))
        left, top, side = int(xs.min()), int(ys.min()), len(stamp)
        width, height = int(xs.max()) - left + side, int(ys.max()) - top + side
        corners, counts = np.unique((ys - top) * width + xs - left, return_counts=True)
        ink, counts = np.zeros(height * width, np.int32), counts.astype(np.int32)
        for down, across in np.argwhere(stamp).tolist():
            np.add.at(ink[down * width + across :], corners, counts * stamp[down, across])
        levels = np.minimum(ink, 255, out=ink).astype(np.uint8)
        image = QImage(levels.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(self._colours)
        image = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
        image.setDevicePixelRatio(ratio)
        return QPointF(left - side // 2, top - side // 2) / ratio, image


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
        self._box = rect_of(image_box(image))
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


@cached_in_this_language(64)
def font_of(size: float, bold: bool) -> QFont:
    font = QFont(QApplication.font())
    font.setPixelSize(max(1, round(size)))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


@cached_in_this_language(4096)
def measure(text: str, size: float, bold: bool) -> float:
    return QFontMetricsF(font_of(size, bold)).horizontalAdvance(text)


def rect_of(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


class _Stack(QGraphicsRectItem):
    """Draws marks one over another, clipped to a rectangle. An item is made once and then used again."""

    def __init__(self) -> None:
        super().__init__()
        self.setPen(Qt.PenStyle.NoPen)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)
        self._layers: dict[tuple[type, str], list[Any]] = {}

    def show_marks(
        self, marks: Sequence[Mark], within: QRectF, colours: Palette, scale: float, is_on_screen: bool
    ) -> None:
        self.setRect(within)
        used = dict.fromkeys(self._layers, 0)
        for depth, mark in enumerate(marks):
            is_crowd = isinstance(mark, Points) and len(mark.xs) >= CROWD
            kind = CrowdLayer if is_crowd else LAYERS[type(mark)], mark.tag
            layers, index = self._layers.setdefault(kind, []), used.get(kind, 0)
            if index == len(layers):
                layers.append(kind[0]())
                layers[index].setParentItem(self)
            used[kind] = index + 1
            layers[index].show_mark(mark, colours, scale, within, is_on_screen)
            layers[index].setZValue(depth)
            layers[index].setVisible(True)
        for kind, layers in self._layers.items():
            for layer in layers[used[kind] :]:
                layer.setVisible(False)


class Canvas(pg.GraphicsView):
    """Shows a chart. It is laid out when it is painted, so once in a frame however often it changes."""

    def __init__(self) -> None:
        self.chart: Chart | None = None
        self.message = ""
        self._texts: Sequence[Text] | None = None
        super().__init__()
        self._frame_marks, self._marks = _Stack(), _Stack()
        self.addItem(self._frame_marks)
        self.addItem(self._marks)
        self.setInteractive(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setAntialiasing(True)
        # The scene would ask for its repaint a turn later than the labels do, and a frame be painted twice.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        theme.changed.connect(self.redraw)

    def sizeHint(self) -> QSize:
        return QSize(300, 200)

    def minimumSizeHint(self) -> QSize:
        return QSize(150, 110)

    def show_chart(self, chart: Chart) -> None:
        self.chart, self.message = chart, ""
        self.setAccessibleDescription(chart.description or chart.title)
        self.redraw()

    def show_message(self, message: str) -> None:
        """Shows a sentence in place of a chart."""
        self.chart, self.message = None, message
        self.setAccessibleDescription(message)
        self.redraw()

    def redraw(self) -> None:
        self._texts = None
        self.viewport().update()

    @property
    def page(self) -> Page:
        is_large = theme.presenting or (self.width() >= LARGE_WIDTH and self.height() >= LARGE_HEIGHT)
        scale = max(theme.scale, LARGE_SCALE) if is_large else theme.scale
        return Page(self.width(), self.height(), scale, measure)

    @property
    def frame(self) -> Frame:
        assert self.chart is not None
        return frame_of(self.as_seen(self.chart), self.page)

    def as_seen(self, chart: Chart) -> Chart:
        """Returns the chart on the axes that the user has chosen."""
        return chart

    def as_drawn(self, chart: Chart) -> Chart:
        """Returns the chart as it is seen, with the selected rows marked."""
        return chart

    def _arrange(self, chart: Chart, page: Page, colours: Palette, is_on_screen: bool) -> Sequence[Text]:
        sheet = lay_out(chart, page)
        for stack, marks, within in (
            (self._frame_marks, sheet.frame.marks, QRectF(0, 0, page.width, page.height)),
            (self._marks, sheet.marks, rect_of(sheet.frame.area)),
        ):
            stack.show_marks(marks, within, colours, page.scale, is_on_screen)
        return sheet.texts

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._texts = None

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours.plot
        if self.chart is None:
            with QPainter(self.viewport()) as painter:
                painter.fillRect(self.rect(), QColor(colours.paper))
                painter.setFont(theme.font(13))
                painter.setPen(QColor(colours.muted))
                centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(16, 0, -16, 0), centred, self.message)
            return
        if self._texts is None:
            self._texts = self._arrange(self.as_drawn(self.chart), self.page, colours, is_on_screen=True)
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            paint_texts(painter, self._texts, colours)

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        painter.fillRect(rect, QColor(theme.colours.plot.paper))

    def picture_of(self, chart: Chart, width: int, height: int, scale: float, colours: Palette) -> QImage:
        """Draws a chart as an image of any size, whatever the size of the canvas."""
        image = QImage(width, height, QImage.Format.Format_RGB32)
        image.fill(QColor(colours.paper))
        texts = self._arrange(chart, Page(width, height, scale, measure), colours, is_on_screen=False)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.scene().render(painter, QRectF(image.rect()), QRectF(image.rect()))
            paint_texts(painter, texts, colours)
        self.redraw()
        return image


def paint_texts(painter: QPainter, texts: Sequence[Text], colours: Palette) -> None:
    for text in texts:
        if text.backing:
            painter.fillRect(rect_of(text.backing), faded(colours.paper, 0.7))
        painter.setFont(font_of(text.size, text.bold))
        painter.setPen(QColor(colours.of(text.colour)))
        painter.translate(text.x, text.y)
        painter.rotate(text.turn)
        painter.drawText(
            QPointF(-text.anchor * measure(text.text, text.size, text.bold), 0.36 * text.size), text.text
        )
        painter.resetTransform()


def paint_reading(painter: QPainter, reading: Reading, beside: QPointF, page: Page) -> None:
    """Rings the point that was read, and writes the reading in a box that stays on the page."""
    colours, size, gap = theme.colours.plot, READING_SIZE * page.scale, 6 * page.scale
    if reading.point:
        painter.setPen(QPen(QColor(colours.ink), 1.5))
        painter.drawEllipse(QPointF(*reading.point), gap, gap)
    lines = [fitted(line, page.width - 3 * gap, size, measure) for line in reading.lines]
    width = max(measure(line, size, False) for line in lines) + 2 * gap
    height = len(lines) * LINE_HEIGHT * size + gap
    left, top = beside.x() + 2.5 * gap, beside.y() - height - 2 * gap
    left = left if left + width < page.width else max(1, beside.x() - width - 2.5 * gap)
    top = top if top > 0 else max(1, min(beside.y() + 3 * gap, page.height - height - 1))
    painter.setPen(QColor(colours.frame))
    painter.setBrush(faded(colours.paper, 0.95))
    painter.drawRoundedRect(QRectF(round(left) + 0.5, round(top) + 0.5, round(width), round(height)), 4, 4)
    heights = top + gap / 2 + (np.arange(len(lines)) + 0.5) * LINE_HEIGHT * size
    texts = [Text(line, left + gap, y, size, "ink", anchor=0) for line, y in zip(lines, heights, strict=True)]
    paint_texts(painter, texts, colours)
