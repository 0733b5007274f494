"""Reads a sheet of an xlsx, xls or ods file as a grid of cells."""

import io
import math
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import islice
from typing import IO, Any
from xml.parsers import expat

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core import formatting
from core.data import limits
from core.data.read.grid import Block, Body, Row, block_of, head_of
from core.data.values.cells import Cells, Numbers, StoredNumber, shortened
from core.errors import UserError
from core.progress import checkpoint
from core.table import label_key
from core.words import tr

_BLOCK_CELLS = 10_000
# A merged range is its first and its last cell, each as row and column.
Merged = tuple[tuple[int, int], tuple[int, int]]

_CHUNK_BYTES = 1 << 16
# This matches a cell's address, unless its tag closes at once: such a cell has only a style.
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})([0-9]{1,18})["'][^<>]{0,150}(?<!/)>(?!</)""")


class SheetGrid:
    """Opens one sheet of a workbook, and gives its cells to the reader."""

    def __init__(self, data: bytes, name: str, sheet: str | None) -> None:
        _check_archive(data, name)
        try:
            with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
                self._choose(book, name, sheet)
        except PasswordError:
            raise UserError(
                tr("{file} is locked with a password.", file=name), tr("Save a copy without a password.")
            ) from None
        except CalamineError:
            raise limits.not_a_workbook(name) from None

    def _choose(self, book: CalamineWorkbook, name: str, wanted: str | None) -> None:
        """Opens the sheet that is asked for, else the first visible one that looks like a table."""
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in found)
        if wanted is None:
            choices = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
        else:
            choices = [sheet for sheet in self.sheets if label_key(sheet) == label_key(wanted)]
        if not choices:
            raise UserError(
                tr("{file} has no sheet to show.", file=name)
                if wanted is None
                else tr("{file} has no sheet named “{sheet}”.", file=name, sheet=shortened(wanted)),
                tr("Its sheets are {sheets}.", sheets=formatting.listed(self.sheets, 20))
                if self.sheets
                else "",
            )
        best = -1
        for choice in choices:
            checkpoint()
            cells, merged = _load(book, choice)
            limits.check_shape(name, cells.height, cells.width, limits.MAX_SHEET_CELLS)
            top = islice(_as_text(_cell_rows(cells, ())), 1000)
            numbers = sum(sum(isinstance(cell, StoredNumber) for cell in row.cells) for row in head_of(top))
            score = (cells.height > 0) + (cells.height > 1 and cells.width > 1) + (numbers > 2)
            if score > best:
                best, self.sheet, self._cells, self._merged = score, choice, cells, merged
            if score == 3:
                break
        self.head = head_of(self.rows())

    def rows(self) -> Iterator[Row]:
        return _as_text(_cell_rows(self._cells, self._merged))

    def blocks(self, body: Body, plain: Mapping[int, str]) -> Iterator[Block]:
        rows, line = _cell_rows(self._cells, self._merged), 1
        while some := list(islice(rows, 10 + _BLOCK_CELLS // self._cells.width)):
            checkpoint(min(1.0, line / (self._cells.total_height + 1)))
            yield _in_bulk(some, line, body, plain) or block_of(_as_text(some, line), body)
            line += len(some)


def _in_bulk(rows: list[Sequence[object]], line: int, body: Body, plain: Mapping[int, str]) -> Block | None:
    """Takes the columns of only numbers as they are, if one of them shows that no row is empty."""
    if line < body.first_line or line + len(rows) > body.last_line or len(rows[0]) != body.width:
        return None
    columns = list(zip(*rows, strict=True))
    numeric = {index for index in plain if set(map(type, columns[index])) <= {float, int}}
    numbers = {index: np.array(columns[index], float) for index in numeric}
    if not any(np.isfinite(values).all() for values in numbers.values()):
        return None
    cells: list[Cells] = [
        Numbers(numbers[index], may_have_marks=False) if index in numbers else list(map(_text, column))
        for index, column in enumerate(columns)
    ]
    return Block(line + np.arange(len(rows)), cells)


def _load(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[Merged]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _cell_rows(sheet: CalamineSheet, merged: Iterable[Merged]) -> Iterator[Sequence[object]]:
    """Yields the rows, with each merged cell filled down from its first row through the others."""
    if not sheet.start:
        return
    starts = defaultdict(list)
    for (top, left), (bottom, _) in merged:
        if bottom > top and 0 <= (index := left - sheet.start[1]) < sheet.width:
            starts[top].append((index, bottom))
    filling: dict[int, tuple[Any, int]] = {}
    for row, cells in enumerate(sheet.iter_rows()):
        if filling:
            filling = {index: fill for index, fill in filling.items() if row <= fill[1]}
            for index, (cell, _) in filling.items():
                cells[index] = cell
        for index, bottom in starts.get(row, ()):
            filling[index] = cells[index], bottom
        yield cells


def _as_text(rows: Iterable[Sequence[object]], line: int = 1) -> Iterator[Row]:
    return (Row(number, list(map(_text, cells))) for number, cells in enumerate(rows, line))


def _text(cell: object) -> str:
    if type(cell) is float:
        return StoredNumber(formatting.exact(cell)) if math.isfinite(cell) else ""
    if isinstance(cell, int):
        return str(cell).upper() if isinstance(cell, bool) else StoredNumber(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell).total_seconds(), 3), 60)
        sign = "-" if cell.days < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _check_archive(data: bytes, name: str) -> None:
    """Measures a zipped workbook before it is opened, because a few kilobytes can ask for all the memory."""
    if not data.startswith(b"PK"):  # an xls sheet is small by design
        return
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.check_bytes(name, sum(part.file_size for part in archive.infolist()))
            if "xl/workbook.bin" in archive.namelist():  # xlsb, which cannot be measured this way
                raise limits.not_a_workbook(name)
            for part in archive.infolist():
                if part.filename.lower().endswith(".xml"):
                    with archive.open(part) as xml:
                        measure = _ods_extents if part.filename == "content.xml" else _xlsx_extents
                        for rows, columns in measure(xml):
                            checkpoint()
                            limits.check_shape(name, rows, columns, limits.MAX_SHEET_CELLS)
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, EOFError, OSError, RuntimeError, ValueError):
        raise limits.not_a_workbook(name) from None


def _xlsx_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Yields the rows and columns that the cells with content reach, so far."""
    rows = columns = 0
    rest = b""
    while chunk := xml.read(_CHUNK_BYTES):
        text = rest + chunk
        rest = text[-200:]
        if addresses := _FILLED_CELL.findall(text):
            letters, numbers = zip(*addresses, strict=True)
            rows = max(rows, *map(int, set(numbers)))
            columns = max(columns, *map(_column_number, set(letters)))
        yield rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _ods_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Yields the rows and columns reached so far in ods, whose cells say only how often they repeat."""
    row = column = rows = columns = 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, rows, columns
        if tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if (row > rows or column > columns) and any(key.startswith("office:") for key in attributes):
                rows, columns = max(rows, row), max(columns, column)
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag == "table:table":
            row = 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = opened
    while chunk := xml.read(_CHUNK_BYTES):
        parser.Parse(chunk)
        yield rows, columns
