"""The holder of the user's work. Nothing else assigns it, and everything else follows it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from core.document import history
from core.document.history import History
from core.document.project import Project
from core.document.unsaved import Disk, would_lose
from core.errors import UserError
from core.model.settings import Mode
from core.words import tr

# Changes of one kind are a single step to undo while the mouse is held and they follow this closely.
DRAG_SECONDS = 1.5


class Store(QObject):
    assigned = Signal()  # after every change, frames included: the workspaces follow this
    changed = Signal()  # after each that may bear on the title, undo or the recovery copy
    mode_changed = Signal(str)
    lesson_changed = Signal()  # one has been entered or left
    # A change would lose work. Whoever can ask the user calls the argument if it is to go ahead.
    loss_ahead = Signal(object)

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._disk = project, Disk()
        self._is_read_only = False
        # The student's own, and the lesson's.
        self._histories = [History(), History()]
        self._dragged_at = 0.0

    @property
    def project(self) -> Project:
        return self._project

    @property
    def disk(self) -> Disk:
        return self._disk

    @property
    def is_read_only(self) -> bool:
        return self._is_read_only

    @property
    def history(self) -> History:
        return self._histories[self._project.lesson is not None]

    def assign(self, project: Project, quietly: bool = False) -> None:
        """A change that undo passes by. A frame of playback is made `quietly`."""
        old, self._project = self._project, project
        self.assigned.emit()
        if project.shown.current != old.shown.current:
            self.mode_changed.emit(self._project.shown.current)
        if (project.lesson is None) != (old.lesson is None):
            self.lesson_changed.emit()
        if not quietly:
            self.changed.emit()

    def record(self, project: Project, merge: bool = False) -> None:
        """A change that undo takes back. `merge` joins it to the last one."""
        now, is_held = time.monotonic(), QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        is_same_table = project.shown.tabs[self._mode].table is self._project.shown.tabs[self._mode].table
        merge = merge or (is_same_table and now - self._dragged_at < DRAG_SECONDS)
        self._dragged_at = now if is_held else 0.0
        self._move(history.recorded(self.history, self._project, project, merge), project)

    def propose(self, change: Callable[[Project], Project]) -> None:
        """As `record`, for a change that can replace a table: the user is asked if that is its only copy."""
        after = change(self._project)
        if would_lose(self._project, after, self._disk):
            self.loss_ahead.emit(lambda: self.record(change(self._project)))
        else:
            self.record(after)

    def undo(self) -> None:
        self._move(*history.undone(self.history, self._project))

    def redo(self) -> None:
        self._move(*history.redone(self.history, self._project))

    def require_writable(self) -> None:
        if self._is_read_only:
            raise UserError(
                tr("This work is open only to be read."), tr("Save a copy of the project to change it.")
            )

    @property
    def _mode(self) -> Mode:
        return self._project.shown.current

    def _move(self, steps: History, project: Project) -> None:
        self._histories[self._project.lesson is not None] = steps
        self.assign(project)
