"""Parses one date into days since 1970."""

import math
import re
from datetime import datetime, timedelta
from functools import cache

from core.data.values.cells import tidy
from core.formatting import EPOCH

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
    r"(?P<year>[12]\d{3})[- ]?m(?P<month>\d\d?)",  # as statistics offices write a month
    rf"(?P<year>[12]\d{{3}})[-/ ]{_NAME}",
    rf"(?P<year>[12]\d{{3}})(?:年| ?г\.?)?{_GAP}{_QUARTER_WORD}{_GAP}{_QUARTER}",
    rf"(?P<year>[12]\d{{3}})(?:年第?| ?г\.?)?{_GAP}{_QUARTER}{_GAP}{_QUARTER_WORD}",
    rf"{_QUARTER_WORD}{_GAP}{_QUARTER}{_GAP}(?P<year>[12]\d{{3}})",
    rf"{_QUARTER}{_GAP}{_QUARTER_WORD}{_GAP}(?P<year>[12]\d{{3}})",
    r"q(?P<quarter>[1-4])(?: ?'|[-/ ])(?P<year>\d\d)",
    r"(?P<quarter>[1-4])q ?'?(?P<year>\d\d)",
)
# What a spreadsheet shows once it has taken a decimal such as 12.5 or 5.75 for a date.
_DAY_AND_MONTH = re.compile(r"(?P<day>\d\d?)\.?[-/ ]?(?P<month>[^\W\d_]{3,10})\.?")
_MONTH_AND_NUMBER = re.compile(r"(?P<month>[^\W\d_]{3,10})\.?[-/ ]?(?P<number>\d\d?)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?|[12]\d{7}(?:T\d{4}(?:\d\d)?)?")
_COMPACT_TIME = re.compile(r"^([12]\d{3})(\d\d)(\d\d)[t _]?(\d\d):?(\d\d):?(\d\d)")
_SERIAL, _SERIAL_1970 = re.compile(r"[2-5][0-9]{4}(?:[.,][0-9]+)?"), 25_569
_ONE_DAY = timedelta(days=1)
_MAX_LENGTH = 60
# A year of two digits is the latest that it can be without passing this one.
LATEST_YEAR = datetime.now().year + 10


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
    if len(text := tidy(text).lower()) > _MAX_LENGTH or not re.search(r"\d\d", text):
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
