"""How close stochastic descent gets: its steps are noisy, so it hovers a little above the optimum."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.engine.problem import Problem
from core.table import Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """Costs above the optimum's, for a run from `theta` across a bowl that is taken to be quadratic."""

    problem: Problem
    theta: Floats
    batch_size: int

    def _variance(self, size: int) -> float:
        """Of a batch's gradient, as a share of one row's."""
        rows = len(self.problem.train)
        return (rows - size) / (rows - 1) / size

    @property
    def _last_batch(self) -> float:
        """The extra variance of an epoch's last batch, which holds whatever rows are left."""
        left = len(self.problem.train) % self.batch_size
        return self._variance(left) - self._variance(self.batch_size) if left else 0.0

    @property
    def _batches(self) -> int:
        return math.ceil(len(self.problem.train) / self.batch_size)

    @property
    def variance(self) -> float:
        return self._variance(self.batch_size) + self._last_batch / self._batches

    @property
    def safe_rate(self) -> float:
        """Below this the noise cannot feed on itself, however extreme a row."""
        problem = self.problem
        extreme = problem.objective.row_curvature * problem.longest_row
        return 1 / (problem.bowl.steepest + self.variance * extreme)

    def hovering(self, rates: Floats) -> Floats:
        """What the noise adds at the end of an epoch."""
        bowl = self.problem.bowl
        # An epoch uses every row once, so the noise cancels, except for what has been forgotten by then.
        forgetting = np.maximum(np.outer(rates, bowl.curvatures) * self._batches / 2, 1e-6)
        uncancelled = (1 - np.tanh(forgetting) / forgetting) @ bowl.curvatures / bowl.total
        steady = self._variance(self.batch_size) * uncancelled + self._last_batch / self._batches
        last_kick = rates * bowl.sharpest * self._last_batch / 2
        return rates * self.problem.gradient_noise * (steady / 4 + last_kick)

    def remaining(self, travel: Floats) -> Floats:
        """What is left of the start's excess once the rates of the updates add up to `travel`."""
        return np.exp(-2 * np.outer(travel, self.problem.bowl.curvatures)) @ self._excess_by_axis

    @cached_property
    def _excess_by_axis(self) -> Floats:
        problem = self.problem
        gap = problem.objective.centred(self.theta) - problem.optimum.theta
        return np.square(gap @ problem.bowl.axes * np.sqrt(problem.bowl.curvatures)) / 2
