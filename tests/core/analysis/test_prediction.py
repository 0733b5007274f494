from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from core.analysis.prediction import predict
from core.analysis.prediction_fields import feature_values, fields, read_fields
from core.analysis.ranges import make_ranges
from core.data.formulas import evaluate
from core.data.read.reader import read_text
from core.errors import UserError
from core.model.settings import Intervals, Spec
from core.training.problem import prepare
from tests.core.tables import problem_of, random_rows, table, two_houses

A, B, C, NOISE = np.random.default_rng(4).normal(size=(4, 80))


def answer(problem, threshold=0.5, **texts):
    given, faults = read_fields(problem, texts)
    assert not faults
    theta = problem.optimum.theta
    values = feature_values(problem, given)
    return predict(problem, problem.model(theta), values, make_ranges(problem, theta), threshold)


def test_a_price_and_a_note_outside_the_data():
    inside, outside = (answer(two_houses(), size=size) for size in ("1.2", "3"))
    assert (inside.text, inside.outside) == ("340", ())
    assert (outside.text, outside.outside) == ("700", ("size = 3 is outside the data (1 to 2).",))
    assert "below 0" in answer(two_houses(), size="-1").notes[0]
    with pytest.raises(UserError, match="too large"):
        answer(two_houses(), size="1e308")


def test_values_that_are_each_inside_can_be_outside_together():
    problem = prepare(table(a=A, b=A + 0.1 * B, y=NOISE), Spec())
    assert not answer(problem, a="1", b="1").outside
    assert "combination" in answer(problem, a="1", b="-1").outside[0]


def test_the_answer_carries_the_files_currency():
    problem = prepare(read_text('size,price\n1,"$300,000"\n2,"$500,000"\n', "t"), Spec())
    assert answer(problem, size="1.2").text == "$340,000"


def test_the_intervals_of_a_log_target_are_in_its_own_units():
    x, y = random_rows(1, features=1)
    ours = answer(problem_of(x, np.exp(y / 20), log_target=True), x1="2")
    peer = sm.OLS(y / 20, sm.add_constant(x)).fit().get_prediction([1, 2])
    assert [ours.low, ours.high] == pytest.approx(np.exp(peer.conf_int(obs=True)[0]))
    assert [ours.mean_low, ours.mean_high] == pytest.approx(np.exp(peer.conf_int()[0]))
    assert "a median" in ours.details[-1] and ours.range == "formula"


def test_a_class_its_chance_and_the_threshold():
    # Three of the four rows at 1 are positive, and one of the four at 0.
    problem = problem_of(np.repeat([[0.0], [1]], 4, axis=0), np.array([0, 0, 0, 1, 0, 1, 1, 1]))
    assert answer(problem, x1="1").text == "1 (75%)"
    assert answer(problem, x1="1").details[0] == "The probability that “y” is “1” is 75%."
    assert answer(problem, 0.8, x1="1").text == "0 (25%)"


def test_fields_come_in_order_of_effect_and_an_idle_one_says_why():
    problem = prepare(table(a=A, b=100 * B, total=A + 100 * B, c=C, y=A + 5 * B + 2 * C), Spec())
    assert [field.name for field in fields(problem)] == ["b", "c", "a", "total"]
    assert [field.name for field in fields(problem) if field.idle] == ["total"]
    assert "“a” and “b”" in str(fields(problem)[-1].idle)


def test_a_field_that_the_lasso_removed_says_so():
    problem = prepare(table(a=A, b=B, y=5 * A + 0.1 * NOISE), Spec(l1=20))
    assert [(field.name, "lasso" in str(field.idle)) for field in fields(problem)] == [
        ("a", False),
        ("b", True),
    ]


def test_a_label_without_a_term_says_so():
    kinds = np.array(["p", "q", "r", "r"] * 20)
    problem = prepare(table(flag=(kinds == "q") * 1, kind=kinds, y=NOISE), Spec())
    assert "instead of “p”" in answer(problem, kind="q").notes[0] and not answer(problem, kind="r").notes


def test_the_user_types_the_columns_that_a_formula_comes_from():
    rows = table(a=A + 5, b=B + 5, g=["u", "v"] * 40, y=3 * (A + 5) / (B + 5) + [0, 7] * 40)
    added = evaluate("a / b", rows, "ratio"), evaluate('g == "v"', rows, "is_v")
    problem = prepare(replace(rows, columns=(*rows.columns, *added)), Spec(features=("ratio", "is_v")))
    assert {field.name for field in fields(problem)} == {"a", "b", "g"}
    assert answer(problem, a="6", b="4", g="v").value == pytest.approx(11.5)
    with pytest.raises(UserError, match="“ratio” cannot be calculated"):
        answer(problem, a="6", b="0")


@pytest.mark.parametrize(
    ("cells", "spec", "good", "value", "bad"),
    [
        ("1 2 4", {}, "1.5", 1.5, "big"),
        ("1 2 4", {"log_features": ("x",)}, "2", 2, "0"),
        ("2024-01-01 2024-02-01 2024-03-01", {}, "1970-01-11", 10, "soon"),
        ("7:00 7:45 8:10", {}, "7:30", 7.5, "soon"),
        ("Ash Elm Elm", {}, " elm", 1, "Oak"),
    ],
)
def test_typed_values(cells, spec, good, value, bad):
    text = "x,y\n" + "".join(f"{cell},{i * i}\n" for i, cell in enumerate(cells.split()))
    problem = prepare(read_text(text, "t"), Spec(**spec))
    assert read_fields(problem, {"x": good}) == ({"x": value}, {})
    assert list(read_fields(problem, {"x": bad})[1]) == ["x"]


@pytest.mark.parametrize(
    ("sizes", "typed", "meant"),
    [
        (("900,5", "1500,5", "2400,0"), "1,250", 1250),
        (("900,5", "1500,5", "2400,0"), "1.250", 1250),
        (("0,5", "0,75", "1,0"), "1,250", 1.25),
        (("0,5", "0,75", "1,0"), "1.250", 1.25),
    ],
)
def test_with_a_decimal_comma_table_an_ambiguous_number_is_the_one_near_the_data(sizes, typed, meant):
    text = "size;price\n" + "".join(f"{size};{i * i},5\n" for i, size in enumerate(sizes))
    problem = prepare(read_text(text, "t"), Spec())
    assert read_fields(problem, {"size": typed})[0] == {"size": meant}


def test_a_value_may_be_typed_with_the_unit_in_its_heading():
    problem = prepare(read_text("Water (ml),y\n100,2\n200,4\n300,6\n", "t"), Spec())
    assert [answer(problem, **{"Water (ml)": text}).text for text in ("150 ml", "0.25 l")] == ["3", "5"]


@pytest.mark.parametrize(
    ("spec", "words"), [(Spec(l2=1.0), "does not apply"), (Spec(features=("t",)), "not independent")]
)
def test_textbook_intervals_say_when_they_do_not_suit(spec, words):
    problem = prepare(table(t=np.arange(80), y=np.cumsum(NOISE)), spec)
    ranges, textbook = make_ranges(problem, problem.optimum.theta), Intervals(range="formula")
    assert words in predict(problem, problem.best_model, [40], ranges, intervals=textbook).details[-1]
    assert words not in "".join(predict(problem, problem.best_model, [40], ranges).details)


def test_money_has_no_fractions_of_a_cent_unless_the_table_does():
    coarse, fine = (prepare(read_text(f"x,y\n0,£10\n3,£{y}\n", "t"), Spec()) for y in ("20", "20.001"))
    assert (answer(coarse, x="1").text, answer(fine, x="1").text) == ("£13.33", "£13.334")
