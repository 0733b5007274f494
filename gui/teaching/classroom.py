"""Lists the lessons, starts and resumes them, and hands the work in."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from core.document.coursework import LessonRecord
from core.document.opening import sample_project
from core.errors import UserError
from core.lessons.assignment import for_next_student, lessons_left, next_lesson, unwritten
from core.lessons.course import Course, built_in, from_file, on_own_table, recorded
from core.lessons.library import SUFFIX, built_in_lessons, numbered_titles
from core.lessons.mistakes import Mistakes
from core.words import tr, trc, trn
from gui.files.dialogs import Answer, Button, ask, ask_to_open, commit_typing, kind_of_file
from gui.state.document import Document
from gui.teaching.hand_in import HandInDialog
from gui.teaching.host import Host, widget_of
from gui.teaching.panel import LessonPanel
from gui.teaching.parts import Side
from gui.teaching.session import Session
from gui.theme import theme
from gui.widgets.controls import button, relabel, tick
from gui.widgets.dialog import Dialog
from gui.widgets.layout import row
from gui.widgets.text import Caption, Text
from gui.widgets.text_dialog import TextDialog
from gui.widgets.text_table import TextTable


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
        self._confirmed: object = None

    def take(self, id: str, afresh: bool = False, own_table: bool = False) -> None:
        """Starts a lesson from where it was left, or from its first step if it is finished."""
        self._document.require_writable()
        commit_typing(widget_of(self._host))
        self._once_sure_who(partial(self._take, id, afresh, own_table))

    def _take(self, id: str, afresh: bool, own_table: bool) -> None:
        record, own = self._document.coursework.lesson(id), self._document.project.tabs["linear"]

        def work() -> Course:
            if own_table:
                return on_own_table(built_in(id), own)
            if record and (record.source or not (afresh or record.is_done)):
                return recorded(record, own)
            return built_in(id)

        self._prepare(work, afresh or own_table)

    def _once_sure_who(self, then: Callable[[], object]) -> None:
        """After a hand-in, asks whether the same student is still here. Another gets a new project."""
        document, work = self._document, self._document.coursework
        visit = document.session, work.handed_in
        if not work.people or document.is_read_only or visit == self._confirmed:
            then()
            return

        def go_on() -> None:
            self._confirmed = visit
            then()

        def start_again() -> None:
            given = self._host.opening.handed_out
            base = given if given and given.coursework.assigned == work.assigned else sample_project()
            document.start(
                replace(base, coursework=for_next_student(work)), is_handed_out=bool(work.assigned)
            )
            self.list.hide()
            then()

        question = tr("The answers here belong to {names}. Is that you?", names=work.names)
        other = partial(self._host.saving.unless_work_is_lost, start_again)
        answers: list[Answer] = [
            (Button.No, tr("No, start my own work"), other),
            (Button.Yes, tr("Yes, continue"), go_on),
        ]
        ask(widget_of(self._host), tr("Who is working?"), question, answers)

    def ask_for_file(self) -> None:
        if path := ask_for_lesson(self._host):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        """Starts the lesson in a file. The window stays as it is unless the whole lesson can be played."""
        self._once_sure_who(partial(self._prepare, partial(from_file, path), False))

    def _prepare(self, work: Callable[[], Course], afresh: bool) -> None:
        def start(course: Course) -> None:
            record = self._document.coursework.lesson(course.id)
            self._host.banner.dismiss()
            self.session.start(course, 0 if afresh or record is None or record.is_done else record.place)
            self.panel.focus()

        self._host.worker.submit(self, work, start, self._refuse, label=tr("Opening the lesson"))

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
    def list(self) -> "LessonList":
        guarded = self._host.banner.guarding
        return LessonList(
            widget_of(self._host),
            self._document,
            lambda id, afresh, own_table: guarded(partial(self.take, id, afresh, own_table))(),
            guarded(self.hand_in),
        )

    def go_on(self) -> None:
        session = self.session
        assert session.course is not None
        if not session.is_last:
            session.go_to(session.index + 1)
        elif after := next_lesson(session.course.id, self._document.coursework):
            self.take(after)
        else:
            was_trial = session.is_trial
            session.leave()
            if not was_trial:
                self._host.banner.say(
                    tr("The lesson is finished. You are back in your own work."),
                    offers=[(tr("Hand in…"), self._host.banner.guarding(self.hand_in))],
                )

    def hand_in(self) -> None:
        self._document.require_writable()
        commit_typing(widget_of(self._host))
        self.list.hide()
        HandInDialog(self._host, self._go_to_step).open()

    def _go_to_step(self, record: LessonRecord, place: int) -> None:
        self._host.banner.dismiss()
        own = self._document.project.tabs["linear"]
        start = partial(self.session.start, place=place, skips_done_task=True)
        self._host.worker.submit(self, partial(recorded, record, own), start, self._refuse)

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
        """Answers a presenter's clicker. Going forwards, it does the task first and then turns the page."""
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


def _progress(record: LessonRecord | None) -> list[str]:
    if record is None or not record.has_work:
        return ["", "", ""]
    place = tr("Step {number} of {steps}", number=record.place + 1, steps=len(record.steps))
    has_passed = any(step.is_challenge and step.is_done for step in record.steps)
    left = len(unwritten(record))
    return [
        tr("✓ Done") if record.is_done else place,
        tr("✓ Passed") if has_passed else "",
        trn("{count} answer to write", "{count} answers to write", left) if left else "",
    ]


class LessonList(Dialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        take: Callable[[str, bool, bool], object],
        hand_in: Callable[[], object],
    ) -> None:
        """The list calls `take` as `Classroom.take` is called."""
        super().__init__(parent, tr("Lessons"))
        self._document, self._take = document, take
        self._ids: list[str] = []
        self.table = TextTable(tr("Lessons"), tr("Choose a lesson."))
        self.table.horizontalHeader().setStretchLastSection(True)
        self.start = button(
            trc("lesson", "Start"),
            tr("Start this lesson, or continue from where you stopped."),
            self._open,
            "primary",
        )
        self.again = button(
            tr("Start again"),
            tr("Go to the lesson's first step. The guesses that you made the first time are kept."),
            lambda: self._open(True),
        )
        self.own = button(
            tr("Use my table"),
            tr("Do this lesson with the table that is in the linear regression tab."),
            lambda: self._open(own_table=True),
        )
        self.student = Caption(role="muted", elides=True)
        self.left = Text(role="strong")
        self.all = tick(
            tr("Show all the lessons"),
            tr("Also show the lessons that your teacher has not asked you to do."),
            lambda _: self.show_lessons(),
        )
        self.hand_in = button(
            tr("Hand in…"), tr("Save your work under your name, for your teacher."), hand_in
        )
        self.lay_out(
            self.left,
            (self.table, 1),
            row(self.start, self.again, self.own, None, self.all),
            row(self.student, None, self.hand_in, self.close_button()),
        )
        self.table.activated.connect(lambda: self._open())
        self.table.selectionModel().currentChanged.connect(self._show_choices)
        document.changed.connect(self._follow_work)

    def show_lessons(self) -> None:
        self._fill()
        work = self._document.coursework
        undone = [id for id in self._ids if not ((record := work.lesson(id)) and record.is_done)]
        wanted = work.open_lesson or [*(each.id for each in lessons_left(work)), *undone, ""][0]
        self.table.selectRow(self._ids.index(wanted) if wanted in self._ids else 0)
        self._show_choices()
        self.take_size(720, 490)
        self.show()
        self.activateWindow()
        self.table.setFocus()

    def _follow_work(self) -> None:
        if self.isVisible():
            self._fill()

    def _fill(self) -> None:
        work = self._document.coursework
        titles = numbered_titles()
        titles |= {record.id: str(record.title) for record in work.lessons if record.source}
        assigned = {id: titles[id] for id in work.assigned if id in titles}
        if assigned:
            others = {
                id: title for id, title in titles.items() if id not in assigned and self.all.isChecked()
            }
            titles = {id: f"★ {title}" for id, title in assigned.items()} | others
        self._ids = list(titles)
        lines = [[title, *_progress(work.lesson(id))] for id, title in titles.items()]
        self.table.fill([tr("Lesson"), tr("Progress"), tr("Challenge"), tr("Writing")], lines, wordy=range(4))
        for place, width in enumerate((320, 110, 100)):
            self.table.setColumnWidth(place, theme.pixels(width))
        self.table.verticalHeader().setDefaultSectionSize(theme.pixels(24))
        self.student.setText(work.names)
        self.all.setVisible(bool(assigned))
        summary = tr(
            "★ Number of lessons from your teacher: {set}. Not finished: {left}.",
            set=len(assigned),
            left=len(lessons_left(work)),
        )
        self.left.show_text(summary if assigned else "")

    @property
    def _chosen(self) -> str:
        return self._ids[max(0, self.table.currentIndex().row())]

    def _show_choices(self) -> None:
        record, entry = self._document.coursework.lesson(self._chosen), built_in_lessons().get(self._chosen)
        can_resume = bool(record and record.place and not record.is_done)
        relabel(self.start, tr("Continue") if can_resume else trc("lesson", "Start"))
        self.again.setVisible(can_resume)
        self.own.setVisible(bool(entry and entry.suits_own_table))

    def _open(self, afresh: bool = False, own_table: bool = False) -> None:
        self.hide()
        self._take(self._chosen, afresh, own_table)
