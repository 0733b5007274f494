"""Removes rows from a column, and keeps its strays and levels in step."""

from dataclasses import replace
from itertools import compress

import numpy as np

from core.table import Column, Indices


def without_rows(column: Column, rows: Indices) -> Column:
    """Returns the column without these rows, which must be sorted and different."""
    strays, written = (
        {new: texts[old] for old, new in moved_up(list(texts), rows).items()}
        for texts in (column.strays, column.written)
    )
    return with_used_levels(
        replace(column, values=np.delete(column.values, rows), strays=strays, written=written)
    )


def moved_up(rows: list[int], deleted: Indices) -> dict[int, int]:
    """Returns where each of the rows that remain ends up."""
    kept = np.array(rows, np.intp)
    kept = kept[~np.isin(kept, deleted)]
    return dict(zip(kept.tolist(), (kept - np.searchsorted(deleted, kept)).tolist(), strict=True))


def level_counts(column: Column) -> Indices:
    return np.bincount(column.known().astype(np.intp), minlength=len(column.levels))


def with_used_levels(column: Column) -> Column:
    if column.kind != "category" or (used := level_counts(column) > 0).all():
        return column
    return recoded(column, np.cumsum(used) - 1, tuple(compress(column.levels, used.tolist())))


def recoded(column: Column, places: Indices, levels: tuple[str, ...]) -> Column:
    """`places` gives each old level's place among the new ones."""
    return replace(column, values=column.by_level(places), levels=levels)
