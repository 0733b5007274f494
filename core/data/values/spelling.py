"""How a column writes its numbers, chosen from all that its cells are written with."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.data import messages
from core.data.values.cells import shortened
from core.data.values.numbers import DASH, POINT, Dress, Written, scan_number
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

# What one part counts for, as 45 min does beside 1h 35m.
_MINUTES = {"h": 60, "min": 1, "m": 1, "s": 1 / 60}
_INCHES = {"ft": 12, "in": 1}


@dataclass
class Use:
    """Of one dress in a column."""

    example: str
    count: int = 0
    total: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.count


@dataclass(frozen=True)
class Spelling:
    mark: str = POINT
    form: Form = "plain"
    currency: str = ""
    unit: str = ""
    # The letters that are multiples here, as K and M are in 263K and 1.5M.
    multiples: frozenset[str] = frozenset()
    # What a plain number is multiplied by among times or feet. In a file, 170 beside 5'7" is no 170 inches.
    bare: float | None = None
    # 60 where a time such as 3:45 is hours and minutes, beside 3:52:10.
    two_parts: float = 1

    @classmethod
    def of(cls, notation: Notation, mark: str, largest: float = 0) -> "Spelling":
        """For further cells of a column. Among numbers no larger than 2, 1.8 m is not nearly two million."""
        form = "plain" if notation.form == "year" else notation.form
        letters = [letter for letter in "kmb" if 1000 * largest >= 10 ** LETTER_POWERS[letter]]
        return cls(
            mark, form, notation.currency, notation.unit, frozenset(() if notation.unit else letters), bare=1
        )

    @property
    def is_plain(self) -> bool:
        return self == Spelling(self.mark, bare=self.bare)

    def factor(self, dress: Dress) -> float | None:
        """What a number in this dress is multiplied by. None if it does not belong in the column."""
        if dress.currency and self.currency and not is_same_unit(dress.currency, self.currency):
            return None
        if dress.form != "plain":
            fits = self.form != "plain" and (dress.form == "feet") == (self.form == "feet")
            fits &= dress.word in ("", DASH) or is_same_unit(dress.word, self.unit)
            return (self.two_parts if dress.form == "m:ss" else 1) if fits else None
        if not dress.word:
            return 1 if self.form == "plain" else self.bare
        if self.form != "plain":
            return (_INCHES if self.form == "feet" else _MINUTES).get(unit_key(dress.word))
        if self.unit:
            return conversion(dress.word, self.unit)
        if dress.word.lower() in self.multiples:
            return 10.0 ** LETTER_POWERS[dress.word.lower()]
        return 1 if is_flag(dress.word, dress.is_glued) else None

    def value(self, written: Written) -> float | None:
        factor = self.factor(written.dress)
        return None if factor is None else scaled(written.value(self.mark), factor)


def scaled(value: float, factor: float) -> float:
    """Without the rounding error that would make 2.26M into 2,259,999.9999999995."""
    return value if factor == 1 else float(f"{value * factor:.15g}")


def accepted(spelling: Spelling, uses: Mapping[Dress, Use]) -> int:
    return sum(use.count for dress, use in uses.items() if spelling.factor(dress) is not None)


def best_spelling(uses: Mapping[Dress, Use], values: Floats, mark: str) -> Spelling:
    """Of the spellings that the cells suggest, the one that reads most of them.

    `values` are some of those that have been read so far.
    """
    currencies, words, forms = Counter[str](), Counter[str](), Counter[Form]()
    for dress, use in uses.items():
        currencies[dress.currency] += use.count
        words[dress.word] += use.count
        forms[dress.form] += use.count
    bare = sum(use.count for dress, use in uses.items() if dress.form == "plain" and not dress.word)
    plain = Spelling(mark, currency=_commonest(currencies))
    choices = [plain]
    if letters := _multiples(uses, bare):
        choices.insert(0, replace(plain, multiples=letters))
    if (unit := _commonest(words)) and _is_unit(unit, uses, bare, values):
        # A word on every number is its unit, even if it looks like a flag.
        choices.insert(len(choices) - 1, replace(plain, unit=tidy_unit(unit)))
    if forms["m:ss"] or forms["h:mm:ss"] or {"h", "min"} <= set(map(unit_key, words)):
        pace = unit_key(unit) if unit_key(unit).startswith("/") else ""
        choices.append(replace(_of_times(uses, mark), unit=pace))
    if forms["feet"]:
        choices.append(Spelling(mark, "feet"))
    return max(choices, key=lambda spelling: accepted(spelling, uses))


def _of_times(uses: Mapping[Dress, Use], mark: str) -> Spelling:
    """A time with fewer parts than the others is read so that it is of their size."""
    bare, short, long = (uses.get(Dress(form=form)) for form in ("plain", "m:ss", "h:mm:ss"))
    if {dress.form for dress in uses} - {"plain", "feet"} == {"m:ss"}:
        are_seconds = bare and short and 10 <= bare.mean < 60 and short.mean < 3  # 58.3 beside 1:02.5
        return Spelling(mark, "m:ss", bare=1 / 60 if are_seconds else None)
    are_hours = short and long and 8 * short.mean < long.mean and long.mean >= 60
    return Spelling(mark, "h:mm:ss", two_parts=60 if are_hours else 1)


def _commonest(words: Counter[str]) -> str:
    """The commonest spelling of the commonest unit."""
    units = Counter[str]()
    for word, count in words.items():
        units[unit_key(word)] += count
    return max(filter(None, words), key=lambda word: (units[unit_key(word)], words[word]), default="")


def _multiples(uses: Mapping[Dress, Use], bare: int) -> frozenset[str]:
    """One letter alone, as in 300 K, may be a unit. Beside another multiple it is not."""
    letters = {dress.word.lower() for dress in uses} & LETTER_POWERS.keys()
    is_abridged = bare and any(dress.is_glued and dress.word in ("k", "K", "M") for dress in uses)
    if is_abridged or any(dress.is_short for dress in uses) or len(letters & set("kmb")) > 1:
        return frozenset(letters)
    return frozenset(letters if letters == {"k", "l"} else ())


def _is_unit(unit: str, uses: Mapping[Dress, Use], bare: int, values: Floats) -> bool:
    """A rare one counts if its numbers are like the bare ones: 165 cm beside 170, not 500 g beside 2."""
    alike = [use for dress, use in uses.items() if dress.word and is_same_unit(dress.word, unit)]
    count = sum(use.count for use in alike)
    if count >= bare or not is_known_unit(unit) or not len(values):
        return count >= bare
    low, high = np.quantile(values, [0.05, 0.95])
    return bool(0.9 * low <= sum(use.total for use in alike) / count <= 1.1 * high)


def findings(name: str, spelling: Spelling, uses: Mapping[Dress, Use]) -> Iterator[Message]:
    """What was done to the column's cells to make numbers of them."""
    uses = {dress: use for dress, use in uses.items() if spelling.factor(dress) is not None}
    is_plain = spelling.form == "plain"
    examples: dict[Wording, str] = {}
    for dress, use in uses.items():
        if dress.form != "plain":
            examples.setdefault(messages.INCHES if dress.form == "feet" else messages.TIMES, use.example)
        elif dress.is_short or dress.word.lower() in spelling.multiples:
            examples.setdefault(messages.MULTIPLES, use.example)
        elif is_plain and spelling.factor(dress) != 1:
            examples.setdefault(messages.CONVERTED, use.example)
        elif dress.has_footnote or (dress.word and is_plain and not spelling.unit):
            examples.setdefault(messages.FLAGS, use.example)
    for wording, text in examples.items():
        if written := scan_number(text):
            yield wording(name=name, text=shortened(text), value=spelling.value(written))
    if not (spelling.unit and is_plain):
        return
    words = {
        dress.word.lower().rstrip("s."): dress.word
        for dress in uses
        if dress.word and spelling.factor(dress) == 1
    }
    if len(words) > 1:
        yield messages.ONE_UNIT(name=name, units=tuple(QUOTED(text=word) for word in sorted(words.values())))
    elif spelling.unit != "%":
        yield messages.UNIT(name=name, unit=spelling.unit)
    if bare := sum(use.count for dress, use in uses.items() if not dress.word):
        yield messages.BARE_NUMBERS(name=name, count=bare, unit=spelling.unit)
