"""Finding the table in a file: delimiter, header, and the rows that are not data."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.read.reader import read_text
from core.errors import UserError

ROWS = "1.5,20\n2,45\n4,70\n7,95\n"
PLAIN = "size,price\n" + ROWS
EXPECTED = {"size": ["1.5", "2", "4", "7"], "price": ["20", "45", "70", "95"]}

SAME_TABLE = {
    "semicolons": PLAIN.replace(",", ";").replace(".", ","),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", " | "),
    "runs of spaces": "  " + PLAIN.replace(",", "   "),
    "spaces and decimal commas": PLAIN.replace(",", " ").replace(".", ","),
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "sep line": "sep=:\n" + PLAIN.replace(",", ":"),
    "trailing delimiters": "size,price\n" + ROWS.replace("\n", ",\n"),
    "empty rows and columns": ",,\n" + "".join(f",{line}\n,,\n" for line in PLAIN.split()),
    "title": "Sales, spring and summer, 2024\n\n" + PLAIN,
    "padded title": "Sales,\n" + PLAIN,
    "title above spaces": "Sales of 4 small houses\n" + PLAIN.replace(",", " "),
    "export details": "Made by,Exporter\nDate,2024-01-31\nRows,4\n\n" + PLAIN,
    "commented header": "# " + PLAIN.replace(",", " "),
    "comments": "# Small houses\n# size price\n# Each was measured twice\n" + PLAIN.replace(",", " "),
    "comments with commas": "# Houses, spring\n#made up, 2024\n" + PLAIN,
    "comments above a commented header": "# Sales in 2024\n# " + PLAIN.replace(",", " "),
    "note above spaces": "area(m2), #dollars\n" + PLAIN.replace(",", " "),
    "note above commas": "Small houses, measured twice\n" + PLAIN,
    "spaced names above units": "size, price\nm²,USD\n" + ROWS,
    "symbols below the names": "size,price\ns,p\n" + ROWS,
    "symbols above the names": "A,P\n" + PLAIN,
    "symbols and units": "size,price\nA,c\nm²,USD\n" + ROWS,
    "units": "size,price\nm²,(USD)\n" + ROWS,
    "survey": 'size,price\nHow big is it?,What did it cost?\n"{""id"":1}","{""id"":2}"\n' + ROWS,
    "logger": '"TOA5","Shed","CR1000","1234"\n"size","price"\n"mV","Deg C"\n"Avg","Avg"\n' + ROWS,
    "channels": "size,price\nsec,lux\nCH1,CH2\n" + ROWS,
    "types and roles": "size,price\ncontinuous,continuous\nfeature,\n" + ROWS,
    "details above units": "Made by,Exporter\nsize,price\nm²,USD\n" + ROWS,
    "ARFF": "% "
    + "remark\n% " * 300
    + "\n@RELATION r\n@attribute 'size' real\n@attribute price\tnumeric\n@DATA\n%\n"
    + ROWS,
    "dashes for units": "size,price\n,-\n" + ROWS,
    "group names": "House,\n" + PLAIN,
    "Markdown": "| size | price |\n|---|--:|\n" + "".join(f"|{r.replace(',', '|')}|\n" for r in ROWS.split()),
    "code fence": f"```csv\n{PLAIN}```\n",
    "totals": PLAIN + "Total,230\n",
    "summary": PLAIN + "Average,57.5\n",
    "footnotes": PLAIN + "\nSource: a survey, made up\n* rounded\nNote: a\nNote: b\nNote: c\n",
    "header again": PLAIN.replace("4,70", "size,price\n4,70"),
    "remark beside the table": "size,price,\n" + ROWS.replace("\n", ",\n").replace("45,", "45,check"),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_the_same_table_however_it_was_saved(read, cells, text):
    table = read(text)
    assert cells(table) == EXPECTED
    assert cells(read(text, **vars(table.reading.used))) == EXPECTED


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2,3\n4,5,7\n", ("x1", "x2", "y")),
        ("1,2,\n4,5,\n", ("x1", "y")),
        ("oops,3\n1,2\n4,5\n6,1\n", ("x1", "y")),
        ("red,1\nblue,2\nred,4\n", ("x1", "y")),
        ("colour,size\nred,big\nblue,small\nred,small\n", ("colour", "size")),
        ("name,score\nA,absent\nB,3\nC,4\nD,5\n", ("name", "score")),
        ("a,a,,a_2\n1,2,3,4\n5,6,7,9\n", ("a", "a_3", "column 3", "a_2")),
        ("A,,B,\nlow,high,low,high\n1,2,3,4\n2,3,4,6\n", ("A low", "A high", "B low", "B high")),
        ("land,2019,2020\nA,1,2\nB,3,4\nC,4,4\n", ("land", "2019", "2020")),
        ("2023,2024\n1500,1600\n2500,2400\n1200,1900\n", ("2023", "2024")),
        ("2001,2002\n1990,1995\n2005,2011\n1987,1999\n", ("x1", "y")),
        (",0,1\n0,1,2\n1,0,3\n2,1,1\n", ("column 1", "0", "1")),
        ("2015,2020\n51,620\n72,410\n93,300\n", ("2015", "2020")),
        ("0,1\n0.5,2.5\n1.5,3.1\n2.5,3.9\n", ("0", "1")),
        ("0,1,2\n" + "".join(f"{50 + n},{90 - n},{n * n + 70}\n" for n in range(9)), ("0", "1", "2")),
        ("0,1,2\n" + "".join(f"{n},{2 * n + 1},{3 * n + 2}\n" for n in range(1, 9)), ("x1", "x2", "y")),
        ("id,400,410,420\n" + "".join(f"s{n},.{n},.5,.9\n" for n in range(9)), ("id", "400", "410", "420")),
        ("Jan 2020,Feb 2020\n1,2\n3,4\n4,4\n", ("Jan 2020", "Feb 2020")),
        ("Town,2021,Founded\nA,1950,1820\nB,2300,1901\nC,1700,1755\n", ("Town", "2021", "Founded")),
        ("Town,2010,2020,Area\nA,1950,1820,5\nB,2300,1901,7\nC,1700,1755,8\n",
         ("Town", "2010", "2020", "Area")),
        ("Age,2021\n12,1950\n13,2030\n14,1999\n", ("Age", "2021")),
        ("Ann,2021,absent\nBob,2019,5\nCy,2020,7\nDi,2022,4\n", ("x1", "x2", "y")),
        ("2000,2001\n1200,1201\n3050,3049\n900,900\n1150,1150\n", ("x1", "y")),
        ("# Garden survey\n1 2 3\n4 5 7\n2 2 9\n", ("x1", "x2", "y")),
        ("# measured in May by the whole class, twice\n1,2\n4,5\n2,9\n", ("x1", "y")),
        ("# x y\n1 5 3\n2 5 7\n3 2 9\n", ("#", "x", "y")),
        ("#,name,mark\n1,Ann,3\n2,Bob,7\n3,Cy,9\n", ("#", "name", "mark")),
        ("name, score\nAnn,absent\nBob,3\nCy,4\nDi,5\n", ("name", "score")),
        ("Darts practice log\nx n y\n1 2 3\n3 4 1\n4 4 7\n", ("x", "n", "y")),
        ("# size;age;rent in May\nx;n;y\n1;2;3\n3;4;1\n4;4;7\n", ("x", "n", "y")),
        ("Zeit;Spannung\nt;U_1\n1;2\n2;4\n3;5\n4;9\n", ("Zeit", "Spannung")),
        ("Made by,Logger\nx,y\n1,2\n3,4\n4,4\n", ("x", "y")),
        ("Time;Voltage;Current\nt;U;I\ns;V;mA\n0;1,5;20\n1;1,4;19\n2;1,2;17\n",
         ("Time", "Voltage", "Current")),
        ("t,U,I\nTime,Voltage,Current\n0,1.5,20\n1,1.4,19\n2,1.2,17\n", ("Time", "Voltage", "Current")),
        ("Run 1,,\nTime,Position,Velocity\nt,x,v\n0,1.5,20\n1,1.4,19\n2,1.2,17\n",
         ("Time", "Position", "Velocity")),
        ("type,outcome\n" + "no new search,test 2\nnew search,test 1\n" * 3, ("type", "outcome")),
        ('x,y\n"a",1,2\n"b",3,4\n', ("column 1", "x", "y")),
        ("floor area  sale price\n1 2\n3 4\n", ("floor area", "sale price")),
        ('"floor\narea",y\n1,2\n3,4\n', ("floor area", "y")),
        ("tags,y\na|b;c,1\nd|e;f,2\n", ("tags", "y")),
        ("a,b;c\nx,y;z\nu,v;w\nq;r\n", ("a,b", "c")),
    ],
)  # fmt: skip
def test_names(read, text, names):
    assert read(text).names == names


@pytest.mark.parametrize("delimiter", ", \t;")
@pytest.mark.parametrize("row_names", ['"2" "3" "7" "12" "20"', '"41" "7" "300" "12" "9"', "3 1 2 5 4"])
def test_r_writes_no_name_above_its_row_names(read, cells, delimiter, row_names):
    rows = zip(row_names.split(), "13469", "25578", strict=True)
    table = read("\n".join(map(delimiter.join, [('"x"', '"y"'), *rows])))
    assert [column.name for column in table.columns if column.is_feature] == ["x", "y"]
    assert cells(table)["y"] == list("25578")


def test_unquoted_thousands_are_not_taken_for_row_names(read):
    with pytest.raises(UserError, match="too few column names"):
        read("size,price\n" + "".join(f"{size},{3 * size},000\n" for size in range(40, 90, 10)))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("ID,Bicycle?,Sport?\n,Response,Response", ("ID", "Bicycle?", "Sport?")),
        ("ID,Bicycle?,Sport?\n,Response,Open-Ended Response", ("ID", "Bicycle?", "Sport?")),
        ("ID,Bicycle?,Sport?\n,Response,Tennis", ("ID", "Bicycle?", "Sport? Tennis")),
    ],
)
@pytest.mark.parametrize("answers", [("Yes", "No"), ("3", "5")])
def test_the_response_row_of_a_survey_is_no_respondent(read, header, names, answers):
    table = read(header + "".join(f"\n{81 + n},{answers[n % 2]},{answers[n // 3]}" for n in range(6)))
    assert (table.names, table.rows) == (names, 6)


def test_arff_keeps_its_labels_and_its_lines(read, cells):
    head = "@relation r\n@attribute 'the town' string\n@attribute grade {1,2}\n@attribute y real\n@data\n"
    table = read(head + "'St John\\'s, N',1,5 % remark\n\"100%\",2,?\nOslo, 1, oops\nRome,2,7\n")
    assert cells(table)["the town"] == ["St John's, N", "100%", "Oslo", "Rome"]
    assert table.column("grade").levels == ("1", "2")
    assert "“oops” on line 8" in str(table.column("y").findings[0])
    with pytest.raises(UserError, match="sparse"):
        read(head + "{0 a, 2 5}\n")


def test_one_column_is_not_cut_and_keeps_its_gaps(read, cells):
    assert cells(read("size\n1,5\n\n2,5\n\n\n")) == {"size": ["1.5", "", "2.5"]}
    assert cells(read("size\n\n1\n2\nn/a\n")) == {"size": ["", "1", "2", ""]}
    assert cells(read("town\nNew Town\nOld Town\n")) == {"town": ["New Town", "Old Town"]}


def test_one_row(read, cells):
    assert cells(read("size,rooms\n1200,3")) == {"size": ["1200"], "rooms": ["3"]}


def test_what_is_left_out_is_named(read):
    reading = read("Report\nq,q,y\n1,2,3\n\n4,5,6,7\n8,9\n2,2,2\n3,1,1\nTOTAL,14,6\n").reading
    for phrase in (
        "Line 1 (“Report”)",
        "named “q”",
        "left out: line 5",
        "missing: line 6",
        "Line 9 (“TOTAL”)",
    ):
        assert any(phrase in str(finding) for finding in reading.findings)
    assert "1 empty line was left out: line 4." in map(str, reading.omissions)


def test_subtotals_go_and_labels_that_only_sound_like_them_stay(read, cells):
    assert cells(read("g,y\na,1\na,2\nTotal,3\nb,4\nb,5\nTotal,9\nc,1\n"))["g"] == list("aabbc")
    assert read("eclipse,y\npartial,1\ntotal,5\npartial,2\ntotal,7\n").rows == 4
    assert read("mark,y\ngood,1\nbad,2\ngood,2\naverage,7\n").rows == 4


def test_the_header_row_can_be_chosen(read, cells):
    assert cells(read("1,2\n3,4\n", header_row=1)) == {"1": ["3"], "2": ["4"]}
    assert read(PLAIN, header_row=0).rows == 5


CELLS = ["", " ", "a", "b c", "1", "2.5", "1,200", "NA", "-", '"', "Total", "kg", "3 kg", "1/2/2020", "1e308"]
LINES = st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=9)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(LINES, st.sampled_from(",;\t |"))
def test_any_grid_gives_a_table_or_a_message(lines, delimiter):
    try:
        table = read_text("\n".join(map(delimiter.join, lines)), "fuzz")
    except UserError as error:
        assert error.headline.endswith(".")
    else:
        assert {len(column.values) for column in table.columns} == {table.rows} != {0}
        assert len(set(table.names)) == len(table.names)
