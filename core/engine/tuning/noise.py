"""How close stochastic descent gets: its steps are noisy, so it hovers a little above the optimum."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.tuning.budget import GLIMPSE, HOVER, UNSURE_WORK, within_reach
from core.engine.tuning.rates import batch_rate, round_down, sharpest_curvature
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
        extreme = problem.bowl.row_curvature * problem.row_sizes[0]
        return 1 / (problem.bowl.lipschitz + self.variance * extreme)

    def hovering(self, rates: Floats) -> Floats:
        """What the noise adds at the end of an epoch."""
        bowl = self.problem.bowl
        # An epoch uses every row once, so the noise cancels, except for what has been forgotten by then.
        forgetting = np.maximum(np.outer(rates, bowl.curvatures) * self._batches / 2, 1e-6)
        uncancelled = (1 - np.tanh(forgetting) / forgetting) @ bowl.curvatures / bowl.total
        steady = self._variance(self.batch_size) * uncancelled + self._last_batch / self._batches
        last_kick = rates * bowl.sharpest * self._last_batch / 2
        return rates * self.problem.row_sizes[1] * (steady / 4 + last_kick)

    def remaining(self, travel: Floats) -> Floats:
        """What is left of the start's excess once the rates of the updates add up to `travel`."""
        return np.exp(-2 * np.outer(travel, self.problem.bowl.curvatures)) @ self._excess_by_axis

    @cached_property
    def _excess_by_axis(self) -> Floats:
        problem = self.problem
        gap = problem.objective.centred(self.theta) - problem.optimum.theta
        return np.square(gap @ problem.bowl.axes * np.sqrt(problem.bowl.curvatures)) / 2


def tuned_for_noise(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    """The rate that ends closest to the optimum in the time allowed, and no lower than HOVER needs."""
    bowl, method, separated = problem.bowl, plan.method, problem.optimum.separated
    forecast, epoch = Forecast(problem, theta, plan.batch_size), plan.updates_per_epoch(len(problem.train))
    # The arithmetic of one update, fetching its rows, and its share of the shuffle.
    work = (
        (2_000 if problem.is_linear else 5_000 * problem.target.outputs)
        + 100 * plan.batch_size
        + 20_000 // epoch
    )
    most = max(epoch, min(500_000, UNSURE_WORK // work))
    hover = max(HOVER * problem.optimum.cost, 0.002 if separated else 0)
    rate = method.rate
    if rate is None:
        rates = min(batch_rate(problem), forecast.safe_rate) * 0.85 ** np.arange(80)
        noise = forecast.hovering(rates) / (3 if method.falling_rate else 1)
        misses = np.maximum(noise, hover) + forecast.remaining(rates * most) * (not separated)
        rate = round_down(rates[0 if problem.perfect else np.argmin(misses)])
    stable_below = 2 * max(
        1 / (sharpest_curvature(problem) + forecast.variance * bowl.total), forecast.safe_rate
    )
    plan = replace(plan, rate=rate, stable_below=stable_below)

    if problem.perfect or not (forecast.variance or separated):  # no noise: it can converge
        return within_reach(problem, replace(plan, limit=most), rate * bowl.flattest)
    wanted = 20_000.0
    if not separated:
        lengths = most * 0.8 ** np.arange(60)
        left = forecast.remaining(rate * lengths)
        if left[0] > 20 * hover:
            stalls_after = lengths[left <= 2 * left[0]].min()
            return replace(plan, limit=math.ceil(max(stalls_after, GLIMPSE * most)), out_of_reach=True)
        # Time to arrive, and as long again to be seen hovering.
        wanted = lengths[left <= hover / 10].min(initial=most) * (10 if method.falling_rate else 2)
        # A loss that turns straight limits the pace on the way there.
        way = problem.objective.length(problem.optimum.theta - theta)
        wanted += 3 * way / (rate * problem.loss.most_derivative) * problem.is_linear
    epochs = math.ceil(min(max(wanted, 100, min(5 * epoch, 1_000)), most) / epoch)
    return replace(plan, limit=epochs * epoch)
