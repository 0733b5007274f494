"""How large a table may be."""

from core.errors import UserError

MOST_ROWS = 10_000_000
MOST_COLUMNS = 5_000
MOST_CELLS = 100_000_000
MOST_BYTES = 1_000_000_000
# A sheet is held whole while it is read, at several times the memory of a text file.
MOST_SHEET_CELLS = 20_000_000


def check_shape(name: str, rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    for count, most, noun in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > most:
            raise UserError(
                f"{name} has {count:,} {noun}, and the limit is {most:,}.",
                "Keep only the rows and columns that you need.",
            )


def check_bytes(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(
            f"{name} holds {size / 1e9:.1f} GB of data, and the limit is {MOST_BYTES / 1e9:g} GB.",
            "Keep only the rows and columns that you need.",
        )


def not_a_workbook(name: str) -> UserError:
    return UserError(
        f"{name} is damaged, or is not an xlsx, xls or ods workbook.",
        "Save the table again as xlsx or CSV.",
    )
