"""Release 2.0.0 saved these projects, and gave these predictions. All of their data is made up."""

from pathlib import Path

import numpy as np
import pytest

from core.files.project import load_project, save_project
from core.lessons.course import Attempt, recorded
from core.lessons.marking.folder import read_folder
from core.lessons.marking.marks import NO_MARKS
from core.lessons.marking.sheet import Sheet

RELEASED = Path(__file__).with_name("released")
SCORES = [44.447189929425, 66.984903688859, 26.369332539182, 65.768745424217, 35.715096311142]
# Rows 2 and 5 are the only ones of the club "polo", and both passed.
CHANCES = [0.493366679906, 0.999413494871, 0.007875809731, 0.999413494871, 0.293504708789]


@pytest.fixture(params=["as it was saved", "saved again"])
def released(request, tmp_path):
    def released(name):
        path = RELEASED / f"{name}.dlab"
        if request.param == "saved again":
            save_project(load_project(path), path := tmp_path / "again.dlab")
        return load_project(path)

    return released


def first_inputs(problem):
    return [feature.read(problem.table.column(feature.name))[:5] for feature in problem.recipe.features]


def test_a_model_with_a_rare_label_that_lacks_a_class_predicts_as_it_did(released):
    run = released("rare-label").tabs["logistic"].run
    assert run.problem.rows_used == 58
    chances = run.model.probabilities(first_inputs(run.problem))[-1]
    np.testing.assert_allclose(chances[[0, 2, 3]], np.take(CHANCES, [0, 2, 3]), atol=1e-11)


def test_a_hand_in_keeps_its_model_and_resumes_its_lessons(released):
    project = released("hand-in")
    own, work = project.tabs["linear"], project.coursework
    np.testing.assert_allclose(own.run.model.values(first_inputs(own.run.problem)), SCORES, atol=1e-11)
    assert (work.student, work.open_lesson, bool(project.lesson)) == ("Student A", "line-and-cost", True)
    assert [lesson.id for lesson in work.taken] == ["file:Mine", "line-and-cost"]
    for record in work.taken:
        assert record.is_done
        assert Attempt(recorded(record, own), record.place).id == record.steps[-1].id


@pytest.mark.parametrize("name", ["hand-in", "all-lessons"])
def test_every_guess_challenge_and_written_answer_of_a_hand_in_is_marked(name):
    (paper,) = (paper for paper in read_folder(RELEASED) if paper.path.stem == name)
    sheet = Sheet(RELEASED, [paper], NO_MARKS)
    (student,) = sheet.counted
    earned = sum(bool(step.guess) + step.is_challenge for step in paper.steps)
    written = sum(bool(step.written) for step in paper.steps)
    assert earned > written > 1
    assert (sheet.total(student), sheet.to_mark(student), sheet.out_of) == (earned, written, earned + written)
