"""A lesson in progress: it sets the window up for each step and watches for the task to be done."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from core.document.tab_state import TabState
from core.errors import UserError
from core.lessons.attempt import Attempt
from core.lessons.checks import still_to_do
from core.lessons.schema import Lesson
from core.lessons.solving import solved
from core.lessons.staging import set_stage
from gui.shell.mode_tab import ModeTab
from gui.state.document import FIRST_SAMPLES, sample_state
from gui.teaching.looks import Looks

if TYPE_CHECKING:
    from gui.shell.main_window import MainWindow

# A value that is only passed on the way, in typing or on a slider, must not finish a task.
REST_MS = 200
PATIENCE = 0.05


class Session(QObject):
    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.lesson: Lesson | None = None
        self.index = 0
        self.to_do = ""
        self._attempts: dict[int, Attempt] = {}
        # Empty until the first step is ready, when the student's own work is set aside.
        self._own_looks: dict[ModeTab, Looks] = {}
        self._rest = QTimer(self, interval=REST_MS, singleShot=True)
        self._rest.timeout.connect(self._check)
        for tab in window.tabs.values():
            for signal in (tab.workspace.step_changed, tab.workspace.typed_changed):
                signal.connect(self._check_soon)
            tab.views.tabs.currentChanged.connect(self._check_soon)
        window.mode_tabs.currentChanged.connect(self._check_soon)
        self._document.brought_back.connect(self._end)

    @property
    def attempt(self) -> Attempt | None:
        """None while the step is being set up."""
        return self._attempts.get(self.index)

    @property
    def is_last(self) -> bool:
        return self.lesson is not None and self.index == len(self.lesson.steps) - 1

    def start(self, lesson: Lesson) -> None:
        self.lesson, self._attempts = lesson, {}
        self._go_to(0)

    def back(self) -> None:
        self._go_to(self.index - 1)

    def forward(self) -> None:
        if not self.is_last:
            self._go_to(self.index + 1)
            return
        self.leave()
        self._window.banner.say(
            "Lesson finished, and your own work is back.",
            "Your guesses are in the project: save it, or export its report, to hand them in.",
            "good",
        )

    def leave(self) -> None:
        if self._own_looks:
            self._document.bring_back()
        else:
            self._end()

    def guess(self, text: str) -> None:
        if (attempt := self.attempt) and attempt.wants_guess:
            attempt.make_guess(text)
            self._record(attempt)
            self._check()

    def set_up_again(self) -> None:
        if attempt := self.attempt:
            self._window.worker.cancel(self)
            self._show(attempt, attempt.stage.before)

    def do_it(self) -> None:
        if not (attempt := self.attempt):
            return
        attempt.skip_guess()
        stage = attempt.stage

        def show(state: TabState) -> None:
            has_new_run = (stage.goal.spec, stage.goal.method) != (stage.before.spec, stage.before.method)
            is_worth_watching = stage.step.task.until != "step" and (has_new_run or not stage.setup.trained)
            plays = bool(state.position) and is_worth_watching
            self._show(attempt, replace(state, position=0) if plays else state, stage.step.task.change.view)
            if plays:
                self._window.tab.playback.train()

        self._submit(lambda: solved(stage), show)

    def _go_to(self, index: int) -> None:
        lesson = self.lesson
        assert lesson is not None
        self.index, self.to_do = index, ""
        self._window.worker.cancel(self)

        def show(attempt: Attempt) -> None:
            self._attempts[index] = attempt
            if attempt.outcome:
                self._show(attempt, attempt.outcome.state, attempt.stage.step.task.change.view)
            else:
                self._show(attempt, attempt.stage.before)

        if self.attempt:
            show(self.attempt)
        else:
            self.changed.emit()
            # Starting a lesson has filled this frame already.
            self._submit(lambda: Attempt(set_stage(lesson, index)), show, PATIENCE if index else 0)

    def _submit(
        self, work: Callable[[], Any], done: Callable[[Any], None], patience: float = PATIENCE
    ) -> None:
        self._window.worker.submit(self, work, done, self._fail, patience=patience)

    def _fail(self, error: UserError) -> None:
        self.leave()
        self._window.banner.refuse(error)

    def _show(self, attempt: Attempt, state: TabState, view: str | None = None) -> None:
        window, setup = self._window, attempt.stage.setup
        for each in window.tabs.values():
            each.playback.pause()
        if is_first := not self._own_looks:
            self._own_looks = {tab: Looks.of(tab) for tab in window.tabs.values()}
            self._document.set_aside()
        for mode, tab in window.tabs.items():
            if mode == attempt.stage.mode:
                tab.workspace.raced = state.kept
                tab.workspace.load(state, patience=PATIENCE)
            elif is_first:
                # Left on show there, the student's own table would invite edits that cannot be kept.
                tab.workspace.load(sample_state(FIRST_SAMPLES[mode]))
        window.show_mode(attempt.stage.mode)
        looks = Looks.for_step(setup)
        replace(looks, view=view or looks.view).show_in(window.tab)
        window.show_data(setup.data)
        if attempt.outcome:
            self._make_room()
        self.to_do = ""
        self._check_soon()
        self.changed.emit()

    def _check_soon(self) -> None:
        if self.attempt and not self.attempt.outcome:
            self._rest.start()

    def _check(self) -> None:
        attempt = self.attempt
        if attempt is None or attempt.outcome or attempt.wants_guess:
            return
        tab = self._window.tabs[attempt.stage.mode]
        is_held = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        if tab.playback.is_playing or tab.workspace.is_building or is_held:
            self._rest.start()
        elif tab is not self._window.tab:
            self.to_do = f"go back to the {attempt.stage.mode} tab"
        else:
            state = tab.workspace.state()
            self.to_do = still_to_do(attempt.stage, state, tab.views.title)
            if not self.to_do:
                attempt.finish(state)
                self._record(attempt)
                self._make_room()
        self.changed.emit()

    def _make_room(self) -> None:
        """What was opened for the task would hide the results that the explanation speaks of."""
        self._window.show_data(None)
        self._window.tab.training.show_more(False)

    def _record(self, attempt: Attempt) -> None:
        assert self.lesson is not None
        self._document.record_answer(attempt.record(self.lesson.title, self.index))

    def _end(self) -> None:
        self._window.worker.cancel(self)
        self.lesson, self._attempts = None, {}
        for tab, looks in self._own_looks.items():
            looks.show_in(tab)
        self._own_looks = {}
        self._window.show_data(None)
        self.changed.emit()
