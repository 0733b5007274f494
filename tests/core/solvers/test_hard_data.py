"""Tables that break the textbook's arithmetic. Right answers come from exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from core.analysis.inference import withheld
from core.analysis.warnings import run_warnings
from core.errors import UserError
from core.model.settings import Method, Spec
from core.training.descend import fit
from tests.core.tables import METHODS, problem_of, random_rows, run_on, table

# RMSProp's steps do not shrink with the gradient, so it never comes to rest.
SETTLING = [name for name in METHODS if name != "rmsprop"]


def solved(system):
    """For a matrix of fractions whose last column is the right-hand side."""
    for j in range(len(system)):
        pivot = system[j] / system[j, j]
        system = system - np.outer(system[:, j], pivot)
        system[j] = pivot
    return system[:, -1]


def exact_fit(x, y, degree=1):
    """Coefficients and predictions by the normal equation, with no rounding at all."""
    rows = [
        [Fraction(1), *(Fraction(v) ** k for k in range(1, degree + 1) for v in row)] for row in x.tolist()
    ]
    z = np.array(rows)
    coefficients = solved(z.T @ np.column_stack([z, [Fraction(v) for v in y.tolist()]]))
    return coefficients.astype(float), (z @ coefficients).astype(float)


def said(run):
    return " ".join(map(str, run_warnings(run)))


UNITS = {
    "1e10 beside 1e-3": lambda x, y: (x * [1e10, 1e-3, 1], y),
    "all near 1e14": lambda x, y: (x * 1e14, y * 1e14),
    "all near 1e-12": lambda x, y: (x * 1e-12, y * 1e-12),
    "features offset by 1e14": lambda x, y: (np.round(x * 100) + 1e14, y),
    "target offset by 1e14": lambda x, y: (x, np.round(y * 100) + 1e14),
    "timestamps": lambda x, y: (np.round(x * [3e3, 3e6, 3e12]) + np.array([1.7e9, 1.7e12, 1.7e18]), y),
}


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize(
    ("scaling", "optimizer"),
    [("standard", name) for name in ("auto", "batch", "momentum", "exact")]
    + [("minmax", "auto"), ("none", "auto")],
)
def test_extreme_units(units, scaling, optimizer):
    x, y = random_rows(1, 40)
    x, y = UNITS[units](x / x.std(axis=0), y)
    run = run_on(problem_of(x, y, scaling=scaling), optimizer=optimizer)
    assert (run.status, run_warnings(run)) == ("converged", [])
    assert_allclose(run.model.coefficients[0], exact_fit(x, y)[0], rtol=1e-7)


@pytest.mark.parametrize(("unit", "offset"), [(1e14, 0), (1e-12, 0), (1e3, 1.7e9), (1, 1e14)])
@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_extreme_units_in_logistic_regression(unit, offset, scaling):
    x, y = random_rows(2, classes=2)
    x = np.round(100 * x / x.std(axis=0))
    run = run_on(problem_of(x * unit + offset, y, scaling=scaling))
    slopes = sm.Logit(y, sm.add_constant(x)).fit(disp=0).params[1:]
    assert run.status == "converged"
    assert_allclose(run.model.coefficients[0, 1:] * unit, slopes, rtol=1e-6)


def test_longleys_collinear_economy():
    data = sm.datasets.longley.load_pandas()
    x, y = data.exog.to_numpy(), data.endog.to_numpy()
    run = run_on(problem_of(x, y), optimizer="exact")
    assert_allclose(run.model.coefficients[0], exact_fit(x, y)[0], rtol=1e-10)


def test_ten_powers_whose_normal_equation_is_singular_in_double_precision():
    rng = np.random.default_rng(2)
    x = rng.uniform(-9, -3, (82, 1))
    y = np.tanh(x[:, 0] + 6) + rng.normal(size=82) / 100
    assert_allclose(
        run_on(problem_of(x, y, degree=10)).model.coefficients[0], exact_fit(x, y, 10)[0], rtol=1e-5
    )


def years(first, rows=60):
    rng = np.random.default_rng(3)
    year = rng.integers(first, 2025, rows).astype(float)
    return year[:, None], 100 + 20 * np.sin(5 * (year - first) / (2025 - first)) + rng.normal(size=rows)


@pytest.mark.parametrize("first", [1900, 1990, 2012])
@pytest.mark.parametrize("degree", [2, 3, 4, 5, 6, 10])
def test_powers_of_a_calendar_year(first, degree):
    x, y = years(first)
    run = run_on(problem_of(x, y, degree=degree))
    coefficients, predictions = exact_fit(x, y, degree)
    assert (run.status, len(run.model.recipe.terms)) == ("converged", degree)
    assert_allclose(run.model.values([x[:, 0]]), predictions, rtol=1e-6)
    if run.model.recipe.terms[1].name == "x1^2":
        assert_allclose(run.model.coefficients[0], coefficients, rtol=1e-5)
    else:
        assert degree > 3
        assert run.model.recipe.terms[1].name.startswith("(x1-")
        assert "strongly correlated" in said(run)


@pytest.mark.parametrize(
    ("origin", "degree", "l1", "scaling"),
    [(0, 6, 1e-9, "standard"), (0, 10, 1e-6, "standard"), (1950, 10, 1e-3, "none")],
)
def test_the_lasso_on_nearly_collinear_powers_reaches_the_lowest_cost(origin, degree, l1, scaling):
    x, y = years(1990)
    run = run_on(problem_of(x - origin, y, degree=degree, l1=l1, scaling=scaling))
    fractions = np.vectorize(Fraction)
    z, y, l1 = fractions(run.problem.twin.plain(run.problem.train).X), fractions(y), Fraction(l1)
    signs = np.append(0, np.sign(run.last.theta[1:])).astype(int)
    kept = np.flatnonzero(run.last.theta)
    best = solved(np.column_stack([z.T @ z[:, kept], z.T @ y - l1 * signs])[kept])
    errors = z[:, kept] @ best - y
    # These two conditions prove that `best` is the optimum.
    assert min(best * signs[kept]) >= 0 and max(abs(z.T @ errors)) <= l1
    assert run.status == "converged"
    assert run.last.cost == pytest.approx(float(errors @ errors / 2 + l1 * signs[kept] @ best) / 60, rel=1e-5)


@pytest.mark.parametrize("loss", ["huber", "log"])
def test_a_faint_lasso_on_nearly_collinear_powers_does_as_well_as_none(loss):
    x, y = random_rows(1, features=1, classes=2 * (loss == "log"))
    x, spec = 3 + x / x.std() / 4 - x.mean() / x.std() / 4, {"loss": loss} if loss == "huber" else {}
    plain, run = (run_on(problem_of(x, y, degree=7, l1=l1, **spec)) for l1 in (0, 1e-18))
    assert run.status == "converged"
    assert run.last.cost == pytest.approx(plain.last.cost, rel=1e-6)


@pytest.mark.parametrize("optimizer", ["auto", "newton", "exact"])
def test_a_lasso_whose_optimum_is_lost_in_rounding_has_not_converged(optimizer):
    run = run_on(problem_of(*years(1990), degree=15, l1=1, scaling="none"), optimizer=optimizer)
    assert run.status == "step_limit"
    assert "stopped before it reached the best fit" in said(run)


def test_a_power_lost_to_rounding_is_not_called_redundant():
    run = run_on(problem_of(*years(2005), degree=6, log_features=("x1",)))
    assert "too similar to" in said(run)
    assert "worked out" not in said(run)


def test_a_power_of_a_feature_with_few_values_is_redundant():
    run = run_on(problem_of(*years(2022), degree=3))
    assert "^3” was left out: it can be calculated from" in said(run)


@pytest.mark.parametrize("rows", [30, 30_000])
@pytest.mark.parametrize("classes", [0, 2])
def test_the_later_of_columns_that_determine_each_other_is_left_out(rows, classes):
    x, y = random_rows(4, rows, classes=classes)
    run = run_on(problem_of(np.insert(x, 2, 0.1 * x[:, 0] + x[:, 1] / 3 + 32, axis=1), y))
    peer = (sm.Logit if classes else sm.OLS)(y, sm.add_constant(x)).fit(disp=0)
    assert "“x3” was left out: it can be calculated from “x1” and “x2”" in said(run)
    assert_allclose(run.model.coefficients[0], peer.params, rtol=1e-6)


@pytest.mark.parametrize("rows", [30, 30_000])
def test_a_nearly_repeated_column_is_kept(rows):
    x, y = random_rows(5, rows)
    x[:, 2] = x[:, 0] * (1 + 1e-7 * x[:, 2] / x[:, 2].std())
    run = run_on(problem_of(x, y))
    assert_allclose(run.model.coefficients[0], sm.OLS(y, sm.add_constant(x)).fit("qr").params, rtol=1e-5)


@pytest.mark.parametrize("rows", [30, 30_000])
def test_a_constant_feature_is_left_out(rows):
    x, y = random_rows(5, rows)
    x[:, 1] = 0.1
    assert "the same in every training row: “x2”" in said(run_on(problem_of(x, y)))


def test_more_terms_than_rows():
    x, y = random_rows(6, rows=5, features=9)
    run = run_on(problem_of(x, y))
    assert_allclose(run.model.values(list(x.T)), y)
    assert "5 rows are not enough" in said(run)
    assert withheld(run.problem, run.last.theta).id == "inference.no_spare_rows"
    assert len(problem_of(x, y, l2=1).recipe.terms) == 9


@pytest.mark.parametrize("optimizer", SETTLING)
def test_a_perfect_fit(optimizer):
    x, _ = random_rows(7, 50, features=2)
    run = run_on(problem_of(x, 3.5 + x @ [1.8, 0]), optimizer=optimizer)
    assert run.status == "converged"
    assert run.model.coefficients[0] == pytest.approx([3.5, 1.8, 0], rel=1e-7, abs=1e-8)
    assert "perfect" in said(run)


@pytest.mark.parametrize("value", [0.0, 0.1, 1e14])
@pytest.mark.parametrize("optimizer", SETTLING)
def test_a_constant_target(value, optimizer):
    x, _ = random_rows(8, 20)
    run = run_on(problem_of(x, np.full(20, value)), optimizer=optimizer)
    assert run.status == "converged"
    assert run.model.values(list(x.T)) == pytest.approx(value)
    assert "no variation to explain" in said(run) and "perfect" not in said(run)


def test_very_unequal_classes():
    x, _ = random_rows(9, 30_000)
    y = (np.arange(30_000) < 12).astype(int)
    run = run_on(problem_of(x, y))
    assert_allclose(run.model.coefficients[0], sm.Logit(y, sm.add_constant(x)).fit(disp=0).params, rtol=1e-6)
    assert "very different sizes" in said(run)


COUNT = np.arange(60.0)


@pytest.mark.parametrize(
    ("columns", "spec", "message"),
    [
        ({"y": COUNT}, {}, "only one column"),
        ({"x": [1], "y": [2]}, {}, "1 usable row"),
        ({"x": COUNT, "y": COUNT * np.nan}, {}, "has no values"),
        ({"x": COUNT, "y": ["a"] * 60}, {}, "only one class"),
        ({"x": COUNT, "y": COUNT}, {"above": 99}, "only one class"),
        ({"x": COUNT, "y": COUNT}, {"mode": "logistic"}, "too many to use as classes"),
        ({"x": COUNT, "y": COUNT}, {"target": "z"}, "no column named"),
        ({"x": COUNT, "y": COUNT}, {"features": ("y",)}, "cannot be a feature"),
        ({"x": COUNT, "y": COUNT}, {"test_size": 0.99}, "too few rows are left"),
        ({"x": COUNT, "y": COUNT % 2}, {"positive": "7"}, "no class “7”"),
        ({"x": COUNT * 0, "y": COUNT}, {}, "The model cannot use"),
        ({"x": COUNT * 1e200, "y": COUNT}, {}, "too large"),
        ({"x": COUNT * 1e40, "y": COUNT}, {"degree": 10}, "too large"),
        ({"x": COUNT * 1e-200, "y": COUNT}, {}, "too small"),
        ({"x": COUNT, "y": COUNT * 1e-200}, {"mode": "linear"}, "too small"),
        ({f"x{j}": COUNT for j in range(99)} | {"y": COUNT}, {"degree": 10}, "the limit is 1,000"),
        ({"x": COUNT, "z": COUNT, "y": COUNT % 50}, {"degree": 10, "mode": "logistic"}, "limit is 2,000"),
    ],
)
def test_refusals(columns, spec, message):
    with pytest.raises(UserError, match=message):
        fit(table(**columns), Spec(**spec), Method())


@pytest.mark.parametrize("rate", [0, -1, np.nan, np.inf])
def test_impossible_rates_are_refused(rate):
    with pytest.raises(UserError, match="Learning rate"):
        Method(rate=rate)
