import tracemalloc
from dataclasses import replace

import numpy as np

from core.data.editing import delete_rows, rename_column, set_values
from core.document import history
from core.document.changes import with_method, with_race, with_spec
from core.document.history import History, recorded, undone
from core.document.opening import table_project
from core.document.runs import finished
from core.document.sharing import edited
from core.table import Column, Table


def project_of(rows):
    values = np.random.default_rng(0).normal(size=(3, rows))
    return table_project(
        Table("t", tuple(Column(n, "number", v.copy()) for n, v in zip("aby", values, strict=True))), None
    )


def test_undo_holds_no_more_memory_than_its_limit(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 10_000_000)
    steps, project = History(), project_of(100_000)
    tracemalloc.start()
    for _ in range(20):
        after = edited(project, "linear", delete_rows(project.tabs["linear"].table, [0]))
        steps, project = recorded(steps, project, after), after
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(steps.past) == 4 and held < 13_000_000


def test_a_large_run_is_let_go_and_fitted_again(monkeypatch):
    monkeypatch.setattr(history, "MAX_RUN_BYTES", 0)
    project = project_of(50)
    project = project.showing({"linear": finished(project.tabs["linear"])})
    after = project.showing({"linear": with_spec(project.tabs["linear"], degree=2)})
    _, back = undone(recorded(History(), project, after), after)
    assert (back.tabs["linear"].run, back.tabs["linear"].due) == (None, "refit")


def test_a_drag_is_one_step():
    steps, first = History(), project_of(5)
    project = first
    for move in range(3):
        after = edited(project, "linear", set_values(project.tabs["linear"].table, 0, {"y": move}))
        steps, project = recorded(steps, project, after, merge=move > 0), after
    steps, back = undone(steps, project)
    assert not steps.past and [s.table for s in back.tabs.values()] == [s.table for s in first.tabs.values()]


def test_a_renamed_column_takes_its_settings_along():
    project = project_of(20)
    state = with_spec(project.tabs["linear"], features=("a", "b"), terms=("a*b",), test_rows="a > 1")
    state = replace(state, typed={"a": "2"}, looks=replace(state.looks, sort=("a", True)))
    project = edited(project.showing({"linear": state}), "linear", rename_column(state.table, 0, "area"))
    state = project.tabs["linear"]
    assert (state.spec.features, state.spec.terms, state.spec.test_rows) == (
        ("area", "b"),
        ("area*b",),
        "area > 1",
    )
    assert (state.typed, state.looks.sort) == ({"area": "2"}, ("area", True))


def test_a_race_that_nobody_finishes_is_led_by_the_nearest_run():
    state = project_of(20).tabs["linear"]
    runs = [finished(with_method(state, rate=rate, steps=4)).run for rate in (5.0, 0.01, 0.5)]
    assert with_race(state, runs).method.rate == 0.5
