"""Watches the window during a step, to update the numbers beside the words and to see the task done."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent

from core.document.project import TabState
from core.lessons.course import Attempt, Outcome
from core.words import tr
from gui.teaching.host import Host, widget_of

# A value that is only passed on the way, in typing or on a slider, must not finish a task.
REST_MS = 200
READING_MS = 40


class Watcher(QObject):
    read = Signal(object)  # the watched facts, as titles and values
    hinted = Signal(str)  # what is still to do
    finished = Signal(object)  # the Attempt, which now has its outcome

    def __init__(
        self, host: Host, attempt: Callable[[], Attempt | None], is_busy: Callable[[], bool]
    ) -> None:
        super().__init__(widget_of(host))
        self._document, self._worker = host.document, host.worker
        self._attempt, self._is_busy = attempt, is_busy
        self._is_mouse_held = False
        widget_of(host).winId()  # This makes the handle, which is given every mouse event of the window.
        widget_of(host).windowHandle().installEventFilter(self)
        self._rest = QTimer(self, interval=REST_MS, singleShot=True)
        self._rest.timeout.connect(self._check)
        self._reading = QTimer(self, interval=READING_MS, singleShot=True)
        self._reading.timeout.connect(self._read)
        for tab in self._document.tabs.values():
            workspace = tab.workspace
            for signal in (workspace.step_changed, workspace.typed_changed, workspace.settings_changed):
                signal.connect(self._follow_change)
        self._document.mode_changed.connect(self._follow_change)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Qt's own record of the buttons stays pressed for ever if a dialog takes the release.
        if isinstance(event, QMouseEvent):
            self._is_mouse_held = event.buttons() != Qt.MouseButton.NoButton
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.WindowBlocked):
            self._is_mouse_held = False
        return False

    def look_now(self) -> None:
        self._read()
        self._check_soon()

    def cancel(self) -> None:
        for slot in (self._rest, self._reading):
            self._worker.cancel(slot)

    def state_of(self, attempt: Attempt) -> TabState:
        return self._document.tabs[attempt.exercise.mode].workspace.state()

    def _follow_change(self) -> None:
        if attempt := self._attempt():
            attempt.follow(self.state_of(attempt))
            self._check_soon()
            if not self._reading.isActive():
                self._reading.start()

    def _read(self) -> None:
        if attempt := self._attempt():
            state = self.state_of(attempt)
            self._worker.submit(self._reading, lambda: attempt.readings(state), self.read.emit)

    def _check_soon(self) -> None:
        if (attempt := self._attempt()) and not attempt.outcome:
            self._rest.start()

    def _check(self) -> None:
        attempt = self._attempt()
        if attempt is None or attempt.outcome or attempt.wants_guess:
            return
        tab = self._document.tabs[attempt.exercise.mode]
        if tab.playback.is_playing or tab.workspace.is_building or self._is_mouse_held or self._is_busy():
            self._rest.start()
            return
        if self._document.mode != attempt.exercise.mode:
            self.hinted.emit(tr("Go back to the other tab."))
            return
        state = tab.workspace.state()

        def judge() -> str | Outcome:
            left = attempt.still_to_do(state)
            return left or attempt.outcome_of(state if attempt.task else attempt.exercise.before)

        def show(verdict: str | Outcome) -> None:
            if tab.workspace.state() is not state:
                self._rest.start()
            elif isinstance(verdict, str):
                self.hinted.emit("" if attempt.exercise.is_untouched(state) else verdict)
            else:
                attempt.outcome = verdict
                self.finished.emit(attempt)

        self._worker.submit(self._rest, judge, show, lambda error: self.hinted.emit(str(error)))
