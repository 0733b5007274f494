"""Files that earlier releases wrote. All of their data is made up."""

import json
from pathlib import Path

import numpy as np
import pytest

from core.engine.descent import descend
from core.engine.run import start_run
from core.files.project import load_project, read_hand_in, save_project

RELEASED = Path(__file__).with_name("released")
# What commit 00cc41c said of each run as it saved it.
AS_SAVED = json.loads((RELEASED / "as-saved.json").read_text())


def released(name):
    return load_project(RELEASED / f"{name}.dlab")


def runs_of(project):
    return [run for state in project.tabs.values() for run in (state.run, *state.kept) if run]


@pytest.mark.parametrize("name", AS_SAVED)
def test_a_released_project_keeps_its_models_and_predictions(name, tmp_path):
    save_project(project := released(name), tmp_path / "again.dlab")
    for runs in (runs_of(project), runs_of(load_project(tmp_path / "again.dlab"))):
        for run, saved in zip(runs, AS_SAVED[name], strict=True):
            problem, model = run.problem, run.model
            assert [term.name for term in problem.recipe.terms] == saved["terms"]
            assert list(problem.target.classes) == saved["classes"]
            assert [problem.rows_used, run.last.number, run.status] == [
                saved[key] for key in ("rows", "steps", "status")
            ]
            inputs = [values[:6] for values in problem.train.inputs()]
            predicted = model.values(inputs) if problem.is_linear else model.probabilities(inputs)[-1]
            np.testing.assert_allclose(predicted, saved["predictions"], rtol=1e-13)
            np.testing.assert_allclose(model.coefficients.ravel()[:8], saved["coefficients"], atol=1e-12)
            descend(run.branch(len(run.steps) // 2), one_step=True)


def test_the_textbook_run_opens_for_good():
    project = released("two-houses")
    state = project.tabs["linear"]
    assert (project.current, project.notes) == ("linear", "Made up: two houses.")
    # The textbook's result for rate 0.01 and 10,000 steps.
    np.testing.assert_allclose(state.run.model.coefficients, [[100.011568, 199.992851]], atol=1e-6)
    assert (state.kept[0].status, state.typed) == ("diverged", {"size": "1.2"})
    logistic = project.tabs["logistic"]
    assert (logistic.position, logistic.threshold, logistic.table.excluded) == (3, 0.3, {2, 5})
    assert [plan.optimizer for plan in logistic.run.plans] == ["momentum", "adam"]


def test_each_tab_keeps_its_own_table_and_the_answers_come_along():
    project = released("two-tables")
    assert [state.table.name for state in project.tabs.values()] == ["homes.csv", "exams.csv"]
    rates, line = project.coursework.lessons
    assert (str(rates.title), str(line.steps[0].guess)) == ("The learning rate", "250")
    assert (str(rates.steps[0].guess), rates.steps[0].guess.was_right) == ("It crawls", True)
    marked = read_hand_in(RELEASED / "two-tables.dlab")
    assert (marked.coursework, marked.models["logistic"].target) == (project.coursework, "passed")


def test_a_start_set_by_hand_is_still_the_same_line():
    state = released("kept-runs-and-a-start").tabs["linear"]
    assert state.run.steps[0].theta.tolist() == [150, -20]
    np.testing.assert_allclose(start_run(state.run.problem, state.method).last.theta, [150, -20])


def test_what_the_reader_said_is_kept_word_for_word():
    table = released("blanks-and-redundant-terms").tabs["linear"].table
    assert table.column("b").strays == {5: "oops"}
    assert any("oops" in str(finding) for finding in table.column("b").findings)
    assert any("Made up" in str(omission) for omission in table.reading.omissions)
