"""Line styles. Runs and classes differ in dash as well as in colour."""

from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from gui.plots.key import Entry
from gui.theme import faded, theme

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_DASHES = (SOLID, Qt.PenStyle.DashDotLine, DOTTED)


def dash_of(index: int) -> Qt.PenStyle:
    return _DASHES[index % len(_DASHES)]


def pen(colour: str, width: float, style: Qt.PenStyle = SOLID, opacity: float = 1.0) -> QPen:
    """The same pen each time, which must not be changed."""
    return _pen(colour, theme.line_width(width), style, opacity)


@lru_cache(maxsize=256)
def _pen(colour: str, width: float, style: Qt.PenStyle, opacity: float) -> QPen:
    return pg.mkPen(faded(colour, opacity), width=width, style=style)


def run_pen(index: int, width: float = 1.6) -> QPen:
    return pen(theme.colours.of_run(index), width, dash_of(index))


def run_entry(index: int, label: str) -> Entry:
    return Entry(label, theme.colours.of_run(index), style=dash_of(index))
