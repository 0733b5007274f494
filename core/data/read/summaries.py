"""Weighs the evidence that a row sums up other rows, as a total or a mean does.

The evidence is a rough chance that a row of data would look the same. Its name, each number that agrees with
a statistic, and each way in which it is unlike the other rows make that chance smaller.
`benchmarks/guesses.py` measures how often the result is wrong.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import formatting
from core.table import Column, Floats, Indices, label_key

# A row is left out only if data would look like it less often than this.
MAX_CHANCE = 1e-5
_MAX_COMPARED_VALUES = 1000
_MAX_COMPARED_COLUMNS = 10

_TOTAL = (
    r"totals?|totale?s?|totaal|sum|summe|suma|somme|gesamt|insgesamt|razem|celkem"
    r"|итого?|всего|сумма|合计|总计|小计|总和|合計|総計|總計|합계|총계"
)
_MEAN = (
    r"mean|average|avg"
    r"|mittelwert|durchschnitt|moyenne|promedio|media|средн(?:ее|ий|яя)|平?均[值分数]?|평균"
)
_EXTREME = r"m[ií]n(?:imum|imo)?|m[aá]x(?:imum|imo)?|lowest|highest|(?:мин|макс)(?:имум)?|最[大小高低][值分]?"
_ENDING = r"\.?(?: ?\(.*\))? ?[:=]?"

TOTAL = re.compile(rf"(?:(?:grand|gran|sub|overall|column|общий)[- ]?)?(?:{_TOTAL})(?: general)?{_ENDING}")
TOTAL_WORD = re.compile(rf"\b(?:sub)?(?:{_TOTAL})\b")
_MEAN_WORD = re.compile(rf"\b(?:{_MEAN})\b")
# A spreadsheet names a group's mean so, as in "North Average".
GROUP_MEAN = re.compile(rf"\S (?:{_MEAN})$")
_STATISTIC = re.compile(
    rf"(?:{_MEAN}|{_EXTREME}|median|mode|range|count|n|variance|var|se|sem|iqr|q[13]|s\.?d|std|stdev"
    r"|skew(?:ness)?|kurtosis|cv ?%?|медиана|мода|дисперсия|ско|количество|mediana|moda|varianza|recuento"
    rf"|médiane|desviación|中位数|众数|标准差|方差|人数){_ENDING}"
)
FULL_MARKS = re.compile(
    r"(?:(?:points|marks|pts) (?:possible|available)|(?:possible|full|total|available) (?:points|marks|score)"
    r"|max(?:imum|\.)? (?:points?|marks?|score|possible)(?: possible)?|(?:marks? )?out of"
    rf"|макс(?:\.|имальный) балл|满分|puntos posibles|(?:puntuación|nota) máxima){_ENDING}"
)
# No person, place or thing that is measured has one of these names.
_ONLY_A_SUMMARY = re.compile(  # not shown
    r"(?:(?:class|group|overall|team|course|column) (?:mean|average|avg|median)|grand total|sub-?total"
    r"|(?:standard|std?\.?) ?(?:dev(?:iation)?|err(?:or)?)|(?:общий )?итого?|всего|средний балл|среднее по .*"
    r"|среднее (?:значение|арифметическое)|(?:ст\.?|стандартное) ?откл(?:онение)?"
    r"|desviación (?:estándar|típica)|[ée]cart[- ]type|standardabweichung"
    r"|(?:promedio|media|total) general|(?:promedio|media) del? .*|(?:班级?|全班|总)?平均[值分]|[合总小]计"
    rf"|最[大小高低][值分]|标准差){_ENDING}"
)
# These are also the names or initials of people, and the codes of places and quarters.
_OFTEN_DATA = re.compile(r"m[aá]x(?:imo)?|min|макс|n|sd|se|sem|var|cv|q[13]")

Statistic = Callable[[Floats], Any]
_SPREADS: tuple[Statistic, ...] = (
    np.ptp,
    np.std,
    lambda values: np.std(values, ddof=1),
    lambda values: np.var(values, ddof=1),
    lambda values: np.std(values, ddof=1) / math.sqrt(len(values)),
)


@dataclass(frozen=True)
class Evidence:
    """Holds the chances that a row of data would look like this row. A chance of 1 is no evidence."""

    name: float
    agreement: float
    oddness: float
    is_total: bool

    @property
    def chance(self) -> float:
        return self.name * self.agreement * self.oddness

    @property
    def agrees(self) -> bool:
        return self.agreement < 1


def is_summary_name(label: str) -> bool:
    key = label_key(label)
    return any(names.fullmatch(key) for names in (TOTAL, _STATISTIC, FULL_MARKS, _ONLY_A_SUMMARY))


def has_summary_word(label: str) -> bool:
    """Says whether the label is a summary's name, or holds one as "Total marks" and "Average Joe" do."""
    key = label_key(label)
    return is_summary_name(key) or bool(TOTAL_WORD.search(key) or _MEAN_WORD.search(key))


def is_only_a_summary_name(label: str) -> bool:
    """Says whether the name alone shows that its row is not data."""
    key = label_key(label)
    return bool(_ONLY_A_SUMMARY.fullmatch(key)) or (key.endswith((":", "=")) and is_summary_name(key))


def is_often_data(label: str) -> bool:
    return bool(_OFTEN_DATA.fullmatch(label_key(label)))


def is_rarely_data(label: str) -> bool:
    """Says whether the label is a summary's name such as Mean, and not one such as Max."""
    return is_summary_name(label) and not is_often_data(label)


def rounds_to(exact: float, shown: float) -> bool:
    """Says whether `shown` is `exact` rounded. A large whole number may be rounded to tens or thousands."""
    if not (gap := abs(exact - shown)) <= max(0.1, 0.005 * abs(shown)):
        return False
    if shown % 1:
        return gap <= max(0.51 * 10.0 ** -_decimals(shown), 1e-9 * abs(shown))
    digits = f"{shown:.0f}"
    return gap <= min(0.51 * 10.0 ** (len(digits) - len(digits.rstrip("0"))), 0.005 * abs(shown) + 1e-9)


def weigh_evidence(columns: Sequence[Column], row: int, label: str, others: slice | Indices) -> Evidence:
    """Gathers the evidence that `row`, whose name is `label`, sums up the rows `others`."""
    numbers: list[tuple[float, Floats]] = []
    oddness_of_blanks = 1.0
    for column in columns:
        value, values = float(column.values[row]), column.values[others]
        known = values[~np.isnan(values)] if column.has_missing else values
        if math.isnan(value) and len(known) == len(values) > 1:
            oddness_of_blanks = 1 / len(values)
        elif column.kind == "number" and not math.isnan(value) and len(known) > 1:
            numbers.append((value, known))

    # A named row may mix statistics, as a total of sales beside a mean price does.
    needed = len(numbers) / 2 if is_rarely_data(label) else len(numbers)
    with np.errstate(all="ignore"):
        chances = {each: _agreement(numbers, each, needed) for each in _statistics_named(label)}
        best = min(chances, key=chances.__getitem__)
        agrees = chances[best] < 1
        # An odd row is odd in related columns alike, so these chances are averaged and not multiplied.
        oddness = math.prod(_oddness(*pair, agrees) ** (1 / len(numbers)) for pair in numbers)
    is_total = bool(TOTAL.fullmatch(label_key(label))) or (agrees and best is np.sum)
    return Evidence(_chance_of_name(label, agrees), chances[best], oddness * oddness_of_blanks, is_total)


def _chance_of_name(label: str, agrees: bool) -> float:
    if is_rarely_data(label):
        return 0.001 if agrees else 0.01
    return 0.1 if has_summary_word(label) else 1.0


def _statistics_named(label: str) -> tuple[Statistic, ...]:
    key = label_key(label)
    if TOTAL_WORD.search(key):
        return (np.sum,)
    if _MEAN_WORD.search(key):
        return (np.mean,)
    if re.match(_EXTREME, key):
        return (np.min,) if re.match("m[ií]n|low|мин|最[小低]", key) else (np.max,)
    if key == "n":
        return (len,)
    if is_summary_name(key) or not key:
        return (np.sum, np.mean, np.median, len, *_SPREADS)
    return (np.sum, np.mean)


def _agreement(numbers: Sequence[tuple[float, Floats]], statistic: Statistic, needed: float) -> float:
    """Returns the chance that so many numbers would agree with the statistic, or 1 if too few do."""
    matches = [
        (_chance_of_match(value, known, exact, statistic), known[-_MAX_COMPARED_VALUES:])
        for value, known in numbers
        if rounds_to(exact := float(statistic(known)), value)
    ]
    if not matches or len(matches) < needed:
        return 1.0
    chance, counted = 1.0, list[Floats]()
    for of_column, sample in sorted(matches[:_MAX_COMPARED_COLUMNS], key=lambda match: -match[0]):
        if not any(_are_collinear(sample, other) for other in counted):
            chance *= of_column
            counted.append(sample)
    # Any of the columns could have been the ones that agree.
    return chance if len(matches) == len(numbers) else min(1.0, 10 * chance)


def _are_collinear(one: Floats, other: Floats) -> bool:
    """Says whether one column nearly determines the other, which is then no new evidence."""
    return len(one) == len(other) > 2 and bool(abs(np.corrcoef(one, other)[0, 1]) > 0.995)


def _chance_of_match(value: float, known: Floats, exact: float, statistic: Statistic) -> float:
    """Returns the chance that one more value of this column would come as near to `exact`."""
    # In 0, 5, 0, 5 and in 1, 1, 2, 4, 8 the last is a sum as well.
    is_trivial = abs(value) <= np.abs(known).max() or math.isclose(value, 2 * known[-1], rel_tol=0.01)
    if statistic is np.sum and is_trivial:
        return 1.0
    sample = np.append(known[-_MAX_COMPARED_VALUES:], value)
    step = max(_step(sample), 2 * abs(exact - value))
    return max(float(step / (np.ptp(sample) + step)), float(np.mean(sample[:-1] == value)))


def _oddness(value: float, known: Floats, agrees: bool) -> float:
    """Returns the chance that one more value would lie so far out, or have more decimals than any."""
    sample = known[-_MAX_COMPARED_VALUES:]
    low, high = float(known.min()), float(known.max())
    distance = max(low - value, value - high) / max(high - low, _step(sample))
    is_growing_fast = len(known) > 2 and bool(np.all(known[-2:] >= 1.7 * known[-3:-1]) and known[-3] > 0)
    # A total may be a little out of date. Any other far value is only an outlier.
    is_explained = agrees or math.isclose(value, known.sum(), rel_tol=0.25)
    if distance > 1 and is_explained and not is_growing_fast:
        return 1 / (len(known) * min(distance, len(known)) ** 2)
    return 1 / len(sample) if _decimals(value) > max(map(_decimals, sample.tolist())) else 1.0


def _step(values: Floats) -> float:
    """Returns the spacing of a column's possible values: 0.1 for 2.5 and 3.1, and 50 for 100 and 250."""
    scale = 10.0 ** min(9, max(map(_decimals, values.tolist())))
    return (math.gcd(*(round(value * scale) for value in values.tolist() if abs(value) < 1e15)) or 1) / scale


def _decimals(value: float) -> int:
    return len(formatting.exact(value).partition(".")[2])
