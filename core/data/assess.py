"""Gives each column its role, from its values and its name together, and finds what looks wrong in it."""

import heapq
import math
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.data import messages
from core.data.name_hints import QUANTITIES, code_hint, hint
from core.data.rows import level_counts, sampled
from core.data.values.cells import is_padded_code, shortened
from core.data.values.dates import lacks_a_year
from core.formatting import exact
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Notation, Role, Table, label_key
from core.words import Message

_MAX_LABELS = 200
_NAMED_CELLS = 5
_SAMPLE_SIZE = 2000
_MAX_GROUPS = 12
_MAX_FREQUENCY_ROWS = 5000
# In a shorter table, a real quantity that runs 1, 2, 3 too often seems unrelated to the other columns.
_MIN_NUMBERED_ROWS = 15
# Surveys and loggers write these for "no answer".
_MISSING_CODES = (
    *(8, 9, 77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 8888, 9998, 9999, 99999, 999999),
    *(-1, -7, -8, -9, -77, -88, -98, -99, -99.9, -99.99, -999, -999.9, -9999, -99999),
)
# A spreadsheet counts the days from 2000 to 2039 with these numbers.
_SERIAL_DATES = (36_526, 51_136)
# These are found afresh after an edit. The reader's findings outlive it.
_FOUND_HERE = {
    *(messages.STRAY_NUMBERS.id, messages.STRAY_DATES.id, messages.MISSING_CODE.id, messages.TYPO.id),
    messages.SERIALS_AMONG_DECIMALS.id,
}


def assessed(
    columns: Sequence[Column], changed: Container[int], lines: Indices | None = None
) -> tuple[Column, ...]:
    """Brings the roles and findings up to date. Cells are named by their `lines` in a file, else by row."""
    found = [with_findings(c, lines) if index in changed else c for index, c in enumerate(columns)]
    return with_roles(found, changed)


def with_roles(columns: Sequence[Column], changed: Container[int] | None = None) -> tuple[Column, ...]:
    """Judges the columns that have changed, or all, and those whose role a change elsewhere can affect."""
    # The empty rows of a table that is still being typed make no column mostly empty.
    rows = max((column.filled for column in columns), default=0)
    judged = [
        _with_role(column, *_role(column, rows))
        if changed is None or index in changed or _may_follow_others(column, rows)
        else column
        for index, column in enumerate(columns)
    ]
    features = [column for column in judged if column.is_feature]
    for index, column in enumerate(judged):
        if column.is_feature and len(features) > 2 and runs_like_row_numbers(column, index == 0):
            others = [other for other in features if other is not column]
            if column.filled >= _MIN_NUMBERED_ROWS and not is_related(column, others):
                judged[index] = _with_role(column, "id", messages.UNRELATED_COUNTER(name=column.name))
    # One feature is the target. If there is no other, a column such as "number" must be meant as one.
    if len(features) < 2:
        judged = [_with_role(c, "feature", None) if c.role == "id" else c for c in judged]
    return tuple(judged)


def role_for_target(table: Table, column: Column, target: Column) -> tuple[Role, Message | None]:
    """Returns the column's role and its reason, with emptiness judged among the rows that have the target."""
    could_change = column.role in ("feature", "mostly_empty") and column.has_missing and not column.formula
    if not (could_change and target.has_missing) or column is target:
        return column.role, column.reason
    has_target = ~np.isnan(target.values)
    has_target[list(table.test_rows)] = False
    rows = int(np.count_nonzero(has_target))
    filled = int(np.count_nonzero(has_target & ~np.isnan(column.values)))
    if 2 * filled < rows:
        values = {"name": column.name, "target": target.name, "count": filled, "rows": rows}
        return "mostly_empty", messages.EMPTY_FOR_TARGET(**values)
    return ("feature", None) if column.is_feature else _role_of_labels(column)


def _may_follow_others(column: Column, rows: int) -> bool:
    """Tells whether an edit in another column can change this one's role."""
    could_be_id = column.is_feature and bool(hint(column.name))
    return could_be_id or 2 * column.filled < rows or column.role in ("mostly_empty", "id")


def _with_role(column: Column, role: Role, reason: Message | None) -> Column:
    if (role, reason) == (column.role, column.reason):
        return column
    return column.described(role=role, reason=reason)


def _role(column: Column, rows: int) -> tuple[Role, Message | None]:
    """Returns the role that the column has by itself, and the reason for it."""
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
    if column.levels and hint(name) == "remarks" and filled < rows:
        return "free_text", messages.FREE_TEXT(name=name)
    if 2 * filled < rows:
        return "mostly_empty", messages.MOSTLY_EMPTY(name=name, count=filled, rows=rows)
    return _role_of_labels(column)


def _role_of_labels(column: Column) -> tuple[Role, Message | None]:
    """Judges a column by how many different labels it has. A column of numbers has none."""
    name, labels, filled = column.name, len(column.levels), column.filled
    if labels > min(10, filled - 1) > 1 and all(map(lacks_a_year, column.levels[:_NAMED_CELLS])):
        return "free_text", messages.NO_YEAR(name=name, text=column.levels[0])
    if labels == filled > 2:
        return "free_text", messages.ALL_DIFFERENT(name=name)
    if labels > max(10, 0.8 * filled):
        return "free_text", messages.FREE_TEXT(name=name)
    if labels > min(_MAX_LABELS, max(10, filled / 2)):
        return "many_labels", messages.MANY_LABELS(name=name, count=labels)
    return "feature", None


def _is_whole(values: Floats) -> bool:
    return len(values) > 0 and bool(np.all(values == np.floor(values)))


def _is_row_id(column: Column) -> bool:
    """Tells whether the name and the values together show an ID."""
    named = hint(column.name)
    if named not in ("id", "code", "counter", "numbered") or not _is_whole(values := sampled(column)):
        return False
    if column.notation.form == "year" and column.name == "column 1":  # a column of years often has no name
        return False
    distinct, (low, high) = len(np.unique(values)), column.bounds
    if named in ("id", "code"):
        return distinct > len(values) / 2
    # A table may hold only some of the rows that were numbered, in their order.
    is_counted = high < low + 2 * len(column.values) or (len(values) > 9 and np.all(np.diff(values) > 0))
    has_one_length = named != "counter" and low >= 1000 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return bool(distinct == len(values) > 2 and (is_counted or has_one_length))


def runs_like_row_numbers(column: Column, is_first: bool) -> bool:
    """Tells whether the column runs 1, 2, 3 down the table, under a name that is not that of a quantity."""
    if column.kind != "number" or column.formula or column.notation.has_unit:
        return False
    is_counter = column.name in ("n", "N", "i", "X")  # R calls its row numbers X
    if not is_counter and (not is_first or column.filled < _MIN_NUMBERED_ROWS or column.name in QUANTITIES):
        return False
    low, high = column.bounds
    if low not in (0, 1) or high - low + 1 != column.filled or column.filled < 5:
        return False
    values = sampled(column)
    return _is_whole(values) and bool(np.all(np.diff(values) > 0))


def is_related(column: Column, others: Sequence[Column]) -> bool:
    """Tests whether the column can be predicted from the others, by least squares.

    A quantity that runs 1, 2, 3 is in the table because something depends on it. Row numbers are not. Its
    squared distance from its mean is tested too, since what depends on it may rise and fall again.
    """
    rows = np.flatnonzero(~np.isnan(column.values))[:: 1 + column.filled // _SAMPLE_SIZE]
    # The target is most often the last column, and a short table can be tested on only a few.
    x = np.column_stack([other.values[rows] for other in others[-min(20, max(1, len(rows) // 3)) :]])
    x = np.nan_to_num(x / np.fmax.reduce(np.abs(x), initial=1e-300))
    x, y = x - x.mean(axis=0), column.values[rows] - column.values[rows].mean()
    return _is_predictable(y, x) or _is_predictable(y**2 - np.mean(y**2), x)


def _is_predictable(y: Floats, x: Floats) -> bool:
    """Tests at the 1% level whether the columns of `x` explain any of `y`. Both must be centred."""
    residuals = y - x @ np.linalg.lstsq(x, y)[0]
    df, unexplained = x.shape[1], float(residuals @ residuals / (y @ y))
    # Bartlett's statistic is nearly χ², and the sum on the right is nearly that distribution's 99% point.
    statistic = -(len(y) - 2 - df / 2) * math.log(max(unexplained, 1e-300))
    return statistic > df + 3.3 * math.sqrt(df) + 2.4


def could_be_coded_groups(column: Column) -> bool:
    """Tells whether the values are a few repeated whole numbers such as 1, 2, 3, and not named as amounts."""
    low, high = column.bounds
    if column.kind != "number" or column.formula or low not in (0, 1) or not low + 2 <= high <= _MAX_GROUPS:
        return False
    if column.notation.has_unit or column.name in QUANTITIES:
        return False
    values = sampled(column)
    return _is_whole(values) and 3 <= len(np.unique(values)) <= len(values) / 2


def frequency_column(table: Table) -> Column | None:
    """Finds the counts of a frequency table, in which each combination of the other columns has one row."""
    if not 4 <= table.rows <= _MAX_FREQUENCY_ROWS:
        return None
    named = (c for c in table.columns if c.kind == "number" and c.is_feature and hint(c.name) == "frequency")
    counts = next((c for c in named if c.bounds[0] >= 0 and c.bounds[1] > 2 and _is_whole(c.known())), None)
    if counts is None:
        return None
    others = [c for c in table.columns if c is not counts and c.is_feature and not c.formula]
    sizes = {column: len(np.unique(column.values)) for column in others}
    factors = [column for column in others if 3 * sizes[column] <= 2 * table.rows]
    # One more column may give the counts as percentages.
    if len(factors) < max(2, len(others) - 1) or math.prod(map(sizes.__getitem__, factors)) > 4 * table.rows:
        return None
    combinations = np.unique(np.nan_to_num([factor.values for factor in factors], nan=np.inf), axis=1)
    return counts if combinations.shape[1] == table.rows else None


def _holds_codes(column: Column) -> bool:
    if column.kind == "number":
        values = sampled(column)
        is_named = bool(code_hint(column.name, map(exact, values)))
        return is_named and _is_whole(values) and len(np.unique(values)) > 2
    labels = column.levels[:: 1 + len(column.levels) // _SAMPLE_SIZE]
    with_digits = sum(bool(re.search(r"\d", label)) for label in labels)
    if len(column.levels) <= 2 or 2 * with_digits <= len(labels):
        return False
    return bool(code_hint(column.name, labels)) or any(map(is_padded_code, labels))


def with_findings(column: Column, lines: Indices | None) -> Column:
    """Finds what looks wrong among the column's cells."""
    checkpoint()
    kept = [finding for finding in column.findings if finding.id not in _FOUND_HERE]
    findings = (*kept, *_strays(column, lines), *_typos(column), *_missing_codes(column))
    findings += tuple(_serials_among_decimals(column))
    return column.described(findings=findings, notation=_notation(column))


def _notation(column: Column) -> Notation:
    """Marks a column of years as such, so that they are written with no mark between the thousands."""
    notation, (low, high) = column.notation, column.bounds
    if column.kind != "number" or notation.is_in_parts or notation.has_unit:
        return notation
    fits = 1000 <= high <= 2300 if hint(column.name) == "year" else 1850 <= low <= high <= 2100
    return replace(notation, form="year" if fits and _is_whole(sampled(column)) else "plain")


def _strays(column: Column, lines: Indices | None) -> Iterator[Message]:
    if not (count := len(column.strays)):
        return
    cells = [
        messages.CELL_IN_ROW(text=shortened(column.strays[row]), row=row + 1)
        if lines is None
        else messages.CELL_ON_LINE(text=shortened(column.strays[row]), line=int(lines[row]))
        for row in heapq.nsmallest(_NAMED_CELLS, column.strays)
    ]
    wording = messages.STRAY_DATES if column.kind == "date" else messages.STRAY_NUMBERS
    yield wording(name=column.name, count=count, cells=messages.and_more(cells, count, messages.MORE_CELLS))


def _missing_codes(column: Column) -> Iterator[Message]:
    """Points out a lowest or highest value such as 99 or -999 that stands far from all the others."""
    for code in column.bounds if column.kind == "number" else ():
        if code not in _MISSING_CODES:
            continue
        # 98 and 99 are often used together, for "do not know" and "no answer".
        codes = [other for other in _MISSING_CODES if 0.75 <= other / code <= 1]
        some = sampled(column)
        if _stands_apart(code, some[~np.isin(some, codes)], count=len(column.values)):
            is_code = np.isin(column.known(), codes)
            if _stands_apart(code, column.known()[~is_code], int(np.count_nonzero(is_code))):
                yield messages.MISSING_CODE(name=column.name, code=f"{code:g}")


def _stands_apart(code: float, rest: Floats, count: int) -> bool:
    """Tells whether a code that fills `count` cells is too far from the rest to be one of them."""
    if len(rest) < 3:
        return False
    low, high = rest.min(), rest.max()
    if abs(code) > 500 or code <= -99:
        return bool(max(-low, high) < abs(code) / 5 or code < 0 <= low)
    # A short code could well be a value, so the rest must be a scale that has no room for it.
    is_scale = _is_whole(rest) and low >= 0 and high <= 10 and len(np.unique(rest)) > 0.6 * (high - low + 1)
    if abs(code) > 10:
        return bool(is_scale or (count > 1 and low >= 0 and (code < 0 or high < code / 4)))
    if code > 0:
        return bool(code == 9 and is_scale and count > 2 and low <= 1 and 1 < high <= 5)
    return bool(count > 2 and low >= (1 if code == -1 else 0) and low < high and _is_whole(rest))


def _serials_among_decimals(column: Column) -> Iterator[Message]:
    """Points out the likes of 45424 among small decimals: a spreadsheet's number for the date 12.5."""
    low, high = column.bounds
    if column.kind == "number" and abs(low) < 100 and _SERIAL_DATES[0] <= high <= _SERIAL_DATES[1]:
        values = sampled(column)
        small, large = values[values < 1000], values[values >= 1000]
        if len(small) > 2 and not _is_whole(small) and _is_whole(large) and large.min() > high - 366:
            yield messages.SERIALS_AMONG_DECIMALS(name=column.name, text=exact(high))


def _typos(column: Column) -> Iterator[Message]:
    """Points out each rare label that is nearly the same as a common one."""
    if not 1 < len(column.levels) <= _MAX_LABELS:
        return
    counts = dict(zip(column.levels, level_counts(column).tolist(), strict=True))
    # A typo is made once or twice. Among names, of which many are that rare, it cannot be told.
    if sum(count <= 2 for count in counts.values()) > max(4, len(counts) / 4):
        return
    for label, count in counts.items():
        # RRNe, GasW and master+ are codes.
        is_rare_word = count <= 2 and not re.search(r"[A-Z]{2}[a-z]|[a-z][A-Z]+$|[+/]", label)
        commoner = (other for other in counts if is_rare_word and counts[other] >= 3 * count)
        if twin := next((other for other in commoner if _is_typo(label_key(label), label_key(other))), None):
            yield messages.TYPO(name=column.name, label=shortened(label), twin=shortened(twin))


def _is_typo(one: str, other: str) -> bool:
    """Tells whether they differ by punctuation, or by one letter that is added, changed or swapped."""
    if re.sub(r"[\s._!,'-]", "", one) == re.sub(r"[\s._!,'-]", "", other):
        return max(len(one), len(other)) > 2
    if (max(len(one), len(other)) < 4 and other != "yes") or re.search(r"\d", one + other):
        return False
    same = next((at for at, letter in enumerate(one) if other[at : at + 1] != letter), len(one))
    a, b = one[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
