"""Numbers, dates and lists as people read them."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

NO_VALUE = "–"
EPOCH = datetime(1970, 1, 1)


def number(value: float | None, digits: int = 4) -> str:
    """At least `digits` significant digits, grouped in thousands. Never "nan" or "inf"."""
    if value is None or not math.isfinite(value):
        return NO_VALUE
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 <= magnitude < 15:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{_trimmed(mantissa)}e{int(exponent)}"
    return _trimmed(f"{value:,.{max(0, digits - 1 - magnitude)}f}")


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text


def exact(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def percent(share: float | None) -> str:
    """A share as a percentage that is never rounded to a certainty it does not have."""
    if share is None or not math.isfinite(share):
        return NO_VALUE
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{_trimmed(f'{100 * share:.1f}')}%"


def date(days: float) -> str:
    """Days since 1970 as an ISO date, with the time of day if there is one."""
    try:
        moment = EPOCH + timedelta(milliseconds=round(days * 86_400_000))
    except (OverflowError, ValueError):
        return NO_VALUE
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 8) -> str:
    """As in a sentence: "a, b and c", or "a, b and 5 more"."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
