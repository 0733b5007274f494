"""Saves each kind of work, and asks the user before any of it is lost."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from core.document.project import Project
from core.document.runs import caught_up
from core.document.unsaved import Disk, Work, is_unsaved
from core.errors import UserError
from core.files.atomic import refuse_to_overwrite, write_text
from core.files.project import SUFFIX, Fingerprint, fingerprint, is_hand_out, save_project
from core.lessons.library import SUFFIX as LESSON_SUFFIX
from core.table import Table
from core.words import tr, trc
from gui.files.dialogs import Answer, Button, ask, ask_to_save, commit_typing, is_asking
from gui.panels.banner import Banner
from gui.state.document import Document, WatchedFile
from gui.state.preferences import Preferences
from gui.widgets.notice import Offer

if TYPE_CHECKING:
    from core.lessons.draft import Draft

Then = Callable[[], object]


class Saving(QObject):
    """Saves the work. Each writer is imported when it is first used, which keeps start-up short."""

    # The user wants the version that is on disk, in place of the one on show.
    reload_asked = Signal(object)
    draft_saved = Signal(object)

    def __init__(self, window: QWidget, document: Document, banner: Banner, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._banner, self._preferences = window, document, banner, preferences
        # This is the work as it was when the user chose not to save it. Closing can be put off while a file
        # is written, and work done meanwhile is asked about.
        self._given_up: tuple[Project, Draft | None] | None = None
        # This is the headline of a message that the next save makes out of date.
        self._passing_headline = ""
        self._close_soon = QTimer(self, interval=50, singleShot=True)
        self._close_soon.timeout.connect(window.close)
        document.worker.refused.connect(self._stay_open)
        document.loss_ahead.connect(self.ask_before_losing)
        document.file_lost.connect(self._tell_of_lost_file)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self._check_on_return)

    # The project.

    def save(self, then: Then | None = None) -> None:
        document, path = self._document, self._document.path
        document.check_files()
        if path is None or document.is_read_only:
            self.save_as(then)
        elif document.is_overwritten(path):
            self._ask_which_version(path, then)
        else:
            self.save_to(path, then)

    def _ask_which_version(self, path: Path, then: Then | None) -> None:
        question = tr(
            "{name} has been changed by another window or program. Which version do you want?", name=path.name
        )
        answers: list[Answer] = [
            (Button.Save, tr("Keep both: save mine as…"), self._banner.guarding(partial(self.save_as, then))),
            (Button.Yes, tr("Keep mine: replace the file"), partial(self.save_to, path, then)),
            (Button.Open, tr("Use the file: lose my changes"), partial(self.reload_asked.emit, path)),
        ]
        ask(self._window, tr("The file has changed"), question, answers)

    def save_as(self, then: Then | None = None) -> None:
        document = self._document
        commit_typing(self._window)
        own_table = document.project.tabs[document.project.current].table
        if path := self.ask_where(
            document.coursework.file_stem or Path(document.path or own_table.name).stem
        ):
            self.save_to(path, then)

    def ask_where(self, stem: str) -> Path | None:
        """Asks where the project goes, and refuses a file that is somebody else's."""
        path = ask_to_save(self._window, tr("Save the project"), self._preferences.folder, stem, SUFFIX)
        if path and self._document.is_read_only:
            refuse_to_overwrite(path, self._document.path)
        if path and is_hand_out(path):
            raise UserError(
                tr("{name} is the file that your teacher handed out.", name=path.name),
                tr("Choose another name."),
            )
        return path

    def save_to(self, path: Path, then: Then | None = None) -> None:
        document = self._document
        commit_typing(self._window)
        document.pause()
        project, session = document.project, document.session

        def done(written: Fingerprint) -> None:
            self._preferences.remember(path)
            if Work.DRAFT in document.unsaved:
                self._say_until_saved(
                    tr("The project is saved in {name}.", name=path.name),
                    tr(
                        "The lesson that you are writing is not saved yet. It must be saved as a "
                        "separate file."
                    ),
                    [(tr("Save the lesson"), self._banner.guarding(self.save_draft))],
                )
            else:
                self._banner.say(tr("Saved."), tr("All of your work is in {name}.", name=path.name), "good")
            if document.session is session:  # or other work has been opened meanwhile
                document.mark_saved(project, path, written)
                if then:
                    then()

        # An edit that was just made has left a fit due, without which the file would hold no model.
        self._write(path, lambda: save_project(caught_up(project), path), done)

    # A table as CSV.

    def save_table(self, table: Table | None = None) -> None:
        """Saves this table, or else the one in front. It may replace the file that was opened."""
        from core.files.spreadsheets import write_table

        document = self._document
        commit_typing(self._window)
        saved, session = table or document.workspace.table, document.session
        stem = " ".join([Path(saved.name).stem, trc("file name", "table")])
        path = ask_to_save(self._window, tr("Save the table"), self._preferences.folder, stem, ".csv")
        if path is None:
            return

        def done(written: Fingerprint) -> None:
            where = tr("{name} is in {folder}.", name=path.name, folder=path.parent)
            self._banner.say(tr("Saved."), where, "good")
            if document.session is session:
                document.mark_table_saved(saved, path, written)

        self._write(path, partial(write_table, saved, path), done)

    # The lesson that is being written.

    def save_draft(self, then: Then | None = None) -> None:
        """Saves the lesson even if it has mistakes, so that it can be finished later."""
        commit_typing(self._window)
        if (draft := self._document.draft) is None:
            return
        folder = draft.path.parent if draft.path else self._preferences.folder
        if path := ask_to_save(self._window, tr("Save the lesson"), folder, draft.file_stem, LESSON_SUFFIX):
            self._write_draft(draft, draft.saved_as(path), then)

    def _write_draft(self, draft: "Draft", saved: "Draft", then: Then | None = None) -> None:
        """Writes `saved`, which is what `draft` becomes in its file."""
        from core.lessons.draft import source_of

        document, path = self._document, saved.path
        assert path is not None

        def keep_old_id() -> None:
            if saved.is_same_lesson(document.draft):
                self._write_draft(saved, saved.with_id(draft.lesson.id))

        def done(written: Fingerprint) -> None:
            if draft.is_renamed:
                self._say_until_saved(
                    tr("You changed the lesson's title, so {name} is saved as a new lesson.", name=path.name),
                    tr(
                        "Students’ answers to “{title}” will not count for the new lesson.",
                        title=draft.saved_title,
                    ),
                    [(tr("It is the same lesson"), keep_old_id)],
                    tone="calm",
                )
            else:
                self._banner.say(tr("The lesson and its data are in {name}.", name=path.name), tone="good")
            if draft.is_same_lesson(document.draft):  # or another has been started meanwhile
                document.mark_draft_saved(saved, written)
                self.draft_saved.emit(saved)
                if then:
                    then()

        self._write(path, lambda: write_text(source_of(saved.lesson), path), done)

    def _write(self, path: Path, write: Callable[[], object], done: Callable[[Fingerprint], None]) -> None:
        """Writes a file of the user's work on the worker, and hands `done` the file's fingerprint."""

        def work() -> Fingerprint:
            write()
            return fingerprint(path)

        def finish(written: Fingerprint) -> None:
            if self._passing_headline and self._passing_headline in self._banner.notice.message.text():
                self._banner.dismiss()
            done(written)

        self._document.worker.submit(path, work, finish, label=tr("Saving {name}", name=path.name))

    # A file that has gone, or holds something else.

    def _check_on_return(self) -> None:
        if self._window.isActiveWindow():
            self._document.check_files()

    def _tell_of_lost_file(self, file: WatchedFile) -> None:
        name, guarded = file.path.name, self._banner.guarding
        if isinstance(file.content, Table):
            offers = [(tr("Save the table"), guarded(partial(self.save_table, file.content)))]
        elif not isinstance(file.content, Project):
            offers = [(tr("Save the lesson"), guarded(self.save_draft))]
        elif file.is_gone:
            offers = [(tr("Save it again"), guarded(self.save)), (tr("Save mine as…"), guarded(self.save_as))]
        else:
            reload = guarded(partial(self.reload_asked.emit, file.path))
            offers = [
                (tr("Save mine as…"), guarded(self.save_as)),
                (tr("Open the file and lose my version"), reload),
            ]
        if file.is_gone:
            headline = tr("{name} has been moved or deleted.", name=name)
        else:
            headline = tr("{name} has been changed by another window or program.", name=name)
        self._say_until_saved(headline, tr("Your version is still here, but it is not saved."), offers)

    def _say_until_saved(
        self, headline: str, detail: str, offers: Sequence[Offer], tone: str = "warning"
    ) -> None:
        """Shows a message that the next save takes away."""
        self._passing_headline = headline
        self._banner.say(headline, detail, tone, offers)

    # The question before work is lost.

    def has_unsaved_work(self, parts: Work = Work.PROJECT) -> bool:
        commit_typing(self._window)
        self._document.check_files()
        return bool(self._document.unsaved & parts)

    def unless_work_is_lost(self, then: Then, parts: Work = Work.PROJECT) -> None:
        """Calls `then`, which replaces these parts of the work, and asks first if any of them is unsaved."""
        if self.has_unsaved_work(parts):
            self.ask_before_losing(then, parts)
        else:
            then()

    def ask_before_losing(self, then: Then, parts: Work = Work.PROJECT, keep: Then | None = None) -> None:
        """Asks whether to save before `then`. `keep` goes on in another way, which takes the work along."""
        unsaved = self._document.unsaved & parts or Work.PROJECT
        save_first = partial(self._save_parts, unsaved, partial(self.unless_work_is_lost, then, parts))
        answers: list[Answer] = [
            (Button.Save, tr("Save"), save_first),
            (Button.Discard, tr("Don’t save"), then),
        ]
        if keep:
            question = tr(
                "There is unsaved work. The new table would start a new project, with no notes or lesson "
                "answers. Do you want to save first, or put the table in this project?"
            )
            answers.append((None, tr("Put it in this project"), keep))
        elif unsaved == Work.ALL:
            question = tr("The project and the lesson that you are writing are not saved. Save them first?")
        elif unsaved == Work.DRAFT:
            question = tr("The lesson that you are writing is not saved. Save it first?")
        elif self._document.is_read_only:
            question = tr(
                "Your notes on this work are not saved. Save a copy of the project with them first?"
            )
        else:
            question = tr("There is unsaved work. Save it first?")
        ask(self._window, tr("Unsaved work"), question, answers)

    def _save_parts(self, parts: Work, then: Then) -> None:
        """Saves each part in turn. `then` is called only if all of them are saved."""
        if Work.DRAFT in parts:
            then = self._banner.guarding(partial(self.save_draft, then))
        if Work.PROJECT in parts:
            then = self._banner.guarding(partial(self.save, then))
        then()

    # Closing.

    def may_close(self) -> bool:
        """Says whether the window may close now. If not, it is closed again as soon as it may."""
        if self._document.worker.is_writing:
            self._banner.say(
                tr("One moment."), tr("The window will close when the file has been saved."), "good"
            )
            self._close_soon.start()
            return False
        if self._given_up:
            (project, draft), self._given_up = self._given_up, None
            if self._document.draft == draft and not is_unsaved(self._document.project, Disk(project)):
                return True
        if not self.has_unsaved_work(Work.ALL):
            return True
        self.ask_before_losing(self.give_up, Work.ALL)
        return False

    def give_up(self) -> None:
        """Closes the window without asking."""
        commit_typing(self._window)
        self._document.pause()
        self._given_up = self._document.project, self._document.draft
        self._window.close()

    def wait_for_answer(self) -> None:
        """Returns once the window has closed, or the user or a failed save has kept it open."""
        worker = self._document.worker
        while self._window.isVisible() and (
            is_asking(self._window) or worker.is_writing or self._close_soon.isActive()
        ):
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def _stay_open(self) -> None:
        """Calls off closing, because the user must hear of a file that could not be written."""
        self._close_soon.stop()
        self._given_up = None

    def take_over(self, other: "Saving") -> None:
        """Takes the work of a window that is about to close."""
        commit_typing(other._window)
        self._document.take_over(other._document)
