"""The table that a step names or holds, with the step's changes to its cells and rows."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from core.data.editing import exclude_rows, set_cells, set_values
from core.data.read.reader import read_text
from core.data.samples import load_sample
from core.language import in_use
from core.lessons.mistakes import Mistake, in_field
from core.lessons.schema import ColumnKind, Settings, Setup
from core.table import Notation, ReadOptions, Table
from core.words import tr, trn


def table_of(setup: Setup) -> Table:
    if (setup.sample is None) == (setup.table is None):
        raise Mistake("setup.sample", tr("A step needs a sample or a table, but not both."))
    with in_field("setup.table" if setup.sample is None else "setup.sample"):
        table = _read(setup.sample, setup.table, tuple((setup.columns or {}).items()), in_use.language)
    if not setup.held_out:
        return table
    _require_rows(table, setup.held_out, "setup.held_out")
    return replace(table, test_rows=frozenset(row - 1 for row in setup.held_out), test_name=table.name)


@lru_cache(2)
def _read(
    sample: str | None, text: str | None, columns: tuple[tuple[str, ColumnKind], ...], language: str
) -> Table:
    """Most steps use the same table as the one before. Its name is in the `language`."""
    if text is None:
        return load_sample(sample or "")
    if not columns:
        return read_text(text, tr("Lesson table"))
    options = ReadOptions(None, ",", ".", 1, kinds={name: column.kind for name, column in columns})
    table = read_text(text, tr("Lesson table"), options)
    notations = {name: Notation(each.form, "", each.currency, each.unit) for name, each in columns}
    return replace(
        table, columns=tuple(replace(c, notation=notations.get(c.name, c.notation)) for c in table.columns)
    )


def _require_rows(table: Table, rows: Iterable[int], field: str) -> None:
    if max(rows, default=0) > table.rows:
        raise Mistake(
            field, trn("The table has only {count} row.", "The table has only {count} rows.", table.rows)
        )


def edited(table: Table, settings: Settings, field: str) -> Table:
    _require_rows(table, [cell.row for cell in settings.cells or ()], f"{field}.cells")
    _require_rows(table, settings.exclude or (), f"{field}.exclude")
    with in_field(f"{field}.cells"):
        for cell in settings.cells or ():
            column = table.column(cell.column)
            if isinstance(cell.value, str) or column.kind != "number":
                table = set_cells(table, {(cell.row - 1, table.columns.index(column)): str(cell.value)})
            else:
                table = set_values(table, cell.row - 1, {column.name: cell.value})
    if settings.exclude is None:
        return table
    return exclude_rows(replace(table, excluded=frozenset()), [row - 1 for row in settings.exclude], True)
