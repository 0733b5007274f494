"""Columns of dates, each with its day or its month first throughout."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from core import formatting
from core.data import messages
from core.data.values.cells import is_missing, shortened
from core.data.values.dates import LATEST_YEAR, is_serial_date, scan_date, short_year
from core.progress import paced
from core.table import Column, Floats, Indices, Notation
from core.words import Message, Wording

_ALL_SHORT = re.compile(r"\d\d([-/.])\d\d?\1\d\d?\b")
_JUDGED_ROWS = 200
_JUDGED_YEARS = 5000


class DateTexts:
    """A column read both ways, from its different texts and each row's position among them."""

    def __init__(self, name: str, texts: list[str], positions: Indices) -> None:
        self._name, self._texts, self._positions = name, texts, positions
        self._years = _short_years(texts)
        # Rare years may lie on either side of those that were seen.
        latest = (self._years[0] + self._years[-1] + 100) // 2 if self._years else LATEST_YEAR
        scanned = chain.from_iterable(scan_date(text, latest) or (np.nan, np.nan) for text in paced(texts))
        both = np.fromiter(scanned, float, 2 * len(texts)).reshape(-1, 2)
        self._by_day, self._by_month = both[positions, 0], both[positions, 1]
        no_day, no_month = np.isnan(self._by_day), np.isnan(self._by_month)
        self._for_day, self._for_month = int(np.sum(no_month & ~no_day)), int(np.sum(no_day & ~no_month))
        self._doubtful = np.flatnonzero(np.abs(self._by_day - self._by_month) > 0)

    @property
    def proven(self) -> bool | None:
        """Whether the day is first, if some dates show it and none contradicts them."""
        return None if bool(self._for_day) == bool(self._for_month) else bool(self._for_day)

    @property
    def is_open(self) -> bool:
        return self.proven is None and bool(len(self._doubtful) or self._for_day)

    def guess(self) -> bool:
        if self._for_day != self._for_month:
            return self._for_day > self._for_month
        return "/" not in self._text(self._example(self._by_day)) or _roughness(self._by_day) <= _roughness(
            self._by_month
        )

    def column(self, day_first: bool, is_guess: bool) -> Column:
        values = self._by_day if day_first else self._by_month
        findings = list(self._doubts_on_years(values))
        if len(values) and is_serial_date(self._text(first := int(np.argmin(np.isnan(values))))):
            findings.append(self._with_example(messages.SERIAL_DATES, values, first))
        if is_guess:
            guess = messages.GUESSED_DAY_FIRST if day_first else messages.GUESSED_MONTH_FIRST
            findings.append(self._with_example(guess, values, self._example(values)))
        unread = paced(np.flatnonzero(np.isnan(values)).tolist())
        strays = {row: text for row in unread if not is_missing(text := self._text(row))}
        shows_order = len(self._doubtful) or self._for_day or self._for_month
        notation = Notation(day_first=day_first if shows_order else None)
        return Column(self._name, "date", values, strays=strays, findings=tuple(findings), notation=notation)

    def _example(self, values: Floats) -> int:
        return int(self._doubtful[0] if len(self._doubtful) else np.argmin(np.isnan(values)))

    def _text(self, row: int) -> str:
        return self._texts[self._positions[row]].strip()

    def _with_example(self, wording: Wording, values: Floats, row: int) -> Message:
        return wording(name=self._name, text=shortened(self._text(row)), date=formatting.date(values[row]))

    def _doubts_on_years(self, values: Floats) -> Iterator[Message]:
        """24/03/19, 24/03/20, 24/03/21 may be three days and not three years."""
        if not self._years:
            return
        rows = np.flatnonzero(~np.isnan(values))[:_JUDGED_ROWS].tolist()
        turned = [_ALL_SHORT.match(text) and scan_date(f"20{text}") for text in map(self._text, rows)]
        days = np.array([both[0] for both in turned if both])
        if len(days) == len(rows) and _roughness(days) < _roughness(values[rows]):
            yield self._with_example(messages.YEAR_LAST, values, rows[0])
        if self._years[0] < 1970:
            yield messages.CENTURY(name=self._name, first=str(self._years[0]), last=str(self._years[-1]))


def _short_years(texts: list[str]) -> list[int]:
    """The years that are written with two digits, in the centuries that keep them closest together."""
    found = set(map(short_year, paced(texts[:: 1 + len(texts) // _JUDGED_YEARS])))
    if not (years := sorted(year for year in found if year is not None)):
        return []
    last, _ = max(zip(years, [*years[1:], years[0] + 100], strict=True), key=lambda gap: gap[1] - gap[0])
    last = LATEST_YEAR - (LATEST_YEAR - last) % 100
    return sorted(last - (last - year) % 100 for year in years)


def date_columns(dates: Sequence[DateTexts], day_first: bool | None) -> tuple[list[Column], bool | None]:
    """Each column's order is its own proof, then `day_first`, then the other columns' proof, then a guess.

    Also the order of the whole file, which is None if it shows none or its columns differ.
    """
    proofs = {texts.proven for texts in dates} - {None}
    shared = day_first if day_first is not None or len(proofs) != 1 else next(iter(proofs))
    guess = next((texts.guess() for texts in dates if texts.is_open), None)
    fallback = guess if shared is None else shared
    columns = [
        texts.column(
            bool(fallback if texts.proven is None else texts.proven), texts.is_open and shared is None
        )
        for texts in dates
    ]
    orders = proofs | ({fallback} if guess is not None else set())
    return columns, next(iter(orders)) if len(orders) == 1 else day_first


def _roughness(days: Floats) -> float:
    """Rows are usually in order of date, and the wrong reading makes them leap about."""
    return float(np.sum(np.diff(days[~np.isnan(days)]) ** 2))
