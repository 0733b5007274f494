"""One tab of the user's work, with what the worker has made of it. It follows the store, and signals."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.rate_guide import RateGuide
from core.document import changes
from core.document.project import Project
from core.document.tab_state import Looks, Origin, Source, TabState
from core.errors import UserError
from core.model.model import Model
from core.model.settings import Method, Mode, Spec
from core.solvers.twin import Step
from core.table import Table
from core.training.run import Run
from gui.state.prepared import Prepared, Ready, get_ready
from gui.state.store import Store
from gui.state.worker import Worker

# The tab behind waits this long for changes to stop. With a larger table and no fit, it waits to be shown.
BEHIND_MS, BEHIND_CELLS = 300, 200_000


class LiveTab(QObject):
    """When several signals fire for one change, they fire in the order given here."""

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

    def __init__(self, mode: Mode, worker: Worker, store: Store) -> None:
        super().__init__(store)
        self.mode: Mode = mode
        self.worker, self._store = worker, store
        self._state = store.project.shown.tabs[mode]
        # None while it is being worked out, or if there is an `error`. Through a change of method the old
        # one stays, so that nothing blinks.
        self._ready: Ready | None = None
        self._announced: Prepared | None = None
        self._error: UserError | None = None
        self._is_waiting = True
        self._soon = QTimer(self, interval=BEHIND_MS, singleShot=True)
        self._soon.timeout.connect(self._build)
        store.assigned.connect(self._follow)
        self._build_when_wanted()

    def state(self) -> TabState:
        return self._state

    @property
    def table(self) -> Table:
        return self._state.table

    @property
    def origin(self) -> Origin:
        """Edits keep it, so another one means that another table has arrived."""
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
    def typed(self) -> Mapping[str, str]:
        return self._state.typed

    @property
    def looks(self) -> Looks:
        return self._state.looks

    @property
    def selected_rows(self) -> tuple[int, ...]:
        return self._state.selected

    @property
    def selected_row(self) -> int | None:
        """If just one is selected."""
        return self.selected_rows[0] if len(self.selected_rows) == 1 else None

    @property
    def error(self) -> UserError | None:
        return self._error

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
        return self._store.project.shown.current == self.mode

    @property
    def is_building(self) -> bool:
        return self._is_waiting or self.worker.is_busy((self, "build"))

    @property
    def is_surveying(self) -> bool:
        """Whether the landscape is being worked out."""
        return self.worker.is_busy((self, "landscape"))

    @property
    def position(self) -> int:
        """A step number. Kept runs can lead it past the end of the current one."""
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
    def is_trained(self) -> bool:
        """Whether anyone has chosen the parameters on show: descent, or the user."""
        if self.run is None:
            return False
        return (
            self.step.number > 0
            or self.method.start is not None
            or (self.run.status == "converged" and self.has_ended)
        )

    @property
    def all_kept(self) -> tuple[Run, ...]:
        return self._state.kept

    @property
    def kept(self) -> tuple[Run, ...]:
        """Those that share this tab's plots."""
        return self._state.rivals

    @property
    def runs(self) -> list[Run]:
        """The kept runs on the plots and the current one, each once."""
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
    def can_keep(self) -> bool:
        return changes.can_keep(self._state)

    def _with(self, state: TabState) -> Project:
        return self._store.project.showing({self.mode: state})

    def _follow(self) -> None:
        old, new = self._state, self._store.project.shown.tabs[self.mode]
        self._state = new
        is_same_cost = new.table is old.table and new.spec == old.spec
        if is_same_cost and (new.method, new.run, new.due) == (old.method, old.run, old.due):
            if new.kept != old.kept:
                self.run_changed.emit()
            if (new.kept, new.position, new.threshold) != (old.kept, old.position, old.threshold):
                self.step_changed.emit()
        elif new.run is not None and new.run is self.run and new.due is None:
            self._follow_ready(old)
        else:
            self._follow_change(old, is_same_cost)
        if self._is_waiting and self.is_in_front:
            self._build()
        for signal, is_new in (
            (self.typed_changed, new.typed != old.typed),
            (self.selection_changed, new.selected is not old.selected and new.selected != old.selected),
            (self.looks_changed, new.looks != old.looks or new.origin is not old.origin),
        ):
            if is_new:
                signal.emit()

    def _follow_ready(self, old: TabState) -> None:
        """The state's run is the one at hand: it has just been built, or goes on from the last."""
        self._stop_building()
        if self.table is not old.table:
            self.interrupted.emit()
            self.table_changed.emit()
        self._announce()

    def _follow_change(self, old: TabState, is_same_cost: bool) -> None:
        new, problem = self._state, self.prepared.problem if self.prepared else None
        self._stop_building()
        if not (
            problem
            and (new.run.problem is problem if new.run else is_same_cost and problem.suits(new.method))
        ):
            self._ready = None
        self._error, self._is_waiting = None, True
        if not (new.due == "takeover" and new.run is old.run):
            self.interrupted.emit()
        if new.table is not old.table:
            self.table_changed.emit()
        self._build_when_wanted()
        if self.is_building:
            self._announce() if self._ready is None else self.settings_changed.emit()

    def _stop_building(self) -> None:
        self._is_waiting, self._error = False, None
        self._soon.stop()
        self.worker.cancel((self, "build"))

    def _build_when_wanted(self) -> None:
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
                self._store.assign(self._with(ready.put_in(self._state)))

        self.worker.submit((self, "build"), lambda: get_ready(state, had), done, self._refuse)

    def _refuse(self, error: UserError) -> None:
        self._ready, self._error = None, error
        self.interrupted.emit()
        self._announce()

    def _announce(self) -> None:
        is_new_problem, self._announced = (
            self.prepared is None or self.prepared is not self._announced,
            self.prepared,
        )
        self.settings_changed.emit()
        if is_new_problem:
            self.problem_changed.emit()
        self.run_changed.emit()
        self.step_changed.emit()
