"""The document alone owns the user's work: the project, the lesson being written, and their files."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication

from core.document import history
from core.document.coursework import Coursework
from core.document.history import History
from core.document.opening import in_lesson, out_of_lesson, sample_project
from core.document.project import Project, TabState
from core.document.unsaved import NOTHING, Disk, Work, is_unsaved, relies_on, would_lose
from core.errors import UserError
from core.files.project import Fingerprint, fingerprint
from core.model.settings import MODES, Mode
from core.table import Table
from core.words import tr
from gui.state.tab_model import TabModel
from gui.state.worker import Worker
from gui.state.workspace import Workspace

if TYPE_CHECKING:  # the code of lessons is not loaded at start-up
    from core.lessons.draft import Draft

# Changes of one kind are a single step to undo while the mouse is held and they follow this closely.
DRAG_SECONDS = 1.5


@dataclass(frozen=True)
class WatchedFile:
    """This is a file that holds some of the work, so that the work is unsaved again without it."""

    path: Path
    content: "Project | Table | Draft"
    # These are its fingerprints as this window left it, and as it was last found.
    written: Fingerprint
    found: Fingerprint

    @property
    def is_gone(self) -> bool:
        return self.found is None

    @property
    def is_overwritten(self) -> bool:
        return not self.is_gone and self.found != self.written


class Document(QObject):
    """Nothing else assigns the user's work, and everything else follows these signals."""

    changed = Signal()  # after each change that may bear on the title, undo or the recovery copy
    mode_changed = Signal(str)
    lesson_changed = Signal()  # a lesson has been entered or left
    replaced = Signal()  # by another project, with other notes and answers
    draft_replaced = Signal()  # by another lesson to write, or by none
    file_lost = Signal(object)  # a WatchedFile that the work relied on is gone or overwritten
    # A change would lose work. Whoever can ask the user calls the argument if it is to go ahead.
    loss_ahead = Signal(object)

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = worker
        self._project = sample_project()
        self._draft: Draft | None = None
        self.disk = Disk()
        # Save writes the project to this file.
        self.path: Path | None = None
        self._files: dict[Path, WatchedFile] = {}
        # This token changes when other work takes this work's place. Late results check it.
        self.session = object()
        self._own_history = self._lesson_history = History()
        self._dragged_at = 0.0
        self.tabs = {mode: TabModel.around(Workspace(mode, worker, self)) for mode in MODES}
        for tab in self.tabs.values():
            tab.workspace.setParent(self)
            tab.playback.changed.connect(self.changed)
            tab.workspace.build_when_wanted()

    # What it holds.

    @property
    def project(self) -> Project:
        return self._project

    @property
    def draft(self) -> "Draft | None":
        """Gives the lesson that is being written. It is in no project, since it holds the answers."""
        return self._draft

    @property
    def history(self) -> History:
        return self._lesson_history if self.is_in_lesson else self._own_history

    @property
    def mode(self) -> Mode:
        return self._project.shown.current

    @property
    def workspace(self) -> Workspace:
        return self.tabs[self.mode].workspace

    @property
    def notes(self) -> str:
        return self._project.notes

    @property
    def coursework(self) -> Coursework:
        return self._project.coursework

    @property
    def is_in_lesson(self) -> bool:
        return self._project.lesson is not None

    @property
    def is_read_only(self) -> bool:
        return self.disk.is_read_only

    @property
    def title(self) -> str:
        name = self.path.name if self.path else self.workspace.table.name
        return tr("{name} (read-only)", name=name) if self.is_read_only else name

    @property
    def unsaved(self) -> Work:
        """Gives the parts of the work that differ from what is on disk."""
        parts = Work.NONE
        if is_unsaved(self._project, self.disk):
            parts |= Work.PROJECT
        if self._draft and self._draft.is_unsaved:
            parts |= Work.DRAFT
        return parts

    @property
    def is_unsaved(self) -> bool:
        return bool(self.unsaved)

    # Changes.

    def assign(self, project: Project, quietly: bool = False) -> None:
        """Makes a change that undo passes by. A frame of playback is assigned `quietly`."""
        old, self._project = self._project, project
        for tab in self.tabs.values():
            tab.workspace.follow_owner()
        if project.shown.current != old.shown.current:
            self.mode_changed.emit(self.mode)
        if (project.lesson is None) != (old.lesson is None):
            self.lesson_changed.emit()
        if not quietly:
            self.changed.emit()

    def record(self, project: Project, merge: bool = False) -> None:
        """Makes a change that undo takes back. `merge` joins it to the last one."""
        now, is_held = time.monotonic(), QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        is_same_table = project.shown.tabs[self.mode].table is self._project.shown.tabs[self.mode].table
        merge = merge or (is_same_table and now - self._dragged_at < DRAG_SECONDS)
        self._dragged_at = now if is_held else 0.0
        self._move(history.recorded(self.history, self._project, project, merge), project)

    def propose(self, change: Callable[[Project], Project]) -> None:
        """Records a change that can replace a table, and asks the user first if that is its only copy."""
        self.check_files()
        after = change(self._project)
        if would_lose(self._project, after, self.disk):
            self.loss_ahead.emit(lambda: self.record(change(self._project)))
        else:
            self.record(after)

    def undo(self) -> None:
        self._move(*history.undone(self.history, self._project))

    def redo(self) -> None:
        self._move(*history.redone(self.history, self._project))

    def _move(self, steps: History, project: Project) -> None:
        if self.is_in_lesson:
            self._lesson_history = steps
        else:
            self._own_history = steps
        self.assign(project)

    def require_writable(self) -> None:
        if self.is_read_only:
            raise UserError(
                tr("This work is read-only."), tr("To make changes, first save a copy of the project.")
            )

    def show_mode(self, mode: Mode) -> None:
        if mode != self.mode:
            self.assign(self._project.showing({}, mode))

    def write_notes(self, notes: str) -> None:
        """Changes the notes. On read-only work too they are unsaved work, which is saved as a copy."""
        if notes != self.notes:
            self.assign(replace(self._project, notes=notes))

    def change_coursework(self, change: Callable[[Coursework], Coursework]) -> None:
        self.require_writable()
        self.assign(replace(self._project, coursework=change(self.coursework)))

    def write_draft(self, draft: "Draft") -> None:
        self._draft = draft
        self.changed.emit()

    def show_lesson(self, state: TabState) -> None:
        """Puts a lesson's step in front. The student's own tabs and their undo wait untouched."""
        self.require_writable()
        self.pause()
        self._lesson_history = History()
        self.assign(in_lesson(self._project, state))

    def leave_lesson(self) -> None:
        self._lesson_history = History()
        self.assign(out_of_lesson(self._project))

    def pause(self) -> None:
        for tab in self.tabs.values():
            tab.playback.pause()

    # Other work in the place of this. Whoever calls these has asked the user about what would be lost.

    def start(self, project: Project, is_handed_out: bool = False) -> None:
        """Starts a project that has no file. Nothing of the earlier project comes along, even by undo.

        What a teacher has handed out can be had again, so it is not unsaved until it is changed.
        """
        self._start(project, Disk(project) if is_handed_out else Disk())

    def restore(self, project: Project) -> None:
        """Starts a recovered project, all of which is unsaved."""
        self._start(project, Disk(NOTHING))

    def open(self, project: Project, path: Path, found: Fingerprint, read_only: bool = False) -> None:
        """Starts the project that has been read from this file."""
        self._start(project, Disk(project, is_read_only=read_only), WatchedFile(path, project, found, found))

    def _start(self, project: Project, disk: Disk, file: WatchedFile | None = None) -> None:
        self.disk, self.path, self.session = disk, file.path if file else None, object()
        self._stop_watching(Project, Table)
        if file:
            self._files[file.path] = file
        self._own_history = self._lesson_history = History()
        was_in_lesson = self.is_in_lesson
        self.assign(project)
        self.replaced.emit()
        if was_in_lesson and self.is_in_lesson:
            self.lesson_changed.emit()

    def start_draft(self, draft: "Draft | None", found: Fingerprint = None) -> None:
        """Starts another lesson to write, or none. `found` is the fingerprint of its file, if it has one."""
        if self._draft:
            self._stop_watching(type(self._draft))
        self._draft = draft
        if draft and draft.path:
            self._watch(draft.path, draft, found)
        self.draft_replaced.emit()
        self.changed.emit()

    def take_table(self, project: Project, can_undo: bool) -> None:
        """Goes on with another table, which Save must not put over the project's own without asking."""
        self.leave_lesson()
        self.path, self.session, notes = None, object(), self.notes
        if can_undo:
            self.record(project)
        else:
            self._move(History(), project)
        if notes != self.notes:
            self.replaced.emit()

    def take_over(self, other: "Document") -> None:
        """Takes all of another window's work, with its undo and what it knows of the files."""
        other.pause()
        self._start(other.project, other.disk)
        self._draft, self.path, self._files = other.draft, other.path, dict(other._files)
        self._own_history, self._lesson_history = other._own_history, other._lesson_history
        self.changed.emit()

    # The files that hold the work.

    @property
    def paths(self) -> list[Path]:
        """Lists every file that the work was read from or saved to. No export may replace one."""
        sources = (state.origin.source for state in self._project.tabs.values())
        return [*self._files, *(source for source in sources if isinstance(source, Path))]

    def is_overwritten(self, path: Path) -> bool:
        """Says whether another window or program has changed this file since it was saved or opened here."""
        return path in self._files and self._files[path].is_overwritten

    def mark_saved(self, project: Project, path: Path, written: Fingerprint) -> None:
        self.path, self.disk = path, Disk(project, self.disk.tables)
        self._stop_watching(Project)
        self._watch(path, project, written)
        self.changed.emit()

    def mark_table_saved(self, table: Table, path: Path, written: Fingerprint) -> None:
        self.disk = self.disk.with_table(path, table)
        self._watch(path, table, written)
        self.changed.emit()

    def mark_draft_saved(self, saved: "Draft", written: Fingerprint) -> None:
        assert self._draft is not None and saved.path is not None
        self._stop_watching(type(saved))
        self._watch(saved.path, saved, written)
        self.write_draft(self._draft.after_saving(saved))

    def check_files(self) -> None:
        """Counts work as unsaved again if its file has gone, or holds something else."""
        for path, known in list(self._files.items()):
            is_only_read = self.is_read_only and isinstance(known.content, Project)
            if is_only_read or self.worker.is_busy(path):
                continue
            self._files[path] = file = replace(known, found=fingerprint(path))
            if file.found not in (known.found, known.written):
                self._lose(file)

    def _lose(self, file: WatchedFile) -> None:
        is_needed = True
        if isinstance(file.content, Project):
            self.disk = replace(self.disk, project=NOTHING)
        elif isinstance(file.content, Table):
            self.disk = self.disk.with_table(file.path, None)
            is_needed = relies_on(self._project, file.content, self.disk)
        elif self._draft:
            self._draft = replace(self._draft, saved=None)
        self.changed.emit()
        if is_needed:
            self.file_lost.emit(file)

    def _watch(self, path: Path, content: "Project | Table | Draft", written: Fingerprint) -> None:
        self._files[path] = WatchedFile(path, content, written, written)

    def _stop_watching(self, *kinds: type) -> None:
        self._files = {
            path: file for path, file in self._files.items() if not isinstance(file.content, kinds)
        }
