"""Newton's method and BFGS need some careful linear algebra, and a line search for the length of a step.

The search for the optimum and the optimizers of the same names both use these.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.lecture.optimizers import BFGS
from core.solvers.lasso import lasso_on_rows, lasso_on_sums
from core.solvers.twin import Step, Twin
from core.table import Floats

# Wolfe's conditions: a step gains this share of what the gradient promises, and flattens the ground to this.
ENOUGH_GAIN, FLAT_ENOUGH = 0.1, 0.9
MAX_TRIALS = 60


def proximal_direction(theta: Floats, gradient: Floats, hessian: Floats, lasso_strengths: Floats) -> Floats:
    """Returns θ minus the minimum of a quadratic with this gradient and Hessian, plus the lasso."""
    return theta - lasso_on_sums(hessian, hessian @ theta - gradient, lasso_strengths, theta)


def newton_direction(twin: Twin, theta: Floats, gradient: Floats) -> Floats:
    if twin.l1:
        return twin.centred(proximal_direction(theta, gradient, twin.hessian(theta), twin.lasso_strengths))
    return twin.centred(twin.divide_by_hessian(theta, gradient))


def precise_lasso_direction(twin: Twin, theta: Floats) -> Floats:
    """Returns Newton's direction under the lasso, for terms that are too nearly collinear for the Hessian."""
    (X, errors), ridge = twin.loss_as_squares(theta), np.sqrt(twin.ridge_strengths)
    X, errors = np.vstack([X, np.diag(ridge)]), np.append(errors, ridge * theta)
    return twin.centred(theta - lasso_on_rows(X, errors, twin.lasso_strengths, theta))


@dataclass(kw_only=True)
class _ProximalBFGS(BFGS):
    """This is the lecture's BFGS, made to allow for the lasso and to keep the classes centred."""

    twin: Twin

    def direction(self, theta: Floats, g: Floats) -> Floats:
        direction, twin = super().direction(theta, g), self.twin
        if twin.l1:
            # The corners teach BFGS an endless curvature, which is capped as its matrix is inverted.
            inverse, sizes = self.divide_by_curvature(np.eye(twin.size)), twin.term_sizes
            eigenvalues, eigenvectors = np.linalg.eigh(inverse * sizes * sizes[:, None])
            root = eigenvectors * sizes[:, None] / np.sqrt(np.maximum(eigenvalues, 1e-15 * eigenvalues[-1]))
            direction = proximal_direction(theta, g, root @ root.T, twin.lasso_strengths)
        return twin.centred(direction)


def make_bfgs(twin: Twin, earlier: Sequence[Step]) -> BFGS:
    """Returns the rule as it stands after these consecutive steps."""
    visited = [(step.theta, step.gradient) for step in earlier[-BFGS.max_pairs :]]
    return _ProximalBFGS(partial(_divide_by_first_guess, twin), visited, twin=twin)


def _divide_by_first_guess(twin: Twin, vectors: Floats) -> Floats:
    """For classes the guess is the Hessian at zero. For a number it is the diagonal of XᵀX / m.

    The whole of that matrix would make BFGS no different from Newton's method on least squares.
    """
    if twin.loss.link != "logit":
        return vectors / twin.term_sizes**2
    (outputs, width), inverse = twin.shape, twin.inverse_root
    divided = vectors.reshape(-1, width).dot(inverse).dot(inverse.T)
    return (4 if outputs == 1 else outputs) * divided.reshape(vectors.shape)


def promised_gain(twin: Twin, step: Step, direction: Floats) -> float:
    """Returns how far a full step would lower the cost, if the gradient stayed as it is."""
    lasso_gain = twin.lasso_strengths @ (np.abs(step.theta) - np.abs(step.theta - direction))
    return float(step.gradient @ direction + lasso_gain)


def line_search(twin: Twin, step: Step, direction: Floats, may_lengthen: bool = False) -> tuple[Step, float]:
    """Returns the step to θ − α·direction, and α: 1, halved or doubled until Wolfe's conditions hold."""
    rate, loss = 1.0, twin.loss
    if loss.link != "identity":
        # Far from the optimum such a cost is almost straight, and a full step would be enormous.
        longest = 10 + 2 * twin.rms_score(step.theta)
        rate = longest / max(longest, twin.rms_score(direction))
    promised = promised_gain(twin, step, direction)
    # A typical row's derivative is about √(2·cost·curvature), and it multiplies the rounding of the scores.
    curvature = max(1.0, twin.factor.means[-1]) if loss.link == "log" else 1.0
    derivative = min(loss.max_derivative, math.sqrt(2 * step.cost * curvature))
    noise = 1e-13 * step.cost + twin.score_rounding(step.theta) * derivative

    too_short, too_long, found = 0.0, math.inf, (step._replace(number=step.number + 1, memory=()), 0.0)
    for _ in range(MAX_TRIALS):
        after = twin.step_at(step.number + 1, step.theta - rate * direction)
        if not after.cost <= step.cost - ENOUGH_GAIN * rate * promised + noise:
            too_long = rate
        elif may_lengthen and not twin.l1 and after.gradient @ direction > FLAT_ENOUGH * promised > noise:
            too_short, found = rate, (after, rate)
        else:
            return after, rate
        rate = min(2 * rate, (too_short + too_long) / 2)
    return found
