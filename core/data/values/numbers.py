"""One number, as people and spreadsheets write it."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

from core.data.values.cells import Stored, tidy
from core.data.values.dates import MONTHS

POINT, COMMA = ".", ","
OTHER_MARK = {POINT: COMMA, COMMA: POINT}

_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|RUB|PLN|CZK|INR|KRW|CAD|AUD"
_CURRENCY = rf"[A-Z]{{0,2}}[$¢£¥₠-₿￥￡￦]|[Kk]r\.?|Rs\.?|zł|Kč|{_CURRENCY_CODES}"
_UNIT = r"[%‰″\"]|(?:[°℃℉㎀-㏟]|[^\W\d_²³¹½¼¾])(?:[^\W\d_]|[/°·]){0,11}(?:\^?[23]|\.| [a-z]{1,4})?"
_IS_CURRENCY = re.compile(_CURRENCY)
# Most cells are plain. Three decimals after 1 to 999 are not, because they may be thousands.
_PLAIN = {
    mark: re.compile(rf"-?(?![1-9]\d?\d?[{mark}]\d{{3}}$)\d{{1,99}}(?:[{mark}]\d+)?(?:e[-+]\d\d)?")
    for mark in OTHER_MARK
}
_DOUBTFUL = {mark: re.compile(rf"-?[1-9][0-9]?[0-9]?[{mark}][0-9]{{3}}") for mark in OTHER_MARK}
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY}|%)? ?(?P<late_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<exponent>[eE][-+]?\d+)?"
    rf" ?(?P<after>{_CURRENCY}|{_UNIT})?"
)
_WITH_DECIMAL = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}' ])\d{{3}}(?:\1\d{{3}})*"
        rf"|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"  # lakhs
        rf"(?:[{mark}]\d*)?"
    )
    for mark, group in OTHER_MARK.items()
}
_PLAINLY = {mark: str.maketrans(mark, POINT, f"{group}' ") for mark, group in OTHER_MARK.items()}
_NOT_UNITS = {"st", "nd", "rd", "th", "am", "pm", *MONTHS}
_LONGEST = 400
# Rarer spellings, and the usual one that each stands for. They are compiled only if needed.
_RESPELLINGS = (
    (r"=\"(.+)\"|'(.+)", r"\1\2"),  # kept as text by a spreadsheet
    (rf"({_CURRENCY}) *-|- *({_CURRENCY})", r"\1\g<2>0"),  # an accountant's zero
    (rf"(.*\d)[.,]--?( ?(?:{_CURRENCY})?)", r"\1\2"),  # 12,- has no cents
    (r"(.*\d[.,]\d+)-", r"-\1"),
    (r"(.*\d) ?[x×*·] ?10(?:\^|\*\*)([-+]?\d+)", r"\1e\2"),
    (r"(.*\.\d+)[dD]([-+]\d\d)", r"\1e\2"),  # Fortran
)
_COULD_BE_RARE = re.compile(r"^[=']|-|10|[dD]\+")
_RAISED = re.compile(r"(?<=10)[⁺⁻]?[⁰¹²³⁴-⁹]+$")
_LOWERED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
# Only after money. Alone, 5 m or 300 K is a measurement.
_POWERS = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}


class Written(NamedTuple):
    """A number's value under each decimal mark. They differ only for the likes of 1,200."""

    with_point: float
    with_comma: float
    # The decimal mark that its spelling proves, if it proves one.
    proves: str = ""
    unit: str = ""

    def value(self, mark: str) -> float:
        return self.with_point if mark == POINT else self.with_comma


def scan_number(text: str) -> Written | None:
    if len(text) > _LONGEST:
        return None
    if isinstance(text, Stored):
        return Written(float(text), float(text))
    text = tidy(text)
    return _scan_usual(text) or (_scan_rare(text) if _COULD_BE_RARE.search(text) else None)


def _scan_rare(text: str) -> Written | None:
    text = _RAISED.sub(lambda power: "^" + power[0].translate(_LOWERED), text)
    for rare, usual in _RESPELLINGS:
        if found := re.fullmatch(rare, text):
            return _scan_usual(found.expand(usual))
    return None


def _scan_usual(text: str) -> Written | None:
    bracketed = text.endswith(")") and text.count("(") == 1
    if bracketed:  # an accountant's minus, with the currency inside or outside
        outside, _, inside = text[:-1].partition("(")
        if outside and not is_currency(outside.strip()):
            return None
        text = "-" + outside + inside.strip()
    found = _DRESSED.fullmatch(text)
    if not found or (found["sign"] and found["late_sign"]):
        return None
    digits, exponent = found["digits"], found["exponent"] or ""
    if found["before"] and found["after"]:
        if exponent or not is_currency(found["before"]) or found["after"].lower() not in _POWERS:
            return None
        exponent = f"e{_POWERS[found['after'].lower()]}"
    unit = found["before"] or found["after"] or ""
    if unit.lower().rstrip(".") in _NOT_UNITS:
        return None
    marks = [mark for mark, pattern in _WITH_DECIMAL.items() if pattern.fullmatch(digits)]
    if found["exponent"] and len(marks) == 2:  # nobody groups thousands in 1.234e5
        marks = [mark for mark in marks if mark in digits] or marks
    if not marks:
        return None
    is_proof = len(marks) == 1 and digits[-1].isdigit()
    if exponent:  # $1.234M and $1,234k are both written with a decimal point
        marks = marks[:1]
    sign = found["sign"] or found["late_sign"]
    values = [float(sign + digits.translate(_PLAINLY[mark]) + exponent) for mark in marks]
    return Written(values[0], values[-1], marks[0] if is_proof else "", unit)


def read_plain(texts: Collection[str], mark: str) -> dict[str, float]:
    """The values of those texts that are plain numbers: a short cut, several times as fast as scanning."""
    return _read_matching(_PLAIN[mark], texts, mark)


def read_doubtful(texts: Collection[str], mark: str) -> dict[str, float]:
    """The same for the likes of 2.375, taking the mark as a decimal one."""
    return _read_matching(_DOUBTFUL[mark], texts, mark)


def _read_matching(pattern: re.Pattern[str], texts: Collection[str], mark: str) -> dict[str, float]:
    matching = list(filter(pattern.fullmatch, texts))
    return dict(zip(matching, map(float, " ".join(matching).replace(mark, POINT).split()), strict=True))


def is_currency(unit: str) -> bool:
    return bool(_IS_CURRENCY.fullmatch(unit))


def is_word_unit(unit: str) -> bool:
    return unit not in ("", "%") and not is_currency(unit)


def parse_typed(text: str, mark: str = POINT) -> float | None:
    """A number typed in a field. `mark` is the decimal mark where the text leaves that open."""
    written = scan_number(text)
    # A word is not ignored here: 1.2k is not 1.2.
    if not written or is_word_unit(written.unit):
        return None
    value = written.value(mark)
    return value if math.isfinite(value) else None
