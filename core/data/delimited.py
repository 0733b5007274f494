"""A text file as a grid of cells."""

import io
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from core.data import limits
from core.data.decoding import open_text
from core.data.dialect import (
    OpenQuote,
    checked_delimiter,
    closed_rows,
    declared_delimiter,
    detect_delimiter,
    split_rows,
)
from core.data.grid import HEAD_ROWS, Block, Body, Row, block_of, head_of
from core.progress import checkpoint

# Below this size, importing pandas would take longer than it saves.
BULK_BYTES = 2_500_000
PIECE_CHARS = 1 << 20
_HEAD_CHARS = 1 << 14
_LONGEST_HEAD = 1 << 23


class Piece(NamedTuple):
    """Whole lines of the file."""

    text: str
    first_line: int
    lines: int
    share_read: float


class TextGrid:
    def __init__(self, data: bytes, name: str, encoding: str, delimiter: str | None) -> None:
        self._data, self._name, self._encoding = data, name, encoding
        start = self._start()
        declared = declared_delimiter(start)
        if declared:
            start = start[start.index("\n") :]
        self.delimiter = checked_delimiter(delimiter) if delimiter else declared or detect_delimiter(start)
        self.head = head_of(closed_rows(start, self.delimiter))
        if not self.head and start.strip():
            self._raise_open_quote(start)

    def _raise_open_quote(self, start: str) -> None:
        try:
            list(split_rows(start, self.delimiter))
        except OpenQuote as quote:
            raise quote.explained() from None

    def _start(self) -> str:
        start, filled = "", 0
        for piece in self._pieces(_HEAD_CHARS):
            start += piece.text
            filled += sum(bool(line.strip(",;|\t ")) for line in piece.text.split("\n"))
            if filled > HEAD_ROWS or len(start) > _LONGEST_HEAD:
                break
        return start

    def _pieces(self, size: int) -> Iterator[Piece]:
        data = io.BytesIO(self._data)
        stream, line = open_text(data, self._encoding), 1
        # The first piece is small, because it is always split cell by cell.
        while text := stream.read(size if line > 1 else _HEAD_CHARS) + stream.readline(_LONGEST_HEAD):
            if len(text) >= _LONGEST_HEAD and not text.endswith("\n"):
                raise limits.line_too_long(self._name)
            text = text.replace("\0", "").replace("\ufeff", "").replace("\x1a", "")
            lines = _count(text.encode(), b"\n") + (not text.endswith("\n"))
            yield Piece(text, line, lines, data.tell() / len(self._data))
            line += lines

    def blocks(self, body: Body, plain: Mapping[int, str]) -> Iterator[Block]:
        lines = _count(self._data, b"\n") or _count(self._data, b"\r")
        limits.check_shape(self._name, lines - body.first_line + 1, body.width)
        unfinished = Piece("", 0, 0, 0.0)
        for piece, block in self._read_in_bulk(body, plain):
            checkpoint(piece.share_read)
            if block and not unfinished.text:
                yield block
                continue
            text, first_line = unfinished.text + piece.text, unfinished.first_line or piece.first_line
            rows: list[Row] = []
            try:
                unfinished = Piece("", 0, 0, 0.0)
                rows.extend(split_rows(text, self.delimiter, first_line))
            except OpenQuote as quote:
                unfinished = Piece(text.split("\n", quote.line - first_line)[-1], quote.line, 0, 0.0)
            yield block_of(rows, body)
        if unfinished.text:
            raise OpenQuote(unfinished.first_line).explained()

    def _read_in_bulk(self, body: Body, plain: Mapping[int, str]) -> Iterator[tuple[Piece, Block | None]]:
        """Each piece, with its block unless it has to be split cell by cell."""
        if len(self._data) < BULK_BYTES or not self.delimiter.isascii():
            return ((piece, None) for piece in self._pieces(PIECE_CHARS // 8))
        from core.data.bulk import BulkReader, in_order

        reader = BulkReader(self.delimiter, body, plain)

        def read(piece: Piece) -> tuple[Piece, Block | None]:
            if piece.first_line <= self.head[-1].line:
                return piece, None
            return piece, reader.read(piece.text, piece.first_line, piece.lines)

        # pandas has a fixed cost for each column of each piece.
        return in_order(read, self._pieces(PIECE_CHARS * (1 + min(body.width // 100, 5))))


def _count(data: bytes, byte: bytes) -> int:
    """As bytes.count, but several times as fast and without holding the GIL."""
    codes = np.frombuffer(data, np.uint8)
    starts = range(0, len(codes), 1 << 20)
    return sum(int(np.count_nonzero(codes[start : start + (1 << 20)] == ord(byte))) for start in starts)
