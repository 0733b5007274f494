import numpy as np
import pytest
import statsmodels.api as sm

from core.analysis.coefficients import coefficient_table
from core.analysis.inference import infer, why_withheld
from core.analysis.prediction import predict, read_input, read_typed
from core.data.read.reader import read_text
from core.engine.design.terms import Feature
from core.engine.problem import prepare
from core.engine.settings import Spec
from core.errors import UserError
from tests.core.engine.tables import problem_of, random_rows, run_on, two_houses


def test_a_price_and_a_note_outside_the_data():
    run = run_on(two_houses())
    inside, outside = (predict(run.problem, run.model, [size]) for size in (1.2, 3))
    assert (inside.text, inside.outside) == ("340", ())
    assert (outside.text, outside.outside) == ("700", ("size = 3 is outside the data (1 to 2).",))
    with pytest.raises(UserError, match="too large"):
        predict(run.problem, run.model, [1e308])


def test_the_interval_of_a_log_target_is_in_its_own_units():
    x, y = random_rows(1, features=1)
    run = run_on(problem_of(x, np.exp(y / 20), log_target=True))
    ours = predict(run.problem, run.model, [2.0], infer(run.problem, run.last.theta))
    peer = sm.OLS(y / 20, sm.add_constant(x)).fit().get_prediction([1, 2])
    assert [ours.low, ours.high] == pytest.approx(np.exp(peer.conf_int(obs=True)[0]))


def test_a_class_its_chance_and_the_threshold():
    # Three of the four rows at 1 are positive, and one of the four at 0.
    run = run_on(problem_of(np.repeat([[0.0], [1]], 4, axis=0), np.array([0, 0, 0, 1, 0, 1, 1, 1])))
    assert predict(run.problem, run.model, [1]).text == "1 (75%)"
    assert predict(run.problem, run.model, [1], threshold=0.8).text == "0 (25%)"
    slope = coefficient_table(run.problem, run.model, None)[1]
    assert slope.sentence == "Each extra unit of x1 multiplies the odds of 1 by 9."


def test_standard_errors_are_withheld_away_from_the_optimum():
    run = run_on(problem_of(*random_rows(2)))
    assert "not at the optimum" in why_withheld(run.problem, run.steps[20].theta)
    assert not why_withheld(run.problem, run.last.theta)


@pytest.mark.parametrize(
    ("feature", "good", "value", "bad"),
    [
        (Feature("x", "number"), "1.5", 1.5, "big"),
        (Feature("x", "number", log=True), "2", 2, "0"),
        (Feature("x", "date"), "1970-01-11", 10, "soon"),
        (Feature("x", "category", ("Ash", "Elm")), " elm", 1, "Oak"),
    ],
)
def test_typed_values(feature, good, value, bad):
    assert read_input(feature, good) == value
    with pytest.raises(UserError):
        read_input(feature, bad)


@pytest.mark.parametrize(
    ("sizes", "typed", "meant"),
    [
        (("900,5", "1500,5", "2400,0"), "1,250", 1250),
        (("900,5", "1500,5", "2400,0"), "1.250", 1250),
        (("0,5", "0,75", "1,0"), "1,250", 1.25),
        (("0,5", "0,75", "1,0"), "1.250", 1.25),
        (("900,5", "1500,5", "2400,0"), "1,25", 1.25),
    ],
)
def test_with_a_decimal_comma_table_an_ambiguous_number_is_the_one_near_the_data(sizes, typed, meant):
    text = "size;price\n" + "".join(f"{size};{i * i},5\n" for i, size in enumerate(sizes))
    problem = prepare(read_text(text, "t"), Spec())
    assert read_typed(problem, problem.recipe.features[0], typed) == meant
