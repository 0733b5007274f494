"""Tables large enough to be shared among the lanes."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from core.analysis.inference import infer
from core.analysis.scores import score_rows
from tests.core.tables import problem_of, random_rows, run_on, scaled_with_ones

ROWS = 80_003


def as_it_is(x, y):
    return x, y


def skewed(x, y):
    return np.exp(x / x.std(axis=0)), y


def sorted_by_target(x, y):
    order = np.argsort(y)
    return x[order], y[order]


def with_a_rare_label(x, y):
    x[:, 0] = np.arange(ROWS) % 2_999 == 100
    return x, y


def nearly_dependent(x, y):
    x[:, 1] = x[:, 0] + 1e-3 * x[:, 1] * x[:, 0].std() / x[:, 1].std()
    return x, y


def with_missing_cells(x, y):
    x[::37, 2] = np.nan
    return x, y


SHAPES = [as_it_is, skewed, sorted_by_target, with_a_rare_label, nearly_dependent, with_missing_cells]


@pytest.mark.parametrize(("shape", "scaling"), [*zip(SHAPES, ["standard", "none"] * 3, strict=True)])
@pytest.mark.parametrize("classes", [0, 2])
def test_against_statsmodels(shape, scaling, classes):
    x, y = shape(*random_rows(3, ROWS, features=5, classes=classes, strength=2))
    run = run_on(problem_of(x, y, scaling=scaling))
    peer = (sm.Logit if classes else sm.OLS)(y, sm.add_constant(x), missing="drop").fit(disp=0)
    assert run.status == "converged"
    assert_allclose(run.model.coefficients[0], peer.params, rtol=1e-6)
    assert_allclose(infer(run.problem, run.last.theta).std_errors[0], peer.bse, rtol=1e-6)
    scores = score_rows(run.model, run.problem.train)
    if classes:
        assert scores.log_loss == pytest.approx(-peer.llf / peer.nobs)
    else:
        assert scores.r2 == pytest.approx(peer.rsquared)


@pytest.mark.parametrize(("classes", "l2"), [(3, 0.0), (4, 300.0), (2, 3e4)])
def test_more_classes_and_penalties_against_scikit_learn(classes, l2):
    x, y = skewed(*random_rows(4, ROWS, features=4, classes=classes, strength=2))
    run = run_on(problem_of(x, y, l2=l2))
    peer = LogisticRegression(C=1 / l2 if l2 else np.inf, solver="newton-cholesky", tol=1e-12)
    peer.fit(scaled_with_ones(x)[:, 1:], y)
    assert run.status == "converged"
    assert_allclose(run.model.weights, np.column_stack([peer.intercept_, peer.coef_]), atol=1e-7)


def test_a_rare_label_of_one_class_is_found_separated():
    x, y = with_a_rare_label(*random_rows(5, ROWS, classes=2))
    y[x[:, 0] == 1] = 1
    assert problem_of(x, y).optimum.separated


def many_classes():
    """Some rows are almost certainly not of some class, but the classes overlap."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(4_000, 20))
    x[0] *= 6
    return x, (x @ rng.normal(scale=0.2, size=(20, 26)) + rng.gumbel(size=(len(x), 26))).argmax(axis=1)


def test_many_overlapping_classes_reach_the_optimum_without_a_hessian():
    x, y = many_classes()
    problem = problem_of(x, y)
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x, y)
    assert problem.optimum.bfgs_steps == len(problem.optimum.path) - 1
    assert_allclose(problem.best_model.probabilities(list(x.T)).T, peer.predict_proba(x), atol=1e-7)


@pytest.mark.parametrize("absent", [0, 7])
def test_a_label_that_one_of_many_classes_never_has_is_found_separated(absent):
    x, y = many_classes()
    x[:, 0] = (np.arange(len(x)) % 4 == 0) & (y != absent)
    assert problem_of(x, y).optimum.separated


def test_penalised_classes_converge_on_a_rare_column_and_its_identical_square():
    """Hardly anything curves the cost where all classes' weights on the two move apart together."""
    rng = np.random.default_rng(0)
    x = (rng.random((130_000, 1)) < 0.001).astype(float)
    y = (30 * x * [-1, 0, 1] + [1, -3, 3] + rng.gumbel(size=(len(x), 3))).argmax(axis=1)
    run = run_on(problem_of(x, y, l2=1.0, degree=2, scaling="none"))
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-14).fit(np.hstack([x, x]), y)
    assert run.status == "converged"
    assert_allclose(run.last.theta.reshape(3, -1)[:, 1:], peer.coef_, atol=1e-6)
