"""Samples, counts and removes a column's rows, and keeps its strays and levels in step."""

from dataclasses import replace
from itertools import compress

import numpy as np

from core.table import Column, Floats, Indices

_SAMPLE_SIZE = 2000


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


def sampled(column: Column) -> Floats:
    """Returns evenly spread values, enough to judge a long column by."""
    values = column.values[:: 1 + len(column.values) // _SAMPLE_SIZE]
    return values[~np.isnan(values)]


def level_counts(column: Column) -> Indices:
    return np.bincount(column.known().astype(np.intp), minlength=len(column.levels))


def with_used_levels(column: Column) -> Column:
    if column.kind != "category" or (used := level_counts(column) > 0).all():
        return column
    return recoded(column, np.cumsum(used) - 1, tuple(compress(column.levels, used.tolist())))


def recoded(column: Column, places: Indices, levels: tuple[str, ...]) -> Column:
    """Gives the column new levels. `places` has the place of each old level among them."""
    return replace(column, values=column.by_level(places), levels=levels)
