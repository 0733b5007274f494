from dataclasses import replace

import pytest

from core.data.editing import delete_rows
from core.data.read.reader import read_text
from core.document import coursework
from core.document.changes import with_method, with_spec
from core.document.coursework import Coursework
from core.document.project import TabState
from core.document.runs import built, finished
from core.errors import UserError
from core.lessons.course import Attempt, Course, built_in, on_own_table
from core.lessons.facts import figure
from core.lessons.library import built_in_lessons
from core.lessons.reading import parse_lesson
from core.lessons.staging import set_up, trained
from core.lessons.tasks import solved, still_to_do
from core.model.settings import Spec

RAW_HOUSES = 'sample = "two-houses", scaling = "none", rate = 0.1'


def attempt_at(setup, task="", guess=""):
    text = f"""
        title = "T"
        [[step]]
        title = "S"
        say = "."
        explain = "."
        setup = {{ {setup} }}
        task = {{ {task} say = "." }}
        {guess}
    """
    return Attempt(Course(parse_lesson(text, "t.toml", rehearsed=False), text), 0)


def finish(attempt):
    attempt.outcome = attempt.outcome_of(solved(attempt.exercise))
    return attempt


@pytest.mark.parametrize(
    ("typed", "within", "is_right"),
    [("65", 0, True), ("66", 0, False), ("70,5", 0.1, True), ("70.5", 0.1, True), ("72", 0.1, False)],
)
def test_a_number_is_marked_against_the_run(typed, within, is_right):
    guess = f'guess = {{ question = "?", answer = "slope", within = {within} }}'
    attempt = attempt_at(RAW_HOUSES, 'until = "step",', guess)
    attempt.type_guess(typed)
    assert (str(finish(attempt).outcome.answer), attempt.is_right(attempt.guess)) == ("65", is_right)


def test_only_the_first_guess_is_kept_and_marked_even_if_the_task_is_done_later():
    first, second = (
        attempt_at(RAW_HOUSES, "", 'guess = { question = "?", choices = ["a", "b"], answer = 2 }')
        for _ in "12"
    )
    first.choose(0)
    work = first.noted_in(coursework.opened(Coursework(), first.course.blank_record(0)))
    second.choose(1)
    work = finish(second).noted_in(coursework.opened(work, second.course.blank_record(0)))
    work = coursework.helped(work, "1")
    (step,) = work.in_progress.steps
    assert (step.guess.choice, step.guess.was_right, step.is_done, step.was_helped) == (0, False, True, False)


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ("degree = 2", "Set “Polynomial degree” to 2."),
        ("penalty = 0.5", "Set “Ridge penalty λ” to 0.5."),
        ("l1 = 2", "Set “Lasso penalty λ” to 2."),
        ("test_size = 0.29", "Set “Test rows, %” to 29."),
        ("seed = 1", "Set “Seed” to 1."),
        ('scaling = "none", steps = 3', "Turn scaling off."),
        ('features = ["rooms"]', "Set “Features” to “rooms”."),
        ("exclude = [4]", "Exclude row 4."),
        ('cells = [{ row = 2, column = "size", value = 5 }]', "In row 2, change “size” to “5”."),
        ("log_target = true", "Turn on “Use the log of the target”."),
        ('method = "momentum"', "Choose “Momentum”."),
        ("epochs = 7", "Set “Epochs” to 7."),
        ("falling_rate = true, rate = 0.5, steps = 9", "Set “Learning rate α” to 0.5."),
        ("typed = { size = 1200 }", "Type 1200 for “size”."),
    ],
)
def test_each_change_is_asked_for_until_it_is_made(change, hint):
    exercise = attempt_at(
        'sample = "houses", rate = 0.1, trained = true', f"change = {{ {change} }},"
    ).exercise
    assert still_to_do(exercise, exercise.before) == hint
    assert still_to_do(exercise, solved(exercise)) == ""


def test_a_goal_frees_only_the_settings_that_the_solution_changes():
    task = 'change = { rate = 0.5 }, goal = ["gap < 1"], challenge = true,'
    exercise = attempt_at('sample = "houses", rate = 0.01, steps = 10', task).exercise
    assert still_to_do(exercise, trained(exercise.before)) == "“Cost above the minimum” must be below 1%."
    assert still_to_do(exercise, finished(with_method(exercise.before, rate=1.2))) == ""
    assert "“Steps” to 10" in still_to_do(exercise, finished(with_method(exercise.before, steps=5_000)))
    assert "up again" in still_to_do(exercise, finished(with_spec(exercise.goal, target="rooms")))
    assert "up again" in still_to_do(exercise, finished(with_method(exercise.goal, start=(30_000, 160))))


@pytest.mark.parametrize("id", [id for id in built_in_lessons() if id != "end-test"])
def test_no_challenge_is_passed_by_only_pressing_train(id):
    lesson = built_in(id).lesson
    exercise = set_up(lesson, len(lesson.steps) - 1)
    assert still_to_do(exercise, trained(exercise.before))


@pytest.mark.parametrize("race", ["rates", "methods", "scaling"])
def test_only_the_race_that_was_asked_for_will_do(race):
    exercises = {
        kind: attempt_at('sample = "houses", steps = 5', f'until = "race", race = "{kind}",').exercise
        for kind in ("rates", "methods", "scaling")
    }
    for kind, other in exercises.items():
        assert (still_to_do(exercises[race], solved(other)) == "") == (kind == race)


@pytest.mark.parametrize("loss", ["squared", "absolute"])
def test_a_race_of_methods_needs_every_method_that_can_fit_the_loss(loss):
    setup = f'sample = "houses", steps = 5, loss = "{loss}"'
    exercise = attempt_at(setup, 'until = "race", race = "methods",').exercise
    done = solved(exercise)
    absent = next(run for run in done.kept if run is not done.run)
    without_one = replace(done, kept=tuple(run for run in done.kept if run is not absent))
    assert (still_to_do(exercise, done), still_to_do(exercise, without_one)) == ("", "Start the race.")


def test_the_right_settings_on_an_edited_table_or_at_an_earlier_step_will_not_do():
    exercise = attempt_at('sample = "houses"').exercise
    done = solved(exercise)
    assert "Undo" in still_to_do(exercise, replace(done, table=delete_rows(done.table, [0])))
    assert "Train" in still_to_do(exercise, replace(done, position=3))


def test_a_typed_value_counts_however_it_is_written():
    exercise = attempt_at(f"{RAW_HOUSES}, trained = true", "change = { typed = { size = 1.5 } },").exercise
    state = replace(exercise.before, typed={"size": " 1,50"})
    assert still_to_do(exercise, state) == ""
    assert str(figure("prediction", exercise, state)) == "400"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("1,2\n2,3\n3,5\n", "at least 4 rows"),
        ("a,2\nb,3\na,5\nb,1\n", "at least one feature are numbers"),
        # The flat line from which the lesson starts is already the best.
        ("1,1\n2,2\n3,2\n4,1\n", "would be false"),
    ],
)
def test_a_lesson_does_not_start_on_a_table_that_it_would_misdescribe(rows, words):
    state = TabState(read_text(f"x,y\n{rows}", "ours"), Spec("y", ("x",), mode="linear"))
    with pytest.raises(UserError, match=words):
        on_own_table(built_in("learning-rate"), state)


def test_a_run_that_diverges_does_not_meet_a_goal_of_few_steps():
    task = 'change = { rate = 0.9 }, goal = ["steps < 20"], challenge = true,'
    exercise = attempt_at('sample = "two-houses", method = "batch", rate = 0.1', task).exercise
    fast, wild = (trained(built(with_method(exercise.before, rate=rate))) for rate in (0.8, 50))
    assert wild.step_number < 20 and "diverges" in still_to_do(exercise, wild)
    assert not still_to_do(exercise, fast)
