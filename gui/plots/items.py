"""pyqtgraph's curve and scatter, less the work that a plot with fixed axes does not need at each frame."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from core.table import Floats


class Item:
    # All that is in view. pyqtgraph's exact outline takes longer to find than the item does to draw.
    view = QRectF()
    # What it was last given, so that it is not given the same again.
    look: object = None
    places: object = None

    def boundingRect(self) -> QRectF:
        return self.view

    def viewTransformChanged(self) -> None:
        """Nothing that it remembers depends on the view."""

    def informViewBoundsChanged(self) -> None:
        """The axes do not follow the data."""


class Curve(Item, pg.PlotCurveItem):
    pass


class Dots(Item, pg.ScatterPlotItem):
    data: np.ndarray

    def move_to(self, xs: Floats, ys: Floats) -> None:
        """setData would look up every dot's symbol again."""
        if len(xs) != len(self.data):
            self.data = self.data[:1].repeat(len(xs))
        self.data["x"], self.data["y"] = xs, ys
        self.update()

    def _maskAt(self, _: object) -> np.ndarray:
        """Qt skips what is out of view sooner than pyqtgraph can find it."""
        return self.data["visible"]
