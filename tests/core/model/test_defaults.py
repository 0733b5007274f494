from dataclasses import replace

import pytest

from core.data.formulas import evaluate
from core.data.read.reader import read_text
from core.errors import UserError
from core.language import in_use
from core.model.defaults import complete, default_mode, default_target, target_is_settled
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import column, table


def made(header, row):
    return read_text(header + "\n" + "".join(row(i) + "\n" for i in range(1, 21)), "t")


@pytest.mark.parametrize(
    "name", ["Price", "Цена", "цена (руб.)", "价格", "Precio", "objetivo", "y", "Price ($)"]
)
def test_a_target_is_known_by_its_name(name):
    rows = made(f"a,{name},b", lambda i: f"{i % 7},{i * i},{i % 3}")
    assert default_target(rows).name == name and target_is_settled(rows)


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("order_id", lambda i: 100 + i),
        ("zipcode", lambda i: 98100 + i % 4),
        ("day", lambda i: f"2024-01-{i:02}"),
        ("Year", lambda i: 2000 + i % 4),
        ("remark", lambda i: f"seen by visitor {i} today"),
        ("resit", lambda i: i * 3 if i % 5 == 0 else ""),
    ],
)
def test_the_target_is_the_last_column_that_could_be_one(name, cell):
    rows = made(f"a,b,{name}", lambda i: f"{i % 7},{i * i},{cell(i)}")
    assert default_target(rows).name == "b" and not target_is_settled(rows)


@pytest.mark.parametrize(
    ("values", "mode"),
    [([1, 2, 1, 2], "logistic"), ([0, 1], "logistic"), ([300, 500], "linear"), ([3, 3, 5], "linear"),
     ([1, 2] * 99 + [3], "linear"), ([7, 7, 7], "linear")],
)  # fmt: skip
def test_two_repeated_values_are_two_classes(values, mode):
    assert default_mode(column("y", values)) == mode


@pytest.mark.parametrize(
    ("values", "classes"), [([1, 2], ("1", "2")), ([-1, 1], ("-1", "1")), (["да", "нет"], ("нет", "да"))]
)
def test_the_positive_class(values, classes):
    assert prepare(table(x=range(6), y=values * 3), Spec()).target.classes == classes


def test_a_formula_column_is_no_default_target_and_never_gives_the_target_away():
    rows = table(a=[1, 2, 4], b=[3, 1, 2], mark=[5, 7, 8])
    rows = replace(
        rows, columns=(*rows.columns, evaluate("a / b", rows, "c"), evaluate("mark * 2", rows, "d"))
    )
    spec, [left_out] = complete(rows, Spec())
    assert (spec.target, spec.features) == ("mark", ("a", "b", "c")) and "“d”" in str(left_out)


def test_classes_are_the_same_in_every_region(monkeypatch):
    monkeypatch.setattr(in_use, "region", replace(in_use.region, decimal=",", group="."))
    target = prepare(table(x=range(4), y=[0, 2000, 0, 3000]), Spec(above=1200.5)).target
    assert target.classes == ("not above 1,200.5", "above 1,200.5")
    assert target.shown_classes == ("not above 1.200,5", "above 1.200,5")


def test_a_name_does_not_make_a_target_of_free_text():
    assert default_target(made("label,a,b", lambda i: f"point {i},{i % 7},{i * i}")).name == "b"


@pytest.mark.parametrize(
    ("text", "words"),
    [("x,y\n1,2\n", "1 usable row"), ("a,b,price\n1,5,\n2,3,\n4,4,\n", "“price” has no values")],
)
def test_a_table_that_cannot_train_says_the_real_cause(text, words):
    with pytest.raises(UserError, match=words):
        prepare(read_text(text, "t"), Spec())
