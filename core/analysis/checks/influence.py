"""What leaving out each row would do to a fit, without fitting again.

It is one Newton step from the fit on all rows: exact for least squares, and close for the log loss.
Scores and chances are outputs × rows and classes × rows, and terms are parameters of one output × rows.
"""

from typing import NamedTuple

import numpy as np

from core.engine.problem import Problem
from core.engine.rows import Rows
from core.progress import checkpoint
from core.table import Floats, Indices

# A row with less than this between its leverage and 1 has a term to itself, and says nothing of other rows.
ALONE = 1e-9
CELLS_AT_ONCE = 500_000


class Influence(NamedTuple):
    leverage: Floats
    # Each row's scores from a fit to the other rows. NaN where they cannot tell.
    unseen_scores: Floats
    # The row's error in standard deviations of its own, times the scatter of a linear model.
    standardized: Floats
    # How far the parameters move: Cook's distance, times their number and the scatter squared.
    shift: Floats


def table_rows(rows: Rows) -> Indices:
    return rows.table_rows(np.arange(len(rows)))


def influence_on(problem: Problem, rows: Rows) -> Influence:
    """Of these training rows, at the best fit."""
    model, root = problem.model(problem.optimum.theta), inverse_hessian_root(problem)
    at_once, parts = max(16, CELLS_AT_ONCE // (problem.objective.size * problem.target.outputs)), []
    for start in range(0, len(rows), at_once):
        checkpoint()
        part = slice(start, start + at_once)
        terms, y = problem.scaler.apply(problem.recipe, rows.inputs(part)), rows.y(part)
        scores = model.weights @ terms
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if len(scores) > 1:
                parts.append(_of_many_scores(terms, root, scores, y, model.chances_from(scores)))
            elif problem.target.classes:
                against, chance = model.chances_from(scores)
                errors = np.where(y == 1, -against, chance)
                parts.append(_of_one_score(terms, root, scores, errors, against * chance))
            else:
                errors = scores[0] - y if problem.is_least_squares else _capped(scores[0] - y)
                parts.append(_of_one_score(terms, root, scores, errors, np.ones(len(y))))
    return Influence(*(np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)))


def inverse_hessian_root(problem: Problem) -> Floats:
    """S, where SSᵀ is the inverse Hessian of the cost summed over the rows. What L1 removed stays at 0."""
    objective, theta, rows = problem.objective, problem.optimum.theta, len(problem.train)
    is_robust = problem.is_linear and not problem.is_least_squares
    if not problem.spec.l1:
        return (objective.inverse_root if is_robust else objective.inverse_curvature_root(theta)) / rows**0.5
    hessian = objective.root.T @ objective.root if is_robust else objective.hessian(theta)
    free = (theta != 0) | (np.arange(objective.size) % objective.shape[1] == 0)
    curvatures, axes = np.linalg.eigh(hessian[np.ix_(free, free)])
    real = curvatures > 1e-12 * curvatures[-1]
    root = np.zeros((objective.size, np.count_nonzero(real)))
    root[free] = axes[:, real] / np.sqrt(rows * curvatures[real])
    return root


def _capped(errors: Floats) -> Floats:
    """Under the absolute and Huber losses, a far row pulls no harder than one at the usual distance."""
    limit = 2 * np.sort(np.abs(errors))[len(errors) * 2 // 3]
    return np.clip(errors, -limit, limit)


def _of_one_score(
    terms: Floats, root: Floats, scores: Floats, errors: Floats, curvature: Floats
) -> Influence:
    blended = root.T @ terms
    variance = np.einsum("ij,ij->j", blended, blended)
    leverage = np.minimum(curvature * variance, 1)
    rest = np.where(1 - leverage > ALONE, 1 - leverage, np.nan)
    pull = errors / rest
    return Influence(
        leverage, scores + variance * pull, -errors / np.sqrt(curvature * rest), variance * pull**2
    )


def _of_many_scores(terms: Floats, root: Floats, scores: Floats, y: Floats, chances: Floats) -> Influence:
    """The same formulas, with a classes × classes matrix for each row in place of a number."""
    classes = len(scores)
    blended = (terms.T @ root.reshape(classes, len(terms), -1)).transpose(1, 0, 2)
    variance = blended @ blended.transpose(0, 2, 1)
    p, identity = chances.T, np.eye(classes)
    errors = p - identity[y.astype(np.intp)]
    hat = (p[:, :, None] * (identity - p[:, None, :])) @ variance
    pull = np.linalg.solve((1 + ALONE) * identity - hat, errors[:, :, None])[:, :, 0]
    move = np.einsum("nab,nb->na", variance, pull)
    pearson = np.sqrt(np.abs(np.nansum(errors * pull / p, axis=1)))
    return Influence(np.einsum("naa->n", hat), scores + move.T, pearson, (pull * move).sum(axis=1))


def effective_parameters(problem: Problem) -> float:
    """The sum of the rows' leverages: the number of parameters, or less under a penalty."""
    objective, spec, outputs = problem.objective, problem.spec, problem.target.outputs
    free_outputs = max(1, outputs - 1)  # one class's scores are fixed by those of the others
    if not spec.is_penalised:
        return free_outputs * (objective.shape[1] - len(problem.design.determined))
    root = inverse_hessian_root(problem).reshape(*objective.shape, -1)
    if outputs > 1 and not spec.l1:
        root = root - root.mean(axis=0)
    count = root.shape[-1] if spec.l1 else free_outputs * objective.shape[1]
    return count - spec.l2 * float(np.square(root[:, 1:]).sum())


def scatter(problem: Problem) -> tuple[float, float]:
    """A least-squares fit's residual standard error, and its degrees of freedom. A penalty adds to those."""
    rows, optimum = len(problem.train), problem.optimum
    squares = 2 * rows * max(0.0, optimum.cost - float(problem.objective.penalty_cost(optimum.theta)))
    spare_rows = max(rows - effective_parameters(problem), ALONE)
    return (squares / spare_rows) ** 0.5, spare_rows


def externally(standardized: Floats, spare_rows: float) -> Floats:
    """Studentizes a linear model's residuals by the scatter of the other rows, not of all of them."""
    if spare_rows < 1.5:
        return np.full(len(standardized), np.nan)
    others = np.maximum(spare_rows - standardized**2, 1e-16 * spare_rows)
    return standardized * np.sqrt((spare_rows - 1) / others)
