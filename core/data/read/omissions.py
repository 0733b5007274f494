"""Keeps the record of what the reader left out. Whatever held something is also a finding."""

from collections.abc import Container, Sequence

from core.data import file_messages, messages
from core.data.read.grid import Passes
from core.table import Column
from core.words import Message, Wording

_MAX_FINDINGS = 3
_MAX_NAMED_LINES = 7


class Omissions:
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
            self.findings.append(file_messages.MORE_LINES(count=more))

    def add_misfits(self, passes: Passes, non_data_lines: Container[int]) -> None:
        if empty := [line for part in passes.misfits for line in part.empty]:
            self.omissions.append(_about_lines(file_messages.EMPTY_LINES, empty))
        long = [line for part in passes.misfits for line in part.long]
        if long and passes.body.keeps_long_rows:
            self.findings.append(_about_lines(file_messages.CUT_LINES, long))
        elif long:
            self.leave_out([_about_lines(file_messages.LONG_LINES, long)], rows=len(long))
        if short := [line for part in passes.misfits for line in part.short if line not in non_data_lines]:
            self.findings.append(_about_lines(file_messages.SHORT_LINES, short))

    def without_nameless(self, columns: Sequence[Column], header: Sequence[str]) -> list[Column]:
        """Drops the nameless columns that are empty, or hold only a few remarks beside the table."""
        kept = []
        for number, (column, name) in enumerate(zip(columns, header, strict=True), 1):
            filled = 0 if name else column.filled + len(column.strays)
            if name or (filled and (2 * filled >= len(column.values) or not any(header))):
                kept.append(column)
            elif filled:
                self.leave_out([file_messages.NAMELESS(number=number)], rows=0)
            else:
                self.omissions.append(file_messages.EMPTY_COLUMN(number=number))
        return kept


def _about_lines(wording: Wording, lines: Sequence[int]) -> Message:
    named = [file_messages.LINE(line=line) for line in lines[:_MAX_NAMED_LINES]]
    if len(lines) > len(named):
        named.append(messages.MORE(count=len(lines) - len(named)))
    return wording(count=len(lines), lines=tuple(named))
