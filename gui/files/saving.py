"""Saving the project, noticing when its file changes, and asking before work is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from core.document.project import Project
from core.document.unsaved import Disk, is_unsaved
from core.files.project import SUFFIX, Fingerprint, fingerprint, save_project
from core.words import tr
from gui.files.file_dialogs import ask_to_save
from gui.files.questions import Answer, Button, ask, commit_typing
from gui.panels.banner import Banner
from gui.state.document import Document
from gui.state.preferences import Preferences

Then = Callable[[], object]


class Saving(QObject):
    # The user wants the version that is on disk, in place of the one on show.
    reload_asked = Signal(object)

    def __init__(self, window: QWidget, document: Document, banner: Banner, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._document, self._banner, self._preferences = window, document, banner, preferences
        # Of the project's file: as this window left it, and as it was last found.
        self._written: Fingerprint = None
        self._found: Fingerprint = None
        # The work as it was when the user let it go. Closing can be put off, and later work is asked about.
        self._given_up: Project | None = None
        self._close_soon = QTimer(self, interval=50, singleShot=True)
        self._close_soon.timeout.connect(window.close)
        document.worker.refused.connect(self._stay_open)
        document.loss_ahead.connect(self.ask_before_losing)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self._check_on_return)

    def save(self, then: Then | None = None) -> None:
        path = self._document.path
        if path is None or self._document.is_read_only:
            self.save_as(then)
            return
        self.check_file()
        if self._found in (self._written, None):
            self.save_to(path, then)
            return
        question = tr(
            "{name} has been changed by another window or program. Which version do you want?", name=path.name
        )
        answers: list[Answer] = [
            (Button.Save, tr("Both: save mine as…"), self._banner.guarding(lambda: self.save_as(then))),
            (Button.Yes, tr("Mine: replace the file"), partial(self.save_to, path, then)),
            (Button.Open, tr("The file’s: discard mine"), partial(self.reload_asked.emit, path)),
        ]
        ask(self._window, tr("The file has changed"), question, answers)

    def save_as(self, then: Then | None = None) -> None:
        document = self._document
        commit_typing(self._window)
        own_table = document.project.tabs[document.project.current].table
        stem = document.coursework.file_stem or Path(document.path or own_table.name).stem
        if path := ask_to_save(self._window, tr("Save the project"), self._preferences.folder, stem, SUFFIX):
            if document.is_read_only and document.path:
                from core.files.atomic import refuse_to_overwrite

                refuse_to_overwrite(path, document.path)
            self.save_to(path, then)

    def save_to(self, path: Path, then: Then | None = None) -> None:
        document = self._document
        commit_typing(self._window)
        document.pause()
        project, session = document.project, document.session

        def work() -> Fingerprint:
            save_project(project, path)
            return fingerprint(path)

        def done(written: Fingerprint) -> None:
            self._preferences.remember(path)
            if self._found != self._written:
                self._banner.dismiss()  # it said that the work was not saved
            self._banner.say(tr("Saved."), tr("All of your work is in {name}.", name=path.name), "good")
            if document.session is session:  # or other work has been opened meanwhile
                self.note_file(written)
                document.mark_saved(project, path)
                if then:
                    self.unless_work_is_lost(then)

        document.worker.submit(path, work, done, label=tr("Saving {name}", name=path.name))

    def note_file(self, written: Fingerprint) -> None:
        self._written = self._found = written

    def take_over(self, other: "Saving") -> None:
        """The work of a window that is about to close, and what it knew of the file."""
        commit_typing(other._window)
        self._written, self._found = other._written, other._found
        self._document.take_over(other._document)

    def check_file(self) -> None:
        """Work whose file has gone, or holds something else, is unsaved again."""
        document, path = self._document, self._document.path
        if path is None or document.is_read_only or document.worker.is_busy(path):
            return
        was, self._found = self._found, fingerprint(path)
        if self._found in (was, self._written):
            return
        document.mark_file_lost()
        save_as = tr("Save mine as…"), self._banner.guarding(self.save_as)
        if self._found is None:
            headline = tr("{name} has been moved or deleted.", name=path.name)
            offers = [(tr("Save it again"), self._banner.guarding(self.save)), save_as]
        else:
            headline = tr("{name} has been changed by another window or program.", name=path.name)
            offers = [save_as, (tr("Open the file and discard mine"), partial(self.reload_asked.emit, path))]
        self._banner.say(headline, tr("Your version is still here, but it is not saved."), "warning", offers)

    def _check_on_return(self) -> None:
        if self._window.isActiveWindow():
            self.check_file()

    def has_unsaved_work(self) -> bool:
        commit_typing(self._window)
        self.check_file()
        return self._document.is_unsaved

    def unless_work_is_lost(self, then: Then) -> None:
        """Goes on at once if nothing is unsaved, and otherwise asks."""
        if self.has_unsaved_work():
            self.ask_before_losing(then)
        else:
            then()

    def ask_before_losing(self, then: Then, keep: Then | None = None) -> None:
        """`keep` goes on in another way, which takes the work along."""
        answers: list[Answer] = [
            (Button.Save, tr("Save"), self._banner.guarding(lambda: self.save(then))),
            (Button.Discard, tr("Don’t save"), then),
        ]
        question = tr("There is unsaved work. Save it first?")
        if keep:
            question = tr(
                "There is unsaved work. The new table starts a new project, with no notes or lesson answers. "
                "Do you want to save first, or put the table in this project?"
            )
            answers.append((None, tr("Put it in this project"), keep))
        ask(self._window, tr("Unsaved work"), question, answers)

    def may_close(self) -> bool:
        """If it may not yet, the window is closed again when it may."""
        if self._document.worker.is_writing:
            self._banner.say(tr("One moment."), tr("The window closes when the file is written."), "good")
            self._close_soon.start()
            return False
        is_given_up = self._given_up and not is_unsaved(self._document.project, Disk(self._given_up))
        if is_given_up or not self.has_unsaved_work():
            return True
        self.ask_before_losing(self.give_up)
        return False

    def give_up(self) -> None:
        """Closes the window without asking."""
        commit_typing(self._window)
        self._document.pause()
        self._given_up = self._document.project
        self._window.close()

    def _stay_open(self) -> None:
        """A file that could not be written must be heard of."""
        self._close_soon.stop()
        self._given_up = None
