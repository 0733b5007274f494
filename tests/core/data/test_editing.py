from itertools import permutations

import numpy as np
import pytest

from core.data import editing
from core.data.display import shown
from core.data.read.reader import read_text
from core.errors import UserError
from core.table import Column, Table


@pytest.fixture
def table():
    text = "x,colour,day\n1,red,2020-01-01\noops,blue,2020-01-02\n3,red,2020-01-03\n4,red,2020-01-05\n"
    return editing.exclude_rows(read_text(text, "t"), [0, 3], True)


def test_an_empty_column_takes_its_kind_from_what_is_typed(cells):
    typed = {(0, 0): "1,5", (3, 0): "2", (0, 1): "yes", (1, 1): "no", (0, 2): "19/03/2023"}
    table = editing.set_cells(
        Table("t", tuple(Column(name, "number", np.full(2, np.nan)) for name in "abc")), typed
    )
    assert [column.kind for column in table.columns] == ["number", "category", "date"]
    assert cells(table) == {
        "a": ["1.5", "", "", "2"],
        "b": ["yes", "no", "", ""],
        "c": ["2023-03-19", "", "", ""],
    }


def test_a_first_slip_does_not_make_a_category_for_good():
    table = editing.set_cells(editing.empty_table(), {(0, 0): "o.5"})
    x = editing.set_cells(table, {(1, 0): "2"}).columns[0]
    assert (x.kind, x.strays) == ("number", {0: "o.5"})


def test_typing_shares_other_columns_and_leaves_the_old_table(table):
    edited = editing.set_cells(table, {(1, 0): "2", (2, 0): "three"})
    assert edited.columns[1] is table.columns[1]
    assert (table.columns[0].strays, edited.columns[0].strays) == ({1: "oops"}, {2: "three"})
    (note,) = map(str, edited.columns[0].findings)
    assert "“three” in row 3" in note


def test_a_pasted_block_settles_its_own_decimal_mark(table):
    edited = editing.set_cells(table, {(0, 0): "2.427", (1, 0): "1.104,99"})
    assert edited.columns[0].values[:2].tolist() == [2427, 1104.99]


def test_levels_follow_the_cells(table, cells):
    edited = editing.set_cells(table, {(0, 1): "amber", (1, 1): " RED", (2, 1): "green", (4, 1): "teal"})
    assert edited.columns[1].levels == ("amber", "green", "red", "teal")
    assert cells(edited)["colour"] == ["amber", "red", "green", "red", "teal"]
    assert editing.set_cells(table, {(1, 1): "red"}).columns[1].role == "constant"


def test_set_values_changes_or_appends(table, cells):
    assert editing.set_values(table, 1, {"x": 2.5}).columns[0].strays == {}
    assert [column[-1] for column in cells(editing.set_values(table, 4, {"x": 9, "colour": 0})).values()] == [
        "9",
        "blue",
        "",
    ]


def test_strays_and_exclusions_move_with_their_rows(table):
    inserted = editing.insert_rows(table, 1, 2)
    assert (inserted.columns[0].strays, inserted.excluded) == ({3: "oops"}, {0, 5})
    np.testing.assert_array_equal(inserted.columns[0].values, [1, np.nan, np.nan, np.nan, 3, 4])
    deleted = editing.delete_rows(table, [2, 0])
    assert (deleted.columns[0].strays, deleted.excluded) == ({0: "oops"}, {1})
    assert editing.delete_rows(table, [1]).columns[1].levels == ("red",)
    assert editing.delete_rows(table, range(4)).rows == 0
    assert editing.exclude_rows(table, [0], False).excluded == {3}


def test_columns(table):
    assert editing.add_column(table, " new ").column("new").role == "empty"
    assert editing.delete_column(table, 1).names == ("x", "day")
    renamed = editing.rename_column(table, 0, "id").columns[0]
    assert renamed.role == "id"
    assert "“id”" in str(renamed.findings[0])
    for name in ("", "DAY"):
        with pytest.raises(UserError):
            editing.rename_column(table, 0, name)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("1,5\t2\r\n\t3\r\n", [["1,5", "2"], ["", "3"]]),
        ("1,5\n\n2,5", [["1,5"], [""], ["2,5"]]),
        ('"a\nb"\tc', [["a\nb", "c"]]),
        ('"a\tb', [['"a', "b"]]),
        ("", []),
    ],
)
def test_split_cells(text, rows):
    assert editing.split_cells(text) == rows


def test_a_typed_column_finds_its_notation_and_keeps_its_labels(cells):
    def typed(*texts):
        table = editing.empty_table()
        for row, text in enumerate(texts):
            table = editing.set_cells(table, {(row, 0): text})
        assert table.columns[0].is_feature
        return table.columns[0], cells(table)["x"][: len(texts)]

    assert typed("7:30", "8:15")[1] == ["7.5", "8.25"]
    assert typed("$5", "$7")[0].notation.currency == "$"
    assert typed("12 kg", "14 kg")[0].notation.unit == "kg"
    assert typed("263K", "1.5M", "900")[1] == ["263000", "1500000", "900"]
    for labels in (["TT", "Tt", "tt", "TT"], ["5k", "half", "half", "full", "5k"], ["4WD", "2WD", "4WD"]):
        assert typed(*labels)[1] == labels


@pytest.mark.parametrize(
    "written",
    [
        "007|7|abc|abc||1Fam|$5|Abc",
        "1,125|2,5|lost|3||4,75|1000",
        "2020-01-31|soon|2021-06-01||2019-12-24",
        "2019|2020|20200131|5",
        "7:42|8:10|8:10|9:00",
        "12 kg|15 kg|13 kg",
    ],
)
def test_changing_the_kind_and_back_loses_nothing(cells, written):
    table = read_text("x\ty\n" + "".join(f"{text}\t1\n" for text in written.split("|")), "t")
    for first, second in permutations(["number", "date", "category"], 2):
        changed = editing.change_kind(editing.change_kind(table, 0, first), 0, second)
        assert changed.columns[0].kind == second
        moved = editing.delete_rows(editing.insert_rows(changed, 1, 1), [1])
        back = editing.change_kind(moved, 0, table.columns[0].kind)
        assert (cells(back), back.columns[0].strays) == (cells(table), table.columns[0].strays)
        assert shown(back.columns[0], back.columns[0].values[0]) == shown(
            table.columns[0], table.columns[0].values[0]
        )


def test_a_changed_kind_holds_what_it_can_and_stays(table, cells):
    labels = editing.change_kind(table, 0, "category")
    assert labels.columns[0].levels == ("1", "3", "4", "oops")
    assert editing.set_cells(labels, {(1, 0): "2"}).columns[0].kind == "category"
    assert editing.change_kind(table, 2, "number").columns[2].values[0] == 18262
    years = editing.change_kind(read_text("x,y\n2019,1\n20200131,2\n", "t"), 0, "date")
    assert cells(years)["x"] == ["2019-01-01", "2020-01-31"]


def test_test_rows_from_a_second_file(table, cells):
    table = editing.add_formula(table, "twice", "2 * x")
    joined = editing.with_test_rows(table, read_text("Colour,x\nRED,5\namber,6\n", "more.csv"))
    assert (joined.test_rows, joined.test_name) == ({4, 5}, "more.csv")
    assert [column[4:] for column in cells(joined).values()] == [
        ["5", "6"],
        ["red", "amber"],
        ["", ""],
        ["10", "12"],
    ]
    assert editing.delete_rows(editing.insert_rows(joined, 0, 2), [6]).test_rows == {6}
    assert cells(editing.without_test_rows(joined)) == cells(table)
    with pytest.raises(UserError, match="none of the columns"):
        editing.with_test_rows(table, read_text("p,q\n1,2\n", "other.csv"))
