"""The shape and figures of each column."""

from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, QTimer, Signal

from core.data.summary import Summary, summarise
from core.table import Column
from gui.state.workspace import Workspace

MAX_AT_ONCE = 40


class Summaries(QObject):
    """Worked out on the worker, and only for the columns that are looked at."""

    arrived = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._target: Column | None = None
        self._known: WeakKeyDictionary[Column, Summary] = WeakKeyDictionary()
        self._wanted: dict[Column, None] = {}
        self._soon = QTimer(self, interval=0, singleShot=True)
        self._soon.timeout.connect(self._work)

    def of(self, column: Column) -> Summary | None:
        if (target := self._workspace.table.find(self._workspace.spec.target or "")) is not self._target:
            self._target, self._known, self._wanted = target, WeakKeyDictionary(), {}
        if column not in self._known and column not in self._wanted:
            self._wanted[column] = None
            self._soon.start()
        return self._known.get(column)

    def _work(self) -> None:
        target, known, present = self._target, self._known, set(self._workspace.table.columns)
        wanted = [c for c in self._wanted if c in present and (target is None or target in present)][
            -MAX_AT_ONCE:
        ]
        self._wanted = dict.fromkeys(wanted)

        def done(found: list[Summary]) -> None:
            known.update(zip(wanted, found, strict=True))
            self._wanted = {}
            self.arrived.emit()

        self._workspace.worker.submit((self, "summary"), lambda: [summarise(c, target) for c in wanted], done)
