"""Files as people make them, which could be misread without a word."""

import random

import pytest

from core.data.read.reader import read_text
from core.errors import UserError

PUPILS = "name,hours,score\nAnn,1,10\nBob,2,25\nCy,3,30\nDi,6,55\n"


def said(table):
    return " ".join(
        [*map(str, table.reading.findings), *(str(each) for c in table.columns for each in c.findings)]
    )


@pytest.mark.parametrize(
    "foot",
    [
        "Class average,3,30",
        "Total marks,12,120",
        ",3,30",
        "Total,12,120\nAverage,3,30",
        "Mean,3,30\nStandard deviation,2.16,18.7\nMin,1,10\nMax,6,55",
        "Max,6,55\nMin,1,10",
        "Mean,3,30\nSD,2.16,18.7\nn,4,4",
        "Mean,3,30\nSD,2.16,18.7\nSkew,1.19,0.76",
        "Spread,9,9\nMean,3,30\nSD,2.16,18.7",
        "Mean,3,30\n,2.16,18.7\nMedian,2.5,27.5\nSource: made up",
        "n,4,4\nM,3,30\nSD,2.16,18.7",
        ",12,120\n,3,30",
        "Среднее,3,30\nИтого,12,120",
        "平均分,3,30\n最高分,6,55",
        "Media,3,30\nDesviación típica,2.16,18.7",
        "Out of,10,100",
        "Min,2,12\nQ1,2,20\nMedian,2.5,27.5\nMax,6,55",
        "Class average,3.5,28\nSource: made up",
        "Statistics,,\nMean,3,30\nCV %,72,62\nN,4,4",
        "Mean,3,30\nWobble,70,700",
    ],
)
def test_summaries_at_the_foot_are_left_out(read, foot):
    table = read(PUPILS + foot)
    assert table.column("score").values.tolist() == [10, 25, 30, 55]
    assert "Line 6" in said(table)


@pytest.mark.parametrize(
    "foot", ["Max,7,60", "Max,7,60\nTotal,19,180", "Total Recall,7,60", "Average Joe,7,60", ",7,60"]
)
def test_data_that_only_sounds_like_a_summary_stays(read, foot):
    assert read(PUPILS + foot).column("score").values.tolist() == [10, 25, 30, 55, 60]


@pytest.mark.parametrize(
    "top",
    [
        "  Points Possible,10,100",
        "Max,10,60",
        ",Manual Posting,\nmax points,8,64",
        "满分,8,64",
        "Total points,8,64\nWeight,0.3,0.7",
        "Average,3,30",
    ],
)
def test_rows_above_the_pupils_are_left_out(read, top):
    table = read(PUPILS.replace("Ann", top + "\nAnn"))
    assert table.column("score").values.tolist() == [10, 25, 30, 55]
    assert "Line 2" in said(table)


def test_a_pupil_added_below_the_mean_stays(read):
    assert read(PUPILS + "Mean,3,30\nEd,4,41").column("score").values.tolist() == [10, 25, 30, 55, 41]


def test_no_pupil_is_taken_for_a_summary_by_chance():
    chance = random.Random(0)
    for _ in range(400):
        centre, spread = chance.choice([(3, 2), (100, 3), (2010, 4)])
        names = [
            f"{chance.choice(['Pupil ', ''])}{letter}"
            for letter in "ABCDEFGHIJKLMNOP"[: chance.randint(6, 16)]
        ]
        rows = [f"{name},{centre + chance.randint(-spread, spread)},{chance.randint(1, 3)}" for name in names]
        assert read_text("\n".join(["name,x,y", *rows]), "t").rows == len(rows), rows


def test_a_first_pupil_called_max_stays(read):
    assert read(PUPILS.replace("Ann", "Max,7,60\nAnn")).rows == 5


def test_unnamed_summaries_are_known_by_their_numbers(read):
    rows = "x,y\n154,49.9\n176,60.2\n159,51.1\n151,48.4\n166,58.8\n177,57.7\n"
    for foot in ("983,326\n163.83,54.35", "163.83,54.35\n11.05,5.12", "163.833,54.35"):
        assert read(rows + foot).rows == 6
    assert read("x,y\n1,10\n3,30\n1,30\n3,10\n2,20\n").rows == 5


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
    [('"x,y"\n"1,20"\n"2,45"\n', "all in one cell"), ("x,y\n1,5,2,5\n2,5,3,5\n3,5,4,1\n", "fewer names")],
)
def test_refused(read, content, cause):
    with pytest.raises(UserError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ('name,x,y\nAl,1,2\n",2,3\n",3,4\nDi,4,5\nEd,5,7\n', "quotation mark on line 3"),
        ("hours,1,2,3,4,5\nscore,50,55,65,70,80\n", "transpose"),
        ("x,y\n1,20\n2,-999\n3,31\n4,35\n", "-999 may stand for a missing value"),
        ("x,y\n1,5%\n2,6%\n3,7\n", "1 number without the “%”"),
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
