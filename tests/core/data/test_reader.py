"""Encodings, refusals, and the same result on both sides of the size line."""

import csv
import io
import random
import subprocess
import sys
from pathlib import Path

import pytest

from core import language
from core.data import limits
from core.data.read import delimited
from core.data.read.reader import read_table
from core.errors import UserError
from core.progress import Cancelled, watched_by


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        *((encoding, "Größe;价格") for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        ("utf-16-le", "size;price"),
        ("cp1252", "année;durée"),
        ("cp1252", "size;price £"),
        ("cp1250", "wielkość;piętro"),
        ("cp1251", "Площадь;Цена"),
        ("cp1252", "tamaño;años;precio"),
        ("cp1253", "Εμβαδόν;Τιμή"),
        ("cp1254", "boy;ağırlık;yaş"),
        ("cp1255", "שטח;מחיר;חדרים"),
        ("cp1256", "المساحة;السعر"),
        ("cp1257", "ūgis;svoris;amžius"),
        ("cp874", "พื้นที่;ราคา"),
        ("gbk", "面积;价格"),
        ("cp932", "気温;アイスの売上"),
        ("cp949", "면적;가격"),
    ],
)
@pytest.mark.parametrize("rows", [2, 500])
def test_encodings(read, encoding, header, rows):
    lines = [";".join([f"{row * 37 % 101}.5"] * (1 + header.count(";"))) for row in range(rows)]
    table = read("\r\n".join([header, *lines]).encode(encoding))
    assert table.names == tuple(header.split(";"))
    assert any(finding.id == "reading.encoding" for finding in table.reading.findings) != encoding.startswith(
        "utf"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_words_far_down_a_file_settle_its_encoding(read, encoding):
    content = "x,town\n" + "1,a\n" * 60_000 + "2,Москва\n3,Нижний Новгород\n"
    assert "Москва" in read(content.encode(encoding)).columns[1].levels


@pytest.mark.parametrize(
    ("spoken", "encoding", "header"),
    [
        ("zh", "gbk", "面积（平方米）;房间数;楼层;价格（万元）"),
        ("zh", "big5", "身高;體重"),
        ("zh", "cp1252", "size;price £"),
        ("es", "cp1252", "Tamaño;Precio"),
        ("es", "cp1252", "Nº;Año"),
        ("ru", "cp1251", "№;x"),
        ("ru", "cp1251", "t;м"),
        *(
            (spoken, encoding, "Größe;价格")
            for spoken in ("es", "ru", "zh")
            for encoding in ("utf-8", "utf-16")
        ),
    ],
)
def test_the_code_page_follows_the_language(read, monkeypatch, spoken, encoding, header):
    monkeypatch.setattr(language.in_use, "language", spoken)
    rows = [";".join([str(row)] * (1 + header.count(";"))) for row in (5, 3, 9)]
    assert read("\r\n".join([header, *rows]).encode(encoding)).names == tuple(header.split(";"))


def test_pounds_in_a_legacy_file(read):
    assert read("size,price\n1,£20\n2,£35\n".encode("cp1252")).columns[1].values.tolist() == [20, 35]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("\ufeff \n,,\n", {}, "empty"),
        ("\n" * 200_000, {}, "empty"),
        ("size,price\n", {}, "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a text table"),
        ('[{"a": 1}]', {}, "JSON"),
        ('x,y\n1,2\n2,"3\n4,5\n', {}, "line 3 is never closed"),
        ("x,y\n1,5,300\n2,5,400\n", {}, "too few column names"),
        ("1," * 100_000, {}, "too many columns. The limit is 5,000"),
        ("1" * 5_000_000, {}, "millions of characters"),
        (b"x,y\n\xe9,2\n", {"encoding": "utf-8"}, "encoding utf-8"),
        ("x,y\n1,2\n", {"encoding": "hex"}, "not the name of an encoding"),
        ("x,y\n1,2\n", {"delimiter": "ab"}, "cannot be a delimiter"),
        ("x,y\n1,2\n", {"decimal": ";"}, "cannot be a decimal mark"),
        ("x,y\n1,2\n", {"header_row": 9}, "cannot be the header"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_the_cause(read, content, options, cause):
    with pytest.raises(UserError, match=cause):
        read(content, **options)


def test_files_that_cannot_be_opened(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="no file"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(UserError, match="folder"):
        read_table(tmp_path)

    def locked(path, mode):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", locked)
    with pytest.raises(UserError, match="permission denied"):
        read_table(Path(__file__))


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    assert read("x,y\n" + "1,2\n" * 5).rows == 5
    with pytest.raises(UserError, match="too many rows"):
        read("x,y\n" + "1,2\n" * 6)
    monkeypatch.setattr(limits, "MAX_BYTES", 5)
    with pytest.raises(UserError, match="GB"):
        read("x,y\n1,2\n")


@pytest.mark.parametrize("rows", [50_000, 1_000_000])
def test_reading_can_be_cancelled(read, rows):
    def stop_halfway(fraction):
        if fraction and fraction > 0.5:
            raise Cancelled

    with watched_by(stop_halfway), pytest.raises(Cancelled):
        read("x,y\n" + "1,2\n" * rows)


@pytest.mark.parametrize("rows", [50_000, 1_000_000])
def test_a_file_that_shrinks_while_it_is_read(tmp_path, rows):
    (path := tmp_path / "table.csv").write_text("x,y\n" + "1,2\n" * rows)
    with (
        watched_by(lambda share: share and path.write_text("x,y\n")),
        pytest.raises(UserError, match="changed while"),
    ):
        read_table(path)


def test_small_files_and_samples_need_no_heavy_import(tmp_path):
    (tmp_path / "small.csv").write_text("x;y\n1,5;2\n3;4\n")
    script = (
        "import sys, pathlib; from core.data import samples; from core.data.read import reader\n"
        "reader.read_table(pathlib.Path(sys.argv[1])); samples.load_sample('penguins')\n"
        "print(sorted({'pandas', 'chardet'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, tmp_path / "small.csv"]
    assert subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True).strip() == "[]"


LATE = {
    "nothing": "1.5,2,a",
    "stray": "oops,2,a",
    "strays in two columns": "1.5 oops,lost,a\n1_0,0x1A,b\n1e,1 2,a",
    "rare spellings": "'2.5,3×10²,a",
    "missing": "NA,?,",
    "infinite": "-Infinity,1e999,a",
    "decimal comma": '"1,5",2,a',
    "dressed": '$3,"1,200",a',
    "huge integer": "1.5,99999999999999999999999,a",
    "empty lines": "\n,,\n  ",
    "short": "1.5",
    "long": "1,2,a,b",
    "line break": '1.5,2,"a\n' + "b\n" * 300 + '"',
    "booleans": "True,false,true\n" * 100,
    "numbers as labels": "1.5,2,01\n" * 100,
    "words take over": "low,2,a\n" * 900,
    "numbers take over": "1.5,2,7\n" * 900,
    "units take over": "1.5,2 kg,a\n" * 900,
    "totals": "Total,2,",
    "padding": "1.5\0,\ufeff2,a\0",
    "spaces": ' 1.5 , 2 , "a" ',
    "lone return": "1,2,a\r3,4,b",
}


@pytest.mark.parametrize("late", LATE.values(), ids=LATE)
def test_a_large_file_reads_as_a_small_one(read_both_ways, late):
    rows = [f"{row / 8},{row},{'ab'[row % 2]}" for row in range(700)]
    assert read_both_ways("\n".join(["x,n,label", *rows[:600], late, *rows[600:]])).rows >= 700


def test_a_large_table_of_one_column_keeps_its_gaps(read_both_ways):
    values = [f"{row / 8}" if row % 7 else "" for row in range(1, 700)]
    column = read_both_ways("\n".join(["x", *values])).columns[0]
    assert [column.text(row) and float(column.text(row)) for row in range(699)] == [
        value and float(value) for value in values
    ]


@pytest.mark.parametrize("odd", ["", "7", "7,8,", "7,8,9,10", '7,8,"a, b"', "NA,lost,", ",,"])
def test_odd_lines_do_not_send_a_large_file_the_slow_way(read, monkeypatch, odd):
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    monkeypatch.delattr(delimited, "RowSplitter")
    rows = [f"{row / 8},{row % 9},{'ab'[row % 2]}" for row in range(700)]
    table = read("\n".join(["A title", "", "x,n,label", *rows[:600], odd, *rows[600:]]))
    assert table.columns[0].values[-100:].tolist() == [row / 8 for row in range(600, 700)]


def test_a_file_that_pandas_shares_among_cores_reads_as_in_the_window(tmp_path):
    rows = [f"{row / 8},{row % 1000 or ''},{'ab'[row % 2] * 40}" for row in range(120_000)]
    (path := tmp_path / "table.csv.gz").write_text("\n".join(["x,n,label", *rows]))
    shares = []
    with watched_by(shares.append):
        watched = read_table(path)
    for table in (watched, read_table(path)):
        assert table.columns[0].values.tolist() == [row / 8 for row in range(120_000)]
        assert (table.columns[1].filled, table.columns[2].levels) == (119_880, ("a" * 40, "b" * 40))
    shares = [share for share in shares if share is not None]
    assert shares == sorted(shares) and len(shares) > 10 and shares[-1] > 0.9


def test_a_stray_among_decimal_commas_in_a_large_file(read_both_ways):
    rows = [f"{row},5;{row}" for row in range(700)]
    x = read_both_ways("\n".join(["x;y", *rows, "lost;1", "1.200,5;2", "7,25;3"])).columns[0]
    assert x.strays == {700: "lost"}
    assert x.values[[699, 701, 702]].tolist() == [699.5, 1200.5, 7.25]


def test_a_large_file_ends_where_another_table_starts(read_both_ways):
    rows = [f"{row / 8},{row}" for row in range(700)]
    assert read_both_ways("\n".join(["x,y", *rows, "", "height,weight", *rows])).rows == 700


@pytest.mark.parametrize(("late", "first"), [("1;0,5", 1001), ("1.5;1", 1.001), ("1;1", 1001)])
def test_a_late_cell_can_settle_the_decimal_mark(read_both_ways, late, first):
    rows = [f"{row}.001;{row % 7}" for row in range(1, 700)]
    table = read_both_ways("\n".join(["x;y", "1.001;1", "950;1", *rows, late]))
    assert table.columns[0].values[0] == first


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_in_random_dialects_read_back_equal(read, read_both_ways, seed):
    chance = random.Random(seed)
    rows, mark = chance.choice([8, 30, 600]), chance.choice(".,")
    group, delimiter = chance.choice(["", ",."[mark == ","], "'"]), chance.choice(",;\t| ")
    labels = ["red", "dark blue", 'a "b"', "x,y;z", "žlutá"]
    makers = {
        "exact": lambda: chance.gauss(0, 10 ** chance.randint(-9, 15)),
        "money": lambda: chance.randint(-(10**8), 10**8) / 100,
        "count": lambda: chance.randint(0, 99_999),
        "colour": lambda: chance.choice(labels),
    }
    names = chance.sample(sorted(makers), 4)
    columns = [[makers[name]() for _ in range(rows)] for name in names]
    for column in chance.sample(columns, 2):
        column[chance.randrange(rows)] = None

    def written(value):
        if value is None or isinstance(value, str):
            return value or chance.choice(["?", "n/a"] if delimiter == " " else ["", "?"])
        return f"{value:,}".translate({ord(","): group, ord("."): mark})

    text = io.StringIO()
    line_end, quoting = chance.choice(["\n", "\r\n"]), chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
    writer.writerows(chance.choice([[], [["A title"], []]]))
    writer.writerows([names, *(map(written, row) for row in zip(*columns, strict=True))])
    data = text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))

    table = read_both_ways(data) if rows > 500 else read(data)
    assert table.names == tuple(names)
    for found, expected in zip(table.columns, columns, strict=True):
        got = [found.text(row) or None for row in range(rows)]
        assert [text and (text if found.name == "colour" else float(text)) for text in got] == expected
