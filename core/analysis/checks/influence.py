"""What leaving out each row would do to a fit, without fitting again.

It is one Newton step from the fit on all rows: exact for least squares, and close for the log loss.
Scores and chances are outputs × rows and classes × rows, and terms are parameters of one output × rows.
"""

from dataclasses import dataclass

import numpy as np

from core.table import Floats

# A row with less than this between its leverage and 1 has a term to itself, and says nothing of other rows.
ALONE = 1e-9


@dataclass(frozen=True, eq=False)
class Influence:
    leverage: Floats
    # Each row's scores from a fit to the other rows. NaN where they cannot tell.
    unseen_scores: Floats
    # The row's error in standard deviations of its own, times the scatter of a linear model.
    standardized: Floats
    # How far the parameters move: Cook's distance, times their number and the scatter squared.
    shift: Floats


def influence(terms: Floats, inverse_root: Floats, scores: Floats, y: Floats, chances: Floats | None) -> Influence:
    """`inverse_root` is S, where SSᵀ is the inverse Hessian of the loss summed over the rows."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if chances is not None and len(scores) > 1:
            return _softmax_influence(terms, inverse_root, scores, y, chances)
        blended = inverse_root.T @ terms
        variance = np.einsum("ij,ij->j", blended, blended)
        if chances is None:
            errors, curvature = scores[0] - y, np.ones(len(y))
        else:
            errors, curvature = np.where(y == 1, -chances[0], chances[1]), chances[0] * chances[1]
        leverage = np.minimum(curvature * variance, 1)
        rest = np.where(1 - leverage > ALONE, 1 - leverage, np.nan)
        pull = errors / rest
        return Influence(leverage, scores + variance * pull, -errors / np.sqrt(curvature * rest), variance * pull**2)


def _softmax_influence(terms: Floats, inverse_root: Floats, scores: Floats, y: Floats, chances: Floats) -> Influence:
    """The same formulas, with a classes × classes matrix for each row in place of a number."""
    classes = len(scores)
    blended = (terms.T @ inverse_root.reshape(classes, len(terms), -1)).transpose(1, 0, 2)
    variance = blended @ blended.transpose(0, 2, 1)
    p, identity = chances.T, np.eye(classes)
    errors = p - identity[y.astype(np.intp)]
    hat = (p[:, :, None] * (identity - p[:, None, :])) @ variance
    pull = np.linalg.solve((1 + ALONE) * identity - hat, errors[:, :, None])[:, :, 0]
    move = np.einsum("nab,nb->na", variance, pull)
    pearson = np.sqrt(np.abs(np.nansum(errors * pull / p, axis=1)))
    return Influence(np.einsum("naa->n", hat), scores + move.T, pearson, (pull * move).sum(axis=1))


def externally(standardized: Floats, spare_rows: float) -> Floats:
    """Studentizes a linear model's residuals by the scatter of the other rows, not of all of them."""
    if spare_rows <= 1:
        return np.full(len(standardized), np.nan)
    others = np.maximum(spare_rows - standardized**2, 1e-16 * spare_rows)
    return standardized * np.sqrt((spare_rows - 1) / others)
