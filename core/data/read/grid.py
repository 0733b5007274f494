"""A grid holds cells before they have types. A text file and a workbook both give one to the reader."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from core.data.values.cells import Cells
from core.table import Indices

HEAD_ROWS = 100

CellsType = TypeVar("CellsType", bound=Cells, covariant=True)


class Row(NamedTuple):
    line: int  # counted from 1
    cells: list[str]

    @property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self.cells))

    @property
    def filled_width(self) -> int:
        """Counts the cells up to the last that holds something."""
        return next((end for end in range(len(self.cells), 0, -1) if self.cells[end - 1].strip()), 0)

    def cell(self, index: int) -> str:
        return self.cells[index].strip() if index < len(self.cells) else ""

    @property
    def text(self) -> str:
        return ", ".join(filter(None, map(str.strip, self.cells[:20])))


@dataclass(frozen=True)
class Body:
    """Says where in the grid the data is."""

    first_line: int
    width: int
    # A row with fewer cells than this has lost some.
    min_cells: int
    last_line: float = math.inf
    # If this is set, a row with too many cells is kept without the last of them.
    keeps_long_rows: bool = False


@dataclass
class Misfits:
    """Lists the lines that do not hold one cell for each column."""

    empty: list[int] = field(default_factory=list)
    short: list[int] = field(default_factory=list)
    long: list[int] = field(default_factory=list)
    # In a table of one column, an empty line is a missing value.
    gaps: list[int] = field(default_factory=list)

    def add(self, more: "Misfits") -> None:
        self.empty += more.empty
        self.short += more.short
        self.long += more.long
        self.gaps += more.gaps


@dataclass(frozen=True)
class Block(Generic[CellsType]):
    """Holds consecutive rows of the body, column by column, with the line that each row came from."""

    lines: Indices
    columns: Sequence[CellsType]
    misfits: Misfits = field(default_factory=Misfits)


class Grid(Protocol):
    # These are the first rows that are not empty.
    head: list[Row]

    def blocks(self, body: Body, plain: Mapping[int, str]) -> Iterator[Block]:
        """Yields the body in order. `plain` has the decimal mark of each column that may come as numbers."""


class Passes:
    """Goes through the body as often as asked, and remembers which lines its rows came from."""

    def __init__(self, grid: Grid, body: Body) -> None:
        self._grid, self.body = grid, body
        self._lines: list[Indices] = []
        self.misfits = Misfits()

    @property
    def lines(self) -> Indices:
        return np.concatenate(self._lines)

    def run(self, plain: Mapping[int, str]) -> Iterator[Sequence[Cells]]:
        self._lines, self.misfits = [], Misfits()
        for block in self._grid.blocks(self.body, plain):
            self._lines.append(block.lines)
            self.misfits.add(block.misfits)
            yield block.columns


def head_of(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if not row.is_empty), HEAD_ROWS))


def _has_spilled(row: Row, body: Body) -> bool:
    """Says whether cells have shifted, as when an unquoted 1,200 spills into an empty last column."""
    return row.filled_width > body.width or (
        row.filled_width > body.min_cells and row.cell(row.filled_width - 1).isdigit()
    )


def block_of(rows: Iterable[Row], body: Body) -> Block[Sequence[str]]:
    """Keeps the rows that belong to the body, pads or cuts them to its width, and notes the misfits."""
    lines, kept, misfits = [], [], Misfits()
    for row in rows:
        line, cells = row
        if not body.first_line <= line <= body.last_line:
            continue
        if row.is_empty:
            if body.width > 1:
                misfits.empty.append(line)
                continue
            misfits.gaps.append(line)
        elif len(cells) < body.min_cells:
            misfits.short.append(line)
        elif len(cells) > body.width and _has_spilled(row, body):
            misfits.long.append(line)
            if not body.keeps_long_rows:
                continue
        lines.append(line)
        kept.append(cells if len(cells) == body.width else (cells + [""] * body.width)[: body.width])
    columns = list(zip(*kept, strict=True)) or [()] * body.width
    return Block(np.array(lines, np.intp), columns, misfits)
