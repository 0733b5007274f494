"""Turns a step's settings into two states of a tab: where the student starts, and what they must reach."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import structs

from core.analysis.improve import improve
from core.analysis.prediction_fields import fields, read_fields
from core.analysis.races import comparable
from core.data.editing import exclude_rows, set_cells, set_values
from core.data.read.reader import read_text
from core.data.samples import SAMPLES, load_sample
from core.document.changes import with_method, with_settings
from core.document.opening import sample_spec
from core.document.project import Origin, TabState
from core.document.runs import built, finished
from core.errors import UserError
from core.formatting import exact, regional
from core.language import in_use
from core.lessons.mistakes import Mistake, in_field
from core.lessons.schema import CONTROLS, ColumnKind, Lesson, LessonStep, Settings, Setup
from core.lessons.settings import TASK_SETTINGS, control_of, differences
from core.model.defaults import smoothing_penalty
from core.model.settings import Intervals, Method, Mode, Spec
from core.table import Notation, ReadOptions, Table
from core.training.problem import Problem
from core.training.run import Run
from core.words import quote, tr, trn

# These name a table's columns or rows, so they do not carry over to another table.
_OF_A_TABLE = (
    *("sample", "table", "columns", "held_out", "mode", "target", "positive", "above", "test_rows"),
    *("features", "terms", "log_features", "curves", "group", "order", "cells", "exclude", "typed"),
)
_OF_THE_QUESTION = ("target", "mode", "positive", "above", "test_rows", "group", "order")
_NAMING_COLUMNS = {"target", "group", "order", "features", "log_features", "curves"}


@dataclass(frozen=True, eq=False)
class OwnTable:
    """This is the class's own data, which takes the place of the lesson's."""

    table: Table
    target: str
    feature: str


@dataclass(frozen=True, eq=False)
class Exercise:
    """An exercise is a step that has been set up, with the states before and after its task's changes."""

    step: LessonStep
    setup: Setup  # the lesson's and the step's together
    before: TabState
    goal: TabState  # with the task's changes made, at the start of its run

    @property
    def mode(self) -> Mode:
        return self.before.mode

    @cached_property
    def changes(self) -> list[str]:
        """Lists what the student must change. A first curve brings its own penalty."""
        names = differences(self.before, self.goal)
        brings_penalty = "curves" in names and self.step.task.change.penalty is None
        return [name for name in names if not (name == "penalty" and brings_penalty)]

    @cached_property
    def controls(self) -> list[str]:
        """Lists the controls that the task needs, and those that the step asks for."""
        if self.step.task.until == "improved":
            return ["improve"]
        needed = {*self.step.controls, *map(control_of, self.changes)}
        race = [f"race_{self.step.task.race}"] if self.step.task.until == "race" else []
        return [control for control in CONTROLS if control in needed] + race

    @property
    def needs_training(self) -> bool:
        """Says whether the task uses Train or Step."""
        is_refitted = set(self.changes) <= {"cells", "exclude", "threshold", "typed"}
        until = self.step.task.until if self.step.task.say else None
        return until == "step" or (until == "trained" and not (is_refitted and self.setup.trained))

    def is_untouched(self, state: TabState) -> bool:
        work = attrgetter("table", "spec", "method", "step_number", "threshold", "typed")
        return bool(work(state) == work(self.before))


def set_up(lesson: Lesson, index: int, own: OwnTable | None = None) -> Exercise:
    step, base = lesson.steps[index], lesson.setup
    if own and step.setup.sample is None and step.setup.table is None:
        base = structs.replace(base, **dict.fromkeys(_OF_A_TABLE))
        base = structs.replace(base, mode="linear", target=own.target, features=(own.feature,))
    else:
        own = None
    setup = overlaid(base, step.setup)
    table = edited(own.table if own else table_of(setup), setup, "setup")
    before = _state(setup, table, "setup")
    kept = tuple(_compared(setup, each, before) for each in setup.compare or ())
    before = replace(before, kept=kept, raced=kept)
    change = step.task.change
    goal = _state(overlaid(setup, change), edited(table, change, "task.change"), "task.change", before)
    if step.task.until == "improved":
        *_, ladder = improve(run_of(goal).problem)
        goal = built(with_settings(goal, ladder[-1].unseen.problem.spec, replace(goal.method, rate=None)))
    return Exercise(step, setup, trained(before) if setup.trained else before, goal)


def run_of(state: TabState) -> Run:
    assert state.run is not None
    return state.run


def trained(state: TabState) -> TabState:
    """Returns the state at the end of its own run and of those beside it."""
    state = finished(state)
    return replace(state, position=max(run.last.number for run in (run_of(state), *state.kept)))


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def overlaid(base: Setup, over: Settings) -> Setup:
    given = _given(**structs.asdict(over))
    cleared = [*_OF_A_TABLE, "start"] if given.keys() & {"sample", "table"} else []
    if base.start == "flat" and cleared:
        cleared.remove("start")
    cleared += ["rate"] if "method" in given else []
    cleared += ["steps", "epochs"] if given.keys() & {"steps", "epochs"} else []
    return structs.replace(base, **(dict.fromkeys(cleared) | given))


def _state(setup: Setup, table: Table, field: str, earlier: TabState | None = None) -> TabState:
    """Builds the state of a tab from a setup. It takes its start and its kept runs from `earlier`."""
    with in_field(field):
        state = TabState(table, _spec(setup, table, field), _method(setup), position=0)
        origin = earlier.origin if earlier else Origin(None, table, True)
        state = built(replace(state, origin=origin, intervals=Intervals(range=setup.range or "auto")))
        problem = run_of(state).problem
        state = replace(state, spec=replace(problem.spec, keep_redundant=False))
        if earlier is None:
            start = _start(setup, problem)
        else:
            has_same_terms = problem.recipe.terms == run_of(earlier).problem.recipe.terms
            start = earlier.method.start if has_same_terms else None
        if start:
            state = built(with_method(state, start=start), problem)
    with in_field(f"{field}.typed"):
        typed = _typed(setup, problem)
    kept = earlier.kept if earlier else ()
    return replace(state, threshold=setup.threshold or 0.5, typed=typed, kept=kept, raced=kept, position=0)


def _part(setup: Setup, of_method: bool) -> dict[str, Any]:
    """Returns the settings that belong to the Method, or else to the Spec, under their names there."""
    settings = (each for each in TASK_SETTINGS.values() if each.is_of_method == of_method)
    return _given(**{each.id: getattr(setup, each.lesson_key) for each in settings})


def _method(setup: Setup) -> Method:
    return replace(Method("batch"), **_part(setup, of_method=True))


def _spec(setup: Setup, table: Table, field: str) -> Spec:
    given = _part(setup, of_method=False) | _given(
        **{name: getattr(setup, name) for name in _OF_THE_QUESTION}
    )
    for name in sorted(given.keys() & _NAMING_COLUMNS):
        with in_field(f"{field}.{name}"):
            for column in [given[name]] if isinstance(given[name], str) else given[name]:
                table.column(column)
    spec = replace(sample_spec(SAMPLES[setup.sample]) if setup.sample else Spec(), **given)
    is_smoothed = spec.curves and not spec.is_penalised and "l2" not in given
    return replace(spec, l2=smoothing_penalty(table, spec)) if is_smoothed else spec


def _start(setup: Setup, problem: Problem) -> tuple[float, ...] | None:
    size = problem.parameter_count
    if setup.start == "flat":
        height = 0.0 if problem.target.classes else float(np.mean(problem.train.y()))
        if problem.loss.link == "log":
            height = math.log(height)
        return (height, *[0.0] * (size - 1))
    if setup.start is not None and len(setup.start) != size:
        raise Mistake(
            "setup.start",
            trn("This model needs {count} number.", "This model needs {count} numbers.", size),
            tr("Give the intercept, then the coefficient of each term."),
        )
    return setup.start


def _typed(setup: Setup, problem: Problem) -> dict[str, str]:
    texts = {name: v if isinstance(v, str) else regional(exact(v)) for name, v in (setup.typed or {}).items()}
    names = [field.name for field in fields(problem)] if texts else []
    for name in texts:
        if name not in names:
            raise UserError(
                tr("“{name}” is not a feature here.", name=name),
                tr("The model uses {names}.", names=tuple(map(quote, names))),
            )
    for fault in read_fields(problem, texts)[1].values() if texts else ():
        raise fault
    return texts


def _compared(setup: Setup, change: Settings, before: TabState) -> Run:
    state = _state(overlaid(setup, change), before.table, "setup.compare", before)
    if change.cells or change.exclude or not comparable(state.spec, before.spec):
        raise Mistake(
            "setup.compare",
            tr("Runs that are compared must use the same rows and features."),
            tr("Change only the method and its settings, the degree, the penalty or the scaling."),
        )
    return run_of(finished(state))


def table_of(setup: Setup) -> Table:
    if (setup.sample is None) == (setup.table is None):
        raise Mistake("setup.sample", tr("A step needs a sample or a table, but not both."))
    with in_field("setup.table" if setup.sample is None else "setup.sample"):
        table = _read(setup.sample, setup.table, tuple((setup.columns or {}).items()), in_use.language)
    if not setup.held_out:
        return table
    _require_rows(table, setup.held_out, "setup.held_out")
    return replace(table, test_rows=frozenset(row - 1 for row in setup.held_out), test_name=table.name)


@lru_cache(2)
def _read(
    sample: str | None, text: str | None, columns: tuple[tuple[str, ColumnKind], ...], language: str
) -> Table:
    """Reads a step's table. The cache is keyed by `language` too, because the table's name is translated."""
    if text is None:
        return load_sample(sample or "")
    if not columns:
        return read_text(text, tr("Lesson table"))
    options = ReadOptions(None, ",", ".", 1, kinds={name: column.kind for name, column in columns})
    table = read_text(text, tr("Lesson table"), options)
    notations = {name: Notation(each.form, "", each.currency, each.unit) for name, each in columns}
    return replace(
        table, columns=tuple(replace(c, notation=notations.get(c.name, c.notation)) for c in table.columns)
    )


def _require_rows(table: Table, rows: Iterable[int], field: str) -> None:
    if max(rows, default=0) > table.rows:
        raise Mistake(
            field, trn("The table has only {count} row.", "The table has only {count} rows.", table.rows)
        )


def edited(table: Table, settings: Settings, field: str) -> Table:
    # Cells may also make new rows, straight after the last.
    rows = {cell.row for cell in settings.cells or ()}
    _require_rows(table, [row for row in rows if row - 1 not in {*rows, table.rows}], f"{field}.cells")
    _require_rows(table, settings.exclude or (), f"{field}.exclude")
    with in_field(f"{field}.cells"):
        for cell in settings.cells or ():
            column = table.column(cell.column)
            if isinstance(cell.value, str) or column.kind != "number":
                table = set_cells(table, {(cell.row - 1, table.columns.index(column)): str(cell.value)})
            else:
                table = set_values(table, cell.row - 1, {column.name: cell.value})
    if settings.exclude is None:
        return table
    return exclude_rows(replace(table, excluded=frozenset()), [row - 1 for row in settings.exclude], True)
