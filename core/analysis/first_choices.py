"""Chooses the target and the one feature that a tab opens with."""

import math

import numpy as np

from core.errors import UserError
from core.model.defaults import default_features, default_mode, default_target
from core.model.settings import Mode, Spec
from core.model.split import shuffled, split_rows
from core.model.target import MAX_CLASSES, class_labels
from core.table import Column, Indices, Table

_SAMPLE_SIZE = 20_000
# Chance alone may decide which feature a table opens with only this seldom.
_SIGNIFICANCE_LEVEL = 0.01


def can_be_target(column: Column, mode: Mode) -> bool:
    if column.kind == "category":
        return mode == "logistic" and 2 <= len(column.levels) <= MAX_CLASSES
    return column.kind == "number"


def first_spec(table: Table, mode: Mode, target: str | None = None, like: Spec | None = None) -> Spec:
    """Returns a target that suits the tab, and one feature. The rows that `like` holds out have no say."""
    column = table.column(target) if target else _suitable_target(table, mode)
    above = None
    if mode == "logistic" and column.kind == "number" and not 2 <= len(class_labels(column)) <= 5:
        above = middle_value(column)
    others = [table.column(name) for name in default_features(table, column.name)]
    others = others or [c for c in table.columns if c is not column]
    # A number gives a line to watch, so a label is chosen only when there is nothing else.
    candidates = sorted((c for c in others if c.kind != "category"), key=lambda c: c.kind == "date") or others
    if len(candidates) > 1:
        candidates = [_first_feature(candidates, column, _never_held_out(table, column, like or Spec()))]
    return Spec(target=column.name, features=tuple(c.name for c in candidates), mode=mode, above=above)


def _suitable_target(table: Table, mode: Mode) -> Column:
    usual = default_target(table)
    possible = [c for c in (usual, *reversed(table.columns)) if can_be_target(c, mode)]
    possible = [c for c in possible if c is usual or c.is_feature] or possible
    return next((c for c in possible if default_mode(c) == mode), possible[0] if possible else usual)


def middle_value(column: Column) -> float:
    """Returns a round number with rows on both sides of it, near the median."""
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


def _never_held_out(table: Table, target: Column, spec: Spec) -> Indices:
    """Returns rows that still train if up to half are held out later."""
    rows = np.flatnonzero(~np.isnan(target.values))
    if table.excluded:
        rows = np.setdiff1d(rows, list(table.excluded), assume_unique=True)
    if not (table.test_rows or spec.test_rows):
        held_out = math.ceil(max(0.5, spec.test_size) * len(rows))
        return rows[shuffled(len(rows), spec.seed)[held_out:][-_SAMPLE_SIZE:]]
    try:
        train = split_rows(table, spec, rows).train
    except UserError:
        return rows[:0]
    assert train is not None
    return train[:: len(train) // _SAMPLE_SIZE + 1]


def _first_feature(candidates: list[Column], target: Column, rows: Indices) -> Column:
    """Returns the feature that explains most if that is significant, and otherwise the first.

    Cross-validation holds out every row in turn, and would flatter a feature that had won by luck.
    """
    best, best_share = candidates[0], -math.inf
    for candidate in candidates:
        share, p_value = _association(candidate, target, rows)
        if p_value < _SIGNIFICANCE_LEVEL / len(candidates) and share > best_share:
            best, best_share = candidate, share
    return best


def _association(feature: Column, target: Column, rows: Indices) -> tuple[float, float]:
    """Returns the R² between the columns, discounted for the rows that would be lost, and its p-value."""
    x, y = feature.values[rows], target.values[rows]
    both = ~np.isnan(x)
    if (count := int(np.count_nonzero(both))) < 4:
        return 0.0, 1.0
    x, y, df = x[both], y[both], 1
    if feature.kind == "category":
        x, y = y, x
    with np.errstate(all="ignore"):
        x = x - x.mean()
        if "category" in (feature.kind, target.kind):
            sizes = np.bincount(groups := y.astype(np.intp))
            explained = np.nansum(np.bincount(groups, x) ** 2 / sizes)
            df = int(np.count_nonzero(sizes)) - 1
        else:
            y = y - y.mean()
            explained = (x @ y) ** 2 / (y @ y)
        share = min(float(np.nan_to_num(explained / (x @ x))), 1 - 1e-16)
    # Bartlett's statistic is nearly χ², and this is Wilson and Hilferty's normal form of that.
    statistic, df = -(count - 2 - df / 2) * math.log1p(-share), max(1, df)
    variance = 2 / (9 * df)
    z = (math.cbrt(statistic / df) - 1 + variance) / math.sqrt(variance)
    return share * count / len(rows), math.erfc(z / math.sqrt(2)) / 2
