"""Gathers a column of numbers block by block, and chooses its decimal mark."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from core import formatting
from core.data import messages
from core.data.values.cells import Cells, Numbers, Texts, is_absence, is_missing, is_padded_code, shortened
from core.data.values.dates import LATEST_YEAR, decimal_behind
from core.data.values.number_formats import NumberFormat, Tally, accepted, best_format, scaled
from core.data.values.numbers import (
    BARE,
    COMMA,
    OTHER_MARK,
    POINT,
    Affixes,
    ParsedNumber,
    scan_in_groups,
    scan_number,
)
from core.data.values.units import LETTER_POWERS, is_known_unit
from core.progress import checkpoint
from core.table import Floats, ReadOptions
from core.words import Message

_FEW_LABELS = 12
_MANY_VALUES = 6
_SAMPLE_SIZE = 20_000
_SIZE_SAMPLE = 50
_BATCH_CELLS = 20_000
# 1st, 2nd and 3rd alone are the names of classes.
_MIN_ORDINALS = 4
# A spreadsheet can turn no more different decimals than this into dates.
_MAX_DAMAGED = 1500
_WORDS_FOR_NONE = ("none", "nil", "无")  # not shown
_LIKE_A_TICKET = re.compile(r"[A-Z][A-Z./\d -]*\d{3}")


class NumberCollector:
    """Reads cells in one format, and tallies the evidence on whether that was the right one."""

    def __init__(self, number_format: NumberFormat) -> None:
        self.format = number_format
        self.strays: dict[int, str] = {}
        self.proofs: Counter[str] = Counter()
        self.tallies: dict[Affixes, Tally] = {}
        # Either mark can read a cell such as 1,200. These count such cells and those that end in 0.
        self.ambiguous = self.ambiguous_round = 0
        self.example = ""
        # Numbers that were read in bulk may have had marks whose spelling was never looked at.
        self.has_unseen_marks = False
        self.has_na = self._shows_grouping = self._has_padded_codes = False
        # This is a missing cell that says "none", which may have been meant as zero.
        self._none = ""
        self._parts: list[Floats] = []
        self._rows = 0

    def add(self, cells: Cells) -> None:
        if isinstance(cells, Numbers):
            self._add_plain(cells)
        elif isinstance(cells, Texts):
            texts = np.array(cells.texts, object)[cells.positions]
            self._add_values(self._read_in_batches(texts.tolist(), range(len(texts))))
        else:
            self._add_values(self._read_in_batches(cells, range(len(cells))))

    def _add_values(self, values: Floats) -> None:
        self._parts.append(values)
        self._rows += len(values)

    def _add_plain(self, cells: Numbers) -> None:
        values, rows = cells.values, list(cells.others)
        others = self._read_in_batches(list(cells.others.values()), rows)
        finite = np.isfinite(values)
        finite[rows] = False
        if (count := int(np.count_nonzero(finite))) + len(rows) < len(values):
            values[~finite] = np.nan
        if count:
            # A few values give their size well enough, and a long clean column is not passed over again.
            spread = slice(None, None, 1 + len(values) // _SIZE_SAMPLE)
            some = values[spread][finite[spread]].tolist() or [float(values[finite.argmax()])]
            self._count(BARE, formatting.exact(some[0]), count, some)
            self.has_unseen_marks |= cells.may_have_marks
        values[rows] = others
        self._add_values(values)

    def _read_in_batches(self, cells: Sequence[str], rows: Sequence[int]) -> Floats:
        """Reads the cells of these rows, a few milliseconds' worth at a time."""
        values = np.empty(len(cells))
        for start in range(0, len(cells), _BATCH_CELLS):
            checkpoint()
            batch = slice(start, start + _BATCH_CELLS)
            values[batch] = self._read(cells[batch], rows[batch])
        return values

    def _read(self, cells: Sequence[str], rows: Sequence[int]) -> Floats:
        read = np.full(len(cells), np.nan)
        for places, parsed, values in scan_in_groups(cells, self.format.mark):
            text = cells[places[0]]
            if parsed is None:
                factor: float | None = 1 if is_missing(text) else None
                self.has_na |= text.strip() == "NA"
                if text.strip().lower() in _WORDS_FOR_NONE:
                    self._none = text.strip()
            else:
                self._count(parsed.affixes, text, len(places), values)
                self._weigh_mark(parsed, text, values)
                factor = self.format.factor(parsed.affixes)
            if factor is None:
                self.strays |= {self._rows + rows[place]: cells[place].strip() for place in places}
            else:
                read[places] = values if factor == 1 else [scaled(value, factor) for value in values]
        return np.where(np.isinf(read), np.nan, read)

    def _count(self, affixes: Affixes, example: str, count: int, values: list[float]) -> None:
        tally = self.tallies.get(affixes) or self.tallies.setdefault(affixes, Tally(example.strip()))
        weight = count / max(1, len(values))
        tally.count += count
        tally.total += weight * sum(values)
        tally.absolute_total += weight * sum(map(abs, values))
        self._has_padded_codes |= is_padded_code(example)

    def _weigh_mark(self, parsed: ParsedNumber, example: str, values: list[float]) -> None:
        """Counts cells that are written alike as proof of a decimal mark, or as ambiguous."""
        if parsed.proves:
            self.proofs[parsed.proves] += len(values)
            self._shows_grouping |= OTHER_MARK[parsed.proves] in example
        elif parsed.with_point != parsed.with_comma:
            # As thousands, whichever mark they were read with.
            whole = max(abs(parsed.with_point), abs(parsed.with_comma)) / abs(values[0])
            self.ambiguous += len(values)
            self.ambiguous_round += sum(round(value * whole, 0) % 10 == 0 for value in values)
            self.example = self.example or example.strip()

    def values(self) -> Floats:
        if len(self._parts) != 1:
            self._parts = [np.concatenate([np.empty(0), *self._parts])]
        return self._parts[0]

    @property
    def count(self) -> int:
        """Counts the cells that are numbers in any format."""
        return sum(tally.count for tally in self.tallies.values())

    @property
    def proven_mark(self) -> str | None:
        mark = max((POINT, COMMA), key=self.proofs.__getitem__)
        # One 1,5 typed among many like 2.375 is a typo, and must not turn them into thousands.
        is_typo = OTHER_MARK[mark] in self.example and self.ambiguous > 5 * self.proofs[mark]
        return mark if self.proofs and (self._shows_grouping or not is_typo) else None

    @property
    def is_money(self) -> bool:
        """Tells whether the cells are money that is written out in full, unlike $1.250M."""
        return any(affixes.currency for affixes in self.tallies) and not any(
            affixes.has_multiple for affixes in self.tallies
        )

    @cached_property
    def best_format(self) -> NumberFormat:
        if self.tallies.keys() <= {BARE}:
            return NumberFormat(self.format.mark)
        return best_format(self.tallies, self._sample(), self.format.mark)

    def reads_as(self, other: NumberFormat) -> bool:
        """Tells whether that format would have given the same numbers, its decimal mark aside."""
        return all(self.format.factor(affixes) == other.factor(affixes) for affixes in self.tallies)

    def _sample(self, size: int = _SAMPLE_SIZE) -> Floats:
        """Returns its values, or those of evenly spread rows if there are many."""
        values = self.values()[:: 1 + self._rows // size]
        return values[~np.isnan(values)]

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self._sample())

    @cached_property
    def looks_like_months(self) -> bool:
        """Tells whether the numbers are all like 03.2021. Under 2% of numbers with four decimals look so."""

        def are_months(values: Floats) -> bool:
            if not np.all((values > 1) & (values < 13)):
                return False
            years = np.round(values * 1e4, 3) % 1e4
            return bool(np.all((years >= 1950) & (years <= LATEST_YEAR) & (years % 1 == 0)))

        # A few values rule out nearly every column, without a pass over it.
        if not (are_months(self._sample(_SIZE_SAMPLE)) and are_months(self.distinct)):
            return False
        return len(self.distinct) > 3 and len(np.unique(self.distinct // 1)) > 2

    @property
    def word_for_zero(self) -> str:
        """Returns the "none" of a column that has no 0 and nothing below it, if there is one."""
        return self._none if self._none and self.count and np.all(self._sample() > 0) else ""

    @cached_property
    def decimals_behind_dates(self) -> dict[str, float]:
        """Maps each stray that a spreadsheet made of a decimal, as 12-May of 12.5, to that decimal.

        It is NaN where the column has two decimal places, since 12.5 and 12.05 give the same date.
        """
        texts = set(self.strays.values())
        if not texts or len(texts) > _MAX_DAMAGED or len(self.distinct) < 2:
            return {}
        has_decimals = self.proofs or np.any(self.distinct % 1)
        if np.abs(self.distinct).min() >= 100 or not (has_decimals or len(self.distinct) > 3):
            return {}
        parts = {text: found for text in texts if (found := decimal_behind(text))}
        # The dates that were made of decimals all lie in the year in which that happened.
        years = Counter(year for day, _, year in parts.values() if year and day > 1)
        if len(years) > 1:
            return {}
        has_one_place = has_decimals and np.allclose((self.distinct % 1 * 10).round(), self.distinct % 1 * 10)
        decimals = {}
        for text, (whole, part, year) in parts.items():
            if year and whole == 1 and year not in years:  # 5.75 became the first of May 1975
                whole, part = part, year % 100
            is_certain = has_one_place if part < 10 else has_decimals
            decimals[text] = float(f"{whole}.{part}") if is_certain else np.nan
        if len(decimals) == 1 and not self.distinct[0] <= min(decimals.values()) <= self.distinct[-1]:
            return {}  # one date among numbers of another size is just a date
        return decimals

    @cached_property
    def holds_numbers(self) -> bool:
        """Tells whether reading it as numbers loses next to nothing."""
        numbers = accepted(self.format, self.tallies)
        if self._has_padded_codes or self._are_names(numbers):
            return False
        if not (self.strays and numbers):
            return not self.strays
        strays = Counter(text for text in self.strays.values() if text not in self.decimals_behind_dates)
        filled, distinct = numbers + len(self.strays), len(self.distinct)
        lost = Counter({text: count for text, count in strays.items() if not is_absence(text)})
        coded = {text: count for text, count in lost.items() if any(map(str.isdigit, text))}
        if 2 * strays.total() > filled:  # "absent" may be written more often than a mark
            return not coded and len(strays) <= 2 and distinct >= _MANY_VALUES
        # A few values that all repeat are labels if one of them is no number: 1, 2 and 3+, or 2, 4 and more.
        are_whole = not np.any(self.distinct % 1)
        if distinct + len(lost) <= min(_FEW_LABELS, filled / 3) and (are_whole or coded or self.format.unit):
            is_name = self.format.unit and not is_known_unit(self.format.unit)  # 5k beside marathon
            is_common = max(lost.values(), default=0) >= (1 if is_name else max(3, filled / 20))
            return not is_common and max(coded.values(), default=0) < max(2, filled / 200)
        tickets = sum(bool(_LIKE_A_TICKET.fullmatch(text)) for text in coded)
        if tickets >= max(2, distinct / 100) and are_whole and self.distinct[-1] >= 1000:
            return False
        return len(lost) <= 3 or lost.total() <= filled / 4

    def _are_names(self, numbers: int) -> bool:
        """Tells whether the cells are a few names that start with a digit, such as 1Fam, 4WD or 2nd."""
        ordinals = sum(tally.count for affixes, tally in self.tallies.items() if affixes.is_ordinal)
        if 2 * ordinals > numbers:
            # A few stay labels beside Ground or Crew, so that no row is lost.
            has_words = not all(map(is_absence, self.strays.values()))
            return len(self.distinct) < (_FEW_LABELS if has_words else _MIN_ORDINALS)
        named = {
            affixes.word.lower(): tally.count
            for affixes, tally in self.tallies.items()
            if affixes.is_attached and not affixes.currency and self.format.factor(affixes) is not None
            if self.format.multiples or not is_known_unit(affixes.word)
        }
        if 2 * sum(named.values()) <= numbers:  # 1, 2 and 3p are names too, if all of them repeat
            return sum(named.values()) > 2 and len(self.distinct) <= min(_MANY_VALUES, numbers / 3)
        if not (self.format.unit or self.format.multiples):  # seats such as 12a and 30f
            return True
        if named.keys() <= LETTER_POWERS.keys():  # 5k and 800m are races
            return len(named) > 1 and len(self.distinct) <= min(_MANY_VALUES, numbers / 2)
        return len(self.distinct) <= min(_FEW_LABELS, max(2, numbers / 2))


class DecimalMarks:
    """Chooses each column's decimal mark: from its own proof, then the other columns', then custom."""

    def __init__(self, columns: Iterable[NumberCollector], options: ReadOptions) -> None:
        self._options = options
        self._proven = Counter(mark for column in columns if (mark := column.proven_mark))

    def of(self, column: NumberCollector) -> str:
        return self.shown(column) or POINT

    def shown(self, column: NumberCollector) -> str:
        """Returns the column's mark, or a blank if nothing in the file has one."""
        if settled := self._options.decimal or column.proven_mark:
            return settled
        if self._proven:
            return max((POINT, COMMA), key=self._proven.__getitem__)
        return self._customary(column) if column.ambiguous else ""

    def _customary(self, column: NumberCollector) -> str:
        """Guesses the mark of cells such as 1,200 from the delimiter, and from whether they are money."""
        seen = COMMA if COMMA in column.example else POINT
        is_round = 2 * column.ambiguous_round > column.ambiguous
        if self._options.delimiter == COMMA:  # 120.000 € is a house, and 1.659 € a litre of petrol
            return OTHER_MARK[seen] if column.is_money and is_round else POINT
        if self._options.delimiter == ";":
            has_short_ones = column.ambiguous + column.proofs.total() < column.count
            if column.is_money and has_short_ones:  # 1,200 beside 950
                return OTHER_MARK[seen]
            return COMMA if seen == COMMA or column.is_money or is_round or has_short_ones else POINT
        return OTHER_MARK[seen] if column.is_money else POINT

    def is_sure(self, column: NumberCollector) -> bool:
        """Tells whether the choice is no guess, and would stand whatever the unseen cells hold."""
        if self._options.decimal or (column.proven_mark and len(column.proofs) == 1):
            return True
        return not column.proofs and (len(self._proven) == 1 or self._is_plain_csv(column))

    def _is_plain_csv(self, column: NumberCollector) -> bool:
        is_odd = COMMA in column.example or (column.ambiguous and column.is_money)
        return not self._proven and self._options.delimiter == COMMA and not is_odd

    def findings(self, name: str, column: NumberCollector) -> Iterator[Message]:
        if not self.is_sure(column) and (parsed := scan_number(column.example)):
            mark = self.of(column)
            wording = messages.GUESSED_POINT if mark == POINT else messages.GUESSED_COMMA
            # With no mark between thousands, which would make the value look just like the text.
            value = parsed.value(mark)
            yield wording(
                name=name, text=shortened(column.example), value=value if value % 1 else f"{value:.0f}"
            )
