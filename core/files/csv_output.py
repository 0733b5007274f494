"""CSV that a spreadsheet opens correctly, and in which text is never taken for a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec

from core.data.numbers import POINT, parse_typed
from core.files.atomic import replacing
from core.progress import checkpoint
from core.table import Floats

Cells = Sequence[Sequence[str]]

BATCH_CELLS = 10_000
_SIGNS = tuple("=+-@＝＋－＠")
# In cells joined by NUL: one that starts with such a sign, unless it is a plain negative number.
_SUSPECT = re.compile(rf"\0\s*(?!-[\d.,]+(?:e-?\d+)?\0)[{re.escape(''.join(_SIGNS))}]")


def as_text(cell: str) -> str:
    """A leading apostrophe is how spreadsheets mark text. A number, or a sign alone, needs none."""
    bare = cell.strip()
    is_formula = bare.startswith(_SIGNS) and len(bare) > 1 and parse_typed(bare) is None
    return f"'{cell}" if is_formula else cell


def csv_bytes(rows: Cells, delimiter: str = ",") -> bytes:
    if _SUSPECT.search("\0".join(chain([""], chain.from_iterable(rows), [""]))):
        rows = [[as_text(cell) for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode(errors="replace")


def write_csv(path: Path, header: Sequence[str], batches: Iterable[Cells], delimiter: str = ",") -> None:
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel assumes a legacy code page
        for rows in chain([[header]], batches):
            file.write(csv_bytes(rows, delimiter))


def batches_of(rows: int, width: int) -> Iterator[slice]:
    size = 1 + BATCH_CELLS // max(1, width)
    for start in range(0, rows, size):
        checkpoint(start / rows)
        yield slice(start, min(rows, start + size))


def number_cells(values: Floats, mark: str = POINT) -> list[str]:
    """Text that reads back as the same numbers, and nothing where there is no number."""
    # JSON's numbers are as short and exact as repr's, and several times as quick to write.
    joined = msgspec.json.encode(values.tolist()).decode()[1:-1] + ","
    joined = joined.replace(".0,", ",").replace("null", "")
    return joined.replace(",", "\n").replace(POINT, mark).split("\n")[: len(values)]
