"""A typeset formula."""

from functools import lru_cache
from threading import Lock

from PySide6.QtCore import QByteArray, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.words import tr
from gui.theme import theme

# ziamath reads its font through one shared cursor, and two jobs may typeset at once.
_typesetting = Lock()


@lru_cache(maxsize=64)
def typeset(latex: str) -> str:
    """As SVG. The first call loads a font, so it belongs on the worker."""
    import ziamath

    ziamath.config.svg2 = False  # Qt reads SVG 1.1
    with _typesetting:
        return str(ziamath.Latex(latex, size=17, inline=True, color="black").svg())


class Formula(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._svg = ""
        self._picture = QSvgRenderer(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(tr("The update rule"))
        theme.changed.connect(self._load)

    def show_svg(self, svg: str) -> None:
        if svg != self._svg:
            self._svg = svg
            self._load()

    def _load(self) -> None:
        if self._svg:
            self._picture.load(QByteArray(self._svg.replace("black", theme.colours.text).encode()))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, theme.pixels(34))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._svg:
            return
        size = self._picture.viewBoxF().size()
        scale = min(theme.scale * 1.1, self.width() / size.width(), self.height() / size.height())
        width, height = size.width() * scale, size.height() * scale
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._picture.render(painter, QRectF(0, (self.height() - height) / 2, width, height))
