"""Holds what the reader says about a file and its columns. Projects save these messages by their ids."""

from core.table import Kind, Role
from core.words import CountedWording, Message, Wording, tr, trc

# These are about the lines and the layout of a file.
ENCODING = Wording(
    "reading.encoding",
    "The file’s encoding was guessed as {encoding}. Choose another if its names or labels look wrong.",
)
ONE_SHEET = Wording("reading.one_sheet", "Of the sheets {sheets}, only “{sheet}” was read.")
RENAMED = Wording("reading.renamed", "More than one column is named “{name}”, so a later one is now “{new}”.")
TRANSPOSED = Wording(
    "reading.transposed",
    "Each variable seems to be a row, with its name in the first column. Each variable must be a column, "
    "so swap the rows and columns (transpose the table).",
)
YEARS_ACROSS = Wording(
    "reading.years_across",
    "The years are in the top row, so each year is a column. To predict from the year, swap the rows and "
    "columns (transpose the table).",
)
COMMENT_AS_NAMES = Wording(
    "reading.comment_as_names",
    "The column names were taken from the comment on line {line} (“{text}”). If that line is only a "
    "note, choose “No header”.",
)
NUMBERS_AS_NAMES = Wording(
    "reading.numbers_as_names",
    "The numbers on line {line} (“{text}”) were used as column names. If they are data, choose “No header”.",
)
ROW_NAMES = Wording(
    "reading.row_names",
    "One column name is missing from the header, so the app read the first column as the names of the rows.",
)
# `row` is its place in the table as it was read.
DOUBTFUL_ROW = Wording(
    "reading.doubtful_row",
    "Line {line} (“{text}”) was read as data. If it shows totals, a summary or the maximum points of a "
    "test, leave it out.",
)
SWALLOWED = Wording(
    "reading.swallowed",
    "Because of a quotation mark on line {line}, the lines after it were read as one cell. If they "
    "should be separate rows, remove that quotation mark from the file.",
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
    "reading.full_marks",
    "Line {line} (“{text}”) holds the highest possible marks, not a student's marks, so it was left out.",
)
FOOTNOTE = Wording("reading.footnote", "Line {line} (“{text}”) is a note below the table, and was left out.")
MORE_LINES = CountedWording(
    "reading.more_lines",
    "{count} more line of the same kind was left out.",
    "{count} more lines of the same kind were left out.",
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


# These say why a column has its role.
EMPTY = Wording("role.empty", "“{name}” has no values.")
CONSTANT = Wording("role.constant", "“{name}” is the same in every row.")
ONE_VALUE = Wording("role.one_value", "“{name}” has only one value.")
ROW_ID = Wording("role.id", "“{name}” is a row ID, not a measurement.")
UNRELATED_COUNTER = Wording(
    "role.unrelated_counter",
    "“{name}” goes up by one in each row and seems unrelated to the other columns, so it was read as row "
    "numbers.",
)
CODE = Wording("role.code", "“{name}” holds codes (like postcodes), not measurements.")
ALL_DIFFERENT = Wording("role.all_different", "“{name}” is different in every row, like an ID or free text.")
NO_YEAR = Wording(
    "role.no_year", "“{name}” has dates with no year, such as “{text}”. To use it, add the year in the file."
)
FREE_TEXT = Wording("role.free_text", "“{name}” is free text.")
MANY_LABELS = CountedWording(
    "role.many_labels",
    "“{name}” has {count} different label. If you choose this column, its least common labels are put "
    "together in one group.",
    "“{name}” has {count} different labels. If you choose this column, its least common labels are put "
    "together in one group.",
)
MOSTLY_EMPTY = CountedWording(
    "role.mostly_empty",
    "“{name}” is mostly empty: {count} row of {rows} has a value.",
    "“{name}” is mostly empty: {count} rows of {rows} have a value.",
)
EMPTY_FOR_TARGET = CountedWording(
    "role.empty_for_target",
    "“{name}” is mostly empty. Of the {rows} rows that have a value for “{target}”, only {count} has a "
    "value in this column.",
    "“{name}” is mostly empty. Of the {rows} rows that have a value for “{target}”, only {count} have a "
    "value in this column.",
)

# These are parts of a list.
CELL_ON_LINE = Wording("column.cell_on_line", "“{text}” on line {line}")
CELL_IN_ROW = Wording("column.cell_in_row", "“{text}” in row {row}")
MORE_CELLS = CountedWording("column.more_cells", "{count} more cell", "{count} more cells")
BECAME = Wording("column.became", "“{text}” as “{label}”")
MORE = CountedWording("reading.more", "{count} more", "{count} more")

# These are findings about a column.
STRAY_NUMBERS = CountedWording(
    "column.stray_numbers",
    "In “{name}”, {count} cell is not a number like the rest, so it counts as missing: {cells}.",
    "In “{name}”, {count} cells are not numbers like the rest, so they count as missing: {cells}.",
)
STRAY_DATES = CountedWording(
    "column.stray_dates",
    "In “{name}”, {count} cell is not a date like the rest, so it counts as missing: {cells}.",
    "In “{name}”, {count} cells are not dates like the rest, so they count as missing: {cells}.",
)
MISSING_CODE = Wording(
    "column.missing_code",
    "In “{name}”, {code} was read as a number, but it may mean “no value”. If it means that, empty those "
    "cells.",
)
TYPO = Wording(
    "column.slip",
    "In “{name}”, the rare label “{label}” may be a typing mistake for “{twin}”. "
    "They count as different labels.",
)
MERGED = Wording(
    "column.merged", "In “{name}”, some labels seem to mean the same thing, so the app read {pairs}."
)
KEPT_APART = Wording(
    "column.kept_apart",
    "In “{name}”, {labels} are the same except for capital and small letters. The app treats them as "
    "different labels.",
)
NA_LABEL = Wording("column.na_label", "“NA” in “{name}” was read as a label.")
NA_MISSING = Wording("column.na_missing", "“NA” in “{name}” was read as a missing value.")
GUESSED_POINT = Wording(
    "column.guessed_point",
    "The decimal mark in “{name}” could be a point or a comma. The app chose a point, so “{text}” is "
    "{value}. If that is wrong, change the decimal mark.",
)
GUESSED_COMMA = Wording(
    "column.guessed_comma",
    "The decimal mark in “{name}” could be a point or a comma. The app chose a comma, so “{text}” is "
    "{value}. If that is wrong, change the decimal mark.",
)
UNIT = Wording("column.unit", "The numbers in “{name}” were read without the “{unit}” beside them.")
ONE_UNIT = Wording(
    "column.one_unit",
    "In “{name}”, the app read {units} as names for the same unit, and did not convert between them.",
)
CONVERTED = Wording(
    "column.converted",
    "In “{name}”, all the values were converted to the most common unit, so “{text}” is {value}.",
)
NONE_AS_MISSING = Wording(
    "column.none_as_missing",
    "In “{name}”, “{text}” was read as a missing value. If it means zero, type 0 in those cells.",
)
BARE_NUMBERS = CountedWording(
    "column.bare_numbers",
    "In “{name}”, {count} number has no unit. The app assumed “{unit}”, the unit of the other numbers.",
    "In “{name}”, {count} numbers have no unit. The app assumed “{unit}”, the unit of the other numbers.",
)
MULTIPLES = Wording(
    "column.multiples", "In “{name}”, large numbers are abbreviated, so “{text}” was read as {value}."
)
FLAGS = Wording(
    "column.flags", "In “{name}”, symbols after the numbers were ignored, so “{text}” is {value}."
)
TIMES = Wording("column.times", "The times in “{name}” were read as numbers, so “{text}” is {value}.")
INCHES = Wording("column.inches", "The lengths in “{name}” were read in inches, so “{text}” is {value}.")
GUESSED_DAY_FIRST = Wording(
    "column.guessed_day_first",
    "The dates in “{name}” could have the day or the month first. They were read with the day first, "
    "so “{text}” is {date}. If that is wrong, set the date order.",
)
GUESSED_MONTH_FIRST = Wording(
    "column.guessed_month_first",
    "The dates in “{name}” could have the day or the month first. They were read with the month first, "
    "so “{text}” is {date}. If that is wrong, set the date order.",
)
YEAR_LAST = Wording(
    "column.year_last",
    "The dates in “{name}” could start with the year. They were read with the year last, "
    "so “{text}” is {date}. If that is wrong, write the years with four digits.",
)
SERIAL_DATES = Wording(
    "column.serial_dates",
    "Spreadsheets store dates as numbers. The numbers in “{name}” were read as such dates, so “{text}” "
    "is {date}.",
)
CENTURY = Wording(
    "column.century",
    "The years in “{name}” have two digits. They were read as years from {first} to {last}. If that is "
    "wrong, write them with four digits.",
)
QUARTERS = Wording(
    "column.quarters",
    "“{name}” holds quarters of a year. Each was read as the date on which the quarter starts, so "
    "“{text}” is {date}.",
)
PAST_MIDNIGHT = Wording(
    "column.past_midnight",
    "“{name}” has times before and after midnight. The app added 24 hours to the times after midnight, "
    "so {text} is {value}.",
)
FRACTIONS = Wording(
    "column.fractions",
    "In “{name}”, numbers without a % sign were multiplied by 100 to make percentages, so “{text}” is "
    "{value}%.",
)
DECIMALS_RESTORED = Wording(
    "column.decimals_restored",
    "A spreadsheet seems to have turned some numbers in “{name}” into dates. "
    "They were turned back, so “{text}” is {value}.",
)
DECIMALS_LOST = Wording(
    "column.decimals_lost",
    "A spreadsheet seems to have turned some numbers in “{name}” into dates, such as “{text}”. "
    "Type those numbers again.",
)
SERIALS_AMONG_DECIMALS = Wording(
    "column.serials_among_decimals",
    "In “{name}”, {text} may be a number that a spreadsheet turned into a date. Type it again if it is.",
)
SWAPPED_BACK = Wording(
    "column.swapped_back",
    "A spreadsheet seems to have swapped the day and the month of some dates in “{name}”. "
    "They were swapped back, so “{text}” is {date}.",
)
MAYBE_SWAPPED = Wording(
    "column.maybe_swapped",
    "A spreadsheet may have swapped the day and the month of the dates in “{name}”. "
    "Check whether “{text}” should be {date}.",
)
ROW_NUMBERS = Wording(
    "column.row_numbers",
    "“{name}” goes up by one in each row. If it is only a row number, do not use it as a feature.",
)
CODED_GROUPS = Wording(
    "column.coded_groups",
    "The numbers in “{name}” may be codes for groups, but the model treats them as amounts. If they are "
    "groups, change the column’s kind to labels.",
)
FREQUENCIES = Wording(
    "column.frequencies",
    "“{name}” may be a frequency: the number of times that each row was observed. The model counts each "
    "row only once, so give each observation its own row.",
)
BROKEN_FORMULA = Wording(
    "column.broken_formula",
    "The formula of “{name}” no longer works with the columns that it uses, so it gives no values.",
)

# The ids of the findings are in order, from the one that can change an answer most.
EFFECT = tuple(
    wording.id
    for wording in (
        *(TRANSPOSED, YEARS_ACROSS, COMMENT_AS_NAMES, NUMBERS_AS_NAMES, DOUBTFUL_ROW),
        *(BROKEN_FORMULA, FREQUENCIES, GUESSED_POINT, GUESSED_COMMA, MISSING_CODE, DECIMALS_LOST),
        *(SERIALS_AMONG_DECIMALS, CODED_GROUPS, ROW_NUMBERS),
        *(MAYBE_SWAPPED, SWAPPED_BACK, DECIMALS_RESTORED, FRACTIONS),
        *(GUESSED_DAY_FIRST, GUESSED_MONTH_FIRST, YEAR_LAST),
        *(SWALLOWED, LONG_LINES, CUT_LINES, SHORT_LINES, SECOND_TABLE, ONE_SHEET),
        *(FULL_MARKS, SUMMARY, TOTALS, MORE_LINES, NAMELESS),
        *(NONE_AS_MISSING, STRAY_NUMBERS, STRAY_DATES),
        *(BARE_NUMBERS, MULTIPLES, CONVERTED, ONE_UNIT, CENTURY, SERIAL_DATES),
        *(MERGED, KEPT_APART, TYPO, NA_LABEL, NA_MISSING, PAST_MIDNIGHT, TIMES, QUARTERS, INCHES, FLAGS),
        *(RENAMED, ROW_NAMES, ENCODING, UNDER_HEADER, ABOVE, HEADER_AGAIN, FOOTNOTE, UNIT),
    )
)


def and_more(named: list[Message], count: int, more: Wording = MORE) -> tuple[Message, ...]:
    """Ends a list that names only the first of `count` things with how many more there are."""
    return (*named, more(count=count - len(named))) if count > len(named) else tuple(named)


def kind_name(kind: Kind) -> str:
    names = {
        "number": trc("kind of column", "Numbers"),
        "date": trc("kind of column", "Dates"),
        "category": trc("kind of column", "Labels"),
    }
    return names[kind]


def role_name(role: Role) -> str:
    names = {
        "feature": tr("Feature"),
        "empty": trc("role of column", "Empty"),
        "constant": tr("One value"),
        "id": tr("Row ID"),
        "code": trc("role of column", "Codes"),
        "free_text": tr("Free text"),
        "many_labels": tr("Many labels"),
        "mostly_empty": tr("Mostly empty"),
    }
    return names[role]
