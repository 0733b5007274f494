"""Edits. Each returns a new Table that shares the columns it did not touch."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.data import limits
from core.data.assess import assessed
from core.data.read.columns import column_of
from core.data.read.dialect import OpenQuote, split_rows
from core.data.read.names import clean_name
from core.data.rows import moved_up, recoded, with_used_levels, without_rows
from core.data.values.cells import is_missing
from core.data.values.collectors import NumberCollector, Spelling
from core.data.values.dates import parse_typed_date, scan_date
from core.data.values.numbers import POINT, parse_typed
from core.data.values.textual import clean_label, is_blank_label, paced
from core.errors import UserError
from core.table import Column, Table, label_key

# A column with more cells than this has shown what kind it is.
_MOST_RETYPED = 1000


def empty_table(names: Sequence[str] = ("x", "y"), rows: int = 10) -> Table:
    return _with_columns(Table("New table", ()), [_empty_column(name, rows) for name in names])


def set_cells(table: Table, cells: Mapping[tuple[int, int], str]) -> Table:
    """Type text into cells, given by (row, column index). Rows past the end grow the table."""
    typed: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for (row, index), text in cells.items():
        if row < 0 or not 0 <= index < len(table.columns):
            raise UserError("Those cells do not fit in the table.", "Add columns for them first.")
        typed[index][row] = text
    table = _grown(table, 1 + max((row for row, _ in cells), default=-1))
    columns = list(table.columns)
    for index, texts in typed.items():
        column = columns[index]
        is_fixed = column.name in table.reading.used.kinds
        columns[index] = (_typed_into if is_fixed else _typed_freely)(
            column, texts, table.reading.used.day_first
        )
    return _with_columns(table, columns, typed)


def set_values(table: Table, row: int, values: Mapping[str, float]) -> Table:
    """Set cells of one row to values as Column.values holds them. Row `table.rows` is a new one."""
    table = _grown(table, row + 1)
    columns = list(table.columns)
    changed = {columns.index(table.column(name)): value for name, value in values.items()}
    for index, value in changed.items():
        columns[index] = _with_values(columns[index], {row: value if math.isfinite(value) else math.nan}, {})
    return _with_columns(table, columns, changed)


def insert_rows(table: Table, at: int, count: int) -> Table:
    limits.check_shape(table.name, table.rows + count, len(table.columns))

    def moved(row: int) -> int:
        return row + count * (row >= at)

    columns = [
        replace(
            column,
            values=np.concatenate([column.values[:at], np.full(count, np.nan), column.values[at:]]),
            strays={moved(row): text for row, text in column.strays.items()},
        )
        for column in table.columns
    ]
    return _with_columns(replace(table, excluded=frozenset(map(moved, table.excluded))), columns)


def delete_rows(table: Table, rows: Iterable[int]) -> Table:
    deleted = np.unique(np.fromiter(rows, np.intp))
    excluded = frozenset(moved_up(list(table.excluded), deleted).values())
    columns = [without_rows(column, deleted) for column in table.columns]
    return _with_columns(replace(table, excluded=excluded), columns)


def exclude_rows(table: Table, rows: Iterable[int], excluded: bool) -> Table:
    chosen = frozenset(map(int, rows))
    return replace(table, excluded=table.excluded | chosen if excluded else table.excluded - chosen)


def add_column(table: Table, name: str) -> Table:
    limits.check_shape(table.name, table.rows, len(table.columns) + 1)
    column = _empty_column(_free_name(name, table.names), table.rows)
    return _with_columns(table, [*table.columns, column], {len(table.columns)})


def rename_column(table: Table, index: int, name: str) -> Table:
    columns, old = list(table.columns), table.columns[index].name
    name = _free_name(name, [other for other in table.names if other != old])
    notes = tuple(note.replace(f"“{old}”", f"“{name}”", 1) for note in columns[index].notes)
    columns[index] = replace(columns[index], name=name, notes=notes)
    used = table.reading.used
    kinds = {name if key == old else key: kind for key, kind in used.kinds.items()}
    table = replace(table, reading=replace(table.reading, used=replace(used, kinds=kinds)))
    return _with_columns(table, columns, {index})


def delete_column(table: Table, index: int) -> Table:
    if len(table.columns) == 1:
        raise UserError("A table needs at least one column.", "Add another before you delete this one.")
    return _with_columns(table, table.columns[:index] + table.columns[index + 1 :], ())


def split_cells(text: str) -> list[list[str]]:
    """A pasted block as rows of cells. Spreadsheets put tabs between cells; a comma stays in its cell."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        rows = [row.cells or [""] for row in split_rows(text, "\t")]
    except OpenQuote:
        rows = [line.split("\t") for line in text.removesuffix("\n").split("\n")]
    return rows if text else []


def _empty_column(name: str, rows: int) -> Column:
    return Column(name, "number", np.full(rows, np.nan))


def _with_columns(table: Table, columns: Sequence[Column], changed: Container[int] | None = None) -> Table:
    return replace(table, columns=assessed(columns, range(len(columns)) if changed is None else changed))


def _grown(table: Table, rows: int) -> Table:
    return insert_rows(table, table.rows, rows - table.rows) if rows > table.rows else table


def _free_name(name: str, taken: Iterable[str]) -> str:
    if not (name := clean_name(name)):
        raise UserError("A column needs a name.", "Type one.")
    if label_key(name) in map(label_key, taken):
        raise UserError(f"There is already a column named “{name}”.", "Choose another name.")
    return name


def _typed_freely(column: Column, texts: Mapping[int, str], day_first: bool | None) -> Column:
    """A short column takes the kind of most of its cells, so that a first slip does not fix it for good."""
    edited = _typed_into(column, texts, day_first)
    filled = np.flatnonzero(~np.isnan(column.values))
    if len(filled) + len(column.strays) > _MOST_RETYPED:
        return edited
    cells = {row: column.text(row) for row in [*filled.tolist(), *column.strays]} | dict(texts)
    if (kind := column_of(column.name, list(cells.values())).kind) == column.kind:
        return edited
    return _typed_into(replace(_empty_column(column.name, len(column.values)), kind=kind), cells, day_first)


def _typed_into(column: Column, texts: Mapping[int, str], day_first: bool | None) -> Column:
    if column.kind == "category":
        return _with_labels(column, texts)
    if column.kind == "date":
        day_first = _shown_order(texts.values(), day_first)
        parsed = {row: parse_typed_date(text, day_first) for row, text in paced(texts.items())}
    else:
        together = NumberCollector(Spelling())
        together.add(list(texts.values()))
        mark = together.proven_mark or POINT
        parsed = {row: parse_typed(text, mark) for row, text in paced(texts.items())}
    strays = {
        row: text.strip() for row, text in texts.items() if parsed[row] is None and not is_missing(text)
    }
    values = {row: math.nan if value is None else value for row, value in parsed.items()}
    return _with_values(column, values, strays)


def _shown_order(texts: Iterable[str], otherwise: bool | None) -> bool | None:
    """Whether the day is first, if one of the dates such as 19/03/2023 shows it."""
    for text in texts:
        by_day, by_month = scan_date(text) or (0.0, 0.0)
        if math.isnan(by_day) or math.isnan(by_month):
            return math.isnan(by_month)
    return otherwise


def _with_labels(column: Column, texts: Mapping[int, str]) -> Column:
    keys = set(map(label_key, texts.values()))
    spellings = {key: level for level in paced(column.levels) if (key := label_key(level)) in keys}
    known = len(spellings)
    labels = {
        row: spellings.setdefault(label_key(text), clean_label(text))
        for row, text in texts.items()
        if label_key(text) in spellings or not is_blank_label(text)
    }
    if new := sorted(list(spellings.values())[known:]):
        old = np.arange(len(column.levels))
        places = old + np.searchsorted([bisect_left(column.levels, label) for label in new], old, "right")
        column = recoded(column, places, tuple(sorted([*column.levels, *new])))
    values = {row: bisect_left(column.levels, labels[row]) if row in labels else math.nan for row in texts}
    return _with_values(column, values, {})


def _with_values(column: Column, values: Mapping[int, float], strays: Mapping[int, str]) -> Column:
    changed = column.values.copy()
    changed[list(values)] = list(values.values())
    kept = {row: text for row, text in column.strays.items() if row not in values}
    return with_used_levels(replace(column, values=changed, strays=kept | dict(strays)))
