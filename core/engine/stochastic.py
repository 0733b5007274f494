"""Stochastic and mini-batch descent: θ ← θ − α·g, with g from the next few rows of a shuffled table."""

from functools import lru_cache

import numpy as np

from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.step import Step
from core.progress import checkpoint
from core.table import Indices


@lru_cache(maxsize=1)
def _shuffled(rows: int, seed: int, epoch: int) -> Indices:
    """Each epoch has a seed of its own, so a run can go on from any step."""
    return np.random.default_rng([seed, epoch]).permutation(rows)


def next_batches(problem: Problem, plan: Plan, number: int, most: int) -> Indices:
    """The training rows of up to `most` updates after this step: updates × batch size.

    The last batch of an epoch may be smaller than the others, and then comes alone.
    """
    rows, size = len(problem.train), plan.batch_size
    epoch, done = divmod(number - plan.first_step, plan.updates_per_epoch(rows))
    left = _shuffled(rows, problem.spec.seed, epoch)[done * size :]
    whole = min(most, len(left) // size)
    return left[: whole * size].reshape(whole, size) if whole else left[None]


def advance(problem: Problem, plan: Plan, step: Step, updates: int) -> Step:
    objective = problem.objective
    weights, errors = step.theta.reshape(objective.shape).copy(), objective.errors
    penalty = objective.penalty if problem.spec.l2 else None
    number, end = step.number, step.number + updates
    at_once = max(1, min(1_000, 200_000 // (plan.batch_size * objective.shape[1])))
    while number < end:
        checkpoint()
        batches = next_batches(problem, plan, number, min(end - number, at_once))
        count, size = batches.shape
        # All that does not depend on θ is done for many updates at once, which keeps the loop short.
        scaled = problem.scaler.apply(problem.recipe, problem.train.inputs(batches.ravel()))
        rows = np.ascontiguousarray(scaled.T).reshape(count, size, -1)
        ys = problem.train.y(batches.ravel()).reshape(count, 1, size)
        rates = np.broadcast_to(plan.rate_at(number + np.arange(count, dtype=float)), count)
        shares = rows * (rates / size)[:, None, None]
        for x, y, share, rate in zip(rows.transpose(0, 2, 1), ys, shares, rates.tolist(), strict=True):
            move = errors(weights.dot(x), y).dot(share)
            if penalty is not None:
                move += rate * penalty * weights
            weights -= move
        number += count
    theta = weights.ravel()
    return Step(end, theta, *objective.evaluate(theta))
