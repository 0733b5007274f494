"""Reads a file, or pasted cells, into a Table, and records what was left out or looks wrong."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from core.data import limits, messages
from core.data.assess import assessed
from core.data.read.columns import ColumnReader
from core.data.read.decoding import Bytes, FileBytes, detect_encoding, is_code_page
from core.data.read.delimited import TextGrid
from core.data.read.dialect import DELIMITERS, counts_rows
from core.data.read.grid import HEAD_ROWS, Grid, Passes, Row, block_of
from core.data.read.layout import find_layout
from core.data.read.names import YEAR_NAME, default_names, unique_names
from core.data.read.non_data_rows import NonDataRows, find_non_data_rows, find_second_table, row_text
from core.data.read.opening import opened
from core.data.read.profile import value_type
from core.data.rows import without_rows
from core.data.values.cells import shortened
from core.data.values.numbers import OTHER_MARK
from core.errors import UserError
from core.progress import paced
from core.table import Column, Indices, Reading, ReadOptions, Table, label_key
from core.words import Message, Wording, tr

_AUTOMATIC = ReadOptions()
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_MAX_FINDINGS = 3
_MAX_NAMED_LINES = 7


def read_table(path: Path, options: ReadOptions = _AUTOMATIC, like: Table | None = None) -> Table:
    """Reads a file. With `like`, the columns that have that table's names are read as more rows of them."""
    with open_table(path, options) as file:
        return _read(file, options, like)


def read_text(text: str, name: str, options: ReadOptions = _AUTOMATIC) -> Table:
    file = _delimited(text.encode(errors="replace"), name, replace(options, encoding="utf-8"))
    return _read(file, options, None)


class TableFile:
    """Holds a file's grid, and where its names and its data are. Its columns have not been read yet."""

    def __init__(self, grid: Grid, name: str, options: ReadOptions, sheets: tuple[str, ...] = ()) -> None:
        if options.decimal not in (None, *OTHER_MARK):
            raise UserError(
                tr("“{text}” cannot be a decimal mark.", text=shortened(options.decimal or "")),
                tr("Use a point or a comma."),
            )
        if not grid.head:
            raise UserError(tr("{file} is empty.", file=name), tr("Choose a file that holds a table."))
        limits.check_shape(name, 1, max(len(row.cells) for row in grid.head))
        self.grid, self.name, self.options, self.sheets = grid, name, options, sheets
        self.layout = find_layout(grid, options)
        _refuse_unsplit(name, grid.head)
        self.header = self.layout.names or [""] * self.layout.body.width
        self.sample = block_of(grid.head, self.layout.body).columns

    def guesses(self, given: ReadOptions) -> list[Message]:
        """Names the code page or the sheet, if the reader chose it and the user did not."""
        if self.options.encoding and not given.encoding and is_code_page(self.options.encoding):
            return [messages.ENCODING(encoding=self.options.encoding)]
        if given.sheet is None and len(self.sheets) > 1:
            return [messages.ONE_SHEET(sheets=self.sheets, sheet=self.options.sheet)]
        return []

    def no_rows(self) -> UserError:
        return UserError(tr("{file} has no rows of data.", file=self.name), tr("Add rows below the header."))


@contextmanager
def open_table(path: Path, options: ReadOptions) -> Iterator[TableFile]:
    with opened(path) as file:
        data = FileBytes(file, path)
        limits.check_bytes(path.name, len(data))
        if data[:4] in _WORKBOOK_STARTS:
            yield _workbook(data[:], path.name, options)
            return
        encoding = options.encoding or detect_encoding(data, path.name)
        try:
            yield _delimited(data, path.name, replace(options, encoding=encoding))
        except UnicodeError:
            raise UserError(
                tr(
                    "Some of the text in {file} is not in the encoding {encoding}.",
                    file=path.name,
                    encoding=encoding,
                ),
                tr("Choose another encoding, or save the file again as CSV in UTF-8."),
            ) from None


def _workbook(data: bytes, name: str, options: ReadOptions) -> TableFile:
    from core.data.read.workbook import SheetGrid

    grid = SheetGrid(data, name, options.sheet)
    options = replace(options, sheet=grid.sheet, encoding=None, delimiter=None)
    return TableFile(grid, name, options, grid.sheets)


def _delimited(data: Bytes, name: str, options: ReadOptions) -> TableFile:
    assert options.encoding
    grid = TextGrid(data, name, options.encoding, options.delimiter)
    header_row, kinds = grid.header_line or options.header_row, {**grid.kinds, **options.kinds}
    options = replace(options, delimiter=grid.delimiter, header_row=header_row, sheet=None, kinds=kinds)
    return TableFile(grid, name, options)


def _read(file: TableFile, given: ReadOptions, like: Table | None) -> Table:
    """Reads the columns, leaves out the rows that are not data, and assesses the rest."""
    grid, layout, header, options = file.grid, file.layout, file.header, file.options
    names, renamed = unique_names(layout.names or default_names(file.sample))
    record = _Omissions([*file.guesses(given), *layout.findings, *renamed])
    record.leave_out(layout.above, rows=0)
    record.leave_out(layout.below, rows=len(layout.below))

    # A name that is not here is passed over, since it may belong to another header row.
    wanted = {label_key(name): kind for name, kind in options.kinds.items()}
    kinds = {index: wanted[key] for index, key in enumerate(map(label_key, names)) if key in wanted}
    if layout.has_row_names and not counts_rows([row for row in grid.head if row.line > layout.header_line]):
        kinds.setdefault(0, "category")
    reader = ColumnReader(names, kinds, options, like)
    passes = Passes(grid, layout.body)
    columns, lines = reader.read(file.sample, passes.run), passes.lines

    if not options.all_rows and (second := find_second_table(columns, header, lines)) is not None:
        record.leave_out([messages.SECOND_TABLE(line=int(lines[second]))], rows=len(lines) - second)
        passes = Passes(grid, replace(layout.body, last_line=int(lines[second - 1])))
        sample = block_of(grid.head, passes.body).columns
        columns, lines = reader.read(sample, passes.run), passes.lines

    non_data = NonDataRows() if options.all_rows else find_non_data_rows(columns, header, lines)
    left_out = {
        int(lines[row]): wording(line=int(lines[row]), text=shortened(row_text(columns, row)))
        for row, wording in sorted(non_data.left_out.items())
    }
    doubtful_lines = lines[sorted(non_data.doubtful)]
    if dropped := sorted(non_data.left_out.keys() | _trailing_gaps(lines, set(passes.misfits.gaps))):
        columns = [without_rows(column, np.array(dropped, np.intp)) for column in columns]
        lines = np.delete(lines, dropped)
    if left_out and len(grid.head) < HEAD_ROWS:  # in a short table they may have outvoted the data
        rest = block_of((row for row in grid.head if row.line not in left_out), passes.body)
        columns, lines = reader.read(rest.columns, lambda _: [rest.columns]), rest.lines

    record.findings += _layout_warnings(columns, header, lines, options.delimiter)
    record.leave_out(list(left_out.values()), rows=len(left_out))
    record.add_misfits(passes, left_out)
    columns = record.without_nameless(columns, header)
    if not len(lines) or not columns:
        raise file.no_rows()
    record.findings += [
        messages.DOUBTFUL_ROW(line=int(lines[row]), text=shortened(row_text(columns, row)), row=row)
        for row in np.searchsorted(lines, doubtful_lines).tolist()
    ]

    used = replace(
        options, decimal=reader.decimal_mark(), day_first=reader.day_first, header_row=layout.header_line
    )
    reading = Reading(used, file.sheets, tuple(record.omissions), tuple(record.findings), given, record.rows)
    return Table(file.name, assessed(columns, range(len(columns)), lines), reading=reading)


def _trailing_gaps(lines: Indices, gaps: Container[int]) -> set[int]:
    """Returns the rows that are only empty lines at the end of a table of one column."""
    return set(takewhile(lambda row: lines[row] in gaps, reversed(range(len(lines)))))


class _Omissions:
    """Keeps the record of what the reader left out. Whatever held something is also a finding."""

    def __init__(self, findings: list[Message]) -> None:
        self.findings = findings
        self.omissions: list[Message] = []
        self.rows = 0

    def leave_out(self, omitted: Sequence[Message], rows: int) -> None:
        """Records these omissions, which cost the table so many of the lines below its names."""
        self.omissions += omitted
        self.rows += rows
        self.findings += omitted[:_MAX_FINDINGS]
        if (more := len(omitted) - _MAX_FINDINGS) > 0:
            self.findings.append(messages.MORE_LINES(count=more))

    def add_misfits(self, passes: Passes, non_data_lines: Container[int]) -> None:
        if empty := passes.misfits.empty:
            self.omissions.append(_about_lines(messages.EMPTY_LINES, empty))
        long = passes.misfits.long
        if long and passes.body.keeps_long_rows:
            self.findings.append(_about_lines(messages.CUT_LINES, long))
        elif long:
            self.leave_out([_about_lines(messages.LONG_LINES, long)], rows=len(long))
        if short := [line for line in passes.misfits.short if line not in non_data_lines]:
            self.findings.append(_about_lines(messages.SHORT_LINES, short))

    def without_nameless(self, columns: Sequence[Column], header: Sequence[str]) -> list[Column]:
        """Drops the nameless columns that are empty, or hold only a few remarks beside the table."""
        kept = []
        for number, (column, name) in enumerate(zip(columns, header, strict=True), 1):
            filled = 0 if name else column.filled + len(column.strays)
            if name or (filled and (2 * filled >= len(column.values) or not any(header))):
                kept.append(column)
            elif filled:
                self.leave_out([messages.NAMELESS(number=number)], rows=0)
            else:
                self.omissions.append(messages.EMPTY_COLUMN(number=number))
        return kept


def _about_lines(wording: Wording, lines: Sequence[int]) -> Message:
    named = [messages.LINE(line=line) for line in lines[:_MAX_NAMED_LINES]]
    return wording(count=len(lines), lines=messages.and_more(named, len(lines)))


def _refuse_unsplit(name: str, head: Sequence[Row]) -> None:
    """Refuses a CSV file that a spreadsheet put in one column, where 1,20 would pass for 1.2."""
    if len(head) < 3 or any(row.filled_width > 1 for row in head) or value_type(first := head[0].cell(0)):
        return
    for mark in DELIMITERS:
        if mark in first and f"{mark} " not in first and len({row.cell(0).count(mark) for row in head}) == 1:
            raise UserError(
                tr("Each row of {file} is all in one cell.", file=name),
                tr(
                    "In a spreadsheet program, split the cells with “Text to Columns”. Or remove the "
                    "quotes around each line."
                ),
            )


def _layout_warnings(
    columns: Sequence[Column], header: Sequence[str], lines: Indices, delimiter: str | None
) -> Iterator[Message]:
    """Warns of a file that can be read, but that is probably not laid out as its maker meant."""
    first, *rest = columns
    is_named_at_left = len(first.levels) == len(lines) > 1 and all(column.kind == "number" for column in rest)
    if is_named_at_left and not any(header) and len(rest) > len(lines) + 1:
        yield messages.TRANSPOSED()
    numbers = [name for column, name in zip(columns, header, strict=True) if column.kind == "number"]
    if (years := sum(bool(YEAR_NAME.fullmatch(name)) for name in numbers)) > 2 and 2 * years > len(numbers):
        yield messages.YEARS_ACROSS()
    if delimiter in DELIMITERS and rest and (row := _swallowing_row(columns, delimiter)) is not None:
        yield messages.SWALLOWED(line=int(lines[row]))


def _swallowing_row(columns: Sequence[Column], delimiter: str) -> int | None:
    """Finds a cell that holds a line break and a row's worth of delimiters, as ditto marks make."""
    for column in columns:
        for place, label in enumerate(paced(column.levels)):
            # The line break before a closing ditto mark was trimmed.
            breaks = label.count("\n") + label.startswith(delimiter)
            if breaks and label.count(delimiter) == breaks * (len(columns) - 1):
                return int(np.argmax(column.values == place))
    return None
