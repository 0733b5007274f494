import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler

import core.analysis.held_out as held_out_module
from core.analysis.coach.review import review_model
from core.analysis.curves import coefficient_path, error_curve, long_wait, resolve
from core.analysis.folds import make_folds
from core.analysis.held_out import _fold_sums, _leave_one_out, held_out
from core.analysis.model_comparison import compare_models, is_about_as_good
from core.data.samples import load_sample
from core.errors import UserError
from core.formatting import number
from core.model.settings import Spec
from core.progress import Cancelled, watched_by
from core.training.problem import prepare
from tests.core.tables import problem_of, random_rows, table, table_of

SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "none": lambda: "passthrough"}


def folds(count):
    return LeaveOneOut() if count == "loo" else KFold(count, shuffle=True, random_state=42)


def peer(rows, classes=0, l2=0.0, l1=0.0, scaling="standard", degree=1):
    """`rows` is how many train it, which scikit-learn's lasso divides its penalty by."""
    if classes:
        solver = {"solver": "saga", "l1_ratio": 1} if l1 else {"solver": "newton-cg"}
        model = LogisticRegression(C=1 / (l2 or l1 or 1e-12), tol=1e-10, max_iter=20_000, **solver)
    else:
        model = (
            Lasso(l1 / rows, tol=1e-12, max_iter=100_000) if l1 else Ridge(l2) if l2 else LinearRegression()
        )
    return make_pipeline(PolynomialFeatures(degree, include_bias=False), SCALERS[scaling](), model)


def unseen_error(model, x, y, count):
    if y.dtype.kind == "f":
        return np.sqrt(np.mean((cross_val_predict(model, x, y, cv=folds(count)) - y) ** 2))
    return log_loss(y, cross_val_predict(model, x, y, cv=folds(count), method="predict_proba"))


def cross_validate(problem, count=None):
    return held_out(problem, make_folds(problem, count)).whole()


def last(problem, axis, count):
    return list(error_curve(problem, axis, count))[-1]


@pytest.mark.parametrize("count", [7, "loo"])
@pytest.mark.parametrize(
    "spec", [{}, {"degree": 2}, {"l2": 9}, {"l2": 9, "scaling": "none"}, {"l2": 1, "scaling": "minmax"}]
)
def test_linear(spec, count):
    x, y = random_rows(1, 30)
    x[0, 0] += 30 * x[:, 0].std()  # this row alone sets the scale
    ours = cross_validate(problem_of(x, y, **spec), count)
    assert ours.error == pytest.approx(unseen_error(peer(0, **spec), x, y, count), rel=1e-7)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_leaves_the_test_rows_alone(classes):
    x, y = random_rows(2, 160, classes=classes)
    problem = problem_of(x, y, l2=2, test_size=0.25)
    ours, x, y = cross_validate(problem, 5), x[problem.train.index], y[problem.train.index]
    assert ours.error == pytest.approx(unseen_error(peer(0, classes, l2=2), x, y, 5), rel=1e-6)
    assert ours.figures()["accuracy"] == np.mean(
        cross_val_predict(peer(0, classes, l2=2), x, y, cv=folds(5)) == y
    )


@pytest.mark.parametrize("count", [4, "loo"])
@pytest.mark.parametrize("tied", [False, True])
def test_levels_and_fills_are_learned_in_each_fold(count, tied):
    x, y = random_rows(3, 24, features=1)
    size = np.sign(x[:, 0] - np.quantile(x, 0.2)) if tied else x[:, 0]
    size[[2, 9, 17]] = np.nan
    kind = np.array(["a", "a", "a", *["b", "c"] * 10, "d"])
    columns = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), ["size"]),
        (OneHotEncoder(drop="first", handle_unknown="ignore", sparse_output=False), ["kind"]),
    )
    with pytest.warns(UserWarning, match="unknown categories"):
        model = make_pipeline(columns, StandardScaler(), Ridge(3))
        expected = unseen_error(model, pd.DataFrame({"size": size, "kind": kind}), y, count)
    problem = prepare(table(size=size, kind=kind, y=y), Spec(l2=3, missing="fill"))
    assert cross_validate(problem, count).error == pytest.approx(expected, rel=1e-7)


def test_leave_one_out_follows_a_baseline_that_changes(monkeypatch):
    x, y = random_rows(3, 57, features=1)
    problem = prepare(table(x=x[:, 0], kind=["a"] * 3 + ["b"] * 28 + ["c"] * 26, y=y), Spec(l2=3))
    quick = cross_validate(problem, "loo").by_fold
    monkeypatch.setattr(_leave_one_out, "applies", lambda problem: False)
    assert_allclose(quick, cross_validate(problem, "loo").by_fold, rtol=1e-6)


@pytest.mark.parametrize("l2", [0, 5])
def test_linear_leave_one_out_fits_nothing_again(l2, monkeypatch):
    x, y = random_rows(4, 40)
    monkeypatch.delattr(held_out_module, "prepare")
    assert cross_validate(problem_of(x, y, l2=l2), "loo").is_scored.sum() == 40


@pytest.mark.parametrize(
    ("classes", "axis", "count"),
    [(0, "l2", 5), (0, "l2", "loo"), (0, "l1", 5), (2, "l2", 5), (2, "l1", 5), (3, "l2", 5)],
)
def test_penalty_curves_and_paths(classes, axis, count):
    x, y = random_rows(5, 20 if count == "loo" else 100, classes=classes)
    problem = problem_of(x, y)
    curve, path = last(problem, axis, count), coefficient_path(problem, axis)
    assert curve.done and len(curve.values) == 40
    for at in (8, 25, 34):
        penalty = {axis: curve.values[at]}
        assert curve.unseen[at] == pytest.approx(
            unseen_error(peer(80, classes, **penalty), x, y, count), rel=1e-4
        )
        assert_allclose(
            path.weights[at], peer(100, classes, **penalty).fit(x, y)[-1].coef_.ravel(), atol=1e-3
        )
    assert np.abs(path.weights[-1]).max() <= (0 if axis == "l1" else 0.1) * np.abs(path.weights[0]).max()


@pytest.mark.parametrize(("classes", "axis"), [(0, "l2"), (0, "l1"), (2, "l2"), (2, "l1"), (3, "l2")])
def test_sums_over_the_folds_give_what_fitting_each_fold_does(classes, axis, monkeypatch):
    problem = problem_of(*random_rows(12, 12_000, features=2, classes=classes), **{axis: 50})
    quick = last(problem, axis, 4), cross_validate(problem, 4)
    monkeypatch.setattr(_fold_sums, "applies", lambda *_: False)
    slow = last(problem, axis, 4), cross_validate(problem, 4)
    rtol = 2e-5 if classes else 1e-10
    assert_allclose([quick[0].unseen, quick[0].training], [slow[0].unseen, slow[0].training], rtol=rtol)
    assert quick[1].error == pytest.approx(slow[1].error, rel=rtol / 10)


def test_a_curve_comes_fold_by_fold_and_can_be_cancelled():
    x, y = random_rows(6, 100, classes=2)
    curves = list(error_curve(problem_of(x, y), "l2", 5))
    assert_allclose([curve.progress for curve in curves], [0.2, 0.4, 0.6, 0.8, 1])
    chances = peer(0, 2, l2=curves[-1].values[30]).fit(x, y).predict_proba(x)
    assert curves[-1].training[30] == pytest.approx(log_loss(y, chances), rel=1e-5)

    def cancel(fraction):
        raise Cancelled

    coming = error_curve(problem_of(x, y), "l2", 5)
    with watched_by(cancel), pytest.raises(Cancelled):
        next(coming)


def test_a_logistic_curve_with_more_terms_than_rows():
    x, y = random_rows(13, 16, classes=2)
    curve = last(problem_of(x, y, degree=4, l2=1), "l2", 4)
    expected = unseen_error(peer(0, 2, l2=curve.values[20], degree=4), x, y, 4)
    assert curve.unseen[20] == pytest.approx(expected, rel=1e-3)


def parabola():
    rng = np.random.default_rng(7)
    x = rng.uniform(-3, 3, (50, 1))
    return x, x[:, 0] ** 2 + rng.normal(size=50)


def test_the_degree():
    x, y = parabola()
    expected = [unseen_error(peer(0, degree=degree), x, y, 5) for degree in range(1, 11)]
    assert_allclose(last(problem_of(x, y), "degree", 5).unseen, expected, rtol=1e-6)
    assert resolve(table_of(x, y), Spec(), ["degree"], 5).degree == np.argmin(expected) + 1


def test_the_degree_curve_ends_where_the_classes_are_separated():
    x = np.linspace(-3, 3, 60)
    *_, curve = error_curve(problem_of(x[:, None], np.abs(x) > 1.5), "degree")
    assert curve.values.tolist() == [1, 2] and curve.done


def test_the_learning_curve():
    x, y = random_rows(8, 100)
    curve, order = last(problem_of(x, y), "rows", 5), np.random.RandomState(43).permutation(100)
    for at in (0, 4, -1):
        fits = [
            (order[np.isin(order, train)][: int(curve.values[at])], test) for train, test in folds(5).split(x)
        ]
        errors = [
            LinearRegression().fit(x[train], y[train]).predict(x[test]) - y[test] for train, test in fits
        ]
        assert curve.unseen[at] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert curve.values[-1] == 80 and curve.best is None


@pytest.mark.parametrize("auto", [["l2"], ["l1"], ["l2", "degree"]])
def test_a_choice_never_looks_at_the_test_rows(auto):
    x, y = parabola()
    spec = Spec(test_size=0.3, degree=5, folds=5)
    chosen = resolve(table_of(x, y), spec, auto)
    problem = prepare(table_of(x, y), chosen)
    x[problem.test.index], y[problem.test.index] = 1e3, -1e3
    assert resolve(table_of(x, y), spec, auto) == chosen
    assert cross_validate(problem).error == pytest.approx(last(problem, auto[0], 5).unseen.min(), rel=1e-6)


def test_models_are_compared_on_the_same_rows_in_the_targets_units():
    rng = np.random.default_rng(9)
    x = rng.uniform(size=(60, 2))
    y = np.exp(2 * x.sum(axis=1) + 0.1 * rng.normal(size=60))
    x[:10, 1] = np.nan
    data = table_of(x, y)
    specs = [Spec(log_target=True, folds=5), Spec(features=("x1",)), Spec(target="x1")]
    found = compare_models(problems := [prepare(data, spec) for spec in specs], problems[0])
    logged = np.exp(cross_val_predict(LinearRegression(), x[10:], np.log(y[10:]), cv=folds(5)))
    plain = np.empty(60)
    for _, held in folds(5).split(x[10:]):
        train = np.setdiff1d(np.arange(60), held + 10)
        plain[held + 10] = LinearRegression().fit(x[train, :1], y[train]).predict(x[held + 10, :1])
    expected = [np.sqrt(np.mean((predicted - y[10:]) ** 2)) for predicted in (logged, plain[10:])]
    assert [entry.unseen for entry in found.entries] == [*map(pytest.approx, expected), None]
    assert found.rows == 50 and [entry.remark[:4] for entry in found.entries] == ["best", "", "has "]


def test_folds_that_cannot_be_made_get_a_plain_message():
    x, _ = random_rows(10, 12)
    with pytest.raises(UserError, match="cannot be split into 13 folds"):
        make_folds(problem_of(x, x[:, 0] ** 2), 13)
    with pytest.raises(UserError, match="class “1” are in one fold"):
        make_folds(problem_of(x, np.arange(12) == 3, l2=1), 3)
    with pytest.raises(UserError, match="without the rows of one"):
        cross_validate(problem_of(1.0 * (np.arange(12) == 3)[:, None], x[:, 0]), 3)


def test_only_slow_work_is_announced():
    x, y = random_rows(11, 20_000, classes=2)
    assert "minute" in long_wait(problem_of(x, y), "loo")
    assert long_wait(problem_of(x, y), 10, "l2") is None
    assert long_wait(problem_of(x, 1.0 * y), "loo") is None


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"l2": 4},
        {"l1": 30, "scaling": "none"},
        {"missing": "fill"},
        {"missing": "fill", "l2": 2},
        {"terms": ("kind*x",)},
        {"log_target": True, "test_size": 0.2},
    ],
)
def test_sums_over_the_folds_are_exact_for_least_squares_with_labels_and_blanks(spec, monkeypatch):
    x, y = random_rows(14, 90, features=2)
    x[[3, 40, 41, 77], 1] = np.nan
    kind = ["a"] * 6 + ["b"] * 50 + ["c"] * 33 + ["only one"]
    problem = prepare(table(x=x[:, 0], gappy=x[:, 1], kind=kind, y=np.exp(y / 50)), Spec(**spec))
    quick = held_out(problem).scores
    monkeypatch.setattr(_fold_sums, "applies", lambda *_: False)
    assert_allclose(quick, held_out(problem).scores, rtol=1e-8)


def test_least_squares_fits_no_fold_again(monkeypatch):
    problem = problem_of(*random_rows(4, 40), l2=1)
    monkeypatch.delattr(held_out_module, "prepare")
    assert held_out(problem).is_scored.all()


@pytest.mark.parametrize("spec", [{"loss": "absolute"}, {"log_target": True, "l2": 3.0}, {"folds": "loo"}])
def test_the_coach_the_models_and_the_curves_quote_one_figure(spec):
    problem = prepare(load_sample("houses"), Spec(target="price", features=("size",), **spec))
    review, error = review_model(problem), cross_validate(problem).error
    assert review.unseen.error == error
    assert compare_models([problem], problem).entries[0].unseen == pytest.approx(error)
    assert next(error_curve(problem, "degree")).unseen[0] == pytest.approx(error)
    assert 40_000 < error < 80_000  # in dollars, also where the log was fitted
    assert not review.summary or number(error, 3) in review.summary


def test_a_slow_model_holds_out_only_some_folds_and_says_so(monkeypatch):
    x, y = random_rows(15, 200, classes=2)
    monkeypatch.setattr(held_out_module, "seconds_to_fit", lambda *_: 0.9)
    found = held_out(problem_of(x, y))
    held = np.concatenate([test for _, test in list(folds(10).split(x))[:3]])
    chances = cross_val_predict(peer(0, 2), x, y, cv=folds(10), method="predict_proba")
    assert found.folds.text == "3 of 10 folds"
    assert found.error == pytest.approx(log_loss(y[held], chances[held]), rel=1e-6)


@pytest.mark.parametrize(("standard_errors", "is_as_good"), [(0.9, True), (1.1, False)])
def test_about_as_good_means_within_one_standard_error(standard_errors, is_as_good):
    # The excess has the standard deviation 1, and so over 100 rows the standard error 0.1.
    best, excess = np.full(100, 5.0), np.tile([-1.0, 1.0], 50) + 0.1 * standard_errors
    assert is_about_as_good(best + excess, best) == is_as_good


def test_a_fold_that_cannot_be_fitted_is_counted_out():
    labels = ["rare", *["a", "b"] * 19, "a"]
    unseen = held_out(prepare(table(x=np.arange(40) % 7, y=labels), Spec(l2=1.0)))
    assert unseen.method_text == "10 folds; rows that could be predicted: 36 of 40"
