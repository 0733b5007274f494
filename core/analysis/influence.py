"""A row's leverage and influence tell what leaving it out would do to the fit, without fitting again."""

from typing import NamedTuple

import numpy as np

from core.model.model import by_row
from core.model.rows import Rows, slices_of
from core.table import Floats
from core.training.problem import Problem, once_per_problem

# A row with less than this between its leverage and 1 has a term to itself, and says nothing of other rows.
ALONE = 1e-9
CELLS_AT_ONCE = 500_000


class Influence(NamedTuple):
    """This tells what leaving out each row would do, by one Newton step from the fit to all the rows."""

    leverage: Floats
    # This is the Pearson residual over √(1 − leverage). For least squares, divide it by the residual SD.
    standardized: Floats
    # This is Cook's distance times the number of parameters and, for least squares, the residual variance.
    shift: Floats


def influence_on(problem: Problem, rows: Rows) -> Influence:
    """Measures these training rows at the best fit. Only the leverage means anything for a robust loss."""
    model, loss, root = problem.best_model, problem.loss, inverse_hessian_root(problem)
    at_once, parts = max(16, CELLS_AT_ONCE // (problem.parameter_count * problem.target.outputs)), []
    for part in slices_of(len(rows), at_once):
        terms, y = problem.scaler.apply(problem.recipe, rows.inputs(part)), rows.y(part)
        scores = by_row(model.weights @ terms)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            errors = loss.derivative(scores, y)
            curvature = loss.second_derivative(scores, y) if loss.is_likelihood else np.ones(len(y))
            if loss.outputs > 1:
                parts.append(_of_many_scores(terms, root, errors, loss.predict(scores)))
            else:
                parts.append(_of_one_score(terms, root, errors, curvature))
    return Influence(*(np.concatenate(pieces) for pieces in zip(*parts, strict=True)))


@once_per_problem
def inverse_hessian_root(problem: Problem) -> Floats:
    """Returns S, where SSᵀ is the inverse Hessian of the summed cost. What the lasso removed stays at 0."""
    twin, theta, rows = problem.twin, problem.optimum.theta, len(problem.train)
    is_robust = not problem.loss.is_likelihood
    if not problem.spec.l1:
        return (twin.inverse_root if is_robust else twin.inverse_hessian_root(theta)) / rows**0.5
    hessian = twin.root.T @ twin.root if is_robust else twin.hessian(theta)
    free = (theta != 0) | (np.arange(twin.size) % twin.shape[1] == 0)
    curvatures, axes = np.linalg.eigh(hessian[np.ix_(free, free)])
    real = curvatures > 1e-12 * curvatures[-1]
    root = np.zeros((twin.size, np.count_nonzero(real)))
    root[free] = axes[:, real] / np.sqrt(rows * curvatures[real])
    return root


def _of_one_score(terms: Floats, root: Floats, errors: Floats, curvature: Floats) -> Influence:
    whitened = root.T @ terms
    score_variance = np.einsum("ij,ij->j", whitened, whitened)
    leverage = np.minimum(curvature * score_variance, 1)
    rest = np.where(1 - leverage > ALONE, 1 - leverage, np.nan)
    return Influence(leverage, -errors / np.sqrt(curvature * rest), score_variance * (errors / rest) ** 2)


def _of_many_scores(terms: Floats, root: Floats, errors: Floats, chances: Floats) -> Influence:
    """Uses the same formulas, with a classes × classes matrix for each row in place of a number."""
    identity = np.eye(chances.shape[1])
    whitened = (terms.T @ root.reshape(len(identity), len(terms), -1)).transpose(1, 0, 2)
    score_variance = whitened @ whitened.transpose(0, 2, 1)
    hat = (chances[:, :, None] * (identity - chances[:, None, :])) @ score_variance
    left_out = np.linalg.solve((1 + ALONE) * identity - hat, errors[:, :, None])[:, :, 0]
    pearson = np.sqrt(np.abs(np.nansum(errors * left_out / chances, axis=1)))
    shift = np.einsum("na,nab,nb->n", left_out, score_variance, left_out)
    return Influence(np.einsum("naa->n", hat), pearson, shift)


def effective_parameters(problem: Problem) -> float:
    """Returns the sum of the rows' leverages: the number of parameters, or less under a penalty."""
    twin, spec, outputs = problem.twin, problem.spec, problem.target.outputs
    free_outputs = max(1, outputs - 1)  # one class's scores are fixed by those of the others
    if not spec.is_penalised:
        return free_outputs * (twin.shape[1] - len(problem.design.determined))
    root = inverse_hessian_root(problem).reshape(*twin.shape, -1)
    if outputs > 1 and not spec.l1:
        root = root - root.mean(axis=0)
    count = root.shape[-1] if spec.l1 else free_outputs * twin.shape[1]
    return count - spec.l2 * float(np.square(root[:, 1:]).sum())


def residual_sd(problem: Problem) -> tuple[float, float]:
    """Returns a least-squares fit's residual standard error and its degrees of freedom."""
    rows = len(problem.train)
    squares = 2 * rows * max(0.0, problem.best_loss)
    df_resid = max(rows - effective_parameters(problem), ALONE)
    return (squares / df_resid) ** 0.5, df_resid


def externally_studentized(standardized: Floats, df_resid: float) -> Floats:
    """Studentizes a linear model's residuals by the other rows' residual SD, not by that of all."""
    if df_resid < 1.5:
        return np.full(len(standardized), np.nan)
    others = np.maximum(df_resid - standardized**2, 1e-16 * df_resid)
    return standardized * np.sqrt((df_resid - 1) / others)
