"""Reads a file of rows to predict as the model's table was read, and notes the line that each came from."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from core.analysis.prediction_fields import needed_columns
from core.data.assess import with_findings
from core.data.read.columns import ColumnReader
from core.data.read.decoding import is_code_page
from core.data.read.delimited import TextGrid
from core.data.read.grid import Passes
from core.data.read.names import default_names, unique_names
from core.data.read.non_data_rows import find_non_data_rows, find_second_table
from core.data.read.reader import open_table
from core.errors import UserError
from core.formatting import listed
from core.table import Column, Indices, ReadOptions, Table
from core.training.problem import Problem
from core.words import Message, Wording, quote, tr

NAMED_TWICE = Wording(
    "predicted.named_twice", "More than one column is named “{name}”, and the first was used."
)


class NewRows:
    """Unlike `read_table`, this keeps every column, and only marks the rows that are not data."""

    def __init__(self, path: Path, options: ReadOptions, problem: Problem) -> None:
        self._problem, self._needed, taught = problem, needed_columns(problem), problem.table.reading.used
        encoding = options.encoding or _taught_code_page(path, options, taught.encoding)
        day_first = taught.day_first if options.day_first is None else options.day_first
        with open_table(path, replace(options, encoding=encoding, day_first=day_first)) as file:
            self.grid, self.layout = file.grid, file.layout
            # This is the file in UTF-8, unless it is a workbook.
            self.text = file.grid.data if isinstance(file.grid, TextGrid) else None
            self._names = unique_names(file.layout.names or self._names_by_position(file.sample))[0]
            reader = ColumnReader(self._names, {}, file.options, problem.table)
            passes = Passes(file.grid, file.layout.body)
            columns, self.lines = reader.read(file.sample, passes.run), passes.lines
        if not len(self.lines):
            raise file.no_rows()
        self.used = replace(file.options, decimal=reader.decimal_mark())
        aside = frozenset(() if options.all_rows else _non_data_rows(columns, file.header, self.lines))
        self.table = Table(path.name, tuple(columns), aside)
        self._refuse_missing_columns()
        self._guesses = file.guesses(options)

    def _refuse_missing_columns(self) -> None:
        table, target = self.table, self._problem.target.name
        if not (missing := [quote(name) for name in self._needed if not table.find(name)]):
            return
        advice = tr("Its columns are {names}.", names=listed(table.names, 20))
        if len(missing) == 1 and table.find(target):
            advice = tr(
                "If you want to predict the missing column, make it the target. The model now predicts "
                "“{target}”.",
                target=target,
            )
        headline = tr(
            "{file} has no column named {names}, which the model needs.",
            file=table.name,
            names=listed(missing, 20),
        )
        raise UserError(headline, advice)

    @property
    def notes(self) -> list[Message]:
        """These say what was guessed or doubted in reading the columns that the model uses."""
        written, notes = Counter(self.layout.names or ()), list(self._guesses)
        columns = {name: self.table.column(name) for name in self._needed}
        notes += [NAMED_TWICE(name=name) for name, column in columns.items() if written[column.name] > 1]
        for column in (column for column in columns.values() if column.kind != "category"):
            strays = {row: text for row, text in column.strays.items() if row not in self.table.excluded}
            notes += with_findings(column.described(strays=strays), self.lines).findings
        return notes

    @cached_property
    def header(self) -> list[str]:
        """These are the names as written, without the empty columns that a trailing delimiter makes."""
        names, columns = list(self.layout.names or self._names), self.table.columns
        while not (self.layout.names and names[-1]) and _is_empty(columns[len(names) - 1]) and names[1:]:
            names.pop()
        return names

    def position(self, name: str) -> int:
        written = replace(self.table, columns=self.table.columns[: len(self.header)])
        return written.columns.index(written.column(name))

    def _names_by_position(self, sample: Sequence[Sequence[str]]) -> list[str]:
        """Without a header, columns stand as in a training file that had none, or as the one feature."""
        names, trained = default_names(sample), self._problem.table
        filled = [index for index, cells in enumerate(sample) if any(map(str.strip, cells))]
        orders = [self._needed]
        if trained.reading.used.header_row == 0:
            own = [column.name for column in trained.columns if not column.formula]
            orders += [[name for name in own if name != self._problem.target.name], own]
        elif len(filled) > 1:
            return names
        order = next((order for order in reversed(orders) if len(order) == len(filled)), [])
        given = dict(zip(filled, order, strict=False))
        return [given.get(index, name) for index, name in enumerate(names)]


def _non_data_rows(columns: Sequence[Column], header: Sequence[str], lines: Indices) -> list[int]:
    # A row of numbers alone may add up by chance, so it is predicted like any other.
    suspects = find_non_data_rows(columns, header, lines).left_out
    rows = [row for row in suspects if any(_holds_text(column, row) for column in columns)]
    second = find_second_table(columns, header, lines)
    return rows if second is None else [*rows, *range(second, len(lines))]


def _holds_text(column: Column, row: int) -> bool:
    return row in column.strays or (column.kind == "category" and bool(column.text(row)))


def _is_empty(column: Column) -> bool:
    return not column.strays and bool(np.isnan(column.values).all())


def _taught_code_page(path: Path, options: ReadOptions, taught: str | None) -> str | None:
    """Returns the training file's code page if it can read this file, since it was right for these names."""
    if not is_code_page(taught):
        return None
    with suppress(UserError), open_table(path, options) as file:
        if is_code_page(file.options.encoding):
            with open_table(path, replace(options, encoding=taught)):
                return taught
    return None
