"""The record of what the reader left out. Whatever held something is also a finding."""

from collections.abc import Container, Sequence

from core.data import file_messages, messages
from core.data.read.grid import Misfits
from core.table import Column
from core.words import Message, Wording

_MAX_FINDINGS = 3
_NAMED_LINES = 7


class Omissions:
    def __init__(self, findings: list[Message]) -> None:
        self.findings = findings
        self.left_out: list[Message] = []

    def add(self, omitted: Sequence[Message]) -> None:
        self.left_out += omitted
        self.findings += omitted[:_MAX_FINDINGS]
        if (more := len(omitted) - _MAX_FINDINGS) > 0:
            self.findings.append(file_messages.MORE_LINES(count=more))

    def add_misfits(self, parts: Sequence[Misfits], non_data_lines: Container[int]) -> None:
        if empty := [line for part in parts for line in part.empty]:
            self.left_out.append(_about_lines(file_messages.EMPTY_LINES, empty))
        if long := [line for part in parts for line in part.long]:
            self.add([_about_lines(file_messages.LONG_LINES, long)])
        if short := [line for part in parts for line in part.short if line not in non_data_lines]:
            self.findings.append(_about_lines(file_messages.SHORT_LINES, short))

    def without_nameless(self, columns: Sequence[Column], header: Sequence[str]) -> list[Column]:
        """Drops the nameless columns that are empty, or hold only a few remarks beside the table."""
        kept = []
        for number, (column, name) in enumerate(zip(columns, header, strict=True), 1):
            filled = 0 if name else column.filled + len(column.strays)
            if name or (filled and (2 * filled >= len(column.values) or not any(header))):
                kept.append(column)
            elif filled:
                self.add([file_messages.NAMELESS(number=number)])
            else:
                self.left_out.append(file_messages.EMPTY_COLUMN(number=number))
        return kept


def _about_lines(wording: Wording, lines: Sequence[int]) -> Message:
    named = [file_messages.LINE(line=line) for line in lines[:_NAMED_LINES]]
    more = [messages.MORE(count=len(lines) - len(named))] * (len(lines) > len(named))
    return wording(count=len(lines), lines=(*named, *more))
