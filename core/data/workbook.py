"""A sheet of an xlsx, xls or ods file as a grid of cells."""

import io
import math
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core import formatting
from core.data import limits
from core.data.cells import Stored, quoted
from core.data.extent import check_archive
from core.data.grid import Block, Body, Row, block_of, head_of
from core.errors import UserError
from core.progress import checkpoint
from core.table import label_key

_BLOCK_CELLS = 10_000


class SheetGrid:
    def __init__(self, data: bytes, name: str, sheet: str | None) -> None:
        check_archive(data, name)
        try:
            with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
                self._choose(book, name, sheet)
        except PasswordError:
            raise UserError(f"{name} is locked with a password.", "Save a copy without one.") from None
        except CalamineError:
            raise limits.not_a_workbook(name) from None

    def _choose(self, book: CalamineWorkbook, name: str, wanted: str | None) -> None:
        """Open the sheet that is asked for, else the first visible one that looks like a table."""
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in found)
        if wanted is None:
            choices = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
        else:
            choices = [sheet for sheet in self.sheets if label_key(sheet) == label_key(wanted)]
        if not choices:
            raise UserError(
                f"{name} has no sheet {'to show' if wanted is None else 'named ' + quoted(wanted)}.",
                f"Its sheets are {formatting.listed(self.sheets, 20)}." if self.sheets else "",
            )
        best = -1
        for choice in choices:
            checkpoint()
            cells = book.get_sheet_by_name(choice, load_merged_cells=False)
            limits.check_shape(name, cells.height, cells.width, limits.MOST_SHEET_CELLS)
            top = islice(_rows(cells), 1000)
            numbers = sum(sum(isinstance(cell, Stored) for cell in row.cells) for row in head_of(top))
            promise = (cells.height > 0) + (cells.height > 1 and cells.width > 1) + (numbers > 2)
            if promise > best:
                best, self.sheet, self._cells = promise, choice, cells
            if promise == 3:
                break
        self.head = head_of(_rows(self._cells))

    def blocks(self, body: Body, plain: Mapping[int, str]) -> Iterator[Block]:
        rows = _rows(self._cells)
        while some := list(islice(rows, 10 + _BLOCK_CELLS // self._cells.width)):
            checkpoint(min(1.0, some[-1].line / (self._cells.total_height + 1)))
            yield block_of(some, body)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.height:
        for line, cells in enumerate(sheet.iter_rows(), 1):
            yield Row(line, [_text(cell) for cell in cells])


def _text(cell: object) -> str:
    if type(cell) is float:
        return Stored(formatting.exact(cell)) if math.isfinite(cell) else ""
    if isinstance(cell, int):
        return str(cell).upper() if isinstance(cell, bool) else Stored(cell)
    return cell.isoformat() if isinstance(cell, date) else str(cell)
