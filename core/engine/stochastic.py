"""Stochastic and mini-batch descent: θ ← θ − α·g, with g from the next few rows of a shuffled table."""

import operator
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate, pairwise, starmap
from typing import Any

import numpy as np

from core.engine.least_squares import LeastSquares
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.step import Step
from core.progress import checkpoint
from core.table import Indices


@lru_cache(maxsize=3)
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
    theta = step.theta.copy()
    weights = theta if objective.shape[0] == 1 else theta.reshape(objective.shape)
    errors = objective.errors if isinstance(objective, LeastSquares) else objective.loss.errors
    times = operator.mul if _one_error_each(problem, plan) else np.ndarray.dot
    end = step.number + updates
    at_once = max(1, min(1_000, 100_000 // (plan.batch_size * objective.shape[1])))
    for number in range(step.number, end, at_once):
        checkpoint()
        for x, y, share, kept in _updates(problem, plan, number, min(at_once, end - number)):
            move = times(errors(weights.dot(x), y), share)
            if kept is not None:
                weights *= kept
            weights -= move
    return Step(end, theta, *objective.evaluate(theta))


def _one_error_each(problem: Problem, plan: Plan) -> bool:
    """Then the error is a plain number, which is much quicker than an array of one."""
    return plan.batch_size == 1 and problem.target.outputs == 1


def _updates(problem: Problem, plan: Plan, number: int, count: int) -> Iterable[tuple[Any, ...]]:
    """All that does not depend on θ, worked out for many updates at once to keep the loop short.

    For each update: x (terms × rows), y, α·x / n (rows × terms), and what the penalty leaves of each weight.
    """
    batches, sizes = [], list[int]()
    while len(sizes) < count:
        alike = next_batches(problem, plan, number + len(sizes), count - len(sizes))
        batches.append(alike.ravel())
        sizes += [alike.shape[1]] * len(alike)
    order = np.concatenate(batches)
    x, y = problem.scaler.apply(problem.recipe, problem.train.inputs(order)), problem.train.y(order)
    rows = np.ascontiguousarray(x.T)
    rates = np.broadcast_to(plan.rate_at(number + np.arange(count, dtype=float)), count)
    shares = rows * np.repeat(rates / sizes, sizes)[:, None]
    kept = 1 - np.outer(rates, problem.objective.penalty) if problem.spec.l2 else [None] * count
    if _one_error_each(problem, plan):
        return zip(rows, y.tolist(), shares, kept, strict=True)
    parts = starmap(slice, pairwise([0, *accumulate(sizes)]))
    return ((rows[part].T, y[part], shares[part], left) for part, left in zip(parts, kept, strict=True))
