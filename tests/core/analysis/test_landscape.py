import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import huber

from core.analysis.landscape import make_landscape
from tests.core.tables import KINDS, problem_of, random_rows, scaled_with_ones, textbook_cost


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("scaling", "l2"), [("standard", 0), ("none", 0), ("minmax", 5)])
@pytest.mark.parametrize("axes", [(0, 1), (3, 1)])
def test_its_values_equal_the_cost(kind, scaling, l2, axes):
    x, y = random_rows(1, 80, classes=KINDS[kind])
    problem, z = problem_of(x, y, scaling=scaling, l2=l2), scaled_with_ones(x, scaling)
    land = make_landscape(problem, axes, np.zeros(problem.parameter_count))

    def cost(theta):
        return textbook_cost(theta, z, y, KINDS[kind], l2)

    expected = [[cost(land.theta_at(across, up)) for across in land.xs[::10]] for up in land.ys[::8]]
    assert_allclose(land.costs[::8, ::10], expected, rtol=1e-9)
    assert land.costs.min() == pytest.approx(problem.optimum.cost)

    theta = problem.optimum.theta / 2
    values, costs = land.profile(theta, 1)
    theta[axes[1]] = values[3]
    assert costs[3] == pytest.approx(cost(theta))


@pytest.mark.parametrize("classes", [0, 2])
def test_only_a_large_logistic_table_is_sampled_and_it_says_so(classes):
    problem = problem_of(*random_rows(2, 20_000, features=1, classes=classes), l2=2_000)
    land = make_landscape(problem, (0, 1), np.zeros(2))
    true_cost = problem.twin.evaluate(land.theta_at(land.xs[5], land.ys[9]))[0]
    assert land.costs[9, 5] == pytest.approx(true_cost, rel=0.05 if classes else 1e-10)
    assert any("sample" in note for note in land.notes) == bool(classes)


@pytest.mark.parametrize("loss", ["absolute", "huber"])
def test_each_loss_and_the_lasso_have_their_own_landscape(loss):
    x, y = random_rows(3, 15, features=2)
    problem = problem_of(x, y, loss=loss, huber_delta=4, l1=6)
    land = make_landscape(problem, (2, 0), np.zeros(3))
    for i, j in ((0, 0), (17, 70), (110, 55)):
        theta = land.theta_at(land.xs[j], land.ys[i])
        errors = scaled_with_ones(x) @ theta - y
        losses = np.abs(errors) if loss == "absolute" else huber(4, errors)
        assert land.costs[i, j] == pytest.approx((losses.sum() + 6 * np.abs(theta[1:]).sum()) / 15)
