"""Seeded random problems against statsmodels and scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, PolynomialFeatures, StandardScaler

from core.analysis.coefficients import coefficient_table
from core.analysis.inference import infer
from core.analysis.scores import score_rows
from core.data.samples import load_sample
from core.model.settings import Method, Spec
from core.solvers.optimum import QUASI_NEWTON_WORK
from core.table import Column
from core.training.descend import fit
from tests.core.tables import KINDS, problem_of, random_rows, run_on, table, table_of

SMALL, LARGE = 150, 31_000
SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler, "none": FunctionTransformer}


def assert_same_table(run, peer):
    ours = coefficient_table(run.problem, run.model, infer(run.problem, run.last.theta))
    assert run.status == "converged"
    assert_allclose([line.value for line in ours], peer.params, rtol=1e-6)
    assert_allclose([line.std_error for line in ours], peer.bse, rtol=1e-6)
    assert_allclose([line.p_value for line in ours], peer.pvalues, rtol=1e-4, atol=1e-200)
    assert_allclose([[line.low, line.high] for line in ours], peer.conf_int(), rtol=1e-5)
    return ours


def logistic_peer(l2=0):
    return LogisticRegression(C=1 / l2 if l2 else np.inf, solver="newton-cholesky", tol=1e-12)


@pytest.mark.parametrize("seed", range(0, 5, 2))
@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_linear_by_qr_and_by_cholesky(seed, rows):
    x, y = random_rows(seed, rows, features=1 + 2 * seed)
    run, peer = run_on(problem_of(x, y)), sm.OLS(y, sm.add_constant(x)).fit()
    assert run.problem.factor.well_conditioned == (rows == LARGE)
    assert_same_table(run, peer)
    new = 3 * x[:5]
    interval = infer(run.problem, run.last.theta).prediction_interval(run.model, list(new.T))
    assert_allclose(
        np.transpose(interval), peer.get_prediction(sm.add_constant(new)).conf_int(obs=True), 1e-6
    )


@pytest.mark.parametrize("closeness", [1e-1, 1e-2, 1e-3, 1e-5])
@pytest.mark.parametrize("classes", [0, 2])
def test_correlated_columns_keep_their_digits_on_either_route(closeness, classes):
    x, y = random_rows(1, LARGE, classes=classes)
    x /= x.std(axis=0)
    peer = (sm.Logit if classes else sm.OLS)(y, sm.add_constant(x)).fit(disp=0).params
    x[:, 2] = x[:, 0] + closeness * x[:, 2]
    run = run_on(problem_of(x, y), optimizer="exact")
    assert run.problem.factor.well_conditioned == (closeness > 1e-3)
    expected = [peer[0], peer[1] - peer[3] / closeness, peer[2], peer[3] / closeness]
    assert_allclose(run.model.coefficients[0], expected, rtol=1e-7 if classes else 1e-9)


@pytest.mark.parametrize("classes", [0, 2])
def test_many_features(classes):
    x, y = random_rows(2, 3_000, features=150, classes=classes)
    peer = (sm.Logit if classes else sm.OLS)(y, sm.add_constant(x)).fit(disp=0)
    assert_same_table(run_on(problem_of(x, y)), peer)


@pytest.mark.parametrize("seed", range(0, 5, 2))
@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_logistic_by_newton_and_by_quasi_newton(seed, rows):
    x, y = random_rows(seed, rows, features=1 + 2 * seed, classes=2, strength=1 + seed * (rows == LARGE))
    run, peer = run_on(problem_of(x, y)), sm.Logit(y, sm.add_constant(x)).fit(disp=0)
    assert (run.problem.twin.work > QUASI_NEWTON_WORK) == (rows == LARGE)
    lines = assert_same_table(run, peer)
    assert_allclose([line.odds_ratio for line in lines[1:]], np.exp(peer.params[1:]), rtol=1e-5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_softmax(seed, rows):
    classes = 3 + seed
    x, y = random_rows(seed, rows, classes=classes)
    run, peer = run_on(problem_of(x, y)), sm.MNLogit(y, sm.add_constant(x)).fit(disp=0)
    # statsmodels holds the first class at 0; here the classes sum to 0.
    centring = np.kron((np.eye(classes) - 1 / classes)[:, 1:], np.eye(4))
    assert_allclose(run.model.coefficients.ravel(), centring @ peer.params.T.ravel(), rtol=1e-6)
    errors = np.sqrt(np.diag(centring @ peer.cov_params() @ centring.T))
    assert_allclose(infer(run.problem, run.last.theta).std_errors.ravel(), errors, rtol=1e-6)
    assert_allclose(run.model.probabilities(list(x.T)).T, peer.predict(), atol=1e-7)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scaling", SCALERS)
@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_a_penalised_polynomial_with_a_split(kind, scaling, rows):
    x, y = random_rows(3, rows, features=2, classes=KINDS[kind])
    x /= x.std(axis=0)
    run = run_on(problem_of(x, y, degree=3, l2=4, scaling=scaling, test_size=0.33, seed=8))
    x_train, x_test, y_train, _ = train_test_split(x, y, test_size=0.33, random_state=8)
    powers = PolynomialFeatures(3, include_bias=False)
    peer = make_pipeline(powers, SCALERS[scaling](), logistic_peer(4) if KINDS[kind] else Ridge(4))
    peer.fit(x_train, y_train)
    names = [name.replace(" ", "*") for name in powers.get_feature_names_out(["x1", "x2"])]
    assert [term.name for term in run.model.recipe.terms] == names
    assert_allclose(run.model.weights[:, 1:], np.atleast_2d(peer[-1].coef_), rtol=1e-6, atol=1e-7)
    if KINDS[kind]:
        assert_allclose(run.model.probabilities(list(x_test.T)).T, peer.predict_proba(x_test), atol=1e-7)
    else:
        assert_allclose(run.model.values(list(x_test.T)), peer.predict(x_test), atol=1e-5)
    assert infer(run.problem, run.last.theta) is None


def test_nothing_is_learned_from_test_rows():
    x, y = random_rows(4)
    first = run_on(problem_of(x, y, test_size=0.3, l2=5, degree=2))
    held_out = first.problem.test.index
    assert set(held_out) == set(train_test_split(np.arange(len(y)), test_size=0.3, random_state=42)[1])
    x[held_out] *= 100
    y[held_out] = 0
    second = run_on(problem_of(x, y, test_size=0.3, l2=5, degree=2))
    assert second.last.theta.tolist() == first.last.theta.tolist()
    assert second.last.test_cost == pytest.approx(np.mean(second.model.values(list(x[held_out].T)) ** 2) / 2)


@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_categories_logs_and_missing_cells(rows):
    rng = np.random.default_rng(5)
    size, age = rng.lognormal(5, 1, rows), rng.uniform(0, 80, rows)
    town = rng.choice(["Ash", "Elm", "Oak"], rows)
    price = size**0.8 * np.exp((town == "Oak") - age / 100 + rng.normal(size=rows))
    size[:3], age[10:14], price[20] = [0, -1, np.nan], np.nan, -5
    data = replace(table(size=size, town=town, age=age, price=price), excluded=frozenset({30}))
    run = fit(data, Spec(log_features=("size",), log_target=True), Method())
    used = (size > 0) & (age >= 0) & (price > 0) & (np.arange(rows) != 30)
    terms = np.column_stack([np.log(size[used]), pd.get_dummies(town[used], drop_first=True), age[used]])
    peer = sm.OLS(np.log(price[used]), sm.add_constant(terms)).fit()
    lines = assert_same_table(run, peer)
    assert [line.term for line in lines] == ["intercept", "log(size)", "town=Elm", "town=Oak", "age"]
    assert_allclose(run.model.values(run.problem.train.inputs()), np.exp(peer.predict()), rtol=1e-6)
    assert run.problem.rows_used == rows - 9


@pytest.mark.parametrize(
    ("spec", "classes"),
    [({"positive": "1"}, ("not 1", "1")), ({"above": 0.5}, ("not above 0.5", "above 0.5"))],
)
def test_a_chosen_class_against_the_rest(spec, classes):
    x, y = random_rows(6, classes=3)
    run = fit(table_of(x, y), Spec(**spec), Method())
    assert run.model.target.classes == classes
    assert_same_table(
        run, sm.Logit(y == 1 if "positive" in spec else y > 0.5, sm.add_constant(x)).fit(disp=0)
    )


def test_a_date_is_elapsed_days():
    x, y = random_rows(7, features=1)
    data = table_of(x, y)
    data = replace(data, columns=(Column("when", "date", 19_000 + x[:, 0]), data.columns[1]))
    assert_same_table(fit(data, Spec(), Method()), sm.OLS(y, sm.add_constant(x - x.min())).fit())


def test_boston_with_the_published_split():
    boston = load_sample("boston")
    run = fit(boston, Spec(test_size=0.33), Method())
    assert score_rows(run.model, run.problem.test).r2 == pytest.approx(0.726157, abs=5e-7)
    *x, y = (column.values for column in boston.columns)
    x_train, _, y_train, _ = train_test_split(np.transpose(x), y, test_size=0.33, random_state=42)
    assert_allclose(run.model.coefficients[0, 1:], LinearRegression().fit(x_train, y_train).coef_, rtol=1e-7)
