"""Tests of whole models, VIF and the bootstrap."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from core.analysis.bootstrap import bootstrap
from core.analysis.significance import facts, model_tests, nested_test, rounded_p, variance_inflation
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import problem_of, random_rows, table_of, two_houses


def whole(problem):
    return model_tests(problem, problem.optimum.theta)


def test_a_linear_model():
    x, y = random_rows(1, 30)
    problem, peer = problem_of(x, y), sm.OLS(y, sm.add_constant(x)).fit()
    ours = whole(problem)
    assert_allclose(
        [ours.statistic, ours.p, ours.aic, ours.bic, ours.residual_error],
        [peer.fvalue, peer.f_pvalue, peer.aic, peer.bic, peer.scale**0.5],
    )
    expected = [variance_inflation_factor(sm.add_constant(x), j) for j in (1, 2, 3)]
    assert_allclose(list(variance_inflation(problem).values()), expected)
    told = {fact.id: fact for fact in facts(problem, problem.optimum.theta)}
    assert set(told) == {"f_test", "t_tests", "residual_error", "vif", "aic", "bic"}
    assert told["t_tests"].text == f"{(peer.pvalues[1:] < 0.05).sum()} of 3"


@pytest.mark.parametrize("classes", [2, 3])
def test_a_logistic_model(classes):
    x, y = random_rows(2, classes=classes)
    ours, peer = whole(problem_of(x, y)), sm.MNLogit(y, sm.add_constant(x)).fit(disp=0)
    assert ours.residual_error is None
    assert_allclose(
        [ours.statistic, ours.p, ours.aic, ours.bic],
        [peer.llr, peer.llr_pvalue, peer.aic, peer.bic],
        rtol=1e-5,
    )


def test_tests_that_mean_nothing_are_none():
    x, y = random_rows(3)
    assert whole(problem_of(x, y, l2=1)) is None and whole(two_houses()) is None
    x[:, 1] = 2 * x[:, 0]
    kept, dropped = variance_inflation(problem_of(x, y, l2=1)), variance_inflation(problem_of(x, y))
    assert (kept["x1"], kept["x2"], dropped["x2"]) == (None, None, None)
    assert kept["x3"] == pytest.approx(1 / (1 - np.corrcoef(x[:, 0], x[:, 2])[0, 1] ** 2))


@pytest.mark.parametrize("classes", [0, 2])
def test_nested_models_are_compared_on_the_same_rows(classes):
    x, y = random_rows(4, 80, classes=classes)
    x[:7, 2] = np.nan
    data = table_of(x, y)
    smaller, larger = prepare(data, Spec(features=("x1",))), prepare(data, Spec())
    few, all_of_them = (
        sm.Logit(y[7:], sm.add_constant(part)).fit(disp=0)
        if classes
        else sm.OLS(y[7:], sm.add_constant(part)).fit()
        for part in (x[7:, :1], x[7:])
    )
    ratio = 2 * (all_of_them.llf - few.llf)
    expected = (ratio, stats.chi2.sf(ratio, 2)) if classes else all_of_them.compare_f_test(few)[:2]
    ours = nested_test(smaller, larger)
    assert_allclose([ours.statistic, ours.p], expected, rtol=1e-6)
    assert ours.sentence.startswith("The 2 extra terms")
    assert nested_test(larger, smaller) is None


@pytest.mark.parametrize("classes", [0, 2])
def test_the_bootstrap_gives_the_robust_standard_errors(classes):
    x, y = random_rows(5, 400, features=2, classes=classes)
    results = list(bootstrap(problem_of(x, y), 150))
    assert [len(result.models) for result in results] == list(range(1, 151))
    peer = sm.GLM(y, sm.add_constant(x), sm.families.Binomial() if classes else None).fit(cov_type="HC0")
    assert_allclose(results[-1].std_errors[0], peer.bse, rtol=0.2)


def test_a_draw_of_one_house_twice_is_passed_over():
    *_, last = bootstrap(two_houses(), 10)
    assert_allclose([model.coefficients[0] for model in last.models], [[100, 200]] * 10)


@pytest.mark.parametrize(
    ("p", "written"),
    [(0.0497, "0.0497"), (0.05004, "0.05004"), (0.00999, "0.00999"), (0.0312, "0.031"), (0.05, "0.05")],
)
def test_rounding_never_hides_which_side_of_a_usual_level_a_p_value_is_on(p, written):
    assert rounded_p(p) == written
