"""Chooses how a column writes its numbers, from all that stands around the digits of its cells."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.data import messages
from core.data.values.cells import shortened
from core.data.values.numbers import BARE, DASH, POINT, Affixes, ParsedNumber, scan_number
from core.data.values.units import (
    LETTER_POWERS,
    conversion,
    is_flag,
    is_known_unit,
    is_same_unit,
    tidy_unit,
    unit_key,
)
from core.table import Floats, Form, Notation
from core.words import QUOTED, Message, Wording

# These give what one part counts for, as 45 min does beside 1h 35m.
_MINUTES = {"h": 60, "min": 1, "m": 1, "s": 1 / 60}
_INCHES = {"ft": 12, "in": 1}


@dataclass
class Tally:
    """Counts and sums the cells of a column that have the same affixes."""

    example: str
    count: int = 0
    total: float = 0.0
    absolute_total: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.count


# Among amounts of money, these mark a hundredth, as in 80p beside £5.
_CENTS = ("p", "c", "¢", "ct", "коп", "коп.")


@dataclass(frozen=True)
class NumberFormat:
    """Says which cells belong in a column of numbers, and what each is multiplied by."""

    mark: str = POINT
    form: Form = "plain"
    currency: str = ""
    unit: str = ""
    # These letters are multiples here, as K and M are in 263K and 1.5M.
    multiples: frozenset[str] = frozenset()
    # A plain number among times, feet or percentages is multiplied by this, if it is known.
    # In a file, 170 beside 5'7" is no 170 inches.
    bare: float | None = None
    # This is 60 where a time such as 3:45 is hours and minutes, beside 3:52:10.
    two_parts: float = 1

    @classmethod
    def of(cls, notation: Notation, mark: str, largest: float = 0) -> "NumberFormat":
        """Returns the format for further cells of a column whose values reach up to `largest`."""
        # Among numbers no larger than 2, 1.8 m is not nearly two million.
        form = "plain" if notation.form == "year" else notation.form
        letters = [letter for letter in "kmb" if 1000 * largest >= 10 ** LETTER_POWERS[letter]]
        return cls(
            mark, form, notation.currency, notation.unit, frozenset(() if notation.unit else letters), bare=1
        )

    @property
    def is_plain(self) -> bool:
        return self == NumberFormat(self.mark, bare=self.bare)

    def factor(self, affixes: Affixes) -> float | None:
        """Returns what a number with these affixes is multiplied by, or None if it does not belong."""
        if self.currency and (affixes.currency or affixes.word) in _CENTS:
            return 1 if affixes.currency == self.currency else 0.01
        if affixes.currency and self.currency and not is_same_unit(affixes.currency, self.currency):
            return None
        if affixes.form != "plain":
            fits = self.form != "plain" and (affixes.form == "feet") == (self.form == "feet")
            fits &= affixes.word in ("", DASH) or is_same_unit(affixes.word, self.unit)
            return (self.two_parts if affixes.form == "m:ss" else 1) if fits else None
        if not affixes.word:
            return (self.bare or 1) if self.form == "plain" else self.bare
        if self.form != "plain":
            return (_INCHES if self.form == "feet" else _MINUTES).get(unit_key(affixes.word))
        if self.unit:
            return conversion(affixes.word, self.unit)
        if affixes.word.lower() in self.multiples:
            return 10.0 ** LETTER_POWERS[affixes.word.lower()]
        return 1 if is_flag(affixes.word, affixes.is_attached) else None

    def value(self, parsed: ParsedNumber) -> float | None:
        factor = self.factor(parsed.affixes)
        return None if factor is None else scaled(parsed.value(self.mark), factor)


def scaled(value: float, factor: float) -> float:
    """Multiplies without the rounding error that would make 2.26M into 2,259,999.9999999995."""
    return value if factor == 1 else float(f"{value * factor:.15g}")


def accepted(number_format: NumberFormat, tallies: Mapping[Affixes, Tally]) -> int:
    """Counts the cells that the format can read."""
    return sum(tally.count for affixes, tally in tallies.items() if number_format.factor(affixes) is not None)


def best_format(tallies: Mapping[Affixes, Tally], values: Floats, mark: str) -> NumberFormat:
    """Returns the format that reads most of the cells, among those that they suggest.

    `values` are some of those that have been read so far.
    """
    currencies, words, forms = Counter[str](), Counter[str](), Counter[Form]()
    for affixes, tally in tallies.items():
        currencies[affixes.currency] += tally.count
        words[affixes.word] += tally.count
        forms[affixes.form] += tally.count
    bare = sum(
        tally.count for affixes, tally in tallies.items() if affixes.form == "plain" and not affixes.word
    )
    plain = NumberFormat(mark, currency=_commonest(currencies))
    choices = [plain]
    if letters := _multiples(tallies, bare):
        choices.insert(0, replace(plain, multiples=letters))
    if (unit := _commonest(words)) == "%" and _are_fractions(tallies):
        choices.append(replace(plain, unit=unit, bare=100))
    elif unit and _is_unit(unit, tallies, bare, values):
        # A word on every number is its unit, even if it looks like a flag.
        choices.insert(len(choices) - 1, replace(plain, unit=tidy_unit(unit)))
    if forms["m:ss"] or forms["h:mm:ss"] or {"h", "min"} <= set(map(unit_key, words)):
        pace = unit_key(unit) if unit_key(unit).startswith("/") else ""
        choices.append(replace(_time_format(tallies, mark), unit=pace))
    if forms["feet"]:
        choices.append(NumberFormat(mark, "feet"))
    return max(choices, key=lambda number_format: accepted(number_format, tallies))


def _are_fractions(tallies: Mapping[Affixes, Tally]) -> bool:
    """Tells whether the plain numbers beside 48% are like 0.42, as a spreadsheet stores its percent cells."""
    if not (bare := tallies.get(BARE)):
        return False
    percentages = [tally for affixes, tally in tallies.items() if affixes.word == "%"]
    size = sum(each.absolute_total for each in percentages) / sum(each.count for each in percentages)
    return 0 < bare.absolute_total / bare.count < min(2, size / 10)


def _time_format(tallies: Mapping[Affixes, Tally], mark: str) -> NumberFormat:
    """Returns the format in which a time with fewer parts than the others is of their size."""
    bare, short, long = (tallies.get(Affixes(form=form)) for form in ("plain", "m:ss", "h:mm:ss"))
    if {affixes.form for affixes in tallies} - {"plain", "feet"} == {"m:ss"}:
        are_seconds = bare and short and 10 <= bare.mean < 60 and short.mean < 3  # 58.3 beside 1:02.5
        return NumberFormat(mark, "m:ss", bare=1 / 60 if are_seconds else None)
    are_hours = short and long and 8 * short.mean < long.mean and long.mean >= 60
    return NumberFormat(mark, "h:mm:ss", two_parts=60 if are_hours else 1)


def _commonest(words: Counter[str]) -> str:
    """Returns the commonest spelling of the commonest unit."""
    units = Counter[str]()
    for word, count in words.items():
        units[unit_key(word)] += count
    return max(filter(None, words), key=lambda word: (units[unit_key(word)], words[word]), default="")


def _multiples(tallies: Mapping[Affixes, Tally], bare: int) -> frozenset[str]:
    """Returns the letters that are multiples. One letter alone, as in 300 K, may be a unit."""
    letters = {affixes.word.lower() for affixes in tallies} & LETTER_POWERS.keys()
    is_abridged = bare and any(affixes.is_attached and affixes.word in ("k", "K", "M") for affixes in tallies)
    if is_abridged or any(affixes.has_multiple for affixes in tallies) or len(letters & set("kmb")) > 1:
        return frozenset(letters)
    return frozenset(letters if letters == {"k", "l"} else ())


def _is_unit(unit: str, tallies: Mapping[Affixes, Tally], bare: int, values: Floats) -> bool:
    """Tells whether the word is the unit of the whole column.

    A rare one is if its numbers are like the plain ones: 165 cm beside 170, but not 500 g beside 2.
    """
    alike = [tally for affixes, tally in tallies.items() if affixes.word and is_same_unit(affixes.word, unit)]
    count = sum(tally.count for tally in alike)
    if count >= bare or not is_known_unit(unit) or not len(values):
        return count >= bare
    low, high = np.quantile(values, [0.05, 0.95])
    return bool(0.9 * low <= sum(tally.total for tally in alike) / count <= 1.1 * high)


def findings(name: str, number_format: NumberFormat, tallies: Mapping[Affixes, Tally]) -> Iterator[Message]:
    """Says what was done to the column's cells to make numbers of them."""
    tallies = {
        affixes: tally for affixes, tally in tallies.items() if number_format.factor(affixes) is not None
    }
    is_plain = number_format.form == "plain"
    examples: dict[Wording, str] = {}
    for affixes, tally in tallies.items():
        if affixes.form != "plain":
            examples.setdefault(messages.INCHES if affixes.form == "feet" else messages.TIMES, tally.example)
        elif affixes.has_multiple or affixes.word.lower() in number_format.multiples:
            examples.setdefault(messages.MULTIPLES, tally.example)
        elif is_plain and number_format.factor(affixes) != 1:
            examples.setdefault(messages.CONVERTED if affixes.word else messages.FRACTIONS, tally.example)
        elif affixes.has_remark or (affixes.word and is_plain and not number_format.unit):
            examples.setdefault(messages.FLAGS, tally.example)
    for wording, text in examples.items():
        if parsed := scan_number(text):
            yield wording(name=name, text=shortened(text), value=number_format.value(parsed))
    if not (number_format.unit and is_plain):
        return
    words = {
        affixes.word.lower().rstrip("s."): affixes.word
        for affixes in tallies
        if affixes.word and number_format.factor(affixes) == 1
    }
    if len(words) > 1:
        yield messages.ONE_UNIT(name=name, units=tuple(QUOTED(text=word) for word in sorted(words.values())))
    elif number_format.unit != "%":
        yield messages.UNIT(name=name, unit=number_format.unit)
    bare = sum(tally.count for affixes, tally in tallies.items() if not affixes.word)
    if bare and messages.FRACTIONS not in examples:
        yield messages.BARE_NUMBERS(name=name, count=bare, unit=number_format.unit)
