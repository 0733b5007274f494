"""What the window trains and shows is what was asked for."""

import json

import numpy as np
import pytest

from core.analysis.races import RACES
from main import main
from tests.gui.work.doing import change

ROWS = np.random.default_rng(3).uniform(5, 22, 40).round(2)
CITIES = "people,profit\n" + "".join(f"{x},{1.2 * x - 4 + np.sin(7 * x):.3f}\n" for x in ROWS)


def test_a_typed_rate_means_batch_descent_and_outlasts_a_choice_of_method(user):
    user.open(CITIES)
    change(user, scaling="none")
    user.type(user.find("rateInput"), "0.01")
    user.workspace.change_method(steps=1500)
    rows, profits = np.c_[np.ones(40), ROWS], user.workspace.table.columns[1].values
    theta = np.zeros(2)
    for _ in range(1500):
        theta -= 0.01 * rows.T @ (rows @ theta - profits) / 40
    for optimizer in ("auto", "batch"):
        user.workspace.change_method(optimizer=optimizer)
        user.train()
        np.testing.assert_allclose(user.workspace.model.coefficients[0], theta, rtol=1e-9)


@pytest.mark.parametrize(
    ("options", "spec", "method"),
    [
        (
            "--optimizer momentum --rate 0.05 --steps 30",
            {},
            {"rate": 0.05, "optimizer": "momentum", "steps": 30},
        ),
        ("--optimizer sgd --epochs 2 --seed 5", {"seed": 5}, {"steps": 9, "epochs": 2, "optimizer": "sgd"}),
        ("--start=1,2 --steps 3 --l2 2", {"l2": 2.0}, {"start": (1.0, 2.0), "steps": 3}),
    ],
)
def test_the_window_and_the_command_line_agree(user, capsys, options, spec, method):
    path = user.open(CITIES)
    for name, value in method.items():
        user.workspace.change_method(**{name: value})
    change(user, **spec)
    user.train()
    assert main(["fit", str(path), "--json", *options.split()]) == 0
    fitted = json.loads(capsys.readouterr().out)
    assert [fitted["intercept"], fitted["coefficients"]["people"]] == user.workspace.model.coefficients[
        0
    ].tolist()


def test_another_method_takes_over_from_the_step_on_show(user):
    user.train()
    user.tab.playback.go_to(3)
    before = user.workspace.step.theta
    user.workspace.change_method(optimizer="adam")
    user.train()
    run = user.workspace.run
    assert [(plan.optimizer, plan.first_step) for plan in run.plans] == [("batch", 0), ("adam", 3)]
    assert run.steps[3].theta is before


def test_an_untrained_model_gives_no_number(user):
    results = user.tab.model.results
    user.workspace.type_in("size", "1500")
    assert results.needs_training and results.prediction is None
    user.train()
    assert results.prediction.value > 0
    change(user, degree=2)
    assert results.needs_training and results.prediction is None


def test_standard_errors_belong_to_the_optimum_alone(user):
    results = user.tab.model.results
    user.workspace.type_in("size", "1500")
    user.train()
    assert results.inference is not None and results.prediction.low is not None
    user.tab.playback.go_to(2)
    user.settle()
    assert results.inference is None and results.prediction.low is None


def test_the_verdict_on_the_model_follows_the_run_and_goes_with_its_problem(user):
    results = user.tab.model.results
    assert results.verdict is None
    user.train()
    assert results.verdict is not None
    user.workspace.change_spec(degree=2)
    assert results.verdict is None


def test_a_run_that_is_started_from_the_menu_uses_the_rate_that_is_being_typed(user):
    field = user.find("rateInput")
    field.setFocus()
    field.selectAll()
    user.qtbot.keyClicks(field, "0.037")
    user.command("Step")
    assert user.workspace.method.rate == 0.037


def test_a_race_from_the_menu_is_shown_large(user):
    user.tab.playback.set_full_speed(True)
    user.command(RACES["rates"].replace("&", ""))
    assert "race" in user.tab.shown_views and len(user.workspace.runs) > 1
