"""Plays, pauses and steps a run. The worker extends the run as fast as it can, and a timer reveals it."""

import math
import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.analysis.coach.verdicts import Fix
from core.analysis.races import Race, race
from core.data.editing import exclude_rows
from core.document.changes import with_race
from core.errors import UserError
from core.training.descend import descend
from core.training.run import Run
from core.words import tr
from gui.state.workspace import Workspace

WATCH_SECONDS = 3.5
SECONDS_PER_STEP = 0.35
# Time is spread evenly over log(1 + step / this), which gives most of it to the early steps.
EARLY_STEPS = 4


def level_of(step: int) -> float:
    """Gives where a step lies on the scale that playback crosses at an even pace."""
    return math.log1p(step / EARLY_STEPS)


def step_at(run: Run, level: float) -> int:
    """Gives the number of the last recorded step up to that level."""
    return run.steps[run.index_at(EARLY_STEPS * math.expm1(level) + 1e-6)].number


class Playback(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.is_playing = False
        self.full_speed = False
        self._extending: Run | None = None
        self._level = self._ticked = 0.0
        self._timer = QTimer(self, interval=22, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        workspace.interrupted.connect(self._stop)

    def toggle(self) -> None:
        if self.is_playing:
            self.pause()
        else:
            self.train()

    def train(self) -> None:
        workspace = self._workspace
        if self.is_playing or workspace.error:
            return
        if not workspace.is_building and self.is_over:
            workspace.move_to(0)
        self.is_playing, self._ticked = True, time.perf_counter()
        self._level = 0.0
        self._timer.start()
        self.changed.emit()
        self._tick()

    def pause(self) -> None:
        if self.is_playing:
            self._stop()
            self._workspace.show_at_rest()

    def go_to(self, index: int) -> None:
        """Stops, and goes to a place on the timeline."""
        self._stop()
        if self._workspace.run is not None:
            steps = self._workspace.longest.steps
            self._workspace.move_to(steps[max(0, min(index, len(steps) - 1))].number)
            self.changed.emit()

    def step(self) -> None:
        workspace = self._workspace
        self.pause()
        run = workspace.run
        if run is None or workspace.is_building or self.is_over:
            return
        index = workspace.index
        is_recorded = index + 1 < len(run.steps) and run.steps[index + 1].number == workspace.step.number + 1
        # Going on from here with the method of that time would drop the one that has taken over since.
        is_taken_over = run.plan_at(workspace.step.number).method != run.plan.method
        if is_recorded or is_taken_over or workspace.has_ended or (run in workspace.kept and run.status):
            self.go_to(workspace.longest.index_at(workspace.position) + 1)
            return
        copy = run.branch(index)

        def show(_: None) -> None:
            if workspace.run is run:
                workspace.move_to(copy.last.number, copy)
                self.changed.emit()

        workspace.worker.submit((self, "descend"), lambda: descend(copy, one_step=True), show)

    def set_full_speed(self, full_speed: bool) -> None:
        self.full_speed = full_speed
        self.changed.emit()

    def apply_fix(self, fix: Fix) -> None:
        workspace = self._workspace
        if fix.threshold is not None:
            workspace.set_threshold(fix.threshold)
            return
        table = exclude_rows(workspace.table, fix.exclude, True) if fix.exclude else None
        workspace.apply(fix.spec, fix.method, table)
        self.train()

    def race(self, kind: Race) -> None:
        workspace, run = self._workspace, self._workspace.run
        if run is None:
            return
        self.pause()

        def replay(runs: list[Run]) -> None:
            workspace.change(lambda state: with_race(state, runs))
            self.train()

        workspace.worker.submit((self, "race"), lambda: race(kind, run), replay, label=tr("Running the race"))

    @property
    def is_over(self) -> bool:
        workspace = self._workspace
        return workspace.has_ended and workspace.position >= workspace.longest.last.number

    def _stop(self) -> None:
        for slot in ("descend", "race"):
            self._workspace.worker.cancel((self, slot))
        self._extending = None
        self._timer.stop()
        if self.is_playing:
            self.is_playing = False
            self.changed.emit()

    def _extend(self, run: Run) -> None:
        # A cancelled job may still add a step to its run, so each job gets a copy of its own.
        self._extending = copy = run.branch(len(run.steps) - 1)
        self._workspace.worker.submit((self, "descend"), lambda: descend(copy), failed=self._fail)
        self._workspace.move_to(self._workspace.position, copy)

    def _fail(self, error: UserError) -> None:
        self.pause()
        self._workspace.worker.refuse(error)

    def _tick(self) -> None:
        workspace, now = self._workspace, time.perf_counter()
        elapsed, self._ticked = min(now - self._ticked, 0.25), now
        if workspace.run is None or workspace.is_building:
            return
        if workspace.run.status is None and workspace.run is not self._extending:
            if workspace.position > workspace.run.last.number:  # a kept run had led the timeline there
                workspace.move_to(workspace.run.last.number)
            self._extend(workspace.run)
            if not self.is_playing:
                return
        # Kept runs wait for the current one, so that all are shown at the same step.
        has_ended = workspace.run.status is not None
        longest = workspace.longest if has_ended else workspace.run
        position = end = longest.last.number
        if not self.full_speed and end:
            whole = level_of(end)
            level = max(self._level, level_of(workspace.position))
            self._level = min(whole, level + whole * elapsed / min(WATCH_SECONDS, SECONDS_PER_STEP * end))
            position = step_at(longest, self._level)
        if has_ended and max(position, workspace.position) >= end:
            self._stop()  # first, so that the last step is shown at rest
            if position <= workspace.position:
                workspace.show_at_rest()
        if position > workspace.position:
            workspace.worker.make_way()
            workspace.move_to(position)
