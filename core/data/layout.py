"""The header rule: which of a file's first rows name the columns, and where the data starts."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from core.data.cells import is_missing, quoted, tidy
from core.data.dates import scan_date
from core.data.grid import Body, Row
from core.data.numbers import is_currency, parse_typed, scan_number
from core.errors import UserError
from core.table import label_key

_UNIT = re.compile(
    r"[(\[].*[)\]]|in \S+|[%‰°℃].?|\w{1,4}/\w{1,4}|[kcmµμnd]?(?:m[23²³]?|g|l|s)|sq\.? ?\w+|square \w+"
    r"|(?:unit|year|yr|month|week|day|hour|hr|minute|min|second|sec|lb|dollar|euro|point|gram|mile|count)s?"
    r"|met(?:er|re)s?|h|ft|feet|in|inches|oz|mph|mpg|hp|k?wh?|k?pa|k?j|kcal|k?hz|ppm|bpm|percent|[nvkcft#]",
    re.IGNORECASE,
)
_SEARCHED_ROWS = 50
_JUDGED_COLUMNS = 200


@dataclass(frozen=True)
class Layout:
    body: Body
    # One for each column, and blank where the file gives none. None without a header.
    names: list[str] | None
    header_line: int
    # Sentences on the rows above the data that are not the header.
    left_out: list[str]


def is_value(cell: str) -> bool:
    return bool(scan_number(cell) or scan_date(cell))


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def _cell(row: Row, index: int) -> str:
    return row.cells[index].strip() if index < len(row.cells) else ""


def _reach(row: Row) -> int:
    return max(index + 1 for index, cell in enumerate(row.cells) if cell.strip())


def _usual(counts: list[int]) -> int:
    return max(Counter(counts).items(), key=lambda pair: pair[::-1])[0]


class _Profile:
    """What data looks like in this file, learned from the later of its first rows."""

    def __init__(self, head: list[Row]) -> None:
        later = head[len(head) // 2 :]
        # Footnotes can fill the end of a short file.
        widest = max(map(_reach, head))
        self.rows = [row for row in later if _reach(row) > 1 or widest == 1] or head[-1:]
        self.width = _usual([len(row.cells) for row in self.rows])
        self.values: list[int] = []
        self.labels: list[int] = []
        for index in range(min(self.width, _JUDGED_COLUMNS)):
            cells = [cell for row in self.rows if not is_missing(cell := _cell(row, index))]
            if 2 * len(cells) >= len(self.rows):
                (self.values if 2 * sum(map(is_value, cells)) >= len(cells) else self.labels).append(index)
        self.filled = sorted(self.values + self.labels)

    def words(self, row: Row) -> int:
        return sum(_is_word(_cell(row, index)) for index in self.values)

    def numbers(self, row: Row) -> list[str]:
        return [cell for index in self.values if is_value(cell := _cell(row, index))]

    def spans(self, row: Row) -> bool:
        """Whether the row is as wide as a header has to be. A title is not."""
        cells = sum(bool(_cell(row, index)) for index in self.filled)
        lacks_corner = cells == len(self.filled) - 1 and len(row.cells) > 1 and not _cell(row, 0)
        return lacks_corner or 2 * cells > len(self.filled)

    def is_data(self, row: Row) -> bool:
        if self.values:
            return len(self.numbers(row)) > self.words(row)
        return self.spans(row) and self.repeats_labels(row)

    def repeats_labels(self, row: Row) -> bool:
        others = [other for other in self.rows if other is not row]
        repeated = [any(_cell(row, i) == _cell(other, i) for other in others) for i in self.labels]
        return 2 * sum(repeated) > len(repeated)

    def could_name(self, row: Row) -> bool:
        if not self.spans(row) or self.is_data(row):
            return False
        return self.words(row) > 0 or not self.values

    def has_numbers_as_names(self, row: Row) -> bool:
        """Years above values that are not years, or the 0, 1, 2 of a data frame without names."""
        names = [parse_typed(cell) for cell in self.numbers(row)]
        below = [parse_typed(cell) or 0 for other in self.rows for cell in self.numbers(other)]
        if len(names) < 2 or row in self.rows:
            return False
        if [cell.strip() for cell in self.numbers(row)] == [str(i) for i in range(len(names))]:
            return 2 * sum(value % 1 != 0 for value in below) > len(below) and len(names) > 2
        years = [int(name) for name in names if name and name in range(1900, 2100)]
        in_order = len(years) == len(names) and all(a < b for a, b in pairwise(years))
        return in_order and (self.words(row) > 0 or not any(1800 < value < 2200 for value in below))

    def is_units(self, row: Row, header: Row) -> bool:
        if self.numbers(row) and not self.words(row):
            return False
        cells = [tidy(cell) for index in self.values if not is_missing(cell := _cell(row, index))]
        units = sum(bool(_UNIT.fullmatch(cell)) or is_currency(cell.upper()) for cell in cells)
        named = all(_cell(header, index) for index in self.values[1:])
        return named and units > 0 and 2 * units >= len(cells) and not self.is_data(row)


def find_layout(head: list[Row], header_line: int | None) -> Layout:
    """`header_line` overrides the rule; 0 means that there is no header."""
    profile = _Profile(head)
    at = _find_header(head, profile) if header_line is None else _given_header(head, header_line)
    if at is None:
        start = next((i for i, row in enumerate(head) if profile.spans(row) or profile.is_data(row)), 0)
        width = max(profile.width, _usual([_reach(row) for row in profile.rows]))
        body = Body(head[start].line, width, _least_cells(profile, width))
        return Layout(body, None, 0, _above(head[:start]))

    header, above = head[at], head[:at]
    names = [" ".join(cell.split()) for cell in header.cells]
    if above and above[-1].line == header.line - 1 and _is_grouping(above[-1], names):
        names = _with_groups(above.pop(), names)
    left_out = _above(above)
    rest = head[at + 1 :]
    if rest and profile.is_units(rest[0], header):
        units = rest.pop(0)
        left_out.append(f"Line {units.line} ({quoted(units.text)}) holds units, and was left out.")
    if header_line is None:
        names = _matched_to_rows(names, header, rest)
    width = max(len(names), profile.width)
    body = Body(rest[0].line if rest else head[-1].line + 1, width, _least_cells(profile, width))
    if not rest:
        raise UserError("The file has column names but no rows of data.", "Add rows below the header.")
    return Layout(body, names + [""] * (width - len(names)), header.line, left_out)


def _least_cells(profile: _Profile, width: int) -> int:
    return min(width, _usual([_reach(row) for row in profile.rows]))


def _given_header(head: list[Row], line: int) -> int | None:
    if line == 0:
        return None
    for at, row in enumerate(head):
        if row.line == line:
            return at
    raise UserError(
        f"Line {line} cannot be the header.",
        f"Choose a line from {head[0].line} to {head[-1].line} that is not empty, or 0 for no header.",
    )


def _find_header(head: list[Row], profile: _Profile) -> int | None:
    best: int | None = None
    data_rows = 0
    for at, row in enumerate(head[:_SEARCHED_ROWS]):
        first = best is None and not data_rows
        if profile.could_name(row) or (first and profile.has_numbers_as_names(row)):
            if first or _supersedes(head, at, best, data_rows, profile):
                best, data_rows = at, 0
        elif profile.is_data(row) and profile.spans(row):
            data_rows += 1
    return best


def _supersedes(head: list[Row], at: int, best: int | None, data_rows: int, profile: _Profile) -> bool:
    """Whether a later row of words is the true header, and not units or a row of stray cells."""
    row = head[at]
    if at == len(head) - 1 or profile.numbers(row) or (profile.labels and profile.repeats_labels(row)):
        return False
    if best is not None and row.cells == head[best].cells:
        return False
    after_gap = row.line > head[at - 1].line + 1
    is_complete = all(_is_word(_cell(row, index)) for index in profile.filled)
    if data_rows:  # export details such as "Rows, 150" can pass for data
        return after_gap and is_complete and len(profile.filled) > 1 and data_rows < min(6, len(head) - at)
    assert best is not None
    if profile.is_units(row, head[best]):
        return False
    earlier = [_cell(head[best], index) for index in profile.filled]
    if len(set(earlier) - {""}) < len(earlier) or earlier[0].endswith(":") or earlier[0].startswith("#"):
        return True
    return is_complete and (len(profile.values) > 1 or (bool(profile.values) and after_gap))


def _is_grouping(upper: Row, names: list[str]) -> bool:
    """Whether the row above is needed to tell the columns apart. A title in the first cell is not."""
    filled = [name for name in names if name]
    lends = any(_cell(upper, index) and not name for index, name in enumerate(names))
    return _reach(upper) > 1 and (lends or len(set(map(label_key, filled))) < len(filled))


def _with_groups(upper: Row, names: list[str]) -> list[str]:
    counts, group, joined = Counter(names), "", []
    for index, name in enumerate(names):
        group = _cell(upper, index) or group  # a merged cell is saved in its first column
        joined.append(_cell(upper, index) if not name else name if counts[name] == 1 else f"{group} {name}")
    return [" ".join(name.split()) for name in joined]


def _matched_to_rows(names: list[str], header: Row, rows: list[Row]) -> list[str]:
    reach = _usual([_reach(row) for row in rows] or [0])
    if reach <= len(names):
        return names
    firsts = [_cell(row, 0) for row in rows]
    is_counter = firsts == [str(number) for number in range(1, len(rows) + 1)]
    is_names = len(set(firsts)) == len(rows) and all(map(_is_word, firsts))
    if reach == len(names) + 1 and (is_counter or is_names):  # R writes no name above its row names
        return ["", *names]
    raise UserError(
        f"The header on line {header.line} has {len(names)} names, but the rows have {reach} cells.",
        "If numbers or labels hold the delimiter, put them in quotes. Otherwise name every column.",
    )


def _above(rows: list[Row]) -> list[str]:
    return [f"Line {row.line} ({quoted(row.text)}) is above the table, and was left out." for row in rows]
