"""A file, or pasted cells, into a Table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import get_args

import numpy as np

from core.data import limits
from core.data.assess import assessed
from core.data.read.columns import ColumnReader
from core.data.read.decoding import detect_encoding, guess_warnings
from core.data.read.delimited import TextGrid
from core.data.read.grid import HEAD_ROWS, Grid, Misfits, Passes, block_of
from core.data.read.layout import find_layout
from core.data.read.mishaps import mishap_warnings, refuse_unsplit
from core.data.read.names import default_names, unique_names
from core.data.read.non_data_rows import find_asides, find_second_table
from core.data.read.omissions import Omissions
from core.data.rows import without_rows
from core.data.values.cells import quoted
from core.data.values.numbers import OTHER_MARK
from core.errors import UserError
from core.formatting import listed
from core.table import Indices, Kind, Reading, ReadOptions, Table, label_key

_WORK_IT_OUT = ReadOptions()
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(path: Path, options: ReadOptions = _WORK_IT_OUT) -> Table:
    try:
        data = _file_bytes(path)
        if data.startswith(_WORKBOOK_STARTS):
            return _read_workbook(data, path.name, options)
        encoding = options.encoding or detect_encoding(data, path.name)
        warnings = [] if options.encoding else guess_warnings(encoding)
        return _read_delimited(data, path.name, replace(options, encoding=encoding), warnings)
    except MemoryError:
        raise UserError(
            f"There is not enough memory to read {path.name}.",
            "Keep only the rows and columns that you need.",
        ) from None


def read_text(text: str, name: str, options: ReadOptions = _WORK_IT_OUT) -> Table:
    return _read_delimited(text.encode(errors="replace"), name, replace(options, encoding="utf-8"), [])


def _file_bytes(path: Path) -> bytes:
    try:
        limits.check_bytes(path.name, path.stat().st_size)
        if not path.is_file():
            raise UserError(
                f"{path} is a folder or a device, not a file.", "Choose a file that holds a table."
            )
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UserError(f"There is no file at {path}.", "Check its name and folder.") from None
    except OSError as error:
        raise UserError(
            f"{path.name} cannot be opened: {(error.strerror or 'reading failed').lower()}.",
            "Close it in any other program, and check that you are allowed to read it.",
        ) from None


def _read_workbook(data: bytes, name: str, options: ReadOptions) -> Table:
    from core.data.read.workbook import SheetGrid

    grid = SheetGrid(data, name, options.sheet)
    warnings = []
    if options.sheet is None and len(grid.sheets) > 1:
        warnings.append(f"Of the sheets {listed(grid.sheets)}, only {quoted(grid.sheet)} was read.")
    table = _read_grid(
        grid, name, replace(options, sheet=grid.sheet, encoding=None, delimiter=None), warnings
    )
    return replace(table, reading=replace(table.reading, sheets=grid.sheets))


def _read_delimited(data: bytes, name: str, options: ReadOptions, warnings: list[str]) -> Table:
    assert options.encoding
    try:
        grid = TextGrid(data, name, options.encoding, options.delimiter)
        return _read_grid(grid, name, replace(options, delimiter=grid.delimiter, sheet=None), warnings)
    except UnicodeError:
        raise UserError(
            f"{name} is not all in the encoding {options.encoding}.",
            "Choose another encoding, or save the file again as CSV in UTF-8.",
        ) from None


def _read_grid(grid: Grid, name: str, options: ReadOptions, warnings: list[str]) -> Table:
    if options.decimal not in (None, *OTHER_MARK):
        raise UserError(
            f"{quoted(options.decimal or '')} cannot be a decimal mark.", "Use a point or a comma."
        )
    if not grid.head:
        raise UserError(f"{name} is empty.", "Choose a file that holds a table.")
    limits.check_shape(name, 1, max(len(row.cells) for row in grid.head))
    layout = find_layout(grid.head, options.header_row)
    refuse_unsplit(name, grid.head)
    header = layout.names or [""] * layout.body.width
    sample = block_of(grid.head, layout.body).columns
    names, renamed = unique_names(layout.names or default_names(sample))

    reader = ColumnReader(names, _kinds(names, options.kinds), options)
    passes = Passes(grid, layout.body)
    columns = reader.read(sample, passes.run)
    lines = np.concatenate(passes.lines)

    if (second := find_second_table(columns, header, lines)) is not None:
        warnings = [*warnings, f"Another table starts on line {lines[second]:,}, and was left out."]
        passes = Passes(grid, replace(layout.body, last_line=int(lines[second - 1])))
        sample = block_of(grid.head, passes.body).columns
        columns, lines = reader.read(sample, passes.run), np.concatenate(passes.lines)

    asides = find_asides(columns, header)
    aside_lines = {int(lines[row]): what for row, what in sorted(asides.items())}
    if len(dropped := np.array(sorted(asides.keys() | _trailing_gaps(lines, passes.misfits)), np.intp)):
        columns, lines = [without_rows(column, dropped) for column in columns], np.delete(lines, dropped)
    if asides and len(grid.head) < HEAD_ROWS:  # in a short table they may have outvoted the data
        rest = block_of((row for row in grid.head if row.line not in aside_lines), passes.body)
        columns, lines = reader.read(rest.columns, lambda _: [rest.columns]), rest.lines

    omissions = Omissions([*warnings, *renamed, *mishap_warnings(columns, header, lines, options.delimiter)])
    omissions.add(layout.left_out)
    omissions.add_rows(aside_lines)
    omissions.add_misfits(passes.misfits, aside_lines)
    columns = omissions.without_nameless(columns, header)
    if not len(lines) or not columns:
        raise UserError(f"{name} has no rows of data.", "Add rows below the header.")

    used = replace(
        options, decimal=reader.decimal_mark(), day_first=reader.day_first, header_row=layout.header_line
    )
    reading = Reading(used, (), tuple(omissions.left_out), tuple(omissions.warnings))
    return Table(name, assessed(columns, range(len(columns)), lines), reading=reading)


def _trailing_gaps(lines: Indices, misfits: Sequence[Misfits]) -> set[int]:
    """The rows that are only empty lines at the end of a table of one column."""
    gaps = {line for part in misfits for line in part.gaps}
    return set(takewhile(lambda row: lines[row] in gaps, reversed(range(len(lines)))))


def _kinds(names: Sequence[str], kinds: Mapping[str, Kind]) -> dict[int, Kind]:
    """By position. A name that is not there is passed over, since another header row changes the names."""
    if unknown := set(kinds.values()) - set(get_args(Kind)):
        raise UserError(f"{quoted(min(unknown))} is not a type of column.", "Use number, date or category.")
    wanted = {label_key(name): kind for name, kind in kinds.items()}
    return {index: wanted[key] for index, name in enumerate(names) if (key := label_key(name)) in wanted}
