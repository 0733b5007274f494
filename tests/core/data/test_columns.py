"""Kinds, decimal marks, strays, labels and the columns that are no default feature."""

import pytest


@pytest.fixture
def column(read):
    """The first column of a file that also has two ordinary ones."""

    def column(texts, name="x", **options):
        rows = [f"{text}\t{row * row % 7}\t{row * 3 % 11}" for row, text in enumerate(texts)]
        return read("\n".join([f"{name}\tother\ty", *rows]), **options).columns[0]

    return column


def texts(column):
    return [column.text(row) for row in range(len(column.values))]


@pytest.mark.parametrize(
    ("text", "first", "is_guess"),
    [
        ("x;y\n2.427;1.104,99\n3.114;440,32\n", 2427, False),
        ("x;y\n1,654;0,125\n1,657;0,250\n", 1.654, False),
        ("x,y\n2.427,1\n3.114,2\n", 2.427, False),
        ('x,y\n"2,492","1,251,000"\n"2,074",900\n', 2492, False),
        ('x,y\n"2,492",1\n"2,074",2\n', 2492, True),
        ("x;y\n2,492;1\n2,074;2\n", 2.492, True),
        ("x;y\n2.492;1\n950;2\n", 2492, True),
        ("x;y\n" + "2.375;1\n" * 9 + "1,5;2\n", 2.375, True),
        ("x\ty\n" + "2.375\t1\n" * 9 + "1.104,99\t2\n", 2375, False),
        ("x;y\n1,5;1\n2.5;2\n", 1.5, False),
    ],
)
def test_the_decimal_mark_comes_from_the_whole_file(read, text, first, is_guess):
    x = read(text).columns[0]
    assert x.values[0] == first
    assert any("decimal mark" in note for note in map(str, x.findings)) == is_guess


def test_the_decimal_mark_can_be_chosen(read):
    x = read("x;y\n2,492;1\n2,074;2\n", decimal=".").columns[0]
    assert (x.values[0], x.findings) == (2492, ())


def test_missing_values_are_not_strays(column):
    x = column(["1", "", "NA", "n/a", "?", "-", "NaN", "#DIV/0!", "inf", "1e999", "2"])
    assert (x.kind, texts(x), x.strays) == ("number", ["1", *[""] * 9, "2"], {})


def test_a_stray_cell_is_named_and_leaves_a_number_column(column):
    x = column(["1", "about 2"])
    assert (x.kind, x.strays) == ("number", {1: "about 2"})
    assert "“about 2” on line 3" in str(x.findings[0])


def test_units_are_read_only_when_they_are_the_column_s(column):
    x = column(["12 kg", "13kg", "5 bags", "14"])
    assert (x.values[[0, 1, 3]].tolist(), x.strays) == ([12, 13, 14], {2: "5 bags"})
    assert texts(column(["900", "$12", "800"])) == ["900", "12", "800"]


def test_labels_that_look_like_numbers(column):
    assert column(["1", "2", "3+"] * 4).levels == ("1", "2", "3+")
    assert column(["1st", "2nd", "3rd", "3rd"]).kind == "category"


def test_one_date_settles_the_order_of_all(column):
    assert texts(column(["02/01/2023", "19/03/2023"])) == ["2023-01-02", "2023-03-19"]
    x = column(["02/01/2023", "03/19/2023", "soon"])
    assert (texts(x), x.strays) == (["2023-02-01", "2023-03-19", "soon"], {2: "soon"})


def test_a_guessed_date_order_is_noted(column):
    x = column(["01/02/2023", "02/02/2023", "03/02/2023"])
    assert x.text(2) == "2023-02-03"
    assert "day first" in str(x.findings[0])


def test_spellings_of_a_label_are_one_label(column):
    x = column(["café", " Cafe\u0301 ", "café", "Tea", "ＴＥＡ", "Tea", "?"])
    assert x.levels == ("Tea", "café")
    assert texts(x) == ["café"] * 3 + ["Tea"] * 3 + [""]


def test_na_is_a_label_beside_codes_and_missing_as_r_writes_it(column):
    assert column(["EU"] * 20 + ["NA"]).levels == ("EU", "NA")
    assert column(["Europe", "Asia", "NA"] * 3).levels == ("Asia", "Europe", "NA")
    assert column(["male", "female"] * 10 + ["NA"]).levels == ("female", "male")
    assert column(["TRUE", "FALSE", "NA"]).levels == ("FALSE", "TRUE")
    assert column(["None", "Some", "+", "-"]).levels == ("+", "-", "None", "Some")


def test_a_file_that_writes_na_for_a_missing_number_means_the_same_among_labels(read):
    rows = ["1,Gd,EU,TA", "NA,NA,NA,FA", "3,Ex,AS,NA", "4,NA,NA,NA", "5,Gd,EU,TA"]
    columns = read("\n".join(["n,pool,region,fence", *rows])).columns
    assert [column.levels for column in columns[1:]] == [("Ex", "Gd"), ("AS", "EU", "NA"), ("FA", "TA")]


@pytest.mark.parametrize(
    ("rare", "is_noted"), [("nroth", True), ("north.", True), ("nort", True), ("east", False)]
)
def test_a_rare_label_near_a_common_one_is_pointed_out(column, rare, is_noted):
    assert bool(column(["north"] * 6 + [rare]).findings) == is_noted


@pytest.mark.parametrize(
    ("name", "cells", "kind", "role"),
    [
        ("x", "5 5 5 5", "number", "constant"),
        ("x", "? ? ? ?", "number", "empty"),
        ("x", "1 2 ? ? ?", "number", "mostly_empty"),
        ("x", "1 2 ? ?", "number", "feature"),
        ("x", "ab cd ef gh", "category", "free_text"),
        ("Teacher comments", "good good ? late", "category", "free_text"),
        ("suburb", " ".join(f"s{row % 250}x" for row in range(900)), "category", "many_labels"),
        *(
            (name, "1 2 3 4", "number", "id")
            for name in ("id", "PassengerId", "Serial No.", "#", "", "Unnamed: 0")
        ),
        *((name, "1 2 3 4", "number", "id") for name in ("№ п/п", "序号", "Número", "Order")),
        *((name, "907 14 3355 21", "number", "id") for name in ("order_id", "PID", "EmployeeNumber", "学号")),
        *(
            (name, "1 2 3 4", "number", "feature")
            for name in ("x", "hours", "year", "acid", "number of rooms")
        ),
        *((name, "1 2 3 4", "number", "feature") for name in ("paid", "lines_of_code", "Número de cuartos")),
        *((name, "48211 90332 11872 55001", "number", "id") for name in ("custid", "Booking ref", "MLS#")),
        *((name, "48211 90332 11872 55001", "number", "feature") for name in ("unpaid", "index")),
        ("index", "1.5 2 3 4", "number", "feature"),
        ("ticket", "7.5 12 8 9", "number", "feature"),
        ("store_id", "1 2 1 2", "number", "feature"),
        ("store_id", "1 2 3 1 2 3", "category", "code"),
        *(
            (name, "98178 98125 98028 98178", "category", "code")
            for name in ("ZIP", "Postcode", "código postal", "Индекс")
        ),
        ("индекс", "101000 630090 190000 101000", "category", "code"),
        *(("Индекс", cells, "number", "feature") for cells in ("98 104 101 98", "10450.5 10512 10498 10600")),
        ("x", "02134 10001 02134 94110", "category", "code"),
        ("country_code", "US FR US DE", "category", "feature"),
        ("x", "536365 536366 C536379 536367 536368 C536383 536370 536371 536372", "category", "free_text"),
    ],
    ids=lambda value: value[:20],
)
def test_kind_and_role(column, name, cells, kind, role):
    found = column(cells.split(), name)
    assert (found.kind, found.role) == (kind, role)
    assert found.reason is None if role == "feature" else found.name in str(found.reason)


def test_the_only_feature_is_never_a_row_id(read):
    assert read("number,y\n1,5\n2,7\n3,8\n").columns[0].is_feature


def test_a_kind_can_be_chosen(column):
    assert column(["01", "2", "01"], kinds={"x": "category"}).levels == ("01", "2")
    assert column(["a", "b", "3"], kinds={"x": "number"}).strays == {0: "a", 1: "b"}


def test_many_labels_that_rise_and_then_fall_are_sorted(column):
    labels = [f"a{number:06}" for number in (*range(0, 6_000, 2), *range(5_999, 0, -2))]
    assert column(labels, "x").levels == tuple(sorted(labels))
