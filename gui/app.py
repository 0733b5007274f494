"""Start-up, and the last resort for errors."""

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from core.words import tr
from gui import no_window

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gui.shell.main_window import MainWindow

# The window gives up Python's lock at each NumPy call, and by default would wait 5 ms to get it back.
# Windows waits in whole milliseconds, and would spin on anything less.
SWITCH_INTERVAL = 0.0011 if sys.platform == "win32" else 0.0003


def run_window(path: Path | None = None, language: str | None = None) -> int:
    try:
        app = _application()
    except ImportError as error:
        no_window.qt_will_not_load(error)
        return no_window.CANNOT_OPEN
    from gui.interrupts import ended_by_ctrl_c

    window = open_window(path)
    app.aboutToQuit.connect(window.shut_down)
    with _errors_shown_in(window), ended_by_ctrl_c(app):
        return app.exec()


def open_window(path: Path | None = None) -> "MainWindow":
    _application()
    gc.disable()  # start-up makes much and frees nothing
    from gui.shell.main_window import MainWindow

    window = MainWindow()
    if path is not None:
        window.opening.open_file(path, patience=0.5)
    window.show()
    gc.freeze()
    if window.worker.is_idle:
        gc.enable()
    return window


def _application() -> "QApplication":
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    def explain(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort, and blame its plugins
            no_window.qt_has_no_screen()
            os._exit(no_window.CANNOT_OPEN)

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        qInstallMessageHandler(explain)
        app = QApplication(["descent-lab"])
        qInstallMessageHandler(None)
    app.setApplicationName("Descent Lab")
    if app.style().name().lower() != "fusion":
        app.setStyle("Fusion")
    sys.setswitchinterval(SWITCH_INTERVAL)
    return app


@contextmanager
def _errors_shown_in(window: "MainWindow") -> Iterator[None]:
    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        previous(kind, error, trace)
        detail = traceback.format_exception_only(error)[-1].strip()[:200]
        offer = tr("Save my work…"), window.banner.guarding(window.saving.save_as)
        window.banner.say(
            tr("Something went wrong inside Descent Lab."),
            tr("Your work is still here. ({detail})", detail=detail),
            "bad",
            [offer],
        )

    previous, sys.excepthook = sys.excepthook, show
    try:
        yield
    finally:
        sys.excepthook = previous
