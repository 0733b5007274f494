"""Starting, resuming and finishing lessons, and handing the work in."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QInputDialog, QWidget

from core.document.coursework import named
from core.errors import UserError
from core.lessons.course import Course, built_in, from_source, on_own_table, recorded
from core.lessons.library import SUFFIX, following
from core.lessons.mistakes import Mistakes
from core.lessons.reading import read_source
from core.words import tr
from gui.files.dialogs import ask_to_open, commit_typing, kind_of_file
from gui.teaching.host import Host, widget_of
from gui.teaching.side import Side
from gui.teaching.taking.lesson_list import LessonList
from gui.teaching.taking.panel import LessonPanel
from gui.teaching.taking.session import Session
from gui.widgets.text_dialog import TextDialog


def ask_for_lesson(host: Host) -> Path | None:
    kinds = kind_of_file(tr("Lessons"), f"*{SUFFIX}")
    return ask_to_open(widget_of(host), tr("Open a lesson"), host.preferences.folder, kinds)


class Classroom(QObject):
    def __init__(self, host: Host, side: Side) -> None:
        super().__init__(widget_of(host))
        self._host, self._side, self._document = host, side, host.document
        self.session = Session(host)
        self.panel = LessonPanel(self.session, host.document, host.banner.guarding(self.go_on))
        self.session.changed.connect(self._refresh)
        host.document.replaced.connect(partial(host.worker.cancel, self))
        host.clicker = self._click

    def take(self, id: str, afresh: bool = False, own_table: bool = False) -> None:
        """From where it was left, unless it is finished."""
        self._document.require_writable()
        commit_typing(widget_of(self._host))
        record, own = self._document.coursework.lesson(id), self._document.project.tabs["linear"]

        def work() -> Course:
            if own_table:
                return on_own_table(built_in(id), own)
            if record and (record.source or not (afresh or record.is_done)):
                return recorded(record, own)
            return built_in(id)

        self._prepare(work, afresh or own_table)

    def ask_for_file(self) -> None:
        if path := ask_for_lesson(self._host):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        """The window stays as it is unless the whole lesson can be played."""
        self._prepare(lambda: from_source(read_source(path), path.name), False)

    def _prepare(self, work: Callable[[], Course], afresh: bool) -> None:
        def start(course: Course) -> None:
            record = self._document.coursework.lesson(course.id)
            self._host.banner.dismiss()
            self.session.start(course, 0 if afresh or record is None or record.is_done else record.place)
            self.panel.focus()

        def done(course: Course) -> None:
            self._host.banner.guarding(partial(start, course))()

        self._host.worker.submit(self, work, done, self._refuse, label=tr("Opening the lesson"))

    def _refuse(self, error: UserError) -> None:
        if isinstance(error, Mistakes):
            show = partial(self.mistakes.show_text, error.advice)
            self._host.banner.refuse(UserError(error.headline), [(tr("Show the mistakes"), show)])
            show()
        else:
            self._host.banner.refuse(error)

    @cached_property
    def mistakes(self) -> TextDialog:
        return TextDialog(
            widget_of(self._host), tr("Mistakes in the lesson"), tr("Correct them, and open the file again.")
        )

    @cached_property
    def list(self) -> LessonList:
        guarded = self._host.banner.guarding
        return LessonList(
            widget_of(self._host),
            self._document,
            lambda id, afresh, own_table: guarded(partial(self.take, id, afresh, own_table))(),
            guarded(self.hand_in),
            guarded(partial(self.ask_name, lambda: None)),
        )

    def show_list(self) -> None:
        self.list.show_lessons()

    def go_on(self) -> None:
        session = self.session
        assert session.course is not None
        if not session.is_last:
            session.go_to(session.index + 1)
        elif after := following(session.course.id):
            self.take(after.id)
        else:
            was_trial = session.is_trial
            session.leave()
            if not was_trial:
                self._host.banner.say(
                    tr("The lesson is finished, and your own work is back."),
                    offers=[(tr("Hand in…"), self._host.banner.guarding(self.hand_in))],
                )

    def hand_in(self) -> None:
        self._document.require_writable()
        if self._document.coursework.student:
            self._host.saving.save_as()
        else:
            self.ask_name(self._host.saving.save_as)

    def ask_name(self, then: Callable[[], object]) -> None:
        dialog = QInputDialog(widget_of(self._host))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(tr("Your name"))
        dialog.setLabelText(tr("Type your name. It is saved with your work, and names the file."))
        dialog.setTextValue(self._document.coursework.student)

        def accept(name: str) -> None:
            if name.strip():
                self._document.change_coursework(partial(named, student=name))
                then()

        dialog.textValueSelected.connect(lambda name: self._host.banner.guarding(partial(accept, name))())
        dialog.open()

    def swap_focus(self) -> None:
        tab, focused = self._host.tab, widget_of(self._host).focusWidget()
        if self.session.course and not (focused and self.panel.isAncestorOf(focused)):
            self.panel.focus()
            return
        inside = tab.view(tab.shown_views[0]).findChildren(QWidget)
        reachable = [
            each for each in inside if each.isVisible() and each.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        if reachable:
            max(reachable, key=lambda each: each.width() * each.height()).setFocus()

    def _click(self, direction: int) -> bool:
        """Forwards, a clicker does the task and then turns the page."""
        session, attempt = self.session, self.session.attempt
        if session.course is None:
            return False
        if direction < 0:
            session.go_to(max(0, session.index - 1))
        elif attempt and (attempt.outcome or (attempt.step.task.challenge and not attempt.wants_guess)):
            self.go_on()
        elif attempt and attempt.step.task.challenge:
            attempt.has_skipped_guess = True
            session.set_up_again()
        else:
            session.do_it()
        return True

    def _refresh(self) -> None:
        if self.session.course:
            self._side.open(self.panel)
        else:
            self._side.shut(self.panel)
        self.panel.refresh()
