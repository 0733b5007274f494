"""A session is a lesson in progress. It sets the window up for each step, and records the student's work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.document import coursework
from core.document.coursework import Coursework, LessonRecord, StepRecord
from core.document.project import TabState
from core.errors import UserError
from core.lessons.course import Attempt, Course, recorded
from core.lessons.tasks import solved
from gui.teaching.host import Host, HostTab, widget_of
from gui.teaching.watcher import Watcher


class Session(QObject):
    changed = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__(widget_of(host))
        self._host, self._document, self._worker = host, host.document, host.worker
        self.display = Display(host)
        self.course: Course | None = None
        self.index = 0
        self.to_do = ""
        self._attempts: dict[int, Attempt] = {}
        # A teacher who tries a draft leaves no answers in the project.
        self._trial: Coursework | None = None
        self.watcher = Watcher(host, lambda: self.attempt, partial(self._worker.is_busy, self))
        self.watcher.hinted.connect(self._hint)
        self.watcher.finished.connect(self._finish)
        # Another project may come while the first step is still being set up.
        for signal in (self._document.lesson_changed, self._document.replaced):
            signal.connect(self._end_if_left)
        self._document.changed.connect(self._end_if_closed)

    @property
    def attempt(self) -> Attempt | None:
        """This is the attempt at the current step, or None while the step is being set up."""
        return self._attempts.get(self.index)

    @property
    def is_trial(self) -> bool:
        return self._trial is not None

    @property
    def record(self) -> LessonRecord:
        return (self._trial or self._document.coursework).in_progress

    @property
    def step_record(self) -> StepRecord:
        assert self.course is not None
        return self.record.step(self.course.lesson.step_id(self.index))

    @property
    def is_last(self) -> bool:
        return self.course is not None and self.index == len(self.course.lesson.steps) - 1

    @property
    def can_go_on(self) -> bool:
        """Says whether the step is done, or is a challenge, which may be left undone."""
        attempt = self.attempt
        return bool(
            attempt
            and (self.step_record.is_done or (attempt.step.task.challenge and not attempt.wants_guess))
        )

    def start(
        self, course: Course, place: int = 0, is_trial: bool = False, skips_done_task: bool = False
    ) -> None:
        """Opens a step. With `skips_done_task`, one that lacks only its writing is not set again."""
        self._document.require_writable()
        self._begin(course, place, is_trial)
        self.go_to(self.index, skips_done_task)

    def resume(self) -> None:
        """Resumes the lesson that a project was saved in. Its tabs are already as they were left."""
        self._forget()
        project = self._document.project
        record = project.coursework.in_progress

        def work() -> tuple[int, Attempt]:
            course = recorded(record, project.tabs["linear"])
            place = min(max(0, record.place), len(course.lesson.steps) - 1)
            return place, Attempt(course, place)

        def show(found: tuple[int, Attempt]) -> None:
            place, attempt = found
            self._begin(attempt.course, place, False)
            self._attempts[place] = attempt
            attempt.guess = self.step_record.guess
            attempt.has_skipped_guess = self.step_record.has_work
            # The lesson may have lost the step that the tab was left in.
            is_same_step = [step.id for step in record.steps[record.place :][:1]] in ([], [attempt.id])
            before = attempt.exercise.before
            if project.shown.tabs[before.mode].table.names == before.table.names:
                self._show(attempt, None if is_same_step else before)
            else:  # it was left in another language, whose names the task does not know
                self.go_to(place, skips_done_task=True)

        self._submit(work, show)

    def _begin(self, course: Course, place: int, is_trial: bool) -> None:
        self._forget()
        self._trial = Coursework() if is_trial else None
        self.index = min(max(0, place), len(course.lesson.steps) - 1)
        self._note(partial(coursework.opened, blank=course.blank_record(self.index)))
        self.course = course

    def go_to(self, index: int, skips_done_task: bool = False) -> None:
        course = self.course
        assert course is not None
        self.index, self.to_do = index, ""
        self._cancel()
        self._note(partial(coursework.moved_to, place=index))

        def show(attempt: Attempt) -> None:
            self._attempts[index] = attempt
            is_done = self.step_record.is_done
            if skips_done_task or not is_done:
                attempt.guess = self.step_record.guess
            self._show(attempt, attempt.outcome.state if attempt.outcome else attempt.exercise.before)
            if skips_done_task and is_done:
                self.do_it()

        if self.attempt:
            show(self.attempt)
        else:
            self._submit(lambda: Attempt(course, index), show)
            self.changed.emit()

    def leave(self) -> None:
        self._document.leave_lesson()
        self._end()

    def choose(self, position: int) -> None:
        if (attempt := self.attempt) and attempt.wants_guess:
            attempt.choose(position)
            self._begin_task(attempt)

    def type_guess(self, text: str) -> None:
        if (attempt := self.attempt) and attempt.wants_guess:
            attempt.type_guess(text)
            self._begin_task(attempt)

    def _begin_task(self, attempt: Attempt) -> None:
        self._note(attempt.noted_in)
        # Whatever was tried before the guess is taken back.
        is_untouched = attempt.exercise.is_untouched(self.watcher.state_of(attempt))
        attempt.start_again()
        self._show(attempt, None if is_untouched else attempt.exercise.before)

    def write(self, text: str) -> None:
        if (attempt := self.attempt) and attempt.outcome:
            self._note(partial(coursework.wrote, step=attempt.id, prompt=attempt.outcome.prompt, text=text))

    def set_up_again(self) -> None:
        if attempt := self.attempt:
            self._cancel()
            self._show(attempt, attempt.exercise.before)

    def show_everything(self, everything: bool) -> None:
        self.display.shows_everything = everything
        if self.attempt:
            self.display.show(self.attempt)
        self.changed.emit()

    def do_it(self) -> None:
        attempt = self.attempt
        if attempt is None or attempt.outcome or attempt.step.task.challenge:
            return
        attempt.has_skipped_guess = True
        if attempt.task:
            self._note(partial(coursework.helped, step=attempt.id))
        exercise = attempt.exercise
        playback = self._document.tabs[exercise.mode].playback
        is_in_a_hurry = playback.is_playing
        if exercise.step.task.until == "improved" and exercise.is_untouched(self.watcher.state_of(attempt)):
            self.display.show(attempt)
            self.display.improve()  # so that its list is there to be explained

        def show(state: TabState) -> None:
            until = exercise.step.task.until
            is_worth_watching = until != "step" and (until != "trained" or exercise.needs_training)
            plays = bool(state.position) and is_worth_watching and not is_in_a_hurry
            self._show(attempt, replace(state, position=0) if plays else state)
            if plays:
                playback.train()

        self._submit(lambda: solved(exercise), show)

    def _note(self, change: Callable[[Coursework], Coursework]) -> None:
        if self._trial is None:
            self._document.change_coursework(change)
        else:
            self._trial = change(self._trial)

    def _submit(self, work: Callable[[], Any], done: Callable[[Any], None]) -> None:
        self._worker.submit(self, work, done, self._fail)

    def _cancel(self) -> None:
        self._worker.cancel(self)
        self.watcher.cancel()

    def _fail(self, error: UserError) -> None:
        self.leave()
        self._host.banner.refuse(error)

    def _show(self, attempt: Attempt, state: TabState | None) -> None:
        """Shows a step in this state. With no state, the tab stays as it is."""
        if state:
            self._document.show_lesson(state)
            attempt.start_again()
        self.display.show(attempt)
        self._hint("")
        self.watcher.look_now()

    def _finish(self, attempt: Attempt) -> None:
        self._note(attempt.noted_in)
        self._host.tab.hide_answers(not attempt.shows_best)
        self._hint("")

    def _hint(self, to_do: str) -> None:
        self.to_do = to_do
        self.changed.emit()

    def _end_if_left(self) -> None:
        if not self._document.is_in_lesson:
            self._end()

    def _end_if_closed(self) -> None:
        if self.course and not self.is_trial and self._document.coursework.open_lesson != self.course.id:
            self._end()

    def _forget(self) -> None:
        self._cancel()
        self.course, self._attempts = None, {}

    def _end(self) -> None:
        self._forget()
        self._trial = None
        self.display.restore()
        self.changed.emit()


class Display:
    """Arranges the plots and the rest of the window for a step."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.shows_everything = False
        self._used: set[HostTab] = set()

    def show(self, attempt: Attempt) -> None:
        host, tab, exercise = self._host, self._host.tab, attempt.exercise
        setup = exercise.setup
        self._used.add(tab)
        tab.hide_answers(not attempt.shows_best)
        # The rest of the window could give a guess away, so it waits until that is made.
        if not attempt.plots or (self.shows_everything and not attempt.wants_guess):
            host.show_everything()
        else:
            can_train = exercise.needs_training and not attempt.wants_guess
            host.show_only(attempt.plots, ["transport"] if can_train else [])
        if not attempt.plots:
            tab.show_view("fit")
        can_use_tool = setup.tool == "squares" or not attempt.wants_guess
        options = {
            "fit": setup.tool if can_use_tool else None,
            "cost": "log even" if setup.log_scale else "even",  # not shown
            "landscape": "contours",
        }
        for id in options.keys() & set(tab.shown_views):
            tab.view(id).choose_option(options[id] or "")

    def improve(self) -> None:
        if "models" not in self._host.tab.shown_views:
            self._host.tab.show_view("models")
        self._host.tab.view("models").set_option("improve")

    def restore(self) -> None:
        self.shows_everything = False
        for tab in self._used:
            tab.hide_answers(False)
        if self._used:
            self._host.show_everything()
        self._used = set()
