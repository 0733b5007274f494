"""Choosing which plot to take, how large, and with what on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QSpinBox, QWidget

from core.views.drawing.chart import Chart
from core.views.drawing.colours import DARK, LIGHT, Palette
from core.views.drawing.svg import file_page, to_svg
from core.words import later, tr
from gui.plots.canvas import Canvas
from gui.widgets.controls import Choice, button, described, tick
from gui.widgets.layout import column, row

SIZES = {
    (1920, 1080): later("A whole slide"),
    (1200, 1200): later("Half a slide"),
    (1800, 1200): later("A printed page"),
}
SMALLEST, LARGEST = 300, 5000
# However many pixels a picture has, its text and marks are as on a plot with this many.
USUAL_AREA = 680 * 380
PREVIEW = (560, 340)
OPTIONAL = {
    "trail": (later("Ghost lines"), later("The faint lines of earlier steps.")),
    "band": (later("Bands"), later("The shaded ranges and intervals.")),
    "best": (later("Best possible"), later("What the best fit would be.")),
}


@dataclass(frozen=True)
class Picture:
    chart: Chart
    width: int = 1920
    height: int = 1080
    colours: Palette = LIGHT

    @property
    def scale(self) -> float:
        return math.sqrt(self.width * self.height / USUAL_AREA)

    def image(self) -> QImage:
        canvas = Canvas()
        canvas.deleteLater()
        return canvas.picture_of(self.chart, self.width, self.height, self.scale, self.colours)

    def svg(self) -> str:
        return to_svg(self.chart, file_page(self.width, self.height, self.scale), self.colours)


class PictureDialog(QDialog):
    copy_asked = Signal(object)
    save_asked = Signal(object, str)  # with the file's suffix

    def __init__(self, parent: QWidget, charts: Sequence[Chart]) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Picture of a plot"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.which = Choice(
            tr("Plot"), tr("The plot to take."), self._preview, [(c, c.title) for c in charts]
        )
        sizes = [(size, tr(name)) for size, name in SIZES.items()]
        self.purpose = Choice(
            tr("Size"), tr("A usual size."), self._resize, [*sizes, (None, tr("Your own size"))]
        )
        self.sides = [
            described(QSpinBox(minimum=SMALLEST, maximum=LARGEST, value=value), name, name)
            for name, value in ((tr("Width in pixels"), 1920), (tr("Height in pixels"), 1080))
        ]
        self.ticks = {tag: tick(tr(name), tr(tip), self._preview) for tag, (name, tip) in OPTIONAL.items()}
        self.dark = tick(tr("Dark background"), tr("For a dark slide."), self._preview)
        self.copy = button(tr("Copy"), tr("Copy it, to paste into a slide."), self._copy)
        self.png = button(
            tr("Save as PNG…"), tr("A picture made of pixels."), lambda: self._save(".png"), "primary"
        )
        self.svg = button(
            tr("Save as SVG…"), tr("A drawing that stays sharp at any size."), lambda: self._save(".svg")
        )
        self._picture = described(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), tr("Preview"), "")
        self._picture.setFixedSize(*PREVIEW)
        form = QFormLayout()
        for each in (self.which, self.purpose, *self.sides):
            form.addRow(each.accessibleName(), each)
        for choice in (self.which, self.purpose):
            choice.setMinimumWidth(choice.sizeHint().width())
        for side in self.sides:
            side.setKeyboardTracking(False)
            side.valueChanged.connect(self._preview)
        for box in self.ticks.values():
            box.setChecked(True)
        cancel = button(tr("Cancel"), tr("Close this without taking a picture."), self.reject)
        choices = column(form, *self.ticks.values(), self.dark, None)
        body = column(
            row(self._picture, choices, spacing=14),
            row(None, cancel, self.copy, self.svg, self.png),
            spacing=12,
        )
        body.setContentsMargins(14, 14, 14, 14)
        self.setLayout(body)
        self._preview()

    def picture(self, shrink: float = 1.0) -> Picture:
        chart = self.which.value.without(*(tag for tag, box in self.ticks.items() if not box.isChecked()))
        width, height = (round(side.value() * shrink) for side in self.sides)
        return Picture(chart, width, height, DARK if self.dark.isChecked() else LIGHT)

    def _resize(self, size: tuple[int, int] | None) -> None:
        for side, value in zip(self.sides, size or (), strict=False):
            side.setValue(value)

    def _preview(self, *_: object) -> None:
        size = tuple(side.value() for side in self.sides)
        self.purpose.show_value(size if size in SIZES else None)
        for tag, box in self.ticks.items():
            box.setVisible(bool(self.which.value.tagged(tag)))
        ratio = 2 * self.devicePixelRatioF()
        pixmap = QPixmap.fromImage(
            self.picture(ratio * min(PREVIEW[0] / size[0], PREVIEW[1] / size[1])).image()
        )
        pixmap = pixmap.scaledToWidth(pixmap.width() // 2, Qt.TransformationMode.SmoothTransformation)
        pixmap.setDevicePixelRatio(ratio / 2)
        self._picture.setPixmap(pixmap)

    def _copy(self) -> None:
        self.copy_asked.emit(self.picture())
        self.accept()

    def _save(self, suffix: str) -> None:
        picture = self.picture()
        self.hide()
        self.save_asked.emit(picture, suffix)
        self.accept()
