"""The textbook's tests need independent rows. A time series is not that, nor are one subject's rows."""

import math
from typing import Literal, NamedTuple

import numpy as np

from core.analysis.distributions import f_tail
from core.data.assess import runs_like_row_numbers
from core.data.name_hints import SUBJECTS, TIMES
from core.model.model import by_row, row_scores
from core.table import Column, Floats, Indices
from core.training.problem import Problem, once_per_problem

# Only so many rows are looked at. They are the first, because neighbours matter.
MIN_ROWS, MAX_ROWS = 15, 20_000
# The correlation of neighbours' residuals, or of those within a group, matters from this size…
MIN_CORRELATION = 0.3
# …and must be beyond chance: by this many standard errors, or at this level.
MIN_Z, MAX_P = 2.3, 0.001
# With no column of times, the residuals must wander like a random walk. Their correlation r is then above
# this, or rows × (1 − r) is below this, which is near the 1% point of Phillips and Ouliaris's test (1990).
WANDERING, UNIT_ROOT = 0.85, 35
# Neighbours' targets, and their predictions, must then have this correlation too.
SMOOTH = 0.55
# A column needs this many groups if its name says that they are subjects, and this many if not.
MIN_SUBJECTS, MIN_GROUPS = 5, 10


class Dependence(NamedTuple):
    kind: Literal["time_series", "grouped_rows"]
    # This holds the times or the groups. It is None if only the order of the rows shows the time.
    column: str | None


@once_per_problem
@np.errstate(all="ignore")
def dependence(problem: Problem) -> Dependence | None:
    """Returns the reason why the best fit's residuals are alike in some rows, if they are."""
    if len(problem.train) < MIN_ROWS or problem.design.perfect or problem.optimum.separated:
        return None
    train, spec = problem.train.subset(np.arange(min(len(problem.train), MAX_ROWS))), problem.spec
    rows, y = train.table_rows(), train.y()
    scores = by_row(row_scores(problem.best_model, train))
    errors = problem.loss.derivative(scores, y).reshape(len(y), -1)[:, 0]
    # One wild row, or two side by side, must not decide.
    errors = np.clip(errors, *np.quantile(errors, [0.02, 0.98]))
    errors -= errors.mean()
    columns = [column for column in problem.table.columns if column.name != problem.target.name]
    for column in (c for c in columns if c.name == spec.group or may_be_subjects(c, rows)):
        if are_alike_in_groups(errors, column.values[rows]):
            return Dependence("grouped_rows", column.name)
    times = [column for column in columns if column.name == spec.order or _may_be_times(column, rows)]
    for column in times:
        if _is_clear(_autocorrelation(errors[np.argsort(column.values[rows], kind="stable")]), len(y)):
            return Dependence("time_series", column.name)
    r, fitted = _autocorrelation(errors), scores.reshape(len(y), -1)[:, 0]
    is_smooth = all(_autocorrelation(values - values.mean()) > SMOOTH for values in (y, fitted))
    if times or not (is_smooth and _is_clear(r, len(y))) or (r < WANDERING and len(y) * (1 - r) > UNIT_ROOT):
        return None
    counters = [c for c in columns if c.name not in (spec.features or ()) and runs_like_row_numbers(c, True)]
    if any(_is_sorted(column, rows) for column in problem.table.columns if column not in counters):
        return None
    return Dependence("time_series", counters[0].name if counters else None)


def _autocorrelation(errors: Floats) -> float:
    return float(errors[1:] @ errors[:-1] / (errors @ errors))


def _is_clear(correlation: float, rows: int) -> bool:
    return correlation > MIN_CORRELATION and (correlation + 1 / rows) * math.sqrt(rows) > MIN_Z


def _may_be_times(column: Column, rows: Indices) -> bool:
    """Says whether the column is named or written like a time. Only a date may repeat much."""
    if column.kind == "category" or not (column.kind == "date" or column.name in TIMES):
        return False
    values = column.values[rows]
    if column.kind == "date":
        return len(np.unique(values)) > len(rows) / 4
    # A number such as a reaction time is a measurement, unless it is evenly spaced or the rows follow it.
    steps = np.diff(np.sort(values))
    is_regular = np.mean(np.isclose(steps, np.median(steps), 0.1, 0)) > 0.4
    return bool(np.mean(steps > 0) > 0.9 and (is_regular or _is_sorted(column, rows)))


def _is_sorted(column: Column, rows: Indices) -> bool:
    """Says whether the rows rise or fall with this column, or come in a few long runs of its labels."""
    values = column.values[rows]
    steps = np.diff(values[~np.isnan(values)])
    changes = np.count_nonzero(steps)
    if column.kind == "category":
        return bool(0 < changes < min(len(np.unique(values)), len(rows) / 3))
    return bool(changes and ((steps >= 0).all() or (steps <= 0).all()))


def may_be_subjects(column: Column, rows: Indices) -> bool:
    """Says whether the column is named for subjects that recur, or has many labels with as many rows each."""
    is_named = column.role == "id" or column.name in SUBJECTS
    if column.kind == "date" or column.name in TIMES or not (is_named or column.kind == "category"):
        return False
    values = column.values[rows]
    sizes = np.unique(values[~np.isnan(values)], return_counts=True)[1]
    if len(sizes) < (MIN_SUBJECTS if is_named else MIN_GROUPS) or sizes.sum() < 1.5 * len(sizes):
        return False
    if column.kind == "number" and column.role != "id":  # family_size and tree_height are amounts
        return column.name.isalpha() and sizes.std() < 0.6 * sizes.mean() and not (values % 1 > 0).any()
    return bool(is_named or sizes.std() < 0.35 * sizes.mean())


def are_alike_in_groups(values: Floats, groups: Floats) -> bool:
    """Says whether the values' intraclass correlation is large and beyond chance, by analysis of variance."""
    _, which, sizes = np.unique(groups, return_inverse=True, return_counts=True, equal_nan=False)
    df_between, df_within = len(sizes) - 1, len(values) - len(sizes)
    between = float(np.sum(np.bincount(which, values - values.mean()) ** 2 / sizes))
    within = float(values.var()) * len(values) - between
    if not (df_between and df_within and between):
        return False
    f = between / df_between / max(within / df_within, 1e-12 * between)
    return (f - 1) / (f - 1 + sizes.mean()) > MIN_CORRELATION / 2 and f_tail(f, df_between, df_within) < MAX_P
