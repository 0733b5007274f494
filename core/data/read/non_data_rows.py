"""Finds the rows among the data that are not data: summaries, full marks, footnotes and repeated headers.

A row that could be data is data. If it could as well be a summary, it is kept and called doubtful.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from core.data import messages
from core.data.messages import DOUBTFUL_ROW
from core.data.read.summaries import (
    FULL_MARKS,
    GROUP_MEAN,
    MAX_CHANCE,
    TOTAL,
    TOTAL_WORD,
    Evidence,
    has_summary_word,
    is_often_data,
    is_only_a_summary_name,
    is_rarely_data,
    is_summary_name,
    rounds_to,
    weigh_evidence,
)
from core.data.values.cells import shortened
from core.progress import paced
from core.table import Column, Indices, Table, label_key
from core.words import Message, Wording

_FOOTNOTE = re.compile(
    r"[*`©†]|# |\(.*\)$|.*:$|(?:sources?|notes?|key|источник|примечани[ея]|fuente|notas?|注|备注|\w*来源) ?:"
)
_WEIGHTS = re.compile(r"weight(?:s|ing)?|веса?|pesos?|权重")
_MAXIMUM = re.compile(r"(?:maximum|possible|максимум)[.:]?")
# With fewer rows of data than this, numbers agree by chance too often to leave a row out.
_MIN_DATA_ROWS = 4
_MAX_TOP_ROWS = 3
_MAX_FOOTER_ROWS = 20
_MAX_UNEXPLAINED_ROWS = 2
_MAX_SEARCHED_LABELS = 10_000
# Summaries stand together at the foot, so each row of data below one makes chance this much more likely.
_DATA_BELOW = 100


@dataclass
class NonDataRows:
    """Holds the rows that are left out, each with what it is, and those that are kept although in doubt."""

    left_out: dict[int, Wording] = field(default_factory=dict)
    doubtful: set[int] = field(default_factory=set)


def find_non_data_rows(columns: Sequence[Column], header: Sequence[str], lines: Indices) -> NonDataRows:
    found = NonDataRows()
    if len(lines):
        _search_top(columns, found)
        _Footer(columns, lines).search(found)
    found.left_out |= dict(_summaries_anywhere(columns))
    found.left_out |= dict.fromkeys(_repeated_headers(columns, header), messages.HEADER_AGAIN)
    found.doubtful -= found.left_out.keys()
    return found


def find_second_table(columns: Sequence[Column], header: Sequence[str], lines: Indices) -> int | None:
    """Returns the row where another table starts: other names follow an empty line, and perhaps a title."""
    numbers = [
        (column, name)
        for column, name in zip(columns, header, strict=True)
        if column.kind == "number" and name
    ]
    for row in paced(sorted(numbers[-1][0].strays) if len(numbers) > 1 else ()):
        names = {label_key(column.strays.get(row, "")) for column, _ in numbers}
        if len(names - {"", *(label_key(name) for _, name in numbers)}) < len(numbers) or row < 3:
            continue
        for start in (row, row - 1) if len(_texts(columns, row - 1)) == 1 else (row,):
            if _follows_gap(lines, start) and row < len(lines) - 1:
                return start
    return None


def row_text(columns: Sequence[Column], row: int) -> str:
    """Returns what a message calls the row: its label, or else its first cells."""
    return _label(columns, row) or ", ".join(_texts(columns[:8], row))


def _texts(columns: Sequence[Column], row: int) -> list[str]:
    return [text for column in columns if (text := column.text(row))]


def _label_column(columns: Sequence[Column], row: int) -> Column | None:
    """Returns the first column in which the row has words."""
    return next((c for c in columns if row in c.strays or (c.levels and not math.isnan(c.values[row]))), None)


def _label(columns: Sequence[Column], row: int) -> str:
    column = _label_column(columns, row)
    return column.text(row) if column else ""


def _is_among_numbers(columns: Sequence[Column], row: int) -> bool:
    """Says whether the row starts with words in a column of numbers or dates."""
    return next((row in column.strays for column in columns if column.text(row)), False)


def _has_numbers(columns: Sequence[Column], row: int) -> bool:
    return any(column.kind == "number" and not math.isnan(column.values[row]) for column in columns)


def _follows_gap(lines: Indices, row: int) -> bool:
    # The first rows' spacing is 2 in a file with an empty line after every row.
    return bool(lines[row] - lines[row - 1] > lines[1] - lines[0])


def _has_summary_label(columns: Sequence[Column], row: int) -> bool:
    """Says whether its label sounds like a summary's, and is not one of the usual labels of its column."""
    column = _label_column(columns, row)
    if column is None or not has_summary_word(column.text(row)):
        return False
    # In a long list, Max may be both a pupil and the highest mark.
    uses = int(np.count_nonzero(column.values == column.values[row]))
    return uses <= (2 if len(column.levels) > 8 else 1)


def _repeated_headers(columns: Sequence[Column], header: Sequence[str]) -> Iterator[int]:
    named = [(column, name) for column, name in zip(columns, header, strict=True) if name]
    for row in paced(next((column.strays for column, _ in named if column.kind != "category"), {})):
        if all(label_key(column.text(row)) == label_key(name) for column, name in named):
            yield row


def _summaries_anywhere(columns: Sequence[Column]) -> Iterator[tuple[int, Wording]]:
    """Yields the rows that say "Total" in a column of numbers, and the totals and means of groups."""
    for column in columns:
        for row, text in paced(column.strays.items()):
            if TOTAL.fullmatch(label_key(text)) and _is_among_numbers(columns, row):
                yield row, messages.TOTALS
        keys = [*map(label_key, column.levels)] if len(column.levels) <= _MAX_SEARCHED_LABELS else []
        for word, wording in ((TOTAL_WORD, messages.TOTALS), (GROUP_MEAN, messages.SUMMARY)):
            if places := [at for at, key in enumerate(keys) if word.search(key)]:
                yield from (
                    (row, wording) for row in _subtotals(columns, column, np.isin(column.values, places))
                )


def _subtotals(columns: Sequence[Column], labels: Column, is_total: np.ndarray) -> list[int]:
    """Returns the marked rows that sum up their group or the whole table, if nearly all of them do."""
    totals, chance, failures, start = [], float(_DATA_BELOW), 0, 0
    data_rows = np.flatnonzero(~is_total)
    if len(data_rows) < _MIN_DATA_ROWS:
        return []
    for row in paced(np.flatnonzero(is_total).tolist()):
        evidence = weigh_evidence(columns, row, labels.text(row), slice(start, row))
        if not evidence.agrees:
            evidence = weigh_evidence(columns, row, labels.text(row), data_rows)
        if evidence.agrees:
            totals.append(row)
            chance *= evidence.chance
        elif (failures := failures + 1) > _MAX_UNEXPLAINED_ROWS:
            return []
        start = row + 1
    return totals if chance < MAX_CHANCE and len(totals) > failures else []


def _search_top(columns: Sequence[Column], found: NonDataRows) -> None:
    """Finds a gradebook's full marks, a class's average, and any notes between them and the header."""
    for row in range(min(_MAX_TOP_ROWS, len(columns[0].values) - 2)):
        label = _label(columns, row)
        key = label_key(label)
        if found.left_out and _WEIGHTS.fullmatch(key):
            found.left_out[row] = messages.UNDER_HEADER
        elif FULL_MARKS.fullmatch(key) and _has_summary_label(columns, row):
            if _could_be_full_marks(columns, row):
                found.left_out[row] = messages.FULL_MARKS
            else:
                found.doubtful.add(row)
        elif _MAXIMUM.fullmatch(key) and _has_highest_values(columns, row):
            found.left_out[row] = messages.FULL_MARKS
        elif _has_summary_label(columns, row):
            evidence = weigh_evidence(columns, row, label, slice(row + 1, None))
            is_certain = (
                evidence.agrees
                and evidence.chance < MAX_CHANCE / 10
                and len(columns[0].values) > _MIN_DATA_ROWS
            )
            if is_only_a_summary_name(label) or (is_certain and not is_often_data(label)):
                found.left_out[row] = messages.SUMMARY
            elif evidence.agrees or (key.startswith(("max", "макс")) and _has_highest_values(columns, row)):
                found.doubtful.add(row)
        elif label and _has_highest_values(columns, row):
            # A country's total may stand above its regions, under its own name.
            evidence = weigh_evidence(columns, row, label, slice(row + 1, None))
            if _has_the_only_blank(columns, row) or (evidence.is_total and evidence.chance < MAX_CHANCE):
                found.doubtful.add(row)
        if _has_numbers(columns, row) and row not in found.left_out:
            break
    for row in range(max(found.left_out, default=0)):
        if not _has_numbers(columns, row):
            found.left_out[row] = messages.UNDER_HEADER


def _could_be_full_marks(columns: Sequence[Column], row: int) -> bool:
    """Checks a row that is named as full marks. "Total points" may also be an item that a table lists."""
    return not TOTAL_WORD.search(label_key(_label(columns, row))) or _has_highest_values(columns, row)


def _has_the_only_blank(columns: Sequence[Column], row: int) -> bool:
    """Says whether the row has the only blank of some column."""
    return any(math.isnan(c.values[row]) and c.filled == len(c.values) - 1 for c in columns)


def _has_highest_values(columns: Sequence[Column], row: int) -> bool:
    """Says whether each of the row's numbers is the highest in its column."""
    filled = [c for c in columns if c.kind == "number" and not math.isnan(c.values[row])]
    return bool(filled) and all(column.values[row] == column.bounds[1] for column in filled)


@dataclass(frozen=True)
class _Block:
    """Holds the last rows of a table, judged as summaries of all the rows above them."""

    rows: list[int]
    # Only the rows that look like summaries are here.
    evidence: dict[int, Evidence]
    chance: float

    @property
    def unexplained(self) -> list[int]:
        return [row for row in self.rows if row not in self.evidence]


class _Footer:
    """Searches the last rows for notes, and for a block of summaries above or among them."""

    def __init__(self, columns: Sequence[Column], lines: Indices) -> None:
        self._columns, self._lines = columns, lines
        self._rows = range(max(1, len(lines) - _MAX_FOOTER_ROWS), len(lines))
        self._named = {row for row in self._rows if _has_summary_label(columns, row)}
        self._running_sums = cache(self._find_running_sums)

    def search(self, found: NonDataRows) -> None:
        filled = [row for row in self._rows if _has_numbers(self._columns, row)]
        blocks = [self._block(filled[at:]) for at in range(len(filled)) if self._may_start(filled[at:])]
        certain = [block for block in blocks if block.chance < MAX_CHANCE]
        # The data ends where the most rows below agree with it, and in a tie as late as it can.
        best = max(certain or blocks, key=lambda block: (len(block.evidence), block.rows[0]), default=None)
        end = filled[-1] + 1 if filled else self._rows.start
        if best and certain:
            self._leave_out(best, found)
            end = min(best.evidence) if not best.unexplained else end
        elif best and not best.unexplained:
            found.doubtful.update(best.rows)
        elif best:
            agreeing = (row for row, evidence in best.evidence.items() if evidence.agrees)
            found.doubtful.update(filter(self._is_named_as_summary, agreeing))
        found.doubtful.update(row for row in filled[-1:] if self._is_named_as_summary(row))
        for row in self._rows:
            if row >= end - 1 and row not in filled and self._is_note(row):
                found.left_out[row] = messages.FOOTNOTE

    def _is_named_as_summary(self, row: int) -> bool:
        return row in self._named and is_rarely_data(_label(self._columns, row))

    def _may_start(self, rows: list[int]) -> bool:
        """Rules out most rows quickly, so that a clean file pays only for the sum of a column or two."""
        return bool(self._named.intersection(rows[: _MAX_UNEXPLAINED_ROWS + 1])) or any(
            all(self._matches(column, rows[0], is_mean) for column in self._columns)
            for is_mean in (False, True)
        )

    def _matches(self, column: Column, row: int, is_mean: bool) -> bool:
        """Says whether the cell is the sum or the mean of those above it, or holds no number."""
        if column.kind != "number" or math.isnan(value := float(column.values[row])):
            return True
        total, count = self._running_sums(column)[row]
        return count > 2 and rounds_to(total / count if is_mean else total, value)

    def _find_running_sums(self, column: Column) -> dict[int, tuple[float, int]]:
        """Returns the sum and the count of the values above each of the last rows."""
        body, tail = np.split(column.values, [self._rows.start])
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.nancumsum([np.nansum(body) if column.has_missing else body.sum(), *tail])
        counts = np.cumsum([0, *~np.isnan(tail)])
        counts += column.filled - counts[-1]
        return dict(enumerate(zip(sums.tolist(), counts.tolist(), strict=True), self._rows.start))

    def _block(self, rows: list[int]) -> _Block:
        """Weighs the evidence that the data ends just above these rows."""
        start, evidence, unexplained = rows[0], {}, 0
        chance = 0.05 if _follows_gap(self._lines, start) else 1.0
        for row in rows:
            label = _label(self._columns, row)
            weighed = weigh_evidence(self._columns, row, label, slice(start))
            if self._is_plainly_summary(row):
                evidence[row] = weighed
                chance *= weighed.name * weighed.agreement * MAX_CHANCE / _DATA_BELOW
            elif self._looks_like_summary(row, weighed, start):
                evidence[row] = weighed
                # A name alone speaks for its own row, and adds nothing to the rows above it.
                chance *= weighed.name * weighed.agreement if weighed.agrees or row == start else 1
            elif not (evidence and self._is_named_as_summary(row)):
                chance *= _DATA_BELOW
                if (unexplained := unexplained + 1) > _MAX_UNEXPLAINED_ROWS and not evidence:
                    break
        # Rows that follow a trend all lie far from those above, so oddness counts only once.
        chance *= min((weighed.oddness for weighed in evidence.values()), default=1.0)
        is_placed = start in evidence or any(weighed.agrees for weighed in evidence.values())
        is_long_enough = start >= _MIN_DATA_ROWS or any(map(self._is_plainly_summary, evidence))
        # A pupil called Max may have full marks in every test.
        is_lone_pupil = len(evidence) == 1 and is_often_data(_label(self._columns, min(evidence)))
        if not is_placed or not is_long_enough or is_lone_pupil:
            chance = 1.0
        return _Block(rows, evidence, chance)

    def _is_plainly_summary(self, row: int) -> bool:
        """Says whether the label and its place settle that the row is a summary, whatever its numbers."""
        if row not in self._named:
            return False
        label = _label(self._columns, row)
        if FULL_MARKS.fullmatch(label_key(label)):
            return _could_be_full_marks(self._columns, row)
        return is_only_a_summary_name(label) or (
            is_rarely_data(label) and _is_among_numbers(self._columns, row)
        )

    def _looks_like_summary(self, row: int, evidence: Evidence, start: int) -> bool:
        if row in self._named:
            is_odd = evidence.oddness < 1 and self._is_named_as_summary(row)
            return start > 2 and (evidence.agrees or is_odd)
        if start < _MIN_DATA_ROWS or not evidence.agrees or evidence.oddness == 1:
            return False
        # A row with a name of its own, such as Ed or Everyone, needs more evidence than one with none.
        return not _label(self._columns, row) or evidence.chance < MAX_CHANCE * _DATA_BELOW

    def _leave_out(self, block: _Block, found: NonDataRows) -> None:
        """Leaves out the summaries, and the rows among them. Data may have been added above or below them."""
        for row, evidence in block.evidence.items():
            is_full_marks = FULL_MARKS.fullmatch(label_key(_label(self._columns, row)))
            summary = messages.FULL_MARKS if is_full_marks else messages.SUMMARY
            found.left_out[row] = messages.TOTALS if evidence.is_total else summary
        first, unexplained = min(block.evidence), block.unexplained
        for row in unexplained:
            label = _label(self._columns, row)
            is_among = first < row < max(block.evidence) and is_summary_name(label)
            is_few = len(unexplained) <= _MAX_UNEXPLAINED_ROWS
            is_odd = row > first and is_few and self._is_unlike_data(row, slice(block.rows[0]))
            if self._is_named_as_summary(row) or is_among or is_odd:
                found.left_out[row] = messages.SUMMARY
            elif is_few or row in self._named:
                found.doubtful.add(row)

    def _is_unlike_data(self, row: int, data: slice) -> bool:
        """Says whether a row below a summary is too odd to be a row of data that was added later."""
        if not (label := _label(self._columns, row)):
            return weigh_evidence(self._columns, row, label, data).oddness < 1
        # A pupil may have a blank, the only half mark or the lowest mark, so any one of these is no evidence.
        filled = [c for c in self._columns if c.kind == "number" and not math.isnan(c.values[row])]
        are_all_odd = all(weigh_evidence([column], row, label, data).oddness < 1 for column in filled)
        is_extreme = any(column.values[row] in column.bounds for column in filled)
        return len(filled) > 1 and are_all_odd and is_extreme

    def _is_note(self, row: int) -> bool:
        """Tells a note from the name of a pupil who was absent. The delimiter may have cut it in pieces."""
        text, column = _label(self._columns, row), _label_column(self._columns, row)
        if column is None or len(self._columns) == 1:
            return text == "```"
        if np.count_nonzero(column.values == column.values[row]) > 1:
            return False
        is_alone = len(_texts(self._columns, row)) == 1
        if _FOOTNOTE.match(label_key(text)):
            return is_alone or ":" in text
        if not is_alone or len(text.split()) < 3:
            return False
        above = [len(column.text(other)) for other in range(max(0, row - 100), row)]
        is_long = (
            len(text.split()) > 4
            and len(text) > 2 * np.median(above)
            and len(text) > max(above[:-3] or above)
        )
        return row in column.strays or _follows_gap(self._lines, row) or bool(is_long)


def doubtful_rows(table: Table) -> dict[int, Message]:
    """Returns each row that is still in doubt, with its finding. An edit that moves a row ends the doubt."""
    found = {each.values["row"]: each for each in table.reading.findings if each.id == DOUBTFUL_ROW.id}
    return {
        row: finding
        for row, finding in found.items()
        if row in range(table.rows)
        and row not in table.excluded
        and shortened(row_text(table.columns, row)) == finding.values["text"]
    }


def without_doubtful_rows(table: Table) -> Table:
    """Excludes the rows in doubt, and forgets the findings that asked about them."""
    doubts = doubtful_rows(table)
    findings = tuple(finding for finding in table.reading.findings if finding not in doubts.values())
    reading = replace(table.reading, findings=findings)
    return replace(table, excluded=table.excluded.union(doubts), reading=reading)
