"""The robust losses and the lasso against scikit-learn, SciPy and the conditions for an optimum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import huber
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, QuantileRegressor

from core.errors import UserError
from core.solvers.lasso import lasso_on_sums
from core.solvers.paths import optima
from tests.core.tables import (
    KINDS,
    problem_of,
    random_rows,
    run_on,
    scaled_with_ones,
    textbook_gradient,
)

SETTLING = ["auto", "batch", "momentum", "adagrad", "adam", "newton", "bfgs", "exact"]


def with_outliers(seed, rows=61):
    x, y = random_rows(seed, rows)
    y[:4] += 400
    return x, y


@pytest.mark.parametrize("optimizer", SETTLING)
@pytest.mark.parametrize("l2", [0, 20])
def test_the_lasso_and_the_elastic_net_land_exactly_on_zero(optimizer, l2):
    x, y = random_rows(3, 120, features=5)
    peer = ElasticNet(alpha=(300 + l2) / 120, l1_ratio=300 / (300 + l2), tol=1e-14)
    peer.fit(scaled_with_ones(x)[:, 1:], y)
    run = run_on(problem_of(x, y, l1=300, l2=l2), optimizer=optimizer)
    assert run.status == "converged" and 0 in peer.coef_
    assert_allclose(run.last.theta, [peer.intercept_, *peer.coef_], rtol=1e-6, atol=0)


@pytest.mark.parametrize("optimizer", ["auto", "newton", "bfgs"])
@pytest.mark.parametrize(("classes", "scaling"), [(2, "standard"), (2, "minmax"), (3, "standard")])
def test_the_logistic_lasso(optimizer, classes, scaling):
    x, y = random_rows(3, 120, features=5, classes=classes)
    peer = LogisticRegression(C=1 / 2, l1_ratio=1, solver="saga", tol=1e-11, max_iter=9_999, random_state=0)
    peer.fit(scaled_with_ones(x, scaling)[:, 1:], y)
    run = run_on(problem_of(x, y, l1=2, scaling=scaling), optimizer=optimizer)
    assert run.status == "converged" and 0 in peer.coef_
    assert_allclose(run.model.weights[:, 1:], peer.coef_, rtol=1e-5, atol=0)
    assert_allclose(run.model.weights[:, 0], peer.intercept_, atol=1e-6)


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_the_lasso_with_more_terms_than_rows(scaling):
    x, y = random_rows(1, 8, features=30)
    peer = Lasso(alpha=5 / 8, tol=1e-13, max_iter=10**6).fit(scaled_with_ones(x, scaling)[:, 1:], y)
    run = run_on(problem_of(x, y, l1=5, scaling=scaling))
    assert run.status == "converged"
    assert_allclose(run.last.theta, [peer.intercept_, *peer.coef_], rtol=1e-5, atol=0)


@pytest.mark.parametrize("seed", range(20))
def test_the_lasso_on_sums_meets_the_conditions_for_an_optimum(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(5 + seed, 12)) + 3 * rng.normal(size=(5 + seed, 1))
    x[:, 3] = x[:, 2]
    gram, moments, l1 = x.T @ x, x.T @ rng.normal(size=len(x)), 10 ** rng.uniform(-2, 1)
    w = lasso_on_sums(gram, moments, l1, rng.normal(size=12) if seed % 2 else None)
    pull = moments - gram @ w
    assert_allclose(pull[w != 0], l1 * np.sign(w[w != 0]), rtol=1e-8)
    assert np.abs(pull).max() <= l1 * (1 + 1e-8)


@pytest.mark.parametrize("l1", [0, 12])
@pytest.mark.parametrize("seed", range(3))
def test_the_absolute_loss_is_median_regression(l1, seed):
    x, y = with_outliers(seed)
    z = scaled_with_ones(x)
    peer = QuantileRegressor(alpha=l1 / len(y) / 2).fit(z[:, 1:], y)
    run = run_on(problem_of(x, y, loss="absolute", l1=l1))
    assert (run.status, run.methods) == ("converged", ("batch", "exact"))
    assert_allclose(run.last.theta, [peer.intercept_, *peer.coef_], rtol=1e-9, atol=0)
    errors = np.abs(z @ run.last.theta - y)
    assert run.last.cost == pytest.approx((errors.sum() + l1 * np.abs(peer.coef_).sum()) / len(y))


@pytest.mark.parametrize("optimizer", ["auto", "newton", "bfgs"])
@pytest.mark.parametrize(("delta", "l2"), [(10, 0), (10, 5), (0.01, 0.01)])
def test_the_huber_loss_is_scipys(optimizer, delta, l2):
    x, y = with_outliers(4)
    z = scaled_with_ones(x)

    def cost(theta):
        return (huber(delta, z @ theta - y).sum() + l2 * theta[1:] @ theta[1:] / 2) / len(y)

    run = run_on(problem_of(x, y, loss="huber", huber_delta=delta, l2=l2), optimizer=optimizer)
    assert run.status == "converged"
    assert run.last.cost == pytest.approx(cost(run.last.theta), rel=1e-12)
    assert minimize(cost, run.last.theta + 0.1, tol=1e-12).fun >= run.last.cost * (1 - 1e-12)


def test_a_tiny_delta_gives_the_absolute_fit():
    x, y = random_rows(5, 61, features=12)
    tiny, absolute = problem_of(x, y, loss="huber", huber_delta=1e-7), problem_of(x, y, loss="absolute")
    assert_allclose(tiny.optimum.theta, absolute.optimum.theta, atol=1e-5)


def test_a_dragged_outlier_pulls_only_the_squared_line_and_leaves_delta_alone():
    x, y = random_rows(6, 400, features=1)
    near, far = y.copy(), y.copy()
    near[0], far[0] = 1e3, 1e5
    for loss, pulled in (("squared", True), ("absolute", False), ("huber", False)):
        one, other = problem_of(x, near, loss=loss), problem_of(x, far, loss=loss)
        assert (np.abs(one.optimum.theta - other.optimum.theta).max() > 1e-6) == pulled
    assert other.huber_delta == one.huber_delta == pytest.approx(1.345 * 8, rel=0.15)


def test_what_does_not_suit_is_refused():
    with pytest.raises(UserError, match="is for numbers"):
        problem_of(*random_rows(1, classes=2), loss="huber")
    with pytest.raises(UserError, match="no curvature"):
        run_on(problem_of(*random_rows(1), loss="absolute"), optimizer="newton")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_lasso", [False, True])
def test_a_path_of_penalties_passes_through_each_optimum(kind, is_lasso):
    x, y = random_rows(7, classes=KINDS[kind], strength=3)
    z, strengths = scaled_with_ones(x), np.geomspace(300, 1e-3, 15)
    penalties = [(0, strength) if is_lasso else (strength, 0) for strength in strengths]
    for (l2, l1), theta in zip(
        penalties,
        optima(problem_of(x, y).twin, [{"l2": l2, "l1": l1} for l2, l1 in penalties], 1e-8),
        strict=True,
    ):
        pull = -textbook_gradient(theta, z, y, KINDS[kind], l2 / len(y))
        price = l1 / len(y) * (np.arange(len(theta)) % 4 > 0)
        assert_allclose(pull[theta != 0], (price * np.sign(theta))[theta != 0], atol=1e-7)
        assert_array_equal(np.abs(pull) <= price + 1e-7, True)
