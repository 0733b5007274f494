"""Parses numbers as people and spreadsheets write them, one at a time or a column at once."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from core.data.values.cells import StoredNumber, tidy
from core.data.values.dates import MONTHS, scan_date
from core.data.values.units import CURRENCY, LETTER_POWERS, WORD_POWERS, is_currency, is_known_unit
from core.table import Form

POINT, COMMA = ".", ","
OTHER_MARK = {POINT: COMMA, COMMA: POINT}
# Each decimal mark has its translation into digits that Python reads.
TO_PYTHON = {mark: str.maketrans(mark, POINT, f"{group}' ") for mark, group in OTHER_MARK.items()}

_MAX_LENGTH = 400
_ARABIC_DECIMAL = "\u066b"
# Most cells are plain. Three decimals after 1 to 999 may be thousands.
_PLAIN = re.compile(r"-?(?:(?P<thousands>[1-9][0-9]{0,2}\.[0-9]{3})|[0-9]+(?:\.[0-9]+)?)")
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY}|%)? ?(?P<late_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<exponent>[eE][-+]?\d+)?(?P<tail>.{0,40})"
)
_WITH_DECIMAL = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{group}' ])\d{{3}}(?:\1\d{{3}})*"
        rf"|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})"  # lakhs
        rf"(?:[{mark}]\d*)?"
    )
    for mark, group in OTHER_MARK.items()
}
_UNIT = re.compile(
    r"[%‰″\"]|(?:[°℃℉㎀-㏟]|/ ?[^\W\d_]|(?:per|an?) [^\W\d_]|[^\W\d_²³¹½¼¾])"
    r"(?:[^\W\d_]|[/°·]){0,11}(?:\^?[23]|\.| [a-z]{1,4})?"
)
_NOT_UNITS = {"st", "nd", "rd", "th", "am", "pm", *MONTHS}
_FOOTNOTE = re.compile(r"(?: ?(?:[*†‡§]+|\[[\w ]{1,15}\]|\((?:[a-z]|\d\d?|est\.?)\)|[ᵃᵇᶜᵈᵉᵖ]))+$|^[¹²³⁴-⁹]$")
_MULTIPLE = re.compile(
    rf"([千万萬亿億]|(?:{'|'.join([*WORD_POWERS, *LETTER_POWERS])})(?:\.|(?![^\W\d_]))) ?(?:de )?",
    re.IGNORECASE,
)
_LATE_CURRENCY = re.compile(CURRENCY)
# The unit or the power of ten may follow either part, or brackets around both.
_WITH_UNCERTAINTY = re.compile(
    r"\(?(?P<value>[^()]*?\d)(?P<unit>[^\d()]*?) ?\(?(?:±|\+ ?/? ?-) ?[.,]?\d[\d.,]*"
    r"(?:[eE][-+]?\d+)?\)?(?P<tail>.*)"
)
_RANKED = r"floor|place|grade|year|этаж|место|класс|курс|piso|planta|lugar|puesto|grado|curso"  # not shown
_ORDINAL = re.compile(  # not shown
    r"(\d{1,4})(?:st|nd|rd|th|\.?[ºª]|\.?(?:er|r[oa]|d[oa]|t[oa]|v[oa]|n[oa])|-?(?:[иыоь]?й|[аь]?я|[оь]?е))"
    rf"(?: (?:{_RANKED}))?|第 ?(\d{{1,4}}) ?[名位层楼次届]?"
)

# Each rare format is paired with the usual one that it stands for. They are compiled only if needed.
_RESPELLINGS = (  # not shown
    (r"=\"(.+)\"|'(.+)", r"\1\2"),  # kept as text by a spreadsheet
    (rf"({CURRENCY}) *-|- *({CURRENCY})", r"\1\g<2>0"),  # an accountant's zero
    (rf"(.*\d)(?:[.,]--?|/-)( ?(?:{CURRENCY})?)", r"\1\2"),  # 12,- has no cents
    (r"(.*\d[.,]\d+)-", r"-\1"),
    (r"(.*\d) ?[x×*·] ?10(?:\^|\*\*)([-+]?\d+)", r"\1e\2"),
    (r"(.*\.\d+)[dD]([-+]\d\d)", r"\1e\2"),  # Fortran
)
_COULD_BE_RARE = re.compile(r"^[=']|-|10|[dD]\+")
_RAISED = re.compile(r"(?<=10)[⁺⁻]?[⁰¹²³⁴-⁹]+$")
_POWER_OF_TEN = re.compile(r"10[¹²³⁴-⁹]")
_LOWERED = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")

_CLOCK = re.compile(
    r"(?P<sign>-?)(?:(?P<days>\d{1,4}) days?,? )?(?:(?P<hours>\d{1,5}):(?=\d\d:))?(?P<whole>\d{1,5}):"
    r"(?P<part>[0-5]\d(?:[.,]\d+)?)(?: ?(?:(?P<half>[ap])\.? ?m\.?|mins?|h|hrs?))?"
    r" ?(?P<per>(?:/|per ) ?\d{0,3}[^\W\d_]{1,6})?"
)
_HOUR_OF_DAY = re.compile(r"(1[0-2]|0?[1-9])(?:\.([0-5]\d))? ?([ap]\.? ?m\.?)")
_SPELLED_TIME = re.compile(
    r"(?:(\d{1,5}) ?(?:h|hrs?|hours?|horas?|ч|час[аов]*|小时)\.?,? ?)?"
    r"(?:(\d{1,5}) ?(?:m|mins?|minutes?|minutos?|мин|分钟?|$)\.?,? ?)?"
    r"(?:(\d\d?(?:\.\d+)?) ?(?:s|secs?|seconds?|seg|с|сек|秒)\.?)?"
)
_FRACTION = re.compile(r"(\d{0,4}) ?([¼½¾⅓⅔])|(\d{1,4}) ([1-7])/([2348])")
# A team's roster writes heights so. Only the column's name tells 6-2 from a score.
DASH, _DASHED_FEET = "-", re.compile(r"([4-7])-(1[01]|0?\d)")
_FEET = re.compile(
    r"(\d\d?) ?(?:['′‘]|ft\.?|feet|foot)[ ,-]*((?:1[01]|0?\d)(?:[.,]\d+)?) ?(?:[\"″”“]|''|in\.?|inch(?:es)?)?"
)
# A weight in two units is read in pounds.
_POUNDS = re.compile(
    r"(?:(\d\d?) ?(?:st|stone)\.?,? ?)?(?:(\d{1,3}) ?lbs?\.?,? ?)?(?:(\d\d?(?:\.\d+)?) ?oz\.?)?"
)

_MIN_GROUP = 4
# A leading zero is part of the shape: 0,125 shows its decimal mark and 1,125 does not.
_LEADING_ZERO = re.compile(rb"0(?<![\d.,']0)")
_TO_SHAPE = bytes.maketrans(b"0123456789\x01", b"1" * 10 + b"0")
_DIGITS = re.compile(r"[^\d]*(\d(?:[\d.,' ]*\d)?)[^\d]*")


class Affixes(NamedTuple):
    """Holds all that a number is written with, apart from its digits."""

    currency: str = ""
    # The word follows the number. It is a unit, a flag or a letter such as K.
    word: str = ""
    is_attached: bool = False
    # A multiple such as "million" is in the value already.
    has_multiple: bool = False
    # A footnote mark or an uncertainty such as ± 0.01 does not change the value.
    has_remark: bool = False
    form: Form = "plain"
    is_ordinal: bool = False


BARE = Affixes()


class ParsedNumber(NamedTuple):
    """Holds a number's value under each decimal mark. They differ only for the likes of 1,200."""

    with_point: float
    with_comma: float
    # This is the decimal mark that its spelling proves, if it proves one.
    proves: str = ""
    affixes: Affixes = BARE

    def value(self, mark: str) -> float:
        return self.with_point if mark == POINT else self.with_comma


def scan_number(text: str) -> ParsedNumber | None:
    """Parses a cell in any of the known notations, or returns None if it is no number."""
    if len(text) > _MAX_LENGTH:
        return None
    if isinstance(text, StoredNumber):
        return ParsedNumber(float(text), float(text))
    if plain := _PLAIN.fullmatch(text):
        if plain["thousands"]:
            return ParsedNumber(float(text), float(text.replace(POINT, "")))
        return ParsedNumber(float(text), float(text), POINT if POINT in text else "")
    text = tidy(text)
    if _ARABIC_DECIMAL in text:  # which never parts thousands
        parsed = scan_number(text.replace(_ARABIC_DECIMAL, POINT))
        return parsed and parsed._replace(with_comma=parsed.with_point)
    if ("±" in text or "+" in text) and (found := _WITH_UNCERTAINTY.fullmatch(text)):
        return _without_uncertainty(found)
    if ":" in text:
        return _scan_clock(text.lower())
    if _POWER_OF_TEN.fullmatch(text):  # or is it 10 with a footnote?
        return None
    if found := _ORDINAL.fullmatch(text.lower()):
        place = float(found[1] or found[2])
        return ParsedNumber(place, place, "", Affixes(has_remark=True, is_ordinal=True))
    if found := _HOUR_OF_DAY.fullmatch(text.lower()):
        return _scan_clock(f"{found[1]}:{found[2] or '00'} {found[3]}")
    return _scan_usual(text) or _scan_parts(text.lower()) or _scan_rare(text)


def _without_uncertainty(found: re.Match[str]) -> ParsedNumber | None:
    """Parses the first part of the likes of 0.52 ± 0.01 m and (5.2 ± 0.1)e-3."""
    parsed = scan_number(found["value"] + (found["unit"] or found["tail"]))
    return parsed and parsed._replace(affixes=parsed.affixes._replace(has_remark=True))


def _exactly(value: float, form: Form, word: str = "") -> ParsedNumber:
    return ParsedNumber(value, value, "", Affixes(word=word, form=form))


def _scan_clock(text: str) -> ParsedNumber | None:
    """Parses a time into minutes. Hours and minutes, as in 7:42 pm, give hours by the same arithmetic."""
    if not (found := _CLOCK.fullmatch(text)):
        return None
    hours, whole = int(found["hours"] or 0), int(found["whole"])
    if found["half"] and found["hours"]:
        hours = hours % 12 + 12 * (found["half"] == "p")
    elif found["half"]:
        whole = whole % 12 + 12 * (found["half"] == "p")
    hours += 24 * int(found["days"] or 0)
    minutes = 60 * hours + whole + float(found["part"].replace(COMMA, POINT)) / 60
    form: Form = "h:mm:ss" if found["hours"] else "m:ss"
    return _exactly(-minutes if found["sign"] else minutes, form, found["per"] or "")


def _scan_parts(text: str) -> ParsedNumber | None:
    """Parses a number that is written in parts, such as 5'7", 1h 35m or 7½."""
    if found := _FRACTION.fullmatch(text):
        part = unicodedata.numeric(found[2]) if found[2] else int(found[4]) / int(found[5])
        return _exactly(int(found[1] or found[3] or 0) + part, "plain")
    if found := _DASHED_FEET.fullmatch(text):
        return _exactly(12 * int(found[1]) + int(found[2]), "feet", DASH)
    if found := _FEET.fullmatch(text):
        return _exactly(12 * int(found[1]) + float(found[2].replace(COMMA, POINT)), "feet")
    if (found := _POUNDS.fullmatch(text)) and found.groups().count(None) < 2:
        stones, pounds, ounces = map(float, found.groups("0"))
        return _exactly(14 * stones + pounds + ounces / 16, "plain", "lb")  # not shown
    if (found := _SPELLED_TIME.fullmatch(text)) and found.groups().count(None) < 2:
        hours, minutes, seconds = map(float, found.groups("0"))
        return _exactly(60 * hours + minutes + seconds / 60, "h:mm:ss")
    return None


def _scan_rare(text: str) -> ParsedNumber | None:
    if not _COULD_BE_RARE.search(text):
        return None
    text = _RAISED.sub(lambda power: "^" + power[0].translate(_LOWERED), text)
    for rare, usual in _RESPELLINGS:
        if found := re.fullmatch(rare, text):
            return _scan_usual(found.expand(usual))
    return None


def _scan_usual(text: str) -> ParsedNumber | None:
    if text.endswith(")") and text.count("(") == 1:
        outside, _, inside = text[:-1].partition("(")
        if not outside or is_currency(outside.strip()):  # an accountant's minus
            text = "-" + outside + inside.strip()
    found = _NUMBER.fullmatch(text)
    if not found or (found["sign"] and found["late_sign"]):
        return None
    affixes, power = _affixes(found["before"] or "", found["tail"])
    digits, exponent = found["digits"], found["exponent"] or ""
    marks = [mark for mark, pattern in _WITH_DECIMAL.items() if pattern.fullmatch(digits)]
    if affixes is None or not marks or (power and exponent):
        return None
    if affixes.word and not is_known_unit(affixes.word) and scan_date(text):  # the Q2 of 2019 Q2 is no unit
        return None
    if exponent and len(marks) == 2:  # nobody groups thousands in 1.234e5
        marks = [mark for mark in marks if mark in digits] or marks
    sign, exponent = found["sign"] or found["late_sign"], exponent or f"e{power}"
    values = [float(sign + digits.translate(TO_PYTHON[mark]) + exponent) for mark in marks]
    return ParsedNumber(
        values[0], values[-1], marks[0] if len(marks) == 1 and digits[-1].isdigit() else "", affixes
    )


@lru_cache(maxsize=1 << 12)
def _affixes(before: str, tail: str) -> tuple[Affixes | None, int]:
    """Returns what stands around the digits, and the power of ten that it gives them."""
    if before == "%":
        before, tail = "", "%" + tail
    word, power = _FOOTNOTE.sub("", tail).strip(), 0
    is_attached, has_remark = bool(word) and tail[0] != " ", word != tail.strip()
    if multiple := _MULTIPLE.match(word):
        key, rest = multiple[1].lower().rstrip("."), word[multiple.end() :]
        # Alone, 5 m and 300 K may be measurements. $5 m and 300K views are not.
        is_counted = is_attached and multiple[0] in ("k ", "K ", "M ", "B ")
        if key in WORD_POWERS or before or is_counted or _LATE_CURRENCY.match(rest):
            word, power = rest, WORD_POWERS.get(key) or LETTER_POWERS[key]
    if not before and (currency := _LATE_CURRENCY.match(word)):
        before, word = currency[0], word[currency.end() :].strip()
    elif is_currency(word):  # $5 USD
        word = ""
    if (
        word
        and not is_known_unit(word)
        and (not _UNIT.fullmatch(word) or word.lower().rstrip(".") in _NOT_UNITS)
    ):
        return None, 0
    return Affixes(before, word, is_attached and bool(word), bool(power), has_remark), power


def parse_typed(text: str, mark: str = POINT) -> float | None:
    """Parses a number that stands alone. `mark` is the decimal mark where the text leaves that open."""
    parsed = scan_number(text)
    # A word is not ignored here: 1.2k is not 1.2.
    if not parsed or parsed.affixes.word not in ("", "%") or parsed.affixes.form != "plain":
        return None
    value = parsed.value(mark)
    return value if math.isfinite(value) else None


# A long column of times has the same few thousand in every block.
_scan_once = lru_cache(maxsize=1 << 15)(scan_number)


class Group(NamedTuple):
    """Holds cells that are written in the same way."""

    rows: list[int]
    # This is the first of them, or None if they are not numbers.
    parsed: ParsedNumber | None
    values: list[float]


def scan_in_groups(cells: Sequence[str], mark: str) -> list[Group]:
    """Parses many cells quickly, by scanning only one of those that differ just in their digits.

    Such cells have the same shape. `mark` is the decimal mark where a cell leaves that open.
    """
    groups = []
    for shape, rows in _by_shape(cells).items():
        texts = [cells[row] for row in rows]
        if values := (len(rows) >= _MIN_GROUP or shape is None) and _values(shape, texts, mark):
            groups.append(Group(rows, scan_number(texts[0]), values))
        else:
            groups += _scanned(rows, texts, mark)
    return sorted(groups, key=lambda group: group.rows[0])


def _scanned(rows: list[int], texts: list[str], mark: str) -> Iterable[Group]:
    """Scans cells of one shape text by text, as times need."""
    groups: dict[Hashable, Group] = {}
    known: dict[str, tuple[Group, float]] = {}
    for row, text in zip(rows, texts, strict=True):
        if text not in known:
            parsed = _scan_once(text)
            key = (parsed[2:], parsed.with_point == parsed.with_comma) if parsed else text
            group = groups.get(key) or groups.setdefault(key, Group([], parsed, []))
            known[text] = group, parsed.value(mark) if parsed else math.nan
        group, value = known[text]
        group.rows.append(row)
        group.values.append(value)
    return groups.values()


def _by_shape(cells: Sequence[str]) -> dict[str | None, list[int]]:
    """Returns the rows of each shape. The numbers that a workbook stores as such have the shape None."""
    joined = _LEADING_ZERO.sub(b"\x01", "\0".join(cells).encode(errors="replace"))
    shapes: Sequence[str | None] = joined.translate(_TO_SHAPE).decode().split("\0")
    if len(shapes) != len(cells):
        shapes = [""] * len(cells)
    if StoredNumber in set(map(type, cells)):
        shapes = [
            None if type(cell) is StoredNumber else shape for cell, shape in zip(cells, shapes, strict=True)
        ]
    groups = defaultdict(list)
    for row, shape in enumerate(shapes):
        groups[shape].append(row)
    return groups


def _values(shape: str | None, texts: list[str], mark: str) -> list[float] | None:
    """Reads the digits alone, or returns None if that would not give what scanning the shape does."""
    if shape is None:
        return list(map(float, texts))
    if not (digits := _DIGITS.fullmatch(shape)) or not (parsed := scan_number(shape)):
        return None
    to_python, value = TO_PYTHON[parsed.proves or mark], parsed.value(mark)
    try:
        bare = float(digits[1].translate(to_python))
        power = round(math.log10(abs(value) / bare))
    except (ValueError, ArithmeticError):
        return None
    if parsed.affixes.form != "plain" or float(f"{digits[1].translate(to_python)}e{power}") != abs(value):
        return None
    start, end = digits.span(1)
    sign, exponent = "-" if value < 0 else "", f"e{power}" if power else ""
    cut = texts if end - start == len(shape) else [text[start:end] for text in texts]
    joined = sign + f"{exponent}\n{sign}".join(cut) + exponent
    return list(map(float, joined.translate(to_python).split("\n")))
