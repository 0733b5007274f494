"""A row that could be data is data. Every table here is made up."""

import pytest

from benchmarks.clean_tables import made_up_tables
from core.data.editing import delete_rows
from core.data.read.non_data_rows import doubtful_rows, without_doubtful_rows
from core.data.read.reader import read_text

# By hand: the sums are 28 and 412, the means 3.5 and 51.5, and the standard deviations 2.2 and 21.3.
PUPILS = "name,hours,score\nAnn,1,23\nBob,2,41\nCy,3,38\nDi,6,77\nEd,4,58\nFlo,0,29\nGus,6,81\nHal,6,65\n"
SCORES = [23, 41, 38, 77, 58, 29, 81, 65]


def scores(table):
    return table.column("score").known().tolist()


def doubts(table):
    return [finding.values["line"] for finding in doubtful_rows(table).values()]


@pytest.mark.parametrize(
    "foot",
    [
        "Class average,3.5,51.5",
        "Class average,3,50\nSource: made up",
        "Total marks,28,412",
        "Total,28,412\nAverage,3.5,51.5",
        "Total,,412",
        "Everyone,28,412",
        ",28,412\n,3.5,51.5",
        "Mean,3.5,51.5\nStandard deviation,2.39,22.1\nMin,0,23\nMax,6,81",
        "Mean,3.5,51.5\nSD,2.39,22.1\nn,8,8",
        "Mean,3.5,51.5\nSkew,-0.19,0.14",
        "Mean,3.5,51.5\nWobble,0.123,0.456",
        "Среднее,3.5,51.5\nИтого,28,412",
        "平均分,3.5,51.5\n最高分,6,81",
        "Media,3.5,51.5\nDesviación típica,2.39,22.1",
        "Moyenne,3.5,51.5\nÉcart type,2.39,22.1",
        "Out of,10,100",
        "\nAll marks were made up",
        "The marks of the second test are still to come,,",
    ],
)
def test_summaries_and_notes_at_the_foot_are_left_out_and_counted(read, foot):
    table = read(PUPILS + foot)
    assert (table.rows, scores(table), doubts(table)) == (8, SCORES, [])
    assert table.reading.rows_left_out == len(foot.strip().splitlines())


@pytest.mark.parametrize(
    "top",
    [
        "  Points Possible,10,100",
        "Maximum,10,100",
        ",Manual Posting,\nmax points,8,90",
        "满分,8,90",
        "Total points,8,90\nWeight,0.3,0.7",
        "Average,3.5,51.5",
        "Total,28,412",
    ],
)
def test_rows_above_the_pupils_are_left_out(read, top):
    assert scores(read(PUPILS.replace("Ann", top + "\nAnn"))) == SCORES


@pytest.mark.parametrize("name", ["Max", "Min", "N", "Total Recall", "Average Joe", ""])
@pytest.mark.parametrize("before", ["Ann", "Ed", "end"])
def test_a_pupil_who_only_sounds_like_a_summary_stays_without_a_question(read, name, before):
    table = read((PUPILS + "end").replace(before, f"{name},5,60\n{before}").removesuffix("end"))
    assert (table.rows, doubts(table)) == (9, [])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (PUPILS + "Max,6,81", [10]),
        (PUPILS + "Total,5,60", [10]),
        ("name,x,y\nBen,1,11\nTom,1,9\nPia,2,19\nSum,4,39", [5]),
        (
            "name,a,b,c,d\nAl,31,72,55,90\nBo,99,99,99,99\nCy,64,18,73,42\nDi,50,47,12,81\nMax,99,99,99,99",
            [6],
        ),
        (PUPILS + "Total,27,400", [10]),
        (PUPILS.replace("Ann", "Max,10,100\nAnn"), [2]),
        ("x,y\n1,10\n2,20\n3,30\n4,40\n10,100", [6]),
        ("name,x\nAnn,1\nBob,2\nCy,3\nDi,6\nMean,3\nEd,4", [6]),
    ],
)
def test_a_row_that_could_be_either_is_kept_and_asked_about(read, text, lines):
    table = read(text)
    assert (table.rows, doubts(table)) == (len(text.splitlines()) - 1, lines)
    settled = without_doubtful_rows(table)
    assert settled.excluded == {line - 2 for line in lines}
    assert not settled.reading.findings


def test_the_question_is_never_applied_to_another_row(read):
    table = delete_rows(read(PUPILS.replace("Ann", "Max,10,100\nAnn")), [0])
    assert not without_doubtful_rows(table).excluded


def test_pupils_beside_a_summary_stay(read):
    assert scores(read(PUPILS + "Mean,3.5,51.5\nIvy,4,41")) == [*SCORES, 41]
    assert scores(read(PUPILS + "Max,6,81\nTotal,34,493")) == [*SCORES, 81]
    assert read(PUPILS + "Mary Ann Lee,,").rows == 9


def test_words_among_numbers_under_the_header_are_data_if_they_come_again(read):
    cards = [f"{card},{suit},{card in 'JQK'}" for suit in ("Spade", "Club") for card in "JQK23456789"]
    assert read("\n".join(["card,suit,face", *cards, "J,Heart,True"])).rows == 23


def test_a_chance_sum_costs_no_row(read):
    hours = zip("ABCDEFGHIJ", "2011433514", strict=True)
    assert read("name,hours\n" + "".join(f"{name}x,{value}\n" for name, value in hours)).rows == 10


def test_unnamed_summaries_are_known_by_their_numbers(read):
    rows = "x,y\n154,49.9\n176,60.2\n159,51.1\n151,48.4\n166,58.8\n177,57.7\n"
    for foot in ("983,326\n163.83,54.35", "163.83,54.35\n11.05,5.12", "163.833,54.35"):
        assert read(rows + foot).rows == 6


def test_all_rows_reads_every_line_below_the_names(read):
    text = (
        PUPILS.replace("Ann", ",h,points\nAnn")
        + "Ivy,1,2,3\nTotal,28,412\n\nname,age,height\nJo,9,130\nKim,8,125"
    )
    usual, everything = read(text), read(text, all_rows=True)
    assert (usual.rows, usual.reading.rows_left_out) == (8, 6)
    assert (everything.rows, everything.reading.rows_left_out) == (14, 0)


def test_clean_tables_stay_whole():
    for clean in made_up_tables(300, seed=0):
        assert read_text(clean.text, clean.title).rows == len(clean.rows), clean.text


@pytest.mark.parametrize("pupil", ["Zoe,4.5,66", "Zoe,,66", "Zoe,4.5,66.5"])
def test_a_pupil_who_was_added_below_the_total_is_kept(read, pupil):
    table = read(f"{PUPILS}Total,28,412\n{pupil}\n")
    assert (scores(table), doubts(table)) == ([*SCORES, float(pupil.split(",")[2])], [11])


@pytest.mark.parametrize(("word", "count"), [("Total", 1), ("Average", 4)])
def test_each_group_s_summary_is_left_out_even_if_the_groups_are_letters(read, word, count):
    groups = {"A": [(1.5, 23), (2, 41), (3.5, 38), (6, 77)], "B": [(4, 58), (0.5, 29), (6, 81), (7, 65)]}
    lines = ["class,hours,score"]
    for name, rows in groups.items():
        hours, score = (sum(values) / count for values in zip(*rows, strict=True))
        lines += [*(f"{name},{row[0]},{row[1]}" for row in rows), f"{name} {word},{hours},{score}"]
    table = read("\n".join(lines))
    assert (scores(table), table.column("class").levels) == (SCORES, ("A", "B"))


def test_a_first_row_that_adds_up_the_others_is_kept_in_doubt(read):
    assert doubts(read(PUPILS.replace("Ann", "Whole school,28,412\nAnn"))) == [2]
    assert doubts(read(PUPILS.replace("Ann", "Zoe,9,99\nAnn"))) == []
