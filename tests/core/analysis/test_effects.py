"""What each feature does, on rows whose true effects are known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from core.analysis.effects import feature_effects
from core.model.settings import Spec
from core.training.problem import prepare
from core.views.checking.effects import Grid, effect_chart, effect_name, effects_chart, grid_for
from core.views.drawing.svg import file_page, to_svg
from tests.core.files.made_up import homes
from tests.core.tables import problem_of, random_rows, table, two_houses

A, B = np.random.default_rng(0).uniform(1, 5, (2, 400))


def effects_of(problem):
    found = feature_effects(problem, problem.best_model)
    return found, {effect_name(problem, effect): effect for effect in found.largest_first}


def test_the_terms_of_one_feature_make_one_curve_and_a_product_adds_the_rest():
    y = 9 * A**2 - A + B + 2 * A * B
    _, by_name = effects_of(prepare(table(a=A, b=B, y=y), Spec(terms=("a^2", "a*b"))))
    assert list(by_name) == ["a", "b", "a × b"]
    (a,), slope = by_name["a"].values, 2 * B.mean() - 1
    assert_allclose(by_name["a"].amounts, 9 * (a**2 - A.mean() ** 2) + slope * (a - A.mean()), atol=1e-7)
    a, b = by_name["a × b"].values
    assert_allclose(by_name["a × b"].amounts, 2 * np.outer(a - A.mean(), b - B.mean()), atol=1e-7)


def test_a_log_target_is_in_its_own_units_and_a_class_is_a_chance():
    found, by_name = effects_of(prepare(table(a=A, y=np.exp(A)), Spec(log_target=True)))
    assert_allclose(found.usual + by_name["a"].amounts, np.exp(by_name["a"].values[0]))
    problem = problem_of(*random_rows(1, features=1, classes=2))
    (found, by_name), (intercept, slope) = effects_of(problem), problem.best_model.coefficients[0]
    assert_allclose(found.usual + by_name["x1"].amounts, expit(intercept + slope * by_name["x1"].values[0]))


def test_a_rare_label_neither_leads_nor_sets_the_scale():
    roof = np.where(np.arange(400) < 2, "gold", "tile")
    problem = prepare(table(roof=roof, a=A, y=A + 150 * (roof == "gold")), Spec(features=("roof", "a")))
    found, by_name = effects_of(problem)
    assert list(by_name) == ["a", "roof"] and by_name["roof"].amounts.max() == pytest.approx(150)
    chart = effects_chart(problem, found, Grid(500, 300, 2))
    assert len(chart.tagged("cut")) == 1 and np.ptp(chart.tagged("model")[0].ys) > 150
    assert (chart.x.label, chart.y.label) == ("", "change in the predicted y")
    assert effect_chart(problem, found, by_name["roof"]).y.high > 150


def test_blanks_have_their_own_amount():
    y = np.where(A > 4, 50, A)
    found, by_name = effects_of(prepare(table(a=np.where(A > 4, np.nan, A), b=B, y=y), Spec(missing="fill")))
    assert np.isnan(by_name["a"].values[0][-1]) and by_name["a"].shares[-1] == (A > 4).mean()
    assert found.usual + by_name["a"].amounts[-1] == pytest.approx(50)


@pytest.mark.parametrize(
    "spec",
    [
        Spec(target="price", features=("size", "age", "day", "town"), degree=3, l2=1.0),
        Spec(
            target="price", features=("size",), log_features=("size",), terms=("town*sold",), loss="poisson"
        ),
        Spec(target="price", features=("size", "town"), l1=1e9),
        Spec(mode="logistic", target="grade", features=("size", "town"), terms=("size*town",)),
        None,
    ],
)
def test_every_kind_of_model_is_drawn_on_any_page(spec):
    problem = prepare(homes(), spec) if spec else two_houses()
    found, _ = effects_of(problem)
    for page in (file_page(120, 90), file_page(1300, 600)):
        grid = grid_for(page, found)
        assert [grid.panel_at(*grid.box(k)[:2]) for k in range(grid.shown)] == list(range(grid.shown))
        charts = [effect_chart(problem, found, effect) for effect in found.largest_first]
        for chart in (effects_chart(problem, found, grid), *charts):
            assert "nan" not in to_svg(chart, page)


def test_the_strip_of_a_few_values_lies_under_them():
    problem = prepare(table(a=np.round(A), y=A + B), Spec())
    found, by_name = effects_of(problem)
    (strip,) = effect_chart(problem, found, by_name["a"]).tagged("strip")
    assert_allclose((strip.xs.min(axis=1) + strip.xs.max(axis=1)) / 2, [1, 2, 3, 4, 5])
