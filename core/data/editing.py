"""Edits a table. Each edit returns a new Table that shares the columns it did not touch."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.data import formulas, limits
from core.data.assess import assessed
from core.data.cell_edits import as_kind, typed_into, with_levels, with_values
from core.data.read.dialect import OpenQuote, split_rows
from core.data.read.names import clean_name
from core.data.rows import moved_up, recoded, without_rows
from core.errors import UserError
from core.table import Column, Kind, Table, label_key, match_labels
from core.words import QUOTED, Message, tr

_FIRST_ROWS = 10


def empty_table() -> Table:
    return _with_columns(Table(tr("New table"), ()), [_empty_column(name, _FIRST_ROWS) for name in "xy"])


def set_cells(table: Table, cells: Mapping[tuple[int, int], str]) -> Table:
    """Types text into cells, given by (row, column index). Rows past the end grow the table."""
    typed: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for (row, index), text in cells.items():
        if row < 0 or not 0 <= index < len(table.columns):
            raise UserError(
                tr("The table does not have enough columns for those cells."),
                tr("Add columns for them first."),
            )
        typed[index][row] = text
    changed = _without_formulas(table, typed)
    table = _grown(table, 1 + max((row for row, _ in cells), default=-1))
    columns = list(table.columns)
    for index in changed:
        columns[index] = typed_into(columns[index], typed[index], table.reading.used)
    return _with_columns(table, columns, changed)


def set_values(table: Table, row: int, values: Mapping[str, float]) -> Table:
    """Sets cells of one row to values as Column.values holds them. Row `table.rows` is a new one."""
    given = {table.columns.index(table.column(name)): value for name, value in values.items()}
    if worked_out := [table.columns[index] for index in given if table.columns[index].formula]:
        raise _follows_formula(worked_out[0])
    table = _grown(table, row + 1)
    columns = list(table.columns)
    for index, value in given.items():
        columns[index] = with_values(columns[index], {row: value if math.isfinite(value) else math.nan}, {})
    return _with_columns(table, columns, given)


def insert_rows(table: Table, at: int, count: int) -> Table:
    limits.check_shape(table.name, table.rows + count, len(table.columns))

    def moved(row: int) -> int:
        return row + count if row >= at else row

    columns = [
        replace(
            column,
            values=np.concatenate([column.values[:at], np.full(count, np.nan), column.values[at:]]),
            strays={moved(row): text for row, text in column.strays.items()},
            written={moved(row): text for row, text in column.written.items()},
        )
        for column in table.columns
    ]
    excluded, test_rows = (frozenset(map(moved, rows)) for rows in (table.excluded, table.test_rows))
    # Empty rows change nothing about the other columns.
    changed = {i for i, c in enumerate(columns) if c.strays or c.formula or c.role == "constant"}
    return _with_columns(replace(table, excluded=excluded, test_rows=test_rows), columns, changed)


def delete_rows(table: Table, rows: Iterable[int]) -> Table:
    deleted = np.unique(np.fromiter(rows, np.intp))
    excluded, test_rows = (
        frozenset(moved_up(list(some), deleted).values()) for some in (table.excluded, table.test_rows)
    )
    table = replace(
        table, excluded=excluded, test_rows=test_rows, test_name=table.test_name if test_rows else ""
    )
    return _with_columns(table, [without_rows(column, deleted) for column in table.columns])


def exclude_rows(table: Table, rows: Iterable[int], excluded: bool) -> Table:
    chosen = frozenset(map(int, rows))
    return replace(table, excluded=table.excluded | chosen if excluded else table.excluded - chosen)


def with_test_rows(table: Table, other: Table) -> Table:
    """Adds the rows of `other` below the table's own, in place of any test rows that it had."""
    table = without_test_rows(table)
    if not any(map(other.find, table.names)):
        raise UserError(
            tr("{file} has none of the columns of {table}.", file=other.name, table=table.name),
            tr("Choose a file whose columns have the same names."),
        )
    limits.check_shape(table.name, table.rows + other.rows, len(table.columns))
    longer = []
    for column in table.columns:
        more = other.find(column.name) or _empty_column(column.name, other.rows)
        longer.append(_joined(column, as_kind(more, column.kind, other.reading.used)))
    added = frozenset(range(table.rows, table.rows + other.rows))
    joined = _with_columns(replace(table, test_rows=added, test_name=other.name), longer)
    # Test rows have no say in which columns are features.
    pairs = zip(joined.columns, table.columns, strict=True)
    return replace(
        joined, columns=tuple(new.described(role=old.role, reason=old.reason) for new, old in pairs)
    )


def without_test_rows(table: Table) -> Table:
    return delete_rows(table, table.test_rows) if table.test_rows else table


def add_column(table: Table, name: str) -> Table:
    return _with_another(table, _empty_column(_free_name(name, table.names), table.rows))


def add_formula(table: Table, name: str, formula: str) -> Table:
    return _with_another(table, formulas.evaluate(formula, table, _free_name(name, table.names)))


def set_formula(table: Table, index: int, formula: str) -> Table:
    """Changes a column's formula. With a blank one, it keeps its values and stops following the others."""
    old = table.columns[index]
    new = formulas.evaluate(formula, table, old.name) if formula.strip() else replace(old, formula="")
    return _with_one_changed(table, index, new)


def change_kind(table: Table, index: int, kind: Kind) -> Table:
    column, used = table.columns[index], table.reading.used
    if kind == column.kind:
        return table
    if column.formula:
        raise UserError(
            tr("“{name}” is calculated by a formula, so it holds numbers.", name=column.name),
            tr("First remove the column's formula. Its values will stay."),
        )
    table = _with_kinds(table, {**used.kinds, column.name: kind})
    return _with_one_changed(table, index, as_kind(column, kind, used))


def rename_column(table: Table, index: int, name: str) -> Table:
    old = table.columns[index].name
    name = _free_name(name, [other for other in table.names if other != old])
    columns = [
        column.described(formula=formulas.renamed(column.formula, table, old, name))
        if column.formula
        else column
        for column in table.columns
    ]
    findings = tuple(
        Message(each.id, {**each.values, "name": name}) if "name" in each.values else each
        for each in columns[index].findings
    )
    columns[index] = columns[index].described(name=name, findings=findings)
    kinds = {name if key == old else key: kind for key, kind in table.reading.used.kinds.items()}
    return _with_columns(_with_kinds(table, kinds), columns, {index})


def delete_column(table: Table, index: int) -> Table:
    if len(table.columns) == 1:
        raise UserError(
            tr("A table needs at least one column."), tr("Add another before you delete this one.")
        )
    name = table.columns[index].name
    if users := [QUOTED(text=c.name) for c in table.columns if name in formulas.named_in(c.formula, table)]:
        raise UserError(
            tr("“{name}” is needed to calculate {others}.", name=name, others=tuple(users)),
            tr("Change or delete each formula that uses it first."),
        )
    table = _with_kinds(table, {key: kind for key, kind in table.reading.used.kinds.items() if key != name})
    return _with_columns(table, table.columns[:index] + table.columns[index + 1 :], ())


def split_cells(text: str) -> list[list[str]]:
    """Splits a pasted block into rows of cells at its tabs. A comma stays in its cell."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        rows = [row.cells or [""] for row in split_rows(text, "\t")]
    except OpenQuote:
        rows = [line.split("\t") for line in text.removesuffix("\n").split("\n")]
    return rows if text else []


def _empty_column(name: str, rows: int) -> Column:
    return Column(name, "number", np.full(rows, np.nan))


def _with_columns(table: Table, columns: Sequence[Column], changed: Collection[int] | None = None) -> Table:
    """Updates formulas and roles. `changed` are the places of the columns that differ; None means all."""
    changed = range(len(columns)) if changed is None else changed
    table = formulas.followed(replace(table, columns=tuple(columns)), [columns[i].name for i in changed])
    followers = {index for index, column in enumerate(table.columns) if column is not columns[index]}
    return replace(table, columns=assessed(table.columns, {*changed, *followers}))


def _with_one_changed(table: Table, index: int, column: Column) -> Table:
    return _with_columns(table, [*table.columns[:index], column, *table.columns[index + 1 :]], {index})


def _with_another(table: Table, column: Column) -> Table:
    limits.check_shape(table.name, table.rows, len(table.columns) + 1)
    return _with_one_changed(table, len(table.columns), column)


def _with_kinds(table: Table, kinds: Mapping[str, Kind]) -> Table:
    return replace(table, reading=replace(table.reading, used=replace(table.reading.used, kinds=kinds)))


def _grown(table: Table, rows: int) -> Table:
    return insert_rows(table, table.rows, rows - table.rows) if rows > table.rows else table


def _without_formulas(table: Table, indices: Collection[int]) -> list[int]:
    """Returns the columns that can be typed in. A pasted or cleared block passes over formula columns."""
    plain = [index for index in indices if not table.columns[index].formula]
    if indices and not plain:
        raise _follows_formula(table.columns[min(indices)])
    return plain


def _follows_formula(column: Column) -> UserError:
    return UserError(
        tr("“{name}” is calculated by a formula.", name=column.name),
        tr("Change the formula, or the columns that it uses."),
    )


def _free_name(name: str, taken: Iterable[str]) -> str:
    if not (name := clean_name(name)):
        raise UserError(tr("A column needs a name."), tr("Type one."))
    if label_key(name) in map(label_key, taken):
        raise UserError(
            tr("There is already a column named “{name}”.", name=name), tr("Choose another name.")
        )
    return name


def _joined(upper: Column, lower: Column) -> Column:
    if upper.kind == "category":
        matches = zip(lower.levels, match_labels(lower.levels, upper.levels), strict=True)
        labels = [label if place is None else upper.levels[place] for label, place in matches]
        upper = with_levels(upper, labels)
        lower = recoded(lower, np.array(match_labels(labels, upper.levels), np.intp), upper.levels)
    return replace(
        upper,
        values=np.concatenate([upper.values, lower.values]),
        strays={**upper.strays, **{len(upper.values) + row: text for row, text in lower.strays.items()}},
    )
