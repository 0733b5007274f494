"""Files as people make them, which could be misread without a word."""

import pytest

from core.errors import UserError


def said(table):
    return " ".join(
        [*map(str, table.reading.findings), *(str(each) for c in table.columns for each in c.findings)]
    )


@pytest.mark.parametrize("title", ["", "Second class\n"])
def test_a_second_table_is_left_out(read, cells, title):
    table = read(f"x,y\n1,2\n2,4\n3,7\n4,8\n\n{title}height,weight\n170,65\n180,80\n")
    assert cells(table) == {"x": ["1", "2", "3", "4"], "y": ["2", "4", "7", "8"]}
    assert "Another table starts on line 7" in said(table)


def test_a_row_of_strays_starts_no_table(read):
    assert read("x,y\n1,2\n2,4\n3,7\n\nabsent,absent\n5,9\n6,12\n").rows == 6


@pytest.mark.parametrize("last", ["", "note"])
def test_unquoted_thousands_do_not_spill_into_an_empty_column(read, last):
    table = read(f"size,price,{last}\n850,900,\n1200,1,200,\n900,950,\n700,800,\n750,820,\n")
    assert table.column("price").values.tolist() == [900, 950, 800, 820]
    assert "line 3" in said(table)


def test_aligned_columns_keep_their_labels_whole(read, cells):
    table = read(
        "city         pop  land area\nNew York     8.3  783\nBoston       0.7  232\nMiami  0.4  143\n"
    )
    assert cells(table) == {
        "city": ["New York", "Boston", "Miami"],
        "pop": ["8.3", "0.7", "0.4"],
        "land area": ["783", "232", "143"],
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('"x,y"\n"1,20"\n"2,45"\n', "all in one cell"),
        ("x,y\n1,5,2,5\n2,5,3,5\n3,5,4,1\n", "too few column names"),
    ],
)
def test_refused(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ('name,x,y\nAl,1,2\n",2,3\n",3,4\nDi,4,5\nEd,5,7\n', "quotation mark on line 3"),
        ("hours,1,2,3,4,5\nscore,50,55,65,70,80\n", "transpose"),
        ("item,2019,2020,2021\nrain,1,2,4\nsun,5,7,6\n", "transpose"),
        ("land,code,2019 [YR2019],2020 [YR2020],2021 [YR2021]\nA,a,1,2,4\nB,b,5,7,6\n", "transpose"),
        ("# garden plots,sizes in metres\n1,2\n3,5\n4,9\n", "taken from the comment on line 1"),
        ("2015,2020\n51,620\n72,410\n93,300\n", "were used as column names"),
        ("x,y\n1,20\n2,-999\n3,31\n4,35\n", "-999 was read as a number, but it may mean “no value”"),
        ("x,y\n1,5%\n2,6%\n3,7\n", "1 number has no unit. The app assumed “%”"),
        ("d,y\n24/03/19,1\n24/03/20,2\n24/03/21,3\n", "could start with the year"),
    ],
)
def test_warned_of(read, content, warning):
    assert warning in said(read(content))


@pytest.mark.parametrize(
    "content", ["x,y\n1,499\n2,799\n3,999\n4,650\n", "d,y\n19/03/24,1\n20/03/24,2\n21/03/24,3\n"]
)
def test_not_warned_of(read, content):
    assert not said(read(content))


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["$120k", "$1.234M", "$2 billion"], [120_000, 1_234_000, 2e9]),
        (["1.2x10^3", "2.5 × 10⁻²", "3.0D+04"], [1200, 0.025, 30_000]),
        (["12,-", "3,50", "4,25-"], [12, 3.5, -4.25]),
        (["$1.50", "$ -", "($3.00)"], [1.5, 0, -3]),
        (['="20"', "'30", "45"], [20, 30, 45]),
        (['13"', '15"', '17"'], [13, 15, 17]),
    ],
)
def test_rarer_spellings(read, written, values):
    table = read("x\ty\n" + "".join(f"{row}\t{text}\n" for row, text in enumerate(written)))
    assert table.column("y").values.tolist() == values


@pytest.mark.parametrize(
    ("written", "first"), [(["120.000 €", "145.500 €"], 120_000), (["1.659 €", "1.712 €"], 1.659)]
)
def test_money_with_three_decimals_is_a_named_guess(read, written, first):
    table = read("x,y\n1,{}\n2,{}\n".format(*written))
    assert table.column("y").values[0] == first
    assert "decimal mark" in said(table)


def test_milli_is_not_mega(read):
    assert read("x,y\n1,5 mWh\n2,6 mWh\n3,7 MWh\n").column("y").strays == {2: "7 MWh"}


@pytest.mark.parametrize(
    ("written", "kind"),
    [
        ("7A 8A 7B 8A 7A", "category"),
        ("12 14 12A 12B 15 18 21", "number"),
        ("2009-10 2010-11 2011-12", "category"),
        ("2009-09 2009-10 2009-11", "date"),
        ("Jan-23 Feb-23 Mar-23", "date"),
        ("absent " * 8 + "51 62 70 48 93 77", "number"),
    ],
)
def test_kinds(read, written, kind):
    table = read("x,y\n" + "".join(f"{row},{text}\n" for row, text in enumerate(written.split())))
    assert table.column("y").kind == kind
