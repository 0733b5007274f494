"""Good first choices for a table, and changes that would help a poor model."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from core.engine.defaults import default_mode, default_target
from core.engine.problem import Problem, prepare
from core.engine.settings import Mode, Spec
from core.engine.target import class_labels
from core.errors import UserError
from core.formatting import number
from core.table import Column, Table

TRIAL_ROWS = 2_000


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


def explained_share(problem: Problem) -> float:
    """How much of the cost of always guessing the average the best fit removes: R², or McFadden's."""
    theta = problem.optimum.theta.reshape(problem.objective.shape)
    loss = problem.optimum.cost - float((problem.objective.penalty * theta**2).sum()) / 2
    if problem.is_linear:
        guessing = problem.factor.deviations[-1] ** 2 / 2
    else:
        shares = problem.class_counts / len(problem.train)
        guessing = -shares @ np.log(shares)
    return 1.0 if problem.perfect or not guessing else float(1 - loss / guessing)


def is_poor(problem: Problem) -> bool:
    return explained_share(problem) < (0.3 if problem.is_linear else 0.05)


def narrowness_once_scaled(problem: Problem) -> float:
    """Roughly how much more the bowl would curve across than along. Scaling cannot undo correlation."""
    spreads = problem.factor.deviations[:-1] / problem.scaler.scale
    inflation = np.square(np.linalg.norm(problem.objective.inverse_root[1:], axis=1) * spreads)
    return float(max(inflation.max() * np.sqrt(len(inflation)), problem.spec.l2 / len(problem.train)))


_remedies: WeakKeyDictionary[Problem, tuple[str, Spec] | None] = WeakKeyDictionary()


def remedy_for_poor_fit(problem: Problem) -> tuple[str, Spec] | None:
    """The first change that really lifts the fit when it is tried on some of the rows, if any does."""
    if problem not in _remedies:
        _remedies[problem] = _try_remedies(problem)
    return _remedies[problem]


def _try_remedies(problem: Problem) -> tuple[str, Spec] | None:
    spec, table = problem.spec, problem.table
    everything = tuple(c.name for c in table.columns if c.name != spec.target and not c.unfit)
    candidates = []
    if spec.l2:
        candidates.append(("Remove the penalty", replace(spec, l2=0.0)))
    if len(spec.features or ()) <= 3:
        candidates += [
            (f"Try a curve of degree {number(d)}", replace(spec, degree=d)) for d in (2, 3) if d > spec.degree
        ]
    if set(everything) > set(spec.features or ()) and len(everything) <= 50:
        candidates.append(("Use all the features", replace(spec, features=everything)))
    train = problem.train.sample(TRIAL_ROWS)
    rows = train.table_rows(np.arange(len(train)))
    trial = Table(table.name, tuple(replace(c, values=c.values[rows], strays={}) for c in table.columns))
    for label, candidate in candidates:
        try:
            tried = prepare(trial, replace(candidate, test_size=0.0))
        except UserError:
            continue
        has_rows_to_spare = len(tried.train) >= 3 * tried.objective.size
        if (
            has_rows_to_spare
            and not is_poor(tried)
            and explained_share(tried) > explained_share(problem) + 0.1
        ):
            return label, candidate
    return None
