"""Steps that use curvature: Newton's direction, BFGS's, and how far to go along one.

The search for the optimum and the optimizers of the same names share these.
"""

import math
from collections.abc import Sequence

import numpy as np

from core.engine.fast.objective import FastObjective
from core.engine.losses.base import ClassLoss
from core.engine.reference.lasso import lasso_on_rows, lasso_on_sums
from core.engine.step import Step
from core.table import Floats

BFGS_MEMORY = 100
# Wolfe's conditions: a step gains this share of what the gradient promises, and flattens the ground to this.
ENOUGH_GAIN, FLAT_ENOUGH = 0.1, 0.9
MOST_TRIALS = 60


def proximal_direction(theta: Floats, gradient: Floats, hessian: Floats, l1: Floats) -> Floats:
    """From θ to the minimum of a bowl with this gradient and Hessian, plus the L1 penalty."""
    return theta - lasso_on_sums(hessian, hessian @ theta - gradient, l1, theta)


def newton_direction(objective: FastObjective, step: Step) -> Floats:
    if objective.l1:
        hessian = objective.hessian(step.theta)
        return objective.centred(proximal_direction(step.theta, step.gradient, hessian, objective.l1.shares))
    return objective.centred(objective.divide_by_hessian(step.theta, step.gradient))


def precise_lasso_direction(objective: FastObjective, theta: Floats) -> Floats:
    """Newton's direction under an L1 penalty, for terms that are too nearly collinear for the Hessian."""
    (X, errors), ridge = objective.loss_as_squares(theta), np.sqrt(objective.l2.shares)
    X, errors = np.vstack([X, np.diag(ridge)]), np.append(errors, ridge * theta)
    return objective.centred(theta - lasso_on_rows(X, errors, objective.l1.shares, theta))


def bfgs_direction(objective: FastObjective, steps: Sequence[Step]) -> Floats:
    """H⁻¹g at the last of some consecutive steps, with H learned from how the gradient changed over them."""
    step, recent = steps[-1], steps[-BFGS_MEMORY - 1 :]
    moves, changes = np.diff([[s.theta for s in recent], [s.gradient for s in recent]], axis=1)
    curved = np.vecdot(moves, changes)
    pairs = [*zip(moves[curved > 0], changes[curved > 0], curved[curved > 0].tolist(), strict=True)]
    stretch = pairs[-1][2] / float(pairs[-1][1] @ _first_guess(objective, pairs[-1][1])) if pairs else 1.0

    def divide(vectors: Floats) -> Floats:
        """The two-loop recursion (Nocedal, 1980), for one vector or for each row of a matrix."""
        shares = []
        for move, change, product in reversed(pairs):
            shares.append(vectors @ move / product)
            vectors = vectors - shares[-1][..., None] * change
        vectors = stretch * _first_guess(objective, vectors)
        for (move, change, product), share in zip(pairs, reversed(shares), strict=True):
            vectors = vectors + (share - vectors @ change / product)[..., None] * move
        return vectors

    if objective.l1:
        hessian = _inverted(divide(np.eye(objective.size)), objective.term_sizes)
        return objective.centred(proximal_direction(step.theta, step.gradient, hessian, objective.l1.shares))
    return objective.centred(divide(step.gradient))


def _inverted(inverse: Floats, sizes: Floats) -> Floats:
    """Creases teach BFGS an endless curvature, which is capped here."""
    eigenvalues, eigenvectors = np.linalg.eigh(inverse * sizes * sizes[:, None])
    root = eigenvectors * sizes[:, None] / np.sqrt(np.maximum(eigenvalues, 1e-15 * eigenvalues[-1]))
    return root @ root.T


def _first_guess(objective: FastObjective, vectors: Floats) -> Floats:
    """Divides by the curvature at zero or, where that would already be Newton's method, by its diagonal."""
    if not isinstance(objective.loss, ClassLoss):
        return vectors / objective.term_sizes**2
    (outputs, width), inverse = objective.shape, objective.inverse_root
    divided = vectors.reshape(-1, width).dot(inverse).dot(inverse.T)
    return (4 if outputs == 1 else outputs) * divided.reshape(vectors.shape)


def promised_gain(objective: FastObjective, step: Step, direction: Floats) -> float:
    """How far a full step would lower the cost, if the gradient stayed as it is."""
    l1 = objective.l1
    return float(step.gradient @ direction + l1.value(step.theta) - l1.value(step.theta - direction))


def line_search(
    objective: FastObjective, step: Step, direction: Floats, may_lengthen: bool = False
) -> tuple[Step, float]:
    """The step to θ − α·direction, and its α: 1, or halved or doubled until Wolfe's conditions hold."""
    rate, loss, l1 = 1.0, objective.loss, objective.l1
    if isinstance(loss, ClassLoss):
        # Where every chance is near 0 or 1 the cost is almost straight, and a full step would leap for miles.
        longest = 10 + 2 * objective.length(step.theta)
        rate = longest / max(longest, objective.length(direction))
    promised = promised_gain(objective, step, direction)
    noise = 1e-13 * step.cost + objective.rounding(step.theta) * min(
        loss.most_derivative, (2 * step.cost) ** 0.5
    )
    too_short, too_long, found = 0.0, math.inf, (step._replace(number=step.number + 1, memory=()), 0.0)
    for _ in range(MOST_TRIALS):
        after = objective.step_at(step.number + 1, step.theta - rate * direction)
        if not after.cost <= step.cost - ENOUGH_GAIN * rate * promised + noise:
            too_long = rate
        elif may_lengthen and not l1 and after.gradient @ direction > FLAT_ENOUGH * promised > noise:
            too_short, found = rate, (after, rate)
        else:
            return after, rate
        rate = min(2 * rate, (too_short + too_long) / 2)
    return found
