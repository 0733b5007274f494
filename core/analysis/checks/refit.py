"""Best fits on other rows or under other penalties, without the upkeep of a whole Problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.analysis.scores import row_scores
from core.engine.design.rank import rounding
from core.engine.design.scaling import learn_scaler
from core.engine.fast.factor import Factor, factorise
from core.engine.model import Model
from core.engine.problem import Problem
from core.engine.recipe.scaler import Scaler
from core.engine.recipe.terms import Recipe
from core.engine.reference.lasso import lasso_on_sums
from core.engine.reference.paths import optima
from core.engine.rows import Rows
from core.progress import checkpoint
from core.table import Floats

# A direction in which the terms spread less than this share of the widest is rounding.
NO_SPREAD = 1e-13
# Stands in for no penalty, so that terms that repeat each other in these rows still have one best fit.
SLIGHTEST_L2 = 1e-8
# The scores of this many rows under every penalty stay in the cache.
ROWS_AT_ONCE = 2_000


class Penalty(NamedTuple):
    l2: float = 0.0
    l1: float = 0.0


@dataclass(frozen=True, eq=False)
class Refits:
    """One fit for each penalty, on the same rows."""

    problem: Problem
    recipe: Recipe  # less the terms that are constant in those rows
    scaler: Scaler
    weights: Floats  # penalties × outputs × (1 + terms)
    rows: Rows
    known_training: Floats | None = None

    @property
    def training(self) -> Floats:
        """The mean of `row_losses` on those rows."""
        return self.losses(self.rows).mean(axis=1) if self.known_training is None else self.known_training

    def model(self, which: int) -> Model:
        return Model(self.recipe, self.problem.target, self.scaler, self.weights[which].ravel())

    def losses(self, rows: Rows) -> Floats:
        """Penalties × rows."""
        flat, parts = self.weights.reshape(-1, self.weights.shape[-1]), []
        for start in range(0, len(rows), ROWS_AT_ONCE):
            checkpoint()
            part = slice(start, start + ROWS_AT_ONCE)
            scores = flat @ self.scaler.apply(self.recipe, rows.inputs(part))
            parts.append(row_losses(self.problem, scores.reshape(*self.weights.shape[:2], -1), rows.y(part)))
        return np.concatenate(parts, axis=-1)


def row_losses(problem: Problem, scores: Floats, y: Floats) -> Floats:
    """The squared error or the log loss, whatever loss was fitted. Scores are … × outputs × rows."""
    with np.errstate(over="ignore", invalid="ignore"):
        if problem.is_linear:
            return np.square(scores[..., 0, :] - y)
        if scores.shape[-2] == 1:
            wrongness = scores[..., 0, :] * (1 - 2 * y)
            return np.maximum(wrongness, 0) + np.log1p(np.exp(-np.abs(wrongness)))
        behind = scores - scores.max(axis=-2, keepdims=True)
        return np.log(np.exp(behind).sum(axis=-2)) - behind[..., y.astype(np.intp), np.arange(len(y))]


def best_fit_scores(problem: Problem, rows: Rows) -> Floats:
    return row_scores(problem.model(problem.optimum.theta), rows)


def best_fit_losses(problem: Problem, rows: Rows) -> Floats:
    return row_losses(problem, best_fit_scores(problem, rows), rows.y())


def refit(problem: Problem, rows: Rows, penalties: Sequence[Penalty], factor: Factor | None = None) -> Refits:
    """The scaling is learned from `rows`. Each fit starts from the last, so the heaviest should be first."""
    factor = factor or factorise(rows)
    varies = np.flatnonzero(factor.deviations[:-1] > rounding(factor)[:-1]).tolist()
    if len(varies) < len(rows.recipe.terms):
        recipe = replace(rows.recipe, terms=tuple(rows.recipe.terms[j] for j in varies))
        rows, factor = replace(rows, recipe=recipe), factor.keeping(varies)
    # The intercept has no penalty, so centring changes no fit.
    scaler = Scaler(factor.means[:-1], learn_scaler(problem.spec.scaling, rows, factor).scale)
    if problem.is_least_squares:
        weights, training = _least_squares(factor, scaler, penalties)
        return Refits(problem, rows.recipe, scaler, weights, rows, training)
    solvable = [(l2 or SLIGHTEST_L2, l1) for l2, l1 in penalties]
    objective = problem.objective_on(rows, factor, scaler).with_penalties(*solvable[-1])
    thetas = list(optima(objective, solvable))
    return Refits(problem, rows.recipe, scaler, np.reshape(thetas, (-1, *objective.shape)), rows)


def _least_squares(factor: Factor, scaler: Scaler, penalties: Sequence[Penalty]) -> tuple[Floats, Floats]:
    """The factor's few rows have the same sums of squares as the real ones."""
    x, y = factor.triangle[:, :-1] / scaler.scale, factor.triangle[:, -1]
    l2, l1 = np.array(penalties, float).T / factor.count
    if l1.any():
        gram, moments, found = x.T @ x, y @ x, [np.zeros(x.shape[1])]
        for ridge, lasso in zip(l2, l1, strict=True):
            checkpoint()
            found.append(lasso_on_sums(gram + ridge * np.eye(len(gram)), moments, lasso, found[-1]))
        slopes = np.array(found[1:])
    else:  # one decomposition serves every ridge penalty
        left, spreads, right = np.linalg.svd(x, full_matrices=False)
        real = spreads > NO_SPREAD * spreads.max(initial=0)
        slopes = ((y @ left * spreads)[real] / (spreads[real] ** 2 + l2[:, None])) @ right[real]
    weights = np.column_stack([np.full(len(slopes), factor.means[-1]), slopes])
    return weights[:, None, :], np.square(slopes @ x.T - y).sum(axis=1)
