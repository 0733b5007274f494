"""Changes some of a column's cells, or its kind."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from core import formatting
from core.data.display import in_parts
from core.data.read.columns import column_of
from core.data.rows import recoded, with_used_levels
from core.data.typed import readings, region_mark
from core.data.values.cells import is_missing
from core.data.values.dates import scan_date
from core.data.values.labels import clean_label, is_blank_label
from core.data.values.number_columns import NumberCollector
from core.data.values.number_formats import NumberFormat
from core.data.values.numbers import COMMA, POINT
from core.language import in_use
from core.progress import paced
from core.table import Column, Indices, Kind, Notation, ReadOptions, match_labels, word_key

# A column with more cells than this has shown what kind it is.
_MAX_RETYPED = 1000
# Among more labels than this, a new one is not compared with each for its case.
_MAX_COMPARED = 10_000


def typed_into(column: Column, texts: Mapping[int, str], options: ReadOptions) -> Column:
    """Types text into cells. `options` say how the file was read, and which kinds the user chose."""
    notation = column.notation
    day_first = options.day_first if notation.day_first is None else notation.day_first
    notation = replace(notation, decimal=notation.decimal or options.decimal or "", day_first=day_first)
    if column.filled <= len(texts) and np.isnan(np.delete(column.values, list(texts))).all():
        notation = Notation(decimal=notation.decimal, day_first=day_first)  # it starts again
    edited = _in_its_kind(column.described(notation=notation), texts)
    if column.name in options.kinds or edited.filled + len(edited.strays) > _MAX_RETYPED:
        return edited
    # A short column follows its cells, so that a first slip does not fix its kind for good.
    typed = {row: text.strip() for row, text in texts.items() if text.strip() != edited.text(row)}
    edited = replace(edited, written={**edited.written, **typed})
    fresh = _read_afresh(edited)
    if fresh.kind != column.kind:
        return fresh
    if column.kind != "number":
        return edited
    # A cell that seemed a stray may show the column's unit, and a new time that the night passes midnight.
    is_better = len(fresh.strays) < len(edited.strays) or fresh.notation.midnight > notation.midnight
    return (
        fresh if is_better else replace(edited, notation=replace(notation, currency=fresh.notation.currency))
    )


def with_values(column: Column, values: Mapping[int, float], strays: Mapping[int, str]) -> Column:
    changed = column.values.copy()
    changed[list(values)] = list(values.values())
    kept_strays, written = dict(column.strays), dict(column.written)
    for row in values:
        kept_strays.pop(row, None)
        written.pop(row, None)
    return with_used_levels(
        replace(column, values=changed, strays=kept_strays | dict(strays), written=written)
    )


def _read_afresh(column: Column) -> Column:
    mark = column.notation.decimal or region_mark("".join(column.written.values()))
    texts, positions = cell_texts(column, mark)
    rows = sorted({*np.flatnonzero(~np.isnan(column.values)).tolist(), *column.strays})
    cells = [texts[position] for position in positions[rows]]
    order = in_use.region.day_first if column.notation.day_first is None else column.notation.day_first
    # If every cell is still as it was typed, its unit was only a guess: 263K may yet be joined by 1.5M.
    notation = Notation() if len(column.written) >= column.filled else column.notation
    read = column_of(column.name, cells, ReadOptions(decimal=mark, day_first=order), notation)
    values = np.full(len(column.values), np.nan)
    values[rows] = read.values
    return replace(
        read,
        values=values,
        strays={rows[at]: text for at, text in read.strays.items()},
        written={row: cells[at] for at, row in enumerate(rows) if cells[at] != read.text(at)},
        notation=replace(read.notation, decimal=column.notation.decimal),
    )


def _in_its_kind(column: Column, texts: Mapping[int, str]) -> Column:
    if column.kind == "category":
        return _with_labels(column, texts)
    # What a pasted block proves about itself counts for more than the column's habit.
    mark = order = None
    if len(texts) > 1 and column.kind == "date":
        order = _proven_order(texts.values())
    elif len(texts) > 1:
        together = NumberCollector(NumberFormat())
        together.add(list(texts.values()))
        mark = together.proven_mark
    # A file with decimal commas is its user's own. One with points may come from anywhere.
    mark = mark or (COMMA if column.notation.decimal == COMMA else None)
    read = {text: readings(column, text, mark, order) for text in paced(set(texts.values()))}
    strays = {row: text.strip() for row, text in texts.items() if not read[text] and not is_missing(text)}
    return with_values(column, {row: next(iter(read[text]), math.nan) for row, text in texts.items()}, strays)


def _proven_order(texts: Iterable[str]) -> bool | None:
    """Tells whether the day is first, if one of the dates such as 19/03/2023 shows it."""
    for text in paced(texts):
        by_day, by_month = scan_date(text) or (0.0, 0.0)
        if math.isnan(by_day) or math.isnan(by_month):
            return math.isnan(by_month)
    return None


def _with_labels(column: Column, texts: Mapping[int, str]) -> Column:
    typed = list(dict.fromkeys(texts.values()))
    known = column.levels if len(column.levels) <= _MAX_COMPARED else ()
    labels: dict[str, str] = {}
    new: dict[str, str] = {}
    for text, place in zip(typed, match_labels(typed, known), strict=True):
        if place is not None:
            labels[text] = known[place]
        elif not is_blank_label(text):
            labels[text] = new.setdefault(word_key(text), clean_label(text))
    column = with_levels(column, new.values())
    places = {text: bisect_left(column.levels, label) for text, label in labels.items()}
    return with_values(column, {row: places.get(text, math.nan) for row, text in texts.items()}, {})


def with_levels(column: Column, labels: Iterable[str]) -> Column:
    """Adds these labels to the column's levels."""
    levels = column.levels
    places = {label: bisect_left(levels, label) for label in sorted(labels)}
    if not (new := {label: at for label, at in places.items() if levels[at : at + 1] != (label,)}):
        return column
    merged, start = list[str](), 0
    for label, at in new.items():
        merged += (*levels[start:at], label)
        start = at
    old = np.arange(len(levels))
    return recoded(
        column, old + np.searchsorted(list(new.values()), old, "right"), (*merged, *levels[start:])
    )


def as_kind(column: Column, kind: Kind, options: ReadOptions) -> Column:
    """Changes a column's kind. What the new kind cannot hold stays as text, so it can be changed back.

    `options` say how the table's file wrote numbers and dates.
    """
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
    # Rows are compared as numbers, because comparing a million texts would hold Python's lock.
    old_places = {text: place for place, text in enumerate(paced(texts))}
    differs = np.array([old_places.get(text, -1) for text in paced(now)], np.intp)[places] != positions
    return replace(changed, written=_by_row(texts, positions, differs), findings=each.findings)


def cell_texts(column: Column, mark: str) -> tuple[list[str], Indices]:
    """Returns the different texts of the cells, as written if that is known, and each row's among them."""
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
    text = in_parts(column.notation, value, 6) if column.notation.is_in_parts else formatting.exact(value)
    return text.replace(POINT, mark)


def _by_row(texts: list[str], positions: Indices, chosen: np.ndarray) -> dict[int, str]:
    rows = np.flatnonzero(chosen)
    return {row: texts[at] for row, at in paced(zip(rows.tolist(), positions[rows].tolist(), strict=True))}
