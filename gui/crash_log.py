"""Leaves a trace of a native crash, which ends the process before any message can be shown."""

import faulthandler
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QStandardPaths

MAX_BYTES_KEPT = 100_000


def crash_log_path() -> Path:
    data_folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(data_folder, "DescentLab", "crash.log")


def log_native_crashes() -> None:
    """Has a crash add the stack of every thread to the log, and drops the oldest part of a long log."""
    if faulthandler.is_enabled():  # whoever turned it on has chosen where the trace goes
        return
    path = crash_log_path()
    with suppress(OSError):  # the app also runs where nothing can be stored
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > MAX_BYTES_KEPT:
            path.write_bytes(path.read_bytes()[-MAX_BYTES_KEPT:])
        # faulthandler keeps the file open until the process ends.
        faulthandler.enable(path.open("ab"))
