"""What counts as unsaved, and which changes would leave work nowhere."""

from dataclasses import replace
from pathlib import Path

import pytest

from core.data.editing import exclude_rows, rename_column, set_values
from core.data.read.reader import read_text
from core.document.changes import keeping, restarted, with_method, with_race, with_spec
from core.document.coursework import named
from core.document.opening import in_lesson, sample_project, sample_state, table_project
from core.document.project import ViewState
from core.document.runs import finished
from core.document.sharing import edited
from core.document.unsaved import NOTHING, Disk, is_unsaved, relies_on, would_lose

HOMES = "size,price\n1,310\n2,490\n3,720\n4,880\n"
CSV = Path("homes.csv")


def homes(source=CSV):
    return table_project(read_text(HOMES, "homes.csv"), source)


def in_tab(change):
    return lambda project: project.showing({"linear": change(project.shown.tabs["linear"])})


def in_table(change):
    return lambda project: edited(project, "linear", change(table_in(project)))


def table_in(project):
    return project.shown.tabs["linear"].table


edit_a_cell = in_table(lambda table: set_values(table, 0, {"price": 1}))
train = in_tab(finished)
keep_a_run = in_tab(lambda state: keeping(finished(state)))

WORK = {
    "a cell": edit_a_cell,
    "a column's name": in_table(lambda table: rename_column(table, 0, "area")),
    "an excluded row": in_table(lambda table: exclude_rows(table, [1], True)),
    "the penalty": in_tab(lambda state: finished(with_spec(state, l2=1.0))),
    "the rate": in_tab(lambda state: finished(with_method(state, rate=0.3))),
    "the threshold": in_tab(lambda state: replace(state, threshold=0.3)),
    "the step": in_tab(lambda state: replace(state, position=1)),
    "a reset": in_tab(restarted),
    "a kept run": in_tab(keeping),
    "the notes": lambda project: replace(project, notes="Mine."),
    "the name": lambda project: replace(project, coursework=named(project.coursework, "Student A")),
}
NO_WORK = {
    "the stage and sort": in_tab(lambda state: replace(state, looks=ViewState("check", ("size", True)))),
    "selected rows": in_tab(lambda state: replace(state, selected=(1,))),
    "a value to predict": in_tab(lambda state: replace(state, typed={"size": "2"})),
    "the tab in front": lambda project: project.showing({}, "logistic"),
    "a race": in_tab(lambda state: replace(state, kept=(state.run,), raced=(state.run,))),
    "training again": train,
    "a fit that is due": in_tab(lambda state: replace(restarted(state), due="refit")),
    "a look at a lesson": lambda project: in_lesson(project, sample_state("two-houses")),
}


@pytest.mark.parametrize("name", WORK)
def test_a_saved_project_is_unsaved_after_a_change_to(name):
    saved = train(homes())
    changed = WORK[name](saved)
    assert is_unsaved(changed, Disk(saved)) and not is_unsaved(changed, Disk(changed))


@pytest.mark.parametrize("name", NO_WORK)
def test_a_saved_project_stays_saved_after(name):
    saved = train(homes())
    assert not is_unsaved(NO_WORK[name](saved), Disk(saved))


def test_an_edit_that_is_typed_back_is_no_work():
    saved = homes()
    typed_back = in_table(lambda table: set_values(table, 0, {"price": 310}))(edit_a_cell(saved))
    assert not is_unsaved(typed_back, Disk(saved))


def test_settings_are_play_on_a_sample_and_work_on_the_user_s_table():
    change = in_tab(lambda state: with_spec(state, degree=2))
    assert not is_unsaved(change(sample_project()), Disk()) and is_unsaved(change(homes()), Disk())
    assert is_unsaved(edit_a_cell(sample_project()), Disk())
    assert is_unsaved(keep_a_run(sample_project()), Disk())


def test_a_race_on_a_sample_is_no_work():
    project = train(sample_project())
    assert not is_unsaved(in_tab(lambda state: with_race(state, [state.run]))(project), Disk())


def test_a_project_whose_file_is_lost_is_unsaved():
    assert is_unsaved(sample_project(), Disk(NOTHING))


def test_on_read_only_work_only_the_notes_count():
    theirs = train(homes())
    disk = Disk(theirs, is_read_only=True)
    assert not is_unsaved(WORK["the penalty"](theirs), disk) and is_unsaved(WORK["the notes"](theirs), disk)


def test_a_pasted_table_is_saved_only_while_its_csv_lasts():
    pasted = homes(source=HOMES)
    saved = Disk().with_table(CSV, table := table_in(pasted))
    lost = saved.with_table(CSV, None)
    assert [is_unsaved(pasted, disk) for disk in (Disk(), saved, lost)] == [True, False, True]
    assert relies_on(pasted, table, lost) and not relies_on(pasted, table, replace(lost, project=pasted))


def test_a_csv_does_not_hold_excluded_rows():
    project = WORK["an excluded row"](homes())
    assert is_unsaved(project, Disk().with_table(CSV, table_in(project)))


def test_a_table_whose_own_file_has_been_saved_over_is_unsaved():
    opened = homes()
    disk = Disk().with_table(CSV, table_in(edit_a_cell(opened)))
    assert not is_unsaved(opened, Disk())
    assert is_unsaved(opened, disk) and is_unsaved(opened, disk.with_table(CSV, None))


@pytest.mark.parametrize("change", [edit_a_cell, keep_a_run])
def test_work_in_a_lesson_s_tabs_is_unsaved(change):
    project = change(in_lesson(homes(), sample_state("two-houses")))
    assert is_unsaved(project, Disk()) and not is_unsaved(project, Disk(project))


@pytest.mark.parametrize("change", [edit_a_cell, keep_a_run, WORK["the notes"], WORK["the name"]])
def test_work_would_be_lost_unless_it_stays_or_is_on_disk(change):
    project = change(homes())
    assert would_lose(project, sample_project(), Disk())
    assert not would_lose(project, project, Disk())
    assert not would_lose(project, sample_project(), Disk(project))


def test_a_table_that_is_still_in_its_file_would_not_be_lost():
    assert not would_lose(homes(), sample_project(), Disk())
