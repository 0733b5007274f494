"""Measures a zipped workbook before it is opened, because a few kilobytes can ask for all the memory."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from core.data import limits
from core.progress import checkpoint

_CHUNK_BYTES = 1 << 16
# A cell's address, unless its tag closes at once: such a cell has only a style.
_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})([0-9]{1,18})["'][^<>]{0,150}(?<!/)>(?!</)""")


def check_archive(data: bytes, name: str) -> None:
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
    """Does the same for ods, whose cells have no addresses but say how often they repeat."""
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
