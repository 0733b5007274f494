"""What the reader has to say about a file's lines and layout. These are saved in projects, by their ids."""

from core.words import CountedWording, Wording

ENCODING = Wording(
    "reading.encoding",
    "The file’s encoding was guessed as {encoding}. Choose another if its names or labels look wrong.",
)
ONE_SHEET = Wording("reading.one_sheet", "Of the sheets {sheets}, only “{sheet}” was read.")
RENAMED = Wording("reading.renamed", "More than one column is named “{name}”, so a later one is now “{new}”.")
TRANSPOSED = Wording(
    "reading.transposed",
    "The names seem to be down the side. Each variable needs a column, so transpose the table.",
)
YEARS_ACROSS = Wording(
    "reading.years_across",
    "The years run across the top, so each year is a column. To predict from the year, transpose the table.",
)
COMMENT_AS_NAMES = Wording(
    "reading.comment_as_names",
    "The names were taken from the comment on line {line} (“{text}”). If it is a note, choose no header.",
)
NUMBERS_AS_NAMES = Wording(
    "reading.numbers_as_names",
    "The numbers on line {line} (“{text}”) were taken for names. If they are data, choose no header.",
)
ROW_NAMES = Wording(
    "reading.row_names",
    "The header has one name too few, so the first column was taken for the names of the rows.",
)
# `row` is its place in the table as it was read.
DOUBTFUL_ROW = Wording(
    "reading.doubtful_row",
    "Line {line} (“{text}”) was read as data. If it is a total, a summary or the full marks, leave it out.",
)
SWALLOWED = Wording(
    "reading.swallowed",
    "A quotation mark on line {line} puts the lines after it in one cell. "
    "If they are rows of their own, remove the mark.",
)
SECOND_TABLE = Wording("reading.second_table", "Another table starts on line {line}, and was left out.")
ABOVE = Wording("reading.above", "Line {line} (“{text}”) is above the table, and was left out.")
UNDER_HEADER = Wording(
    "reading.under_header", "Line {line} (“{text}”) holds units or notes on the columns, and was left out."
)
HEADER_AGAIN = Wording("reading.header_again", "Line {line} (“{text}”) repeats the header, and was left out.")
TOTALS = Wording("reading.totals", "Line {line} (“{text}”) is a totals row, and was left out.")
SUMMARY = Wording(
    "reading.summary", "Line {line} (“{text}”) is a summary of the other rows, and was left out."
)
FULL_MARKS = Wording(
    "reading.full_marks", "Line {line} (“{text}”) holds the highest possible marks, and was left out."
)
FOOTNOTE = Wording("reading.footnote", "Line {line} (“{text}”) is a note below the table, and was left out.")
MORE_LINES = CountedWording(
    "reading.more_lines",
    "{count} more line like that was left out.",
    "{count} more lines like that were left out.",
)
EMPTY_LINES = CountedWording(
    "reading.empty_lines",
    "{count} empty line was left out: {lines}.",
    "{count} empty lines were left out: {lines}.",
)
LONG_LINES = CountedWording(
    "reading.long_lines",
    "{count} line has more cells than there are columns, and was left out: {lines}. "
    "Put quotes around cells that hold the delimiter.",
    "{count} lines have more cells than there are columns, and were left out: {lines}. "
    "Put quotes around cells that hold the delimiter.",
)
CUT_LINES = CountedWording(
    "reading.cut_lines",
    "{count} line has more cells than there are columns, so its last cells were not read: {lines}.",
    "{count} lines have more cells than there are columns, so their last cells were not read: {lines}.",
)
SHORT_LINES = CountedWording(
    "reading.short_lines",
    "{count} line has too few cells, so its last columns count as missing: {lines}.",
    "{count} lines have too few cells, so their last columns count as missing: {lines}.",
)
LINE = Wording("reading.line", "line {line}")
NAMELESS = Wording("reading.nameless", "Column {number} has no name and few values, and was left out.")
EMPTY_COLUMN = Wording("reading.empty_column", "Column {number} is empty, and was left out.")

# The findings in three groups, each from the one that can change an answer most.
MISREAD_TABLE = (TRANSPOSED, YEARS_ACROSS, COMMENT_AS_NAMES, NUMBERS_AS_NAMES, DOUBTFUL_ROW)
LOST_CELLS = (
    *(SWALLOWED, LONG_LINES, CUT_LINES, SHORT_LINES, SECOND_TABLE, ONE_SHEET),
    *(FULL_MARKS, SUMMARY, TOTALS, MORE_LINES, NAMELESS),
)
HARMLESS = (RENAMED, ROW_NAMES, ENCODING, UNDER_HEADER, ABOVE, HEADER_AGAIN, FOOTNOTE)
