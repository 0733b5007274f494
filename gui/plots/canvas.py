"""Draws any chart."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QGraphicsItem, QGraphicsRectItem

from core.language import cached_in_this_language
from core.views.drawing.chart import Chart, Mark
from core.views.drawing.colours import Palette, palette
from core.views.drawing.frame import Box, Frame, Page, Text
from core.views.drawing.layout import frame_of, lay_out
from gui.plots.layers import LAYERS
from gui.theme import faded, theme

# A plot this large or larger has bigger text and marks, as on a projector.
LARGE_WIDTH, LARGE_HEIGHT, LARGE_SCALE = 900, 560, 1.2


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
            kind = type(mark), mark.tag
            layers, index = self._layers.setdefault(kind, []), used.get(kind, 0)
            if index == len(layers):
                layers.append(LAYERS[type(mark)]())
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
        return frame_of(self.chart, self.page)

    def as_drawn(self, chart: Chart) -> Chart:
        """Returns the chart with whatever the mouse adds to it."""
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
        colours = palette(theme.colours.name)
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
        painter.fillRect(rect, QColor(palette(theme.colours.name).paper))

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
