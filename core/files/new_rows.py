"""A file of rows to predict, both as it was written and as the model's kinds of values."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from core.data.asides import find_asides
from core.data.columns import ColumnReader
from core.data.decoding import as_utf8, guess_warnings, plain_text
from core.data.delimited import PIECE_BYTES, TextGrid
from core.data.dialect import OpenQuote, split_rows
from core.data.grid import Grid, Passes, Row, block_of
from core.data.layout import find_layout
from core.data.names import default_names, unique_names
from core.data.numbers import COMMA, POINT, scan_number
from core.data.reader import read_table
from core.engine.problem import Problem
from core.errors import UserError
from core.formatting import listed
from core.progress import checkpoint
from core.table import Column, Kind, ReadOptions, Table


class NewRows:
    def __init__(self, path: Path, options: ReadOptions, problem: Problem) -> None:
        self._problem = problem
        self.used = _dialect(path, options, problem.table.reading.used)
        self._grid = self._open(path)
        self._layout = find_layout(self._grid.head, self.used.header_row)
        self._sample = block_of(self._grid.head, self._layout.body).columns
        self._names = unique_names(self._layout.names or self._names_by_position())[0]
        self.notes = [] if options.encoding or not self.used.encoding else guess_warnings(self.used.encoding)

        self.table = self._read(path.name, options.decimal)
        taught = _taught_mark(problem.table)
        if taught and not options.decimal and taught != self.used.decimal and self._leaves_mark_open():
            self.table = self._read(path.name, taught)
        features = [feature.name for feature in problem.recipe.features]
        if missing := [f"“{name}”" for name in features if not self.table.find(name)]:
            raise UserError(
                f"{path.name} has no column named {listed(missing, 20)}, which the model needs.",
                f"Its columns are {listed(self._names, 20)}.",
            )

    def _open(self, path: Path) -> Grid:
        if self.used.encoding is None:
            from core.data.workbook import SheetGrid

            return SheetGrid(path.read_bytes(), path.name, self.used.sheet)
        self._text = as_utf8(path.read_bytes(), self.used.encoding)
        return TextGrid(self._text, path.name, "utf-8", self.used.delimiter)

    def _names_by_position(self) -> list[str]:
        """Without a header, columns stand as in a training file that had none, or as the one feature."""
        names, trained = default_names(self._sample), self._problem.table
        filled = [index for index, cells in enumerate(self._sample) if any(map(str.strip, cells))]
        orders = [[feature.name for feature in self._problem.recipe.features]]
        if trained.reading.used.header_row == 0:
            orders += [
                [name for name in trained.names if name != self._problem.target.name],
                [*trained.names],
            ]
        elif len(filled) > 1:
            return names
        order = next((order for order in reversed(orders) if len(order) == len(filled)), [])
        given = dict(zip(filled, order, strict=False))
        return [given.get(index, name) for index, name in enumerate(names)]

    def _read(self, name: str, decimal: str | None) -> Table:
        """Unlike the table of `read_table`, this one has a row for each of `lines`."""
        kinds: dict[int, Kind] = {}
        for wanted in (self._problem.target.name, *(self._problem.spec.features or ())):
            if (position := self.position(wanted)) is not None:
                kinds[position] = self._problem.table.column(wanted).kind
        reader = ColumnReader(self._names, kinds, replace(self.used, decimal=decimal))
        passes = Passes(self._grid, self._layout.body)
        columns = reader.read(self._sample, passes.run)
        self.used = replace(self.used, decimal=reader.decimal_mark())
        self.lines = np.concatenate(passes.lines)
        header = self._layout.names or [""] * len(columns)
        # A row of numbers alone may add up by chance, so it is predicted like any other.
        asides = (row for row in find_asides(columns, header) if any(_holds_text(c, row) for c in columns))
        return Table(name, tuple(columns), excluded=frozenset(asides))

    @cached_property
    def _header(self) -> Table:
        return Table("", tuple(Column(name, "number", np.empty(0)) for name in self._names))

    def position(self, name: str) -> int | None:
        found = self._header.find(name)
        return None if found is None else self._names.index(found.name)

    def _leaves_mark_open(self) -> bool:
        """Whether the file has numbers such as 1.200, and nothing that shows how to read them."""
        if self.used.delimiter == COMMA and len(self._names) > 1 and self.used.decimal == POINT:
            return False  # plain CSV
        numbers = [index for index, column in enumerate(self.table.columns) if column.kind == "number"]
        is_open = False
        for rows in self.batches():
            checkpoint()
            cells = {row.cell(index) for row in rows for index in numbers}
            for written in filter(None, (scan_number(cell) for cell in cells if not cell.isdigit())):
                if written.proves:
                    return False
                is_open |= written.with_point != written.with_comma
        return is_open

    @cached_property
    def header(self) -> list[str]:
        """The names as they were written, without the empty columns that a trailing delimiter makes."""
        names, columns = list(self._layout.names or self._names), self.table.columns
        while not (self._layout.names and names[-1]) and _is_empty(columns[len(names) - 1]) and names[1:]:
            names.pop()
        return names

    def batches(self) -> Iterator[list[Row]]:
        """Every row below the header. A blank line is one only where it stands for a missing value."""
        first = (self._layout.header_line + 1) if self._layout.header_line else self._layout.body.first_line
        blanks: list[Row] = []
        for batch in self._sheet_rows(first) if self.used.encoding is None else self._text_rows():
            rows = []
            for row in batch:
                if row.line < first:
                    continue
                if len(row.cells) > 1 or not row.is_empty:
                    rows += [*blanks, row]
                    blanks = []
                elif len(self._names) == 1:
                    blanks.append(row)
            yield rows

    def _sheet_rows(self, first: int) -> Iterator[Sequence[Row]]:
        body = replace(self._layout.body, first_line=first, width=len(self._grid.head[0].cells))
        for block in self._grid.blocks(body, {}):
            rows = map(Row, block.lines.tolist(), map(list, zip(*block.columns, strict=True)))
            yield sorted([*rows, *(Row(line, [""] * body.width) for line in block.misfits.empty)])

    def _text_rows(self) -> Iterator[Sequence[Row]]:
        stream, line, unfinished = io.BytesIO(self._text), 1, ""
        while piece := stream.read(PIECE_BYTES) + stream.readline():
            text, rows = unfinished + plain_text(piece), list[Row]()
            try:
                rows.extend(split_rows(text, self.used.delimiter or COMMA, line))
                line, unfinished = line + text.count("\n"), ""
            except OpenQuote as quote:
                line, unfinished = quote.line, text.split("\n", quote.line - line)[-1]
            yield rows


def _holds_text(column: Column, row: int) -> bool:
    return row in column.strays or (column.kind == "category" and bool(column.text(row)))


def _is_empty(column: Column) -> bool:
    return not column.strays and bool(np.isnan(column.values).all())


def _dialect(path: Path, options: ReadOptions, training: ReadOptions) -> ReadOptions:
    used = read_table(path, options).reading.used
    # A legacy code page is only ever a guess, and the training file's was right for these names.
    is_guess = not options.encoding and used.encoding and guess_warnings(used.encoding)
    if (
        is_guess
        and training.encoding not in (None, used.encoding)
        and guess_warnings(training.encoding or "")
    ):
        with suppress(UserError):
            return read_table(path, replace(options, encoding=training.encoding)).reading.used
    return used


def _taught_mark(training: Table) -> str | None:
    """The training file's decimal mark, unless it is a point only because nothing said otherwise."""
    used = training.reading.used
    if used.decimal != POINT or used.delimiter == COMMA:
        return used.decimal
    numbers = (column.values[:10_000] for column in training.columns if column.kind == "number")
    return POINT if used.encoding and any((values > np.floor(values)).any() for values in numbers) else None
