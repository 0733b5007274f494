"""The optimum for each of a series of penalties, as cross-validation needs them."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from core.engine.fast.least_squares import LeastSquares
from core.engine.fast.objective import FastObjective
from core.engine.losses.base import ClassLoss
from core.engine.penalties import L1, L2
from core.engine.reference.directions import proximal_direction
from core.engine.reference.optimum import find_optimum
from core.table import Floats

# Once a typical score has moved this far, the Hessian is worked out again.
STALE = 0.2
# Past this, a step of Newton's would need a line search.
LONGEST_STEP = 2


def optima(
    objective: FastObjective, penalties: Iterable[tuple[float, float]], tolerance: float = 1e-5
) -> Iterator[Floats]:
    """θ for each (l2, l1), to within about `tolerance` in a typical score. Neighbours should be alike."""
    can_follow = isinstance(objective, LeastSquares) or isinstance(objective.loss, ClassLoss)
    bowl = None
    for l2, l1 in penalties:
        theta = bowl.bottom(l2, l1, tolerance) if bowl else None
        if theta is None:
            theta = find_optimum(objective.with_penalties(l2, l1)).theta
            bowl = _LocalBowl(objective, theta) if can_follow else None
        yield theta


class _LocalBowl:
    """The loss's gradient and Hessian do not depend on the penalty, so they serve until θ has moved on."""

    def __init__(self, objective: FastObjective, theta: Floats) -> None:
        self._objective = objective
        self._at, self._gradient = theta, objective.mean_loss(theta)[1]
        self._curved_at, self._hessian = theta, objective.loss_hessian(theta)

    def bottom(self, l2: float, l1: float, tolerance: float) -> Floats | None:
        """By Newton's steps. None if they do not shrink as they should."""
        objective, previous = self._objective, math.inf
        rows = len(objective.rows)
        ridge, lasso = L2(l2, rows, objective.shape), L1(l1, rows, objective.shape)
        while True:
            gradient, hessian = (
                self._gradient + ridge.gradient(self._at),
                self._hessian + np.diag(ridge.shares),
            )
            direction = proximal_direction(self._at, gradient, hessian, lasso.shares)
            theta, length = self._at - direction, objective.length(direction)
            staleness = objective.length(theta - self._curved_at)
            if isinstance(objective, LeastSquares) or length * staleness < tolerance:
                return theta
            if not length < min(LONGEST_STEP, 0.9 * previous):
                return None
            if staleness > STALE or length > previous / 5:
                self._curved_at, self._hessian = theta, objective.loss_hessian(theta)
            self._at, self._gradient, previous = theta, objective.mean_loss(theta)[1], length
