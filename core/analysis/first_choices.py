"""Good first choices for a table: its target, and the feature that a tab opens with."""

import numpy as np

from core.engine.design.defaults import default_mode, default_target
from core.engine.design.target import class_labels
from core.engine.settings import Mode, Spec
from core.table import Column, Table


def can_be_target(column: Column, mode: Mode) -> bool:
    if column.kind == "category":
        return mode == "logistic" and 2 <= len(column.levels) <= 50
    return column.kind == "number"


def first_spec(table: Table, mode: Mode, target: str | None = None) -> Spec:
    """What a tab starts with: a target that suits it, and the one feature that predicts it best."""
    column = table.column(target) if target else _suitable_target(table, mode)
    above = None
    if mode == "logistic" and column.kind == "number" and not 2 <= len(class_labels(column)) <= 5:
        above = middle_value(column)
    others = [c for c in table.columns if c is not column]
    others = [c for c in others if not c.unfit] or others
    # A number gives a line to watch, so a category is chosen only when there is nothing else.
    candidates = [c for c in others if c.kind != "category"] or others
    best = sorted(candidates, key=lambda c: -_association(c, column))[:1]
    return Spec(target=column.name, features=tuple(c.name for c in best), mode=mode, above=above)


def _suitable_target(table: Table, mode: Mode) -> Column:
    usual = default_target(table)
    possible = [c for c in (usual, *reversed(table.columns)) if can_be_target(c, mode)]
    possible = [c for c in possible if c is usual or not c.unfit] or possible
    return next((c for c in possible if default_mode(c) == mode), possible[0] if possible else usual)


def middle_value(column: Column) -> float:
    """A round number with rows on both sides of it, near the median."""
    values = column.values[:: len(column.values) // 100_000 + 1]
    values = values[~np.isnan(values)]
    if not len(values):
        return 0.0
    median = float(np.median(values))
    for digits in range(2, 16):
        rounded = float(f"{median:.{digits}g}")
        if 0.35 <= np.mean(values > rounded) <= 0.65:
            return rounded
    return median if median < values.max() else float(values.min() + median) / 2


def _association(feature: Column, target: Column) -> float:
    """The share of one column's spread that the other explains, discounted for rows that would be lost."""
    every = slice(None, None, len(target.values) // 20_000 + 1)
    x, y = feature.values[every], target.values[every]
    both = ~(np.isnan(x) | np.isnan(y))
    if np.count_nonzero(both) < 2:
        return -1.0
    x, y = x[both], y[both]
    if feature.kind == "category":
        x, y = y, x
    with np.errstate(all="ignore"):
        x = x - x.mean()
        if "category" in (feature.kind, target.kind):
            groups = y.astype(np.intp)
            explained = np.nansum(np.bincount(groups, x) ** 2 / np.bincount(groups))
        else:
            y = y - y.mean()
            explained = (x @ y) ** 2 / (y @ y)
        return float(np.nan_to_num(explained / (x @ x) * both.mean(), nan=-1))
