"""Gathers one column, block by block, either as numbers or as text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.data.values.cells import Cells, Numbers, is_absence, is_missing, is_padded_code
from core.data.values.numbers import BARE, COMMA, OTHER_MARK, POINT, Dress, Written
from core.data.values.shapes import alike
from core.data.values.spelling import Spelling, Use, accepted, best_spelling, scaled
from core.data.values.units import LETTER_POWERS, is_known_unit
from core.table import Floats, Indices

_FEW_LABELS = 12
_MANY_VALUES = 6
_JUDGED_VALUES = 20_000
_LIKE_A_TICKET = re.compile(r"[A-Z][A-Z./\d -]*\d{3}")


class NumberCollector:
    """Reads cells in one spelling, and tallies the evidence on whether that was the right one."""

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.strays: dict[int, str] = {}
        self.proofs: Counter[str] = Counter()
        self.uses: dict[Dress, Use] = {}
        # Cells such as 1,200 that either mark can read: how many, one of them, and how many end in 0.
        self.doubtful = self.doubtful_round = 0
        self.example = ""
        self.has_unseen_marks = self.has_na = self._shows_grouping = self._has_padded_codes = False
        self._buffer, self._rows = np.empty(0), 0

    def add(self, cells: Cells) -> None:
        expected = 0
        if isinstance(cells, Numbers):
            values, expected = self._plain(cells), cells.expected_rows
            if rows := list(cells.others):
                values[rows] = self._read(list(cells.others.values()), rows)
        else:
            values = self._read(cells, range(len(cells)))
        if (end := self._rows + len(values)) > len(self._buffer):
            larger = np.empty(expected if expected >= end else end + self._rows // 2)
            larger[: self._rows] = self._buffer[: self._rows]
            self._buffer = larger
        self._buffer[self._rows : end], self._rows = values, end

    def _plain(self, cells: Numbers) -> Floats:
        finite = np.isfinite(cells.values)
        if count := int(np.count_nonzero(finite)):
            self._count(BARE, "", count, [])
            self.has_unseen_marks |= cells.may_have_marks
        return (
            np.asarray(cells.values, float)
            if count == len(finite)
            else np.where(finite, cells.values, np.nan)
        )

    def _read(self, cells: Sequence[str], rows: Sequence[int]) -> Floats:
        read = np.full(len(cells), np.nan)
        for places, written, values in alike(cells, self.spelling.mark):
            text = cells[places[0]]
            if written is None:
                factor: float | None = 1 if is_missing(text) else None
                self.has_na |= text.strip() == "NA"
            else:
                self._count(written.dress, text, len(places), values)
                self._weigh_mark(written, text, values)
                factor = self.spelling.factor(written.dress)
            if factor is None:
                self.strays |= {self._rows + rows[place]: cells[place].strip() for place in places}
            else:
                read[places] = values if factor == 1 else [scaled(value, factor) for value in values]
        return np.where(np.isinf(read), np.nan, read)

    def _count(self, dress: Dress, example: str, count: int, values: list[float]) -> None:
        use = self.uses.get(dress) or self.uses.setdefault(dress, Use(example.strip()))
        use.count += count
        use.total += sum(values)
        self._has_padded_codes |= is_padded_code(example)

    def _weigh_mark(self, written: Written, example: str, values: list[float]) -> None:
        if written.proves:
            self.proofs[written.proves] += len(values)
            self._shows_grouping |= OTHER_MARK[written.proves] in example
        elif written.with_point != written.with_comma:
            # As thousands, whichever mark they were read with.
            whole = max(abs(written.with_point), abs(written.with_comma)) / abs(values[0])
            self.doubtful += len(values)
            self.doubtful_round += sum(round(value * whole, 0) % 10 == 0 for value in values)
            self.example = self.example or example.strip()

    def values(self) -> Floats:
        if len(self._buffer) > 1.2 * self._rows:
            self._buffer = self._buffer[: self._rows].copy()
        return self._buffer[: self._rows]

    @property
    def count(self) -> int:
        """Of the cells that are numbers in any spelling."""
        return sum(use.count for use in self.uses.values())

    @property
    def proven_mark(self) -> str | None:
        mark = max((POINT, COMMA), key=self.proofs.__getitem__)
        # One 1,5 typed among many like 2.375 is a slip, and must not turn them into thousands.
        is_slip = OTHER_MARK[mark] in self.example and self.doubtful > 5 * self.proofs[mark]
        return mark if self.proofs and (self._shows_grouping or not is_slip) else None

    @property
    def is_money(self) -> bool:
        """Written out in full, unlike $1.250M."""
        return any(dress.currency for dress in self.uses) and not any(dress.is_short for dress in self.uses)

    @cached_property
    def best_spelling(self) -> Spelling:
        if self.uses.keys() <= {BARE}:
            return Spelling(self.spelling.mark)
        return best_spelling(self.uses, self._spread(), self.spelling.mark)

    def reads_as(self, other: Spelling) -> bool:
        """Whether that spelling would have given the same numbers, its decimal mark aside."""
        return all(self.spelling.factor(dress) == other.factor(dress) for dress in self.uses)

    def _spread(self) -> Floats:
        """Its values, or those of evenly spread rows if there are many."""
        values = self.values()[:: 1 + self._rows // _JUDGED_VALUES]
        return values[~np.isnan(values)]

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self._spread())

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether reading it as numbers loses next to nothing."""
        numbers = accepted(self.spelling, self.uses)
        if self._has_padded_codes or self._are_names(numbers):
            return False
        if not (self.strays and numbers):
            return not self.strays
        strays, distinct = Counter(self.strays.values()), len(self.distinct)
        filled, lost = (
            numbers + len(self.strays),
            Counter({t: n for t, n in strays.items() if not is_absence(t)}),
        )
        coded = {text: count for text, count in lost.items() if any(map(str.isdigit, text))}
        if len(self.strays) > numbers:  # "absent" may be written more often than a mark
            return not coded and len(strays) <= 2 and distinct >= _MANY_VALUES
        # A few values that all repeat are labels if one of them is no number: 1, 2 and 3+, or 2, 4 and more.
        are_whole = not np.any(self.distinct % 1)
        if distinct + len(lost) <= min(_FEW_LABELS, filled / 3) and (
            are_whole or coded or self.spelling.unit
        ):
            is_name = self.spelling.unit and not is_known_unit(self.spelling.unit)  # 5k beside marathon
            is_common = max(lost.values(), default=0) >= (1 if is_name else max(3, filled / 20))
            return not is_common and max(coded.values(), default=0) < max(2, filled / 200)
        tickets = sum(bool(_LIKE_A_TICKET.fullmatch(text)) for text in coded)
        if tickets >= max(2, distinct / 100) and are_whole and self.distinct[-1] >= 1000:
            return False
        return len(lost) <= 3 or lost.total() <= filled / 4

    def _are_names(self, numbers: int) -> bool:
        """Such as 1Fam and 4WD: a few values that are joined to a word that is no unit."""
        named = {
            dress.word.lower(): use.count
            for dress, use in self.uses.items()
            if dress.is_glued and not dress.currency and self.spelling.factor(dress) is not None
            if self.spelling.multiples or not is_known_unit(dress.word)
        }
        if 2 * sum(named.values()) <= numbers:  # 1, 2 and 3p are names too, if all of them repeat
            return sum(named.values()) > 2 and len(self.distinct) <= min(_MANY_VALUES, numbers / 3)
        if not (self.spelling.unit or self.spelling.multiples):  # seats such as 12a and 30f
            return True
        if named.keys() <= LETTER_POWERS.keys():  # 5k and 800m are races
            return len(named) > 1 and len(self.distinct) <= min(_MANY_VALUES, numbers / 2)
        return len(self.distinct) <= min(_FEW_LABELS, max(2, numbers / 2))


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
