"""Parses dates into days since 1970, and gives each column of them its day or its month first."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import chain

import numpy as np

from core import formatting
from core.data import messages
from core.data.values.cells import is_missing, shortened, tidy
from core.formatting import EPOCH
from core.progress import paced
from core.table import Column, Floats, Indices, Notation
from core.words import Message, Wording

_MONTH_NAMES = (  # not shown
    "january jan januar janvier enero ene январь января янв",
    "february feb februar février febrero февраль февраля фев февр",
    "march mar märz mär mars marzo март марта мар",
    "april apr avril abril abr апрель апреля апр",
    "may mai mayo май мая",
    "june jun juni juin junio июнь июня июн",
    "july jul juli juillet julio июль июля июл",
    "august aug août agosto ago август августа авг",
    "september sep sept septembre septiembre setiembre сентябрь сентября сен сент",
    "october oct oktober okt octobre octubre октябрь октября окт",
    "november nov novembre noviembre ноябрь ноября ноя нояб",
    "december dec dezember dez décembre diciembre dic декабрь декабря дек",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_WEEKDAY = r"(?:(?:(?:mon|tue|wed|thu|fri|sat|sun|lun|mié|jue|vie|sáb|dom)[a-z]*|martes)\.?,? )?"
_TIME = (
    r"(?: ?г\.?| года?)?(?:(?:t|,? +| at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)? ?(?:z|utc|gmt)?(?:(?P<zone>[-+]\d\d?):?(?P<zone_minutes>\d\d)?)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?!q|trim|кв)(?P<month>[^\W\d_]{3,10})\.?"  # "3 quarter 2019" is no day of a month
_YEAR = r"(?P<year>\d{4}|\d\d)"
_QUARTER = r"(?P<quarter>[1-4一二三四]|iv|i{1,3})(?:st|nd|rd|th|\.?º|\.?er|[dt]o|-?й)?"
_QUARTER_WORD = r"(?:q|qtr|quarter|t|trim|trimestre|кв|квартал|季度?)\.?"
_GAP = r"(?:[-/ :._]|, | - | of | del? )?"
_QUARTERS = {
    name: quarter
    for quarter, names in enumerate(("1 i 一", "2 ii 二", "3 iii 三", "4 iv 四"), 1)
    for name in names.split()
}
# The first may have the day or the month first.
_SPELLINGS = (  # not shown
    rf"(?P<day>\d\d?)(?P<gap>[-/.]) ?(?P<month>\d\d?)(?P=gap) ?{_YEAR}",
    r"(?P<year>\d{4})(?P<gap>[-/.]) ?(?P<month>\d\d?)(?P=gap) ?(?P<day>\d\d?)\.?",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월](?: ?(?P<day>\d\d?)[日号일])?",
    rf"{_DAY}(?:[-/ ]| of | de )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
    rf"{_NAME}(?! \d\d?-\d\d$)[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",  # July 21-25 is five days
    rf"{_NAME}(?:[-/ ]| de )(?P<year>\d{{4}})",
    rf"{_NAME}-(?P<year>\d\d)",  # a spreadsheet's month. It writes a day as 23-Jan
    r"(?P<year>[12]\d{3})[-/](?P<month>\d\d)",
    r"(?P<month>\d\d?)/(?P<year>[12]\d{3})",
    r"(?P<month>\d\d?)\.(?P<year>(?:19|20)\d\d)",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)",
    r"(?P<year>[12]\d{3})[- ]?w(?P<week>\d\d?)",
    r"(?P<year>[12]\d{3})[- ]?m(?P<month>\d\d?)",  # as statistics offices write a month
    rf"(?P<year>[12]\d{{3}})[-/ ]{_NAME}",
    rf"(?P<year>[12]\d{{3}})(?:年| ?г\.?)?{_GAP}{_QUARTER_WORD}{_GAP}{_QUARTER}",
    rf"(?P<year>[12]\d{{3}})(?:年第?| ?г\.?)?{_GAP}{_QUARTER}{_GAP}{_QUARTER_WORD}",
    rf"{_QUARTER_WORD}{_GAP}{_QUARTER}{_GAP}(?P<year>[12]\d{{3}})",
    rf"{_QUARTER}{_GAP}{_QUARTER_WORD}{_GAP}(?P<year>[12]\d{{3}})",
    r"q(?P<quarter>[1-4])(?: ?'|[-/ ])(?P<year>\d\d)",
    r"(?P<quarter>[1-4])q ?'?(?P<year>\d\d)",
)
# A spreadsheet shows these once it has taken a decimal such as 12.5 or 5.75 for a date.
_DAY_AND_MONTH = re.compile(r"(?P<day>\d\d?)\.?[-/ ]?(?P<month>[^\W\d_]{3,10})\.?")
_MONTH_AND_NUMBER = re.compile(r"(?P<month>[^\W\d_]{3,10})\.?[-/ ]?(?P<number>\d\d?)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?|[12]\d{7}(?:T\d{4}(?:\d\d)?)?")
# A date has two digits in a row. A name such as x10 is turned away too, before any spelling is compiled.
_COULD_BE_DATE = re.compile(r"(?![^\W\d]+\d\d\d?$).*\d\d", re.DOTALL)
_COMPACT_TIME = re.compile(r"^([12]\d{3})(\d\d)(\d\d)[t _]?(\d\d):?(\d\d):?(\d\d)")
_SERIAL, _SERIAL_1970 = re.compile(r"[2-5][0-9]{4}(?:[.,][0-9]+)?"), 25_569
_ONE_DAY = timedelta(days=1)
_MAX_LENGTH = 60
# A year of two digits is the latest that it can be without passing this one.
LATEST_YEAR = datetime.now().year + 10

_ALL_SHORT = re.compile(r"\d\d([-/.])\d\d?\1\d\d?\b")
_SAMPLED_DATES = 200
# Dates in no order are swapped back only if chance would give their pattern less often than this.
_MAX_CHANCE = 1e-4
_YEARS_SAMPLED = 5000


def scan_date(text: str, latest_year: int = LATEST_YEAR) -> tuple[float, float] | None:
    """Returns the date with its day first and with its month first. An impossible order gives NaN."""
    if _ISO.fullmatch(text):  # the usual spelling of long columns, and five times as quick this way
        try:
            days = (datetime.fromisoformat(text) - EPOCH) / _ONE_DAY
        except ValueError:
            return None
        return days, days
    if is_serial_date(text):
        days = float(text.replace(",", ".")) - _SERIAL_1970
        return days, days
    if not (found := _match(text)):
        return None
    parts = found.groupdict()
    by_day = by_month = _days(parts, latest_year)
    if found.re is _pattern(_SPELLINGS[0]):
        by_month = _days(parts | {"day": parts["month"], "month": parts["day"]}, latest_year)
    return None if math.isnan(by_day) and math.isnan(by_month) else (by_day, by_month)


def is_serial_date(text: str) -> bool:
    """Tells whether the number could be a day from 1954 to 2064, as a spreadsheet counts them."""
    return bool(_SERIAL.fullmatch(text))


@cache
def _pattern(spelling: str) -> re.Pattern[str]:
    """Compiles a spelling when it is first needed, since most tables have no dates."""
    return re.compile(_WEEKDAY + spelling + _TIME)


def _match(text: str) -> re.Match[str] | None:
    if len(text := tidy(text).lower()) > _MAX_LENGTH or not _COULD_BE_DATE.match(text):
        return None
    text = _COMPACT_TIME.sub(r"\1-\2-\3 \4:\5:\6", text) if text[:8].isdigit() else text
    return next(filter(None, (_pattern(each).fullmatch(text) for each in _SPELLINGS)), None)


def short_year(text: str) -> int | None:
    """Returns the date's year, if it is written with two digits."""
    found = None if _ISO.fullmatch(text) else _match(text)
    return int(found["year"]) if found and len(found["year"]) == 2 else None


def is_quarter(text: str) -> bool:
    return bool((found := _match(text)) and "quarter" in found.groupdict())


def decimal_behind(text: str) -> tuple[int, int, int | None] | None:
    """Undoes a spreadsheet's reading of 12.5 as 12 May, or of 5.75 as May 1975.

    It returns the numbers before and after the decimal mark, and the date's year if that is written.
    """
    text = tidy(text).lower()
    if (found := _DAY_AND_MONTH.fullmatch(text)) and found["month"] in MONTHS:
        return int(found["day"]), MONTHS[found["month"]], None
    if (found := _MONTH_AND_NUMBER.fullmatch(text)) and found["month"] in MONTHS:
        return MONTHS[found["month"]], int(found["number"]), None
    days = parse_typed_date(text, day_first=True)
    if days is None or days % 1:
        return None
    date = EPOCH + timedelta(days)
    return date.day, date.month, date.year


def lacks_a_year(text: str) -> bool:
    """Tells whether the text is a day of a month, as a spreadsheet shows one that was typed with no year."""
    text = tidy(text).lower()
    found = _DAY_AND_MONTH.fullmatch(text) or _MONTH_AND_NUMBER.fullmatch(text)
    return found["month"] in MONTHS if found else bool(re.fullmatch(r"[0-3]?\d\.(?:0\d|1[0-2])\.?", text))


def is_year_span(text: str) -> bool:
    """Tells whether the text could be a school year, as 2009-10 could."""
    found = re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", tidy(text))
    return bool(found and (int(found[1]) + 1) % 100 == int(found[2]))


def _days(parts: dict[str, str], latest_year: int) -> float:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year = latest_year - (latest_year - year) % 100
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    zone = parts["zone"] or "+0"
    ahead = timedelta(hours=int(zone), minutes=int(zone[0] + (parts["zone_minutes"] or "0")))
    seconds = timedelta(seconds=float((parts["second"] or "0").replace(",", ".")))
    try:
        if "week" in parts:
            return (datetime.fromisocalendar(year, int(parts["week"]), 1) - EPOCH) / _ONE_DAY
        if "quarter" in parts:
            month = 3 * _QUARTERS[parts["quarter"]] - 2
        else:
            month = MONTHS.get(parts["month"]) or int(parts["month"])
        moment = datetime(year, month, int(parts.get("day") or 1), hour, int(parts["minute"] or 0))
    except (KeyError, ValueError):
        return math.nan
    return (moment - EPOCH + seconds - ahead) / _ONE_DAY


def parse_typed_date(text: str, day_first: bool | None = None) -> float | None:
    """Parses a typed date. `day_first` settles the likes of 01/02/2024, which otherwise give None."""
    possible = [days for days in scan_date(text) or () if not math.isnan(days)]
    if not possible or (day_first is None and possible[0] != possible[-1]):
        return None
    return possible[0] if day_first else possible[-1]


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
        self._day_first_proofs = int(np.sum(no_month & ~no_day))
        self._month_first_proofs = int(np.sum(no_day & ~no_month))
        self._ambiguous = np.flatnonzero(np.abs(self._by_day - self._by_month) > 0)

    @property
    def proven(self) -> bool | None:
        """Tells whether the day is first, if some dates show it and none contradicts them."""
        day_first, month_first = self._day_first_proofs > 0, self._month_first_proofs > 0
        return None if day_first == month_first else day_first

    @property
    def is_ambiguous(self) -> bool:
        return self.proven is None and bool(len(self._ambiguous) or self._day_first_proofs)

    def guess(self) -> bool:
        """Guesses whether the day is first, from the proofs and then from the order of the rows."""
        if self._day_first_proofs != self._month_first_proofs:
            return self._day_first_proofs > self._month_first_proofs
        has_slashes = "/" in self._text(self._example(self._by_day))
        return not has_slashes or _roughness(self._by_day) <= _roughness(self._by_month)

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
        if len(self._ambiguous) or len(rows) < 2 or _swapped(values[rows[:_SAMPLED_DATES]]) is None:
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
        rows = np.flatnonzero(~np.isnan(values))[:_SAMPLED_DATES].tolist()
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
