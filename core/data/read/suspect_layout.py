"""Notices files that can be read, but that are probably not laid out as their maker meant."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.data import file_messages
from core.data.read.grid import Row
from core.data.read.names import YEAR_NAME
from core.data.read.profile import value_sort
from core.data.read.text.dialect import DELIMITERS
from core.errors import UserError
from core.progress import paced
from core.table import Column, Indices
from core.words import Message, tr


def refuse_unsplit(name: str, head: Sequence[Row]) -> None:
    """Refuses a CSV file that a spreadsheet put in one column, where 1,20 would pass for 1.2."""
    if len(head) < 3 or any(row.reach > 1 for row in head) or value_sort(first := head[0].cell(0)):
        return
    for mark in DELIMITERS:
        if mark in first and f"{mark} " not in first and len({row.cell(0).count(mark) for row in head}) == 1:
            raise UserError(
                tr("Each row of {file} is all in one cell.", file=name),
                tr(
                    "Split it with your spreadsheet’s Text to Columns, or remove the quotes around each line."
                ),
            )


def doubts_on_layout(
    columns: Sequence[Column], header: Sequence[str], lines: Indices, delimiter: str | None
) -> Iterator[Message]:
    first, *rest = columns
    is_named_at_left = len(first.levels) == len(lines) > 1 and all(column.kind == "number" for column in rest)
    if is_named_at_left and not any(header) and len(rest) > len(lines) + 1:
        yield file_messages.TRANSPOSED()
    numbers = [name for column, name in zip(columns, header, strict=True) if column.kind == "number"]
    if (years := sum(bool(YEAR_NAME.fullmatch(name)) for name in numbers)) > 2 and 2 * years > len(numbers):
        yield file_messages.YEARS_ACROSS()
    if delimiter in DELIMITERS and rest and (row := _swallowing_row(columns, delimiter)) is not None:
        yield file_messages.SWALLOWED(line=int(lines[row]))


def _swallowing_row(columns: Sequence[Column], delimiter: str) -> int | None:
    """Finds a cell that holds a line break and a row's worth of delimiters, as ditto marks make."""
    for column in columns:
        for place, label in enumerate(paced(column.levels)):
            # The line break before a closing ditto mark was trimmed.
            breaks = label.count("\n") + label.startswith(delimiter)
            if breaks and label.count(delimiter) == breaks * (len(columns) - 1):
                return int(np.argmax(column.values == place))
    return None
