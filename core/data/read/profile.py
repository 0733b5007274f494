"""What data looks like in a file, so that a row can be told from a title, a header or a row of units."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from core.data.read.grid import Row
from core.data.values.cells import is_missing, tidy
from core.data.values.dates import scan_date
from core.data.values.numbers import is_currency, is_word_unit, parse_typed, scan_number

_UNIT = re.compile(
    r"[(\[].*[)\]]|in \S+|[%‰°℃].?|\w{1,4}/(?!\d+$)\w{1,4}|[kcmµμnd]?(?:m[23²³]?|g|l|s)|sq\.? ?\w+|square \w+"
    r"|(?:unit|year|yr|month|week|day|hour|hr|minute|min|second|sec|lb|dollar|euro|point|gram|mile|count)s?"
    r"|met(?:er|re)s?|h|ft|feet|in|inches|oz|mph|mpg|hp|k?wh?|k?pa|k?j|kcal|k?hz|ppm|bpm"
    r"|percent|(?-i:[NVKCF])",
    re.IGNORECASE,
)
_DASHES = re.compile(r"[-=:+ ]*")
_JUDGED_COLUMNS = 100


@lru_cache(maxsize=1 << 14)
def value_sort(cell: str) -> str:
    """One of "number", "measure" (a number with a word) and "date", or nothing."""
    if written := scan_number(cell):
        return "measure" if is_word_unit(written.unit) else "number"
    return "date" if scan_date(cell) else ""


def usual(counts: list[int]) -> int:
    """The commonest, and the larger of a tie."""
    return max(Counter(counts).items(), key=lambda pair: pair[::-1])[0]


class Profile:
    """Learned from the later of a file's first rows."""

    def __init__(self, head: list[Row]) -> None:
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
            return self.spans(row) and self.words(row) > len(self.numbers(row))
        return self.spans(row) and not self.repeats_labels(row)

    def has_numbers_as_names(self, row: Row) -> bool:
        """Years above values that are not years, or the 0, 1, 2 of a data frame without names."""
        cells = self.numbers(row)
        if not cells or len(cells) + self.words(row) < 2 or row in self.rows:
            return False
        below = [parse_typed(cell) or 0 for other in self.rows for cell in self.numbers(other)]
        if len(cells) > 2 and cells == [str(index) for index in range(len(cells))]:
            return 2 * sum(value % 1 != 0 for value in below) > len(below)
        are_years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells) and cells == sorted(set(cells))
        is_unlike = 2 * sum(1000 <= value < 4000 for value in below) < len(below)
        is_named = self.words(row) or len(cells) > (1 if self.labels else 2)
        return are_years and is_unlike and bool(is_named)

    def is_units(self, row: Row, header: Row) -> bool:
        """Whether the row under the header still belongs to it: units, descriptions or a ruled line."""
        if _DASHES.fullmatch(tidy("".join(row.cells))):
            return len(self.filled) > 1 or len(row.text) > 1
        if self.is_data(row) or not all(header.cell(index) for index in list(self.values)[1:]):
            return False
        cells = [tidy(cell) for index in self.values if not is_missing(cell := row.cell(index))]
        units = sum(bool(_UNIT.fullmatch(cell)) or is_currency(cell.upper()) for cell in cells)
        return (units > 0 and 2 * units >= len(cells)) or self.words(row) == len(self.values) > 2
