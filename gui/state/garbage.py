"""Runs Python's garbage collector on the window's thread, between events.

Left to itself it runs on whichever thread is allocating, and at any moment. Qt crashes if a discarded plot
item or widget is freed on another thread, or while Qt is in the middle of using it.
"""

import gc
import sys
from collections.abc import Callable
from typing import ClassVar

from PySide6.QtCore import QObject, QTimer

INTERVAL_MS = 200
# About as often as Python itself would look at every object.
ALLOCATIONS_PER_FULL_COLLECTION = 50_000
MODULES_IN_A_LARGE_LIBRARY = 50


class GarbageCollector(QObject):
    """Automatic collection is off until every one of these has been stopped."""

    _running: ClassVar[set["GarbageCollector"]] = set()

    def __init__(self, parent: QObject, is_idle: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._is_idle = is_idle
        self._allocations = 0
        self._modules = len(sys.modules)
        self._timer = QTimer(self, interval=INTERVAL_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()
        self._running.add(self)
        gc.disable()

    def stop(self) -> None:
        self._timer.stop()
        self._running.discard(self)
        if not self._running:
            gc.enable()

    def _collect(self) -> None:
        self._allocations += gc.get_count()[0]
        gc.collect(1)
        if not self._is_idle():
            return
        if len(sys.modules) > self._modules + MODULES_IN_A_LARGE_LIBRARY:
            self._modules, self._allocations = len(sys.modules), 0
            gc.freeze()  # or each full collection would stall on all that pandas holds
        elif self._allocations > ALLOCATIONS_PER_FULL_COLLECTION:
            self._allocations = 0
            gc.collect()
