"""Residuals, influence, unusual rows, calibration and rows outside the data."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from core.analysis.influence import effective_parameters, influence_on
from core.analysis.outside_data import is_outside
from core.analysis.residuals import qq_points, row_checks
from core.analysis.scores import calibration
from core.analysis.unusual import unusual_rows
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import problem_of, random_rows, table


def checks_of(problem, **options):
    return row_checks(problem, problem.optimum.theta, **options)


def test_linear_diagnostics():
    x, y = random_rows(1, 60)
    problem = problem_of(x, y, test_size=0.2)
    ours, train = checks_of(problem), problem.train.index
    peer = sm.OLS(y[train], sm.add_constant(x[train])).fit().get_influence()
    assert ours.rows.tolist() == train.tolist()
    assert_allclose(ours.residuals, peer.resid)
    assert_allclose(ours.leverage, peer.hat_matrix_diag)
    assert_allclose(ours.studentized, peer.resid_studentized_external)
    assert_allclose(ours.cooks, peer.cooks_distance[0])
    qq, plot = qq_points(ours), sm.ProbPlot(peer.resid_studentized_external)
    assert_allclose(
        [qq.expected, qq.observed], [plot.theoretical_quantiles, plot.sample_quantiles], atol=1e-12
    )
    assert qq.rows[-1] == train[peer.resid_studentized_external.argmax()]


def test_logistic_diagnostics():
    x, y = random_rows(2, classes=2)
    ours = checks_of(problem_of(x, y))
    peer = sm.GLM(y, sm.add_constant(x), sm.families.Binomial()).fit(tol=1e-13).get_influence()
    assert_allclose(ours.leverage, peer.hat_matrix_diag, rtol=1e-6)
    assert_allclose(ours.studentized, peer.resid_studentized, rtol=1e-6)
    assert_allclose(ours.cooks, peer.cooks_distance[0], rtol=1e-6)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("penalty", [{}, {"l2": 20}, {"l1": 3}])
def test_the_leverages_add_up_to_the_effective_parameters(classes, penalty):
    x, y = random_rows(3, 150, classes=classes)
    x = x / x.std(axis=0)
    problem = problem_of(x, y, scaling="none", **penalty)
    found = influence_on(problem, problem.train)
    assert found.leverage.sum() == pytest.approx(effective_parameters(problem), rel=1e-4)


def test_only_residuals_are_given_away_from_the_best_fit():
    x, y = random_rows(4, 30)
    problem = problem_of(x, y)
    found = row_checks(problem, 0 * problem.optimum.theta)
    assert (found.cooks, found.withheld.id) == (None, "influence.not_there")
    assert_allclose(found.residuals, y)


def heights():
    rng = np.random.default_rng(5)
    height = rng.normal(168, 9, 13).round()
    return height, (0.9 * height - 88 + rng.normal(0, 5, 13)).round()


def test_a_height_typed_in_metres():
    height, weight = heights()
    assert not unusual_rows(prepare(table(height=height, y=weight), Spec())).rows
    height[6] = 1.68
    found = unusual_rows(prepare(table(height=height, y=weight), Spec()))
    assert (found.rows, found.column) == ((6,), "height")


@pytest.mark.parametrize(("rows", "classes"), [(60, 0), (60, 2), (50_000, 0)])
def test_codes_for_missing_values_do_not_hide_each_other(rows, classes):
    rng = np.random.default_rng(6)
    x = rng.normal(20, 3, (rows, 1))
    y = x[:, 0] + rng.normal(0, 2, rows)
    coded = np.flatnonzero(y > 22)[:3]
    x[coded] = -999
    problem = problem_of(x, y > 20 if classes else y)
    assert sorted(unusual_rows(problem).rows) == coded.tolist()
    assert set(coded) <= set(checks_of(problem, limit=20).rows)


def test_a_price_in_thousands_and_a_code_in_a_column_of_flags():
    rng = np.random.default_rng(8)
    size, pool = rng.normal(1500, 400, 60), 1.0 * (np.arange(60) % 8 == 0)
    price = 150 * size + 6e4 * pool + rng.normal(4e4, 2e4, 60)
    price[typical := np.abs(size - 1500).argmin()] /= 1000
    assert unusual_rows(prepare(table(size=size, pool=pool, y=price), Spec())).rows == (typical,)
    price[typical] *= 1000
    pool[5] = -999
    assert unusual_rows(prepare(table(size=size, pool=pool, y=price), Spec())).rows == (5,)


def test_many_far_rows_are_a_group_unless_they_share_a_code():
    rng = np.random.default_rng(6)
    x = rng.normal(20, 1, (400, 1))
    y = x[:, 0] + rng.normal(size=400)
    x[:30, 0] = rng.normal(60, 3, 30)
    assert not unusual_rows(problem_of(x, y)).rows
    x[:30, 0] = 99
    assert sorted(unusual_rows(problem_of(x, y)).rows) == list(range(30))


def test_a_far_row_of_a_skewed_column_is_usual_if_it_fits():
    rng = np.random.default_rng(7)
    x = np.exp(rng.normal(0, 1.5, (60, 1)))
    assert x.max() > 20 * np.median(x)
    assert not unusual_rows(problem_of(x, 3 * x[:, 0] + rng.normal(size=60))).rows


def test_a_robust_loss_is_not_pulled_by_a_wild_target():
    height, weight = heights()
    weight[3] *= 10
    data = table(height=height, y=weight)
    assert unusual_rows(prepare(data, Spec())).rows == (3,)
    assert not unusual_rows(prepare(data, Spec(loss="absolute"))).rows


def test_calibration():
    x, y = random_rows(8, 500, classes=2)
    problem = problem_of(x, y)
    model = problem.best_model
    ours = calibration(model, problem.train)
    expected = calibration_curve(y, model.probabilities(list(x.T))[1], n_bins=10, strategy="quantile")
    assert_allclose([ours.observed, ours.predicted], expected)
    assert_allclose(
        [ours.low, ours.high],
        proportion_confint(ours.observed * ours.counts, ours.counts, method="wilson"),
        atol=1e-12,
    )


def test_a_row_within_every_range_can_be_outside_the_data():
    rng = np.random.default_rng(9)
    weight = rng.uniform(1.5, 5.5, 100)
    x = np.column_stack([weight, 100 * weight + rng.normal(0, 20, 100)])
    problem = problem_of(x, rng.normal(size=100))
    assert is_outside(problem, [np.array([1.6, 4.5]), np.array([470.0, 470])]).tolist() == [True, False]
    assert not is_outside(problem, list(x.T)).any()


def test_a_sample_lies_on_the_qq_plot_where_its_rows_lie_among_all():
    problem = problem_of(*random_rows(1, 2000))
    whole, sample = qq_points(checks_of(problem)), qq_points(checks_of(problem, limit=50))
    assert sample.rows[[0, -1]].tolist() == whole.rows[[0, -1]].tolist() and len(sample.rows) < 1000
    assert_allclose(sample.expected, whole.expected[np.isin(whole.rows, sample.rows)])
