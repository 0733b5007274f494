"""A file of rows to predict, read as the model's kinds of values, with the line that each row came from."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import cast

import numpy as np

from core.data.read.columns import ColumnReader
from core.data.read.decoding import as_utf8, count_lines, guess_warnings
from core.data.read.delimited import TextGrid
from core.data.read.grid import Grid, Passes, block_of
from core.data.read.layout import find_layout
from core.data.read.names import default_names, unique_names
from core.data.read.non_data_rows import find_asides, find_second_table
from core.data.read.reader import read_table
from core.data.values.numbers import COMMA, POINT, scan_number
from core.data.values.textual import paced
from core.engine.problem import Problem
from core.errors import UserError
from core.formatting import listed
from core.table import Column, Indices, Kind, ReadOptions, Table


class NewRows:
    def __init__(self, path: Path, options: ReadOptions, problem: Problem) -> None:
        self._problem, training = problem, problem.table.reading.used
        if options.day_first is None:
            options = replace(options, day_first=training.day_first)
        ordinary = _read_as_usual(path, options, training)
        self.used = replace(ordinary.reading.used, day_first=options.day_first)
        # The file in UTF-8, unless it is a workbook.
        self.text = None if self.used.encoding is None else as_utf8(path.read_bytes(), self.used.encoding)
        self.grid = self._open(path)
        self.layout = find_layout(self.grid.head, self.used.header_row)
        self._sample = block_of(self.grid.head, self.layout.body).columns
        self._names = unique_names(self.layout.names or self._names_by_position())[0]
        self.notes = [] if options.encoding or not self.used.encoding else guess_warnings(self.used.encoding)

        self.table, self.lines = self._reused(ordinary) or self._read(path.name, options.decimal)
        taught = _taught_mark(problem.table)
        if taught and not options.decimal and taught != self.used.decimal and self._leaves_mark_open():
            self.table, self.lines = self._read(path.name, taught)
        features = [feature.name for feature in problem.recipe.features]
        if missing := [f"“{name}”" for name in features if not self.table.find(name)]:
            raise UserError(
                f"{path.name} has no column named {listed(missing, 20)}, which the model needs.",
                f"Its columns are {listed(self._names, 20)}.",
            )
        written = Counter(self.layout.names or ())
        twice = (name for name in features if written[self.table.column(name).name] > 1)
        self.notes += [f"More than one column is named “{name}”, and the first was used." for name in twice]

    def _open(self, path: Path) -> Grid:
        if self.text is None:
            from core.data.read.workbook import SheetGrid

            return SheetGrid(path.read_bytes(), path.name, self.used.sheet)
        return TextGrid(self.text, path.name, "utf-8", self.used.delimiter)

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

    @cached_property
    def _kinds(self) -> dict[int, Kind]:
        """What training had, by position in this file."""
        wanted = (self._problem.target.name, *(self._problem.spec.features or ()))
        places = {self.position(name): self._problem.table.column(name).kind for name in wanted}
        return {position: kind for position, kind in places.items() if position is not None}

    def _reused(self, table: Table) -> tuple[Table, Indices] | None:
        """A tidy file needs no second reading: each line is a row, and the kinds are the model's."""
        if self.text is None or table.reading.left_out or list(table.names) != self._names:
            return None
        lines = np.arange(self.layout.body.first_line, count_lines(self.text) + 1)
        has_kinds = all(table.columns[position].kind == kind for position, kind in self._kinds.items())
        return (table, lines) if has_kinds and len(lines) == table.rows else None

    def _read(self, name: str, decimal: str | None) -> tuple[Table, Indices]:
        """Unlike `read_table`, this keeps every column, and only marks the rows that are not data."""
        reader = ColumnReader(self._names, self._kinds, replace(self.used, decimal=decimal))
        passes = Passes(self.grid, self.layout.body)
        columns = reader.read(self._sample, passes.run)
        self.used = replace(self.used, decimal=reader.decimal_mark())
        header, lines = self.layout.names or [""] * len(columns), np.concatenate(passes.lines)
        # A row of numbers alone may add up by chance, so it is predicted like any other.
        asides = [row for row in find_asides(columns, header) if any(_holds_text(c, row) for c in columns)]
        if (second := find_second_table(columns, header, lines)) is not None:
            asides += range(second, len(lines))
        return Table(name, tuple(columns), excluded=frozenset(asides)), lines

    def position(self, name: str) -> int | None:
        found = self._header.find(name)
        return None if found is None else self._names.index(found.name)

    @cached_property
    def _header(self) -> Table:
        return Table("", tuple(Column(name, "number", np.empty(0)) for name in self._names))

    def _leaves_mark_open(self) -> bool:
        """Whether the file has numbers such as 1.200, and nothing that shows how to read them."""
        if self.used.delimiter == COMMA and len(self._names) > 1 and self.used.decimal == POINT:
            return False  # plain CSV
        numbers = [index for index, column in enumerate(self.table.columns) if column.kind == "number"]
        is_open = False
        for block in self.grid.blocks(self.layout.body, {}):
            cells = (cell.strip() for index in numbers for cell in cast(Sequence[str], block.columns[index]))
            for written in filter(None, (scan_number(cell) for cell in paced(cells) if not cell.isdigit())):
                if written.proves:
                    return False
                is_open |= written.with_point != written.with_comma
        return is_open

    @cached_property
    def header(self) -> list[str]:
        """The names as they were written, without the empty columns that a trailing delimiter makes."""
        names, columns = list(self.layout.names or self._names), self.table.columns
        while not (self.layout.names and names[-1]) and _is_empty(columns[len(names) - 1]) and names[1:]:
            names.pop()
        return names


def _holds_text(column: Column, row: int) -> bool:
    return row in column.strays or (column.kind == "category" and bool(column.text(row)))


def _is_empty(column: Column) -> bool:
    return not column.strays and bool(np.isnan(column.values).all())


def _read_as_usual(path: Path, options: ReadOptions, training: ReadOptions) -> Table:
    table = read_table(path, options)
    found, taught = table.reading.used.encoding, training.encoding
    # A legacy code page is only ever a guess, and the training file's was right for these names.
    are_legacy = all(encoding and guess_warnings(encoding) for encoding in (found, taught))
    if are_legacy and found != taught and not options.encoding:
        with suppress(UserError):
            return read_table(path, replace(options, encoding=taught))
    return table


def _taught_mark(training: Table) -> str | None:
    """The training file's decimal mark, unless it is a point only because nothing said otherwise."""
    used = training.reading.used
    if used.decimal != POINT or used.delimiter == COMMA:
        return used.decimal
    numbers = (column.values[:10_000] for column in training.columns if column.kind == "number")
    return POINT if used.encoding and any((values > np.floor(values)).any() for values in numbers) else None
