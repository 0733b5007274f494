"""Learns what a file's data looks like, so that a row of it can be told from a title, a header or units."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from core.data.read.grid import Row
from core.data.values.cells import is_missing, tidy
from core.data.values.dates import scan_date
from core.data.values.numbers import parse_typed, scan_number
from core.data.values.units import is_currency, is_known_unit

_UNIT = re.compile(
    r"[(\[].*[)\]]|in \S+|[%‰°℃].?|\w{1,4}/(?!\d+$)\w{1,4}|[kcmµμnd]?(?:m[23²³]?|g|l|s)|sq\.? ?\w+|square \w+"
    r"|(?:unit|year|yr|month|week|day|hour|hr|minute|min|second|sec|lb|dollar|euro|point|gram|mile|count)s?"
    r"|met(?:er|re)s?|h|ft|feet|in|inches|oz|mph|mpg|hp|k?wh?|k?pa|k?j|kcal|k?hz|ppm|bpm"
    r"|percent|celsius|lux|volts?|mv|deg(?:rees?)? ?[cf]?|mbar|hpa|(?-i:[NVKCF]|TS|RN)",
    re.IGNORECASE,
)
_DASHES = re.compile(r"[-=:+ ]*")
_JUDGED_COLUMNS = 100


@lru_cache(maxsize=1 << 14)
def value_type(cell: str) -> str:
    """Returns "number", "measure" (a number with a word) or "date", or a blank for any other cell."""
    if parsed := scan_number(cell):
        affixes = parsed.affixes
        if affixes.is_ordinal:  # 1st is as often a column's name, or the start of a label
            return ""
        has_word = affixes.word not in ("", "%") or (affixes.form != "plain" and cell[-1].isalpha())
        return "measure" if has_word else "number"
    return "date" if scan_date(cell) else ""


def commonest(counts: list[int]) -> int:
    """Returns the commonest count, or the larger one in a tie."""
    return max(Counter(counts).items(), key=lambda pair: pair[::-1])[0]


class Profile:
    """Describes the later half of a file's first rows, which is taken to be data."""

    def __init__(self, head: list[Row]) -> None:
        self._head = head
        # Footnotes can fill the end of a short file.
        wide = [row for row in head if row.filled_width > 1]
        rows = wide if len(wide) > 1 else head
        self.rows = rows[len(rows) // 2 :]
        self.width = commonest([len(row.cells) for row in self.rows])
        self.filled_width = commonest([row.filled_width for row in self.rows])
        # This is 2 in a file with an empty line after every row.
        self.line_spacing = min((below.line - above.line for above, below in pairwise(head)), default=1)
        # Each column of values is mapped to the types of value that it holds.
        self.value_columns: dict[int, set[str]] = {}
        self.label_columns: list[int] = []
        for index in range(min(self.width, _JUDGED_COLUMNS)):
            types = [value_type(cell) for row in self.rows if not is_missing(cell := row.cell(index))]
            if 2 * len(types) < len(self.rows):
                continue
            if 2 * types.count("") > len(types):
                self.label_columns.append(index)
            else:
                self.value_columns[index] = {"number", *types} - {""}
        self.filled_columns = sorted([*self.value_columns, *self.label_columns]) or list(
            range(self.filled_width)
        )

    def values_in(self, row: Row) -> list[str]:
        """Returns the row's cells that are values like those below them."""
        return [row.cell(i) for i, types in self.value_columns.items() if value_type(row.cell(i)) in types]

    def count_words(self, row: Row) -> int:
        """Counts the row's cells that hold something else where a value belongs."""
        return sum(not is_missing(row.cell(index)) for index in self.value_columns) - len(self.values_in(row))

    def is_wide_enough(self, row: Row) -> bool:
        """Says whether the row is as wide as a header has to be. A title is not."""
        cells = sum(bool(row.cell(index)) for index in self.filled_columns)
        lacks_corner = cells == len(self.filled_columns) - 1 and len(row.cells) > 1 and not row.cell(0)
        return lacks_corner or 2 * cells > len(self.filled_columns)

    def is_data(self, row: Row) -> bool:
        """Says whether the row is mostly values or, in a table of words, repeats the labels of others."""
        if self.value_columns:
            return len(self.values_in(row)) > self.count_words(row)
        return self.is_wide_enough(row) and self.repeats_labels(row)

    def repeats_labels(self, row: Row) -> bool:
        others = [other for other in self.rows if other is not row]
        repeated = [any(row.cell(i) == other.cell(i) for other in others) for i in self.label_columns]
        return 2 * sum(repeated) > len(repeated)

    def could_name(self, row: Row) -> bool:
        """Says whether the row could be the header."""
        if self.value_columns:
            words, numbers = self.count_words(row), len(self.values_in(row))
            return self.is_wide_enough(row) and (
                words > numbers or 0 < words > numbers - self._new_labels(row)
            )
        return self.is_wide_enough(row) and not self.repeats_labels(row)

    def _new_labels(self, row: Row) -> int:
        """Counts the columns of a few repeated labels in which the row has one that no row below has."""
        others = [other for other in self._head if other.line > row.line]
        seen = ((row.cell(index), {other.cell(index) for other in others}) for index in self.label_columns)
        return sum(cell not in labels and 3 * len(labels) <= len(others) for cell, labels in seen)

    def has_numbers_as_names(self, row: Row) -> bool:
        """Says whether the row has years above other values, or a scale such as 0, 1, 2 far from them."""
        named = {i: parse_typed(row.cell(i)) for i in self.value_columns if row.cell(i).isdigit()}
        names = [name for name in named.values() if name is not None]
        if not names or len(names) < len(self.values_in(row)) or row in self.rows:
            return False
        below = [other for other in self._head if other.line > row.line]
        columns = [[v for other in below if (v := parse_typed(other.cell(i))) is not None] for i in named]
        cells = [value for column in columns for value in column]
        steps = {after - before for before, after in pairwise(names)}
        if all(1900 <= name < 2100 for name in names) and (min(steps, default=1) > 0 or max(steps) < 0):
            is_run = steps in ({1}, {-1}) or (len(names) > 2 and len(steps) == 1)
            low, high = (1900, 2100) if is_run else (1000, 4000)
            alike = sum(low <= value < high for value in cells)
            is_named = (
                is_run
                or len(names) > 2
                or self.count_words(row)
                or (len(names) > 1 and (self.label_columns or not alike))
            )
            return 2 * alike < len(cells) and bool(is_named)
        if len(steps) != 1 or min(steps) <= 0 or (len(names) < 3 and names != [0, 1]):
            return False
        # This is how pandas writes a table that has no names, with its index or without.
        has_decimals = 2 * sum(value % 1 != 0 for value in cells) > len(cells)
        if names[0] == 0 and steps == {1} and (len(names) > 5 or has_decimals or not row.cell(0)):
            return True
        far = sum(map(_is_far, names, columns))
        return 2 * far > len(names)

    def is_units(self, row: Row, header: Row) -> bool:
        """Says whether the row under the header holds its units, descriptions or a ruled line."""
        if _DASHES.fullmatch(tidy("".join(row.cells))):
            return len(self.filled_columns) > 1 or len(row.text) > 1
        if self.is_data(row) or not all(header.cell(index) for index in list(self.value_columns)[1:]):
            return False
        return self.holds_units(row) or self.count_words(row) == len(self.value_columns) > 2

    def holds_units(self, row: Row) -> bool:
        cells = [tidy(cell) for index in self.value_columns if not is_missing(cell := row.cell(index))]
        is_symbol = (1 < len(cell) < 4 and is_known_unit(cell) for cell in cells)
        units = sum(
            bool(_UNIT.fullmatch(cell)) or is_currency(cell.upper()) or known
            for cell, known in zip(cells, is_symbol, strict=True)
        )
        return units > 0 and 2 * units >= len(cells)


def _is_far(value: float, others: list[float]) -> bool:
    """Says whether the value is further outside their range than the first row of a trend would be."""
    if len(others) < 4:
        return False
    low, high = min(others), max(others)
    return max(low - value, value - high) > 4 * (high - low) / len(set(others))
