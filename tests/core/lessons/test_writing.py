from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from core.analysis.races import race
from core.data.editing import exclude_rows, set_values, with_test_rows
from core.data.read.reader import read_text
from core.document.changes import with_method, with_race, with_spec, with_table
from core.document.opening import sample_project
from core.document.project import TabState
from core.document.runs import built, finished
from core.errors import UserError
from core.lessons.capturing import setup_of, task_between
from core.lessons.course import from_source
from core.lessons.draft import empty_draft, new_step, source_of
from core.lessons.schema import Task
from core.lessons.staging import set_up
from core.lessons.tasks import still_to_do
from core.model.settings import Intervals, Method, Spec

HOMES = """sold;area;kind;zip;price
03.02.2021;41,5;"a \"\"b\"\"";10115;120 €
14.02.2021;60;c, d;10117;180 €
25.03.2021;;c, d;10115;150 €
26.04.2021;82,25;c, d;10119;260 €
27.05.2021;95;"a \"\"b\"\"";10117;270 €
28.06.2021;120;c, d;10119;390 €
"""


def exercise_between(before, after):
    """As a student gets it, by way of the file."""
    task = Task(say="Do it.", **task_between(before, after))
    step = structs.replace(new_step(setup_of(before), ("fit",)), title="S", say=".", explain=".", task=task)
    course = from_source(source_of(structs.replace(empty_draft(), title="T", steps=(step,))), "t.toml")
    return set_up(course.lesson, 0)


def test_the_file_holds_the_table_as_the_teacher_had_it():
    table = read_text(HOMES, "homes")
    table = exclude_rows(with_test_rows(table, table), [1], True)
    state = built(TabState(table, Spec("price", ("area",), mode="linear", missing="fill"), Method("exact")))
    copy = exercise_between(state, finished(state)).before.table
    assert (copy.names, copy.excluded, copy.test_rows) == (table.names, {1}, set(range(6, 12)))
    for ours, theirs in zip(table.columns, copy.columns, strict=True):
        np.testing.assert_array_equal(ours.values, theirs.values)
        assert (ours.kind, ours.levels) == (theirs.kind, theirs.levels)
    assert copy.column("price").notation.currency == "€"


@pytest.mark.parametrize(
    "setting", [{"group": "rooms"}, {"order": "rooms"}, {"curves": ("size",), "l2": 0.0}]
)
def test_a_step_keeps_the_teacher_s_groups_order_curves_and_kind_of_range(setting):
    state = with_spec(sample_project().tabs["linear"], test_size=0.25, **setting)
    state = built(replace(state, intervals=Intervals(range="formula")))
    exercise = exercise_between(state, finished(state))
    assert (exercise.before.spec, exercise.before.intervals) == (state.spec, state.intervals)
    assert "again" in still_to_do(exercise, replace(finished(exercise.before), intervals=Intervals()))


def stepped(state):
    return replace(finished(state), position=3)


@pytest.mark.parametrize(
    ("until", "do"),
    [
        ("trained", lambda s: finished(with_spec(s, degree=2, l2=0.5))),
        ("trained", lambda s: finished(with_spec(s, curves=("size",)))),
        ("trained", lambda s: finished(with_spec(with_spec(s, curves=("size",)), l2=0.0))),
        ("trained", lambda s: finished(with_method(s, optimizer="adam"))),
        ("trained", lambda s: finished(with_method(s, rate=None))),
        ("trained", lambda s: replace(finished(s), typed={"size": "1200"})),
        ("trained", lambda s: finished(with_table(s, set_values(s.table, 4, {"price": 1.5})))),
        ("step", stepped),
        ("by hand", lambda s: built(with_method(s, start=(1.0, 2.0)))),
        ("new start", lambda s: finished(with_method(s, start=(1.0, 2.0)))),
        ("race", lambda s: replace(with_race(s, race("rates", s.run)), position=None)),
    ],
)
def test_what_the_teacher_does_becomes_a_task_that_the_same_actions_finish(until, do):
    before = built(with_method(sample_project().tabs["linear"], optimizer="batch", rate=0.3, steps=20))
    exercise = exercise_between(before, do(before))
    assert exercise.step.task.until == until and exercise.setup.sample == "houses"
    assert still_to_do(exercise, exercise.before) and not still_to_do(exercise, do(exercise.before))


def test_a_step_starts_where_the_teacher_s_random_start_did():
    before = built(with_method(sample_project().tabs["linear"], optimizer="batch", rate=0.3, init="random"))
    exercise = exercise_between(before, finished(before))
    assert np.abs(before.run.steps[0].theta).min() > 0
    np.testing.assert_allclose(exercise.before.run.steps[0].theta, before.run.steps[0].theta)
    assert not still_to_do(exercise, finished(exercise.before))


def test_a_task_that_turns_to_a_random_start_is_refused():
    before = built(sample_project().tabs["linear"])
    with pytest.raises(UserError, match="random start"):
        task_between(before, with_method(before, init="random"))


def test_a_table_that_is_too_large_for_a_lesson_is_refused():
    table = read_text("x,y\n" + "".join(f"{i / 7},{i / 3}\n" for i in range(70_000)), "long")
    with pytest.raises(UserError, match="too large for a lesson"):
        setup_of(TabState(table, Spec("y", ("x",), mode="linear")))
