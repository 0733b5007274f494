"""Plots on their way to a slide: as a picture, and a whole run as an animation."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QBuffer, QObject, QTimer
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter
from PySide6.QtWidgets import QWidget

from core.errors import UserError
from core.views.drawing.colours import LIGHT
from core.views.drawing.frame import Text, fitted
from core.views.training.scenes import Scene
from core.words import tr
from gui.files.exporting import Exporting
from gui.panels.banner import Banner
from gui.plots.canvas import Canvas, measure, paint_texts
from gui.plots.plot import Plot
from gui.state.document import Document

if TYPE_CHECKING:
    from core.views.training.film import Film, Still
    from gui.files.pictures_dialog import Picture, PictureDialog

SECONDS_PER_FRAME = 0.12


class Pictures(QObject):
    """The commands. What they need is imported when they are first used, which keeps start-up short."""

    def __init__(self, window: QWidget, document: Document, banner: Banner, exporting: Exporting) -> None:
        super().__init__(window)
        self._window, self._document, self._banner, self._exporting = window, document, banner, exporting

    def _plots(self) -> list[Plot]:
        """Those on show: the one with the focus first, and then the largest."""
        plots = [plot for plot in self._window.findChildren(Plot) if plot.isVisible() and plot.chart]
        if not plots:
            raise UserError(tr("There is no plot on show."), tr("Open the plot that you want first."))
        return sorted(plots, key=lambda plot: (not plot.hasFocus(), -plot.width() * plot.height()))

    def ask(self) -> "PictureDialog":
        from gui.files.pictures_dialog import PictureDialog

        dialog = PictureDialog(self._window, [plot.chart for plot in self._plots() if plot.chart])
        dialog.copy_asked.connect(self._copy)
        dialog.save_asked.connect(self._save)
        dialog.open()
        return dialog

    def copy(self) -> None:
        """The plot in hand, at the size of a slide."""
        from gui.files.pictures_dialog import Picture

        chart = self._plots()[0].chart
        assert chart is not None
        self._copy(Picture(chart))

    def _copy(self, picture: "Picture") -> None:
        QGuiApplication.clipboard().setImage(picture.image())
        self._banner.say(tr("Copied."), tr("Paste the picture into a document or a slide."), "good")

    def _save(self, picture: "Picture", suffix: str) -> None:
        from core.files.atomic import replacing

        image = picture.image() if suffix == ".png" else None

        def write(path: Path) -> None:
            buffer = QBuffer()
            if image is not None:
                image.save(buffer, "PNG")  # type: ignore[call-overload]
            with replacing(path) as file:
                file.write(picture.svg().encode() if image is None else buffer.data().data())

        try:
            self._exporting.export(tr("Save the plot"), tr("plot"), suffix, write)
        except UserError as error:
            self._banner.refuse(error)

    def animate(self, scene: Scene | None = None) -> None:
        """`scene` is the one that the Fit plot shows."""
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
    """Height × width × RGB."""
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    lines = np.frombuffer(rgb.constBits(), np.uint8).reshape(rgb.height(), rgb.bytesPerLine())
    return lines[:, : 3 * rgb.width()].reshape(rgb.height(), rgb.width(), 3).copy()
