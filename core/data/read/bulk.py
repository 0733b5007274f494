"""Reads the body of a large text file in one call to pandas, and checks the result afterwards.

pandas only splits lines and reads plain numbers. Any other cell comes back as text, and a line that may have
too few or too many cells is split again, so the rules are the same as for a small file.
"""

import io
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.data.read.decoding import Bytes, FileBytes, count_lines, plain_text, slices, survey
from core.data.read.dialect import SPACES, split_rows
from core.data.read.grid import Block, Body, Row, block_of
from core.data.values.cells import NEVER_NUMBERS, Cells, Numbers, Texts
from core.data.values.numbers import COMMA, POINT
from core.progress import checkpoint, is_watched, paced
from core.table import Indices

# The numbers in this many rows are also read from their text, which shows how they are spelled.
_SPELLED_ROWS = 20
_SWAPPED_MARKS = str.maketrans(COMMA + POINT, POINT + COMMA)
_MISSING = {"NaN", *NEVER_NUMBERS, *map(str.upper, NEVER_NUMBERS)}


class _Stream(io.RawIOBase):
    """Hands pandas a file in slices. Each slice reports the progress, and is a chance to cancel."""

    def __init__(self, data: Bytes) -> None:
        self._data, self._position = data, 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        checkpoint(self._position / len(self._data))
        part = self._data[self._position : self._position + size if size >= 0 else None]
        self._position += len(part)
        return part


class BulkReader:
    """Reads a table's body. `plain` has the decimal mark of each column that may come as numbers."""

    def __init__(
        self, data: Bytes, delimiter: str, head: list[Row], body: Body, plain: Mapping[int, str]
    ) -> None:
        self._survey = survey(data)
        self._data = plain_text(data[:]).encode() if self._survey.has_padding else data
        self._delimiter, self._body = delimiter, body
        marks = Counter(mark for mark in plain.values() if mark != delimiter)
        self._mark = max(marks, key=marks.__getitem__, default=POINT)
        self._plain = {index for index, mark in plain.items() if mark == self._mark}
        self._head = block_of(head, body)
        # Looking for every way to write a missing value is slow. Those that are not here come back as text.
        self._missing = {""}.union(*(_MISSING.intersection(self._head.columns[i]) for i in self._plain))
        self._may_have_long_lines = False

    def read(self) -> Block | None:
        """Returns the whole body, or None if pandas cannot split it into one row for each line."""
        body, has_quotes = self._body, self._survey.has_quotes
        if not len(self._head.lines) or (self._delimiter == SPACES and has_quotes and self._survey.has_tabs):
            return None
        # pandas takes the number of columns from the first line that it reads.
        first = int(self._head.lines[0])
        arrays = self._arrays(first, self._plain)
        if arrays is None or len(arrays) != body.width:
            return None
        lines = np.arange(first, first + len(arrays[0]))
        if has_quotes and lines[-1] != count_lines(self._data):
            return None  # a cell holds a line break
        if (odd_lines := self._odd_lines(lines, arrays)) is None:
            return None
        odd_lines = np.concatenate([np.arange(body.first_line, first), odd_lines])
        checked = block_of(self._split_again(odd_lines), body)
        if np.any(checked.lines < first):
            return None  # a table of one column starts with a missing value
        if len(dropped := np.setdiff1d(odd_lines[odd_lines >= first], checked.lines) - first):
            lines = np.delete(lines, dropped)
            arrays = [np.delete(array, dropped) for array in arrays]
        head_rows = np.searchsorted(lines, self._head.lines).tolist()
        cells = [self._cells(index, array, head_rows) for index, array in enumerate(arrays)]
        return Block(lines, cells, checked.misfits)

    def _arrays(self, first_line: int, plain: set[int]) -> list[np.ndarray] | None:
        """Returns the columns as pandas reads them, or None if it refuses the file."""
        try:
            frame = self._read_csv(first_line, plain)
        except ValueError:
            if self._may_have_long_lines:
                return None
            self._may_have_long_lines = True
            return self._arrays(first_line, plain)
        arrays = [np.asarray(column) for _, column in frame.items()]
        # pandas also makes booleans and huge integers, whose text is then lost.
        if lost := {index for index, array in enumerate(arrays) if index in plain and _has_lost_text(array)}:
            return self._arrays(first_line, plain - lost)
        return arrays

    def _read_csv(self, first_line: int, plain: set[int]) -> pd.DataFrame:
        # Given a path, pandas maps the file into memory and uses every core. But that cannot be followed or
        # cancelled, and it ends the program if the file shrinks, so the window's jobs give it a stream.
        data, body = self._data, self._body
        source: Any = data.path if isinstance(data, FileBytes) and not is_watched() else _Stream(data)
        missing: Any = self._missing if len(plain) == body.width else dict.fromkeys(plain, self._missing)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                source,
                sep=r"\s+" if self._delimiter == SPACES else self._delimiter,
                decimal=self._mark,
                header=None,
                skiprows=first_line - 1,
                usecols=range(body.width) if self._may_have_long_lines else None,
                dtype={index: object for index in range(body.width) if index not in plain} or None,
                na_values=missing,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=self._survey.has_spaces,
                compression=None,
            )

    def _odd_lines(self, lines: Indices, arrays: list[np.ndarray]) -> Indices | None:
        """Returns the lines that may be empty, short or long, or None if the rows are not the lines."""
        body = self._body
        # pandas pads an empty or a short row with blanks, without a word.
        padded = np.flatnonzero(_is_blank(arrays[body.min_cells - 1]))
        if not len(padded) and not self._may_have_long_lines:
            return lines[:0]
        counts = np.concatenate(list(self._delimiters_per_line()))
        if lines[-1] != len(counts):
            return None
        cells = counts[lines - 1] + 1
        is_odd = (cells > body.width) & self._may_have_long_lines
        # Delimiters inside quotes or in runs make a line seem to have more cells than it has.
        is_count_exact = not self._survey.has_quotes and self._delimiter != SPACES
        is_odd[padded] |= cells[padded] < body.min_cells if is_count_exact else True
        for array in arrays:
            padded = padded[_is_blank(array[padded])]
        is_odd[padded] = True
        return lines[is_odd]

    def _delimiters_per_line(self) -> Iterator[Indices]:
        unfinished = 0
        for part in slices(self._data):
            codes = np.frombuffer(part.replace(b"\t", b" ") if self._delimiter == SPACES else part, np.uint8)
            delimiters = np.flatnonzero(codes == ord(self._delimiter))
            before_ends = np.searchsorted(delimiters, np.flatnonzero(codes == ord("\n")))
            counts = np.diff(before_ends, prepend=-unfinished, append=len(delimiters))
            unfinished = int(counts[-1])
            yield counts[:-1]
        if self._data[-1:] != b"\n":
            yield np.array([unfinished])

    def _split_again(self, lines: Indices) -> Iterator[Row]:
        """Yields the rows on these lines, split as those of a small file are."""
        if not len(lines):
            return
        bounds, start = [np.zeros(1, np.intp)], 0
        for part in slices(self._data):
            bounds.append(start + 1 + np.flatnonzero(np.frombuffer(part, np.uint8) == ord("\n")))
            start += len(part)
        starts = np.concatenate([*bounds, [start]])
        for line, start, end in paced(zip(lines.tolist(), starts[lines - 1], starts[lines], strict=True)):
            yield from split_rows(plain_text(self._data[start:end]), self._delimiter, line)

    def _cells(self, index: int, array: np.ndarray, head_rows: list[int]) -> Cells:
        checkpoint()
        if index not in self._plain:
            positions, texts = pd.factorize(array, use_na_sentinel=False)
            return Texts(texts.tolist(), positions)
        head = enumerate(zip(head_rows, self._head.columns[index], strict=True))
        spelled = {row: text for at, (row, text) in head if at < _SPELLED_ROWS or text in self._missing}
        if array.dtype != object:
            values = np.asarray(array, float)
            values.flags.writeable = True  # nothing else uses the frame
            return Numbers(values, array.dtype.kind == "f", spelled)
        # One odd cell makes pandas leave those around it as text, so ask again for the ones that are numbers.
        is_text = np.fromiter((type(cell) is str for cell in paced(array)), bool, len(array))
        rows, values = np.flatnonzero(is_text), np.where(is_text, np.nan, array).astype(float)
        texts = array[rows].tolist()
        values[rows] = self._plain_numbers(texts)
        others = {row: array[row] for row in rows[np.isnan(values[rows])].tolist()}
        has_marks = self._mark in "".join(texts) or bool(np.any(values > np.floor(values)))
        return Numbers(values, has_marks, spelled | others)

    def _plain_numbers(self, texts: Sequence[str]) -> np.ndarray:
        """Returns the value of each text that is a plain number, and NaN for the others."""
        if texts and self._mark != POINT:
            texts = "\n".join(texts).translate(_SWAPPED_MARKS).split("\n")
        return np.asarray(pd.to_numeric(np.array(texts, object), errors="coerce"), float)


def _has_lost_text(array: np.ndarray) -> bool:
    if array.dtype != object:
        return array.dtype not in (np.float64, np.int64)
    types = set(map(type, paced(array)))
    return bool in types or (int in types and any(type(c) is int and abs(c) >= 2**63 for c in paced(array)))


def _is_blank(array: np.ndarray) -> np.ndarray:
    if array.dtype != object:
        return np.isnan(array)
    positions, cells = pd.factorize(array, use_na_sentinel=False)
    are_blank = [not cell.strip() if isinstance(cell, str) else cell != cell for cell in paced(cells)]
    return np.array(are_blank, bool)[positions]
