from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from core.errors import UserError
from core.model.settings import Spec
from core.model.terms import renamed_term, split_terms, term_columns
from core.training.problem import prepare
from tests.core.tables import table

RANDOM = np.random.default_rng(2)
COLUMNS = {
    "a": RANDOM.normal(size=60),
    "b": RANDOM.normal(size=60),
    "g": np.array(["p", "q", "r"] * 20),
    "h": np.array(["u", "v"] * 30),
    "y": RANDOM.normal(size=60),
}
ROWS = table(**COLUMNS)


@pytest.mark.parametrize(
    ("features", "terms", "formula", "names"),
    [
        ("ab", ["a*b"], "a * b", "a b a*b"),
        ("ab", ["B ^ 2", "b*b"], "a + b + I(b**2)", "a b b^2"),
        ("ag", ["a*g"], "a * g", "a g=q g=r a*g=q a*g=r"),
        ("g", ["a*g"], "g + a:g", "g=q g=r a*g=p a*g=q a*g=r"),
        ("gh", ["g*h"], "g * h", "g=q g=r h=v g=q*h=v g=r*h=v"),
        ("a", ["a^2*b"], "a + I(a**2 * b)", "a a^2*b"),
    ],
)
def test_chosen_terms_agree_with_statsmodels(features, terms, formula, names):
    problem = prepare(ROWS, Spec(features=tuple(features), terms=tuple(terms)))
    assert [term.name for term in problem.recipe.terms] == names.split()
    found = problem.best_model.values(problem.train.inputs())
    assert found == pytest.approx(smf.ols(f"y ~ {formula}", pd.DataFrame(COLUMNS)).fit().fittedvalues.values)


def test_a_term_that_the_degree_gives_comes_once():
    problem = prepare(ROWS, Spec(features=("a", "b"), degree=2, terms=("b*a",)))
    assert [term.name for term in problem.design.all_terms] == ["a", "b", "a^2", "a*b", "b^2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("a*", "not a product"), ("a^0", "not a product"), ("a^1.5", "not a product"), ("a^21", "above 20"),
     ("g^2", "raised to a power"), ("a*z", "no column"), ("a*y", "is the target")],
)  # fmt: skip
def test_a_bad_term_is_explained(text, words):
    with pytest.raises(UserError, match=words):
        prepare(ROWS, Spec(terms=(text,)))


def test_backticks_hold_a_name_with_signs():
    odd = table(**{"m^2, net": [1, 2], "b": [1, 2]})
    assert split_terms("`m^2, net`^2*b, b^3") == ("`m^2, net`^2*b", "b^3")
    assert term_columns(odd, "`m^2, net`^2*b") == ("m^2, net", "m^2, net", "b")
    assert renamed_term("a^2*b", {"a": "x*y"}) == "`x*y`^2*b"


def test_a_terms_code_gives_its_values():
    a = np.where(np.arange(60) % 3, COLUMNS["a"] + 9, np.nan)
    rows = table(**COLUMNS | {"a": a, "b": COLUMNS["b"] + 2e6})
    spec = Spec(features=("a", "b", "g"), degree=2, log_features=("a",), terms=("a*g",))
    problem = prepare(rows, spec)
    recipe, inputs = problem.recipe, problem.train.inputs()
    names = dict(zip("abg", inputs, strict=True)) | {"np": np}
    found = [eval(recipe.code(term, "abg"), names) for term in recipe.terms]
    assert np.array(found) == pytest.approx(recipe.expand(inputs, np.zeros(len(found))))


def test_redundant_terms_are_kept_when_asked():
    rows, spec = table(a=COLUMNS["a"], b=COLUMNS["b"], c=COLUMNS["a"] + COLUMNS["b"], y=COLUMNS["y"]), Spec()
    assert len(prepare(rows, spec).recipe.terms) == 2
    assert prepare(rows, replace(spec, keep_redundant=True)).design.determined == (2,)


def test_a_curve_of_degree_twenty():
    x = np.linspace(-1, 1, 200)
    y = np.sin(9 * x) + RANDOM.normal(size=200)
    problem = prepare(table(x=x, y=y), Spec(degree=20))
    found = problem.best_model.values([x])
    assert found == pytest.approx(np.polynomial.Chebyshev.fit(x, y, 20)(x), abs=1e-6)


def test_a_rule_or_a_second_file_chooses_the_test_rows():
    problem = prepare(ROWS, Spec(test_rows='g == "q"', features=("a",), test_size=0.5))
    assert problem.test.index.tolist() == list(range(1, 60, 3)) and len(problem.train) == 40
    assert prepare(replace(ROWS, test_rows=frozenset({58, 59})), Spec()).test.index.tolist() == [58, 59]


@pytest.mark.parametrize(("rule", "words"), [("a > 99", "none of"), ("a < 99", "every row")])
def test_a_rule_must_divide_the_rows(rule, words):
    with pytest.raises(UserError, match=words):
        prepare(ROWS, Spec(test_rows=rule))
