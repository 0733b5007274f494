"""Rows among the data that are not data: totals, the header again, and footnotes."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from core.data.rows import level_counts
from core.data.values.cells import quoted
from core.data.values.textual import paced
from core.table import Column, Floats, Indices, label_key

_TOTAL = re.compile(
    r"(?:(?:grand|sub|overall|column)[- ]?)?(?:totals?|totale?s?|totaal|sum|summe|suma|somme|gesamt|insgesamt"
    r"|razem|celkem|итого|всего|合计|总计|合計|総計|總計|합계|총계)(?: ?\(.*\))? ?[:=]?"
)
_STATISTIC = re.compile(
    r"(?:mean|average|avg|median|mode|min|max|minimum|maximum|range|count|variance"
    r"|sd|std|stdev|(?:standard|std?\.?) dev(?:iation)?"
    r"|mittelwert|durchschnitt|moyenne|promedio|среднее|平均值?|평균)\.?:?"
)
_FOOTNOTE = re.compile(r"[#*`(©]|.*:|\S+ \S+ \S")
_MOST_FOOTER_ROWS = 20
_MOST_SEARCHED_LABELS = 10_000


def find_asides(columns: Sequence[Column], header: Sequence[str]) -> dict[int, str]:
    """Row → what it is, to follow its line number in a sentence."""
    found = dict(_repeated_headers(columns, header))
    for column in columns:
        for row, text in paced(column.strays.items()):
            if _TOTAL.fullmatch(label_key(text)):
                found[row] = f"({quoted(text)}) is a totals row"
        found |= dict.fromkeys(_labelled_totals(column, columns), "is a totals row")
    rows = len(columns[0].values)
    for row in range(rows - 1, max(0, rows - _MOST_FOOTER_ROWS), -1):
        if not (what := found.get(row) or _footer(columns, row) or _in_summary_block(columns, row)):
            break
        found[row] = what
    return found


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
    is_label = column.kind == "category" and column.text(row) and _is_only_use(column, row)
    return column.text(row) if is_label or row in column.strays else ""


def _in_summary_block(columns: Sequence[Column], row: int) -> str:
    """One row named Max may be a pupil. Next to Min or Total, at the foot of the table, it is not."""

    def is_summary(key: str) -> bool:
        return bool(_STATISTIC.fullmatch(key) or _TOTAL.fullmatch(key))

    rows = range(len(columns[0].values))
    above, own, below = (
        label_key(_label(columns, at)) if at in rows else "" for at in (row - 1, row, row + 1)
    )
    is_last_pupil = own in ("max", "min") and below[:3] not in ("max", "min")
    if is_summary(own) and (is_summary(above) or (is_summary(below) and not is_last_pupil)):
        return f"({quoted(_label(columns, row))}) is a summary, like a totals row"
    return ""


def _repeated_headers(columns: Sequence[Column], header: Sequence[str]) -> Iterator[tuple[int, str]]:
    named = [(column, name) for column, name in zip(columns, header, strict=True) if name]
    for row in paced(next((column.strays for column, _ in named if column.kind != "category"), {})):
        if all(label_key(column.text(row)) == label_key(name) for column, name in named):
            yield row, "repeats the header"


def _labelled_totals(column: Column, columns: Sequence[Column]) -> Iterator[int]:
    """Away from the foot, the label could be a real one, so the row has to add up as well."""
    if len(column.levels) > _MOST_SEARCHED_LABELS:
        return
    places = [place for place, level in enumerate(column.levels) if _TOTAL.fullmatch(label_key(level))]
    if not places:
        return
    is_total = np.isin(column.values, places)
    numbers = [other.values for other in columns if other.kind == "number"]
    grand = [_sum(values[~is_total]) for values in numbers]
    for above, row in paced(pairwise([-1, *np.flatnonzero(is_total).tolist()])):
        group = [_sum(values[above + 1 : row]) for values in numbers]
        cells = [values[row] or math.nan for values in numbers]
        if any(math.isclose(*pair, rel_tol=1e-3) for pair in zip(grand + group, 2 * cells, strict=True)):
            yield row


def _sum(values: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.nansum(values))


def _footer(columns: Sequence[Column], row: int) -> str:
    filled = [(column, text) for column in columns if (text := column.text(row))]
    if not filled:
        return ""
    column, text = filled[0]
    is_word = bool(_label(columns, row))
    numbers = [column for column, _ in filled if column.kind == "number" and row not in column.strays]
    if is_word and _TOTAL.fullmatch(label_key(text)):
        return f"({quoted(text)}) is a totals row"
    # As a label, "average" or "Max" is more often data.
    if is_word and _STATISTIC.fullmatch(label_key(text)):
        is_mean = bool(numbers) and all(_is_mean(column, row) for column in numbers)
        if row in column.strays or is_mean or text.endswith(":"):
            return f"({quoted(text)}) is a summary, like a totals row"
    if is_word and numbers:  # such as "Class average": a word that says so, and numbers that agree
        words = label_key(text).split()
        for pattern, agrees in ((_TOTAL, _adds_up), (_STATISTIC, _is_mean)):
            if any(map(pattern.fullmatch, words)) and all(agrees(column, row) for column in numbers):
                return f"({quoted(text)}) is a summary, like a totals row"
    lacks_label = columns[0].kind == "category" and np.flatnonzero(np.isnan(columns[0].values)).tolist() == [
        row
    ]
    if lacks_label and len(numbers) > 1 and all(_is_mean(column, row) for column in numbers):
        return "holds the means of the rows above, so it is a summary"
    # The delimiter may have cut a note in pieces, but none of them is a value.
    is_prose = not numbers and (len(filled) == 1 or ":" in text) and _FOOTNOTE.match(text)
    if is_word and is_prose and (len(columns) > 1 or text == "```"):
        return f"({quoted(text)}) is a note below the table"
    is_set_apart = len(numbers) > 1 or (len(columns) > 1 and (is_word or len(filled) == 1))
    if numbers and is_set_apart and all(_is_sum(column, row) for column in numbers):
        return "holds the sums of the rows above, so it is a totals row"
    return ""


def _is_only_use(column: Column, row: int) -> bool:
    return bool(level_counts(column)[int(column.values[row])] == 1)


def _adds_up(column: Column, row: int) -> bool:
    return math.isclose(_sum(column.values[:row]), column.values[row], rel_tol=1e-6)


def _is_sum(column: Column, row: int) -> bool:
    above, value = column.values[:row], column.values[row]
    if row < 4 or not _adds_up(column, row):
        return False
    return bool(np.count_nonzero(np.abs(above) > 0) > 2 and abs(value) > np.nanmax(np.abs(above)))


def _is_mean(column: Column, row: int) -> bool:
    above = column.values[:row][~np.isnan(column.values[:row])]
    return len(above) > 2 and math.isclose(_sum(above) / len(above), column.values[row], rel_tol=0.005)
