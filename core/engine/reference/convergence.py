"""Whether parameters are at the optimum.

It is judged by distance. A cost that has stopped falling proves nothing: a tiny rate looks the same.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.engine.fast.objective import FastObjective
from core.engine.reference.optimum import Optimum
from core.table import Floats

# A run has converged when every coefficient is this close to the optimum's, as a share of itself.
CLOSE_ENOUGH = 2e-8
# And when a typical score is this close, as a share of the target's spread.
CLOSE_SCORES = 1e-5


@dataclass(frozen=True, eq=False)
class Convergence:
    objective: FastObjective
    optimum: Optimum
    spread: float  # what a score's error is measured against

    def holds_at(self, theta: Floats) -> bool:
        objective, best = self.objective, self.optimum.theta
        if self.optimum.separated or not self.optimum.is_certain:
            return False
        gap = objective.without_flat(theta - best) if len(objective.flat) else theta - best
        gap = gap.reshape(objective.shape)
        if len(gap) > 1:
            gap = gap - gap.mean(axis=0)
        if abs(gap[-1, -1]) > self._tolerance[-1, -1] * objective.scaler.scale[-1]:
            return False  # one coefficient is much quicker to check, and usually settles it
        if objective.l1:  # a weight that the penalty removes has to be exactly 0
            is_tiny = (self._coefficient_sizes(theta) <= self._tolerance).ravel()
            if theta[is_tiny & (best == 0) & (objective.l1.shares > 0)].any():
                return False
        # Digits of a coefficient say too little where large ones cancel, or the target is far from 0.
        allowed = CLOSE_SCORES * self.spread + self.optimum.doubt + 1_000 * objective.rounding(best)
        is_close = (self._coefficient_sizes(gap) <= self._tolerance).all()
        return bool(is_close and objective.length(gap) <= allowed)

    def _coefficient_sizes(self, theta: Floats) -> Floats:
        return np.abs(self.objective.scaler.unscale(theta.reshape(self.objective.shape)))

    @cached_property
    def _tolerance(self) -> Floats:
        """How far each coefficient may be from the optimum's."""
        objective, optimum = self.objective, self.optimum
        # A coefficient of 0 has no digits to agree with, so each may also be off by too little to matter.
        leverage = np.linalg.norm(objective.scaler.unscale(objective.inverse_root.T), axis=0)
        negligible = (1e-11 * self.spread + optimum.doubt) * leverage
        return CLOSE_ENOUGH * self._coefficient_sizes(optimum.theta) + negligible
