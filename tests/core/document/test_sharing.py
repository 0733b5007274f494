"""What a new table, a lesson and a kept model leave of the work, in both tabs."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.editing import rename_column, set_values
from core.data.read.reader import read_text
from core.document.changes import keeping, with_spec
from core.document.history import History, recorded, redone, undone
from core.document.opening import in_lesson, joined, out_of_lesson, sample_state, table_project
from core.document.runs import built, finished
from core.document.sharing import edited, is_edited_since, targeted, with_kept_model, with_kept_settings
from core.document.unsaved import Disk
from core.files.project import read_hand_in, save_project

HOMES = "size,age,price\n1,9,310\n2,3,490\n3,7,720\n4,1,880\n5,8,990\n"


def project_of(text=HOMES, name="homes"):
    return table_project(read_text(text, name), None)


def with_a_kept_line():
    project = project_of()
    line = finished(with_spec(project.tabs["linear"], target="price", features=("size",)))
    return project.showing({"linear": keeping(line)}, "linear"), line.run


def with_a_new_price(project):
    return edited(project, "linear", set_values(project.tabs["linear"].table, 0, {"price": 100}))


def test_an_edit_goes_to_both_tabs_and_a_finished_fit_follows_it():
    project = with_a_new_price(with_a_kept_line()[0])
    assert project.tabs["linear"].table is project.tabs["logistic"].table
    assert (project.tabs["linear"].due, project.tabs["logistic"].due) == ("refit", None)


def test_a_kept_model_s_settings_are_used_on_the_table_as_it_is_now():
    project, run = with_a_kept_line()
    assert not is_edited_since(project.tabs["linear"], run)
    project = with_a_new_price(project)
    project = edited(project, "linear", rename_column(project.tabs["linear"].table, 0, "area"))
    state = with_spec(project.tabs["linear"], features=("age",), degree=2)
    assert is_edited_since(state, run)
    used = built(with_kept_settings(state, run))
    assert used.table is state.table and used.spec.features == ("area",) and used.kept == (run,)
    slope, intercept = np.polyfit([1, 2, 3, 4, 5], [100, 490, 720, 880, 990], 1)
    assert used.run.model.coefficients[0] == pytest.approx([intercept, slope], rel=1e-5)


def test_a_kept_model_s_own_table_comes_back_in_both_tabs():
    project, run = with_a_kept_line()
    back = with_kept_model(with_a_new_price(project), "linear", run)
    assert [state.table for state in back.tabs.values()] == [run.problem.table] * 2
    assert back.tabs["linear"].run is run


def test_marking_finds_the_model_in_a_file_that_was_saved_before_its_fit_was_ready(tmp_path):
    save_project(with_a_new_price(with_a_kept_line()[0]), tmp_path / "early.dlab")
    r2 = np.corrcoef([1, 2, 3, 4, 5], [100, 490, 720, 880, 990])[0, 1] ** 2
    assert read_hand_in(tmp_path / "early.dlab").models["linear"].train["r2"] == pytest.approx(r2)


def test_a_column_of_labels_is_predicted_in_the_logistic_tab():
    project = project_of("sold,size,price\nno,1,310\nyes,2,490\nno,3,720\nyes,4,880\n")
    project = targeted(project.showing({}, "linear"), "linear", "sold")
    assert (project.current, project.tabs["logistic"].spec.target) == ("logistic", "sold")


@pytest.mark.parametrize("has_own_settings", [False, True])
def test_a_new_table_leaves_the_other_tab_alone_only_if_it_holds_work(has_own_settings):
    old = project_of(name="old")
    if has_own_settings:
        old = old.showing({"logistic": with_spec(old.tabs["logistic"], l2=1.0)})
    tabs = joined(old, project_of(name="new"), Disk()).tabs
    assert tabs["linear"].table.name == "new"
    assert tabs["logistic"].table.name == ("old" if has_own_settings else "new")


def test_the_student_s_own_tabs_wait_behind_a_lesson():
    own = project_of()
    lesson = in_lesson(own, sample_state("two-houses"))
    lesson = edited(lesson, "linear", set_values(lesson.shown.tabs["linear"].table, 0, {"price": 1}))
    assert out_of_lesson(lesson).shown.tabs == own.tabs


def test_undoing_a_threshold_leaves_the_training_that_was_done_since():
    before = project_of()
    after = before.showing({"linear": replace(before.tabs["linear"], threshold=0.3)})
    trained = after.showing({"linear": finished(after.tabs["linear"])})
    steps, back = undone(recorded(History(), before, after), trained)
    assert (back.tabs["linear"].threshold, back.tabs["linear"].run) == (0.5, trained.tabs["linear"].run)
    assert redone(steps, back)[1].tabs["linear"].threshold == 0.3
