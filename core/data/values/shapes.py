"""Parses many numbers quickly, by scanning only one of the cells that differ just in their digits."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from core.data.values.cells import Stored
from core.data.values.numbers import TO_PYTHON, ParsedNumber, scan_number

_MIN_GROUP = 4
# A leading zero is part of the shape: 0,125 shows its decimal mark and 1,125 does not.
_LEADING_ZERO = re.compile(rb"0(?<![\d.,']0)")
_TO_SHAPE = bytes.maketrans(b"0123456789\x01", b"1" * 10 + b"0")
_DIGITS = re.compile(r"[^\d]*(\d(?:[\d.,' ]*\d)?)[^\d]*")
# A long column of times has the same few thousand in every block.
_scan_once = lru_cache(maxsize=1 << 15)(scan_number)


class Group(NamedTuple):
    """Holds cells that are written in the same way."""

    rows: list[int]
    # The first of them. None if they are no numbers.
    parsed: ParsedNumber | None
    values: list[float]


def scan_in_groups(cells: Sequence[str], mark: str) -> list[Group]:
    """Puts every cell in a group. `mark` is the decimal mark where a cell leaves that open."""
    groups = []
    for shape, rows in _by_shape(cells).items():
        texts = [cells[row] for row in rows]
        if values := (len(rows) >= _MIN_GROUP or shape is None) and _values(shape, texts, mark):
            groups.append(Group(rows, scan_number(texts[0]), values))
        else:
            groups += _scanned(rows, texts, mark)
    return sorted(groups, key=lambda group: group.rows[0])


def _scanned(rows: list[int], texts: list[str], mark: str) -> Iterable[Group]:
    """Scans cells of one shape text by text, as times need."""
    groups: dict[Hashable, Group] = {}
    known: dict[str, tuple[Group, float]] = {}
    for row, text in zip(rows, texts, strict=True):
        if text not in known:
            parsed = _scan_once(text)
            key = (parsed[2:], parsed.with_point == parsed.with_comma) if parsed else text
            group = groups.get(key) or groups.setdefault(key, Group([], parsed, []))
            known[text] = group, parsed.value(mark) if parsed else math.nan
        group, value = known[text]
        group.rows.append(row)
        group.values.append(value)
    return groups.values()


def _by_shape(cells: Sequence[str]) -> dict[str | None, list[int]]:
    """Returns the rows of each shape. The numbers that a workbook stores as such have the shape None."""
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
    """Reads the digits alone, or returns None if that would not give what scanning the shape does."""
    if shape is None:
        return list(map(float, texts))
    if not (digits := _DIGITS.fullmatch(shape)) or not (parsed := scan_number(shape)):
        return None
    to_python, value = TO_PYTHON[parsed.proves or mark], parsed.value(mark)
    try:
        bare = float(digits[1].translate(to_python))
        power = round(math.log10(abs(value) / bare))
    except (ValueError, ArithmeticError):
        return None
    if parsed.affixes.form != "plain" or float(f"{digits[1].translate(to_python)}e{power}") != abs(value):
        return None
    start, end = digits.span(1)
    sign, exponent = "-" if value < 0 else "", f"e{power}" if power else ""
    cut = texts if end - start == len(shape) else [text[start:end] for text in texts]
    joined = sign + f"{exponent}\n{sign}".join(cut) + exponent
    return list(map(float, joined.translate(to_python).split("\n")))
