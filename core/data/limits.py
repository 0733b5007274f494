"""Sets how large a table may be, and refuses larger ones."""

from core.errors import UserError
from core.words import tr

MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 100_000_000
MAX_BYTES = 1_000_000_000
# A sheet is held whole while it is read, at several times the memory of a text file.
MAX_SHEET_CELLS = 20_000_000


def check_shape(name: str, rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS:
        raise _too_large(tr("{file} has too many columns. The limit is {most}.", file=name, most=MAX_COLUMNS))
    if rows > MAX_ROWS:
        raise _too_large(tr("{file} has too many rows. The limit is {most}.", file=name, most=MAX_ROWS))
    if rows * columns > max_cells:
        raise _too_large(tr("{file} has too many cells. The limit is {most}.", file=name, most=max_cells))


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        sizes = {"file": name, "size": round(size / 1e9, 1), "most": MAX_BYTES / 1e9}
        raise _too_large(tr("{file} holds {size} GB of data, and the limit is {most} GB.", **sizes))


def _too_large(headline: str) -> UserError:
    return UserError(headline, tr("Keep only the rows and columns that you need."))


def not_a_workbook(name: str) -> UserError:
    return UserError(
        tr("{file} is damaged, or is not an xlsx, xls or ods workbook.", file=name),
        tr("Save the table again as xlsx or CSV."),
    )
