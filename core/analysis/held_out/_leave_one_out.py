"""One fit of least squares or ridge gives all its leave-one-out residuals.

A row's absence takes one term from each sum of products, and the Sherman–Morrison formula follows that. It
also changes each term's standard deviation a little, and so what the penalty weighs: a few rounds settle it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.analysis.influence import influence_on
from core.model.factor import Factor, factorise
from core.model.features import baseline_place, median_of, picked
from core.model.model import row_scores
from core.model.rows import Rows, slices_of
from core.model.settings import Scaling
from core.progress import checkpoint
from core.table import Column, Floats, Indices
from core.training.problem import Problem

# The rounds shrink the error by the largest share of a term's variance that the row holds.
LARGEST_SHARE = 0.6
SETTLED, MAX_ROUNDS = 1e-9, 50
CELLS_AT_ONCE = 500_000
# Nearer a leverage of 1 than this, the formula has lost too many digits.
NEARLY_ALONE = 1e-7


def applies(problem: Problem) -> bool:
    """It does not apply where a row's absence would change what the other rows' terms are."""
    spec = problem.spec
    if not problem.is_least_squares or spec.l1 or spec.curves or (spec.l2 and spec.scaling == "minmax"):
        return False
    features = problem.recipe.features
    # Without a penalty or a product, the term that marks the blanks undoes any change of their fill.
    has_fills = any(feature.fill is not None for feature in features)
    fills_matter = has_fills and problem.recipe.has_products and not spec.l2
    return not (fills_matter or any(feature.pooled for feature in features))


def residuals(problem: Problem, penalties: Sequence[float]) -> Floats:
    """Returns the leave-one-out residuals for each ridge penalty, with NaN for a row that needs a fit.

    The penalties are all above 0, and so is the problem's; or the one penalty is the problem's 0.
    """
    train = problem.train
    if not problem.spec.l2:
        found = influence_on(problem, train)
        rest = np.where(found.leverage > 1 - NEARLY_ALONE, np.nan, 1 - found.leverage)
        errors = (train.y() - row_scores(problem.best_model, train)) / rest
    else:
        errors = np.empty((len(penalties), len(train)))
        for filled, which in _by_fills(train):
            factor = problem.factor if filled.recipe == train.recipe else factorise(filled)
            errors[:, which] = _ridge_errors(filled.subset(which), factor, problem.spec.scaling, penalties)
    errors[:, _sets_the_terms(problem)] = np.nan
    return errors


def _sets_the_terms(problem: Problem) -> np.ndarray:
    """Marks each row that is its label's only one, or decides a baseline or a date's origin."""
    sets = np.zeros(len(problem.train), bool)
    for feature, values in problem.train.by_feature():
        if feature.levels:
            sets |= np.bincount(codes := values.astype(np.intp))[codes] == 1
            sets |= _moves_the_baseline(problem, problem.table.column(feature.name))
        elif feature.kind == "date" and problem.recipe.has_products:
            is_origin = values == feature.origin
            sets |= is_origin & (np.count_nonzero(is_origin) == 1)
    return sets


def _moves_the_baseline(problem: Problem, column: Column) -> np.ndarray:
    labels, spec = picked(column.values, problem.train.index), problem.spec
    counts = np.bincount(labels[~np.isnan(labels)].astype(np.intp), minlength=1)
    if not counts.any():
        return np.zeros(len(labels), bool)
    baseline, fewer = baseline_place(column, counts, spec), counts - np.eye(len(counts), dtype=np.intp)
    deciding = [k for k in np.flatnonzero(counts > 1) if baseline_place(column, fewer[k], spec) != baseline]
    return np.isin(labels, deciding)


def _by_fills(train: Rows) -> Iterator[tuple[Rows, Indices]]:
    """Yields the rows as they are filled when one is left out, with the places of the rows that this is for.

    A median moves to one of at most three values, so there are few such groups.
    """
    features = train.recipe.features
    gappy = [i for i, feature in enumerate(features) if feature.fill is not None]
    if not gappy:
        yield train, np.arange(len(train))
        return
    medians = np.column_stack([_medians_without(picked(train.all_inputs[i], train.index)) for i in gappy])
    fills, groups = np.unique(medians, axis=0, return_inverse=True)
    for group, values in enumerate(fills.tolist()):
        changed = list(features)
        for i, median in zip(gappy, values, strict=True):
            changed[i] = replace(features[i], fill=median)
        recipe = replace(train.recipe, features=tuple(changed))
        yield replace(train, recipe=recipe), np.flatnonzero(groups.ravel() == group)


def _medians_without(values: Floats) -> Floats:
    known = np.sort(values[~np.isnan(values)])
    if len(known) < 2:
        return np.full(len(values), median_of(values))
    middles, rank = ((len(known) - 2) // 2, (len(known) - 1) // 2), np.searchsorted(known, values)
    low, high = (known[middle + (middle >= rank)] for middle in middles)
    return np.where(np.isnan(values), median_of(values), (low + high) / 2)


def _ridge_errors(some: Rows, factor: Factor, scaling: Scaling, penalties: Sequence[float]) -> Floats:
    """Works along the principal axes of the centred terms, where the sums of products are diagonal."""
    rows, is_scaled = factor.count, scaling == "standard"
    scale = factor.deviations[:-1] if is_scaled else np.ones(len(some.recipe.terms))
    left, spreads, axes = np.linalg.svd(factor.triangle[:, :-1] / scale * rows**0.5, full_matrices=False)
    moments = factor.triangle[:, -1] * rows**0.5 @ left * spreads
    # Without it, a row is this much further from the mean, and the others' squares are over fewer rows.
    stretch = rows / (rows - 1)
    errors, at_once = np.full((len(penalties), len(some)), np.nan), max(16, CELLS_AT_ONCE // len(scale))
    for part in slices_of(len(some), at_once):
        terms = some.recipe.expand(some.inputs(part), factor.means[:-1]).T / scale
        x, y, shares = terms @ axes.T, some.y(part) - factor.means[-1], is_scaled * terms**2 / (rows - 1)
        for k, l2 in enumerate(penalties):
            weight = l2 * stretch if is_scaled else l2
            diagonal = spreads**2 + weight
            rest = 1 - stretch * (x**2 @ (1 / diagonal))
            at = np.flatnonzero((shares.max(axis=1) < LARGEST_SHARE) & (rest > NEARLY_ALONE))
            sums = np.tile(moments, (len(at), 1))
            for _ in range(MAX_ROUNDS):
                checkpoint()
                found = stretch * (y[at] - (x[at] * sums) @ (1 / diagonal)) / rest[at]
                slopes = (sums - x[at] * found[:, None]) / diagonal
                moves = ~(np.abs(found - errors[k, part.start + at]) <= SETTLED * factor.deviations[-1])
                errors[k, part.start + at] = found
                if not len(at := at[moves]):
                    break
                sums = moments + weight * (shares[at] * (slopes[moves] @ axes)) @ axes.T
    return errors
