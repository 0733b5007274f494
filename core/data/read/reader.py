"""A file, or pasted cells, into a Table."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import get_args

import numpy as np

from core.data import file_messages, limits
from core.data.assess import assessed
from core.data.read.columns import ColumnReader
from core.data.read.grid import HEAD_ROWS, Grid, Misfits, Passes, block_of
from core.data.read.layout import find_layout
from core.data.read.names import default_names, unique_names
from core.data.read.non_data_rows import find_non_data_rows, find_second_table, row_text
from core.data.read.omissions import Omissions
from core.data.read.suspect_layout import doubts_on_layout, refuse_unsplit
from core.data.read.text.decoding import detect_encoding, guess_warnings
from core.data.read.text.delimited import TextGrid
from core.data.read.text.file_bytes import Bytes, FileBytes
from core.data.rows import without_rows
from core.data.values.cells import shortened
from core.data.values.numbers import OTHER_MARK
from core.errors import UserError
from core.table import Indices, Kind, Reading, ReadOptions, Table, label_key
from core.words import Message, tr

_WORK_IT_OUT = ReadOptions()
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path, options: ReadOptions = _WORK_IT_OUT, like: Table | None = None) -> Table:
    """With `like`, the columns that have its names are read as more rows of them."""
    with _opened(path) as data:
        if data[:4] in _WORKBOOK_STARTS:
            return _read_workbook(data[:], path.name, options, like)
        encoding = options.encoding or detect_encoding(data, path.name)
        findings = [] if options.encoding else guess_warnings(encoding)
        return _read_delimited(data, path.name, replace(options, encoding=encoding), findings, like)


def read_text(text: str, name: str, options: ReadOptions = _WORK_IT_OUT) -> Table:
    return _read_delimited(text.encode(errors="replace"), name, replace(options, encoding="utf-8"), [], None)


@contextmanager
def _opened(path: Path) -> Iterator[FileBytes]:
    try:
        if not path.exists():
            raise UserError(
                tr("There is no file at {path}.", path=str(path)), tr("Check its name and folder.")
            )
        if not path.is_file():
            raise UserError(
                tr("{path} is a folder or a device, not a file.", path=str(path)),
                tr("Choose a file that holds a table."),
            )
        with path.open("rb") as file:
            data = FileBytes(file, path.name)
            limits.check_bytes(path.name, len(data))
            yield data
    except MemoryError:
        raise limits.too_large(tr("There is not enough memory to read {file}.", file=path.name)) from None
    except OSError as error:
        raise UserError(
            tr(
                "{file} cannot be opened: {cause}.",
                file=path.name,
                cause=(error.strerror or str(error)).lower(),
            ),
            tr("Close it in any other program, and check that you are allowed to read it."),
        ) from None


def _read_workbook(data: bytes, name: str, options: ReadOptions, like: Table | None) -> Table:
    from core.data.read.workbook import SheetGrid

    grid = SheetGrid(data, name, options.sheet)
    is_guess = options.sheet is None and len(grid.sheets) > 1
    findings = [file_messages.ONE_SHEET(sheets=grid.sheets, sheet=grid.sheet)] * is_guess
    options = replace(options, sheet=grid.sheet, encoding=None, delimiter=None)
    table = _read_grid(grid, name, options, findings, like)
    return replace(table, reading=replace(table.reading, sheets=grid.sheets))


def _read_delimited(
    data: Bytes, name: str, options: ReadOptions, findings: list[Message], like: Table | None
) -> Table:
    assert options.encoding
    try:
        grid = TextGrid(data, name, options.encoding, options.delimiter)
        options = replace(
            options,
            delimiter=grid.delimiter,
            header_row=grid.header_line or options.header_row,
            sheet=None,
            kinds={**grid.kinds, **options.kinds},
        )
        return _read_grid(grid, name, options, findings, like)
    except UnicodeError:
        raise UserError(
            tr("{file} is not all in the encoding {encoding}.", file=name, encoding=options.encoding),
            tr("Choose another encoding, or save the file again as CSV in UTF-8."),
        ) from None


def _read_grid(
    grid: Grid, name: str, options: ReadOptions, findings: list[Message], like: Table | None
) -> Table:
    if options.decimal not in (None, *OTHER_MARK):
        raise UserError(
            tr("“{text}” cannot be a decimal mark.", text=shortened(options.decimal or "")),
            tr("Use a point or a comma."),
        )
    if not grid.head:
        raise UserError(tr("{file} is empty.", file=name), tr("Choose a file that holds a table."))
    limits.check_shape(name, 1, max(len(row.cells) for row in grid.head))
    layout = find_layout(grid.head, options.header_row)
    refuse_unsplit(name, grid.head)
    header = layout.names or [""] * layout.body.width
    sample = block_of(grid.head, layout.body).columns
    names, renamed = unique_names(layout.names or default_names(sample))

    known = {index: column for index, name in enumerate(names) if like and (column := like.find(name))}
    reader = ColumnReader(names, _kinds(names, options.kinds), options, known)
    passes = Passes(grid, layout.body)
    columns = reader.read(sample, passes.run)
    lines = np.concatenate(passes.lines)

    if (second := find_second_table(columns, header, lines)) is not None:
        findings = [*findings, file_messages.SECOND_TABLE(line=int(lines[second]))]
        passes = Passes(grid, replace(layout.body, last_line=int(lines[second - 1])))
        sample = block_of(grid.head, passes.body).columns
        columns, lines = reader.read(sample, passes.run), np.concatenate(passes.lines)

    non_data = find_non_data_rows(columns, header)
    left_out = {
        int(lines[row]): wording(line=int(lines[row]), text=shortened(row_text(columns, row)))
        for row, wording in sorted(non_data.items())
    }
    if len(dropped := np.array(sorted(non_data.keys() | _trailing_gaps(lines, passes.misfits)), np.intp)):
        columns, lines = [without_rows(column, dropped) for column in columns], np.delete(lines, dropped)
    if non_data and len(grid.head) < HEAD_ROWS:  # in a short table they may have outvoted the data
        rest = block_of((row for row in grid.head if row.line not in left_out), passes.body)
        columns, lines = reader.read(rest.columns, lambda _: [rest.columns]), rest.lines

    omissions = Omissions([*findings, *renamed, *doubts_on_layout(columns, header, lines, options.delimiter)])
    omissions.add(layout.left_out)
    omissions.add(list(left_out.values()))
    omissions.add_misfits(passes.misfits, left_out)
    columns = omissions.without_nameless(columns, header)
    if not len(lines) or not columns:
        raise UserError(tr("{file} has no rows of data.", file=name), tr("Add rows below the header."))

    used = replace(
        options, decimal=reader.decimal_mark(), day_first=reader.day_first, header_row=layout.header_line
    )
    reading = Reading(used, omissions=tuple(omissions.left_out), findings=tuple(omissions.findings))
    return Table(name, assessed(columns, range(len(columns)), lines), reading=reading)


def _trailing_gaps(lines: Indices, misfits: Sequence[Misfits]) -> set[int]:
    """The rows that are only empty lines at the end of a table of one column."""
    gaps = {line for part in misfits for line in part.gaps}
    return set(takewhile(lambda row: lines[row] in gaps, reversed(range(len(lines)))))


def _kinds(names: Sequence[str], kinds: Mapping[str, Kind]) -> dict[int, Kind]:
    """By position. A name that is not there is passed over, since another header row changes the names."""
    if unknown := set(kinds.values()) - set(get_args(Kind)):
        raise UserError(
            tr("“{text}” is not a kind of column.", text=shortened(min(unknown))),
            tr("Use number, date or category."),
        )
    wanted = {label_key(name): kind for name, kind in kinds.items()}
    return {index: wanted[key] for index, name in enumerate(names) if (key := label_key(name)) in wanted}
