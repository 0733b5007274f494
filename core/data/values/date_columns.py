"""Makes columns of dates, each with its day or its month first throughout."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from core import formatting
from core.data import messages
from core.data.values.cells import is_missing, shortened
from core.data.values.dates import LATEST_YEAR, is_quarter, is_serial_date, scan_date, short_year
from core.progress import paced
from core.table import Column, Floats, Indices, Notation
from core.words import Message, Wording

_ALL_SHORT = re.compile(r"\d\d([-/.])\d\d?\1\d\d?\b")
_SAMPLE_SIZE = 200
# Dates in no order are swapped back only if chance would give their pattern less often than this.
_MAX_CHANCE = 1e-4
_YEARS_SAMPLED = 5000


class DateTexts:
    """Reads a column in both orders, from its different texts and each row's position among them."""

    def __init__(self, name: str, texts: list[str], positions: Indices) -> None:
        self._name, self._texts, self._positions = name, texts, positions
        self._years = _short_years(texts)
        # Rare years may lie on either side of those that were seen.
        latest = (self._years[0] + self._years[-1] + 100) // 2 if self._years else LATEST_YEAR
        scanned = chain.from_iterable(scan_date(text, latest) or (np.nan, np.nan) for text in paced(texts))
        both = np.fromiter(scanned, float, 2 * len(texts)).reshape(-1, 2)
        self._by_day, self._by_month = both[positions, 0], both[positions, 1]
        no_day, no_month = np.isnan(self._by_day), np.isnan(self._by_month)
        self._day_first_proofs, self._month_first_proofs = (
            int(np.sum(no_month & ~no_day)),
            int(np.sum(no_day & ~no_month)),
        )
        self._ambiguous = np.flatnonzero(np.abs(self._by_day - self._by_month) > 0)

    @property
    def proven(self) -> bool | None:
        """Tells whether the day is first, if some dates show it and none contradicts them."""
        return (
            None
            if bool(self._day_first_proofs) == bool(self._month_first_proofs)
            else bool(self._day_first_proofs)
        )

    @property
    def is_ambiguous(self) -> bool:
        return self.proven is None and bool(len(self._ambiguous) or self._day_first_proofs)

    def guess(self) -> bool:
        """Guesses whether the day is first, from the proofs and then from the order of the rows."""
        if self._day_first_proofs != self._month_first_proofs:
            return self._day_first_proofs > self._month_first_proofs
        return "/" not in self._text(self._example(self._by_day)) or _roughness(self._by_day) <= _roughness(
            self._by_month
        )

    def column(self, day_first: bool, is_guess: bool) -> Column:
        values = self._by_day if day_first else self._by_month
        findings = list(self._year_findings(values))
        values, swaps = self._without_swaps(values)
        findings += swaps
        if len(values) and is_serial_date(self._text(first := int(np.argmin(np.isnan(values))))):
            findings.append(self._with_example(messages.SERIAL_DATES, values, first))
        elif len(values) and is_quarter(self._text(first)):
            findings.append(self._with_example(messages.QUARTERS, values, first))
        if is_guess:
            guess = messages.GUESSED_DAY_FIRST if day_first else messages.GUESSED_MONTH_FIRST
            findings.append(self._with_example(guess, values, self._example(values)))
        unread = paced(np.flatnonzero(np.isnan(values)).tolist())
        strays = {row: text for row in unread if not is_missing(text := self._text(row))}
        shows_order = len(self._ambiguous) or self._day_first_proofs or self._month_first_proofs
        notation = Notation(day_first=day_first if shows_order else None)
        return Column(self._name, "date", values, strays=strays, findings=tuple(findings), notation=notation)

    def _without_swaps(self, values: Floats) -> tuple[Floats, list[Message]]:
        """Finds the dates that a spreadsheet set to the other date order has misread.

        It stores 02/10/2022 with its day and month swapped, and leaves 13/01/2022 as text because it cannot
        read it. So every stored date has a day up to 12, and every other one a day above 12.
        """
        is_stored = self._by_day == self._by_month
        rows = np.flatnonzero(is_stored)
        if len(self._ambiguous) or len(rows) < 2 or _swapped(values[rows[:_SAMPLE_SIZE]]) is None:
            return values, []
        if (swapped := _swapped(values[rows])) is None or len(changed := rows[swapped != values[rows]]) < 2:
            return values, []
        mended = values.copy()
        mended[rows] = swapped
        texts = self._day_first_proofs + self._month_first_proofs
        # About 4 days in 10 are the 12th or earlier. Monthly dates share one day, which counts once.
        chance = 0.4 ** len(np.unique(values[rows].astype("M8[D]") - _months(values[rows]))) * 0.6**texts
        before, after = _roughness(values), _roughness(mended)
        if texts and self.proven is not None and (after < before / 4 or chance < _MAX_CHANCE):
            return mended, [self._with_example(messages.SWAPPED_BACK, mended, int(changed[0]))]
        if after < before / 4 and chance < 0.03:
            return values, [self._with_example(messages.MAYBE_SWAPPED, mended, int(changed[0]))]
        return values, []

    def _example(self, values: Floats) -> int:
        return int(self._ambiguous[0] if len(self._ambiguous) else np.argmin(np.isnan(values)))

    def _text(self, row: int) -> str:
        return self._texts[self._positions[row]].strip()

    def _with_example(self, wording: Wording, values: Floats, row: int) -> Message:
        return wording(name=self._name, text=shortened(self._text(row)), date=formatting.date(values[row]))

    def _year_findings(self, values: Floats) -> Iterator[Message]:
        """Says how two-digit years were read. 24/03/19 and 24/03/20 may be two days, and not two years."""
        if not self._years:
            return
        rows = np.flatnonzero(~np.isnan(values))[:_SAMPLE_SIZE].tolist()
        turned = [_ALL_SHORT.match(text) and scan_date(f"20{text}") for text in map(self._text, rows)]
        days = np.array([both[0] for both in turned if both])
        if len(days) == len(rows) and _roughness(days) < _roughness(values[rows]):
            yield self._with_example(messages.YEAR_LAST, values, rows[0])
        if self._years[0] < 1970:
            yield messages.CENTURY(name=self._name, first=str(self._years[0]), last=str(self._years[-1]))


def _months(days: Floats) -> np.ndarray:
    return np.floor(days).astype("M8[D]").astype("M8[M]")


def _swapped(days: Floats) -> Floats | None:
    """Exchanges the day and the month of each date, or returns None if some day is above 12."""
    months = _months(days)
    days_into_month = days - months.astype("M8[D]").astype(float)
    if days_into_month.max() >= 12:
        return None
    months_into_year = months.astype(int) % 12
    new_months = months - months_into_year + days_into_month.astype(int)
    return new_months.astype("M8[D]").astype(float) + months_into_year + days_into_month % 1


def _short_years(texts: list[str]) -> list[int]:
    """Puts the years that have two digits in the centuries that keep them closest together."""
    found = set(map(short_year, paced(texts[:: 1 + len(texts) // _YEARS_SAMPLED])))
    if not (years := sorted(year for year in found if year is not None)):
        return []
    last, _ = max(zip(years, [*years[1:], years[0] + 100], strict=True), key=lambda gap: gap[1] - gap[0])
    last = LATEST_YEAR - (LATEST_YEAR - last) % 100
    return sorted(last - (last - year) % 100 for year in years)


def date_columns(dates: Sequence[DateTexts], day_first: bool | None) -> tuple[list[Column], bool | None]:
    """Returns the columns, and the file's date order, which is None if it shows none or its columns differ.

    A column's order comes from its own proof, then `day_first`, then the other columns, then a guess.
    """
    proofs = {texts.proven for texts in dates} - {None}
    shared = day_first if day_first is not None or len(proofs) != 1 else next(iter(proofs))
    guess = next((texts.guess() for texts in dates if texts.is_ambiguous), None)
    fallback = guess if shared is None else shared
    columns = [
        texts.column(
            bool(fallback if texts.proven is None else texts.proven), texts.is_ambiguous and shared is None
        )
        for texts in dates
    ]
    orders = proofs | ({fallback} if guess is not None else set())
    return columns, next(iter(orders)) if len(orders) == 1 else day_first


def _roughness(days: Floats) -> float:
    """Measures how far the dates leap from row to row. A wrong reading makes sorted dates leap about."""
    return float(np.sum(np.diff(days[~np.isnan(days)]) ** 2))
