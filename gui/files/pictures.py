"""Widgets as images, and a run as the frames of an animation."""

from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import QObject, QPoint, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from gui.state.playback import level_of, step_at
from gui.state.workspace import Workspace
from gui.theme import theme

SHARPNESS = 3
FRAMES = 40
WIDEST_FRAME = 900


def photograph(widget: QWidget, scale: float = SHARPNESS) -> QImage:
    image = QImage(widget.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    image.fill(QColor(theme.colours.card))
    QWidget.render(widget, image, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
    image.setDevicePixelRatio(1)
    return image


def pixels(image: QImage) -> np.ndarray:
    """Height × width × RGB."""
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    lines = np.frombuffer(rgb.constBits(), np.uint8).reshape(rgb.height(), rgb.bytesPerLine())
    return lines[:, : 3 * rgb.width()].reshape(rgb.height(), rgb.width(), 3).copy()


class Filming(QObject):
    """Replays the run and takes a frame at each turn of the event loop, so that the window stays alive."""

    def __init__(
        self, workspace: Workspace, subject: QWidget, done: Callable[[list[np.ndarray] | None], None]
    ) -> None:
        super().__init__(subject)
        self._frames = self._film(workspace, subject, done)
        self._timer = QTimer(self, interval=5)
        self._timer.timeout.connect(self._next)
        self._timer.start()

    def _next(self) -> None:
        if not next(self._frames, False):
            self._timer.stop()
            self.deleteLater()

    def _film(
        self, workspace: Workspace, subject: QWidget, done: Callable[[list[np.ndarray] | None], None]
    ) -> Iterator[bool]:
        run, longest, stood_at, size = workspace.run, workspace.longest, workspace.position, subject.size()
        levels = np.linspace(0, level_of(longest.last.number), FRAMES)
        frames = []
        for number in sorted({step_at(longest, level) for level in levels}):
            workspace.move_to(number)
            yield True
            if workspace.run is not run:
                done(None)
                return
            scale = min(1.0, WIDEST_FRAME / size.width())
            frame = QImage(size * scale, QImage.Format.Format_RGB32)
            with QPainter(frame) as painter:
                painter.drawImage(frame.rect(), photograph(subject, scale))
            frames.append(pixels(frame))
            yield True
        if workspace.run is run:
            workspace.move_to(stood_at)
        done(frames)
