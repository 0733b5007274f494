"""One pass over the rows can serve every fold, since the other folds' sums are the total less this one's.

Each fold's fit is one Newton step from the fit to all rows, on the cost of the other folds. For least squares
that cost is quadratic, so the step is exact. For another loss it is off by about a tenth of its own square,
so it is used only on large tables, where it is short. All of it is worked out on standardised terms.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from core.analysis.folds import Folds
from core.analysis.refit import Refits
from core.model.features import BLANK, Feature, baseline_place, picked
from core.model.model import by_row, standard_scaler
from core.progress import checkpoint
from core.solvers.newton import proximal_direction
from core.solvers.twin import has_only_ridge_and_lasso, make_twin
from core.table import Floats, Indices
from core.training.problem import Problem

# For a loss other than least squares, a table is large from this many rows, and this many for each parameter
# in each fold.
MANY_ROWS, ROWS_FOR_EACH_PARAMETER = 10_000, 20
MAX_FOLDS, MAX_SUMMED_CELLS = 100, 20_000_000
# Sums of products lose this factor in precision at most, which leaves seven digits.
MAX_CONDITION_NUMBER = 1e9
# A step is short if no one term moves any score further than this.
SHORT_STEP = 0.25
# The Hessian is worked out again when a typical score has moved this far.
STALE = 0.05


def applies(problem: Problem, folds: Folds) -> bool:
    spec, size = problem.spec, problem.parameter_count
    if folds.count > MAX_FOLDS or folds.count * size**2 > MAX_SUMMED_CELLS:
        return False
    if (spec.is_penalised and spec.scaling == "minmax") or not has_only_ridge_and_lasso(spec.lambdas):
        return False
    is_large = len(problem.train) >= max(MANY_ROWS, ROWS_FOR_EACH_PARAMETER * folds.count * size)
    has_optimum = problem.loss.link != "identity" and not problem.optimum.separated
    return problem.is_least_squares or (is_large and has_optimum and not folds.is_in_time_order)


def has_same_terms(problem: Problem, folds: Folds) -> np.ndarray:
    """Says for each fold whether the other rows would learn terms that give the same fit as the problem's."""
    spec, has_products, same = problem.spec, problem.recipe.has_products, np.ones(folds.count, bool)
    for feature in () if spec.curves else problem.recipe.features:
        # A term that marks the blanks undoes any change of their fill, unless it is penalised or multiplied.
        undoes_fill = feature.marks_blanks and not (spec.is_penalised or has_products)
        fill_matters = feature.fill is not None and not undoes_fill
        if fill_matters or feature.pooled or (feature.kind == "date" and has_products):
            return np.zeros(folds.count, bool)
        if feature.levels:
            same &= _has_same_levels(problem, folds, feature)
    return same


def _has_same_levels(problem: Problem, folds: Folds, feature: Feature) -> np.ndarray:
    """Says for each fold whether the other rows have all this feature's labels, and the same baseline."""
    spec, column = problem.spec, problem.table.column(feature.name)
    labels = picked(column.values, problem.train.index)
    if BLANK not in feature.levels and np.isnan(labels).any():  # such blanks follow the commonest label
        return np.zeros(folds.count, bool)
    # The last code stands for a blank, and the first row of `held` for the rows that are in no fold.
    width = len(feature.labels) + 1
    cells = (folds.of(problem.train) + 1) * width + np.nan_to_num(labels, nan=width - 1).astype(np.intp)
    held = np.bincount(cells, minlength=(folds.count + 1) * width).reshape(-1, width)
    trains = np.array([folds.trains(fold, np.arange(-1, folds.count)) for fold in range(folds.count)])
    counts, rest = held.sum(axis=0), trains @ held
    same = ((rest > 0) == (counts > 0)).all(axis=1)
    if spec.is_penalised and counts[:-1].any():
        baseline = baseline_place(column, counts[:-1], spec)
        same &= [own.any() and baseline_place(column, own, spec) == baseline for own in rest[:, :-1]]
    return same


def scores(fits: Refits, folds: Folds, left: np.ndarray) -> Iterator[tuple[Indices, Floats]]:
    """Yields places among the training rows and their held-out scores, and clears `left` for their folds."""
    problem = fits.problem
    if not len(wanted := np.flatnonzero(left & has_same_terms(problem, folds)).tolist()):
        return
    sums = _FoldSums(fits, folds)
    weights = {fold: found for fold in wanted if (found := sums.fit_without(fold)) is not None}
    left[list(weights)] = False

    def of_block(part: slice) -> list[tuple[Indices, Floats]]:
        pieces = (piece for piece in sums.by_fold(part) if piece[0] in weights)
        return [(places, _scores(weights[fold], X)) for fold, places, X in pieces]

    # The scores of a long series would fill the memory if all the blocks were worked out at once.
    if len(fits.series) > 1:
        yield from chain.from_iterable(map(of_block, problem.train.slices()))
    elif weights:
        yield from chain.from_iterable(problem.train.map_slices(of_block))


def _scores(weights: Floats, X: Floats) -> Floats:
    """Returns penalties × outputs × rows, from a single matrix product."""
    return (weights.reshape(-1, len(X)) @ X).reshape(*weights.shape[:2], -1)


class _FoldSums:
    def __init__(self, fits: Refits, folds: Folds) -> None:
        self._fits, self._problem = fits, (problem := fits.problem)
        self._scaler = standard_scaler(problem.factor)
        self._weights = self._scaler.rescale(fits.scaler.unscale(fits.weights))
        # Rows that are in no fold are counted as one more, which is never held out.
        self._fold_of_row = (folds.of(problem.train) % (folds.count + 1)).astype(np.uint8)
        self._folds, self._fold_count = folds, folds.count + 1
        grams, gradients, extremes = zip(*problem.train.map_slices(self._sums_of_block), strict=True)
        self._grams, self._gradients = np.sum(grams, axis=0), np.sum(gradients, axis=0)
        self._extremes = np.max(extremes, axis=0)

    def by_fold(self, part: slice) -> Iterator[tuple[int, Indices, Floats]]:
        """Yields each fold's places in this block of the training rows, with their columns of the design."""
        problem, fold_of_row = self._problem, self._fold_of_row[part]
        order = np.argsort(fold_of_row, kind="stable")
        X = self._scaler.apply(problem.recipe, [values.take(order) for values in problem.train.inputs(part)])
        ends = np.cumsum(np.bincount(fold_of_row, minlength=self._fold_count)).tolist()
        for fold, (start, end) in enumerate(pairwise([0, *ends])):
            if end > start:
                yield fold, part.start + order[start:end], X[:, start:end]

    def _sums_of_block(self, part: slice) -> tuple[Floats, Floats, Floats]:
        """Returns each fold's XᵀX and summed gradients, and the largest size of each column of X."""
        problem, weights, width = self._problem, self._weights, self._weights.shape[-1]
        grams = np.zeros((self._fold_count, width, width))
        gradients = np.zeros((self._fold_count, *weights.shape))
        extremes = np.zeros(width)
        for fold, places, X in self.by_fold(part):
            grams[fold], y = X @ X.T, problem.train.y(places)
            if problem.is_least_squares:  # the gradient is linear in θ, so one fit's errors serve for all
                gradients[fold] = X @ (weights[-1, 0] @ X - y) + (weights - weights[-1]) @ grams[fold]
            else:
                errors = problem.loss.derivative(by_row(_scores(weights, X)), y)
                by_output = errors.reshape(len(weights), len(y), -1).swapaxes(1, 2)
                gradients[fold] = np.tensordot(by_output, X.T, 1)
                extremes = np.maximum(extremes, np.maximum(X.max(axis=1), -X.min(axis=1)))
        return grams, gradients, extremes

    @cached_property
    def _hessians(self) -> list[Floats]:
        """These are of the mean loss of all the rows, which on a large table is close to that of any fold."""
        problem, hessians = self._problem, list[Floats]()
        twin, hessian_at = make_twin(problem.train, self._scaler, problem.loss, {}), None
        gram = self._grams.sum(axis=0) / len(problem.train)
        for weights in self._weights:
            if hessian_at is None or np.vdot((weights - hessian_at) @ gram, weights - hessian_at) > STALE**2:
                hessian_at, hessian = weights, twin.loss_hessian(weights.ravel())
            hessians.append(hessian)
        return hessians

    def fit_without(self, fold: int) -> Floats | None:
        """Returns weights like those of the fits to all rows, or None if the step cannot be trusted."""
        problem, outputs = self._problem, self._weights.shape[1]
        trains = self._folds.trains(fold, np.append(np.arange(self._folds.count), -1))
        gram, gradients = self._grams[trains].sum(axis=0), self._gradients[trains].sum(axis=0)
        if (rows := gram[0, 0]) < 2:
            return None
        variances = np.diag(gram)[1:] / rows - (gram[0, 1:] / rows) ** 2
        least_l2 = min(lambdas.get("l2", 0.0) for lambdas in self._fits.series)
        is_constant = variances < 1 / MAX_CONDITION_NUMBER
        if is_constant.any() and not (least_l2 and problem.spec.curves):
            return None
        # The fold's own scaling decides how much each weight is charged. Any charge holds a constant at 0.
        deviations = np.sqrt(np.where(is_constant, 1, variances))
        charges = np.append(0, deviations if problem.spec.scaling == "standard" else 1 / self._scaler.scale)
        least_eigenvalue = rows * len(gram) / MAX_CONDITION_NUMBER
        if least_l2 * charges[1:].min() ** 2 < least_eigenvalue:  # the ridge alone does not vouch for it
            eigenvalues = np.linalg.eigvalsh(gram + np.diag(least_l2 * charges**2))
            if not eigenvalues[0] > min(eigenvalues[-1] / MAX_CONDITION_NUMBER, least_eigenvalue):
                return None

        steps, charges = np.empty_like(self._weights), np.tile(charges, outputs)
        for k, lambdas in enumerate(self._fits.series):
            checkpoint()
            theta, ridge = self._weights[k].ravel(), lambdas.get("l2", 0.0) * charges**2
            gradient = gradients[k].ravel() + ridge * theta
            hessian = (gram if problem.is_least_squares else rows * self._hessians[k]) + np.diag(ridge)
            if "l1" in lambdas or outputs > 1:  # this also copes with the flat direction of softmax
                steps[k].flat = proximal_direction(theta, gradient, hessian, lambdas.get("l1", 0.0) * charges)
            else:
                steps[k].flat = np.linalg.solve(hessian, gradient)
        return self._weights - steps if (np.abs(steps) * self._extremes).max() < SHORT_STEP else None
