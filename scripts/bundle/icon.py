"""The app's icon as a picture, which PyInstaller converts to the system's own format."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

_PIXELS = 512


def draw_icon(svg: Path, png: Path) -> Path:
    reader = QImageReader(str(svg))
    reader.setScaledSize(QSize(_PIXELS, _PIXELS))
    if not reader.read().save(str(png)):
        raise SystemExit(f"{svg} could not be drawn: {reader.errorString()}.")
    return png
