"""What to say about a column: why it is no default feature, and what looks wrong in it."""

import heapq
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.data.rows import level_counts
from core.data.values.cells import quoted
from core.formatting import counted, listed
from core.progress import checkpoint
from core.table import Column, Indices, label_key

ROW_ID = "is a row ID"
# Every note made here starts so. That tells them from the reader's notes, which outlive an edit.
_FINDING = "In “"
_MOST_LABELS = 200
_NAMED_CELLS = 5
_MISSING_CODES = (-99, -999, -9999, -99999, 999, 9999, 99999)

_ID_NAME = re.compile(r"(?:.*[\W_])?(?i:id|uuid)|.*[a-z](?:Id|ID)|(?i:id[\W_].*|(?:row|user)id)")
_COUNTER_NAME = re.compile(
    r"#|no\.?|n[°o]|nr\.?|num|number|index|idx|key|row|rownames|obs|observation|record|serial"
    r"|s\.? ?no\.?|case|student|subject|participant|person|patient|respondent|customer|sample|item"
    r"|house|entry|unnamed: ?0|column 1|序号|编号|番号|번호|номер"
)
_NUMBERED_NAME = re.compile(r".+[\W_](?:no\.?|nr\.?|num|number|#)")
_REMARKS_NAME = re.compile(r"(?:note|comment|remark|description)s?")


def assessed(
    columns: Sequence[Column], changed: Container[int], lines: Indices | None = None
) -> tuple[Column, ...]:
    """The columns with `unfit` and `notes` true. Cells are named by their `lines` in a file, else by row."""
    judged = [_judged(column, lines) if index in changed else column for index, column in enumerate(columns)]
    usable = [index for index, column in enumerate(judged) if column.unfit in ("", ROW_ID)]
    ids = [index for index in usable if _is_row_id(judged[index])]
    if len(usable) - len(ids) < 2:  # one of the others is the target, so this is the only feature
        ids = []
    for index in usable:
        if (unfit := ROW_ID if index in ids else "") != judged[index].unfit:
            judged[index] = replace(judged[index], unfit=unfit)
    for column in judged:
        _ = column.has_missing  # every use of a column asks, the window's own thread among them
    return tuple(judged)


def _judged(column: Column, lines: Indices | None) -> Column:
    checkpoint()
    kept = [note for note in column.notes if not note.startswith(_FINDING)]
    low, high = np.fmin.reduce(column.values, initial=np.inf), np.fmax.reduce(column.values, initial=-np.inf)
    findings = [*_strays(column, lines), *_doubtful_labels(column), *_missing_codes(column, low, high)]
    notes = (*kept, *(f"{_FINDING}{column.name}”, {finding}" for finding in findings))
    return replace(column, unfit=_unfit(column, low, high), notes=notes)


def _unfit(column: Column, low: float, high: float) -> str:
    values = column.values
    if low > high:
        return "has no values"
    if low == high:
        return "has only one value" if column.has_missing else "is the same in every row"
    if column.kind != "category":
        return ""
    labels, filled = len(column.levels), int(np.count_nonzero(~np.isnan(values)))
    if labels == filled > 2:
        return "is different in every row, like an ID or free text"
    is_remarks = _REMARKS_NAME.fullmatch(label_key(column.name)) and filled < len(values)
    if is_remarks or labels > min(_MOST_LABELS, max(10, filled / 2)):
        return "is free text"
    return ""


def _is_row_id(column: Column) -> bool:
    """Values alone never decide: hours and years run 1, 2, 3 as well."""
    name = label_key(column.name)
    is_id, is_counter = _ID_NAME.fullmatch(column.name), _COUNTER_NAME.fullmatch(name)
    if column.kind != "number" or not (is_id or is_counter or _NUMBERED_NAME.fullmatch(name)):
        return False
    values = np.sort(column.values[~np.isnan(column.values)])
    if np.any(values != np.floor(values)):
        return False
    distinct = 1 + np.count_nonzero(values[1:] != values[:-1])
    if is_id:
        return bool(distinct > len(values) / 2)
    spread = 2 * len(values) if is_counter else len(values)
    return bool(distinct == len(values) > 2 and values[-1] < values[0] + spread)


def _strays(column: Column, lines: Indices | None) -> Iterator[str]:
    if not (count := len(column.strays)):
        return
    cells = [
        f"{quoted(column.strays[row])} "
        + (f"in row {row + 1:,}" if lines is None else f"on line {lines[row]:,}")
        for row in heapq.nsmallest(_NAMED_CELLS, column.strays)
    ]
    if count > len(cells):
        cells.append(counted(count - len(cells), "more cell"))
    verdict = f"is not a {column.kind} like the rest, so it counts"
    if count > 1:
        verdict = f"are not {column.kind}s like the rest, so they count"
    yield f"{listed(cells)} {verdict} as missing."


def _missing_codes(column: Column, low: float, high: float) -> Iterator[str]:
    if column.kind != "number":
        return
    for code in (low, high):
        if code not in _MISSING_CODES:
            continue
        rest = column.values[np.abs(column.values - code) > 0]
        if len(rest) > 2 and (np.abs(rest).max() < abs(code) / 5 or code < 0 <= rest.min()):
            yield f"{code:g} may stand for a missing value, but counts as a number. Clear it if it does."


def _doubtful_labels(column: Column) -> Iterator[str]:
    if not 1 < len(column.levels) <= _MOST_LABELS:
        return
    counts = dict(zip(column.levels, level_counts(column).tolist(), strict=True))
    rare = max(2, len(column.values) // 100)
    for label, count in counts.items():
        commoner = (other for other in counts if count <= rare and counts[other] >= 3 * count)
        if twin := next((other for other in commoner if _is_slip(label_key(label), label_key(other))), None):
            yield (
                f"{quoted(label)} ({counted(count, 'row')}) may be a slip for {quoted(twin)} "
                f"({counted(counts[twin], 'row')}). They count as different labels."
            )


def _is_slip(one: str, other: str) -> bool:
    """Whether they differ by punctuation, or by one letter that is added, changed or swapped."""
    if re.sub(r"[\s._!,'-]", "", one) == re.sub(r"[\s._!,'-]", "", other):
        return max(len(one), len(other)) > 2
    if max(len(one), len(other)) < 3 or re.findall(r"\d", one) != re.findall(r"\d", other):
        return False
    same = next((at for at, letter in enumerate(one) if other[at : at + 1] != letter), len(one))
    a, b = one[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
