"""Start-up, and the last resort for errors."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gui.shell.main_window import MainWindow

NO_WINDOW = "Descent Lab cannot open its window"
LIBRARIES = "On Linux, `python scripts/start.py` names the libraries to install."
INTERRUPTED = 130


def run_window(path: Path | None = None) -> int:
    try:
        app = _application()
    except ImportError as error:
        print(f"{NO_WINDOW}: {error}. {LIBRARIES}", file=sys.stderr)
        return 2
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
            has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
            cause = (
                f"a system library is missing, or the display refused it. {LIBRARIES}"
                if has_display
                else "there is no display."
            )
            print(
                f"{NO_WINDOW}: {cause} The fit and predict commands need none.", file=sys.stderr, flush=True
            )
            os._exit(2)

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        qInstallMessageHandler(explain)
        app = QApplication(["descent-lab"])
        qInstallMessageHandler(None)
    app.setApplicationName("Descent Lab")
    if app.style().name().lower() != "fusion":
        app.setStyle("Fusion")
    # The window gives up Python's lock at each NumPy call, and by default would wait 5 ms to get it back.
    sys.setswitchinterval(0.0003)
    return app


@contextmanager
def _errors_shown_in(window: "MainWindow") -> Iterator[None]:
    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        previous(kind, error, trace)
        detail = traceback.format_exception_only(error)[-1].strip()[:200]
        offer = "Save my work…", window.banner.guarding(window.saving.save_as)
        window.banner.say(
            "Something went wrong inside Descent Lab.", f"Your work is still here. ({detail})", "bad", [offer]
        )

    previous, sys.excepthook = sys.excepthook, show
    try:
        yield
    finally:
        sys.excepthook = previous


@contextmanager
def ended_by_ctrl_c(app: "QApplication") -> Iterator[None]:
    previous = signal.signal(signal.SIGINT, lambda *_: app.exit(INTERRUPTED))
    try:
        with _woken_by_signals():
            yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _woken_by_signals() -> Iterator[None]:
    """Python handles a signal only while it runs, and it does not run in an idle window."""
    from PySide6.QtCore import QSocketNotifier, QTimer

    with ExitStack() as stack:
        if os.name == "nt":  # where Qt can watch only a network socket, and the app opens none
            nudge = QTimer(interval=500)
            nudge.timeout.connect(lambda: None)
            nudge.start()
            stack.callback(nudge.stop)
        else:
            reading, writing = os.pipe()
            for end in (reading, writing):
                stack.callback(os.close, end)
            os.set_blocking(writing, False)
            stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writing))
            notifier = QSocketNotifier(reading, QSocketNotifier.Type.Read)
            notifier.activated.connect(lambda: os.read(reading, 100))
            stack.callback(notifier.setEnabled, False)
        yield
