"""Writes CSV that a spreadsheet opens correctly, and in which text is never taken for a formula.

A batch of rows is written as strips. A strip is some neighbouring columns, as one piece of CSV for each row.
"""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import msgspec
import numpy as np

from core.data.values.numbers import COMMA, POINT, parse_typed
from core.errors import UserError
from core.files.atomic import replacing
from core.language import in_use
from core.progress import checkpoint
from core.table import Floats, ReadOptions
from core.words import tr

Strip = list[str]

_BATCH_CELLS = 30_000
_NEWLINE = "\r\n"
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SIGNS = tuple("=+-@＝＋－＠")
_ANY_SIGN = re.escape("".join(_SIGNS))
# Among cells joined by NUL, this finds one that starts with such a sign and is no plain negative number.
_SUSPECT = re.compile(rf"\0\s*(?!-[\d.,]+(?:e-?\d+)?\0)[{_ANY_SIGN}]")


class Dialect(NamedTuple):
    delimiter: str = COMMA
    mark: str = POINT


def dialect_for(path: Path, read_as: ReadOptions) -> Dialect:
    """Returns the dialect that the table's spreadsheet expects. One that writes 1,5 splits at semicolons.

    What was not read from anywhere follows the user's region.
    """
    if read_as == ReadOptions():
        read_as = ReadOptions(decimal=in_use.region.decimal)
    mark = COMMA if read_as.decimal == COMMA and read_as.delimiter != COMMA else POINT
    if path.suffix.lower() == ".tsv":
        return Dialect("\t", mark)
    return Dialect(";" if read_as.delimiter == ";" or mark == COMMA else COMMA, mark)


def write_csv(
    path: Path,
    header: Sequence[str],
    batches: Iterable[Sequence[Strip]],
    delimiter: str = COMMA,
    is_ascii: bool = False,
) -> None:
    if path.suffix.lower() in _WORKBOOKS:
        raise UserError(
            tr(
                "{name} would be a CSV file with the wrong extension, so a spreadsheet would not open it.",
                name=path.name,
            ),
            tr("End the name with .csv."),
        )
    with replacing(path) as file:
        if not is_ascii:
            file.write(codecs.BOM_UTF8)  # without it, Excel assumes a legacy code page
        for strips in chain([[text_strip([header], delimiter)]], batches):
            lines = strips[0] if len(strips) == 1 else list(map(delimiter.join, zip(*strips, strict=True)))
            if len(header) == 1:  # other programs skip an empty line
                lines = [line or '""' for line in lines]
            file.write(_NEWLINE.join([*lines, ""]).encode(errors="replace"))


def batch_rows(width: int) -> int:
    """Returns how many rows can be written in a few milliseconds. A row itself counts as four cells."""
    return 1 + _BATCH_CELLS // (width + 4)


def batches_of(rows: int, width: int) -> Iterator[slice]:
    size = batch_rows(width)
    for start in range(0, rows, size):
        checkpoint(start / rows)
        yield slice(start, min(rows, start + size))


def number_strip(rows: Floats, delimiter: str = COMMA, mark: str = POINT) -> Strip:
    """Writes text that reads back as the same numbers, with an empty cell where there is no number."""
    # JSON's numbers are as short and exact as repr's, and several times as quick to write.
    # The list is flat, since a list for each row would keep the garbage collector busy.
    text = bytearray(msgspec.json.encode(rows.ravel().tolist())[1:-1] + b",")
    if (rows == np.floor(rows)).any():
        text = text.replace(b".0,", b",")
    if not np.isfinite(rows).all():
        text = text.replace(b"null", b"")
    codes, width = np.frombuffer(text, np.uint8), rows.shape[1]
    codes[np.flatnonzero(codes == ord(COMMA))[width - 1 :: width]] = ord("\n")
    return text.decode().replace(COMMA, delimiter).replace(POINT, mark).split("\n")[:-1]


def text_strip(rows: Sequence[Sequence[str]], delimiter: str = COMMA) -> Strip:
    if _SUSPECT.search("\0".join(["", *map("\0".join, rows), ""])):
        rows = [[_as_text(cell) for cell in row] for row in rows]
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), delimiter=delimiter).writerows(rows)
    return ["" if line == '""\r\n' else line[: -len(_NEWLINE)] for line in lines]


def text_cell(text: str, delimiter: str = COMMA) -> str:
    return text if text.isalnum() else text_strip([[text]], delimiter)[0]


def _as_text(cell: str) -> str:
    """Marks a cell that looks like a formula as text, with the leading apostrophe that spreadsheets use."""
    bare = cell.strip()
    is_formula = bare.startswith(_SIGNS) and len(bare) > 1 and parse_typed(bare) is None
    return f"'{cell}" if is_formula else cell


def copied_strip(text: str, delimiter: str, width: int) -> Strip | None:
    """Returns the text's lines as they are, if each is a whole row of this width that needs no change."""
    lines = text.removesuffix("\n").split("\n")
    return lines if all(map(_safe_row(delimiter, width).fullmatch, lines)) else None


@cache
def _safe_row(delimiter: str, width: int) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    # The first character decides which of these a cell can be, so nothing is ever tried twice.
    negative = rf"-[0-9.{'' if delimiter == COMMA else COMMA}]++(?:[eE][-+]?[0-9]++)?"
    plain = rf'[^{mark}0-9"\s{_ANY_SIGN}][^{mark}]*+'
    quoted = rf'"(?![\s{_ANY_SIGN}])[^"]*+(?:""[^"]*+)*"'
    cell = f"(?:[0-9][^{mark}]*+|{negative}|{plain}|{quoted}|)"
    return re.compile(f'(?!(?:"")?$){cell}(?:{mark}{cell}){{{width - 1}}}+')
