"""A lesson compares a tab's settings with those that its task wants, and asks for the ones that differ."""

from contextlib import suppress
from typing import Any

from core.analysis.prediction_fields import read_fields
from core.document.project import TabState
from core.formatting import number
from core.lessons.schema import MAX_CELLS
from core.model.settings import SETTINGS, USUAL_FOLDS, OneOf, Switch
from core.table import Column
from core.words import later, quote, tr

START_AGAIN = later("Choose “Set this step up again”.")

# These are the settings that a task can change, by their names in a lesson file.
TASK_SETTINGS = {each.lesson_key: each for each in SETTINGS.values() if each.is_in_lessons}
# The control that changes each part of a task has the same name, apart from these.
_OTHER_CONTROLS = {"terms": None, "log_features": None, "cells": None, "typed": "predict"}
# A lesson shows the beginner's controls for these, which have words of their own.
_OWN_SENTENCES = {
    ("scaling", "standard"): later("Turn scaling on."),
    ("scaling", "none"): later("Turn scaling off."),
    ("rate", None): later("Let the app choose the learning rate."),
    ("folds", "loo"): later("Use one fold for each row."),
    ("folds", None): START_AGAIN,
    ("missing", "auto"): START_AGAIN,
}


def control_of(name: str) -> str | None:
    return _OTHER_CONTROLS.get(name, name)


def setting_value(name: str, state: TabState) -> Any:
    """Returns the threshold, or the value of one of `TASK_SETTINGS`."""
    return state.threshold if name == "threshold" else TASK_SETTINGS[name].value(state.spec, state.method)


def ask_for(name: str, wanted: TabState) -> str:
    """Returns the sentence that asks the student to give a setting the value that it has in `wanted`."""
    value = setting_value(name, wanted)
    if name == "threshold":
        return tr("Move the threshold to {value}.", value=number(value, 10))
    setting = TASK_SETTINGS[name]
    label = tr(setting.label)
    if sentence := _OWN_SENTENCES.get((name, value)):
        return tr(sentence)
    if isinstance(setting.kind, OneOf):
        return tr("Choose “{name}”.", name=setting.shown(value))
    if isinstance(setting.kind, Switch):
        return (
            tr("Turn on “{setting}”.", setting=label) if value else tr("Turn off “{setting}”.", setting=label)
        )
    if value is None or value == ():
        return tr("Leave “{setting}” empty.", setting=label)
    shown = tuple(map(quote, value)) if isinstance(value, tuple) else setting.shown(value)
    return tr("Set “{setting}” to {value}.", setting=label, value=shown)


def typed_values(state: TabState) -> dict[str, float]:
    """Returns the values typed under Predict as numbers, however they are written."""
    return read_fields(state.run.problem, state.typed)[0] if state.run else {}


def differences(state: TabState, wanted: TabState) -> list[str]:
    """Returns the names of what must be changed. A setting with no effect on the wanted run is left out."""
    found = [] if changed_cells(state, wanted) == [] else ["cells"]
    found += ["exclude"] if state.table.excluded != wanted.table.excluded else []
    names = [name for name, each in TASK_SETTINGS.items() if each.applies(wanted.spec, wanted.method)]
    if {state.spec.folds, wanted.spec.folds} == {None, USUAL_FOLDS}:
        names.remove("folds")
    for name in (*names, "threshold"):
        if not _is_same(setting_value(name, state), setting_value(name, wanted)):
            found.append(name)
    return found + (["typed"] if wanted.typed and typed_values(state) != typed_values(wanted) else [])


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return set(one) == set(other)
    with suppress(TypeError):
        return bool(abs(one - other) <= 1e-9 * abs(other))
    return bool(one == other)


def cell_text(column: Column, row: int) -> str:
    """Returns a cell's text. Past the end of the table it is blank, like the row that typing adds there."""
    return column.text(row) if row < len(column.values) else ""


def changed_cells(state: TabState, wanted: TabState) -> list[tuple[int, str]] | None:
    """Lists the row and column name of each cell that differs, or returns None for another table."""
    table, other = state.table, wanted.table
    if table.names != other.names or abs(table.rows - other.rows) > MAX_CELLS:
        return None
    return [
        (row, ours.name)
        for ours, theirs in zip(table.columns, other.columns, strict=True)
        if ours is not theirs
        and (ours.values.tobytes(), ours.levels) != (theirs.values.tobytes(), theirs.levels)
        for row in range(max(table.rows, other.rows))
        if cell_text(ours, row) != cell_text(theirs, row)
    ]
