import io
import math
import random
import zipfile
from datetime import date, time, timedelta
from pathlib import Path

import openpyxl
import pytest

from core.data import limits
from core.errors import UserError

XLS = (Path(__file__).parent / "invented.xls").read_bytes()


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for address, value in cells.items():
            sheet[address] = value
    book.save(file)
    return file.getvalue()


def ods(rows):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheet = f'<table:table table:name="Trial">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    return file.getvalue()


def ods_row(*values, repeats=1, cell_repeats=1):
    cell = (
        '<table:table-cell office:value-type="float" office:value="{}" table:number-columns-repeated="{}"/>'
    )
    cells = "".join(cell.format(value, cell_repeats) for value in values)
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


DATA = {
    **{"B3": "dose", "C3": "typed", "D3": "day", "E3": "ok"},
    **{"B4": 2.427, "C4": "1,5", "D4": date(2020, 1, 2), "E4": True},
    **{"B5": 1.125, "C5": 3, "D5": date(2020, 2, 1), "E5": False},
    **{"B6": "lost", "C6": "#DIV/0!", "D6": date(2020, 2, 1), "E6": True},
}


def test_xlsx_keeps_stored_numbers_beside_typed_decimal_commas(read, cells):
    table = read(xlsx(Data=DATA))
    assert cells(table) == {
        "dose": ["2.427", "1.125", "lost"],
        "typed": ["1.5", "3", ""],
        "day": ["2020-01-02", "2020-02-01", "2020-02-01"],
        "ok": ["TRUE", "FALSE", "TRUE"],
    }
    assert "line 6" in str(table.columns[0].findings[0])


def test_merged_cells_are_filled_down_and_times_are_minutes(read, cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    rows = [["Trial"], ["soil", "lap", "total"], ["clay", time(0, 7, 42), timedelta(hours=25, seconds=30)]]
    rows += [
        [None, time(1, 0), timedelta(minutes=5)],
        [None, time(0, 8), timedelta(0)],
        ["sand", None, timedelta(0)],
    ]
    for row in [[], *rows]:
        book.active.append([None, *row])
    for cells_as_one in ("B2:D2", "B4:B5"):
        book.active.merge_cells(cells_as_one)
    book.save(file)
    assert cells(read(file.getvalue())) == {
        "soil": ["clay", "clay", "", "sand"],
        "lap": ["7.7", "60", "8", ""],
        "total": ["1500.5", "5", "0", "0"],
    }


def test_sheets(read):
    book = xlsx(Empty={}, About={"A1": "Made up"}, Data=DATA, More={"A1": "z", "A2": 1})
    reading = read(book).reading
    assert (reading.used.sheet, reading.sheets) == ("Data", ("Empty", "About", "Data", "More"))
    assert read(book, sheet="more").names == ("z",)
    with pytest.raises(UserError, match="no sheet named"):
        read(book, sheet="Other")
    with pytest.raises(UserError, match="empty"):
        read(book, sheet="Empty")


def test_xls_and_ods(read, cells):
    assert cells(read(XLS)) == {"dose": ["2.427", "1.5"], "response": ["10", "20"]}
    book = ods(ods_row(1, 2.5) + ods_row(3, 4, repeats=2) + ods_row(repeats=1_000_000))
    assert cells(read(book)) == {"x1": ["1", "3", "3"], "y": ["2.5", "4", "4"]}


def test_a_vast_range_is_refused_before_it_is_laid_out(read):
    for book in (xlsx(Data={"A1": 1, "ZZ1000000": 2}), ods(ods_row(1, repeats=10**6, cell_repeats=1000))):
        with pytest.raises(UserError, match="too many cells"):
            read(book)


def test_the_unpacked_size_counts(read, monkeypatch):
    book = xlsx(Data=DATA)
    monkeypatch.setattr(limits, "MAX_BYTES", len(book))
    with pytest.raises(UserError, match="GB"):
        read(book)


def test_a_truncated_workbook_gives_a_message(read):
    chance = random.Random(0)
    for book in (XLS, xlsx(Data=DATA)):
        for _ in range(20):
            with pytest.raises(UserError, match="damaged"):
                read(book[: chance.randrange(8, len(book) // 4)])


def test_a_long_sheet_keeps_every_odd_cell_among_its_plain_numbers(read):
    sizes, prices = [row + 0.125 for row in range(12_000)], [3 * row for row in range(12_000)]
    sheet = {"A1": "size", "B1": "price", "C1": "town"}
    for line, (size, price) in enumerate(zip(sizes, prices, strict=True), 2):
        sheet |= {f"A{line}": size, f"B{line}": price, f"C{line}": "ab"[line % 2]}
    sheet |= {"A4002": "lost", "A4003": True, "A4004": "1,5", "A4005": None}
    sheet |= dict.fromkeys(["A8002", "B8002", "C8002"])
    sizes[4000:4004] = [math.nan, math.nan, 1.5, math.nan]
    del sizes[8000], prices[8000]
    size, price, town = read(xlsx(Data=sheet)).columns
    assert (
        size.values.tolist() == pytest.approx(sizes, rel=0, nan_ok=True) and price.values.tolist() == prices
    )
    assert size.strays == {4000: "lost", 4001: "TRUE"} and "“lost” on line 4,002" in str(size.findings[0])
    assert town.levels == ("a", "b") and town.values[-1] == 1
