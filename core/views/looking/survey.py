"""A table as the exploring plots see it: the rows in use, and each column as an amount or as groups."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core import formatting
from core.model.rows import sample_places
from core.model.target import Target
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Table
from core.views.shown_rows import MAX_POINTS, sample_note

# A number with no more values than this, each of them common, is shown as groups.
FEW_VALUES, ROWS_FOR_EACH = 10, 5
MAX_GROUPS, MAX_SPLITS = 30, 6
ROWS_TO_JUDGE_BY = 20_000


@dataclass(frozen=True, eq=False)
class Groups:
    names: tuple[str, ...]
    # For each row in use. NaN where it is blank, or has a label too rare to show.
    of_row: Floats
    left_out: int = 0


@dataclass(frozen=True, eq=False)
class Survey:
    table: Table
    target_name: str
    # Given where the target is classes, which it may have made of a number.
    classes: Target | None = None
    _groups: dict[str, Groups | None] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Indices:
        return np.delete(np.arange(self.table.rows), list(self.table.excluded))

    def sample(self, most: int = MAX_POINTS) -> Indices:
        """Places in `rows`."""
        return sample_places(len(self.rows), most)

    def note(self, shown: int) -> str:
        return sample_note(shown, len(self.rows))

    @cached_property
    def target(self) -> Column:
        column, classes = self.table.column(self.target_name), self.classes
        return (
            Column(column.name, "category", classes.encode(column), classes.shown_classes)
            if classes
            else column
        )

    def column(self, name: str) -> Column:
        return self.target if name == self.target.name else self.table.column(name)

    def values(self, name: str) -> Floats:
        checkpoint()
        values = self.column(name).values
        return values[self.rows] if self.table.excluded else values

    def groups(self, name: str) -> Groups | None:
        """None for an amount."""
        if name not in self._groups:
            self._groups[name] = self._grouped(self.column(name), self.values(name))
        return self._groups[name]

    def _grouped(self, column: Column, values: Floats) -> Groups | None:
        known = ~np.isnan(values)
        if not column.levels and (column is self.target or not has_few_values(column)):
            return None
        distinct, counts = np.unique(values[known], return_counts=True)
        kept = np.sort(distinct[np.argsort(-counts, kind="stable")[:MAX_GROUPS]])
        names = (
            column.levels[int(v)] if column.levels else formatting.regional(formatting.exact(v)) for v in kept
        )
        of_row = np.where(np.isin(values, kept), np.searchsorted(kept, values), np.nan)
        return Groups(tuple(names), of_row, len(distinct) - len(kept)) if len(kept) else None


def has_few_values(column: Column, most: int = FEW_VALUES) -> bool:
    """Judged on the first rows, so that it is quick for every column of a large table."""
    if column.kind != "number":
        return 1 < len(column.levels) <= most
    first, start = column.values[:1000], column.values[: most + 1].tolist()
    if len(set(start)) > most and not math.isnan(sum(start)):
        return False
    first = first[~np.isnan(first)]
    return 1 < len(np.unique(first)) <= min(most, len(first) // ROWS_FOR_EACH)
