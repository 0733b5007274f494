"""The tables and plots that a statistics class asks for, against statsmodels, pandas and scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.analysis.coefficients import coefficient_table
from core.analysis.curves import error_curve
from core.analysis.inference import infer
from core.analysis.residuals import row_checks, with_predictions
from core.analysis.scores import score_rows
from core.analysis.significance import anova, nested_facts
from core.files.spreadsheets import write_coefficients
from core.formatting import number
from core.views.checking.errors import leverage_chart
from core.views.checking.tables import explained_scores, summary_cells
from core.views.description import cells_of, coefficient_columns
from core.views.exploring import Survey, box_chart, correlations, pair_chart
from core.views.points import MAX_POINTS, row_places
from tests.core.tables import problem_of, random_rows, run_on, table
from tests.core.views.drawn import line

X, Y = random_rows(4, 90)
PEER = sm.OLS(Y, sm.add_constant(X)).fit()


def test_t_and_intervals_at_any_level(tmp_path):
    problem = problem_of(X, Y)
    inference = infer(problem, problem.optimum.theta, 0.9)
    columns = coefficient_columns(coefficient_table(problem, problem.best_model, inference), inference)
    by_name = {column.name: column.values for column in columns}
    assert_allclose(by_name["t (86 df)"], PEER.tvalues)
    assert_allclose([by_name["90% from"], by_name["to"]], PEER.conf_int(0.1).T)
    assert cells_of(columns)[1][0] == "intercept"
    write_coefficients(run_on(problem, optimizer="exact"), tmp_path / "out.csv", 0.9)
    written = pd.read_csv(tmp_path / "out.csv")[["low_90", "high_90", "t_value"]]
    assert_allclose(written, np.column_stack([PEER.conf_int(0.1), PEER.tvalues]))


def test_anova_and_the_f_of_nested_models():
    large, small = problem_of(X, Y), problem_of(X, Y, features=("x1",))
    found = anova(large, large.optimum.theta)
    assert_allclose([found.model_squares, found.residual_squares, found.f], [PEER.ess, PEER.ssr, PEER.fvalue])
    assert (found.model_df, found.residual_df) == (3, 86)
    f, *_ = PEER.compare_f_test(sm.OLS(Y, sm.add_constant(X[:, 0])).fit())
    for one, other in ((large, small), (small, large)):
        [fact] = nested_facts(one, [other, problem_of(X, Y, features=("x2",), l2=1.0)])
        assert fact.text.startswith(f"F(2, 86) = {number(f)} ") and "x2 and x3" in fact.sentence


def test_a_log_target_is_scored_and_listed_in_its_own_units():
    y = np.exp(Y / Y.std())
    problem = problem_of(X, y, log_target=True)
    residuals = y - np.exp(sm.OLS(np.log(y), sm.add_constant(X)).fit().fittedvalues)
    cells = explained_scores(problem, score_rows(problem.best_model, problem.train), None, None)
    assert {row[0]: row[1] for row in cells}["MSE"] == number(np.mean(residuals**2))
    listed = with_predictions(problem, problem.best_model, 0.5)
    assert_allclose(listed.column("residual").values, residuals, atol=1e-4 * np.abs(residuals).mean())


@pytest.mark.parametrize("axis", ["l2", "degree", "rows"])
def test_a_curve_has_the_error_on_the_test_rows(axis):
    problem = problem_of(X, Y, test_size=0.3)
    train, test = problem.train.table_rows(), problem.test.table_rows()
    *_, curve = error_curve(problem, axis)
    at = {"l2": 20, "degree": 0, "rows": -1}[axis]
    peer = make_pipeline(StandardScaler(), Ridge(curve.values[at] if axis == "l2" else 0))
    error = np.sqrt(np.mean((peer.fit(X[train], Y[train]).predict(X[test]) - Y[test]) ** 2))
    # The curve against rows ends at nine tenths of the training rows.
    assert curve.test[at] == pytest.approx(error, rel=0.05 if axis == "rows" else 1e-6)


@pytest.mark.parametrize("limit", [None, 5])
def test_the_leverage_plot_marks_the_largest_residual_and_the_highest_cooks_distance(limit):
    problem, peer = problem_of(X, Y), PEER.get_influence()
    chart = leverage_chart(row_checks(problem, problem.optimum.theta, limit))
    wanted = {np.abs(peer.resid_studentized_external).argmax(), peer.cooks_distance[0].argmax()}
    assert wanted <= set(chart.tagged("unusual")[0].rows)


def test_the_summary_has_quartiles_and_counts():
    own = table(x=[1, 2, 4, 8, np.nan], town=["b", "a", "b", "b", "c"], none=[np.nan] * 5)
    _, x, town, none = summary_cells(own.columns)
    assert x[1:10] == ["4", "1", "3.75", "3.096", "1", "1.75", "3", "5", "8"]
    assert (town[-1], none[1:4]) == ("b (3), a (1), c (1)", ["0", "5", ""])
    assert line(box_chart(Survey(own, "x"), "x"), "median").ys[0] == 3


def test_a_histogram_has_round_bins_that_hold_their_lower_edge():
    values = np.arange(1, 61) / 100
    bars = pair_chart(Survey(table(x=values), "x"), "x", "x").tagged("count")
    assert [len(bar.rows) for bar in bars] == [9, 10, 10, 10, 10, 10, 1]


def test_explore_follows_a_log_and_keeps_the_extremes():
    x = np.random.default_rng(0).lognormal(size=20 * MAX_POINTS)
    survey = Survey(table(x=x, y=np.log(x)), "y")
    assert {x.argmin(), x.argmax()} <= set(row_places(pair_chart(survey, "x", "y"))[0])
    logged = replace(survey, logs=frozenset({"x"}))
    assert pair_chart(logged, "x", "y").x.scale == pair_chart(logged, "x", "x").x.scale == "log"
    assert correlations(logged).values[0, 1] == pytest.approx(1)
