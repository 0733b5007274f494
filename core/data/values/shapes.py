"""The quick way through many numbers in text: cells that differ only in their digits are scanned once."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from core.data.values.cells import Stored
from core.data.values.numbers import PLAINLY, Written, scan_number

_FEWEST_ALIKE = 4
# A leading zero is part of the shape: 0,125 shows its decimal mark and 1,125 does not.
_LEADING_ZERO = re.compile(rb"0(?<![\d.,']0)")
_TO_SHAPE = bytes.maketrans(b"0123456789\x01", b"1" * 10 + b"0")
_DIGITS = re.compile(r"[^\d]*(\d(?:[\d.,' ]*\d)?)[^\d]*")
# A long column of times has the same few thousand in every block.
_scan_once = lru_cache(maxsize=1 << 15)(scan_number)


class Alike(NamedTuple):
    """Cells that are written in the same way."""

    rows: list[int]
    # The first of them. None if they are no numbers.
    written: Written | None
    values: list[float]


def alike(cells: Sequence[str], mark: str) -> list[Alike]:
    """Every cell in some group, in order. `mark` is the decimal mark where a cell leaves that open."""
    groups = []
    for shape, rows in _by_shape(cells).items():
        texts = [cells[row] for row in rows]
        if values := (len(rows) >= _FEWEST_ALIKE or shape is None) and _values(shape, texts, mark):
            groups.append(Alike(rows, scan_number(texts[0]), values))
        else:
            groups += _scanned(rows, texts, mark)
    return sorted(groups, key=lambda group: group.rows[0])


def _scanned(rows: list[int], texts: list[str], mark: str) -> Iterable[Alike]:
    """Cells of one shape that has to be scanned text by text, as that of a time has."""
    groups: dict[Hashable, Alike] = {}
    known: dict[str, tuple[Alike, float]] = {}
    for row, text in zip(rows, texts, strict=True):
        if text not in known:
            written = _scan_once(text)
            key = (written[2:], written.with_point == written.with_comma) if written else text
            group = groups.get(key) or groups.setdefault(key, Alike([], written, []))
            known[text] = group, written.value(mark) if written else math.nan
        group, value = known[text]
        group.rows.append(row)
        group.values.append(value)
    return groups.values()


def _by_shape(cells: Sequence[str]) -> dict[str | None, list[int]]:
    """The rows of each shape. The numbers that a workbook stores as such have the shape None."""
    joined = _LEADING_ZERO.sub(b"\x01", "\0".join(cells).encode(errors="replace"))
    shapes: Sequence[str | None] = joined.translate(_TO_SHAPE).decode().split("\0")
    if len(shapes) != len(cells):
        shapes = [""] * len(cells)
    if Stored in set(map(type, cells)):
        shapes = [None if type(cell) is Stored else shape for cell, shape in zip(cells, shapes, strict=True)]
    groups = defaultdict(list)
    for row, shape in enumerate(shapes):
        groups[shape].append(row)
    return groups


def _values(shape: str | None, texts: list[str], mark: str) -> list[float] | None:
    """None unless the shape is one run of digits, and reading just those gives what scanning it does."""
    if shape is None:
        return list(map(float, texts))
    if not (digits := _DIGITS.fullmatch(shape)) or not (written := scan_number(shape)):
        return None
    plainly, value = PLAINLY[written.proves or mark], written.value(mark)
    try:
        bare = float(digits[1].translate(plainly))
        power = round(math.log10(abs(value) / bare))
    except (ValueError, ArithmeticError):
        return None
    if written.dress.form != "plain" or float(f"{digits[1].translate(plainly)}e{power}") != abs(value):
        return None
    start, end = digits.span(1)
    sign, exponent = "-" * (value < 0), f"e{power}" if power else ""
    cut = texts if end - start == len(shape) else [text[start:end] for text in texts]
    joined = sign + f"{exponent}\n{sign}".join(cut) + exponent
    return list(map(float, joined.translate(plainly).split("\n")))
