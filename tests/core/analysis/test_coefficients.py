from dataclasses import replace

import numpy as np
import pytest

from core.analysis.coefficients import coefficient_table
from core.data.formulas import evaluate
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import table

A, B, C, NOISE = np.random.default_rng(4).normal(size=(4, 80))
UNCHANGED = "other features do not change"


def lines(rows, **spec):
    problem = prepare(rows, Spec(**spec))
    return {line.term: line for line in coefficient_table(problem, problem.best_model, None)}


def test_odds_sentences_name_both_columns():
    # Three of the four students default, and one of the four others.
    default = ["No", "No", "No", "Yes", "No", "Yes", "Yes", "Yes"]
    line = lines(table(student=["No"] * 4 + ["Yes"] * 4, default=default))["student=Yes"]
    assert line.odds_ratio == pytest.approx(9)
    assert line.sentence == (
        "When “student” is “Yes” instead of “No”, the odds that “default” is “Yes” are multiplied by 9."
    )


def test_a_part_of_a_curve_or_product_has_no_odds_ratio():
    found = lines(table(a=A, b=B, c=C, y=(A + NOISE > 0) * 1), terms=("a^2",))
    assert [term for term, line in found.items() if line.odds_ratio] == ["b", "c"]
    assert "curve" in found["a"].sentence and "curve" in found["a^2"].sentence
    found = lines(table(a=A, b=B, c=C, y=A + NOISE), terms=("a*b",))
    assert [term for term, line in found.items() if UNCHANGED in line.sentence] == ["c"]


@pytest.mark.parametrize("l2", [0, 1])
def test_features_that_must_change_together_are_not_said_to_stay(l2):
    found = lines(table(a=A, b=B, total=A + B, c=C, y=A + NOISE), l2=l2)
    assert [term for term, line in found.items() if UNCHANGED in line.sentence] == ["c"]
    assert "together with “total”" in found["a"].sentence


def test_nor_are_a_formula_and_its_source():
    rows = table(a=A, c=C, y=A + NOISE)
    found = lines(replace(rows, columns=(*rows.columns, evaluate("abs(a)", rows, "size"))))
    assert [term for term, line in found.items() if UNCHANGED in line.sentence] == ["c"]


@pytest.mark.parametrize(
    ("y", "spec", "sentence"),
    [
        ([9, 7, 3], {}, "When “x” rises by 1, the predicted “y” falls by 2."),
        ([1, 2, 8], {"log_target": True}, "When “x” rises by 1, the predicted “y” rises by 100%."),
        ([1, 6, 11], {"log_features": ("x",)}, "When “x” doubles, the predicted “y” rises by 5."),
    ],
)
def test_the_size_of_an_effect(y, spec, sentence):
    assert list(lines(table(x=[1, 2, 4], y=y), **spec).values())[1].sentence == sentence
