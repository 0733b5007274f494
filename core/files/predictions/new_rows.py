"""Reads a file of rows to predict as the model's table was read, and notes the line that each came from."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from core.analysis.prediction_fields import needed_columns
from core.data.read.columns import ColumnReader
from core.data.read.decoding import count_lines, guess_warnings
from core.data.read.delimited import TextGrid
from core.data.read.grid import Grid, Passes, block_of
from core.data.read.layout import find_layout
from core.data.read.names import default_names, unique_names
from core.data.read.non_data_rows import find_non_data_rows, find_second_table
from core.data.read.reader import read_table
from core.errors import UserError
from core.formatting import listed
from core.table import Column, Indices, ReadOptions, Table
from core.training.problem import Problem
from core.words import Message, Wording, quote, tr

NAMED_TWICE = Wording(
    "predicted.named_twice", "More than one column is named “{name}”, and the first was used."
)


class NewRows:
    def __init__(self, path: Path, options: ReadOptions, problem: Problem) -> None:
        self._problem, self._file_name, self._needed = problem, path.name, needed_columns(problem)
        if options.day_first is None:
            options = replace(options, day_first=problem.table.reading.used.day_first)
        ordinary = _read_as_usual(path, options, problem.table)
        self.used = replace(ordinary.reading.used, day_first=options.day_first)
        self.grid = self._open(path)
        # The file in UTF-8, unless it is a workbook.
        self.text = self.grid.data if isinstance(self.grid, TextGrid) else None
        self.layout = find_layout(self.grid, self.used)
        self._sample = block_of(self.grid.head, self.layout.body).columns
        self._names = unique_names(self.layout.names or self._names_by_position())[0]
        self._header = Table("", tuple(Column(name, "number", np.empty(0)) for name in self._names))
        if missing := [quote(name) for name in self._needed if not self._header.find(name)]:
            raise UserError(
                tr(
                    "{file} has no column named {names}, which the model needs.",
                    file=path.name,
                    names=listed(missing, 20),
                ),
                tr(
                    "If that is what you want to predict, make it the target. The model predicts “{target}”.",
                    target=problem.target.name,
                )
                if len(missing) == 1 and self._header.find(problem.target.name)
                else self._its_columns(),
            )
        self.table, self.lines = self._reused(ordinary) or self._read(options.decimal)
        self._is_encoding_guessed = not options.encoding

    @property
    def notes(self) -> list[Message]:
        """These say what was guessed or doubted in reading the columns that the model uses."""
        encoding, written = self.used.encoding, Counter(self.layout.names or ())
        columns = {name: self.table.column(name) for name in self._needed}
        return [
            *(guess_warnings(encoding) if encoding and self._is_encoding_guessed else ()),
            *(NAMED_TWICE(name=name) for name, column in columns.items() if written[column.name] > 1),
            *(finding for c in columns.values() if c.kind != "category" for finding in c.findings),
        ]

    @cached_property
    def header(self) -> list[str]:
        """These are the names as written, without the empty columns that a trailing delimiter makes."""
        names, columns = list(self.layout.names or self._names), self.table.columns
        while not (self.layout.names and names[-1]) and _is_empty(columns[len(names) - 1]) and names[1:]:
            names.pop()
        return names

    def position(self, name: str) -> int:
        found = self._header.find(name)
        if found is None or (position := self._names.index(found.name)) >= len(self.header):
            raise UserError(
                tr("{file} has no column named “{name}”.", file=self._file_name, name=name),
                self._its_columns(),
            )
        return position

    def _its_columns(self) -> str:
        return tr("Its columns are {names}.", names=listed(self._names, 20))

    def _open(self, path: Path) -> Grid:
        if self.used.encoding is None:
            from core.data.read.workbook import SheetGrid

            return SheetGrid(path.read_bytes(), path.name, self.used.sheet)
        return TextGrid(path.read_bytes(), path.name, self.used.encoding, self.used.delimiter)

    def _names_by_position(self) -> list[str]:
        """Without a header, columns stand as in a training file that had none, or as the one feature."""
        names, trained = default_names(self._sample), self._problem.table
        filled = [index for index, cells in enumerate(self._sample) if any(map(str.strip, cells))]
        orders = [self._needed]
        if trained.reading.used.header_row == 0:
            own = [column.name for column in trained.columns if not column.formula]
            orders += [[name for name in own if name != self._problem.target.name], own]
        elif len(filled) > 1:
            return names
        order = next((order for order in reversed(orders) if len(order) == len(filled)), [])
        given = dict(zip(filled, order, strict=False))
        return [given.get(index, name) for index, name in enumerate(names)]

    def _reused(self, table: Table) -> tuple[Table, Indices] | None:
        """A tidy file needs no second reading: each line is a row."""
        if self.text is None or table.reading.omissions or list(table.names) != self._names:
            return None
        lines = np.arange(self.layout.body.first_line, count_lines(self.text) + 1)
        return (table, lines) if len(lines) == table.rows else None

    def _read(self, decimal: str | None) -> tuple[Table, Indices]:
        """Unlike `read_table`, this keeps every column, and only marks the rows that are not data."""
        known = (self._problem.table.find(name) for name in self._names)
        like = {position: column for position, column in enumerate(known) if column}
        reader = ColumnReader(self._names, {}, replace(self.used, decimal=decimal), like)
        passes = Passes(self.grid, self.layout.body)
        columns = reader.read(self._sample, passes.run)
        self.used = replace(self.used, decimal=reader.decimal_mark())
        header, lines = self.layout.names or [""] * len(columns), np.concatenate(passes.lines)
        if self.used.all_rows:
            return Table(self._file_name, tuple(columns)), lines
        # A row of numbers alone may add up by chance, so it is predicted like any other.
        suspects = find_non_data_rows(columns, header, lines).left_out
        non_data_rows = [row for row in suspects if any(_holds_text(column, row) for column in columns)]
        if (second := find_second_table(columns, header, lines)) is not None:
            non_data_rows += range(second, len(lines))
        return Table(self._file_name, tuple(columns), excluded=frozenset(non_data_rows)), lines


def _holds_text(column: Column, row: int) -> bool:
    return row in column.strays or (column.kind == "category" and bool(column.text(row)))


def _is_empty(column: Column) -> bool:
    return not column.strays and bool(np.isnan(column.values).all())


def _read_as_usual(path: Path, options: ReadOptions, training: Table) -> Table:
    table = read_table(path, options, like=training)
    found, taught = table.reading.used.encoding, training.reading.used.encoding
    # A legacy code page is only ever a guess, and the training file's was right for these names.
    are_legacy = all(encoding and guess_warnings(encoding) for encoding in (found, taught))
    if are_legacy and found != taught and not options.encoding:
        with suppress(UserError):
            return read_table(path, replace(options, encoding=taught), like=training)
    return table
