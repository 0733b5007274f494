"""Writes numbers, dates and lists as people read them."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

from core.language import in_use

NO_VALUE = "–"
MAX_WHOLE_DIGITS = 15
EPOCH = datetime(1970, 1, 1)


def regional(text: str) -> str:
    """Gives a number that Python has written the decimal and thousands marks of the user's region."""
    return text.translate({ord("."): in_use.region.decimal, ord(","): in_use.region.group})


def whole(value: int) -> str:
    return regional(f"{value:,}")


def number(value: float | None, digits: int = 4, longest: int = MAX_WHOLE_DIGITS) -> str:
    return regional(plain_number(value, digits, longest))


def plain_number(value: float | None, digits: int = 4, longest: int = MAX_WHOLE_DIGITS) -> str:
    """Writes at least `digits` significant digits, grouped in thousands, in the same way in every region.

    A number with more than `longest` digits before the point is written with a power of ten.
    """
    if value is None or not math.isfinite(value):
        return NO_VALUE
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 <= magnitude < longest:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{_trimmed(mantissa)}e{int(exponent)}"
    return _trimmed(f"{value:,.{max(0, digits - 1 - magnitude)}f}")


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text


def exact(value: float) -> str:
    """Returns the shortest text that reads back as the same number. It is the same in every region."""
    return repr(float(value)).removesuffix(".0")


def percent(share: float | None) -> str:
    """Writes a share as a percentage, which is never rounded to 0% or 100%."""
    if share is None or not math.isfinite(share):
        return NO_VALUE
    if 0 < share < 0.001:
        return regional("<0.1%")
    if 0.999 < share < 1:
        return regional(">99.9%")
    return regional(f"{_trimmed(f'{100 * share:.1f}')}%")


def date(days: float) -> str:
    """Writes days since 1970 as an ISO date, with the time of day if there is one."""
    try:
        moment = EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    except (OverflowError, ValueError):
        return NO_VALUE
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def shown_date(days: float) -> str:
    """Writes days since 1970 as a date in the order and marks of the user's region."""
    day, space, time = date(days).partition(" ")
    if day == NO_VALUE:
        return day
    parts = dict(zip(("year", "month", "day"), map(int, day.split("-")), strict=True))
    return in_use.region.date.format_map(parts) + space + time


def listed(items: Sequence[str], most: int = 8) -> str:
    """Joins items as a sentence does: "a, b and c", or "a, b and 5 more"."""
    catalogue, rest = in_use.catalogue, len(items) - most
    # Translators: between the items of a list.
    comma = catalogue.pgettext("list", ", ")
    if rest > 0:
        sentence = catalogue.ngettext("{items} and {count} more", "{items} and {count} more", rest)
        return sentence.format(items=comma.join(items[:most]), count=whole(rest))
    if len(items) < 2:
        return "".join(items)
    return catalogue.gettext("{items} and {last}").format(items=comma.join(items[:-1]), last=items[-1])
