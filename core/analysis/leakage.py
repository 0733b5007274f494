"""Leakage is a column that gives the answer away, by itself or together with others."""

import math

import numpy as np

from core.model.rows import Rows
from core.table import Column, Floats
from core.training.problem import Problem

SAMPLE_ROWS = 2_000
# A column gives the answer away when it alone leaves this share of the variance, or of the rows wrong.
LEFT_OVER = 0.01
# With less than this left, it is a formula, however well the other features do.
EXACT = 1e-5
# In fewer rows, an ordinary feature often splits the classes by luck.
MIN_ROWS, MIN_OF_A_CLASS = 30, 8
# A formula must hold in this many more rows than it has coefficients to fit.
MIN_DF_RESID = 5


def gives_the_answer(problem: Problem, column: Column) -> bool:
    return left_over(problem, column) <= LEFT_OVER


def left_over(problem: Problem, column: Column) -> float:
    """Returns the share of the target's variance, or of its classes, that this column alone gets wrong."""
    rows = problem.train.sample(10 * SAMPLE_ROWS)
    values, y = column.values[rows.table_rows()], rows.y()
    if is_label := column.kind == "category":
        values = np.nan_to_num(values, nan=len(column.levels))
    known = ~np.isnan(values)
    if known.mean() < 0.8 or (is_label and len(np.unique(values)) > len(y) / 5):
        return 1.0
    values, y = values[known], y[known]
    if not problem.target.classes:
        return _unexplained(values, problem.target.decode(y), is_label)
    counts = np.bincount(y.astype(np.intp), minlength=len(problem.target.classes))
    if len(y) < MIN_ROWS or counts.min() < MIN_OF_A_CLASS:
        return 1.0
    if is_label:
        pairs = (values * len(counts) + y).astype(np.intp)
        cells = np.bincount(pairs, minlength=(len(column.levels) + 1) * len(counts))
        wrong = len(y) - cells.reshape(-1, len(counts)).max(axis=1).sum()
    else:  # in the column's order, with ties scrambled, each class should be one stretch
        in_order = y[np.lexsort((np.sin(np.arange(len(y)) ** 2.0), values))].astype(np.intp)
        middles = np.bincount(in_order, np.arange(len(y))) / np.bincount(in_order)
        wrong = np.count_nonzero(in_order != in_order[np.argsort(middles[in_order])]) / 2
    return float(wrong / min(len(y), 5 * counts.min()))


def _unexplained(values: Floats, y: Floats, is_label: bool) -> float:
    if is_label:
        codes, y = values.astype(np.intp), y - y.mean()
        return float(1 - np.nansum(np.bincount(codes, y) ** 2 / np.bincount(codes)) / (y @ y))
    if len(y) > MIN_DF_RESID + 2:  # a stray total would make any column seem to follow the target
        furthest = np.abs(y - np.median(y)).argmax()
        values, y = np.delete(values, furthest), np.delete(y, furthest)
    shares = np.nan_to_num(1 - np.corrcoef([values, np.log(values), y, np.log(y)])[:2, 2:] ** 2, nan=1)
    # Many honest laws are close in logs, so there only a formula counts. A rounded log is a formula too.
    limits = np.array([[1, 100 * EXACT], [100 * EXACT, EXACT]])
    return float(shares[shares <= limits].min())


def formula_columns(rows: Rows, problem: Problem) -> list[str]:
    """Returns the features of these rows that the target is a sum or a product of, allowing for rounding."""
    rows, target = rows.sample(SAMPLE_ROWS), problem.target
    features, inputs = rows.recipe.features, rows.inputs()
    plain = rows.recipe.keeping(j for j, term in enumerate(rows.recipe.terms) if len(term.parts) == 1)
    terms, owners = plain.expand(inputs), [term.factors[0] for term in plain.terms]
    y = problem.train.all_y[rows.table_rows()]
    if target.classes:  # a class may have been recoded as 0 and 1
        found = {i for k in range(len(target.classes)) for i in _exact_fit(terms, owners, 1.0 * (y == k), 0)}
        return [features[i].name for i in sorted(found)]
    y = target.decode(y)
    step = next((10.0**-places for places in range(7) if np.allclose(y, y.round(places), 1e-12, 0)), 0)
    found = _exact_fit(terms, owners, y, step)
    if not found and y.min() > 0:
        positive = [
            i for i, feature in enumerate(features) if feature.kind == "number" and inputs[i].min() > 0
        ]
        with_logs = np.vstack([terms, *(np.log(inputs[i]) for i in positive)])
        found = _exact_fit(with_logs, owners + positive, np.log(y), step * math.sqrt(np.mean(y**-2.0)))
    return [features[i].name for i in sorted(found)]


def _exact_fit(terms: Floats, owners: list[int], y: Floats, step: float) -> set[int]:
    """Returns the owners of the terms that give y exactly, or to within rounding to multiples of `step`."""
    df_resid, deviations = len(y) - len(terms) - 1, terms.std(axis=1, keepdims=True)
    if df_resid < MIN_DF_RESID or not len(terms) or not y.std():
        return set()
    X, y = (terms - terms.mean(axis=1, keepdims=True)) / np.where(deviations > 0, deviations, 1), y - y.mean()
    weights = np.linalg.solve(X @ X.T + 1e-10 * len(y) * np.eye(len(X)), X @ y)
    variance = float(np.square(y - weights @ X).sum()) / df_resid
    # Rounding to a step has the variance step² / 12, and each part of a sum may have been rounded too.
    if variance > max(EXACT / 10 * y.var(), min(step**2 / 2, LEFT_OVER / 10 * y.var())):
        return set()
    is_needed = weights**2 > 1e-4 * y.var()
    return {owner for owner, needed in zip(owners, is_needed, strict=True) if needed}
