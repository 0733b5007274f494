from dataclasses import replace

import pytest

from core.data.editing import delete_rows
from core.lessons.attempt import Attempt
from core.lessons.checks import still_to_do
from core.lessons.facts import figure
from core.lessons.reading import parse_lesson
from core.lessons.solving import solved
from core.lessons.staging import set_stage

RAW_HOUSES = 'sample = "two-houses", scaling = "none", rate = 0.1'


def stage_of(setup, task="", guess=""):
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
    return set_stage(parse_lesson(text.encode(), "t.toml"), 0)


@pytest.mark.parametrize(
    ("typed", "within", "is_right"),
    [("65", 0, True), ("66", 0, False), ("70,5", 0.1, True), ("70.5", 0.1, True), ("72", 0.1, False)],
)
def test_a_number_is_marked_against_the_run(typed, within, is_right):
    guess = f'guess = {{ question = "?", answer = "slope", within = {within} }}'
    attempt = Attempt(stage_of(RAW_HOUSES, 'until = "step",', guess))
    attempt.make_guess(typed)
    attempt.finish(solved(attempt.stage))
    assert (attempt.outcome.answer, attempt.outcome.was_right) == ("65", is_right)


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ("degree = 2", "set Curve degree to 2"),
        ("penalty = 0.5", "set Penalty to 0.5"),
        ("test_size = 0.29", "set Test rows to 29"),
        ("seed = 1", "set Seed to 1"),
        ('scaling = "none", steps = 3', "untick “Scale the features”"),
        ('features = ["rooms"]', "tick rooms"),
        ("exclude = [4]", "exclude row 4"),
        ("log_target = true", "use the log of price"),
        ('method = "momentum"', "set Method to Momentum"),
        ("steps = 7", "set Steps to 7"),
        ("falling_rate = true, rate = 0.5", "set Learning rate to 0.5"),
        ("typed = { size = 1200 }", "type 1200 for size"),
    ],
)
def test_each_change_is_asked_for_until_it_is_made(change, hint):
    stage = stage_of('sample = "houses", rate = 0.1, trained = true', f"change = {{ {change} }},")
    assert still_to_do(stage, stage.before, "Fit") == hint
    assert still_to_do(stage, solved(stage), "Fit") == ""


@pytest.mark.parametrize("race", ["rates", "methods", "scaling"])
def test_only_the_race_that_was_asked_for_will_do(race):
    stages = {
        kind: stage_of('sample = "houses", steps = 5', f'until = "race", race = "{kind}",')
        for kind in ("rates", "methods", "scaling")
    }
    stage = stages[race]
    for kind, other in stages.items():
        state = solved(replace(stage, step=other.step))
        assert (still_to_do(stage, state, "Fit") == "") == (kind == race)


def test_the_right_settings_on_an_edited_table_or_at_an_earlier_step_will_not_do():
    stage = stage_of('sample = "houses"')
    done = solved(stage)
    assert "undo" in still_to_do(stage, replace(done, table=delete_rows(done.table, [0])), "Fit")
    assert "Train" in still_to_do(stage, replace(done, position=3), "Fit")


def test_a_typed_value_counts_however_it_is_written():
    stage = stage_of(f"{RAW_HOUSES}, trained = true", "change = { typed = { size = 1.5 } },")
    state = replace(stage.before, typed={"size": " 1,50"})
    assert still_to_do(stage, state, "Fit") == ""
    assert figure("prediction", stage, state).text == "400"
