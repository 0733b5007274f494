"""The record of what the reader left out. Whatever held something is also a warning."""

from collections.abc import Container, Mapping, Sequence

import numpy as np

from core.data.read.grid import Misfits
from core.formatting import counted, listed
from core.table import Column

_MOST_WARNINGS = 3
_MOST_LINES = 1000


class Omissions:
    def __init__(self, warnings: list[str]) -> None:
        self.warnings = warnings
        self.left_out: list[str] = []

    def add(self, sentences: Sequence[str]) -> None:
        self.left_out += sentences
        self.warnings += sentences[:_MOST_WARNINGS]
        if (more := len(sentences) - _MOST_WARNINGS) > 0:
            self.warnings.append(f"The reader left out {counted(more, 'more line')} like that.")

    def add_rows(self, lines: Mapping[int, str]) -> None:
        self.add([f"Line {line:,} {what}, and was left out." for line, what in lines.items()])

    def add_misfits(self, parts: Sequence[Misfits], asides: Container[int]) -> None:
        if empty := [line for part in parts for line in part.empty]:
            self.left_out.append(f"Empty, and left out: {_lines(empty, _MOST_LINES)}.")
        if long := [line for part in parts for line in part.long]:
            reason = "Left out for having more cells than there are columns"
            self.left_out.append(f"{reason}: {_lines(long, _MOST_LINES)}.")
            self.warnings.append(
                f"{reason}: {_lines(long)}. Put quotes around cells that hold the delimiter."
            )
        if short := [line for part in parts for line in part.short if line not in asides]:
            self.warnings.append(f"Too few cells, so the last columns count as missing: {_lines(short)}.")

    def without_nameless(self, columns: Sequence[Column], header: Sequence[str]) -> list[Column]:
        """Drops the nameless columns that are empty, or hold only a few remarks beside the table."""
        kept = []
        for number, (column, name) in enumerate(zip(columns, header, strict=True), 1):
            filled = 0 if name else np.count_nonzero(~np.isnan(column.values)) + len(column.strays)
            if name or (filled and (2 * filled >= len(column.values) or not any(header))):
                kept.append(column)
            elif filled:
                self.add([f"Column {number} has no name and few values, and was left out."])
            else:
                self.left_out.append(f"Column {number} is empty, and was left out.")
        return kept


def _lines(lines: Sequence[int], most: int = 8) -> str:
    shown = [str(line) for line in lines[:most]] + [""] * (len(lines) - most)
    return f"line{'s' * (len(lines) > 1)} {listed(shown, most)}"
