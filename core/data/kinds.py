"""A column as another kind. Whatever the new kind cannot hold stays as text, so it can be changed back."""

import math
from dataclasses import replace

import numpy as np

from core import formatting
from core.data.display import in_parts
from core.data.read.columns import column_of
from core.data.values.numbers import POINT
from core.progress import paced
from core.table import Column, Indices, Kind, ReadOptions


def as_kind(column: Column, kind: Kind, options: ReadOptions) -> Column:
    """`options` say how the table's file wrote numbers and dates."""
    if kind == column.kind:
        return column
    mark = column.notation.decimal or options.decimal or POINT
    texts, positions = cell_texts(column, mark)
    # A year alone is no date in a file, but it is when a date is asked for.
    readable = [
        f"{text}-01-01" if kind == "date" and len(text) == 4 and text.isdigit() else text for text in texts
    ]
    day_first = options.day_first if column.notation.day_first is None else column.notation.day_first
    how = ReadOptions(decimal=mark, day_first=day_first, kinds={column.name: kind})
    each = column_of(column.name, readable, how, column.notation)
    values = each.values[positions]
    if column.kind == "date" and kind == "number":  # days since 1970
        values = np.where(np.isnan(values), column.values, values)
    strays = _by_row(texts, positions, np.isin(positions, list(each.strays)) & np.isnan(values))
    # Its unit waits for it to hold numbers again.
    order = day_first if each.notation.day_first is None else each.notation.day_first
    notation = each.notation if kind == "number" else replace(column.notation, decimal=mark, day_first=order)
    changed = Column(column.name, kind, values, each.levels, strays=strays, notation=notation)
    now, places = cell_texts(changed, mark)
    differs = np.array(texts, object)[positions] != np.array(now, object)[places]
    return replace(changed, written=_by_row(texts, positions, differs), findings=each.findings)


def cell_texts(column: Column, mark: str) -> tuple[list[str], Indices]:
    """The different texts of its cells, as written where that is known, and each row's among them."""
    values, positions = np.unique(column.values, return_inverse=True)
    places: dict[str, int] = {}
    each = [places.setdefault(_text(column, value, mark), len(places)) for value in paced(values.tolist())]
    positions = np.array(each, np.intp)[positions]
    for own in (column.strays, column.written):
        positions[list(own)] = [places.setdefault(text, len(places)) for text in paced(own.values())]
    return list(places), positions


def _text(column: Column, value: float, mark: str) -> str:
    if math.isnan(value):
        return ""
    if column.kind == "category":
        return column.levels[int(value)]
    if column.kind == "date":
        return formatting.date(value)
    is_plain = column.notation.form in ("plain", "year")
    return (formatting.exact(value) if is_plain else in_parts(column.notation, value, 6)).replace(POINT, mark)


def _by_row(texts: list[str], positions: Indices, chosen: np.ndarray) -> dict[int, str]:
    rows = np.flatnonzero(chosen)
    return {row: texts[at] for row, at in paced(zip(rows.tolist(), positions[rows].tolist(), strict=True))}
