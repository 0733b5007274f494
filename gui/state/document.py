"""The user's work as the window has it: both tabs, and the file that it belongs to."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from core.document.coursework import Coursework
from core.document.history import History
from core.document.opening import in_lesson, out_of_lesson, sample_project
from core.document.project import Project
from core.document.tab_state import TabState
from core.document.unsaved import NOTHING, Disk, is_unsaved
from core.model.settings import MODES, Mode
from core.table import Table
from core.words import tr
from gui.state.store import Store
from gui.state.tab_model import TabModel
from gui.state.worker import Worker
from gui.state.workspace import Workspace


class Document(Store):
    replaced = Signal()  # by another project, with other notes and answers

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(sample_project(), parent)
        self.worker = worker
        self._path: Path | None = None
        self._session = object()
        self.tabs = {mode: TabModel.around(Workspace(mode, worker, self)) for mode in MODES}
        for tab in self.tabs.values():
            tab.playback.changed.connect(self.changed)

    @property
    def mode(self) -> Mode:
        return self.project.shown.current

    @property
    def workspace(self) -> Workspace:
        return self.tabs[self.mode].workspace

    @property
    def notes(self) -> str:
        return self.project.notes

    @property
    def coursework(self) -> Coursework:
        return self.project.coursework

    @property
    def is_in_lesson(self) -> bool:
        return self.project.lesson is not None

    @property
    def path(self) -> Path | None:
        """The project's file."""
        return self._path

    @property
    def session(self) -> object:
        """Another object whenever other work has taken the place of this. What comes late checks it."""
        return self._session

    @property
    def title(self) -> str:
        name = self._path.name if self._path else self.workspace.table.name
        return tr("{name} (read-only)", name=name) if self.is_read_only else name

    @property
    def is_unsaved(self) -> bool:
        return not self.is_read_only and is_unsaved(self.project, self.disk)

    def show_mode(self, mode: Mode) -> None:
        if mode != self.mode:
            self.assign(self.project.showing({}, mode))

    def write_notes(self, notes: str) -> None:
        if notes != self.notes and not self.is_read_only:
            self.assign(replace(self.project, notes=notes))

    def change_coursework(self, change: Callable[[Coursework], Coursework]) -> None:
        if not self.is_read_only:
            self.assign(replace(self.project, coursework=change(self.coursework)))

    def show_lesson(self, state: TabState) -> None:
        """In front, in the tab of its mode. The student's own tabs and their undo wait untouched."""
        self.require_writable()
        self.pause()
        self._histories[1] = History()
        self.assign(in_lesson(self.project, state))

    def leave_lesson(self) -> None:
        self._histories[1] = History()
        self.assign(out_of_lesson(self.project))

    def start(
        self, project: Project, path: Path | None = None, disk: Disk | None = None, read_only: bool = False
    ) -> None:
        """No earlier work comes along, not even by undo. With a path, it is what that file holds."""
        self._path, self._is_read_only, self._session = path, read_only, object()
        self._disk = disk or Disk(project if path else None)
        self._histories = [History(), History()]
        was_in_lesson = self.is_in_lesson
        self.assign(project)
        self.replaced.emit()
        if was_in_lesson and self.is_in_lesson:
            self.lesson_changed.emit()

    def take_over(self, other: "Document") -> None:
        """All of another window's work, undo included."""
        other.pause()
        self.start(other.project, other.path, other.disk, other.is_read_only)
        self._histories = list(other._histories)
        self.changed.emit()

    def take_table(self, project: Project, can_undo: bool) -> None:
        """The same work with another table, which Save must not put over the project's own unasked."""
        self.leave_lesson()
        self._path, self._session, notes = None, object(), self.notes
        if can_undo:
            self.record(project)
        else:
            self._move(History(), project)
        if notes != self.notes:
            self.replaced.emit()

    def mark_saved(self, project: Project, path: Path) -> None:
        self._path, self._disk, self._is_read_only = path, replace(self.disk, project=project), False
        self.changed.emit()

    def mark_table_saved(self, table: Table, path: Path) -> None:
        self._disk = replace(self.disk, tables={**self.disk.tables, path: table})
        self.changed.emit()

    def mark_file_lost(self) -> None:
        """The project's file has been deleted, or holds something else."""
        self._disk = replace(self.disk, project=NOTHING)
        self.changed.emit()

    def pause(self) -> None:
        for tab in self.tabs.values():
            tab.playback.pause()
