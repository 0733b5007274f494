"""The Poisson loss against statsmodels and scikit-learn, from the fit to all that is said of it."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import PoissonRegressor
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.analysis.coach.review import review_model
from core.analysis.coach.run_diagnosis import diagnose
from core.analysis.coefficients import coefficient_table
from core.analysis.equation import equation_notes, equations
from core.analysis.held_out import _fold_sums, held_out
from core.analysis.inference import infer
from core.analysis.prediction import predict
from core.analysis.ranges import make_ranges
from core.analysis.residuals import row_checks
from core.analysis.scores import score_rows
from core.analysis.significance import model_tests
from core.analysis.warnings import problem_warnings
from core.analysis.worked_step import work_step
from core.errors import UserError
from core.model.settings import Method, Spec
from core.training.descend import fit
from core.training.problem import prepare
from tests.core.tables import DESCENTS, advance, run_on, table, table_of


def made_up(kind, rows=150, seed=1):
    rng = np.random.default_rng(seed)
    x = np.column_stack([rng.lognormal(3, 0.5, rows), rng.normal(size=rows)])
    mean = np.exp(0.02 * x[:, 0] + 0.5 * x[:, 1])
    if kind == "amounts":
        return x, 2e4 * rng.gamma(2, mean) * (rng.random(rows) < 0.6)
    return x, rng.poisson(mean * {"counts": 1, "large counts": 1e4, "rare": 0.1}[kind]).astype(float)


def poisson(x, y, **spec):
    return prepare(table_of(x, y), Spec(**{"mode": "linear", "loss": "poisson", **spec}))


def peer(x, y):
    return sm.GLM(y, sm.add_constant(x), sm.families.Poisson()).fit(tol=1e-13)


KINDS = ["counts", "large counts", "rare", "amounts"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_it_equals_statsmodels(kind, scaling):
    x, y = made_up(kind)
    run, expected = run_on(poisson(x, y, scaling=scaling)), peer(x, y)
    problem, theta = run.problem, run.last.theta
    inference, tests = infer(problem, theta), model_tests(problem, theta)
    assert run.status == "converged"
    assert_allclose(run.model.coefficients[0], expected.params, rtol=1e-6)
    assert_allclose(inference.std_errors[0], expected.bse, rtol=1e-6)
    assert_allclose(inference.p_values(run.model.coefficients)[0], expected.pvalues, rtol=1e-4, atol=1e-200)
    assert_allclose(run.model.values(x.T), expected.fittedvalues, rtol=1e-6)
    assert_allclose(
        np.transpose(inference.mean_interval(run.model, x.T)), expected.get_prediction().conf_int(), 1e-6
    )
    assert 2 * len(y) * run.last.cost == pytest.approx(expected.deviance)
    assert tests.aic == pytest.approx(expected.aic)
    assert tests.statistic == pytest.approx(expected.null_deviance - expected.deviance)
    assert score_rows(run.model, problem.train).rmse == pytest.approx(
        np.sqrt(np.mean(expected.resid_response**2))
    )


def test_leverage_and_cooks_distance_equal_statsmodels():
    x, y = made_up("counts")
    problem, expected = poisson(x, y), peer(x, y).get_influence()
    checks = row_checks(problem, problem.optimum.theta)
    assert_allclose(checks.leverage, expected.hat_matrix_diag, rtol=1e-6)
    assert_allclose(checks.cooks, expected.cooks_distance[0], rtol=1e-5)
    assert_allclose(checks.residuals, peer(x, y).resid_response, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("optimizer", DESCENTS)
def test_every_automatic_rate_is_safe(kind, optimizer):
    run = run_on(poisson(*made_up(kind)), optimizer=optimizer, steps=400)
    assert run.status != "diverged" and run.last.cost < run.steps[0].cost


@pytest.mark.parametrize("rows", [150, 12_000])
def test_ridge_and_the_error_on_unseen_rows_equal_scikit_learn(rows):
    x, y = made_up("counts", rows)
    problem = poisson(x, y, l2=30)

    def ridge(rows):
        return make_pipeline(
            StandardScaler(), PoissonRegressor(alpha=30 / rows, solver="newton-cholesky", tol=1e-12)
        )

    assert_allclose(problem.best_model.values(x.T), ridge(rows).fit(x, y).predict(x), rtol=1e-7)
    errors = cross_val_predict(ridge(0.9 * rows), x, y, cv=KFold(10, shuffle=True, random_state=42)) - y
    found = held_out(problem)
    assert _fold_sums.applies(problem, found.folds) == (rows > 150)
    assert found.figures() == pytest.approx(
        {"rmse": np.sqrt(np.mean(errors**2)), "mae": np.abs(errors).mean()}, 1e-4
    )


def test_the_equation_and_its_sentences_are_of_the_log():
    x, y = made_up("counts")
    problem, slopes = poisson(x, y), peer(x, y).params
    model = problem.best_model
    assert equations(problem, model)[0].left == "log(y)"
    assert "e to the power" in equation_notes(model)[-1]
    assert f"rises by {100 * np.expm1(slopes[2]):.3g}%" in coefficient_table(problem, model, None)[2].sentence


def test_the_worked_step_shows_e_to_the_score():
    run = run_on(poisson(*made_up("counts")), optimizer="batch", steps=4)
    worked, theta = work_step(run, 3), run.steps[3].theta
    shown = float(worked.lines[0][worked.header.index("ŷ")])
    assert shown == pytest.approx(np.exp(run.problem.objective.X[0] @ theta), rel=1e-5)
    assert_allclose(worked.new_theta, advance(run.branch(3)).theta)


@pytest.mark.parametrize(("kind", "is_warned"), [("counts", False), ("amounts", True)])
def test_an_interval_is_given_only_if_the_rows_vary_as_counts_do(kind, is_warned):
    x, y = made_up(kind)
    problem, expected = poisson(x, y), peer(x, y)
    answer = predict(problem, problem.best_model, x[0], make_ranges(problem, problem.optimum.theta))
    said = " ".join(map(str, problem_warnings(problem)))
    assert answer.value == pytest.approx(expected.fittedvalues[0]) and answer.range == "errors"
    assert (answer.mean_low is None) == ("times as large" in said) == is_warned


def test_a_group_of_nothing_but_zeros_has_no_best_fit():
    x, y = made_up("counts")
    group = np.where(np.arange(len(y)) < 20, "none", "any")
    y[:20] = 0
    run = fit(table(x=x[:, 1], group=group, y=y), Spec(loss="poisson"), Method())
    expected = peer(x[20:, 1], y[20:]).params
    assert run.status == "separated" and "classes" not in diagnose(run).why
    assert_allclose(run.model.coefficients[0, :2], expected, rtol=1e-4)
    assert run.model.values([np.zeros(1), np.ones(1)]) < 0.01


def test_the_coach_finds_a_sound_model_sound_and_a_bent_one_bent():
    rng = np.random.default_rng(2)
    x = rng.uniform(-2, 2, (300, 1))
    straight, bent = (
        poisson(x, rng.poisson(np.exp(2 + s)).astype(float)) for s in (x[:, 0], -(x[:, 0] ** 2) + x[:, 0])
    )
    assert review_model(straight).is_sound
    assert review_model(bent).findings[0].fix.spec.degree == 2


@pytest.mark.parametrize(
    ("y", "spec", "message"),
    [
        ([1, -2, 3], {}, "never below 0"),
        ([0, 0, 0], {}, "not always 0"),
        ([1, 2, 4], {"log_target": True}, "already"),
    ],
)
def test_a_target_that_it_cannot_fit_is_refused(y, spec, message):
    with pytest.raises(UserError, match=message):
        poisson(np.array([[1.0], [2], [3]]), np.array(y, float), **spec)


def test_the_residuals_of_amounts_are_studentized_as_in_a_quasi_poisson_model():
    x, y = made_up("amounts")
    problem = poisson(x, y)
    expected = sm.GLM(y, sm.add_constant(x), sm.families.Poisson()).fit(tol=1e-13, scale="X2")
    by_hand = expected.resid_pearson / np.sqrt(
        expected.scale * (1 - peer(x, y).get_influence().hat_matrix_diag)
    )
    assert_allclose(row_checks(problem, problem.optimum.theta).studentized, by_hand, rtol=1e-5)


def test_the_intercept_is_explained_as_a_count():
    x, y = made_up("counts")
    problem = poisson(x, y)
    sentence = coefficient_table(problem, problem.best_model, None)[0].sentence
    assert f"“y” is {np.exp(peer(x, y).params[0]):.4g} when" in sentence
