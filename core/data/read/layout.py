"""Finds which of a file's first rows names the columns, and where the data starts."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from core.data import messages
from core.data.read.delimited import TextGrid
from core.data.read.grid import Body, Grid, Row
from core.data.read.names import YEAR_NAME, clean_name
from core.data.read.profile import Profile, commonest, value_type
from core.data.values.cells import is_absence, is_missing, shortened
from core.errors import UserError
from core.table import ReadOptions, label_key
from core.words import Message, tr

_SEARCHED_ROWS = 50
_MAX_DETAILS = 5
# A full name has up to four words, which are not a comment, a question or a remark.
_FULL_NAME = re.compile(r"(?!#)\S+(?: \S+){0,3}(?<![?:])")
# numpy.savetxt writes this before the first name.
_COMMENTED = re.compile(r"^# (?=\S+$)")
_LONG_NUMBER = re.compile(r"[0-9]{3,9}")
# A survey's export writes this under a question that has one answer.
_RESPONSE = re.compile(r"(?:open-ended )?response|respuesta(?: abierta)?|ответ|回复")


@dataclass(frozen=True)
class Layout:
    """Says where the names and the data are, and what was left out around the names."""

    body: Body
    # Each column has a name, which is blank if the file gives none. This is None if there is no header.
    names: list[str] | None
    header_line: int
    # These lines were left out above the header, and between it and the data.
    above: list[Message]
    below: list[Message] = field(default_factory=list)
    findings: list[Message] = field(default_factory=list)
    # The first column may name the rows although it holds numbers.
    has_row_names: bool = False


def find_layout(grid: Grid, options: ReadOptions) -> Layout:
    head, profile, is_given = grid.head, Profile(grid.head), options.header_row is not None
    at = (
        _find_header(head, profile) if options.header_row is None else _given_header(head, options.header_row)
    )
    if at is None:
        return _without_header(head, profile, options)
    at, notes = _names_and_notes(head, at, profile, is_given)
    if options.all_rows:
        notes = 0

    above, header = head[:at], head[at]
    below, rest = head[at + 1 : at + 1 + notes], head[at + 1 + notes :]
    if not rest:
        raise UserError(
            tr("The file has column names but no rows of data."), tr("Add rows below the header.")
        )
    names = [clean_name(cell) for cell in header.cells]
    findings = []
    if not is_given and names[0].startswith("# ") and all(" " in name for name in names[1:]):
        findings.append(messages.COMMENT_AS_NAMES(line=header.line, text=shortened(header.text)))
    if not is_given and profile.values_in(header) and not any(map(_is_word, names)):
        findings.append(messages.NUMBERS_AS_NAMES(line=header.line, text=shortened(header.text)))
    names[0] = _COMMENTED.sub("", names[0])
    if below and _is_response_row(head, at + 1, profile):
        names = _with_choices(names, below[0])
    elif above and header.line - above[-1].line == profile.line_spacing and _is_grouping(above[-1], names):
        names = _with_groups(above.pop(), names)

    filled_width = commonest([row.filled_width for row in rest])
    has_row_names = filled_width == len(names) + 1 and _starts_with_row_names(rest, grid)
    if has_row_names:
        names = ["", *names]
        findings.append(messages.ROW_NAMES())
    elif filled_width > len(names) and not is_given:
        raise _too_few_names(header, len(names), filled_width)
    width = max(len(names), profile.width)
    first_line = head[at + notes].line + 1
    return Layout(
        Body(first_line, width, min(width, profile.filled_width), keeps_long_rows=options.all_rows),
        names + [""] * (width - len(names)),
        header.line,
        _above(above),
        [messages.UNDER_HEADER(line=row.line, text=shortened(row.text)) for row in below],
        findings,
        has_row_names,
    )


def _without_header(head: list[Row], profile: Profile, options: ReadOptions) -> Layout:
    """Lays out a file that has no header. A short label with blanks beside it is data, and no title."""

    def is_data(row: Row) -> bool:
        is_short = len(row.cells) >= profile.filled_width and len(row.text.split()) < 5
        is_label = 0 in profile.label_columns or sum(other.cell(0) == row.cell(0) != "" for other in head) > 1
        is_absent = is_short and is_label and not row.cell(0).startswith("#")
        return profile.is_wide_enough(row) or profile.is_data(row) or is_absent

    start = 0 if options.all_rows else next((at for at, row in enumerate(head) if is_data(row)), 0)
    if start and options.header_row is None:
        _refuse_split_numbers(head[start - 1], head[start:], profile.filled_width)
    width = max(profile.width, profile.filled_width)
    body = Body(head[start].line, width, profile.filled_width, keeps_long_rows=options.all_rows)
    return Layout(body, None, 0, _above(head[:start]))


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
    """Returns the place in `head` of the row that names the columns, or None if no row does."""
    best: int | None = None
    data_rows = 0
    for at, row in enumerate(head[:_SEARCHED_ROWS]):
        if best is not None and at == best + 1 and _is_response_row(head, at, profile):
            break
        is_first = best is None and not data_rows
        if (profile.could_name(row) and not _recurs(head, at, profile)) or (
            is_first and _has_numbers_among_names(head, at, profile)
        ):
            if is_first or _supersedes(head, at, best, data_rows, profile):
                best, data_rows = at, 0
        elif profile.is_wide_enough(row) and (profile.is_data(row) or _recurs(head, at, profile)):
            data_rows += 1
            if data_rows > _MAX_DETAILS:
                break
    return best


def _recurs(head: list[Row], at: int, profile: Profile) -> bool:
    """Says whether most of a row's cells come again in their own columns, as those of data do."""
    row = head[at]
    text = row.text
    others = [other for other in head[at + 1 :] if other.text != text]  # the header may be repeated
    filled = {index: cell for index in profile.filled_columns if not is_missing(cell := row.cell(index))}
    recurring = sum(any(other.cell(index) == cell for other in others) for index, cell in filled.items())
    return len(filled) > 1 and 2 * recurring > len(filled)


def _has_numbers_among_names(head: list[Row], at: int, profile: Profile) -> bool:
    """Says whether a row is a header in spite of its numbers, as Town, 2021, Founded is."""
    row, numbers = head[at], profile.values_in(head[at])
    words = [
        index
        for index in profile.value_columns
        if _is_word(row.cell(index)) and not is_absence(row.cell(index))
    ]
    below = head[at + 1 :]
    years = [index for index in profile.value_columns if YEAR_NAME.fullmatch(row.cell(index))]
    # A year that fills its column is data.
    repeats = max((sum(other.cell(i) == row.cell(i) for other in below) for i in years), default=0)
    has_only_years = 0 < len(years) == len(numbers) and repeats <= max(1, len(below) / 3)
    has_a_name = any(not any(_is_word(other.cell(index)) for other in below) for index in words)
    has_a_code = any(f"[YR{cell[:4]}]" in cell for cell in numbers)
    if has_only_years and (has_a_name or has_a_code):
        return True
    return profile.has_numbers_as_names(row) and not _is_a_usual_pair(numbers, below, profile)


def _is_a_usual_pair(numbers: list[str], below: list[Row], profile: Profile) -> bool:
    """Says whether two years such as 2000 and 2001 stand above many pairs as close, such as 1200 and 1199."""
    if len(numbers) != 2 or not all(map(_LONG_NUMBER.fullmatch, numbers)):
        return False
    pairs = [cells for cells in map(profile.values_in, below) if len(cells) == 2]
    gaps = [abs(int(a) - int(b)) for a, b in pairs if _LONG_NUMBER.fullmatch(a) and _LONG_NUMBER.fullmatch(b)]
    return 4 * sum(gap <= abs(int(numbers[0]) - int(numbers[1])) for gap in gaps) >= len(below)


def _is_response_row(head: list[Row], at: int, profile: Profile) -> bool:
    """Says whether this is a survey's second row, with "Response" or a choice under each question."""
    row, others = head[at], head[at + 1 :]
    if not others or any(map(value_type, (row.cell(index) for index in profile.value_columns))):
        return False
    return any(
        _RESPONSE.fullmatch(label_key(cell)) and all(other.cell(index) != cell.strip() for other in others)
        for index, cell in enumerate(row.cells)
    ) and (not row.cell(0) or sum(bool(_RESPONSE.fullmatch(label_key(cell))) for cell in row.cells) > 1)


def _supersedes(head: list[Row], at: int, best: int | None, data_rows: int, profile: Profile) -> bool:
    """Says whether a later row of words is the true header, and not units or a row of stray cells."""
    row = head[at]
    if at == len(head) - 1 or profile.values_in(row) or profile.repeats_labels(row):
        return False
    if best is not None and row.cells == head[best].cells:
        return False
    after_gap = row.line - head[at - 1].line > profile.line_spacing
    is_complete = all(_is_word(row.cell(index)) for index in profile.filled_columns)
    if best is None or data_rows:  # export details such as "Rows, 150" can pass for labelled data
        return after_gap and is_complete and bool(profile.label_columns) and data_rows < len(head) - at
    earlier = [head[best].cell(index) for index in profile.filled_columns]
    is_remark = earlier[0].endswith(":") or (earlier[0].startswith("#") and len(earlier[0]) > 1)
    is_partial = "" in earlier[1:] or len(set(earlier)) < len(earlier)
    is_adjacent = best == at - 1 and not after_gap
    if is_adjacent and profile.is_units(row, head[best]) and not (is_partial and is_complete):
        return False
    if is_remark or is_partial:
        return bool(profile.value_columns)
    # With one column of values, a row of words right under the header is data with a stray cell.
    return is_complete and len(profile.value_columns) > (1 if is_adjacent and earlier[0] else 0)


def _names_and_notes(head: list[Row], at: int, profile: Profile, is_given: bool) -> tuple[int, int]:
    """Chooses among the header rows around `at`. Returns the row of names, and how many follow it."""
    if at + 1 < len(head) and _is_response_row(head, at + 1, profile):
        return at, 1
    stack = _stack(head, at, profile)
    is_annotated = len(stack) > 2 and (
        _is_annotation(head[stack[-1]], profile) or profile.holds_units(head[stack[-2]])
    )
    if is_annotated:
        at, last = at if is_given else _names_in_stack(head, stack, profile), stack[-1]
    else:
        has_note = at + 1 < len(head) and (
            profile.is_units(head[at + 1], head[at])
            or (at + 1 in stack and _spells_out(head[at], head[at + 1], profile))
        )
        last = at + 1 if has_note and not _recurs(head, at + 1, profile) else at
    if not is_given:
        in_full = (other for other in stack if _spells_out(head[other], head[at], profile))
        at = next(in_full, at)
    return at, max(0, last - at)


def _spells_out(row: Row, symbols: Row, profile: Profile) -> bool:
    """Says whether a row gives full names, such as Time and Pressure, for symbols such as t and p."""
    if _is_annotation(row, profile) or not 1 < len(profile.value_columns) == profile.count_words(symbols):
        return False
    names = [row.cell(index) for index in profile.filled_columns]
    letters = [
        symbols.cell(index).partition("_")[0] for index in profile.filled_columns
    ]  # without subscripts
    lengths = sorted(map(len, letters))
    are_symbols = lengths[0] > 0 and lengths[len(lengths) // 2] <= 2 and lengths[-1] <= 4
    are_numbered = all(letter[-1:].isdigit() for letter in letters)  # as the questions Q1 and Q2 are
    long_names = sum(len(name) > 3 for name in names)
    are_names = all(map(_FULL_NAME.fullmatch, names)) and 2 * long_names > len(names)
    # Two cells may as well be a detail of the export, such as "Made by, Logger" above x and y.
    are_related = len(names) > 2 or any(
        letter.isupper() or name.lower().startswith(letter)
        for name, letter in zip(names, letters, strict=True)
    )
    return are_symbols and not are_numbered and are_names and are_related


def _stack(head: list[Row], at: int, profile: Profile) -> range:
    """Returns the rows of words that lie on top of each other here, as a survey or a logger writes them."""

    def joins(upper: int, new: int) -> bool:
        row, is_adjacent = head[new], head[upper + 1].line - head[upper].line == profile.line_spacing
        is_words = not profile.values_in(row) and profile.count_words(row) > 0 and len(row.cells) > 1
        return is_adjacent and is_words and not _recurs(head, new, profile)

    first = last = at
    while first > 0 and joins(first - 1, first - 1):
        first -= 1
    while last < min(len(head) - 2, at + _MAX_DETAILS) and joins(last, last + 1):
        last += 1
    return range(first, last + 1)


def _is_markup(row: Row) -> bool:
    return all(cell.startswith(("{", "<")) for cell in row.cells if cell)


def _is_annotation(row: Row, profile: Profile) -> bool:
    """Says whether a row holds units, types or settings, and so cannot be naming the columns."""
    cells = [row.cell(index) for index in profile.filled_columns]
    return _is_markup(row) or profile.holds_units(row) or "" in cells[1:] or len(set(cells)) < len(cells)


def _names_in_stack(head: list[Row], stack: range, profile: Profile) -> int:
    """Returns the lowest row that can be names, unless it spells out short ones above it, as questions do."""
    possible = [at for at in stack if not _is_annotation(head[at], profile)]
    if possible and (units := [at for at in stack if at > possible[0] and profile.holds_units(head[at])]):
        possible = [at for at in possible if at < units[0]]
    if len(possible) > 1:
        upper, lower = ([head[at].cell(i).count(" ") for i in profile.filled_columns] for at in possible[-2:])
        if _is_markup(head[stack[-1]]) or (sum(lower) >= len(lower) and 3 * sum(upper) <= sum(lower)):
            return possible[-2]
    return possible[-1] if possible else stack[-1]


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not value_type(cell)


def _is_grouping(upper: Row, names: list[str]) -> bool:
    """Says whether the row above is needed to tell the columns apart. A title in the first cell is not."""
    filled = [name for name in names if name]
    lends = any(upper.cell(index) and not name for index, name in enumerate(names))
    return upper.filled_width > 1 and (lends or len(set(map(label_key, filled))) < len(filled))


def _with_groups(upper: Row, names: list[str]) -> list[str]:
    """Fills in blank names from the row above, and puts its group before each name that repeats."""
    counts, group, joined = Counter(names), "", []
    for index, name in enumerate(names):
        group = upper.cell(index) or group  # a merged cell is saved in its first column
        joined.append(upper.cell(index) if not name else name if counts[name] == 1 else f"{group} {name}")
    return [clean_name(name) for name in joined]


def _with_choices(questions: list[str], choices: Row) -> list[str]:
    """Names each column of a question with several answers after the question and its choice."""
    names, question = [], ""
    for index in range(max(len(questions), choices.filled_width)):
        own, choice = "".join(questions[index : index + 1]), choices.cell(index)
        question = own or question
        is_choice = choice and not _RESPONSE.fullmatch(label_key(choice))
        names.append(clean_name(f"{question} {choice}") if is_choice else own)
    return names


def _starts_with_row_names(rows: list[Row], grid: Grid) -> bool:
    """Says whether the first cells are row names, above which R writes no name."""
    firsts = [row.cell(0) for row in rows]
    if len(set(firsts)) < len(firsts):
        return False
    if all(map(_is_word, firsts)) or (isinstance(grid, TextGrid) and grid.quotes_first_cells):
        return True
    if not all(map(str.isdecimal, firsts)) or len(rows) < 5 or max(map(len, firsts)) > 9:
        return False
    numbers = list(map(int, firsts))
    if sorted(numbers) == list(range(1, len(rows) + 1)):
        return True
    # Rows that were filtered keep their numbers. But the extra cell may be half of 1,5 or of 1,200.
    digits = [
        all(row.cell(index).lstrip("-").isdigit() for row in rows) for index in range(rows[0].filled_width)
    ]
    may_be_split = isinstance(grid, TextGrid) and grid.delimiter == "," and (True, True) in pairwise(digits)
    return numbers == sorted(numbers) and numbers[-1] <= 20 * len(rows) and not may_be_split


def _refuse_split_numbers(above: Row, rows: list[Row], filled_width: int) -> None:
    """Refuses the likes of 1,5,2,5 under x,y, where two numbers were cut in half and x,y is no title."""
    are_digits = all(cell.strip().lstrip("-").isdigit() for row in rows for cell in row.cells[:filled_width])
    if are_digits and 1 < above.filled_width == filled_width / 2 and rows[0].line == above.line + 1:
        raise _too_few_names(above, above.filled_width, filled_width)


def _too_few_names(header: Row, names: int, filled_width: int) -> UserError:
    return UserError(
        tr(
            "The header on line {line} has too few column names. Names in the header: {names}. Cells in "
            "each row: {cells}.",
            line=header.line,
            names=names,
            cells=filled_width,
        ),
        tr(
            "If a cell contains the character that separates the columns, put that cell in quotes. If "
            "not, add the missing column names to the header."
        ),
    )


def _above(rows: list[Row]) -> list[Message]:
    return [messages.ABOVE(line=row.line, text=shortened(row.text)) for row in rows]
