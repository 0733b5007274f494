"""Rows among the data that are not data: totals and other summaries, the header again, and footnotes."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from core.data import file_messages
from core.data.read.summaries import (
    FULL_MARKS,
    GROUP_MEAN,
    MEAN,
    STATISTIC,
    TOTAL,
    Summaries,
    is_extreme_name,
    is_summary_name,
    total,
)
from core.progress import paced
from core.table import Column, Indices, label_key
from core.words import Wording

_FOOTNOTE = re.compile(r"[#*`(©†]|.*:|\S+ \S+ \S")
_WEIGHTS = re.compile(r"weight(?:s|ing)?|веса?|pesos?|权重")
_MAX_REPEATS = 4
_MAX_TOP_ROWS = 3
_MAX_FOOTER_ROWS = 20
_MAX_SEARCHED_LABELS = 10_000


def find_non_data_rows(columns: Sequence[Column], header: Sequence[str]) -> dict[int, Wording]:
    """Row → what it is."""
    found = dict.fromkeys(_repeated_headers(columns, header), file_messages.HEADER_AGAIN)
    for column in columns:
        totals = [row for row, text in paced(column.strays.items()) if TOTAL.fullmatch(label_key(text))]
        found |= dict.fromkeys([*totals, *_labelled_totals(column, columns)], file_messages.TOTALS)
    return _top(columns) | _Foot(columns).rows() | found


def row_text(columns: Sequence[Column], row: int) -> str:
    """Its label, or else its first cells."""
    return _label(columns, row) or ", ".join(filter(None, (column.text(row) for column in columns[:8])))


def find_second_table(columns: Sequence[Column], header: Sequence[str], lines: Indices) -> int | None:
    """The row where another table starts: after an empty line, and perhaps a title, come other names."""
    numbers = [
        (column, name)
        for column, name in zip(columns, header, strict=True)
        if column.kind == "number" and name
    ]
    for row in paced(sorted(numbers[-1][0].strays) if len(numbers) > 1 else ()):
        names = {label_key(column.strays.get(row, "")) for column, _ in numbers}
        if len(names - {"", *(label_key(name) for _, name in numbers)}) < len(numbers) or row < 3:
            continue
        is_titled = sum(bool(column.text(row - 1)) for column in columns) == 1
        for start in (row, row - 1) if is_titled else (row,):
            # The first rows' spacing is 2 in a file with an empty line after every row.
            if lines[start] - lines[start - 1] > lines[1] - lines[0] and row < len(lines) - 1:
                return start
    return None


def _label(columns: Sequence[Column], row: int) -> str:
    """The row's first text, if no other row has it."""
    column = next((column for column in columns if column.text(row)), columns[0])
    is_label = column.kind == "category" and np.count_nonzero(column.values == column.values[row]) == 1
    return column.text(row) if is_label or row in column.strays else ""


def _repeated_headers(columns: Sequence[Column], header: Sequence[str]) -> Iterator[int]:
    named = [(column, name) for column, name in zip(columns, header, strict=True) if name]
    for row in paced(next((column.strays for column, _ in named if column.kind != "category"), {})):
        if all(label_key(column.text(row)) == label_key(name) for column, name in named):
            yield row


def _labelled_totals(column: Column, columns: Sequence[Column]) -> Iterator[int]:
    """Away from the foot, the label could be a real one, so the row has to add up as well."""
    if len(column.levels) > _MAX_SEARCHED_LABELS:
        return
    places = [place for place, level in enumerate(column.levels) if TOTAL.fullmatch(label_key(level))]
    if not places:
        return
    is_total = np.isin(column.values, places)
    numbers = [other.values for other in columns if other.kind == "number"]
    grand = [total(values[~is_total]) for values in numbers]
    for above, row in paced(pairwise([-1, *np.flatnonzero(is_total).tolist()])):
        group = [total(values[above + 1 : row]) for values in numbers]
        cells = [values[row] or math.nan for values in numbers]
        if any(math.isclose(*pair, rel_tol=1e-3) for pair in zip(grand + group, 2 * cells, strict=True)):
            yield row


def _top(columns: Sequence[Column]) -> dict[int, Wording]:
    """A gradebook's highest marks, a class's average, and any notes between them and the header."""
    found: dict[int, Wording] = {}
    numbers = [column for column in columns if column.kind == "number"]
    for row in range(min(_MAX_TOP_ROWS, len(columns[0].values) - 2)):
        label, filled = _label(columns, row), [c for c in numbers if not math.isnan(c.values[row])]
        if FULL_MARKS.fullmatch(label_key(label)) or (label and _are_full_marks(label, filled, columns, row)):
            found[row] = file_messages.FULL_MARKS
        elif is_summary_name(label) and filled and all(_is_mean_of_rest(column, row) for column in filled):
            found[row] = file_messages.SUMMARY
        elif found and _WEIGHTS.fullmatch(label_key(label)):
            found[row] = file_messages.UNDER_HEADER
    for row in range(max(found, default=0)):
        if all(math.isnan(column.values[row]) for column in numbers):
            found[row] = file_messages.UNDER_HEADER
    return found


def _are_full_marks(label: str, filled: Sequence[Column], columns: Sequence[Column], row: int) -> bool:
    """Round numbers that nobody beats, in a row that is named so, or that lacks what every pupil has."""
    if len(filled) < 2 or any(c.values[row] % 5 or c.values[row] < c.bounds[1] for c in filled):
        return False
    rows = len(columns[0].values)
    return is_extreme_name(label) or any(c.filled == rows - 1 and math.isnan(c.values[row]) for c in columns)


def _is_mean_of_rest(column: Column, row: int) -> bool:
    return math.isclose(np.nanmean(column.values[row:]), column.values[row], rel_tol=0.005)


class _Foot:
    """The last rows: notes, and above or among them a block of summaries."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns, self._end = columns, len(columns[0].values)
        self._first = max(1, self._end - _MAX_FOOTER_ROWS)
        self._summaries = Summaries(columns, _MAX_FOOTER_ROWS)
        self._labels = {row: self._name(row) for row in range(self._first, self._end)}

    def rows(self) -> dict[int, Wording]:
        notes = {row: file_messages.FOOTNOTE for row in self._labels if self._is_note(row)}
        while self._end - 1 in notes:
            self._end -= 1
        # The data ends where the numbers below agree best with the rows above.
        blocks = [
            [row for row in range(start, self._end) if row not in notes]
            for start in range(self._first, self._end)
        ]
        scored = filter(None, map(self._summaries_in, filter(None, blocks)))
        block = max(scored, key=lambda pair: pair[0], default=(0, []))[1]
        while block and self._continues(block, block[0] - 1):
            block.insert(0, block[0] - 1)
        start = min(block, default=self._end)
        if block and self._is_heading(start - 1):
            notes[start - 1] = file_messages.SUMMARY
        found = {row: wording for row, wording in notes.items() if row >= start - 1}
        return found | {row: self._what(row, start) for row in block}

    def _continues(self, block: list[int], row: int) -> bool:
        """Whether the row above belongs to it by name, though its numbers are out of date."""
        label, labels = self._labels.get(row, ""), [self._labels[each] for each in block]
        if not label or label in labels or not self._is_named(row, row):
            return False
        return not is_extreme_name(label) or sum(map(is_extreme_name, labels)) == 1

    def _is_heading(self, row: int) -> bool:
        """Such as "Statistics". A pupil who was absent looks the same, and is no loss."""
        return bool(self._labels.get(row)) and sum(bool(column.text(row)) for column in self._columns) == 1

    def _name(self, row: int) -> str:
        """Among pupils' names, Mean may stand twice, or in a column of its own."""
        if label := _label(self._columns, row):
            return label
        sparse = (c for c in self._columns if c.levels and c.filled - len(c.levels) < _MAX_REPEATS)
        names = (c.text(row) for c in sparse if len(c.levels) > 2 * _MAX_REPEATS or 2 * c.filled < self._end)
        return next(filter(is_summary_name, names), "")

    def _what(self, row: int, start: int) -> Wording:
        if TOTAL.fullmatch(key := label_key(self._labels[row])) or self._summaries.are_sums(row, start):
            return file_messages.TOTALS
        return file_messages.FULL_MARKS if FULL_MARKS.fullmatch(key) else file_messages.SUMMARY

    def _is_note(self, row: int) -> bool:
        """The delimiter may have cut a note in pieces, but none of them is a value."""
        text = self._labels[row]
        if not (text and _FOOTNOTE.match(text)) or self._summaries.numbers(row):
            return False
        is_alone = sum(bool(column.text(row)) for column in self._columns) == 1
        return (is_alone or ":" in text) and (len(self._columns) > 1 or text == "```")

    def _summaries_in(self, block: list[int]) -> tuple[float, list[int]] | None:
        """How well these rows agree with all those above them, and the ones that are plainly summaries."""
        start, summaries = block[0], self._summaries
        named = [row for row in block if self._is_named(row, start)]
        sure = [row for row in block if self._is_sure(row, start)]
        if not (named or sure) or any(self._repeats_a_label(row) for row in block):
            return None
        agreeing = [row for row in block if summaries.are_sums(row, start) or summaries.are_means(row, start)]
        has_centre = bool(agreeing)
        if has_centre or start in named:
            agreeing += [
                row for row in block if row not in agreeing and summaries.are_other_statistics(row, start)
            ]
        known = {*named, *sure, *agreeing}
        if not (sure or len(named) > 1 or (has_centre and len(known) > 1 and {*named} & {*agreeing})):
            return None
        unknown = [row for row in block if row not in known]
        if start in unknown and not (has_centre and len(unknown) < len(known)):
            return None
        if len(unknown) >= len(known):  # rows may have been added below a mean
            if not (start in sure and start in agreeing and start in named):
                return None
            block = [row for row in block if row in known or not self._is_data(row, start)]
        # Max may be the last pupil.
        extremes = [is_extreme_name(self._labels[row]) for row in block[:2]]
        if extremes == [True, False] and start not in agreeing and not has_centre:
            return None
        return len(agreeing) - len(unknown) / 100, block

    def _is_named(self, row: int, start: int) -> bool:
        """N may be a pupil's initial, unless it could be counting the rows."""
        if label_key(label := self._labels[row]) == "n":
            return all(start / 2 <= column.values[row] <= start for column in self._summaries.numbers(row))
        return is_summary_name(label)

    def _is_data(self, row: int, start: int) -> bool:
        """Only a last row is dropped for being unlike the rest."""
        return self._end - start > 2 or self._summaries.are_usual(row, start)

    def _repeats_a_label(self, row: int) -> bool:
        first = self._columns[0]
        return first.kind == "category" and not self._labels[row] and not math.isnan(first.values[row])

    def _is_sure(self, row: int, start: int) -> bool:
        """Whether it would be a summary even alone. As a label, "average" or "Max" is more often data."""
        label, summaries = self._labels[row], self._summaries
        key = label_key(label)
        if any(name.fullmatch(key) for name in (TOTAL, FULL_MARKS, GROUP_MEAN)):
            return True
        if STATISTIC.fullmatch(key) and (key.endswith(":") or any(row in c.strays for c in self._columns)):
            return True
        words = [key, *re.findall(r"\w+", key)]  # as in "Class average"
        if any(map(MEAN.fullmatch, words)) and summaries.are_means(row, start):
            return True
        if any(map(TOTAL.fullmatch, words)) and summaries.are_sums(row, start):
            return True
        if summaries.are_plainly_sums(row, start):
            has_nothing_else = sum(bool(column.text(row)) for column in self._columns) == 1
            return len(summaries.numbers(row)) > 1 or (
                len(self._columns) > 1 and bool(label or has_nothing_else)
            )
        first = self._columns[0]
        lacks_label = first.kind == "category" and math.isnan(first.values[row])
        if lacks_label and not np.isnan(first.values[:start]).any():
            return summaries.are_means(row, start) and len(summaries.numbers(row)) > 1
        return summaries.are_plainly_means(row, start)
