"""Columns of dates, each with its day or its month first throughout."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from core import formatting
from core.data.values.cells import is_missing, quoted
from core.data.values.dates import scan_date
from core.data.values.textual import paced
from core.table import Column, Floats, Indices

_ALL_SHORT = re.compile(r"\d\d([-/.])\d\d?\1\d\d?\b")
_JUDGED_ROWS = 200


class DateTexts:
    """A column read both ways, from its different texts and each row's position among them."""

    def __init__(self, name: str, texts: list[str], positions: Indices) -> None:
        self._name, self._texts, self._positions = name, texts, positions
        scanned = chain.from_iterable(scan_date(text) or (np.nan, np.nan) for text in paced(texts))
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
        return "/" not in self._text(self._example) or _roughness(self._by_day) <= _roughness(self._by_month)

    def column(self, day_first: bool, is_guess: bool) -> Column:
        values = self._by_day if day_first else self._by_month
        notes = self._year_notes(values)
        if is_guess:
            notes += (
                f"The dates in “{self._name}” could have the day or the month first. They were read with "
                f"the {'day' if day_first else 'month'} first{self._meaning(values, self._example)}. "
                "If that is wrong, set the date order.",
            )
        unread = paced(np.flatnonzero(np.isnan(values)).tolist())
        strays = {row: text for row in unread if not is_missing(text := self._text(row))}
        return Column(self._name, "date", values, strays=strays, notes=notes)

    @property
    def _example(self) -> int:
        return int(self._doubtful[0]) if len(self._doubtful) else 0

    def _text(self, row: int) -> str:
        return self._texts[self._positions[row]].strip()

    def _meaning(self, values: Floats, row: int) -> str:
        return (
            ""
            if np.isnan(values[row])
            else f", so {quoted(self._text(row))} is {formatting.date(values[row])}"
        )

    def _year_notes(self, values: Floats) -> tuple[str, ...]:
        """24/03/19, 24/03/20, 24/03/21 may be three days and not three years."""
        rows = np.flatnonzero(~np.isnan(values))[:_JUDGED_ROWS].tolist()
        turned = [_ALL_SHORT.match(text) and scan_date(f"20{text}") for text in map(self._text, rows)]
        days = np.array([both[0] for both in turned if both])
        if len(days) < len(rows) or _roughness(days) >= _roughness(values[rows]):
            return ()
        return (
            f"The dates in “{self._name}” could start with the year. They were read with the year last"
            f"{self._meaning(values, rows[0])}. If that is wrong, write the years with four digits.",
        )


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
