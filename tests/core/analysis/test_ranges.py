"""A range must hold on new rows. benchmarks/ranges.py measures that on published tables."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from core.analysis.prediction import predict
from core.analysis.prediction_fields import feature_values
from core.analysis.ranges import make_ranges
from core.model.settings import Intervals
from tests.core.tables import problem_of, random_rows


def prices(seed, rows):
    rng = np.random.default_rng(seed)
    size = rng.lognormal(7, 0.5, rows)
    return size[:, None], 100 * size**1.2 * rng.lognormal(0, 0.4, rows)


def ranges_of(problem):
    return make_ranges(problem, problem.optimum.theta)


@pytest.mark.parametrize("level", [0.8, 0.95])
@pytest.mark.parametrize(
    "spec", [{}, {"loss": "absolute"}, {"loss": "poisson"}, {"l2": 500}, {"log_target": True, "l1": 5}]
)
def test_it_holds_for_cheap_and_dear_rows_alike_and_never_starts_below_0(spec, level):
    problem, (x, y) = problem_of(*prices(1, 4_000), **spec), prices(2, 9_000)
    low, high = ranges_of(problem).around(problem.best_model, x.T, Intervals(level))
    thirds = np.array_split(((low <= y) & (y <= high))[np.argsort(x[:, 0])], 3)
    assert_allclose([third.mean() for third in thirds], level, atol=0.02 if level > 0.9 else 0.03)
    assert low.min() >= 0


def test_tied_predictions_in_a_table_sorted_by_its_target_do_not_narrow_it():
    rng = np.random.default_rng(3)
    x = rng.integers(2, size=(3_000, 1)).astype(float)
    y = 10 * x[:, 0] + rng.exponential(5, 3_000)
    problem = problem_of(x[np.argsort(y)], np.sort(y))
    low, high = ranges_of(problem).around(problem.best_model, [np.array([1.0])], Intervals())
    assert_allclose([low[0], high[0]], 10 - 5 * np.log([0.975, 0.025]), rtol=0.12)


@pytest.mark.parametrize(("rows", "is_sound"), [(12, False), (500, True)])
def test_the_formula_stays_where_it_holds_or_the_rows_are_too_few_to_tell(rows, is_sound):
    x, y = random_rows(5, rows, features=1) if is_sound else prices(5, rows)
    assert ranges_of(problem_of(x, y)).source(Intervals()) == "formula"


def test_the_textbooks_intervals_are_one_choice_away_at_any_level():
    x, y = prices(4, 600)
    problem, peer = problem_of(x, y), sm.OLS(y, sm.add_constant(x)).fit().get_prediction([1, 300])
    usual, textbook = (
        predict(problem, problem.best_model, [300], ranges_of(problem), intervals=Intervals(0.9, kind))
        for kind in ("auto", "formula")
    )
    assert_allclose([textbook.low, textbook.high], peer.conf_int(obs=True, alpha=0.1)[0])
    assert_allclose([textbook.mean_low, textbook.mean_high], peer.conf_int(alpha=0.1)[0])
    assert (usual.range, textbook.range) == ("errors", "formula") and textbook.low < 0 <= usual.low
    assert len(usual.details) == 1 and "90% confidence interval of the mean" in textbook.details[1]


def test_outside_the_data_it_says_that_it_cannot_be_checked():
    problem = problem_of(*prices(4, 600))
    assert "cannot check" in predict(problem, problem.best_model, [1e6], ranges_of(problem)).details[0]


def test_with_a_field_left_empty_it_holds_whatever_that_field_might_be():
    rng = np.random.default_rng(6)
    size = rng.normal(size=4_000)
    x = np.column_stack([size, size + rng.normal(size=4_000)])
    problem = problem_of(x, x @ [1, 2] + rng.normal(0, 0.5, 4_000))
    ranges, (first, second) = ranges_of(problem), problem.spec.features
    assert ranges.knowing_only({first, second}) is ranges
    found = predict(
        problem, problem.best_model, feature_values(problem, {first: 1}), ranges.knowing_only({first})
    )
    # Given a size of 1, the target is normal with a mean of 3 and a variance of 2² + 0.5².
    assert_allclose([found.low, found.high], 3 + 1.96 * 4.25**0.5 * np.array([-1, 1]), atol=0.5)
