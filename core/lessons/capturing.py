"""Captures what a tab shows, as the setup of a step or as its task."""

import csv
import io
from dataclasses import replace
from typing import Any

import numpy as np

from core.analysis.races import MAX_KEPT, comparable
from core.data.editing import delete_rows
from core.data.samples import SAMPLES, load_sample
from core.document.changes import with_run
from core.document.project import TabState
from core.document.runs import built
from core.errors import UserError
from core.lessons.reading import check_size
from core.lessons.schema import MAX_CELLS, Cell, ColumnKind, Settings, Setup
from core.lessons.settings import (
    TASK_SETTINGS,
    cell_text,
    changed_cells,
    differences,
    setting_value,
    typed_values,
)
from core.model.settings import Method, Spec
from core.progress import checkpoint
from core.table import Column, Table
from core.words import later, tr

_NAMES = (*TASK_SETTINGS, "threshold")
_ADD_A_STEP = later("Add a new step that starts from what is shown now.")


def setup_of(state: TabState) -> Setup:
    state = built(state)
    plain = replace(state, spec=Spec(), method=Method("batch"), threshold=0.5)
    spec = state.spec
    settings = {
        name: value for name in _NAMES if (value := setting_value(name, state)) != setting_value(name, plain)
    }
    if spec.curves:  # left out, it would be the penalty that smooths them
        settings["penalty"] = spec.l2
    others = [
        run
        for run in state.kept
        if run is not state.run and run.problem.table is state.table and comparable(run.problem.spec, spec)
    ]
    compared = tuple(_change(state, with_run(state, run)) for run in others[: MAX_KEPT - 1])
    state = _without_blank_rows(state)
    return Setup(
        **_data(state.table),
        **settings,
        mode=state.mode,
        target=spec.target,
        positive=spec.positive,
        above=spec.above,
        test_rows=spec.test_rows,
        group=spec.group,
        order=spec.order,
        range=None if state.intervals.range == "auto" else state.intervals.range,
        held_out=tuple(row + 1 for row in sorted(state.table.test_rows)) or None,
        exclude=_excluded(state) or None,
        typed=_typed(state) or None,
        start=_start_of(state),
        trained=(state.is_finished and state.step_number > 0) or None,
        compare=compared or None,
    )


def _without_blank_rows(state: TabState) -> TabState:
    """Numbers the rows as the lesson will, which drops a typed table's blank rows when it reads them."""
    table = state.table
    is_blank = np.ones(table.rows, bool)
    for column in table.columns:
        is_blank &= np.isnan(column.values)
        is_blank[list(column.strays)] = False
    return replace(state, table=delete_rows(table, np.flatnonzero(is_blank))) if is_blank.any() else state


def _start_of(state: TabState) -> tuple[float, ...] | None:
    """Gives where the run starts, unless that is zero. A random start is given as the numbers drawn."""
    if state.run is None or not _starts_at_random(state):
        return state.method.start
    return state.run.problem.start_at(state.run.steps[0].theta)


def _starts_at_random(state: TabState) -> bool:
    return state.method.start is None and state.method.init == "random"


def task_between(before: TabState, after: TabState) -> dict[str, Any]:
    """Gives the fields of a Task that leads from the one state to the other."""
    after = _without_blank_rows(built(after))
    if (before.mode, before.spec.target) != (after.mode, after.spec.target):
        raise UserError(tr("The student's task cannot change the target column."), tr(_ADD_A_STEP))
    if _starts_at_random(after) and _start_of(before) is None:
        raise UserError(tr("The student's task cannot use a random start."), tr(_ADD_A_STEP))
    raced = [run for run in after.raced if run not in before.kept and run.status]
    has_new_start = after.method.start not in (None, before.method.start)
    change = _change(before, after)
    fields: dict[str, Any] = {"until": "trained", "step": 1, "race": "rates", "change": change}
    if len(raced) > 1 and not before.kept:
        fields |= {"until": "race", "change": Settings()}
        if len({run.plan.optimizer for run in raced}) > 1:
            fields["race"] = "methods"
        elif len({run.problem.spec.scaling for run in raced}) > 1:
            fields["race"] = "scaling"
    elif has_new_start:
        fields["until"] = "new start" if after.step_number else "by hand"  # not shown
    elif after.step_number and not after.is_finished:
        fields |= {"until": "step", "step": after.step_number}
    return fields


def _change(before: TabState, after: TabState) -> Settings:
    names = differences(before, after)
    change = {name: setting_value(name, after) for name in names if name in _NAMES}
    # In a lesson file, naming a method makes the rate automatic unless that is named too.
    if "method" in change or change.get("rate", 0) is None:
        change |= {"method": after.method.optimizer, "rate": after.method.rate}
    if "curves" in change and not (before.spec.curves or after.spec.is_penalised):
        change["penalty"] = 0.0
    if "exclude" in names:
        change["exclude"] = _excluded(after)
    if "typed" in names:
        change["typed"] = _typed(after)
    if "cells" in names:
        cells = changed_cells(before, after)
        if cells is None or len(cells) > MAX_CELLS:
            raise UserError(
                tr("The student's task can change only a few cells of the table."), tr(_ADD_A_STEP)
            )
        change["cells"] = tuple(_cell(after.table, row, name) for row, name in cells)
    return Settings(**change)


def _cell(table: Table, row: int, name: str) -> Cell:
    column = table.column(name)
    text = cell_text(column, row)
    is_number = column.kind == "number" and text and row not in column.strays
    return Cell(row=row + 1, column=name, value=float(column.values[row]) if is_number else text)


def _excluded(state: TabState) -> tuple[int, ...]:
    return tuple(row + 1 for row in sorted(state.table.excluded))


def _typed(state: TabState) -> dict[str, float | str]:
    """Returns the typed values. A number is saved as a number, so that every region reads it alike."""
    given = typed_values(state)
    return {
        name: float(value) if state.table.column(name).kind == "number" else state.typed[name]
        for name, value in given.items()
    }


def _data(table: Table) -> dict[str, Any]:
    """Returns the name of an unedited sample, which every copy of the app has, or else the whole table."""
    for name, sample in SAMPLES.items():
        if table.name == sample.title and _as_csv(load_sample(name)) == _as_csv(table):
            return {"sample": name}
    return whole_table(table)


def whole_table(table: Table) -> dict[str, Any]:
    """Returns the fields of a Setup that hold this table."""
    check_size(table.rows * len(table.columns), table.name)
    text = _as_csv(table)
    check_size(len(text.encode(errors="replace")), table.name)
    return {"table": text, "columns": {column.name: _kind_of(column) for column in table.columns}}


def _kind_of(column: Column) -> ColumnKind:
    written = column.notation
    return ColumnKind(kind=column.kind, form=written.form, currency=written.currency, unit=written.unit)


def _as_csv(table: Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(table.names)
    for row in range(table.rows):
        if not row % 200:
            checkpoint(row / table.rows)
        writer.writerow(column.text(row) for column in table.columns)
    return text.getvalue()
