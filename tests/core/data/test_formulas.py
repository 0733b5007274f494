import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data import editing, formulas
from core.data.formulas import FormulaError, written_name
from core.data.read.reader import read_text
from core.errors import UserError

NAN = math.nan
TABLE = read_text(
    "a,floor area,class,1st.flr,ok,day\n"
    "1,4,male,10,yes,2020-01-01\n2,9,female,20,no,2021-06-01\n,16,,30,yes,2022-01-01\n0,-1,male,40,no,\n",
    "t",
)


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("a + 1st.flr + 1", [12, 23, NAN, 41]),
        ("sqrt(`floor area`)", [2, 3, 4, NAN]),
        ("-a^2 + 2^3^2", [511, 508, NAN, 512]),
        ("1 / A", [1, 0.5, NAN, NAN]),
        ("1 / (1 / a)", [1, 2, NAN, NAN]),
        ("a^0", [1, 1, NAN, 1]),
        ("LOG(exp(a)) × abs(−2)", [2, 4, NAN, 0]),
        ('class == "Male"', [1, 0, NAN, 1]),
        ("“male” ≠ class", [0, 1, NAN, 0]),
        ("class == 'M'", [1, 0, NAN, 1]),
        ("0 < a <= 1", [1, 0, NAN, 0]),
        ("a = 2 or 1st.flr = 30", [0, 1, 1, 0]),
        ("a > 0 and not ok", [0, 1, 0, 0]),
        ('day >= "2021-01-01"', [0, 1, 1, NAN]),
        ("ok == 1", [1, 0, 1, 0]),
        ("2.5e1", [25] * 4),
    ],
)
def test_values(formula, values):
    np.testing.assert_allclose(formulas.evaluate(formula, TABLE).values, values)


@pytest.mark.parametrize(
    ("formula", "position", "words"),
    [
        (" ", 0, "empty"),
        ("a + b", 4, "no column named “b”"),
        ("floor area", 6, "backticks"),
        ("a +", 3, "ends too soon"),
        ("sqrt(a", 4, "never closed"),
        ("a)", 1, "without an opening"),
        ("a * 0,5", 5, "2.5"),
        ("class + 1", 0, "holds labels"),
        ('class == "mail"', 9, "no label “mail”"),
        ('day > "soon"', 6, "not a date"),
        ("day > 2021-01-01", 6, "quotation marks"),
        ("2021 < day", 0, "quotation marks"),
        ("sin(a)", 0, "no function"),
        ("__import__('os')", 0, "no function"),
        ("a[0]", 1, "cannot contain"),
        ("sqrt(*a)", 5, "not allowed at this place"),
        ("a+" * 600 + "a", 1000, "too long"),
        ("-" * 900 + "a", 0, "too long"),
        ("(" * 300 + "a" + ")" * 300, 100, "too long"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_mistakes(formula, position, words):
    with pytest.raises(FormulaError, match=words) as raised:
        formulas.evaluate(formula, TABLE)
    assert raised.value.position == position


PARTS = [
    *'()+-*/^<=`"., ',
    "a",
    "class",
    "day",
    "ok",
    "log",
    "not",
    "and",
    "9",
    "1e999",
    '"male"',
    "**",
    "if",
]


@settings(derandomize=True, deadline=None, database=None, max_examples=600)
@given(st.lists(st.sampled_from(PARTS), max_size=7), st.sampled_from(["", " "]))
def test_any_text_gives_values_or_a_message(parts, gap):
    try:
        assert not np.isinf(formulas.evaluate(gap.join(parts), TABLE).values).any()
    except FormulaError as error:
        assert 0 <= error.position <= len(gap.join(parts))


def test_rules():
    assert formulas.rows_where("a >= 1", TABLE).tolist() == [True, True, False, False]
    with pytest.raises(FormulaError, match="true or false"):
        formulas.rows_where("a + 1", TABLE)


@pytest.fixture
def chained():
    return editing.add_formula(editing.add_formula(TABLE, "b", "a * 2"), "c", "b + `floor area`")


def test_formulas_follow_edits(chained):
    edited = editing.set_cells(chained, {(0, 0): "5", (4, 0): "1", (4, 1): "1"})
    np.testing.assert_array_equal(edited.column("c").values, [14, 13, NAN, -1, 3])
    assert editing.delete_rows(edited, [0]).column("c").values[0] == 13
    assert editing.set_formula(chained, 6, "a * 10").column("c").values[0] == 14
    assert editing.set_cells(editing.set_formula(chained, 6, ""), {(0, 0): "5"}).column("c").values[0] == 6


@pytest.mark.parametrize("name", ["size", "two words", "not", "2019", "a`b", "面积"])
def test_formulas_follow_a_new_name(chained, name):
    renamed = editing.rename_column(chained, 0, name)
    assert renamed.column("b").formula == f"{written_name(name)} * 2"
    assert editing.set_cells(renamed, {(0, 0): "5"}).column("c").values[0] == 14


def test_what_would_break_a_formula_is_refused(chained):
    for edit, words in (
        (lambda: editing.set_formula(chained, 6, "c + 1"), "from itself"),
        (lambda: editing.delete_column(chained, 0), "needed to calculate “b”"),
        (lambda: editing.set_cells(chained, {(0, 6): "1"}), "calculated by a formula"),
        (lambda: editing.change_kind(chained, 6, "category"), "holds numbers"),
    ):
        with pytest.raises(UserError, match=words):
            edit()


def test_a_formula_says_when_its_column_stops_being_numbers(chained):
    labelled = editing.change_kind(chained, 0, "category")
    assert [each.id for each in labelled.column("b").findings] == ["column.broken_formula"]
    back = editing.change_kind(labelled, 0, "number")
    assert (back.column("c").values[0], back.column("b").findings) == (6, ())


def test_new_rows_need_only_the_plain_columns(chained):
    assert formulas.sources(chained, ["c", "ok"]) == ("a", "floor area", "ok")
    new = formulas.with_formulas(read_text("floor area,a\n1,2\n3,4\n", "new"), chained, ["c"])
    assert new.column("c").values.tolist() == [5, 11]
