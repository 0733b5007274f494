"""The quick way through the body of a large file.

pandas only splits lines and reads plain numbers. Any other cell comes back as text, and a
piece with irregular rows is declined, so the rules are the same as for a small file.
"""

import io
import os
from codecs import BOM_UTF8
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from core.data import limits
from core.data.read.grid import Block, Body
from core.data.read.text.decoding import count_lines, plain_text
from core.data.read.text.dialect import SPACES
from core.data.values.cells import NEVER_NUMBERS, Cells, Numbers
from core.data.values.numbers import COMMA, POINT

Job = TypeVar("Job")
Result = TypeVar("Result")

_THREADS = min(4, os.cpu_count() or 1)
_NUMBERS = (np.float64, np.int64)
_SWAPPED_MARKS = str.maketrans(COMMA + POINT, POINT + COMMA)
_MISSING = {"NaN", *NEVER_NUMBERS, *map(str.upper, NEVER_NUMBERS)}


def in_order(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """As `map`, on threads, and never more than a few jobs ahead."""
    pool, running = ThreadPoolExecutor(_THREADS), deque[Future[Result]]()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class BulkReader:
    def __init__(self, delimiter: str, body: Body, plain: Mapping[int, str], file_bytes: int) -> None:
        self._delimiter, self._body, self._file_bytes = delimiter, body, file_bytes
        marks = Counter(mark for mark in plain.values() if mark != delimiter)
        self._mark = max(marks, key=marks.__getitem__, default=POINT)
        self._plain = {index for index, mark in plain.items() if mark == self._mark}
        # Looking for every way to write a missing value is slow, so each is added once it has been seen.
        self._missing = [""]

    def read(self, piece: bytes) -> Block | None:
        """Its lines are counted from 0."""
        if b"\0" in piece or b"\x1a" in piece or (not piece.isascii() and BOM_UTF8 in piece):
            piece = plain_text(piece).encode()
        if self._delimiter == SPACES:
            piece = piece.replace(b"\t", b" ")
        frame = self._frame(piece, self._plain)
        if frame is None or frame.shape[1] != self._body.width:
            return None
        if b'"' in piece and len(frame) != count_lines(piece):  # a cell holds a line break
            return None
        kinds = frame.dtypes.tolist()
        # pandas also makes booleans and huge integers, whose text is then lost.
        if lost := {index for index in self._plain if not _is_faithful(kinds[index])}:
            frame = self._frame(piece, self._plain - lost)
            assert frame is not None
        arrays = [column.to_numpy() for _, column in frame.items()]
        if self._has_misfits(piece, arrays):
            return None
        expected = min(limits.MAX_ROWS, int(1.05 * len(frame) * self._file_bytes / len(piece)))
        return Block(
            np.arange(len(frame)), [self._cells(i, array, expected) for i, array in enumerate(arrays)]
        )

    def _cells(self, index: int, array: np.ndarray, expected: int) -> Cells:
        if array.dtype != object:
            return Numbers(array, may_have_marks=array.dtype.kind == "f", expected_rows=expected)
        texts: list[str] = np.where(pd.isna(array), "", array).tolist()
        if index not in self._plain:
            return texts
        # One odd cell makes pandas give up on a column, so ask again for the cells that are numbers.
        joined = "\n".join(texts)
        pointed = texts if self._mark == POINT else joined.translate(_SWAPPED_MARKS).split("\n")
        values = np.asarray(pd.to_numeric(np.array(pointed, object), errors="coerce"), float)
        others = {row: texts[row] for row in np.flatnonzero(np.isnan(values)).tolist()}
        self._missing = sorted({*self._missing, *_MISSING.intersection(others.values())})
        return Numbers(values, self._mark in joined, others, expected)

    def _frame(self, piece: bytes, plain: set[int]) -> pd.DataFrame | None:
        missing: Any = (
            self._missing if len(plain) == self._body.width else dict.fromkeys(plain, self._missing)
        )
        try:
            return pd.read_csv(
                io.BytesIO(piece),
                sep=r"\s+" if self._delimiter == SPACES else self._delimiter,
                decimal=self._mark,
                header=None,
                dtype={index: object for index in range(self._body.width) if index not in plain} or None,
                na_values=missing,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=b" " in piece,
                low_memory=False,
            )
        except ValueError:
            return None

    def _has_misfits(self, piece: bytes, arrays: list[np.ndarray]) -> bool:
        """pandas pads short and empty rows without a word. Both end in a blank cell."""
        rows = np.flatnonzero(_blank(arrays[-1]))
        if not len(rows):
            return False
        delimiters = len(arrays[0]) * (len(arrays) - 1)
        if self._delimiter == SPACES or piece.count(self._delimiter.encode()) != delimiters:
            return True
        for array in arrays[:-1]:
            rows = rows[_blank(array[rows])]
        return bool(len(rows))


def _is_faithful(kind: object) -> bool:
    return kind in _NUMBERS or isinstance(kind, pd.StringDtype)


def _blank(array: np.ndarray) -> np.ndarray:
    if array.dtype == object:
        return np.array([not (isinstance(cell, str) and cell.strip()) for cell in array], bool)
    return np.isnan(array)
