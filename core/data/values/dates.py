"""Dates, as days since 1970."""

import math
import re
from datetime import datetime, timedelta

from core.data.values.cells import tidy
from core.formatting import EPOCH

_MONTH_NAMES = (
    "january jan januar janvier enero",
    "february feb februar février febrero",
    "march mar märz mär mars marzo",
    "april apr avril abril",
    "may mai mayo",
    "june jun juni juin junio",
    "july jul juli juillet julio",
    "august aug août agosto",
    "september sep sept septembre septiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez décembre diciembre",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? +| at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<zone>[-+]\d\d?):?(?P<zone_minutes>\d\d)?)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_EITHER_ORDER, *_ONE_ORDER = (
    re.compile(_WEEKDAY + spelling + _TIME)
    for spelling in (
        rf"(?P<day>\d\d?)(?P<gap>[-/.]) ?(?P<month>\d\d?)(?P=gap) ?{_YEAR}",
        r"(?P<year>\d{4})(?P<gap>[-/.]) ?(?P<month>\d\d?)(?P=gap) ?(?P<day>\d\d?)\.?",
        r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월](?: ?(?P<day>\d\d?)[日일])?",
        rf"{_DAY}(?:[-/ ]| of | de )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
        rf"{_NAME}[-/ ](?P<year>\d{{4}})",
        rf"{_NAME}-(?P<year>\d\d)",  # a spreadsheet's month. It writes a day as 23-Jan
        r"(?P<year>[12]\d{3})[-/](?P<month>\d\d)",
        r"(?P<month>\d\d?)/(?P<year>[12]\d{3})",
    )
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?")
_ONE_DAY = timedelta(days=1)
_LONGEST = 60


def scan_date(text: str) -> tuple[float, float] | None:
    """The date with its day first and with its month first; NaN for an order that is impossible."""
    if _ISO.fullmatch(text):  # the usual spelling of long columns, and five times as quick this way
        try:
            days = (datetime.fromisoformat(text) - EPOCH) / _ONE_DAY
        except ValueError:
            return None
        return days, days
    text = tidy(text).lower()
    if len(text) > _LONGEST:
        return None
    if found := _EITHER_ORDER.fullmatch(text):
        parts = found.groupdict()
        both = _days(parts), _days(parts | {"day": parts["month"], "month": parts["day"]})
    elif found := next(filter(None, (pattern.fullmatch(text) for pattern in _ONE_ORDER)), None):
        days = _days(found.groupdict())
        both = days, days
    else:
        return None
    return None if all(map(math.isnan, both)) else both


def is_year_span(text: str) -> bool:
    """Whether it could be a school year, as 2009-10 could."""
    found = re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", tidy(text))
    return bool(found and (int(found[1]) + 1) % 100 == int(found[2]))


def _days(parts: dict[str, str]) -> float:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < 50 else 1900
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    zone = parts["zone"] or "+0"
    ahead = timedelta(hours=int(zone), minutes=int(zone[0] + (parts["zone_minutes"] or "0")))
    seconds = timedelta(seconds=float((parts["second"] or "0").replace(",", ".")))
    try:
        month = MONTHS.get(parts["month"]) or int(parts["month"])
        moment = datetime(year, month, int(parts.get("day") or 1), hour, int(parts["minute"] or 0))
    except ValueError:
        return math.nan
    return (moment - EPOCH + seconds - ahead) / _ONE_DAY


def parse_typed_date(text: str, day_first: bool | None = None) -> float | None:
    """A date typed in a field. `day_first` settles the likes of 01/02/2024, which otherwise give None."""
    possible = [days for days in scan_date(text) or () if not math.isnan(days)]
    if not possible or (day_first is None and possible[0] != possible[-1]):
        return None
    return possible[0] if day_first else possible[-1]
