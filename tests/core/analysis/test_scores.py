import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import metrics

from core.analysis.scores import roc_curve, score_rows, score_values
from core.model.model import decide
from tests.core.tables import problem_of, random_rows, run_on


@pytest.mark.parametrize("rows", [100, 30_000])
def test_linear_scores(rows):
    x, y = random_rows(1, rows)
    run = run_on(problem_of(x, y, test_size=0.3))
    train, test = run.problem.train.index, run.problem.test.index
    peer = sm.OLS(y[train], sm.add_constant(x[train])).fit()
    predicted, ours = peer.predict(sm.add_constant(x[test])), score_rows(run.model, run.problem.test)
    assert score_rows(run.model, run.problem.train).adjusted_r2 == pytest.approx(peer.rsquared_adj)
    assert ours.r2 == pytest.approx(metrics.r2_score(y[test], predicted))
    assert ours.rmse == pytest.approx(metrics.root_mean_squared_error(y[test], predicted))
    assert ours.mae == pytest.approx(metrics.mean_absolute_error(y[test], predicted))


@pytest.mark.parametrize(("classes", "threshold"), [(2, 0.5), (2, 0.2), (4, 0.5)])
@pytest.mark.parametrize("rows", [300, 30_000])
def test_class_scores_with_tied_rows(classes, threshold, rows):
    x, y = random_rows(2, rows, features=2, classes=classes)
    x = np.round(x / x.std(axis=0))
    run = run_on(problem_of(x, y))
    ours, chances = score_rows(run.model, run.problem.train, threshold), run.model.probabilities(list(x.T)).T
    called = (chances[:, 1] >= threshold).astype(int) if classes == 2 else chances.argmax(axis=1)
    average = "binary" if classes == 2 else "macro"
    expected = metrics.precision_recall_fscore_support(y, called, average=average, zero_division=0)[:3]
    assert (ours.precision, ours.recall, ours.f1) == pytest.approx(expected)
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(y, called))
    assert ours.baseline == np.bincount(y).max() / rows
    assert ours.log_loss == pytest.approx(metrics.log_loss(y, chances))
    ranks = chances[:, 1] if classes == 2 else chances
    assert ours.auc == pytest.approx(metrics.roc_auc_score(y, ranks, multi_class="ovr"), rel=1e-9)
    assert ours.confusion.tolist() == metrics.confusion_matrix(y, called).tolist()
    curve = metrics.roc_curve(y == 1, chances[:, 1], drop_intermediate=False)[:2]
    assert_allclose(roc_curve(chances[:, 1], y == 1), curve)


def test_scores_that_do_not_exist_are_none():
    x, y = random_rows(3, 20, features=1)
    run = run_on(problem_of(x, y, test_size=0.01))
    assert score_rows(run.model, run.problem.test).r2 is None
    run = run_on(problem_of(x, np.arange(20) % 2, test_size=0.01))
    assert score_rows(run.model, run.problem.test).auc is None
    assert score_rows(run.model, run.problem.train, threshold=1).precision is None


@pytest.mark.parametrize("rows", [37, 1_003])
def test_equal_rows_tie(rows):
    rng = np.random.default_rng(rows)
    kinds = rng.normal(size=(12, 7))
    kind = np.arange(rows) % 12
    y = rng.random(rows) < 0.2 + kind / 20
    run = run_on(problem_of(kinds[kind], y, l2=1))
    expected = metrics.roc_auc_score(y, (kinds @ run.model.coefficients[0, 1:])[kind])
    assert score_rows(run.model, run.problem.train).auc == pytest.approx(expected, rel=1e-12)


def test_only_training_rows_have_an_adjusted_r2():
    run = run_on(problem_of(*random_rows(4), test_size=0.5))
    scores = score_rows(run.model, run.problem.test)
    assert score_values(scores, is_training=False) == score_values(scores) | {"adjusted_r2": None}


def test_a_chance_that_equals_the_threshold_is_positive():
    assert decide(np.array([[0.75, 0.76], [0.25, 0.24]]), 0.25).tolist() == [1, 0]
