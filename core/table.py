"""A table as the rest of the app sees it: typed columns, and a record of how they were read."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from core import formatting
from core.errors import UserError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Kind = Literal["number", "date", "category"]


def label_key(text: str) -> str:
    """What is left of a label or a name once case, outer spaces and Unicode form are ignored."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    # A number, days since 1970, or an index into `levels`. NaN is missing; nothing is infinite.
    values: Floats
    # A category's labels, in sorted order.
    levels: tuple[str, ...] = ()
    # Why this is no default feature, to follow its name in a sentence: "is the same in every row".
    unfit: str = ""
    # Row → text of the cells that are not of this kind. Their values are missing.
    strays: Mapping[int, str] = field(default_factory=dict)
    # Warnings that matter only to a model that uses this column.
    notes: tuple[str, ...] = ()

    @cached_property
    def has_missing(self) -> bool:
        return bool(np.isnan(self.values.min(initial=0.0)))

    def text(self, row: int) -> str:
        """The cell as text that reads back as the same value."""
        value = self.values[row]
        if np.isnan(value):
            return self.strays.get(row, "")
        if self.kind == "category":
            return self.levels[int(value)]
        return formatting.date(value) if self.kind == "date" else formatting.exact(value)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means "work it out"."""

    encoding: str | None = None
    delimiter: str | None = None  # " " stands for runs of spaces
    decimal: str | None = None
    header_row: int | None = None  # counted from 1; 0 means no header
    sheet: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    day_first: bool | None = None  # for the likes of 01/02/2024, in a column that does not settle it


@dataclass(frozen=True)
class Reading:
    """What the reader found, and what it left out."""

    used: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    # Every line and column of the file that is not in the table, with the reason.
    left_out: tuple[str, ...] = ()
    # Guesses and omissions that every user of the table should hear about.
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    # Rows that the user has set aside. They stay in the table and out of every model.
    excluded: frozenset[int] = frozenset()
    reading: Reading = field(default_factory=Reading)
    # Plain text on what the data is, what its columns mean, and its source and licence.
    about: str = ""

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loosely = {label_key(column.name): column for column in reversed(self.columns)}
        return loosely | {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """The column of exactly this name, else the first that differs only in case or spacing."""
        return self._by_name.get(name) or self._by_name.get(label_key(name))

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        raise UserError(
            f"There is no column named “{name}” in {self.name}.",
            f"Its columns are {formatting.listed(self.names, 20)}.",
        )
