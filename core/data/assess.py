"""Each column's role, from its values and its name together, and what looks wrong in it."""

import heapq
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.data import messages
from core.data.name_hints import code_hint, hint
from core.data.rows import level_counts
from core.data.values.cells import is_padded_code, shortened
from core.formatting import exact
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Notation, Role, label_key
from core.words import Message

_MOST_LABELS = 200
_NAMED_CELLS = 5
_JUDGED_VALUES = 2000
_MISSING_CODES = (-99, -999, -9999, -99999, 999, 9999, 99999)
# These are found afresh after an edit. The reader's findings outlive it.
_FOUND_HERE = {
    wording.id
    for wording in (messages.STRAY_NUMBERS, messages.STRAY_DATES, messages.MISSING_CODE, messages.SLIP)
}


def assessed(
    columns: Sequence[Column], changed: Container[int], lines: Indices | None = None
) -> tuple[Column, ...]:
    """The columns with true roles and findings. Cells are named by their `lines` in a file, else by row."""
    found = [_with_findings(c, lines) if index in changed else c for index, c in enumerate(columns)]
    return with_roles(found, changed)


def with_roles(columns: Sequence[Column], changed: Container[int] | None = None) -> tuple[Column, ...]:
    # The empty rows of a table that is still being typed make no column mostly empty.
    rows = max((column.filled for column in columns), default=0)
    judged = [
        _with_role(column, *_role(column, rows))
        if changed is None or index in changed or _may_follow_others(column, rows)
        else column
        for index, column in enumerate(columns)
    ]
    # One feature is the target. If there is no other, a column such as "number" must be meant as one.
    if sum(column.is_feature for column in judged) < 2:
        judged = [_with_role(c, "feature", None) if c.role == "id" else c for c in judged]
    return tuple(judged)


def _may_follow_others(column: Column, rows: int) -> bool:
    """Whether an edit in another column can change this one's role."""
    could_be_id = column.is_feature and bool(hint(column.name))
    return could_be_id or 2 * column.filled < rows or column.role == "mostly_empty"


def _with_role(column: Column, role: Role, reason: Message | None) -> Column:
    if (role, reason) == (column.role, column.reason):
        return column
    return column.described(role=role, reason=reason)


def _role(column: Column, rows: int) -> tuple[Role, Message | None]:
    checkpoint()
    name, filled, (low, high) = column.name, column.filled, column.bounds
    if low > high:
        return "empty", messages.EMPTY(name=name)
    if low == high:
        return "constant", (messages.ONE_VALUE if column.has_missing else messages.CONSTANT)(name=name)
    if column.formula:
        return "feature", None
    if column.kind == "number" and _is_row_id(column):
        return "id", messages.ROW_ID(name=name)
    if _holds_codes(column):
        return "code", messages.CODE(name=name)
    labels = len(column.levels)
    if labels and hint(name) == "remarks" and filled < rows:
        return "free_text", messages.FREE_TEXT(name=name)
    if 2 * filled < rows:
        return "mostly_empty", messages.MOSTLY_EMPTY(name=name, count=filled, rows=rows)
    if labels == filled > 2:
        return "free_text", messages.ALL_DIFFERENT(name=name)
    if labels > max(10, 0.8 * filled):
        return "free_text", messages.FREE_TEXT(name=name)
    if labels > min(_MOST_LABELS, max(10, filled / 2)):
        return "many_labels", messages.MANY_LABELS(name=name, count=labels)
    return "feature", None


def _some_values(column: Column) -> Floats:
    """Enough to judge a long column by, spread evenly."""
    values = column.values[:: 1 + len(column.values) // _JUDGED_VALUES]
    return values[~np.isnan(values)]


def _is_whole(values: Floats) -> bool:
    return len(values) > 0 and bool(np.all(values == np.floor(values)))


def _is_row_id(column: Column) -> bool:
    """Values alone never decide: hours and years run 1, 2, 3 as well."""
    named = hint(column.name)
    if named not in ("id", "code", "counter", "numbered") or not _is_whole(values := _some_values(column)):
        return False
    distinct, (low, high) = len(np.unique(values)), column.bounds
    if named in ("id", "code"):
        return distinct > len(values) / 2
    # A table may hold only some of the rows that were numbered, in their order.
    is_counted = high < low + 2 * len(column.values) or (len(values) > 9 and np.all(np.diff(values) > 0))
    has_one_length = named != "counter" and low >= 1000 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return bool(distinct == len(values) > 2 and (is_counted or has_one_length))


def _holds_codes(column: Column) -> bool:
    if column.kind == "number":
        values = _some_values(column)
        is_named = bool(code_hint(column.name, map(exact, values)))
        return is_named and _is_whole(values) and len(np.unique(values)) > 2
    labels = column.levels[:: 1 + len(column.levels) // _JUDGED_VALUES]
    with_digits = sum(bool(re.search(r"\d", label)) for label in labels)
    if len(column.levels) <= 2 or 2 * with_digits <= len(labels):
        return False
    return bool(code_hint(column.name, labels)) or any(map(is_padded_code, labels))


def _with_findings(column: Column, lines: Indices | None) -> Column:
    checkpoint()
    kept = [finding for finding in column.findings if finding.id not in _FOUND_HERE]
    findings = (*kept, *_strays(column, lines), *_doubtful_labels(column), *_missing_codes(column))
    return column.described(findings=findings, notation=_notation(column))


def _notation(column: Column) -> Notation:
    """Years are numbers, but are never written with a mark between the thousands."""
    notation, (low, high) = column.notation, column.bounds
    if (
        column.kind != "number"
        or notation.form not in ("plain", "year")
        or notation.currency
        or notation.unit
    ):
        return notation
    fits = 1000 <= high <= 2300 if hint(column.name) == "year" else 1850 <= low <= high <= 2100
    return replace(notation, form="year" if fits and _is_whole(_some_values(column)) else "plain")


def _strays(column: Column, lines: Indices | None) -> Iterator[Message]:
    if not (count := len(column.strays)):
        return
    cells = [
        messages.CELL_IN_ROW(text=shortened(column.strays[row]), row=row + 1)
        if lines is None
        else messages.CELL_ON_LINE(text=shortened(column.strays[row]), line=int(lines[row]))
        for row in heapq.nsmallest(_NAMED_CELLS, column.strays)
    ]
    if count > len(cells):
        cells.append(messages.MORE_CELLS(count=count - len(cells)))
    wording = messages.STRAY_DATES if column.kind == "date" else messages.STRAY_NUMBERS
    yield wording(name=column.name, count=count, cells=tuple(cells))


def _missing_codes(column: Column) -> Iterator[Message]:
    for code in column.bounds if column.kind == "number" else ():
        if code not in _MISSING_CODES:
            continue
        rest = column.values[np.abs(column.values - code) > 0]
        if len(rest) > 2 and (np.abs(rest).max() < abs(code) / 5 or code < 0 <= rest.min()):
            yield messages.MISSING_CODE(name=column.name, code=f"{code:g}")


def _doubtful_labels(column: Column) -> Iterator[Message]:
    if not 1 < len(column.levels) <= _MOST_LABELS:
        return
    counts = dict(zip(column.levels, level_counts(column).tolist(), strict=True))
    # A slip is made once or twice. A label that is used more often is meant.
    for label, count in counts.items():
        is_rare_word = count <= 2 and not re.search(r"[A-Z]{2}[a-z]", label)  # RRNe is a code
        commoner = (other for other in counts if is_rare_word and counts[other] >= 3 * count)
        if twin := next((other for other in commoner if _is_slip(label_key(label), label_key(other))), None):
            yield messages.SLIP(name=column.name, label=shortened(label), twin=shortened(twin))


def _is_slip(one: str, other: str) -> bool:
    """Whether they differ by punctuation, or by one letter that is added, changed or swapped."""
    if re.sub(r"[\s._!,'-]", "", one) == re.sub(r"[\s._!,'-]", "", other):
        return max(len(one), len(other)) > 2
    if (max(len(one), len(other)) < 4 and other != "yes") or re.search(r"\d", one + other):
        return False
    same = next((at for at, letter in enumerate(one) if other[at : at + 1] != letter), len(one))
    a, b = one[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
