"""Reads a text file as a grid of cells."""

import math
import re
from collections.abc import Iterator, Mapping

from core.data import limits
from core.data.read import arff
from core.data.read.decoding import Bytes, as_utf8, count_lines, plain_text
from core.data.read.dialect import (
    OpenQuote,
    RowSplitter,
    checked_delimiter,
    declared_delimiter,
    detect_delimiter,
    split_head,
    split_rows,
)
from core.data.read.grid import HEAD_ROWS, Block, Body, block_of
from core.errors import UserError
from core.progress import checkpoint
from core.table import Kind
from core.words import tr

# Below this size, importing pandas would take longer than it saves.
BULK_BYTES = 3_000_000
PIECE_BYTES = 1 << 16
_MAX_LINE_BYTES = 1 << 22
_MAX_PREAMBLE_BYTES = 1 << 20
_MARKUP = re.compile(r'<(?:\?xml|!doctype|html|table|svg)|\[?\s*\{\s*"|\{\\rtf|%pdf-', re.IGNORECASE)


class TextGrid:
    """Gives a large file to pandas. A small one, or one that pandas cannot take, is split line by line."""

    def __init__(self, data: Bytes, name: str, encoding: str, delimiter: str | None) -> None:
        self._data, self._name = as_utf8(data, encoding), name
        # An ARFF file declares these itself.
        self.header_line: int | None = None
        self.kinds: dict[str, Kind] = {}
        if arff.is_arff(self._data[:_MAX_PREAMBLE_BYTES]):
            (self._data, self.header_line, self.kinds), delimiter = arff.as_csv(self._data[:], name), ","
        self._head_end = self._find_head_end()
        start = plain_text(self._data[: self._head_end]).rstrip("\n")
        if _MARKUP.match(start.lstrip()[:100]):
            raise UserError(
                tr("{file} is a web page, a document or JSON, not a plain table.", file=name),
                tr("Save it again as CSV or xlsx."),
            )
        if declared := declared_delimiter(start):
            start = start[start.index("\n") :]
        self.delimiter = checked_delimiter(delimiter) if delimiter else declared or detect_delimiter(start)
        self.head = split_head(start, self.delimiter)
        last_head_line = start.split("\n")[self.head[-1].line - 1] if self.head else ""
        self.quotes_first_cells = last_head_line.startswith('"')
        if len(self.head) < 2:  # an open quote would pass for an empty file
            try:
                list(split_rows(start, self.delimiter))
            except OpenQuote as quote:
                raise quote.explained() from None

    @property
    def data(self) -> bytes:
        """Returns the table in UTF-8, on the lines that it has in the file."""
        return self._data[:]

    def _find_head_end(self) -> int:
        """Returns an offset that is past the head's rows, even if their cells hold line breaks."""
        end = filled = 0
        while end < min(len(self._data), _MAX_LINE_BYTES) and filled <= 2 * HEAD_ROWS:
            start, end = end, self._line_end(end + 1024)
            filled += sum(bool(line.strip(b",;|\t ")) for line in self._data[start:end].splitlines())
        return end

    def _line_end(self, at: int) -> int:
        for length_searched in (1 << 10, 1 << 16, _MAX_LINE_BYTES):
            if length := self._data[at : at + length_searched].find(b"\n") + 1:
                return at + length
        if len(self._data) - at > _MAX_LINE_BYTES:
            raise UserError(
                tr("{file} has a line of millions of characters.", file=self._name),
                tr("Each row of the table must be on its own line."),
            )
        return len(self._data)

    def blocks(self, body: Body, plain: Mapping[int, str]) -> Iterator[Block]:
        self._refuse_if_too_long(body)
        is_one_table = math.isinf(body.last_line)
        if len(self._data) >= BULK_BYTES and len(self.delimiter.encode()) == 1 and is_one_table:
            from core.data.read.bulk import BulkReader

            if block := BulkReader(self._data, self.delimiter, self.head, body, plain).read():
                limits.check_shape(self._name, len(block.lines), body.width)
                yield block
                return
        splitter, start = RowSplitter(self.delimiter), 0
        while start < len(self._data):
            checkpoint(start / len(self._data))
            end = self._line_end(start + PIECE_BYTES)
            yield block_of(splitter.split(plain_text(self._data[start:end])), body)
            limits.check_shape(self._name, splitter.line - body.first_line, body.width)
            start = end
        if splitter.unfinished:
            raise OpenQuote(splitter.line).explained()

    def _refuse_if_too_long(self, body: Body) -> None:
        """Refuses a file of too many rows. They are counted only if the first lines suggest a great many."""
        likely = count_lines(self._data[: self._head_end]) * len(self._data) / self._head_end
        if 2 * likely > min(limits.MAX_ROWS, limits.MAX_CELLS / body.width):
            limits.check_shape(self._name, count_lines(self._data) - body.first_line + 1, body.width)
