"""What data looks like in a file, so that a row can be told from a title, a header or a row of units."""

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
def value_sort(cell: str) -> str:
    """One of "number", "measure" (a number with a word) and "date", or nothing."""
    if parsed := scan_number(cell):
        affixes = parsed.affixes
        if affixes.is_ordinal:  # 1st is as often a column's name, or the start of a label
            return ""
        has_word = affixes.word not in ("", "%") or (affixes.form != "plain" and cell[-1].isalpha())
        return "measure" if has_word else "number"
    return "date" if scan_date(cell) else ""


def usual(counts: list[int]) -> int:
    """The commonest, and the larger of a tie."""
    return max(Counter(counts).items(), key=lambda pair: pair[::-1])[0]


class Profile:
    """Learned from the later of a file's first rows."""

    def __init__(self, head: list[Row]) -> None:
        self._head = head
        # Footnotes can fill the end of a short file.
        wide = [row for row in head if row.reach > 1]
        rows = wide if len(wide) > 1 else head
        self.rows = rows[len(rows) // 2 :]
        self.width = usual([len(row.cells) for row in self.rows])
        self.reach = usual([row.reach for row in self.rows])
        # 2 in a file with an empty line after every row.
        self.step = min((below.line - above.line for above, below in pairwise(head)), default=1)
        # Column → the sorts of value that it holds.
        self.values: dict[int, set[str]] = {}
        self.labels: list[int] = []
        for index in range(min(self.width, _JUDGED_COLUMNS)):
            sorts = [value_sort(cell) for row in self.rows if not is_missing(cell := row.cell(index))]
            if 2 * len(sorts) < len(self.rows):
                continue
            if 2 * sorts.count("") > len(sorts):
                self.labels.append(index)
            else:
                self.values[index] = {"number", *sorts} - {""}
        self.filled = sorted([*self.values, *self.labels]) or list(range(self.reach))

    def numbers(self, row: Row) -> list[str]:
        """The row's cells that are values like those below them."""
        return [row.cell(i) for i, sorts in self.values.items() if value_sort(row.cell(i)) in sorts]

    def words(self, row: Row) -> int:
        """How many of its cells are something else where a value belongs."""
        return sum(not is_missing(row.cell(index)) for index in self.values) - len(self.numbers(row))

    def spans(self, row: Row) -> bool:
        """Whether the row is as wide as a header has to be. A title is not."""
        cells = sum(bool(row.cell(index)) for index in self.filled)
        lacks_corner = cells == len(self.filled) - 1 and len(row.cells) > 1 and not row.cell(0)
        return lacks_corner or 2 * cells > len(self.filled)

    def is_data(self, row: Row) -> bool:
        if self.values:
            return len(self.numbers(row)) > self.words(row)
        return self.spans(row) and self.repeats_labels(row)

    def repeats_labels(self, row: Row) -> bool:
        others = [other for other in self.rows if other is not row]
        repeated = [any(row.cell(i) == other.cell(i) for other in others) for i in self.labels]
        return 2 * sum(repeated) > len(repeated)

    def could_name(self, row: Row) -> bool:
        if self.values:
            words, numbers = self.words(row), len(self.numbers(row))
            return self.spans(row) and (words > numbers or 0 < words > numbers - self._new_labels(row))
        return self.spans(row) and not self.repeats_labels(row)

    def _new_labels(self, row: Row) -> int:
        """In how many columns of a few repeated labels it has one that no other row has."""
        others = [other for other in self._head if other.line > row.line]
        seen = ((row.cell(index), {other.cell(index) for other in others}) for index in self.labels)
        return sum(cell not in labels and 3 * len(labels) <= len(others) for cell, labels in seen)

    def has_numbers_as_names(self, row: Row) -> bool:
        """Years above values that are not years, or a scale such as 0, 1, 2 that is far from its values."""
        named = {i: parse_typed(row.cell(i)) for i in self.values if row.cell(i).isdigit()}
        names = [name for name in named.values() if name is not None]
        if not names or len(names) < len(self.numbers(row)) or row in self.rows:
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
                is_run or len(names) > 2 or self.words(row) or (len(names) > 1 and (self.labels or not alike))
            )
            return 2 * alike < len(cells) and bool(is_named)
        if len(steps) != 1 or min(steps) <= 0 or (len(names) < 3 and names != [0, 1]):
            return False
        # As pandas writes a table that has no names, with its index or without.
        has_decimals = 2 * sum(value % 1 != 0 for value in cells) > len(cells)
        if names[0] == 0 and steps == {1} and (len(names) > 5 or has_decimals or not row.cell(0)):
            return True
        far = sum(map(_is_far, names, columns))
        return 2 * far > len(names)

    def is_units(self, row: Row, header: Row) -> bool:
        """Whether the row under the header still belongs to it: units, descriptions or a ruled line."""
        if _DASHES.fullmatch(tidy("".join(row.cells))):
            return len(self.filled) > 1 or len(row.text) > 1
        if self.is_data(row) or not all(header.cell(index) for index in list(self.values)[1:]):
            return False
        return self.holds_units(row) or self.words(row) == len(self.values) > 2

    def holds_units(self, row: Row) -> bool:
        cells = [tidy(cell) for index in self.values if not is_missing(cell := row.cell(index))]
        is_symbol = (1 < len(cell) < 4 and is_known_unit(cell) for cell in cells)
        units = sum(
            bool(_UNIT.fullmatch(cell)) or is_currency(cell.upper()) or known
            for cell, known in zip(cells, is_symbol, strict=True)
        )
        return units > 0 and 2 * units >= len(cells)


def _is_far(value: float, others: list[float]) -> bool:
    """Outside their range by more than the first row of a trend would be."""
    if len(others) < 4:
        return False
    low, high = min(others), max(others)
    return max(low - value, value - high) > 4 * (high - low) / len(set(others))
