import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split

from core.analysis.warnings import problem_warnings
from core.data.read.reader import read_text
from core.errors import UserError
from core.model.settings import Spec
from core.model.split import Split
from core.training.problem import prepare
from tests.core.tables import table


def best(problem):
    names = ["intercept", *(term.name for term in problem.recipe.terms)]
    return dict(zip(names, problem.best_model.coefficients[0], strict=True))


def gappy(blanks, rows=40):
    a, b, noise = np.random.default_rng(3).normal(size=(3, rows))
    y = a + 2 * b + noise
    b[:blanks] = np.nan
    return a, b, y


@pytest.mark.parametrize(("blanks", "policy", "used"), [(0, "skip", 40), (10, "skip", 30), (11, "fill", 40)])
def test_rows_are_skipped_while_three_quarters_remain(blanks, policy, used):
    a, b, y = gappy(blanks)
    use = prepare(table(a=a, b=b, y=y), Spec()).design.row_use
    assert (use.missing, use.used, use.total) == (policy, used, 40)


def test_the_other_choice_gives_what_it_promises():
    a, b, y = gappy(8)
    y[-1] = a[0] = np.nan  # no target, and no feature at all
    rows = table(a=a, b=b, y=y)
    use = prepare(rows, Spec()).design.row_use
    assert (use.used, use.total, use.other_text) == (31, 40, "Fill blanks and use 38 rows")
    filled = prepare(rows, Spec(missing=use.other))
    assert (filled.rows_used, filled.design.row_use.other, filled.design.row_use.other_used) == (
        38,
        "skip",
        31,
    )
    assert "filled in 7 rows" in str(problem_warnings(filled)[0])


def test_with_one_feature_there_is_no_other_choice():
    _, b, y = gappy(20)
    problem = prepare(table(b=b, y=y), Spec(missing="fill"))
    assert (problem.rows_used, problem.design.row_use.other, list(best(problem))) == (
        20,
        None,
        ["intercept", "b"],
    )


def test_fills_come_from_the_training_rows_alone():
    a, b, y = gappy(15)
    train, test = train_test_split(np.arange(40), test_size=0.4, random_state=42)
    imputer = SimpleImputer(strategy="median", add_indicator=True).fit(np.c_[a, b][train])
    x = sm.add_constant(imputer.transform(np.c_[a, b]))
    peer = sm.OLS(y[train], x[train]).fit()
    problem = prepare(table(a=a, b=b, y=y), Spec(test_size=0.4))
    assert best(problem) == pytest.approx(
        dict(zip(["intercept", "a", "b", "b=(blank)"], peer.params, strict=True))
    )
    model = problem.best_model
    assert model.values(problem.test.inputs()) == pytest.approx(peer.predict(x[np.sort(test)]))


def test_a_blank_that_only_a_test_row_has_is_filled_and_gets_no_term():
    a, b, y = gappy(2)
    problem = prepare(table(a=a, b=b, y=y), Spec(missing="fill"), rows=Split(np.arange(2, 40), np.arange(2)))
    found = best(problem)
    assert list(found) == ["intercept", "a", "b"]
    expected = found["intercept"] + found["a"] * a[:2] + found["b"] * np.median(b[2:])
    assert problem.best_model.values(problem.test.inputs()) == pytest.approx(expected)


def test_a_blank_label_is_a_level_and_never_the_baseline():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    frame = pd.DataFrame({"x": x, "kind": ["", "a", "b"] * 10, "y": y})
    peer = sm.OLS(y, np.c_[np.ones(30), x, frame.kind == "b", frame.kind == ""]).fit()
    found = best(prepare(read_text(frame.to_csv(index=False), "t"), Spec()))
    assert found == pytest.approx(
        dict(zip(["intercept", "x", "kind=b", "kind=(blank)"], peer.params, strict=True))
    )


def test_a_log_and_a_curve_are_taken_of_the_filled_value():
    a, b, y = gappy(15)
    filled = np.log(np.where(np.isnan(b), np.nanmedian(b + 5), b + 5))
    peer = sm.OLS(y, np.c_[np.ones(40), a, filled, np.isnan(b), filled**2]).fit()
    found = best(prepare(table(a=a, b=b + 5, y=y), Spec(log_features=("b",), terms=("b^2",))))
    assert list(found)[2:] == ["log(b)", "b=(blank)", "log(b)^2"]
    assert list(found.values()) == pytest.approx(peer.params)


def test_too_few_whole_rows_are_answered_with_the_way_out():
    rows = table(a=[1, np.nan, 3, np.nan], b=[np.nan, 2, 1, 5], y=[1, 2, 4, 8])
    with pytest.raises(UserError, match=r"1 usable row.*Fill the blanks"):
        prepare(rows, Spec(missing="skip"))
