"""Reads a text file as a grid of cells."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from core.data import limits
from core.data.read.grid import HEAD_ROWS, Block, Body, block_of
from core.data.read.text import arff
from core.data.read.text.decoding import as_utf8, count_lines, plain_text
from core.data.read.text.dialect import (
    OpenQuote,
    RowSplitter,
    checked_delimiter,
    declared_delimiter,
    detect_delimiter,
    split_head,
    split_rows,
)
from core.data.read.text.file_bytes import Bytes
from core.errors import UserError
from core.progress import checkpoint
from core.table import Kind
from core.words import tr

# Below this size, importing pandas would take longer than it saves.
BULK_BYTES = 3_000_000
BULK_PIECE_BYTES = 1 << 22
_BULK_PIECE_ROWS, _BULK_PIECE_TEXTS = 60_000, 200_000
PIECE_BYTES = 1 << 16
_SPELLED_ROWS = 20
_LONGEST_LINE = 1 << 22
_LONGEST_PREAMBLE = 1 << 20
_MARKUP = re.compile(r'<(?:\?xml|!doctype|html|table|svg)|\[?\s*\{\s*"|\{\\rtf|%pdf-', re.IGNORECASE)


class TextGrid:
    def __init__(self, data: Bytes, name: str, encoding: str, delimiter: str | None) -> None:
        self._data, self._name = as_utf8(data, encoding), name
        # What the file itself declares.
        self.header_line: int | None = None
        self.kinds: dict[str, Kind] = {}
        if arff.is_arff(self._data[:_LONGEST_PREAMBLE]):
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
        self.quotes_first_cells = bool(self.head) and start.split("\n")[self.head[-1].line - 1].startswith(
            '"'
        )
        if len(self.head) < 2:  # an open quote would pass for an empty file
            try:
                list(split_rows(start, self.delimiter))
            except OpenQuote as quote:
                raise quote.explained() from None

    @property
    def data(self) -> bytes:
        """Holds the table in UTF-8, on the lines that it has in the file."""
        return self._data[:]

    def _find_head_end(self) -> int:
        """Goes far enough for the head's rows even if their cells hold line breaks."""
        end = filled = 0
        while end < min(len(self._data), _LONGEST_LINE) and filled <= 2 * HEAD_ROWS:
            start, end = end, self._line_end(end + 1024)
            filled += sum(bool(line.strip(b",;|\t ")) for line in self._data[start:end].splitlines())
        return end

    def _line_end(self, at: int) -> int:
        for reach in (1 << 10, 1 << 16, _LONGEST_LINE):
            if length := self._data[at : at + reach].find(b"\n") + 1:
                return at + length
        if len(self._data) - at > _LONGEST_LINE:
            raise UserError(
                tr("{file} has a line of millions of characters.", file=self._name),
                tr("A table has one row on each line."),
            )
        return len(self._data)

    def _spans(self, start: int, end: int, size: int) -> Iterator[slice]:
        """Yields runs of whole lines."""
        while start < end:
            span = slice(start, min(end, self._line_end(start + size)))
            yield span
            start = span.stop

    def blocks(self, body: Body, plain: Mapping[int, str]) -> Iterator[Block]:
        self._refuse_if_too_long(body)
        splitter = RowSplitter(self.delimiter)
        for span, block in self._read_in_bulk(body, plain):
            checkpoint(span.start / len(self._data))
            if block and not splitter.unfinished and splitter.line + len(block.lines) <= body.last_line:
                yield replace(block, lines=block.lines + splitter.line)
                splitter.line += len(block.lines)
            else:
                for part in self._spans(span.start, span.stop, PIECE_BYTES):
                    yield block_of(splitter.split(plain_text(self._data[part])), body)
            limits.check_shape(self._name, splitter.line - body.first_line, body.width)
        if splitter.unfinished:
            raise OpenQuote(splitter.line).explained()

    def _line_bytes(self) -> float:
        return self._head_end / count_lines(self._data[: self._head_end])

    def _refuse_if_too_long(self, body: Body) -> None:
        """Counting every line takes time, so it is done only if the first lines suggest a great many."""
        likely = len(self._data) / self._line_bytes()
        if 2 * likely > min(limits.MAX_ROWS, limits.MAX_CELLS / body.width):
            limits.check_shape(self._name, count_lines(self._data) - body.first_line + 1, body.width)

    def _read_in_bulk(self, body: Body, plain: Mapping[int, str]) -> Iterator[tuple[slice, Block | None]]:
        """Yields the file in spans, each with its block unless it has to be split cell by cell."""
        if len(self._data) < BULK_BYTES or len(self.delimiter.encode()) > 1:
            yield from ((span, None) for span in self._spans(0, len(self._data), PIECE_BYTES))
            return
        # The first rows are split cell by cell, which shows how their numbers are spelled.
        start = 0
        for _ in range(body.first_line + _SPELLED_ROWS):
            start = self._line_end(start)
        yield slice(0, start), None
        from core.data.read.text.bulk import BulkReader, in_order

        reader = BulkReader(self.delimiter, body, plain, len(self._data))
        # pandas has a fixed cost for each column of each span, but holds the GIL while it makes text.
        rows = min(_BULK_PIECE_ROWS, _BULK_PIECE_TEXTS // max(1, body.width - len(plain)))
        size = min(BULK_PIECE_BYTES, int(rows * self._line_bytes()))
        spans = self._spans(start, len(self._data), size)

        def read(span: slice) -> list[tuple[slice, Block | None]]:
            if block := reader.read(self._data[span]):
                return [(span, block)]
            # Keep the slow way to the neighbourhood of the odd line.
            parts = self._spans(span.start, span.stop, size // 16)
            return [(part, reader.read(self._data[part])) for part in parts]

        yield from chain.from_iterable(in_order(read, spans))
