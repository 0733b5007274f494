"""These are best fits on other rows or under other penalties, without the upkeep of a whole Problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.model.factor import Factor, factorise
from core.model.model import Model, Scaler, learn_scaler
from core.model.redundancy import rounding
from core.model.rows import Rows
from core.model.terms import Inputs, Recipe
from core.progress import checkpoint
from core.solvers.lasso import lasso_on_sums
from core.solvers.paths import optima
from core.solvers.twin import Lambdas, has_only_ridge_and_lasso, make_twin
from core.table import Floats
from core.training.problem import Problem

# A direction in which the terms spread less than this share of the widest is rounding.
NO_SPREAD = 1e-13
# With a ridge of this share of the terms' summed variances, the normal equation keeps enough digits.
SAFE_RIDGE = 1e-7
# This stands in for no ridge penalty, so that terms that repeat each other still have one best fit.
SLIGHTEST_L2 = 1e-8


@dataclass(frozen=True, eq=False)
class Refits:
    """This holds one fit for each of a series of penalties, all on the same rows."""

    problem: Problem
    # Its terms are those of the rows, less any that are constant there.
    recipe: Recipe
    scaler: Scaler
    series: Sequence[Lambdas]
    # The weights are penalties × outputs × (1 + terms).
    weights: Floats

    def model(self, which: int) -> Model:
        problem = self.problem
        return Model(self.recipe, problem.target, problem.loss, self.scaler, self.weights[which].ravel())

    def scores(self, inputs: Inputs) -> Floats:
        """Returns penalties × outputs × rows."""
        scores = self.weights.reshape(-1, self.weights.shape[-1]) @ self.scaler.apply(self.recipe, inputs)
        return scores.reshape(*self.weights.shape[:2], -1)


def refit(problem: Problem, rows: Rows, series: Sequence[Lambdas]) -> Refits:
    """Learns the scaling from `rows`, and fits each penalty from the last. The heaviest should be first."""
    factor = factorise(rows)
    varies = np.flatnonzero(factor.deviations[:-1] > rounding(factor)[:-1]).tolist()
    if len(varies) < len(rows.recipe.terms):
        rows, factor = replace(rows, recipe=rows.recipe.keeping(varies)), factor.keeping(varies)
    # The intercept has no penalty, so centring changes no fit.
    scaler = Scaler(factor.means[:-1], learn_scaler(problem.spec.scaling, rows, factor).scale)
    if problem.is_least_squares and all(map(has_only_ridge_and_lasso, series)):
        weights = _least_squares(factor, scaler, series)
    else:
        solvable = [{**lambdas, "l2": lambdas.get("l2") or SLIGHTEST_L2} for lambdas in series]
        twin = make_twin(rows, scaler, problem.loss, solvable[-1], factor)
        weights = np.reshape([*optima(twin, solvable)], (-1, *twin.shape))
    return Refits(problem, rows.recipe, scaler, series, weights)


def _least_squares(factor: Factor, scaler: Scaler, series: Sequence[Lambdas]) -> Floats:
    """Fits the factor's few rows, which have the same sums of squares as the real ones."""
    x, y = factor.triangle[:, :-1] / scaler.scale, factor.triangle[:, -1]
    l2, l1 = (np.array([each.get(name, 0.0) for each in series]) / factor.count for name in ("l2", "l1"))
    if l1.any():
        gram, moments, found = x.T @ x, y @ x, [np.zeros(x.shape[1])]
        for ridge, lasso in zip(l2, l1, strict=True):
            checkpoint()
            found.append(lasso_on_sums(gram + ridge * np.eye(len(gram)), moments, lasso, found[-1]))
        slopes = np.array(found[1:])
    elif len(series) == 1 and l2[0] > SAFE_RIDGE * np.vdot(x, x):
        slopes = np.linalg.solve(x.T @ x + l2[0] * np.eye(x.shape[1]), y @ x)[None]
    else:  # one singular value decomposition serves every ridge penalty
        left, singular, right = np.linalg.svd(x, full_matrices=False)
        real = singular > NO_SPREAD * singular.max(initial=0)
        slopes = ((y @ left * singular)[real] / (singular[real] ** 2 + l2[:, None])) @ right[real]
    return np.column_stack([np.full(len(slopes), factor.means[-1]), slopes])[:, None, :]
