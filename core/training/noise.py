"""Stochastic descent has noisy steps, so it hovers a little above the optimum. This forecasts how far.

Take the cost to be quadratic, with the eigenvalues cᵢ, and let σ² be the mean squared length of one row's
gradient at the optimum. A batch of n of the m rows, drawn without replacement, has a gradient whose variance
is v·σ², where v = (m − n) / (m − 1) / n. The noise is taken to be shared among the directions as cᵢ / Σc.

- With independent batches, the distance along direction i follows d ← (1 − α·cᵢ)·d − α·noise. That settles at
  a variance of α·(its share of v·σ²) / 2cᵢ. The cost is Σ cᵢ·d² / 2, so the noise adds α·v·σ² / 4 to it.
- An epoch uses every row once, so its B noises sum to 0. Only what has been forgotten in the meantime fails
  to cancel. The noises are weighted by e^(−α·cᵢ·t), and the variance of those weights over an epoch, summed
  over all past epochs, is 1 − tanh(f) / f times their sum of squares, where f = α·cᵢ·B / 2.
- The distance from the start shrinks as e^(−α·cᵢ·t), so its cost shrinks twice as fast.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.lecture.optimizers import Stochastic
from core.table import Floats
from core.training.plan import Plan
from core.training.problem import Problem
from core.training.rates import (
    GLIMPSE,
    HOVER,
    MAX_UNSURE_WORK,
    batch_rate,
    limiting_curvature,
    round_down,
    within_reach,
)


@dataclass(frozen=True, eq=False)
class Forecast:
    """This forecasts the cost above the optimum's, for a stochastic run that starts from `theta`."""

    problem: Problem
    theta: Floats
    batch_size: int

    @cached_property
    def _row_sizes(self) -> tuple[float, float]:
        """These are the greatest squared length of a row of X, and σ²."""
        problem, longest, total = self.problem, 0.0, 0.0
        weights = problem.twin.weights(problem.optimum.theta)
        for part in problem.train.slices():
            X = problem.scaler.apply(problem.recipe, problem.train.inputs(part)).T
            squares = np.einsum("ij,ij->i", X, X)
            errors = problem.loss.derivative(X @ weights, problem.train.y(part))
            longest = max(longest, float(squares.max()))
            with np.errstate(over="ignore"):
                total += float((np.square(errors.T) * squares).sum())
        return longest, min(total / len(problem.train), 1e300)

    def _variance_share(self, size: int) -> float:
        """Returns v for a batch of this size."""
        rows = len(self.problem.train)
        return (rows - size) / (rows - 1) / size

    @property
    def _last_batch_excess(self) -> float:
        """An epoch's last batch holds whatever rows are left, so its v is greater by this."""
        left = len(self.problem.train) % self.batch_size
        return self._variance_share(left) - self._variance_share(self.batch_size) if left else 0.0

    @property
    def _batches(self) -> int:
        return math.ceil(len(self.problem.train) / self.batch_size)

    @property
    def mean_variance_share(self) -> float:
        return self._variance_share(self.batch_size) + self._last_batch_excess / self._batches

    @property
    def safe_rate(self) -> float:
        """This is 1 over a bound on a batch's curvature, which lies between the table's and one row's."""
        curvature = self.problem.curvature
        from_noise = self.mean_variance_share * curvature.of_one_row * self._row_sizes[0]
        return 1 / (curvature.lipschitz + from_noise)

    def noise_cost(self, rates: Floats) -> Floats:
        """Returns what the noise adds to the cost at the end of an epoch, at each of these rates."""
        curvature = self.problem.curvature
        f = np.maximum(np.outer(rates, curvature.eigenvalues) * self._batches / 2, 1e-6)
        uncancelled = (1 - np.tanh(f) / f) @ curvature.eigenvalues / curvature.trace
        steady = self._variance_share(self.batch_size) * uncancelled + self._last_batch_excess / self._batches
        # The short last batch has only just moved θ, by α times its noise.
        last_move = rates * curvature.largest_eigenvalue * self._last_batch_excess / 2
        return rates * self._row_sizes[1] * (steady / 4 + last_move)

    def remaining_cost(self, summed_rates: Floats) -> Floats:
        """Returns what is left of the start's excess cost once the steps' rates add up to each of these."""
        problem, curvature = self.problem, self.problem.curvature
        gap = problem.twin.centred(self.theta) - problem.optimum.theta
        excess = np.square(gap @ curvature.eigenvectors * np.sqrt(curvature.eigenvalues)) / 2
        return np.exp(-2 * np.outer(summed_rates, curvature.eigenvalues)) @ excess


def tune_for_noise(problem: Problem, plan: Plan, theta: Floats) -> Plan:
    """Chooses the rate that ends closest to the optimum in the steps allowed, and how long to run."""
    curvature, method, separated = problem.curvature, plan.method, problem.optimum.separated
    batch_size = 1 if plan.rule is Stochastic else method.batch_size
    plan = replace(plan, batch_size=min(batch_size, len(problem.train)))
    forecast, epoch = Forecast(problem, theta, plan.batch_size), plan.updates_per_epoch(len(problem.train))
    # A step's work is its arithmetic, fetching its rows, and its share of the shuffle.
    arithmetic = 5_000 * problem.target.outputs if problem.target.classes else 2_000
    work = arithmetic + 100 * plan.batch_size + 20_000 // epoch
    max_steps = max(epoch, min(500_000, MAX_UNSURE_WORK // work))
    hover = max(HOVER * problem.optimum.cost, 0.002 if separated else 0)

    rate = method.rate
    if rate is None:
        rates = min(batch_rate(problem), forecast.safe_rate) * 0.85 ** np.arange(80)
        excess = np.maximum(forecast.noise_cost(rates) / (3 if method.falling_rate else 1), hover)
        if not separated:
            excess = excess + forecast.remaining_cost(rates * max_steps)
        rate = round_down(rates[0 if problem.design.perfect else np.argmin(excess)])
    typical_curvature = limiting_curvature(problem) + forecast.mean_variance_share * curvature.trace
    plan = replace(plan, rate=rate, stable_below=2 * max(1 / typical_curvature, forecast.safe_rate))
    # With no noise, it converges.
    if problem.design.perfect or not (forecast.mean_variance_share or separated):
        return within_reach(problem, replace(plan, limit=max_steps), rate * curvature.smallest_eigenvalue)

    steps = 20_000.0
    if not separated:
        lengths = max_steps * 0.8 ** np.arange(60)
        remaining = forecast.remaining_cost(rate * lengths)
        if remaining[0] > 20 * hover:
            stalls_after = lengths[remaining <= 2 * remaining[0]].min()
            return replace(plan, limit=math.ceil(max(stalls_after, GLIMPSE * max_steps)), out_of_reach=True)
        # It gets time to arrive, and as long again to be seen hovering.
        steps = lengths[remaining <= hover / 10].min(initial=max_steps) * (10 if method.falling_rate else 2)
        if not problem.target.classes:  # a loss that turns straight limits the pace on the way there
            way = problem.twin.rms_score(problem.optimum.theta - theta)
            steps += 3 * way / (rate * problem.loss.max_derivative)
    epochs = math.ceil(min(max(steps, 100, min(5 * epoch, 1_000)), max_steps) / epoch)
    return replace(plan, limit=epochs * epoch)
