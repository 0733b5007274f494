"""Starts the window. Qt is imported late, so that its failing to load can be explained."""

import builtins
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from core.words import join_sentences, tr

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gui.launcher import Launcher
    from gui.shell.main_window import MainWindow

# The window gives up Python's lock at each NumPy call, and by default would wait 5 ms to get it back.
# Windows waits in whole milliseconds, and would spin on anything less.
SWITCH_INTERVAL = 0.0011 if sys.platform == "win32" else 0.0003
CANNOT_OPEN = 2
_ERROR_ICON = 0x10


def run_window(path: Path | None = None, language: str | None = None) -> int:
    _prepare_for_qt()
    try:
        app = _application()
    except ImportError as error:
        _say(tr("Descent Lab cannot open its window ({detail}).", detail=str(error)), _advice())
        return CANNOT_OPEN
    from gui.process import ended_by_ctrl_c, log_native_crashes

    log_native_crashes()
    launcher = _launch(path, language)
    if sys.platform == "darwin":
        launcher.take_files_from_finder()
    app.aboutToQuit.connect(launcher.shut_down)
    with _faults_sent_to(launcher.show_fault), ended_by_ctrl_c(app):
        return app.exec()


def open_window(path: Path | None = None, language: str | None = None) -> "MainWindow":
    _prepare_for_qt()
    _application()
    return _launch(path, language).window


def _prepare_for_qt() -> None:
    gc.disable()  # start-up makes much and frees nothing
    import numpy  # noqa: F401 - it loads BLAS

    from core.lanes import keep_blas_to_one_thread

    keep_blas_to_one_thread()  # now, because it looks at every library that is loaded


def _launch(path: Path | None, language: str | None) -> "Launcher":
    from gui.launcher import Launcher

    launcher = Launcher(path, language)
    gc.freeze()  # what start-up made lives as long as the app, so no collection needs to look at it
    return launcher


def _application() -> "QApplication":
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    # PySide reads the source of every module imported after it, for a `__feature__` that is not used here.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

    def explain(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort, and blame its plugins
            _say_qt_has_no_screen()
            os._exit(CANNOT_OPEN)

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
def _faults_sent_to(show: Callable[[BaseException], None]) -> Iterator[None]:
    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        previous(kind, error, trace)
        show(error)

    previous, sys.excepthook = sys.excepthook, hook
    try:
        yield
    finally:
        sys.excepthook = previous


def _say_qt_has_no_screen() -> None:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        _say(tr("Descent Lab cannot open its window: there is no display."))
    else:
        _say(
            tr(
                "Descent Lab cannot open its window: a system library is missing, or the display is not "
                "available."
            ),
            _advice(),
        )


def _advice() -> str:
    from gui.system_libraries import install_command, missing

    if sys.platform == "linux" and (lacking := missing()):
        if command := install_command(lacking):
            as_root = f"sudo sh -c '{command}'"  # not shown
            return tr("To install what is missing, run `{command}`.", command=as_root)
        return tr("Install the packages that hold these files: {names}.", names=", ".join(lacking))
    if sys.platform == "win32":
        return tr("It needs Windows 10 or later. If you already have that, install Descent Lab again.")
    return tr("Check that this system is new enough, and install Descent Lab again.")


def _say(*sentences: str) -> None:
    text = join_sentences(
        [*sentences, tr("You can still use the commands “fit” and “predict”, which work without a window.")]
    )
    if sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)
    elif sys.platform == "win32":  # a program that was started from its icon has no console
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, text, "Descent Lab", _ERROR_ICON)
