"""One tab's state. Panels ask it for changes and redraw when it signals; none keeps a copy."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from core.analysis.comparison import MOST_KEPT, comparable
from core.analysis.rate_guide import RateGuide, rate_guide
from core.document.opening import carried_over
from core.document.tab_state import TabState
from core.engine.descent import descend
from core.engine.model import Model
from core.engine.problem import Problem, prepare
from core.engine.run import Run, start_run
from core.engine.settings import Method, Mode, Spec
from core.engine.step import Step
from core.errors import UserError
from core.table import Floats, Table
from gui.state.edit_history import EditHistory
from gui.state.prepared import Prepared, get_ready, warmed_up
from gui.state.worker import A_FRAME, A_MOMENT, Worker

# The file or the pasted text that a table was read from, if it can be read again.
Source = Path | str | None
QUICK_ROWS = 100_000


def _new_run(problem: Problem, method: Method, to_the_end: bool) -> Run:
    run = start_run(problem, method)
    if to_the_end:
        descend(run)
    return run


class Workspace(QObject):
    """When several signals fire for one change, they fire in the order given here."""

    interrupted = Signal()  # the run is about to be replaced by one that does not continue it
    table_changed = Signal()
    settings_changed = Signal()
    problem_changed = Signal()
    run_changed = Signal()  # the run, or the runs kept beside it
    step_changed = Signal()
    typed_changed = Signal()
    selection_changed = Signal()
    pointed_at = Signal(object)  # parameters to preview, or None
    # Runs kept by hand cannot stay on the plots: how many, and what to call to go back to them.
    runs_put_away = Signal(int, object)

    def __init__(self, mode: Mode, worker: Worker, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.mode: Mode = mode
        self.worker = worker
        self.table = Table("", ())
        self.source: Source = None
        self.spec = Spec(mode=mode)
        self.method = Method()
        self.threshold = 0.5
        self.typed: dict[str, str] = {}
        self.selected_row: int | None = None
        self.edits = EditHistory()
        # These three are None together: while they are being worked out, or if there is an `error`.
        self.prepared: Prepared | None = None
        self.run: Run | None = None
        self.guide: RateGuide | None = None
        self.error: UserError | None = None
        self.kept: tuple[Run, ...] = ()
        self.raced: tuple[Run, ...] = ()  # kept runs that one click would make again
        self.position = 0  # a step number
        self._arriving: TabState | None = None
        self._is_building_to_the_end = False

    @property
    def is_building(self) -> bool:
        return self.worker.is_busy((self, "build"))

    @property
    def is_surveying(self) -> bool:
        """Whether the landscape is being worked out."""
        return self.worker.is_busy((self, "landscape"))

    @property
    def index(self) -> int:
        assert self.run is not None
        return self.run.index_at(self.position)

    @property
    def step(self) -> Step:
        assert self.run is not None
        return self.run.steps[self.index]

    @property
    def model(self) -> Model | None:
        return None if self.run is None else self.run.problem.model(self.step.theta)

    @property
    def runs(self) -> list[Run]:
        """The kept runs and the current one, each once."""
        return [] if self.run is None else list(dict.fromkeys([*self.kept, self.run]))

    @property
    def longest(self) -> Run:
        """The run whose steps make the timeline."""
        return max(self.runs, key=lambda run: run.last.number)

    @property
    def has_ended(self) -> bool:
        """Whether the step on show is the last of a finished run."""
        return self.run is not None and self.run.status is not None and self.position >= self.run.last.number

    @property
    def follows_edits(self) -> bool:
        """A finished fit follows the data, so that an outlier can be seen to pull it."""
        return self._is_building_to_the_end if self.is_building else self.has_ended

    @property
    def can_keep(self) -> bool:
        return self.run is not None and len(self.run.steps) > 1 and self.run not in self.kept

    def state(self) -> TabState:
        if self._arriving is not None:
            return self._arriving
        run = None if self.is_building else self.run
        return TabState(
            self.table,
            self.spec,
            self.method,
            run,
            self.position,
            self.kept,
            self.threshold,
            dict(self.typed),
        )

    def load(
        self,
        state: TabState,
        source: Source = None,
        edits: EditHistory | None = None,
        patience: float = A_FRAME,
    ) -> None:
        """Replaces everything in the tab."""
        self.source, self.edits, self.selected_row = source, edits or EditHistory(), None
        self.threshold, self.typed, self.kept = state.threshold, dict(state.typed), state.kept
        self.method = state.method
        self._start_over(state.table, state.spec, patience=patience, arriving=state)

    def change_spec(self, **changes: Any) -> None:
        self.apply(replace(self.spec, **changes), replace(self.method, start=None))

    def apply(self, spec: Spec, method: Method, patience: float = A_FRAME) -> None:
        """A new run from the start, with these settings."""
        self.keep_only(tuple(run for run in self.kept if comparable(run.problem.spec, spec)))
        self.method = method
        self._start_over(self.table, spec, patience=patience)

    def change_method(self, **changes: Any) -> None:
        """Part-way through a run, the new method takes over from the step on show."""
        method, run = replace(self.method, **changes), self.run
        if method == self.method:
            return
        if run is None or not self.index or self.has_ended or {"init", "start"} & changes.keys():
            self.apply(self.spec, method)
            return
        self.method, index = method, self.index
        self._build(lambda _: run.branch(index, method), self.step.number)
        self.settings_changed.emit()

    def start_at(self, theta: Floats, patience: float = A_FRAME) -> None:
        self.apply(self.spec, replace(self.method, start=tuple(theta.tolist())), patience)

    def reset(self) -> None:
        self.apply(self.spec, self.method)

    def edit(self, change: Callable[[Table], Table], merge: bool = False, fitted: Run | None = None) -> None:
        """`merge` makes this edit and the last one a single step to undo, as in a drag."""
        table = change(self.table)
        if not merge:
            self.edits.record(self.table, self.spec)
        spec = carried_over(self.spec, self.mode, self.table, table, self.error is None)
        self._edited(table, spec, fitted if spec == self.spec else None)

    def edit_when_fitted(self, change: Callable[[Table], Table], merge: bool) -> None:
        """For a point on its way: the old table stays on show until the new one's fit is ready, so that
        nothing blinks. The edit is dropped if another change comes first.
        """
        table, spec, method, to_the_end = change(self.table), self.spec, self.method, self.follows_edits

        def work() -> Run:
            return _new_run(warmed_up(prepare(table, spec)), method, to_the_end)

        def done(run: Run) -> None:
            self.edit(lambda _: table, merge, run)

        self.worker.submit((self, "build"), work, done, lambda _: self.edit(lambda _: table, merge))
        self._is_building_to_the_end = to_the_end

    def undo(self) -> None:
        if earlier := self.edits.undo(self.table, self.spec):
            self._edited(*earlier)

    def redo(self) -> None:
        if later := self.edits.redo(self.table, self.spec):
            self._edited(*later)

    def move_to(self, position: int) -> None:
        self.position = position
        self.step_changed.emit()

    def continue_with(self, run: Run) -> None:
        """Takes a copy of the current run that is about to be extended."""
        self.run = run
        self.run_changed.emit()

    def keep(self) -> None:
        if self.run is not None and self.can_keep:
            self.keep_only((*self.kept, self.run)[-MOST_KEPT:])
            self.set_kept(self.kept)

    def keep_only(self, runs: tuple[Run, ...]) -> None:
        """Before a change that the others cannot outlast."""
        if lost := set(self.kept) - {*runs, *self.raced}:
            self.runs_put_away.emit(len(lost), partial(self._go_back_to, self.state(), self.edits))
        self.kept = runs

    def _go_back_to(self, state: TabState, edits: EditHistory) -> None:
        if edits is not self.edits:
            raise UserError("Those runs belong to a table that is no longer open.")
        if state.table is not self.table:
            edits.record(self.table, self.spec)
        self.keep_only(state.kept)
        self.load(state, self.source, edits)

    def set_kept(self, runs: tuple[Run, ...]) -> None:
        self.kept = runs
        if self.run is not None:
            self.position = min(self.position, self.longest.last.number)
        self.run_changed.emit()
        self.step_changed.emit()

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self.step_changed.emit()

    def type_in(self, feature: str, text: str) -> None:
        self.typed[feature] = text
        self.typed_changed.emit()

    def select_row(self, row: int | None) -> None:
        if row != self.selected_row:
            self.selected_row = row
            self.selection_changed.emit()

    def _edited(self, table: Table, spec: Spec, fitted: Run | None = None) -> None:
        self.keep_only(())
        if table.rows != self.table.rows:
            self.selected_row = None
        if fitted is None:
            self._start_over(table, spec, to_the_end=self.follows_edits)
        else:
            state = replace(self.state(), table=table, run=fitted, position=None)
            self._start_over(table, spec, arriving=state)

    def _start_over(
        self,
        table: Table,
        spec: Spec,
        to_the_end: bool = False,
        patience: float = A_FRAME,
        arriving: TabState | None = None,
    ) -> None:
        self.interrupted.emit()
        is_new_table, had = table is not self.table, self.prepared
        saved = arriving.run if arriving else None
        if is_new_table or spec != self.spec or (saved and had and saved.problem is not had.problem):
            self.prepared = None
        self.raced = self.raced if self.kept else ()
        self.table, self.spec, self.error, self._arriving = table, spec, None, arriving
        if self.prepared is None:
            self.run = self.guide = None
        method = self.method

        def make_run(problem: Problem) -> Run:
            return saved or _new_run(problem, method, to_the_end)

        position = None if to_the_end else arriving.position if arriving and saved else 0
        if is_new_table:
            self.table_changed.emit()
        self._build(make_run, position, saved.problem if saved else None, patience)
        if self.is_building and self.prepared is None:
            self.position = 0
            self._announce(problem_is_new=True)

    def _build(
        self,
        make_run: Callable[[Problem], Run],
        position: int | None,
        problem: Problem | None = None,
        patience: float = A_FRAME,
    ) -> None:
        table, spec, had = self.table, self.spec, self.prepared
        self._is_building_to_the_end = position is None

        def work() -> tuple[Prepared, Run, RateGuide]:
            prepared = had or get_ready(problem or prepare(table, spec))
            run = make_run(prepared.problem)
            taking_over_at = run.steps[run.index_at(run.plan.first_step)]
            return prepared, run, rate_guide(prepared.problem, run.plan, taking_over_at.theta)

        def done(built: tuple[Prepared, Run, RateGuide]) -> None:
            self.prepared, self.run, self.guide = built
            self.position = self.run.last.number if position is None else position
            self._arriving = None
            self._announce(problem_is_new=self.prepared is not had)

        if had is None and table.rows > QUICK_ROWS:
            patience = 2 * A_MOMENT if problem else 0  # any longer would be waited out in vain
        self.worker.submit((self, "build"), work, done, self._refuse, patience=patience)

    def _refuse(self, error: UserError) -> None:
        self.interrupted.emit()
        self.prepared = self.run = self.guide = self._arriving = None
        self.error, self.position = error, 0
        self._announce(problem_is_new=True)

    def _announce(self, problem_is_new: bool) -> None:
        self.settings_changed.emit()
        if problem_is_new:
            self.problem_changed.emit()
        self.run_changed.emit()
        self.step_changed.emit()
