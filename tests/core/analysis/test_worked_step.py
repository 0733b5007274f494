import re

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from core.analysis.worked_step import work_step
from tests.core.tables import (
    DESCENTS,
    METHODS,
    advance,
    problem_of,
    random_rows,
    run_on,
    scaled_with_ones,
    two_houses,
)


def on_a_calculator(text):
    for shown, typed in {",": "", "−": "-", "×": "*", "÷": "/", "²": " ** 2"}.items():
        text = text.replace(shown, typed)
    return eval(re.sub(r"√([\d.e-]+)", r"\1 ** 0.5", text))


CASES = {
    "linear": (0, {}),
    "huber lasso": (0, {"loss": "huber", "l1": 90}),
    "logistic ridge": (2, {"l2": 3}),
    "softmax lasso": (3, {"l1": 2}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("optimizer", METHODS)
def test_it_is_the_engines_step_and_its_sums_are_right(case, optimizer):
    classes, spec = CASES[case]
    problem = problem_of(*random_rows(1, 70, classes=classes), **spec)
    run = run_on(problem, optimizer=optimizer, steps=5, falling_rate=bool(spec), init="random")
    for index in (0, 1, 3):
        # A run that stops here has no next step to copy.
        worked, engine = work_step(run.branch(index), index), advance(run.branch(index))
        assert_allclose(worked.new_theta, engine.theta, rtol=1e-11, atol=1e-13)
        for update, new in zip(worked.updates, engine.theta, strict=False):
            for line in update.split(";"):
                values = [on_a_calculator(side) for side in re.split("[←=]", line)[1:]]
                assert values[0] == pytest.approx(values[-1], rel=1e-4, abs=1e-4), update
            assert values[-1] == pytest.approx(new, rel=1e-5), update


def formula_as_python(latex):
    """The last rule of a formula: the update of θ."""
    rule = latex.split(r"\theta \leftarrow")[1]
    rule = re.sub(r"\\hat\{(\w)\}", r"\1_hat", rule)
    rule = re.sub(r"\\frac\{(\w+)\}\{\\sqrt\{(\w+)\}(.*)\}", r"\1 / (\2 ** 0.5\3)", rule)
    return re.sub(r"(\w)\^\{-1\}", r"\1_inverse @", rule).replace(r"\,", "*").replace("\\", "")


@pytest.mark.parametrize("optimizer", DESCENTS)
def test_the_shown_formula_gives_the_first_step(optimizer):
    x, y = random_rows(2, 30)
    run = run_on(problem_of(x, y), optimizer=optimizer, rate=0.1, steps=1, init="random")
    worked, z = work_step(run, 0), scaled_with_ones(x)
    g = worked.gradient
    symbols = {"theta": run.steps[0].theta, "alpha": 0.1, "epsilon": 1e-8, "g": g, "v": g, "m_hat": g}
    symbols |= {"v_hat": g**2, "s": g**2 * (0.1 if optimizer == "rmsprop" else 1)}
    symbols |= {"H_inverse": np.linalg.inv(z.T @ z / 30), "B_inverse": np.eye(4)}
    assert_allclose(eval(formula_as_python(worked.formula), symbols), run.last.theta, rtol=1e-9)
    assert r"\sum_i (\hat{y}_i - y_i) \, x_i" in worked.formula


def test_newtons_direction_is_shown_whole_when_the_step_is_cut_short():
    x, y = random_rows(3, 50, features=1, classes=2)
    problem, z = problem_of(x, y), scaled_with_ones(x)
    run = run_on(problem, optimizer="newton", steps=1, start=problem.start_at(np.array([4.0, 4.0])))
    peer, theta = sm.Logit(y, z), run.steps[0].theta
    rate, direction = re.search(r"− (.*) × (.*) =", work_step(run, 0).updates[0]).groups()
    assert on_a_calculator(rate) < 1
    assert on_a_calculator(direction) == pytest.approx(
        np.linalg.solve(peer.hessian(theta), peer.score(theta))[0], rel=1e-5
    )


def test_the_lectures_first_step():
    worked = work_step(run_on(two_houses(scaling="none"), rate=0.01, steps=1), 0)
    assert worked.lines == [
        ["1", "1", "300", "0", "-300", "-300", "-300"],
        ["2", "2", "500", "0", "-500", "-500", "-1,000"],
        ["sum of 2 rows", "", "", "", "", "-800", "-1,300"],
        ["g = sum ÷ 2", "", "", "", "", "-400", "-650"],
    ]
    assert worked.updates == ["b ← 0 − 0.01 × (-400) = 4", "w ← 0 − 0.01 × (-650) = 6.5"]


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("optimizer", ["batch", "minibatch"])
def test_the_rows_shares_add_up_to_the_sum(classes, optimizer):
    y = np.array([0, 1, 2]) % classes if classes else np.array([3.0, 1, 8])
    problem = problem_of(np.array([[1.0], [2], [4]]), y, l2=2)
    *rows, total, _ = work_step(run_on(problem, optimizer=optimizer, batch_size=2, steps=4), 2).lines
    for column in (-2, -1):
        shares = sum(on_a_calculator(row[column]) for row in rows)
        assert shares == pytest.approx(on_a_calculator(total[column]), abs=1e-4)


@pytest.mark.parametrize(
    ("spec", "formula"),
    [
        ({}, "(X^T X)^{-1} X^T y"),
        ({"l2": 1}, r"(X^T X + \lambda I)^{-1} X^T y"),
        ({"l1": 1}, r"\theta^{*}"),
        ({"loss": "huber"}, r"\theta^{*}"),
    ],
)
def test_the_normal_equation_is_shown_only_where_it_gives_the_answer(spec, formula):
    assert work_step(run_on(problem_of(*random_rows(4), **spec), optimizer="exact"), 0).formula.endswith(
        formula
    )
