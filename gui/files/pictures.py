"""Exports a plot as a picture, and a whole run as an animation."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QBuffer, QObject, Qt, QTimer
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QFormLayout, QLabel, QSpinBox, QWidget

from core.errors import UserError
from core.files.atomic import replacing
from core.views.drawing.chart import Chart
from core.views.drawing.colours import DARK, LIGHT, Palette
from core.views.drawing.frame import Text, fitted
from core.views.ids import EXTRAS
from core.views.training.scenes import Scene
from core.words import later, tr
from gui.files.exporting import Exporting
from gui.panels.banner import Banner
from gui.plots.canvas import Canvas, measure, paint_texts
from gui.plots.plot import Plot
from gui.state.document import Document
from gui.widgets.controls import Choice, button, described, tick
from gui.widgets.dialog import Dialog
from gui.widgets.layout import column, row

if TYPE_CHECKING:
    from core.views.training.film import Film, Still

SIZES = {
    (1920, 1080): later("A whole slide"),
    (1200, 1200): later("Half a slide"),
    (1800, 1200): later("A printed page"),
}
MIN_PIXELS, MAX_PIXELS = 300, 5000
# However many pixels a picture has, its text and marks are as on a plot with this many.
USUAL_AREA = 680 * 380
PREVIEW = (560, 340)
SECONDS_PER_FRAME = 0.12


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
        from core.views.drawing.svg import file_page, to_svg

        return to_svg(self.chart, file_page(self.width, self.height, self.scale), self.colours)


class PictureDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        charts: Sequence[Chart],
        copy: Callable[[Picture], None],
        save: Callable[[Picture, str], None],
    ) -> None:
        """`save` is given the picture and the suffix of its file."""
        super().__init__(parent, tr("Picture of a plot"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._copy_picture, self._save_picture = copy, save
        self.which = Choice(
            tr("Plot"), tr("Choose the plot for the picture."), self._preview, [(c, c.title) for c in charts]
        )
        sizes = [(size, tr(name)) for size, name in SIZES.items()]
        self.purpose = Choice(
            tr("Size"), tr("Choose a common size."), self._resize, [*sizes, (None, tr("Your own size"))]
        )
        self.sides = [
            described(QSpinBox(minimum=MIN_PIXELS, maximum=MAX_PIXELS, value=value), name, name)
            for name, value in ((tr("Width in pixels"), 1920), (tr("Height in pixels"), 1080))
        ]
        self.ticks = {tag: tick(tr(name), tr(tip), self._preview) for tag, (name, tip) in EXTRAS.items()}
        tip = tr("Show only the dots, so that students can draw their own line.")
        self.dots_alone = tick(tr("Dots alone"), tip, self._preview)
        self.dark = tick(
            tr("Dark background"), tr("Use this if your slide has a dark background."), self._preview
        )
        self.copy = button(
            tr("Copy"), tr("Copy the picture, so that you can paste it into a slide."), self._copy
        )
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
        choices = column(form, self.dots_alone, *self.ticks.values(), self.dark, None)
        commands = row(None, self.close_button(tr("Cancel")), self.copy, self.svg, self.png)
        self.lay_out(row(self._picture, choices, spacing=14), commands, spacing=12)
        self._preview()

    def picture(self, shrink: float = 1.0) -> Picture:
        chart = self.which.value.without(*(tag for tag, box in self.ticks.items() if not box.isChecked()))
        chart = chart.dots_alone() if self.dots_alone.isChecked() and chart.dots else chart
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
            box.setEnabled(not (self.dots_alone.isChecked() and self.which.value.dots))
        self.dots_alone.setVisible(bool(self.which.value.dots))
        ratio = 2 * self.devicePixelRatioF()
        pixmap = QPixmap.fromImage(
            self.picture(ratio * min(PREVIEW[0] / size[0], PREVIEW[1] / size[1])).image()
        )
        pixmap = pixmap.scaledToWidth(pixmap.width() // 2, Qt.TransformationMode.SmoothTransformation)
        pixmap.setDevicePixelRatio(ratio / 2)
        self._picture.setPixmap(pixmap)

    def _copy(self) -> None:
        self._copy_picture(self.picture())
        self.accept()

    def _save(self, suffix: str) -> None:
        picture = self.picture()
        self.hide()
        self._save_picture(picture, suffix)
        self.accept()


class Pictures(QObject):
    """Carries out the picture commands. Each imports its writer when it is used, to keep start-up short."""

    def __init__(self, window: QWidget, document: Document, banner: Banner, exporting: Exporting) -> None:
        super().__init__(window)
        self._window, self._document, self._banner, self._exporting = window, document, banner, exporting

    def _charts(self) -> list[Chart]:
        """Returns the plots as they are seen, with the focused one first and the others by size."""
        plots = [plot for plot in self._window.findChildren(Plot) if plot.isVisible()]
        plots.sort(key=lambda plot: (not plot.hasFocus(), -plot.width() * plot.height()))
        if charts := [plot.as_seen(plot.chart).without("focus") for plot in plots if plot.chart]:
            return charts
        raise UserError(tr("No plot is showing."), tr("First open the plot that you want."))

    def ask(self) -> PictureDialog:
        dialog = PictureDialog(self._window, self._charts(), self._copy, self._save)
        dialog.open()
        return dialog

    def copy(self) -> None:
        """Copies the focused plot, or else the largest, at the size of a slide."""
        self._copy(Picture(self._charts()[0]))

    def _copy(self, picture: Picture) -> None:
        QGuiApplication.clipboard().setImage(picture.image())
        self._banner.say(tr("Copied."), tr("Paste the picture into a document or a slide."), "good")

    def _save(self, picture: Picture, suffix: str) -> None:
        image = picture.image() if suffix == ".png" else None

        def write(path: Path) -> None:
            buffer = QBuffer()
            if image is not None:
                image.save(buffer, "PNG")  # type: ignore[call-overload]
            with replacing(path) as file:
                file.write(picture.svg().encode() if image is None else buffer.data().data())

        self._banner.guarding(
            lambda: self._exporting.export(tr("Save the plot"), tr("plot"), suffix, write)
        )()

    def animate(self, scene: Scene | None = None) -> None:
        """Saves the run as a GIF. `scene` is the one that the Fit plot shows."""
        from core.files.animation import write_gif
        from core.views.training.film import make_film

        state, worker = self._exporting.trained(), self._document.worker
        if (path := self._exporting.ask_where(tr("Save the animation"), tr("animation"), ".gif")) is None:
            return
        run, kept = state.run, self._document.workspace.kept
        assert run is not None

        def shoot(film: "Film") -> None:
            release = worker.hold(path)

            def write(frames: list[np.ndarray]) -> None:
                release()
                self._exporting.write(path, lambda path: write_gif(frames, path, SECONDS_PER_FRAME))

            Filming(self, film, write)

        worker.submit(path, lambda: make_film(run, kept, state.threshold, scene), shoot)


class Filming(QObject):
    """Draws a frame at each turn of the event loop, so that the window stays alive."""

    def __init__(self, parent: QObject, film: "Film", done: Callable[[list[np.ndarray]], None]) -> None:
        super().__init__(parent)
        self._stills: Iterator[Still] = film.stills()
        self._size, self._done, self._canvas = film.size, done, Canvas()
        self._frames: list[np.ndarray] = []
        self._timer = QTimer(self, interval=5)
        self._timer.timeout.connect(self._next)
        self._timer.start()

    def _next(self) -> None:
        if still := next(self._stills, None):
            self._frames.append(pixels(self._draw(still)))
            return
        self._timer.stop()
        self._canvas.deleteLater()
        self.deleteLater()
        self._done(self._frames)

    def _draw(self, still: "Still") -> QImage:
        frame = QImage(*self._size, QImage.Format.Format_RGB32)
        frame.fill(QColor(LIGHT.paper))
        with QPainter(frame) as painter:
            for chart, box in still.charts:
                picture = self._canvas.picture_of(chart, int(box.width), int(box.height), 1.1, LIGHT)
                painter.drawImage(int(box.left), int(box.top), picture)
            equation = fitted(still.equation, frame.width() - 40, 20, measure, bold=True)
            paint_texts(painter, [Text(equation, 20, 24, 20, "ink", anchor=0, bold=True)], LIGHT)
        return frame


def pixels(image: QImage) -> np.ndarray:
    """Returns the image as an array of height × width × RGB."""
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    lines = np.frombuffer(rgb.constBits(), np.uint8).reshape(rgb.height(), rgb.bytesPerLine())
    return lines[:, : 3 * rgb.width()].reshape(rgb.height(), rgb.width(), 3).copy()
