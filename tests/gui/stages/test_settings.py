"""What is asked for in the window is what runs."""

import json

import numpy as np
import pytest

import main
from core.model.settings import OPTIMIZER_LABELS
from gui.panels.controls import CONTROLS, make_control

X = np.linspace(5, 22, 40).round(2)
Y = (1.2 * X - 4 + 3 * np.sin(7 * X)).round(2)
TOWNS = "people,profit\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True))


def set_in_window(user, control, value):
    training = user.tab.view("training")
    own = {"method": training.method, "rate": training.rate}.get(control) or user.view("settings").controls[
        control
    ]
    user.type(own.field, value) if hasattr(own, "field") else user.choose(own.choice, value)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        (
            {"scaling": "No scaling", "rate": "0.001", "steps": "1500"},
            "--scaling none --rate 0.001 --steps 1500",
        ),
        ({"rate": "0.03", "steps": "40", "method": "RMSProp"}, "--rate 0.03 --steps 40 --optimizer rmsprop"),
        (
            {
                "method": "Mini-batch descent",
                "batch_size": "8",
                "steps": "9",
                "epochs": "3",
                "seed": "7",
                "test_size": "25",
            },
            "--optimizer minibatch --batch-size 8 --epochs 3 --seed 7 --test-size 0.25",
        ),
        (
            {"loss": "Huber loss", "huber_delta": "0.5", "l2": "2"},
            "--loss huber --huber-delta 0.5 --l2 2",
        ),
        ({"degree": "20", "l1": "3"}, "--degree 20 --l1 3"),
    ],
)
def test_the_window_agrees_with_the_command_line(user, capsys, settings, options):
    path = user.open(TOWNS)
    for control, value in settings.items():
        set_in_window(user, control, value)
    user.train()
    assert main.main(["fit", str(path), "--json", *options.split()]) == 0
    told = json.loads(capsys.readouterr().out)
    expected = [told["intercept"], *told["coefficients"].values()]
    assert user.workspace.model.coefficients[0] == pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert list(user.workspace.run.methods) == told["methods"]


def test_typed_parameters_show_their_cost_and_gradient_and_start_the_run(user):
    user.open("x,y\n1,1\n2,2\n3,3\n")
    typed = user.view("settings").controls["start"]
    user.type(typed.numbers[0].field, "1")
    user.type(typed.numbers[1].field, "2")
    # The errors are 2, 3 and 4.
    assert typed.there.text() == "Here the cost is 4.83333. The gradient is (3; 6.66667)."
    assert user.find("equationText").text() == "y = 2 × x + 1"
    user.train()
    run = user.workspace.run
    assert run.problem.model(run.steps[0].theta).coefficients[0] == pytest.approx([1, 2])


def test_a_hand_over_is_marked_on_the_timeline_and_named(user):
    user.sample("iris")
    user.click(user.view("columns").all_features) if len(user.workspace.spec.features) < 4 else None
    user.train()
    run, timeline = user.workspace.run, user.find("timeline")
    assert run.methods[0] == "batch" and len(run.methods) > 1
    assert run.index_at(run.plans[-1].first_step) in timeline.marks
    assert OPTIMIZER_LABELS[run.methods[-1]] in timeline.accessibleDescription()
    timeline.setValue(1)
    assert user.tab.view("training").method.choice.currentText() == "Auto: Batch descent"


def test_a_setting_from_more_stays_in_sight_and_every_copy_of_a_control_follows(user, qtbot):
    copies = {id: make_control(id, user.tab.model) for id in CONTROLS}
    for copy in copies.values():
        qtbot.addWidget(copy)
    set_in_window(user, "l2", "30")
    user.click(user.tab.view("settings").done)
    assert (
        user.tab.view("training").unusual.text() == "Ridge penalty λ: 30"
        and copies["l2"].field.text() == "30"
    )


def test_the_coach_shows_and_fixes_a_row_that_pulls_the_fit(user):
    user.open(TOWNS.replace(f"{X[37]},{Y[37]}", f"{X[37]},-999"))
    user.train()
    coach = user.tab.bar.coach
    assert coach.tone == "warning" and "38" in coach.message.text()
    show, fix = (button.accessibleName() for button in coach.buttons[:2])
    user.offer(coach, show)
    assert user.tab.stage == "data" and user.workspace.selected_rows == (37,)
    user.window.show_stage("train")
    user.offer(coach, fix)
    assert user.workspace.table.excluded == {37} and coach.tone == "good"


def test_train_uses_a_rate_that_was_typed_without_enter(user):
    user.find("rateInput").setText("0.7")
    user.train()
    assert user.workspace.run.plan.rate == 0.7 and "Converged" in user.find("statusText").text()
