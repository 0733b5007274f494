"""Rows that sum up the others: known by their names, by their numbers, or by both."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from core import formatting
from core.table import Column, Floats, label_key

TOTAL = re.compile(
    r"(?:(?:grand|gran|sub|overall|column)[- ]?)?(?:totals?|totale?s?|totaal|sum|summe|suma|somme|gesamt"
    r"|insgesamt|razem|celkem|(?:общий )?итого?|всего|сумма|合计|总计|小计|总和|合計|総計|總計|합계|총계)"
    r"(?: general)?(?: ?\(.*\))? ?[:=]?"
)
_MEAN = (
    r"mean|average|avg"
    r"|mittelwert|durchschnitt|moyenne|promedio|media|средн(?:ее|ий|яя)|平?均[值分数]?|평균"
)
_EXTREME = r"m[ií]n(?:imum|imo)?|m[aá]x(?:imum|imo)?|lowest|highest|(?:мин|макс)(?:имум)?|最[大小高低][值分]?"
STATISTIC = re.compile(
    rf"(?:{_MEAN}|{_EXTREME}|median|mode|range|count|n|variance|var|se|sem|iqr|q[13]|s\.?d|std|stdev"
    r"|(?:standard|std?\.?) (?:dev(?:iation)?|err(?:or)?)|среднее (?:значение|арифметическое)|медиана|мода"
    r"|дисперсия|ско|количество|(?:ст\.?|стандартное) ?откл(?:онение)?|mediana|moda|varianza|recuento"
    r"|desviación(?: estándar| típica)?|中位数|众数|标准差|方差|人数)\.?(?: ?\(.*\))? ?[:=]?"
)
FULL_MARKS = re.compile(
    r"(?:(?:points|marks|pts) (?:possible|available)|(?:possible|full|total|available) (?:points|marks|score)"
    r"|max(?:imum|\.)? (?:points?|marks?|score|possible)(?: possible)?|(?:marks? )?out of|possible"
    r"|макс(?:\.|имальный) балл|满分|puntos posibles|(?:puntuación|nota) máxima)(?: ?\(.*\))? ?:?"
)
MEAN = re.compile(_MEAN)
# Nothing that is measured is called so.
GROUP_MEAN = re.compile(  # not shown
    r"(?:class|group|overall|team|course|column) (?:mean|average|avg|median)\.?:?|средний балл|среднее по .*"
    r"|(?:promedio|media) (?:general|del? .*)|(?:班级?|全班|总)平均[值分]?"
)
_IS_EXTREME = re.compile(rf"(?:{_EXTREME})\.?:?")

Statistic = Callable[[Floats], Any]
_OTHERS: tuple[Statistic, ...] = (
    len,
    np.min,
    np.max,
    np.ptp,
    lambda values: np.std(values, ddof=1),
    np.std,
    lambda values: np.var(values, ddof=1),
    lambda values: np.std(values, ddof=1) / math.sqrt(len(values)),
    np.median,
)


def is_summary_name(label: str) -> bool:
    return bool(TOTAL.fullmatch(key := label_key(label)) or STATISTIC.fullmatch(key))


def is_extreme_name(label: str) -> bool:
    return bool(_IS_EXTREME.fullmatch(label_key(label)))


def decimals(value: float) -> int:
    return len(formatting.exact(value).partition(".")[2])


def total(values: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.nansum(values))


def _rounds_to(exact: float, shown: float) -> bool:
    """A whole number may be rounded to tens or thousands, but not by much of its size."""
    if not (gap := abs(exact - shown)) <= max(0.1, 0.005 * abs(shown)):
        return False
    if shown % 1:
        return gap <= max(0.51 * 10.0 ** -decimals(shown), 1e-9 * abs(shown))
    digits = f"{shown:.0f}"
    return gap <= min(0.51 * 10.0 ** (len(digits) - len(digits.rstrip("0"))), 0.005 * abs(shown) + 1e-9)


class Summaries:
    """Says whether a row's numbers sum up a run of rows. A clean file pays for one column's sum."""

    def __init__(self, columns: Sequence[Column], tail: int) -> None:
        """The runs asked about end among the last `tail` rows."""
        self._columns = [column for column in columns if column.kind == "number"]
        self._body = max(0, len(columns[0].values) - tail)
        self._running = cache(self._running_sums)

    def _running_sums(self, column: Column) -> dict[int, tuple[float, int]]:
        """The sum and the count of the values before each of the last rows."""
        body, tail = column.values[: self._body], column.values[self._body :]
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.nancumsum([total(body) if column.has_missing else body.sum(), *tail])
        counts = np.cumsum([0, *~np.isnan(tail)])
        counts += column.filled - counts[-1]
        return dict(enumerate(zip(sums.tolist(), counts.tolist(), strict=True), self._body))

    def numbers(self, row: int) -> list[Column]:
        """The columns in which the row has one."""
        return [column for column in self._columns if not math.isnan(column.values[row])]

    def _all(self, row: int, agrees: Callable[[Column, float], bool]) -> bool:
        """Whether the row has numbers, and all of them agree. Most rows fail on their first."""
        cells = ((column, float(column.values[row])) for column in self._columns)
        verdicts = (agrees(column, value) for column, value in cells if not math.isnan(value))
        return next(verdicts, False) and all(verdicts)

    def are_sums(self, row: int, end: int) -> bool:
        """Of the rows before `end`."""
        return end > 1 and self._all(row, lambda c, value: _rounds_to(self._running(c)[end][0], value))

    def are_means(self, row: int, end: int) -> bool:
        def agrees(column: Column, value: float) -> bool:
            added, count = self._running(column)[end]
            return count > 2 and _rounds_to(added / count, value)

        return self._all(row, agrees)

    def are_other_statistics(self, row: int, end: int) -> bool:
        def agree(statistic: Statistic) -> bool:
            def agrees(column: Column, value: float) -> bool:
                above = column.values[:end][~np.isnan(column.values[:end])]
                with np.errstate(all="ignore"):
                    return len(above) > 1 and _rounds_to(float(statistic(above)), value)

            return self._all(row, agrees)

        return any(map(agree, _OTHERS))

    def are_usual(self, row: int, end: int) -> bool:
        """Whether its numbers are like those above, as a pupil's are."""

        def agrees(column: Column, value: float) -> bool:
            above = column.values[:end]
            low, high = np.fmin.reduce(above), np.fmax.reduce(above)
            return bool(low - (high - low) / 2 <= value <= high + (high - low) / 2)

        return self._all(row, agrees)

    def are_plainly_sums(self, row: int, end: int) -> bool:
        """Beyond chance, even with no name: in 1, 2, 3 the last is a sum too."""
        if end < 4 or not self.are_sums(row, end):
            return False
        sizes = ((np.abs(column.values[:end]), abs(column.values[row])) for column in self.numbers(row))
        return all(np.count_nonzero(above > 0) > 2 and value > np.nanmax(above) for above, value in sizes)

    def are_plainly_means(self, row: int, end: int) -> bool:
        """With more decimals than any measurement above them."""
        if not self.are_means(row, end) or len(columns := self.numbers(row)) < 2:
            return False
        above = (column.values[max(0, end - 1000) : end] for column in columns)
        most = (max(map(decimals, values[~np.isnan(values)].tolist()), default=0) for values in above)
        return 2 * sum(
            decimals(c.values[row]) > usual for c, usual in zip(columns, most, strict=True)
        ) >= len(columns)
