"""A run has converged when its parameters are close to the optimum.

A cost that has stopped falling proves nothing: a tiny rate looks the same.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.solvers.optimum import Optimum
from core.solvers.twin import Twin
from core.table import Floats

# A run has converged when every coefficient is this close to the optimum's, as a share of itself.
CLOSE_ENOUGH = 2e-8
# And when a typical score is this close, as a share of the target's spread.
CLOSE_SCORES = 1e-5


@dataclass(frozen=True, eq=False)
class Convergence:
    twin: Twin
    optimum: Optimum
    # The error of a score is measured against this.
    score_sd: float

    def holds_at(self, theta: Floats) -> bool:
        twin, best = self.twin, self.optimum.theta
        if self.optimum.separated or not self.optimum.is_certain:
            return False
        gap = twin.without_null_space(theta - best) if len(twin.null_space) else theta - best
        gap = gap.reshape(twin.shape)
        if len(gap) > 1:
            gap = gap - gap.mean(axis=0)
        if abs(gap[-1, -1]) > self._tolerance[-1, -1] * twin.scaler.scale[-1]:
            return False  # one coefficient is much quicker to check, and usually settles it
        if twin.l1:  # a weight that the penalty removes has to be exactly 0
            is_tiny = (self._coefficient_sizes(theta) <= self._tolerance).ravel()
            if theta[is_tiny & (best == 0) & (twin.lasso_strengths > 0)].any():
                return False
        # Digits of a coefficient say too little where large ones cancel, or the target is far from 0.
        allowed = CLOSE_SCORES * self.score_sd + self.optimum.tolerance + 1_000 * twin.score_rounding(best)
        is_close = (self._coefficient_sizes(gap) <= self._tolerance).all()
        return bool(is_close and twin.rms_score(gap) <= allowed)

    def _coefficient_sizes(self, theta: Floats) -> Floats:
        return np.abs(self.twin.scaler.unscale(theta.reshape(self.twin.shape)))

    @cached_property
    def _tolerance(self) -> Floats:
        """Each coefficient may be this far from the optimum's."""
        twin, optimum = self.twin, self.optimum
        # A coefficient of 0 has no digits to agree with, so each may also be off by too little to matter.
        sensitivity = np.linalg.norm(twin.scaler.unscale(twin.inverse_root.T), axis=0)
        negligible = (1e-11 * self.score_sd + optimum.tolerance) * sensitivity
        return CLOSE_ENOUGH * self._coefficient_sizes(optimum.theta) + negligible
