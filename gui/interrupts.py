"""Lets Ctrl-C, in the terminal that started the window, end the app."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QCoreApplication, QSocketNotifier, QTimer

INTERRUPTED = 130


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
