"""A step's settings as the state of a tab: where the student starts, and what they must change it to."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from core.analysis.comparison import comparable
from core.analysis.prediction import read_input
from core.data.editing import exclude_rows
from core.data.read.reader import read_text
from core.data.samples import SAMPLES, load_sample
from core.document.opening import sample_spec
from core.document.tab_state import TabState
from core.engine.descent import descend
from core.engine.problem import Problem, prepare
from core.engine.run import Run, start_run
from core.engine.settings import Method, Mode, Spec
from core.errors import UserError
from core.formatting import counted, exact, listed
from core.lessons.mistakes import Mistake, in_field
from core.lessons.schema import VIEWS, Lesson, LessonStep, Settings, Setup
from core.table import Table

# These name a table's columns or rows, so they do not carry over to another table.
_OF_A_TABLE = (
    *("sample", "table", "mode", "target", "positive", "above"),
    *("features", "log_features", "exclude", "typed", "start"),
)
_OF_A_SPEC = (
    *("target", "features", "mode", "positive", "above", "degree"),
    *("log_features", "log_target", "scaling", "test_size", "seed"),
)


@dataclass(frozen=True, eq=False)
class Stage:
    step: LessonStep
    setup: Setup  # the lesson's and the step's together
    before: TabState
    goal: TabState  # with the task's changes made, at the start of its run

    @property
    def mode(self) -> Mode:
        return self.before.spec.mode or "linear"


def set_stage(lesson: Lesson, index: int) -> Stage:
    step = lesson.steps[index]
    setup = _overlaid(lesson.setup, step.setup)
    table = _table(setup)
    before = _state(setup, table, "setup")
    before = replace(
        before, kept=tuple(_compared(setup, each, table, before) for each in setup.compare or ())
    )
    if setup.trained:
        before = finished(before)
    changed = _overlaid(setup, step.task.change)
    goal = _state(changed, table, "task.change", before)
    kept = tuple(run for run in before.kept if comparable(run.problem.spec, goal.spec))
    return Stage(step, setup, before, replace(goal, kept=kept if goal.table is before.table else ()))


def run_of(state: TabState) -> Run:
    assert state.run is not None
    return state.run


def finished(state: TabState) -> TabState:
    run = run_of(state).branch(0)
    descend(run)
    return replace(state, run=run, position=max(each.last.number for each in (run, *state.kept)))


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _overlaid(base: Setup, over: Settings) -> Setup:
    given = _given(**structs.asdict(over))
    cleared = dict.fromkeys(_OF_A_TABLE if given.keys() & {"sample", "table"} else ())
    if "method" in given:
        cleared["rate"] = None  # as in the window, where choosing a method makes the rate automatic
    return structs.replace(base, **(cleared | given))


def _table(setup: Setup) -> Table:
    if setup.sample is not None and setup.table is None:
        with in_field("setup.sample"):
            return load_sample(setup.sample)
    if setup.table is not None and setup.sample is None:
        with in_field("setup.table"):
            return read_text(setup.table, "Lesson table")
    raise Mistake("setup.sample", "A step needs either a sample or a table.", "Give one of them.")


def _state(setup: Setup, table: Table, field: str, earlier: TabState | None = None) -> TabState:
    """With `earlier`, it is what the window would make of that state, and shares what has not changed."""
    rows = frozenset(row - 1 for row in setup.exclude or ())
    if max(rows, default=-1) >= table.rows:
        raise Mistake(f"{field}.exclude", f"The table has only {counted(table.rows, 'row')}.")
    if earlier and earlier.table.excluded == rows:
        table = earlier.table
    elif rows:
        table = exclude_rows(table, rows, True)
    with in_field(field):
        problem = prepare(table, _spec(setup, table, field))
    is_same = earlier is not None and earlier.table is table and earlier.spec == problem.spec
    if earlier and is_same:
        problem = run_of(earlier).problem
    start = None if earlier and not is_same else _start(setup, problem)
    steering = _given(steps=setup.steps, batch_size=setup.batch_size, falling_rate=setup.falling_rate)
    method = Method(setup.method or "batch", setup.rate, start=start, **steering)
    views = VIEWS[problem.spec.mode or "linear"]
    if setup.view not in (None, *views):
        raise Mistake(f"{field}.view", "This tab has no such view.", f"Its views are {listed(views)}.")
    with in_field(f"{field}.typed"):
        typed = _typed(setup, problem)
    run = start_run(problem, method)
    return TabState(table, problem.spec, method, run, 0, (), setup.threshold or 0.5, typed)


def _spec(setup: Setup, table: Table, field: str) -> Spec:
    given = _given(l2=setup.penalty, **{name: getattr(setup, name) for name in _OF_A_SPEC})
    for name in sorted(given.keys() & {"target", "features", "log_features"}):
        with in_field(f"{field}.{name}"):
            for column in [given[name]] if name == "target" else given[name]:
                table.column(column)
    return replace(sample_spec(SAMPLES[setup.sample]) if setup.sample else Spec(), **given)


def _start(setup: Setup, problem: Problem) -> tuple[float, ...] | None:
    if setup.start is None:
        return None
    if len(setup.start) != problem.objective.size:
        raise Mistake(
            "setup.start",
            f"This model needs {problem.objective.size} numbers.",
            "Give the intercept, then each term's coefficient.",
        )
    return tuple(problem.scaler.rescale(np.reshape(setup.start, problem.objective.shape)).ravel().tolist())


def _typed(setup: Setup, problem: Problem) -> dict[str, str]:
    features = {feature.name: feature for feature in problem.recipe.features}
    texts = {name: v if isinstance(v, str) else exact(v) for name, v in (setup.typed or {}).items()}
    for name, text in texts.items():
        if name not in features:
            raise UserError(f"“{name}” is not a feature here.", f"The model uses {listed(list(features))}.")
        read_input(features[name], text)
    return texts


def _compared(setup: Setup, change: Settings, table: Table, before: TabState) -> Run:
    state = _state(_overlaid(setup, change), table, "setup.compare", before)
    if state.table is not before.table or not comparable(state.spec, before.spec):
        raise Mistake(
            "setup.compare",
            "Runs side by side must use the same rows and features.",
            "Change only the method and its settings, the degree, the penalty or the scaling.",
        )
    return run_of(finished(state))
