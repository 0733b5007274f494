"""The header rule: which of a file's first rows name the columns, and where the data starts."""

import re
from collections import Counter
from dataclasses import dataclass

from core.data import file_messages
from core.data.read.grid import Body, Row
from core.data.read.names import clean_name
from core.data.read.profile import Profile, usual, value_sort
from core.data.values.cells import is_missing, shortened
from core.errors import UserError
from core.table import label_key
from core.words import Message, tr

_SEARCHED_ROWS = 50
_MAX_DETAILS = 5
# As numpy.savetxt writes the first name.
_COMMENTED = re.compile(r"^# (?=\S+$)")


@dataclass(frozen=True)
class Layout:
    body: Body
    # One for each column, and blank where the file gives none. None without a header.
    names: list[str] | None
    header_line: int
    # The rows above the data that are not the header.
    left_out: list[Message]


def find_layout(head: list[Row], header_line: int | None) -> Layout:
    """`header_line` overrides the rule; 0 means that there is no header."""
    profile = Profile(head)
    at = _find_header(head, profile) if header_line is None else _given_header(head, header_line)
    stack = range(0) if at is None else _stack(head, at, profile)
    is_annotated = len(stack) > 2 and (
        _is_annotation(head[stack[-1]], profile) or profile.holds_units(head[stack[-2]])
    )
    if header_line is None and is_annotated:
        at = _names_in_stack(head, stack, profile)
    if at is None:
        start = next((i for i, row in enumerate(head) if profile.spans(row) or profile.is_data(row)), 0)
        if start and header_line is None:
            _refuse_split_numbers(head[start - 1], head[start:], profile.reach)
        body = Body(head[start].line, max(profile.width, profile.reach), profile.reach)
        return Layout(body, None, 0, _above(head[:start]))

    above, header, rest = head[:at], head[at], head[at + 1 :]
    names = [clean_name(cell) for cell in header.cells]
    names[0] = _COMMENTED.sub("", names[0])
    if above and header.line - above[-1].line == profile.step and _is_grouping(above[-1], names):
        names = _with_groups(above.pop(), names)
    left_out = _above(above)
    notes = stack[-1] - at if is_annotated else int(bool(rest) and profile.is_units(rest[0], header))
    left_out += [file_messages.UNDER_HEADER(line=row.line, text=shortened(row.text)) for row in rest[:notes]]
    rest = rest[notes:]
    if not rest:
        raise UserError(
            tr("The file has column names but no rows of data."), tr("Add rows below the header.")
        )
    names = _matched_to_rows(names, header, rest, is_given=header_line is not None)
    width = max(len(names), profile.width)
    body = Body(head[-len(rest) - 1].line + 1, width, min(width, profile.reach))
    return Layout(body, names + [""] * (width - len(names)), header.line, left_out)


def _given_header(head: list[Row], line: int) -> int | None:
    if line == 0:
        return None
    for at, row in enumerate(head):
        if row.line == line:
            return at
    raise UserError(
        tr("Line {line} cannot be the header.", line=line),
        tr(
            "Choose a line from {first} to {last} that is not empty, or 0 for no header.",
            first=head[0].line,
            last=head[-1].line,
        ),
    )


def _find_header(head: list[Row], profile: Profile) -> int | None:
    best: int | None = None
    data_rows = 0
    for at, row in enumerate(head[:_SEARCHED_ROWS]):
        first = best is None and not data_rows
        if profile.could_name(row) or (first and profile.has_numbers_as_names(row)):
            if first or _supersedes(head, at, best, data_rows, profile):
                best, data_rows = at, 0
        elif profile.is_data(row) and profile.spans(row):
            data_rows += 1
            if data_rows > _MAX_DETAILS:
                break
    return best


def _supersedes(head: list[Row], at: int, best: int | None, data_rows: int, profile: Profile) -> bool:
    """Whether a later row of words is the true header, and not units or a row of stray cells."""
    row = head[at]
    if at == len(head) - 1 or profile.numbers(row) or profile.repeats_labels(row):
        return False
    if best is not None and row.cells == head[best].cells:
        return False
    after_gap = row.line - head[at - 1].line > profile.step
    is_complete = all(_is_word(row.cell(index)) for index in profile.filled)
    if best is None or data_rows:  # export details such as "Rows, 150" can pass for labelled data
        return after_gap and is_complete and bool(profile.labels) and data_rows < len(head) - at
    earlier = [head[best].cell(index) for index in profile.filled]
    is_remark = earlier[0].endswith(":") or (earlier[0].startswith("#") and len(earlier[0]) > 1)
    is_partial = "" in earlier[1:] or len(set(earlier)) < len(earlier)
    is_adjacent = best == at - 1 and not after_gap
    if is_adjacent and profile.is_units(row, head[best]) and not (is_partial and is_complete):
        return False
    if is_remark or is_partial:
        return bool(profile.values)
    # With one column of values, a row of words right under the header is data with a stray cell.
    return is_complete and len(profile.values) > (1 if is_adjacent and earlier[0] else 0)


def _stack(head: list[Row], at: int, profile: Profile) -> range:
    """The rows of words that lie right on top of each other here, as a survey or a logger writes them."""

    def joins(upper: int, new: int) -> bool:
        row, is_adjacent = head[new], head[upper + 1].line - head[upper].line == profile.step
        return is_adjacent and not profile.numbers(row) and profile.words(row) > 0 and len(row.cells) > 1

    first = last = at
    while first > 0 and joins(first - 1, first - 1):
        first -= 1
    while last < min(len(head) - 2, at + _MAX_DETAILS) and joins(last, last + 1):
        last += 1
    return range(first, last + 1)


def _is_markup(row: Row) -> bool:
    return all(cell.startswith(("{", "<")) for cell in row.cells if cell)


def _is_annotation(row: Row, profile: Profile) -> bool:
    """Whether it says something about each column and cannot be naming them: units, types, settings."""
    cells = [row.cell(index) for index in profile.filled]
    return _is_markup(row) or profile.holds_units(row) or "" in cells[1:] or len(set(cells)) < len(cells)


def _names_in_stack(head: list[Row], stack: range, profile: Profile) -> int:
    """The lowest row that can be names, unless it spells out short ones above it, as questions do."""
    possible = [at for at in stack if not _is_annotation(head[at], profile)]
    if possible and (units := [at for at in stack if at > possible[0] and profile.holds_units(head[at])]):
        possible = [at for at in possible if at < units[0]]
    if len(possible) > 1:
        upper, lower = ([head[at].cell(i).count(" ") for i in profile.filled] for at in possible[-2:])
        if _is_markup(head[stack[-1]]) or (sum(lower) >= len(lower) and 3 * sum(upper) <= sum(lower)):
            return possible[-2]
    return possible[-1] if possible else stack[-1]


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not value_sort(cell)


def _is_grouping(upper: Row, names: list[str]) -> bool:
    """Whether the row above is needed to tell the columns apart. A title in the first cell is not."""
    filled = [name for name in names if name]
    lends = any(upper.cell(index) and not name for index, name in enumerate(names))
    return upper.reach > 1 and (lends or len(set(map(label_key, filled))) < len(filled))


def _with_groups(upper: Row, names: list[str]) -> list[str]:
    counts, group, joined = Counter(names), "", []
    for index, name in enumerate(names):
        group = upper.cell(index) or group  # a merged cell is saved in its first column
        joined.append(upper.cell(index) if not name else name if counts[name] == 1 else f"{group} {name}")
    return [clean_name(name) for name in joined]


def _matched_to_rows(names: list[str], header: Row, rows: list[Row], is_given: bool) -> list[str]:
    reach = usual([row.reach for row in rows])
    firsts = [row.cell(0) for row in rows]
    is_counter = len(rows) > 4 and firsts == [str(number) for number in range(1, len(rows) + 1)]
    is_names = len(set(firsts)) == len(rows) and all(map(_is_word, firsts))
    if reach == len(names) + 1 and (is_counter or is_names):  # R writes no name above its row names
        return ["", *names]
    if reach <= len(names) or is_given:
        return names
    raise _too_few_names(header, len(names), reach)


def _refuse_split_numbers(above: Row, rows: list[Row], reach: int) -> None:
    """Under x,y the row 1,5,2,5 is two numbers cut in half, and x,y is no title."""
    are_digits = all(cell.strip().lstrip("-").isdigit() for row in rows for cell in row.cells[:reach])
    if are_digits and 1 < above.reach == reach / 2 and rows[0].line == above.line + 1:
        raise _too_few_names(above, above.reach, reach)


def _too_few_names(header: Row, names: int, reach: int) -> UserError:
    return UserError(
        tr(
            "The header on line {line} has fewer names ({names}) than the rows have cells ({cells}).",
            line=header.line,
            names=names,
            cells=reach,
        ),
        tr("If numbers or labels hold the delimiter, put them in quotes. Otherwise name every column."),
    )


def _above(rows: list[Row]) -> list[Message]:
    return [file_messages.ABOVE(line=row.line, text=shortened(row.text)) for row in rows]
