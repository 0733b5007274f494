import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit

from core.analysis.inference import infer, withheld
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import problem_of, random_rows, table


def at_best(problem):
    return problem.best_model, infer(problem, problem.optimum.theta)


def test_linear_intervals_and_p_values():
    x, y = random_rows(1, 25)
    model, inference = at_best(problem_of(x, y))
    peer = sm.OLS(y, sm.add_constant(x)).fit()
    frame = peer.get_prediction(sm.add_constant(2 * x)).summary_frame()
    assert_allclose(
        inference.mean_interval(model, list(2 * x.T)), frame[["mean_ci_lower", "mean_ci_upper"]].T
    )
    assert_allclose(
        inference.prediction_interval(model, list(2 * x.T)), frame[["obs_ci_lower", "obs_ci_upper"]].T
    )
    assert_allclose(inference.p_values(model.coefficients)[0], peer.pvalues)


def test_the_interval_of_a_chance():
    x, y = random_rows(2, classes=2)
    model, inference = at_best(problem_of(x, y))
    peer = sm.Logit(y, sm.add_constant(x)).fit(disp=0)
    expected = expit(peer.get_prediction(which="linear").conf_int())
    assert_allclose(inference.mean_interval(model, list(x.T)), expected.T, rtol=1e-6)


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"l2": 1}, "penalised"),
        ({"l1": 1}, "penalised"),
        ({"loss": "huber"}, "other_loss"),
        ({"loss": "absolute"}, "other_loss"),
        ({"keep_redundant": True}, "redundant"),
    ],
)
def test_it_is_withheld_with_the_reason(spec, reason):
    x, y = random_rows(3, 40)
    problem = problem_of(np.column_stack([x, x[:, 0] - x[:, 1]]), y, **spec)
    assert withheld(problem, problem.optimum.theta).id == f"inference.{reason}"
    assert infer(problem, problem.optimum.theta) is None


def test_it_is_withheld_away_from_the_best_fit():
    problem = problem_of(*random_rows(4))
    assert infer(problem, 0.999 * problem.optimum.theta) is None


def test_one_rare_label_leaves_the_other_terms_their_standard_errors():
    x, y = random_rows(5, features=1, classes=2)
    deck = np.array(["crew", *["first", "second"] * 100][:200])
    _, inference = at_best(prepare(table(x=x[:, 0], deck=deck, y=y), Spec(mode="logistic")))
    peer = sm.Logit(y[1:], sm.add_constant(np.column_stack([x, deck == "second"])[1:])).fit(disp=0)
    assert_allclose(inference.std_errors[0], peer.bse, rtol=1e-6)
