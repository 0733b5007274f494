"""A workspace is one tab of the user's work, with the run that the worker has built for it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.rate_guide import RateGuide
from core.document import changes, sharing
from core.document.project import Origin, Project, Source, TabState, ViewState
from core.errors import UserError
from core.model.model import Model
from core.model.settings import Intervals, Method, Mode, Spec
from core.solvers.twin import Step
from core.table import Floats, Indices, Table
from core.training.run import Run
from core.views.training.moment import Moment
from gui.state.prepared import Prepared, Ready, get_ready
from gui.state.worker import FRAME_SECONDS, Worker

# The tab behind waits this long for changes to stop. With a larger table and no fit, it waits to be shown.
BEHIND_MS, BEHIND_CELLS = 300, 200_000


class Owner(Protocol):
    """This is what a workspace needs of the Document that holds it."""

    @property
    def project(self) -> Project: ...
    @property
    def is_read_only(self) -> bool: ...
    def assign(self, project: Project, quietly: bool = False) -> None: ...
    def record(self, project: Project, merge: bool = False) -> None: ...
    def propose(self, change: Callable[[Project], Project]) -> None: ...
    def require_writable(self) -> None: ...


class Workspace(QObject):
    """Cards read their tab here, ask for changes, and redraw when it signals. None of them keeps a copy.

    When several signals fire for one change, they fire in the order given here.
    """

    interrupted = Signal()  # the run has been replaced by one that does not continue it
    table_changed = Signal()
    settings_changed = Signal()
    problem_changed = Signal()
    run_changed = Signal()  # the run, or the runs kept beside it
    step_changed = Signal()
    typed_changed = Signal()
    selection_changed = Signal()
    looks_changed = Signal()
    pointed_at = Signal(object)  # parameters to preview, or None
    kept_settings_used = Signal(object)  # a kept run, whose table is older than the one on show

    def __init__(self, mode: Mode, worker: Worker, owner: Owner) -> None:
        super().__init__()
        self.mode: Mode = mode
        self.worker, self._owner = worker, owner
        self._state = owner.project.shown.tabs[mode]
        # None while it is being worked out, or if there is an `error`. Through a change of method the old
        # one stays, so that nothing blinks.
        self._ready: Ready | None = None
        self._announced: Prepared | None = None
        self._moment: Moment | None = None
        self.error: UserError | None = None
        self._is_waiting = True
        self._soon = QTimer(self, interval=BEHIND_MS, singleShot=True)
        self._soon.timeout.connect(self._build)

    # What the tab holds.

    def state(self) -> TabState:
        return self._state

    @property
    def table(self) -> Table:
        return self._state.table

    @property
    def origin(self) -> Origin:
        """Says where the table came from. Edits keep it, so a new origin means a new table."""
        return self._state.origin

    @property
    def source(self) -> Source:
        return self._state.origin.source

    @property
    def spec(self) -> Spec:
        return self._state.spec

    @property
    def method(self) -> Method:
        return self._state.method

    @property
    def threshold(self) -> float:
        return self._state.threshold

    @property
    def intervals(self) -> Intervals:
        return self._state.intervals

    @property
    def typed(self) -> Mapping[str, str]:
        return self._state.typed

    @property
    def looks(self) -> ViewState:
        return self._state.looks

    @property
    def selected_rows(self) -> tuple[int, ...]:
        return self._state.selected

    @property
    def selected_row(self) -> int | None:
        """Gives the selected row, if exactly one is selected."""
        return self.selected_rows[0] if len(self.selected_rows) == 1 else None

    @property
    def prepared(self) -> Prepared | None:
        return self._ready.prepared if self._ready else None

    @property
    def run(self) -> Run | None:
        return self._ready.run if self._ready else None

    @property
    def guide(self) -> RateGuide | None:
        return self._ready.guide if self._ready else None

    @property
    def is_in_front(self) -> bool:
        return self._owner.project.shown.current == self.mode

    @property
    def is_building(self) -> bool:
        return self._is_waiting or self.worker.is_busy((self, "build"))

    @property
    def is_building_landscape(self) -> bool:
        """Says whether the landscape is being worked out."""
        return self.worker.is_busy((self, "landscape"))

    @property
    def position(self) -> int:
        """Gives the timeline's step number. Kept runs can lead it past the end of the current run."""
        if self.run is None:
            return 0
        return self.run.last.number if self._state.position is None else self._state.position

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
    def moment(self) -> Moment | None:
        """Gives what the plots show. They share one, and with it the names of the runs."""
        if self.run is None:
            return None
        new = Moment(self.run, self.position, self.kept, self.threshold)
        facts = attrgetter("run", "position", "index", "kept", "threshold")
        if self._moment is None or facts(self._moment) != facts(new):
            self._moment = new
        return self._moment

    @property
    def is_trained(self) -> bool:
        """Says whether descent or the user has chosen the parameters on show."""
        if self.run is None:
            return False
        has_converged = self.run.status == "converged" and self.has_ended
        return self.step.number > 0 or self.method.start is not None or has_converged

    @property
    def all_kept(self) -> tuple[Run, ...]:
        return self._state.kept

    @property
    def kept(self) -> tuple[Run, ...]:
        """Gives the kept runs that share this tab's plots."""
        return self._state.rivals

    @property
    def runs(self) -> list[Run]:
        """Gives the kept runs on the plots and the current one, each once."""
        return [] if self.run is None else list(dict.fromkeys([*self.kept, self.run]))

    @property
    def longest(self) -> Run:
        """Gives the run whose steps make the timeline."""
        return max(self.runs, key=lambda run: run.last.number)

    @property
    def has_ended(self) -> bool:
        """Says whether the step on show is the last of a finished run."""
        return self.run is not None and self.run.status is not None and self.position >= self.run.last.number

    @property
    def is_read_only(self) -> bool:
        return self._owner.is_read_only

    @property
    def can_keep(self) -> bool:
        return changes.can_keep(self._state) and not self.is_read_only

    # Changes that undo takes back.

    def change(self, change: Callable[[TabState], TabState]) -> None:
        """Applies one of core.document.changes, or several of them as a single step to undo."""
        if (state := change(self._state)) is not self._state:
            self._owner.record(self._with(state))

    def change_spec(self, **fields: Any) -> None:
        self.change(lambda state: changes.with_spec(state, **fields))

    def change_method(self, **fields: Any) -> None:
        self.change(lambda state: changes.with_method(state, **fields))

    def apply(self, spec: Spec, method: Method, table: Table | None = None) -> None:
        """Starts a new run with these settings, and with an edit of the table if one is given."""
        project = self._owner.project if table is None else self._edited(table)
        state = changes.with_settings(project.shown.tabs[self.mode], spec, method)
        self._owner.record(project.showing({self.mode: state}))

    def choose_target(self, name: str) -> None:
        self._owner.propose(lambda project: sharing.targeted(project, self.mode, name))
        self.settings_changed.emit()  # this tab's own target may have stayed

    def start_at(self, theta: Floats) -> None:
        if self.prepared:
            self.apply(self.spec, replace(self.method, start=self.prepared.problem.start_at(theta)))

    def reset(self) -> None:
        if self.run is not None and len(self.run.steps) > 1:
            self.change(changes.restarted)

    def set_threshold(self, threshold: float) -> None:
        if threshold != self.threshold:
            self.change(lambda state: replace(state, threshold=threshold))

    def change_intervals(self, **fields: Any) -> None:
        if (intervals := replace(self.intervals, **fields)) != self.intervals:
            self.change(lambda state: replace(state, intervals=intervals))

    def keep(self) -> None:
        self._owner.require_writable()
        self.change(changes.keeping)

    def remove_kept(self, *runs: Run) -> None:
        self.change(lambda state: changes.without_kept(state, runs))

    def clear_kept(self) -> None:
        self.remove_kept(*self.all_kept)

    def use_kept(self, run: Run) -> None:
        """Goes back to a kept model. Edits made to the table since then stay, and its settings are used."""
        if sharing.is_edited_since(self._state, run):
            self.change(lambda state: sharing.with_kept_settings(state, run))
            self.kept_settings_used.emit(run)
        else:
            self._owner.propose(lambda project: sharing.with_kept_model(project, self.mode, run))

    def use_kept_with_its_table(self, run: Run) -> None:
        """Goes back to a kept model and to the table as it was then."""
        self._owner.record(sharing.with_kept_model(self._owner.project, self.mode, run))

    def edit(self, change: Callable[[Table], Table], merge: bool = False) -> None:
        """Edits the table. `merge` makes this edit and the last one a single step to undo, as in a drag."""
        if (table := change(self.table)) is not self.table:
            self._owner.record(self._edited(table), merge)

    def edit_when_fitted(self, change: Callable[[Table], Table], merge: bool) -> None:
        """Edits the table once its new fit is ready, so that nothing blinks while a point is dragged.

        The edit is dropped if another change comes first.
        """
        self._owner.require_writable()
        table = change(self.table)
        state = changes.with_table(self._state, table)

        def done(ready: Ready) -> None:
            project, self._ready = self._edited(table), ready
            self._owner.record(
                project.showing({self.mode: ready.put_in(project.shown.tabs[self.mode])}), merge
            )

        def failed(_: UserError) -> None:
            self.edit(lambda _: table, merge)

        self._is_waiting = False
        self.worker.submit((self, "build"), lambda: get_ready(state), done, failed, patience=0)

    # Changes that undo passes by.

    def move_to(self, position: int, run: Run | None = None) -> None:
        """Moves the timeline. `run` is a copy of the current run that goes on from it."""
        if run is not None and self._ready:
            self._ready = replace(self._ready, run=run)
        self._set(position=position, run=run or self._state.run)

    def show_at_rest(self) -> None:
        """Has the step on show drawn again, now that playback has stopped on it."""
        self.step_changed.emit()

    def point_at(self, theta: Floats | None) -> None:
        """Has these parameters previewed on the plots, or with None ends the preview."""
        self.pointed_at.emit(theta)

    def type_in(self, feature: str, text: str) -> None:
        self._set(typed={**self.typed, feature: text})

    def select_rows(self, rows: Iterable[int] | Indices) -> None:
        array = rows if isinstance(rows, np.ndarray) else np.fromiter(rows, np.intp)
        self._set(selected=tuple(np.sort(array, kind="stable").tolist()))

    def select_row(self, row: int | None) -> None:
        self.select_rows(() if row is None else (row,))

    def look(self, **fields: Any) -> None:
        self._set(looks=replace(self.looks, **fields))

    def choose(self, key: str, value: str) -> None:
        self.look(choices={**self.looks.choices, key: value})

    def _set(self, **fields: Any) -> None:
        # It is read from the owner, since a panel of the other tab may ask before this one has followed it.
        state = self._owner.project.shown.tabs[self.mode]
        self._owner.assign(self._with(replace(state, **fields)), quietly=True)

    def _edited(self, table: Table) -> Project:
        self._owner.require_writable()
        return sharing.edited(self._owner.project, self.mode, table)

    def _with(self, state: TabState) -> Project:
        return self._owner.project.showing({self.mode: state})

    # Following the owner, and building the run.

    def follow_owner(self) -> None:
        """Takes up the owner's new value, and signals what has changed in this tab."""
        old, new = self._state, self._owner.project.shown.tabs[self.mode]
        self._state = new
        is_same_cost = new.table is old.table and new.spec == old.spec
        if is_same_cost and (new.method, new.run, new.due) == (old.method, old.run, old.due):
            if new.kept != old.kept:
                self.run_changed.emit()
            on_show = attrgetter("kept", "position", "threshold", "intervals")
            if on_show(new) != on_show(old):
                self.step_changed.emit()
        elif new.run is not None and new.run is self.run and new.due is None:
            self._follow_ready(old)
        else:
            self._follow_change(old, is_same_cost)
        if self._is_waiting and self.is_in_front:
            self._build()
        if new.typed != old.typed:
            self.typed_changed.emit()
        if new.selected is not old.selected and new.selected != old.selected:
            self.selection_changed.emit()
        if new.looks != old.looks or new.origin is not old.origin:
            self.looks_changed.emit()

    def _follow_ready(self, old: TabState) -> None:
        """Follows a state whose run is at hand, because it was just built or goes on from the last."""
        self._stop_building()
        if self.table is not old.table:
            self.interrupted.emit()
            self.table_changed.emit()
        self._announce()

    def _follow_change(self, old: TabState, is_same_cost: bool) -> None:
        new, problem = self._state, self.prepared.problem if self.prepared else None
        self._stop_building()
        still_suits = problem is not None and is_same_cost and problem.suits(new.method)
        if not (new.run.problem is problem if new.run else still_suits):
            self._ready = None
        self.error, self._is_waiting = None, True
        if not (new.due == "takeover" and new.run is old.run):
            self.interrupted.emit()
        if new.table is not old.table:
            self.table_changed.emit()
        self.build_when_wanted()
        if self.is_building:
            if self._ready is None:
                self._announce()
            else:
                self.settings_changed.emit()

    def _stop_building(self) -> None:
        self._is_waiting, self.error = False, None
        self._soon.stop()
        self.worker.cancel((self, "build"))

    def build_when_wanted(self) -> None:
        """Builds the run at once in the tab in front, and a little later in the tab behind."""
        state = self._state
        if self.is_in_front:
            self._build()
        elif state.due or state.table.rows * len(state.table.columns) <= BEHIND_CELLS:
            self._soon.start()

    def _build(self) -> None:
        if not self._is_waiting:
            return
        state, had, self._is_waiting = self._state, self.prepared, False

        def done(ready: Ready) -> None:
            self._ready = ready
            if ready.run is self._state.run:
                self._announce()
            else:
                self._owner.assign(self._with(ready.put_in(self._state)))

        # While the old run stays on show, nothing blinks, and a hand that drags matters more.
        patience = FRAME_SECONDS / 2 if had else FRAME_SECONDS
        self.worker.submit(
            (self, "build"), lambda: get_ready(state, had), done, self._refuse, patience=patience
        )

    def _refuse(self, error: UserError) -> None:
        self._ready, self.error = None, error
        self.interrupted.emit()
        self._announce()

    def _announce(self) -> None:
        is_new_problem = self.prepared is None or self.prepared is not self._announced
        self._announced, self._moment = self.prepared, None
        self.settings_changed.emit()
        if is_new_problem:
            self.problem_changed.emit()
        self.run_changed.emit()
        self.step_changed.emit()
