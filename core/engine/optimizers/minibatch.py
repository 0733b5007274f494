"""Mini-batch descent: the batch rule, with g from the next few rows of a shuffled table."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from core.engine.fast.updates import after_updates
from core.engine.optimizers.batch import Batch
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.step import Step
from core.engine.tuning.noise import tuned_for_noise
from core.progress import checkpoint
from core.table import Floats, Indices
from core.words import later


class MiniBatch(Batch):
    explanation = later(
        "Each step follows the gradient of a few shuffled rows, so it goes downhill on average."
    )
    legend = later("n is the number of rows in this step's batch.")
    is_stochastic = True

    def batch_size(self, plan: Plan) -> int:
        return plan.method.batch_size

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        size = min(self.batch_size(plan), len(problem.train))
        return tuned_for_noise(problem, replace(plan, batch_size=size), theta)

    def advance(self, problem: Problem, plan: Plan, steps: Sequence[Step], updates: int) -> Step:
        objective, theta, first = problem.objective, steps[-1].theta, steps[-1].number
        at_once = max(1, min(1_000, 100_000 // (plan.batch_size * objective.shape[1])))
        for number in range(first, first + updates, at_once):
            checkpoint()
            count = min(at_once, first + updates - number)
            rates = np.broadcast_to(plan.rate_at(number + np.arange(count, dtype=float)), count)
            theta = after_updates(objective, theta, *_batches(problem, plan, number, count), rates)
        return objective.step_at(first + updates, theta)


def next_batch(problem: Problem, plan: Plan, number: int) -> Indices:
    """The training rows of the update that leaves this step."""
    (rows,), (size,) = _batches(problem, plan, number, 1)
    return rows[:size]


def _batches(problem: Problem, plan: Plan, number: int, count: int) -> tuple[Indices, Indices]:
    """The rows of so many updates from this step (updates × batch size), and how many each really has.

    The last batch of an epoch may be short, and is filled up with rows that do not count.
    """
    rows, size = len(problem.train), plan.batch_size
    per_epoch, first = plan.updates_per_epoch(rows), number - plan.first_step
    filling, parts = np.zeros(per_epoch * size - rows, np.intp), []
    for epoch in range(first // per_epoch, math.ceil((first + count) / per_epoch)):
        start, order = first - epoch * per_epoch, _shuffled(rows, problem.spec.seed, epoch)
        parts += [order[max(0, start) * size : (start + count) * size], filling]
    sizes = np.minimum(size, rows - (first + np.arange(count)) % per_epoch * size)
    return np.concatenate(parts)[: count * size].reshape(count, size), sizes


@lru_cache(maxsize=3)
def _shuffled(rows: int, seed: int, epoch: int) -> Indices:
    """Each epoch has a seed of its own, so a run can go on from any step."""
    return np.random.default_rng([seed, epoch]).permutation(rows)


OPTIMIZER = MiniBatch()
