"""Copies a file's rows as they were written, for the CSV file that gives them back with predictions."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.data.read.decoding import plain_text
from core.data.read.dialect import RowSplitter
from core.data.read.grid import Row
from core.data.values.numbers import COMMA
from core.files.csv_output import Strip, copied_strip, text_strip
from core.files.predictions.new_rows import NewRows
from core.table import Indices


class Batch(NamedTuple):
    lines: Indices
    strip: Strip


class CopiedRows:
    """This yields every row below the header. A blank line counts only if it stands for a missing value."""

    def __init__(self, new: NewRows, delimiter: str) -> None:
        self._new, self._width, layout = new, len(new.header), new.layout
        self._old_delimiter, self._delimiter = new.used.delimiter or COMMA, delimiter
        self._first_line = layout.header_line + 1 if layout.header_line else layout.body.first_line

    def batches(self, size: int) -> Iterator[Batch]:
        blanks: list[Row] = []
        text = self._new.text
        for found in self._sheet_rows() if text is None else self._text_rows(text, size):
            if isinstance(found, Batch):
                yield from self._rewritten(blanks, size)
                yield found
                blanks = []
                continue
            rows = []
            for row in found:
                if row.line < self._first_line:
                    continue
                if len(row.cells) > 1 or not row.is_empty:
                    rows += [*blanks, row]
                    blanks = []
                elif self._new.layout.body.width == 1:
                    blanks.append(row)
            yield from self._rewritten(rows, size)

    def only(self, lines: Strip, positions: Sequence[int]) -> Strip:
        """Returns only these columns of a batch."""
        rows = (Row(0, cells) for cells in csv.reader(lines, delimiter=self._delimiter))
        return text_strip([[row.cell(position) for position in positions] for row in rows], self._delimiter)

    def _sheet_rows(self) -> Iterator[Sequence[Row]]:
        grid = self._new.grid
        body = replace(self._new.layout.body, first_line=self._first_line, width=len(grid.head[0].cells))
        for block in grid.blocks(body, {}):
            rows = map(Row, block.lines.tolist(), map(list, zip(*block.columns, strict=True)))
            yield sorted([*rows, *(Row(line, [""] * body.width) for line in block.misfits.empty)])

    def _text_rows(self, utf8: bytes, size: int) -> Iterator[Batch | Sequence[Row]]:
        stream, splitter = io.BytesIO(utf8), RowSplitter(self._old_delimiter)
        while piece := b"".join(islice(stream, size)):
            text, line = plain_text(piece), splitter.line
            if line >= self._first_line and not splitter.unfinished and (strip := self._copied(text)):
                yield Batch(np.arange(line, line + len(strip)), strip)
                splitter.line += len(strip)
            else:
                yield splitter.split(text)

    def _copied(self, text: str) -> Strip | None:
        if self._old_delimiter != self._delimiter:
            if self._old_delimiter[0] == " " or self._delimiter in text or '"' in text:
                return None
            text = text.replace(self._old_delimiter, self._delimiter)
        return copied_strip(text, self._delimiter, self._width)

    def _rewritten(self, rows: list[Row], size: int) -> Iterator[Batch]:
        for start in range(0, len(rows), size):
            lines, cells = zip(*rows[start : start + size], strict=True)
            fitted = [own if len(own) == self._width else self._fitted(own) for own in cells]
            yield Batch(np.array(lines), text_strip(fitted, self._delimiter))

    def _fitted(self, cells: list[str]) -> list[str]:
        """Fits a row to the header's width. Surplus cells are joined to the last, so that none is lost."""
        joint, last = self._old_delimiter, self._width - 1
        cells = cells + [""] * (self._width - len(cells))
        return [*cells[:last], joint.join(cells[last:]).rstrip(joint)]
