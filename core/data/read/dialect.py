"""Finds a text's delimiter, and divides its lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

from core.data.read.grid import Row, head_of
from core.data.read.profile import Profile, commonest, value_type
from core.data.values.cells import shortened
from core.errors import UserError
from core.words import tr

SPACES = " "
# This stands for runs of two or more spaces, in aligned columns whose labels hold single ones.
GAPS = "  "
_GAP = re.compile(r" *\t[ \t]*|  +")
DELIMITERS = ("\t", ";", "|", ",")
_NAMED = {
    "tab": "\t",
    "\\t": "\t",
    "space": SPACES,
    "spaces": SPACES,
    "gaps": GAPS,
    "comma": ",",
    "semicolon": ";",
}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_SAMPLE_ROWS, _SAMPLE_CELLS = 60, 50
# For each delimiter, this matches what a comment or a sentence has and a header has not.
_PROSE = {
    SPACES: re.compile(r"^#|[,;:] |[.:!]$|^[A-Z][a-z]+(?: [a-z]+)+$"),
    ",": re.compile(r"^# |^[^,]*(?:, [^,]+)+,*$"),
    ";": re.compile(r"^# |; "),
    "\t": re.compile(r"^# "),
}
_QUOTED = re.compile(r'"[^"]*"')


class OpenQuote(Exception):
    """Signals that the text ends inside the quoted cell of the row that starts on `line`."""

    def __init__(self, line: int) -> None:
        self.line = line

    def explained(self) -> UserError:
        return UserError(
            tr("A quotation mark on line {line} is never closed, or its cell is too long.", line=self.line),
            tr("Remove the mark or add the closing one."),
        )


def split_rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[Row]:
    lines = text.removesuffix("\n").split("\n")
    if delimiter == SPACES:
        lines = [line.replace("\t", " ").strip(" ") for line in lines]
    elif delimiter == GAPS:
        lines, delimiter = [_GAP.sub("\t", line.strip()) for line in lines], "\t"
    # The extra empty line is a row of its own unless a quotation is still open.
    reader = csv.reader([*(line + "\n" for line in lines), "\n"], delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if reader.line_num > len(lines):
                break
            yield Row(first_line + done, cells)
            done = reader.line_num
    except csv.Error:
        raise OpenQuote(first_line + done).explained() from None
    if done < len(lines):
        raise OpenQuote(first_line + done)


@dataclass
class RowSplitter:
    """Splits a text that comes in pieces of whole lines. A quoted cell may run on into the next piece."""

    delimiter: str
    line: int = 1  # of the next row
    unfinished: str = ""

    def split(self, piece: str) -> list[Row]:
        text, rows = self.unfinished + piece, list[Row]()
        try:
            rows.extend(split_rows(text, self.delimiter, self.line))
            self.line, self.unfinished = self.line + text.count("\n"), ""
        except OpenQuote as quote:
            self.line, self.unfinished = quote.line, text.split("\n", quote.line - self.line)[-1]
        return rows


def _closed_rows(text: str, delimiter: str) -> Iterator[Row]:
    """Yields the rows of the start of a file, which may stop in the middle of one."""
    with suppress(OpenQuote):
        yield from split_rows(text, delimiter)


def split_head(text: str, delimiter: str) -> list[Row]:
    """Returns the first rows. A title or a note above the data stays in one cell, whatever it holds."""
    head, lines = head_of(_closed_rows(text, delimiter)), text.split("\n")
    if not head or delimiter not in _PROSE:
        return head
    width = commonest([len(row.cells) for row in head[len(head) // 2 :]])
    above = list(takewhile(_is_words, head))
    prose = [row for row in above if _PROSE[delimiter].search(_QUOTED.sub("x", lines[row.line - 1].strip()))]
    names_line = _last_line_of_names([row for row in above if row not in prose], head) if prose else 0
    for at, row in enumerate(above):
        line = lines[row.line - 1].strip()
        is_long_comment = line.startswith("# ") and any(len(cell.split()) > 4 for cell in row.cells)
        if is_long_comment or (row in prose and row.line < names_line):
            head[at] = Row(row.line, [line])
        elif delimiter == SPACES and (len(row.cells) > width or (line.startswith("# ") and row is above[-1])):
            # Spaces also part the words of titles and of names, which makes those rows too wide.
            ways = (_GAP.split(line), line.removeprefix("#").split())
            is_numbered = len(row.cells) == width and counts_rows(head[at + 1 :])
            fitting = (way for way in ways if len(way) == width)
            head[at] = row if is_numbered else Row(row.line, next(fitting, [line]))
    return head


def _is_words(row: Row) -> bool:
    """Says whether the row is a comment, or has fewer values than other cells."""
    is_comment = row.cells[0] == "#" or row.cells[0].startswith("# ")
    return is_comment or 2 * sum(bool(value_type(cell)) for cell in row.cells) < len(row.cells)


def counts_rows(rows: list[Row]) -> bool:
    """Says whether the first column holds 1, 2, 3 and so on."""
    return all(row.cell(0) == str(number) for number, row in enumerate(rows, 1))


def _last_line_of_names(rows: list[Row], head: list[Row]) -> int:
    """Returns the last of these lines that has names above two or more columns of values, or else 0."""
    profile = Profile(head)
    for row in reversed(rows):
        cells = [row.cell(index) for index in profile.value_columns]
        are_names = (
            profile.count_words(row) > 1 and not profile.values_in(row) and not profile.holds_units(row)
        )
        if are_names and profile.is_wide_enough(row) and len(set(cells)) == len(cells):
            return row.line
    return 0


def checked_delimiter(given: str) -> str:
    delimiter = _NAMED.get(given.lower(), given)
    if (len(delimiter) != 1 and delimiter != GAPS) or delimiter in '"\r\n\0':
        raise UserError(
            tr("“{text}” cannot be a delimiter.", text=shortened(given)),
            tr("Give one character, such as a comma, or the word tab."),
        )
    return delimiter


def declared_delimiter(text: str) -> str | None:
    """Returns the delimiter named by a first line such as `sep=;`."""
    found = _SEP_LINE.match(text)
    return checked_delimiter(found[1]) if found else None


def detect_delimiter(text: str) -> str:
    """Returns the delimiter that leaves the most numbers whole."""
    text = "\n".join(text.split("\n", 10 * _SAMPLE_ROWS)[: 10 * _SAMPLE_ROWS])
    if not (marks := set(text) - set(" \n")) - set(DELIMITERS):  # bare delimiters, as of an empty sheet
        return min(marks, default=",")
    trials = {mark: _trial(text, mark) for mark in (*DELIMITERS, SPACES) if mark in text}
    scores = {mark: score for mark, score in trials.items() if score}
    spaced = scores.pop(SPACES, (0, 0))
    # Labels hold spaces too, so spaces have to win clearly.
    digits, even_rows = max(scores.values(), default=(0, 0))
    are_spaces_better = spaced[0] > 2 * digits and (spaced[1] >= even_rows or not digits)
    if are_spaces_better and (_is_even(text, SPACES) or not any(_is_even(text, mark) for mark in scores)):
        scores = {SPACES: spaced}
    best = [mark for mark, score in scores.items() if score == max(scores.values())]
    if not best or _is_one_column(text, best[0]):
        return next((mark for mark in (",", *DELIMITERS) if mark not in text), "\t" if best else ",")
    return GAPS if best == [SPACES] and _is_aligned(text) else best[0]


def _trial(text: str, delimiter: str) -> tuple[int, int] | None:
    """Counts the digits in whole values and the rows of the usual width, unless it splits few rows."""
    try:
        rows = head_of(_closed_rows(text, delimiter))[:_SAMPLE_ROWS]
    except UserError:
        return None
    split = [row.cells for row in rows if len(row.cells) > 1]
    if not split or (2 * len(split) < len(rows) and len(rows[-1].cells) == 1):
        return None
    values = "".join(cell for cells in split for cell in cells[:_SAMPLE_CELLS] if value_type(cell))
    return sum(map(str.isdigit, values)), max(Counter(map(len, split)).values())


def _is_even(text: str, delimiter: str) -> bool:
    """Says whether the delimiter gives every row the same number of cells."""
    return len({len(row.cells) for row in head_of(_closed_rows(text, delimiter))}) == 1


def _is_aligned(text: str) -> bool:
    """Says whether wide gaps give the rows one width, and single spaces would cut labels such as New York."""
    by_gaps, by_spaces = (head_of(_closed_rows(text, delimiter)) for delimiter in (GAPS, SPACES))
    width = commonest([len(row.cells) for row in by_gaps])
    below = [row.cells for row in by_gaps if len(row.cells) == width][1:]
    spaced = [cell for cells in below for cell in cells if " " in cell]
    are_labels = not any(all(map(value_type, cell.split())) for cell in spaced)
    is_even = len(below) + 1 >= 0.8 * len(by_gaps)
    return (
        width > 1 and is_even and are_labels and len({len(row.cells) for row in by_spaces[-len(below) :]}) > 1
    )


def _is_one_column(text: str, delimiter: str) -> bool:
    """Says whether the delimiter only cuts through values, as in a column of 1,5 or of 12 kg."""
    first, *rest = [line for line in text.split("\n") if line.strip()][:_SAMPLE_ROWS]
    cut = [line for line in rest if delimiter in line]
    if delimiter == SPACES:
        return bool(cut) and all(map(value_type, cut)) and not all(map(value_type, " ".join(cut).split()))
    return delimiter not in first and all(map(value_type, cut))
