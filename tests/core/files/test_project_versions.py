"""Files of each version of the format. All of their data is made up."""

import json
import subprocess
import sys
from pathlib import Path

import msgspec.inspect
import numpy as np
import pytest

from core.files.format.schema import Manifest
from core.files.project import load_project, read_hand_in, save_project
from core.training.descend import descend
from core.training.run import start_run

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
            predicted = (
                model.values(inputs) if not problem.target.classes else model.probabilities(inputs)[-1]
            )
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


def saved_fields(kind, found):
    """Each field of each record under this type, and whether a file must have it."""
    if hasattr(kind, "cls") and hasattr(kind, "fields"):
        found.update({f"{kind.cls.__name__}.{field.name}": field.required for field in kind.fields})
    inner = [getattr(kind, name, None) for name in ("item_type", "value_type")]
    inner += [*getattr(kind, "types", ()), *(field.type for field in getattr(kind, "fields", ()))]
    for each in filter(None, inner):
        saved_fields(each, found)
    return found


def test_version_2_keeps_its_fields():
    """The app's records are the format. To rename or remove a field takes a version 3 and a migration."""
    pinned = set((RELEASED / "version-2-fields.txt").read_text().split())
    fields = saved_fields(msgspec.inspect.type_info(Manifest), {})
    assert pinned - fields.keys() == set()
    assert [name for name, is_required in fields.items() if is_required and name not in pinned] == []


def test_a_version_2_file_opens_for_good():
    project = released("version-2")
    linear, logistic = project.tabs["linear"], project.tabs["logistic"]
    assert (project.notes, project.coursework.student, project.lesson.current) == (
        "Made up.",
        "Kim",
        "linear",
    )
    assert linear.table is logistic.table and linear.table.column("double").formula == "2 * size"
    assert (logistic.looks.stage, logistic.looks.sort, logistic.selected) == ("check", ("size", True), (1, 4))
    assert [(run.plan.optimizer, run.problem.spec.loss) for run in linear.kept] == [("rmsprop", "huber")]
    assert linear.kept[0].problem.table is not linear.table and linear.kept[0].plan.method.start == (80, 60)
    size, price = (linear.table.column(name).values for name in ("size", "price"))
    known = ~np.isnan(size)
    slope, intercept = np.polyfit(size[known], price[known], 1)
    np.testing.assert_allclose(linear.run.model.coefficients[0, :2], [intercept, slope], rtol=1e-6)
    assert (linear.run.problem.rows_used, linear.table.column("size").strays) == (29, {3: "oops"})


def test_every_sentence_that_can_be_saved_has_its_words_when_a_project_opens():
    code = """
import importlib, pkgutil
import core.data, core.model, core.training, core.files.format.unpacking, core.words
known = set(core.words._WORDINGS)
for package in (core.data, core.model, core.training):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
assert known == set(core.words._WORDINGS), set(core.words._WORDINGS) - known
"""
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], check=True)
