from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.metrics import auc, roc_auc_score
from sklearn.model_selection import KFold

from core.analysis.curves import error_curve
from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.analysis.inference import infer
from core.analysis.residuals import row_checks
from core.data.editing import set_values
from core.model.settings import Spec
from core.training.problem import prepare
from core.views.checking.choosing import curve_chart, folds_chart, value_near
from core.views.checking.classes import confusion_chart, roc_chart
from core.views.checking.errors import errors_chart, leverage_chart
from core.views.checking.models import compared, model_lines
from core.views.checking.uncertainty import coefficient_chart
from core.views.drawing.chart import Label
from core.views.points import choose_shown_rows, row_places
from tests.core.files.made_up import homes, trained
from tests.core.tables import problem_of, random_rows
from tests.core.views.drawn import line, words


def ols(table, *features):
    columns = np.column_stack([table.column(name).values for name in features])
    return sm.OLS(table.column("price").values, sm.add_constant(columns)).fit()


def test_errors_go_against_a_column_that_the_model_does_not_use():
    run = trained(homes(), target="price", features=("size",)).run
    rows, xs, ys = row_places(errors_chart(choose_shown_rows(run.problem), run.model, "age"))
    np.testing.assert_allclose(
        [xs, ys], [homes().column("age").values[rows], ols(homes(), "size").resid[rows]], atol=1e-4
    )


def test_the_row_that_pulls_is_labelled_with_its_number_in_the_table():
    table = replace(set_values(homes(), 16, {"size": 9, "price": 100}), excluded=frozenset({2}))
    run = trained(table, target="price", features=("size",)).run
    chart = leverage_chart(row_checks(run.problem, run.last.theta))
    assert [text for text in words(chart) if text.startswith("row ")] == ["row 17"]
    assert chart.tagged("unusual")[0].xs[0] == row_places(chart)[1].max()


def test_the_confusion_matrix_names_its_four_cells():
    problem = trained(homes(), target="sold", features=("size",)).run.problem
    chart, cells = confusion_chart(problem, np.array([[11, 22], [33, 44]])), {}
    for label in (mark for mark in chart.marks if isinstance(mark, Label)):
        actual, called = chart.y.levels[int(label.ys[0])], chart.x.levels[int(label.xs[0])]
        cells.setdefault((actual, called), []).append(label.text)
    assert cells == {
        ("sold = no", "sold = no"): ["11", "true negatives"],
        ("sold = no", "sold = yes"): ["22", "false positives"],
        ("sold = yes", "sold = no"): ["33", "false negatives"],
        ("sold = yes", "sold = yes"): ["44", "true positives"],
    }


def test_the_area_under_the_drawn_roc_curve_is_the_auc():
    run = trained(homes(), target="sold", features=("size",)).run
    curve = line(roc_chart(run.problem, run.model, 0.5), "model")
    assert auc(curve.xs, curve.ys) == pytest.approx(
        roc_auc_score(*(homes().column(c).values for c in ("sold", "size")))
    )


def test_each_interval_stands_beside_its_own_term():
    run = trained(homes(), target="price", features=("age", "size")).run
    chart = coefficient_chart(run.problem, run.model, infer(run.problem, run.last.theta), 10)
    assert chart.y.levels == ("age", "size")
    spreads = [[homes().column(name).values.std()] for name in chart.y.levels]
    drawn = line(chart, "band").xs.reshape(2, 3)[:, :2]
    np.testing.assert_allclose(drawn, ols(homes(), "age", "size").conf_int()[1:] * spreads, rtol=1e-5)


def test_the_folds_pictured_are_those_of_scikit_learn():
    problem = trained(homes(), target="price", features=("size",), folds=4).run.problem
    (held,) = folds_chart(held_out(problem, make_folds(problem))).tagged("unseen")
    for k, (_, rows) in enumerate(KFold(4, shuffle=True, random_state=42).split(range(60))):
        assert held.xs.mean(axis=1)[held.ys.mean(axis=1) == 3 - k].tolist() == rows.tolist()


def test_a_click_on_the_curve_finds_the_value_under_it():
    problem = trained(homes(), target="price", features=("size",), degree=6).run.problem
    *_, curve = error_curve(problem, "l2")
    chart = curve_chart(problem, curve)
    unseen, training = line(chart, "unseen"), line(chart, "training")
    assert unseen.ys[0] > training.ys[0] and chart.x.title.endswith("(log scale)")
    assert value_near("l2", curve.values, 1.05 * unseen.xs[7]) == curve.values[7]


def test_models_keep_their_order_and_one_of_another_table_gets_no_errors():
    table = homes()
    small, large = (
        trained(table, target="price", features=names).run.problem for names in (("size",), ("size", "age"))
    )
    other = problem_of(*random_rows(1))
    other = prepare(
        replace(
            other.table, columns=(other.table.columns[0], replace(other.table.columns[-1], name="price"))
        ),
        Spec(),
    )
    first, second, third = model_lines(
        [small, large, other], large, compared([small, large, other], large)[0]
    )
    assert (
        first.words.startswith("A: size,") and second.words.startswith("B: size and age") and second.is_in_use
    )
    assert first.training == pytest.approx(np.sqrt(ols(table, "size").ssr / 60))
    assert (third.unseen, third.remark) == (None, "fitted to another table")


def test_a_penalised_model_says_why_it_has_no_intervals():
    run = trained(homes(), target="price", features=("age", "size"), l2=1.0).run
    assert "penalty" in coefficient_chart(run.problem, run.model, None, 10).keys[-1].text
