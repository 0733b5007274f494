"""Costs against their definitions, and derivatives against finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.core.tables import KINDS, problem_of, random_rows, scaled_with_ones, textbook_cost


def differences(function, theta, step=1e-5):
    nudges = step * np.eye(len(theta))
    return np.array([(function(theta + h) - function(theta - h)) / (2 * step) for h in nudges])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
@pytest.mark.parametrize("l2", [0, 7])
@pytest.mark.parametrize("rows", [60, 11_000])
def test_cost_gradient_and_curvature(kind, scaling, l2, rows):
    x, y = random_rows(1, rows, classes=KINDS[kind])
    x = x / x.std(axis=0) * [0.5, 1, 3]
    objective, z = problem_of(x, y, scaling=scaling, l2=l2).twin, scaled_with_ones(x, scaling)
    theta = objective.centred(np.random.default_rng(2).normal(size=objective.size) / 2)

    def cost_at(theta):
        return textbook_cost(theta, z, y, KINDS[kind], l2)

    cost, gradient = objective.evaluate(theta)
    assert cost == pytest.approx(cost_at(theta), rel=1e-11)
    assert_allclose(gradient, differences(cost_at, theta), rtol=1e-6, atol=1e-7)
    bends = differences(lambda theta: objective.evaluate(theta)[1], theta)
    assert_allclose(objective.hessian(theta) @ theta, bends @ theta, rtol=1e-6, atol=1e-7)
    assert_allclose(bends @ objective.divide_by_hessian(theta, gradient), gradient, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3])
def test_enormous_scores_do_not_overflow(classes):
    x, y = random_rows(3, classes=classes)
    objective = problem_of(x, y).twin
    theta = 1e5 * np.random.default_rng(4).normal(size=objective.size)
    cost, gradient = objective.evaluate(theta)
    assert cost == pytest.approx(textbook_cost(theta, scaled_with_ones(x), y, classes))
    assert np.isfinite(gradient).all()


@pytest.mark.parametrize(
    ("classes", "loss"), [(0, "squared"), (0, "absolute"), (0, "huber"), (0, "poisson"), (2, ""), (3, "")]
)
@pytest.mark.parametrize(("rows", "scaling"), [(40, "none"), (45_000, "standard")])
def test_the_fast_twin_equals_the_textbook(classes, loss, rows, scaling):
    x, y = random_rows(5, rows, features=10, classes=classes)
    y = np.maximum(y, 0) if loss == "poisson" else y
    problem = problem_of(x / x.std(axis=0), y, loss=loss or "squared", l2=3, l1=2, scaling=scaling)
    fast, textbook = problem.twin, problem.twin.plain(problem.train)
    theta = problem.optimum.theta + np.random.default_rng(6).normal(size=fast.size) / 4
    for ours, plain in zip(
        fast.evaluate(theta), (textbook.cost(theta), textbook.gradient(theta)), strict=True
    ):
        assert_allclose(ours, plain, rtol=1e-9, atol=1e-13)
    plain_hessian = problem.loss.hessian(textbook.X, textbook.X @ textbook.weights(theta), textbook.y) / rows
    assert_allclose(fast.loss_hessian(theta), plain_hessian, rtol=1e-9, atol=1e-13)
