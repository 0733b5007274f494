"""Gathers one column, block by block, either as numbers or as text."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.data.read.grid import Cells, Numbers
from core.data.values.cells import Stored, is_missing
from core.data.values.numbers import (
    COMMA,
    OTHER_MARK,
    POINT,
    is_currency,
    read_doubtful,
    read_plain,
    scan_number,
)
from core.table import Floats, Indices

_FEW_LABELS = 12
_MANY_VALUES = 6


@dataclass(frozen=True)
class Spelling:
    """How a column writes its numbers."""

    mark: str = POINT
    unit: str = ""
    # Whether its plain numbers may be read in bulk, which leaves their spelling unseen.
    in_bulk: bool = False


class NumberCollector:
    """Reads cells in one spelling, and tallies the evidence on whether that was the right one."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.strays: dict[int, str] = {}
        self.proofs: Counter[str] = Counter()
        self.units: Counter[str] = Counter()
        # Cells such as 1,200 that either mark can read: how many, one of them, and how many end in 0.
        self.doubtful = self.doubtful_round = 0
        self.example = ""
        self.has_unseen_marks = self._shows_grouping = False
        self._room, self._rows = np.empty(0), 0

    def add(self, cells: Cells) -> None:
        expected = 0
        if isinstance(cells, Numbers):
            expected = cells.expected_rows
            finite = np.isfinite(cells.values)
            count = int(np.count_nonzero(finite))
            self.units[""] += count
            self.has_unseen_marks |= count > 0 and cells.may_have_marks
            values = cells.values if count == len(finite) else np.where(finite, cells.values, np.nan)
            if rows := list(cells.others):
                values[rows] = self._read(list(cells.others.values()), rows)
        else:
            values = self._read(cells, range(len(cells)))
        if (end := self._rows + len(values)) > len(self._room):
            room = np.empty(expected if expected >= end else end + self._rows // 2)
            room[: self._rows] = self._room[: self._rows]
            self._room = room
        self._room[self._rows : end], self._rows = values, end

    def _read(self, cells: Sequence[str], rows: Sequence[int]) -> Floats:
        mark, units = self.spelling.mark, ("", self.spelling.unit)
        counts, strays = Counter(cells), set()
        values = self._read_quickly(counts)
        for text in [text for text in counts if text not in values]:
            count = counts[text]
            values[text] = math.nan
            if not (written := scan_number(text)):
                if not is_missing(text):
                    strays.add(text)
                continue
            if math.isinf(value := written.value(mark)):
                continue
            unit = written.unit and _singular(written.unit)
            self.units[unit] += count
            if written.proves:
                self.proofs[written.proves] += count
                self._shows_grouping |= OTHER_MARK[written.proves] in text
            elif written.with_point != written.with_comma:
                self.doubtful += count
                self.doubtful_round += count * (
                    max(abs(written.with_point), abs(written.with_comma)) % 10 == 0
                )
                self.example = self.example or text.strip()
            if unit in units:
                values[text] = value
            else:
                strays.add(text)
        if strays:
            self.strays |= {
                self._rows + row: text.strip()
                for row, text in zip(rows, cells, strict=True)
                if text in strays
            }
        return np.fromiter(map(values.__getitem__, cells), float, len(cells))

    def _read_quickly(self, counts: Counter[str]) -> dict[str, float]:
        """The usual cells, with the same tallies that scanning each would give."""
        mark = self.spelling.mark
        values: dict[str, float] = {text: float(text) for text in counts if isinstance(text, Stored)}
        written = [text for text in counts if text not in values]
        plain = read_plain(written, mark)
        doubtful = read_doubtful([text for text in written if text not in plain], mark)
        self.proofs += Counter({mark: sum(counts[text] for text in plain if mark in text)})
        self.doubtful += sum(map(counts.__getitem__, doubtful))
        self.doubtful_round += sum(counts[text] for text in doubtful if text[-1] == "0")
        self.example = self.example or next(iter(doubtful), "")
        values |= plain | doubtful
        self.units[""] += sum(map(counts.__getitem__, values))
        return values

    def values(self) -> Floats:
        if len(self._room) > 1.2 * self._rows:
            self._room = self._room[: self._rows].copy()
        return self._room[: self._rows]

    @property
    def proven_mark(self) -> str | None:
        mark = max((POINT, COMMA), key=self.proofs.__getitem__)
        # One 1,5 typed among many like 2.375 is a slip, and must not turn them into thousands.
        is_slip = OTHER_MARK[mark] in self.example and self.doubtful > 5 * self.proofs[mark]
        return mark if self.proofs and (self._shows_grouping or not is_slip) else None

    @property
    def usual_unit(self) -> str:
        """A rare unit is not the column's: 500 g among bare kilograms has to be a stray."""
        unit = max(sorted(self.units.keys() - {""}), key=self.units.__getitem__, default="")
        return unit if is_currency(unit) or self.units[unit] >= self.units[""] else ""

    def holds_numbers(self) -> bool:
        accepted = sum(self.units[unit] for unit in {"", self.spelling.unit})
        numbers = sum(self.units[unit] for unit in {"", self.usual_unit})
        strays = len(self.strays) + accepted - numbers
        # Classes or rooms, such as 7A and 7B.
        if any(min(self.units[a], self.units[b]) > self.units[""] for a, b in ("AB", "ab")):
            return False
        if strays < max(3, numbers / 10):
            return strays <= numbers
        values, words = self.values(), set(self.strays.values())
        distinct = len(np.unique(values[~np.isnan(values)]))
        is_coded = all(any(map(str.isdigit, text)) for text in words)
        if strays > numbers:  # "absent" may be written more often than a mark
            return not is_coded and len(words) <= 2 and distinct >= _MANY_VALUES
        # A few labels that all repeat, such as 1, 2 and 3+, are categories.
        return not (is_coded and distinct + len(words) <= min(_FEW_LABELS, (numbers + strays) / 3))


def _singular(unit: str) -> str:
    is_symbol = len(unit) < 3 or (unit[0] in "mM" and unit[1].isupper() and not unit.isupper())  # mWh, MWh
    return unit if is_currency(unit) or is_symbol else unit.lower().rstrip(".").removesuffix("s")


class TextCollector:
    """Keeps each different text once, and its position in `texts` for each row."""

    def __init__(self) -> None:
        self._positions: dict[str, int] = {}
        self._parts: list[Indices] = [np.empty(0, np.intp)]

    def add(self, cells: Cells) -> None:
        assert not isinstance(cells, Numbers)
        positions = self._positions
        for text in dict.fromkeys(cells):
            positions.setdefault(text, len(positions))
        self._parts.append(np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells)))

    def gathered(self) -> tuple[list[str], Indices]:
        self._parts = [np.concatenate(self._parts)]
        return list(self._positions), self._parts[0]
