"""Shows a column's values with its currency or unit, and in the marks of the user's region."""

import math
import re
from dataclasses import replace

from core import formatting
from core.data.values.numbers import COMMA
from core.data.values.units import is_currency
from core.language import in_use
from core.table import Column, Notation
from core.words import trc

_WRITTEN_FIRST = re.compile(r".*[$£¥₹₩₱₪₺￥￡￦]|(?:R[sp]|S?Fr)\.?")
_JOINED_UNIT = re.compile(r"[%‰″\"'/]|°$")
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d?\d?\.\d{3}")
_IN_BRACKETS = re.compile(r"[(\[]([^(\[]{1,5})[)\]]$")
_COMMON_UNIT = re.compile(r"%|°[CF]|[kcm]?[mgl][²³]?|km/h|m/s|s|min|h|lb|ft|kWh?")
_MAX_TIME = 1e7


def shown(column: Column, value: float | None, digits: int = 4) -> str:
    if value is None or not math.isfinite(value):
        return formatting.NO_VALUE
    if column.kind == "category":
        return column.levels[int(value)]
    if column.kind == "date":
        return formatting.shown_date(value)
    if column.role == "id" or (column.notation.form == "year" and 0 <= value < 10_000):
        return formatting.number(value, digits).replace(in_use.region.group, "")
    return shown_amount(column, value, digits)


def shown_amount(column: Column, value: float | None, digits: int = 4) -> str:
    """Shows a difference or an error in the column's units."""
    if value is None or not math.isfinite(value):
        return formatting.NO_VALUE
    notation = _notation(column)
    if notation.is_in_parts and abs(value) < _MAX_TIME:
        return formatting.regional(in_parts(notation, value, 0 if abs(value) >= 1 else 1)) + notation.unit
    number = formatting.number(abs(value), digits)
    if notation.currency and len(number.partition(in_use.region.decimal)[2]) == 1 and "e" not in number:
        number = formatting.regional(f"{abs(value):,.2f}")  # not $2.5
    return ("-" if value < 0 else "") + _with_affixes(number, notation)


def with_headings_unit(column: Column) -> Column:
    """Gives the column the unit in its name, as in "Rent (€)", for an answer that stands alone."""
    notation, found = column.notation, _IN_BRACKETS.search(column.name)
    if not found or notation.has_unit or notation.form != "plain":
        return column
    if is_currency(found[1]):
        return replace(column, notation=replace(notation, currency=found[1]))
    is_unit = _COMMON_UNIT.fullmatch(found[1])
    return replace(column, notation=replace(notation, unit=found[1])) if is_unit else column


def unit_name(column: Column) -> str:
    """Names the unit for an axis, whose ticks are plain numbers."""
    notation = _notation(column)
    if notation.form == "feet":
        return trc("unit", "inches")
    if notation.form == "h:mm:ss":
        return trc("unit", "minutes")
    return (notation.currency + _unit(notation)).strip()


def cell_text(column: Column, row: int) -> str:
    """Shows a cell with every digit and no unit, for the grid and its editor."""
    value = float(column.values[row])
    if math.isnan(value) or column.kind == "category":
        return column.text(row)
    if column.kind == "date":
        return formatting.shown_date(value)
    if column.notation.is_in_parts and abs(value) < _MAX_TIME:
        return formatting.regional(in_parts(column.notation, value, places=3))
    if column.formula:  # 0.1 + 0.2 is shown as 0.3
        value = float(f"{value:.15g}")
    has_other_mark = column.notation.decimal == COMMA != in_use.region.decimal
    return unambiguous(value) if has_other_mark else formatting.regional(formatting.exact(value))


def unambiguous(value: float) -> str:
    """Shows every digit in the region's marks. 1.234 gets a zero, so that it cannot pass for a thousand."""
    text = formatting.exact(value)
    return formatting.regional(text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text)


def _notation(column: Column) -> Notation:
    return column.notation if column.kind == "number" else Notation()


def _unit(notation: Notation) -> str:
    return f" {notation.unit}" if notation.unit and not _JOINED_UNIT.match(notation.unit) else notation.unit


def _with_affixes(number: str, notation: Notation) -> str:
    currency = notation.currency
    is_english_euro = currency == "€" and COMMA not in (notation.decimal, in_use.region.decimal)
    if not currency or is_english_euro or _WRITTEN_FIRST.fullmatch(currency):
        return currency + (" " if currency[-1:].isalpha() else "") + number + _unit(notation)
    return f"{number} {currency}{_unit(notation)}"


def in_parts(notation: Notation, value: float, places: int) -> str:
    """Writes a value as 5′7″ or 7:42, the same in every region."""
    sign, size = ("-" if value < 0 else ""), abs(value)
    if notation.form == "feet":
        feet, inches = divmod(round(size, max(places, 1)), 12)
        return sign + (f"{feet:.0f}′" if feet else "") + f"{round(inches, max(places, 1)):.10g}″"
    minutes, seconds = divmod(round(60 * size, places), 60)
    last = f"{seconds:0{3 + places if places else 2}.{places}f}"
    last = last.rstrip("0").rstrip(".") if places else last
    if notation.form == "m:ss":
        return f"{sign}{minutes:.0f}:{last}"
    return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{last}"
