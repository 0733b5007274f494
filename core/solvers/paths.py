"""A regularisation path is the optimum for each of a series of penalties, each found from the last."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from core.solvers.newton import proximal_direction
from core.solvers.optimum import find_optimum
from core.solvers.twin import Lambdas, LeastSquares, Twin, has_only_ridge_and_lasso
from core.table import Floats

# Once a typical score has moved this far, the Hessian is worked out again.
STALE = 0.2
# Past this, a step of Newton's would need a line search.
LONGEST_STEP = 2


def optima(twin: Twin, series: Sequence[Lambdas], tolerance: float = 1e-5) -> Iterator[Floats]:
    """Yields θ for each set of penalties, to within about `tolerance` in a typical score."""
    can_follow = isinstance(twin, LeastSquares) or twin.loss.link != "identity"
    quadratic = None
    for lambdas in series:
        theta = quadratic.minimum(lambdas, tolerance) if quadratic else None
        if theta is None:
            theta = find_optimum(twin.with_lambdas(lambdas)).theta
            is_followed = can_follow and has_only_ridge_and_lasso(lambdas) and lambdas is not series[-1]
            quadratic = _LocalQuadratic(twin, theta) if is_followed else None
        yield theta


class _LocalQuadratic:
    """The loss's gradient and Hessian do not depend on the penalty, so they serve until θ has moved on."""

    def __init__(self, twin: Twin, theta: Floats) -> None:
        self._twin = twin
        self._at, self._gradient = theta, twin.mean_loss(theta)[1]
        self._hessian_at, self._hessian = theta, twin.loss_hessian(theta)

    def minimum(self, lambdas: Lambdas, tolerance: float) -> Floats | None:
        """Takes Newton's steps to the optimum. Returns None if they do not shrink as they should."""
        twin, previous = self._twin, math.inf
        ridge, lasso = (twin.strengths(lambdas.get(name, 0.0)) for name in ("l2", "l1"))
        while True:
            gradient, hessian = self._gradient + ridge * self._at, self._hessian + np.diag(ridge)
            direction = proximal_direction(self._at, gradient, hessian, lasso)
            theta, length = self._at - direction, twin.rms_score(direction)
            staleness = twin.rms_score(theta - self._hessian_at)
            if isinstance(twin, LeastSquares) or length * staleness < tolerance:
                return theta
            if not length < min(LONGEST_STEP, 0.9 * previous):
                return None
            if staleness > STALE or length > previous / 5:
                self._hessian_at, self._hessian = theta, twin.loss_hessian(theta)
            self._at, self._gradient, previous = theta, twin.mean_loss(theta)[1], length
