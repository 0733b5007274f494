"""Rows of one group, and rows in time order, are held out so that the error on unseen rows is true."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, TimeSeriesSplit, cross_val_predict

from core.analysis.dependence import dependence
from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.analysis.inference import infer, withheld
from core.errors import UserError
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import table

RNG = np.random.default_rng(5)
X, NOISE = RNG.normal(size=(2, 200))
SUBJECT = RNG.permutation(200) % 25
GROUPED = table(subject=SUBJECT.astype(str), x=X, y=X + 2 * RNG.normal(size=25)[SUBJECT] + NOISE)
DAY = RNG.permutation(200)
WALKS = table(day=DAY, x=X.cumsum()[DAY], y=NOISE.cumsum()[DAY])


def test_a_group_is_never_on_both_sides_and_is_no_feature():
    problem = prepare(GROUPED, Spec(group="subject", test_size=0.3))
    assert not set(SUBJECT[problem.train.index]) & set(SUBJECT[problem.test.index])
    folds = make_folds(problem)
    assert len(set(zip(SUBJECT[folds.rows], folds.fold_of_row, strict=True))) == len(set(SUBJECT[folds.rows]))
    assert problem.spec.features == ("x",) and folds.count == 10


def test_leaving_one_out_leaves_out_a_group():
    y = GROUPED.column("y").values
    expected = cross_val_predict(LinearRegression(), X[:, None], y, groups=SUBJECT, cv=LeaveOneGroupOut())
    assert_allclose(held_out(prepare(GROUPED, Spec(group="subject", folds="loo"))).scores[0], expected)


@pytest.mark.parametrize("classes", [False, True])
def test_rows_in_time_order_are_predicted_only_from_earlier_ones(classes):
    y = X + NOISE > 0 if classes else X + NOISE
    found = held_out(prepare(table(day=DAY, x=X, y=y), Spec(order="day", features=("x",))))
    order, expected = np.argsort(DAY), np.full(200, np.nan)
    for earlier, later in TimeSeriesSplit(10, test_size=10).split(order):
        peer = LogisticRegression(C=np.inf, tol=1e-10) if classes else LinearRegression()
        peer.fit(X[order[earlier], None], y[order[earlier]])
        expected[order[later]] = (peer.decision_function if classes else peer.predict)(X[order[later], None])
    assert_allclose(found.scores[0], expected, atol=1e-6)


def test_the_test_rows_are_the_last():
    assert set(DAY[prepare(WALKS, Spec(order="day", test_size=0.25)).test.index]) == set(range(150, 200))


@pytest.mark.parametrize(("data", "reason"), [(GROUPED, "the same “subject”"), (WALKS, "close in time")])
def test_p_values_are_withheld_with_the_reason(data, reason):
    problem = prepare(data, Spec(features=("x",)))
    assert infer(problem, problem.optimum.theta) is None
    assert reason in str(withheld(problem, problem.optimum.theta))


@pytest.mark.parametrize("by", ["x", "y"])
def test_a_table_that_is_merely_sorted_is_no_series(by):
    columns = {"x": X, "y": X + X**2 + NOISE / 3}
    order = np.argsort(columns[by])
    assert dependence(prepare(table(**{name: own[order] for name, own in columns.items()}), Spec())) is None


def test_labels_give_no_order():
    with pytest.raises(UserError, match="in time order"):
        prepare(GROUPED, Spec(order="subject"))
