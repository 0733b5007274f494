"""Defines a table as the rest of the app sees it: typed columns, and a record of how they were read."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core import formatting
from core.errors import UserError
from core.words import Message, tr

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Kind = Literal["number", "date", "category"]
Form = Literal["plain", "year", "m:ss", "h:mm:ss", "feet"]
# Only a "feature" is one by default. Any column can be chosen.
Role = Literal["feature", "empty", "constant", "id", "code", "free_text", "many_labels", "mostly_empty"]

_YES = frozenset({"yes", "y", "true", "да", "истина", "是", "对", "sí", "si", "verdadero", "ja", "oui"})
_NO = frozenset({"no", "n", "false", "нет", "ложь", "否", "不是", "falso", "nein", "non"})
_MAX_INITIALS = 4
_GENOTYPE = re.compile(r"(?:([a-zа-я])\1){1,4}")


def label_key(text: str) -> str:
    """Returns what is left of a label or a name once case, outer spaces and Unicode form are ignored."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def yes_or_no(label: str) -> bool | None:
    key = label_key(label)
    return True if key in _YES else False if key in _NO else None


def word_key(label: str) -> str:
    """Works like `label_key`, but takes 3.0 for 3, and keeps the case of a genotype such as Tt or AaBb."""
    key = label_key(label)
    if _GENOTYPE.fullmatch(key):
        return unicodedata.normalize("NFKC", label).strip()
    return key[:-2] if key.endswith(".0") and key[:-2].isdigit() else key


def match_labels(labels: Iterable[str], levels: Sequence[str]) -> list[int | None]:
    """Finds each label among the levels: as it is written, or else loosely if only one level fits."""
    labels = list(labels)
    exact = {level: place for place, level in enumerate(levels)}
    places = [exact.get(unicodedata.normalize("NFC", label).strip()) for label in labels]

    def initial(text: str) -> str | None:
        return label_key(text)[:1] if text in exact or len(text.strip()) == 1 else None

    likenesses: list[Callable[[str], object]] = [word_key]
    # Y is yes only among answers. Beside X and Z it is a letter.
    if len(levels) <= 3 and {True, False} <= set(map(yes_or_no, levels)):
        likenesses.append(yes_or_no)
    if 1 < len(levels) <= _MAX_INITIALS and min(map(len, levels)) > 2:  # M is Male
        likenesses.append(initial)
    for likeness in likenesses:
        if None not in places:
            break
        alike: dict[object, int | None] = {}
        for place, key in enumerate(map(likeness, levels)):
            alike[key] = None if key in alike or key is None else place
        pairs = zip(labels, places, strict=True)
        places = [alike.get(likeness(label)) if place is None else place for label, place in pairs]
    return places


@dataclass(frozen=True)
class Notation:
    """Says how a column's values were written, so that they can be shown and typed the same way."""

    # A time counts in minutes, so 7:42 is 7.7. Feet and inches count in inches.
    form: Form = "plain"
    # Blank if nothing in the file showed its decimal mark.
    decimal: str = ""
    currency: str = ""
    # What follows the number: "kg", "%", "/mo" or "/10".
    unit: str = ""
    day_first: bool | None = None
    # For times on both sides of midnight, the value from which the later ones count on: 24 makes 1:00 25.
    midnight: float = 0.0

    @property
    def has_unit(self) -> bool:
        return bool(self.currency or self.unit)

    @property
    def is_in_parts(self) -> bool:
        """This is true of times, and of feet and inches."""
        return self.form not in ("plain", "year")


@dataclass(frozen=True, eq=False)
class Column:
    """Holds one column's values, with how they were written and what the reader noticed in them."""

    name: str
    kind: Kind
    # A number, days since 1970, or an index into `levels`. NaN is missing; nothing is infinite.
    values: Floats
    # A category's labels, in sorted order.
    levels: tuple[str, ...] = ()
    # A "stray" is a cell that is not of this kind. This has their texts by row. Their values are missing.
    strays: Mapping[int, str] = field(default_factory=dict)
    role: Role = "feature"
    # Why it has that role.
    reason: Message | None = None
    # Guesses and doubts that matter only to a model that uses this column.
    findings: tuple[Message, ...] = ()
    notation: Notation = Notation()
    # What its values are worked out from, if they are.
    formula: str = ""
    # Row → text from before a change of kind, where the value does not give it back: 007, $5.
    written: Mapping[int, str] = field(default_factory=dict)

    @property
    def is_feature(self) -> bool:
        return self.role == "feature"

    @cached_property
    def _least(self) -> float:
        return float(self.values.min(initial=np.inf))

    @property
    def has_missing(self) -> bool:
        return math.isnan(self._least)

    @cached_property
    def filled(self) -> int:
        """Counts the rows that have a value."""
        return len(self.values) - (int(np.count_nonzero(np.isnan(self.values))) if self.has_missing else 0)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """Returns the least and the greatest value. With no values, the first is the greater."""
        if not self.has_missing:
            return self._least, float(self.values.max(initial=-np.inf))
        low, high = np.fmin.reduce(self.values, initial=np.inf), np.fmax.reduce(self.values, initial=-np.inf)
        return float(low), float(high)

    def known(self) -> Floats:
        """Returns its values without the missing ones."""
        return self.values[~np.isnan(self.values)] if self.has_missing else self.values

    def by_level(self, each: ArrayLike, blank: float = math.nan) -> Floats:
        """Returns a number for each row of a category, given one for each level."""
        return np.append(np.asarray(each, float), blank)[np.nan_to_num(self.values, nan=-1).astype(np.intp)]

    def described(self, **changes: Any) -> "Column":
        """Replaces any field but the values, and keeps what has been worked out from those."""
        column = replace(self, **changes)
        vars(column).update(vars(self) | changes)
        return column

    def text(self, row: int) -> str:
        """Returns the cell as text that reads back as the same value. It is the same in every region."""
        value = self.values[row]
        if np.isnan(value):
            return self.strays.get(row, "")
        if self.kind == "category":
            return self.levels[int(value)]
        return formatting.date(value) if self.kind == "date" else formatting.exact(value)


@dataclass(frozen=True)
class ReadOptions:
    """Says how to read a file. The reader works out whatever is None."""

    encoding: str | None = None
    delimiter: str | None = None  # " " stands for runs of spaces
    decimal: str | None = None
    header_row: int | None = None  # counted from 1; 0 means no header
    sheet: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    day_first: bool | None = None  # for the likes of 01/02/2024, in a column that does not settle it
    all_rows: bool = False  # every line below the names is data, even a total or a note


@dataclass(frozen=True)
class Reading:
    """Records what the reader found, and what it left out."""

    used: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()
    # Every line and column of the file that is not in the table, with the reason.
    omissions: tuple[Message, ...] = ()
    # Guesses and omissions that every user of the table should hear about.
    findings: tuple[Message, ...] = ()
    # The options as the user gave them, before anything was worked out.
    given: ReadOptions = field(default_factory=ReadOptions)
    # How many lines below the names hold something, and are not rows of the table.
    rows_left_out: int = 0


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    # Rows that the user has set aside. They stay in the table and out of every model.
    excluded: frozenset[int] = frozenset()
    reading: Reading = field(default_factory=Reading)
    # Plain text on what the data is, what its columns mean, and its source and licence.
    about: str = ""
    # Rows that were added from a second file to test on, and that file's name.
    test_rows: frozenset[int] = frozenset()
    test_name: str = ""

    @property
    def rows(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loosely = {label_key(column.name): column for column in reversed(self.columns)}
        return loosely | {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        """Returns the column of exactly this name, or else the first that differs only in case or spacing."""
        return self._by_name.get(name) or self._by_name.get(label_key(name))

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        raise UserError(
            tr("There is no column named “{name}” in {table}.", name=name, table=self.name),
            tr("Its columns are {names}.", names=formatting.listed(self.names, 20)),
        )
