"""Opens a table, a project or a lesson. If that fails, the window keeps what it had."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from core.data.read.reader import read_table, read_text
from core.document import opening
from core.document.project import Project, Source, other_mode
from core.document.runs import built
from core.document.sharing import shared
from core.document.unsaved import Disk, Work, has_own_choices, holds_own_work, would_lose
from core.errors import UserError
from core.files.project import Fingerprint, fingerprint, is_project, load_project
from core.lessons.library import SUFFIX as LESSON_SUFFIX
from core.table import ReadOptions, Table
from core.words import tr
from gui.files.dialogs import ask_to_open, openable
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.panels.reading import ReadingDialog
from gui.state.document import Document
from gui.state.preferences import Preferences
from gui.widgets.notice import Offer


@dataclass(frozen=True)
class _NewTable:
    project: Project
    # This says why the table makes no model, if it does not.
    error: UserError | None = None


@dataclass(frozen=True)
class _SavedProject:
    project: Project
    fingerprint: Fingerprint


def _read(source: Path | str, options: ReadOptions) -> Table:
    if isinstance(source, Path):
        return read_table(source, options)
    return read_text(source, tr("Pasted cells"), options)


def _new_table(table: Table, source: Source) -> _NewTable:
    project = opening.table_project(table, source)
    try:
        return _NewTable(project.showing({project.current: built(project.tabs[project.current])}))
    except UserError as error:
        return _NewTable(project, error.with_traceback(None))


def _saved_project(path: Path) -> _SavedProject:
    found = fingerprint(path)  # first, so that a change during the reading is noticed later
    return _SavedProject(opening.with_both_tabs(load_project(path)), found)


class Opening:
    def __init__(
        self, window: QWidget, document: Document, banner: Banner, saving: Saving, preferences: Preferences
    ) -> None:
        self._window, self._document, self._banner = window, document, banner
        self._saving, self._preferences = saving, preferences
        # Lessons are above this layer, and say here how one is opened.
        self.open_lesson: Callable[[Path], None] | None = None
        # This is the last hand-out that was opened, from which the next student can start.
        self.handed_out: Project | None = None
        saving.reload_asked.connect(self._reload)

    def ask_for_file(self) -> None:
        title = tr("Open a table, a project or a lesson")
        if path := ask_to_open(self._window, title, self._preferences.folder, openable()):
            self.open_file(path)

    def open_file(self, path: Path, read_only: bool = False) -> None:
        if self.open_lesson and path.suffix.lower() == LESSON_SUFFIX:
            self._document.worker.cancel("open")
            self._preferences.remember(path)
            self.open_lesson(path)
            return

        def work() -> _SavedProject | _NewTable:
            return _saved_project(path) if is_project(path) else _new_table(read_table(path), path)

        def done(result: _SavedProject | _NewTable) -> None:
            if not read_only:
                self._preferences.remember(path)
            if isinstance(result, _NewTable):
                self._offer(result, path, self._start)
            else:
                self._banner.dismiss()
                self._saving.unless_work_is_lost(partial(self._show_saved, result, path, read_only))

        def failed(error: UserError) -> None:
            may_be_text = (
                path.suffix.lower() in (".csv", ".tsv", ".txt") and path.is_file() and path.stat().st_size
            )
            self._banner.refuse(error, [self._other_reading(path)] if may_be_text else [])

        label = tr("Opening {name}", name=path.name)
        self._document.worker.submit("open", work, done, failed, label=label)

    def _show_saved(self, saved: _SavedProject, path: Path, read_only: bool = False) -> None:
        if path == self._document.path and saved.fingerprint != fingerprint(path):
            self._reload(path, read_only)  # the answer to the question was to save over this very file
            return
        if (work := saved.project.coursework).is_hand_out:
            self.handed_out = replace(saved.project, coursework=replace(work, is_hand_out=False))
            self._document.start(self.handed_out, is_handed_out=True)
            return
        project = opening.out_of_lesson(saved.project) if read_only else saved.project
        self._document.open(project, path, saved.fingerprint, read_only)

    def _reload(self, path: Path, read_only: bool = False) -> None:
        self._banner.dismiss()
        label = tr("Opening {name}", name=path.name)
        show = partial(self._show_saved, path=path, read_only=read_only)
        self._document.worker.submit("open", partial(_saved_project, path), show, label=label)

    def paste_table(self) -> None:
        text = QGuiApplication.clipboard().text()
        if not text.strip():
            raise UserError(tr("There are no cells to paste."), tr("Copy some from a spreadsheet first."))
        self.open_table(lambda: _read(text, ReadOptions()), text)

    def open_sample(self, name: str) -> None:
        self._document.worker.submit(
            "open", partial(opening.sample_project, name), self._start, label=tr("Opening the sample")
        )

    def new_table(self) -> None:
        self._start(opening.empty_project(self._document.mode))

    def new_project(self) -> None:
        """Clears all the work, so that the next student finds the app as it starts."""

        def clear() -> None:
            self._document.start_draft(None)
            self._document.start(opening.sample_project())

        self._document.worker.cancel("open")
        self._banner.dismiss()
        self._saving.unless_work_is_lost(clear, Work.ALL)

    def send_to_other_tab(self) -> None:
        mode = self._document.mode
        self._document.propose(lambda project: shared(project, mode).showing({}, other_mode(mode)))

    def show_reading(self, source: Source = None) -> None:
        """Shows how the current table was read, or how to read a file that could not be opened."""
        workspace = self._document.workspace
        table, origin = (None, source) if source else (workspace.table, workspace.source)
        then = self._start if source else self._read_again
        dialog = ReadingDialog(
            self._window, self._document.worker, table, partial(_read, origin) if origin else None
        )
        dialog.chosen.connect(lambda chosen: self.open_table(lambda: chosen, origin, then))
        dialog.open()

    def _read_again(self, new: Project) -> None:
        self._banner.dismiss()
        self._document.propose(lambda project: opening.read_again(project, new))

    def _other_reading(self, source: Source) -> Offer:
        return tr("Choose how to read it…"), partial(self.show_reading, source)

    def open_table(
        self, read: Callable[[], Table], source: Source = None, then: Callable[[Project], None] | None = None
    ) -> None:
        self._document.worker.submit(
            "open",
            lambda: _new_table(read(), source),
            lambda new: self._offer(new, source, then or self._start),
            label=tr("Reading the table"),
        )

    def _offer(self, new: _NewTable, source: Source, then: Callable[[Project], None]) -> None:
        if new.error is None:
            then(new.project)
        else:
            anyway = tr("Open it anyway"), partial(then, new.project)
            self._banner.refuse(new.error, [anyway, self._other_reading(source)])

    def _start(self, new: Project) -> None:
        """Takes a new table, in a new project if the old one has a file or anybody's words in it."""
        document = self._document
        document.worker.cancel("open")
        self._banner.dismiss()
        is_unsaved = self._saving.has_unsaved_work()
        old, disk = document.project, document.disk
        if document.is_read_only:
            self._saving.unless_work_is_lost(partial(document.start, new))
        elif disk.project is None and not old.is_personal:
            self._join(new)
        elif is_unsaved:
            self._saving.ask_before_losing(partial(document.start, new), keep=partial(self._join, new))
        else:
            document.start(new)
            self._offer_to_bring(old, new)

    def _offer_to_bring(self, old: Project, new: Project) -> None:
        document, session = self._document, self._document.session
        behind = old.tabs[other := other_mode(new.current)]
        would_stay = opening.joined(old, new, Disk()).tabs[other] is behind and holds_own_work(behind, Disk())

        def bring() -> None:
            if document.session is session:
                self._take(lambda now: opening.joined(old, now, Disk()))

        if old.is_personal or would_stay:
            self._banner.say(
                tr("This is a new project."),
                tr("Any notes, lesson answers or work in the other tab stayed in the previous project."),
                offers=[(tr("Copy them into this project"), bring)],
            )

    def _join(self, new: Project) -> None:
        document, other = self._document, other_mode(new.current)
        behind = document.project.tabs[other]
        self._take(lambda now: opening.joined(now, new, document.disk))
        is_a_table = new.tabs[other].table is new.tabs[new.current].table
        has_arrived = document.workspace.origin is new.tabs[new.current].origin
        if is_a_table and has_arrived and document.project.tabs[other].table is behind.table:
            detail = tr("Your work on {name} is still in the other tab.", name=behind.table.name)
            self._banner.say(tr("Opened."), detail, "good")

    def _take(self, change: Callable[[Project], Project]) -> None:
        """Takes the new table. Settings that it replaces are not asked about: undo brings them back."""
        document, old = self._document, self._document.project
        after = change(old)
        if would_lose(old, after, document.disk):
            self._saving.ask_before_losing(
                lambda: document.take_table(change(document.project), can_undo=False)
            )
        else:
            document.take_table(after, can_undo=has_own_choices(old.tabs[after.current]))
