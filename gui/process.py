"""Prepares for the two abrupt ends of the process: a native crash, and Ctrl-C in its terminal."""

import faulthandler
import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QSocketNotifier, QStandardPaths, QTimer

MAX_LOG_BYTES = 100_000
INTERRUPTED = 130


def data_folder() -> Path:
    """Returns the folder for what a crash leaves behind: its log, and the recovery copies."""
    shared = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(shared, "DescentLab")


def crash_log_path() -> Path:
    return data_folder() / "crash.log"


def log_native_crashes() -> None:
    """Has a crash add the stack of every thread to the log, and drops the oldest part of a long log."""
    if faulthandler.is_enabled():  # whoever turned it on has chosen where the trace goes
        return
    path = crash_log_path()
    with suppress(OSError):  # the app also runs where nothing can be stored
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
            path.write_bytes(path.read_bytes()[-MAX_LOG_BYTES:])
        # faulthandler keeps the file open until the process ends.
        faulthandler.enable(path.open("ab"))


@contextmanager
def ended_by_ctrl_c(app: QCoreApplication) -> Iterator[None]:
    previous = signal.signal(signal.SIGINT, lambda *_: app.exit(INTERRUPTED))
    try:
        with _woken_by_signals():
            yield
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def _woken_by_signals() -> Iterator[None]:
    """Wakes Python on a signal. It handles one only while it runs, and it does not run in an idle window."""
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
