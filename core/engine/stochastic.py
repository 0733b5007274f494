"""Stochastic and mini-batch descent: θ ← θ − α·g, with g from the next few rows of a shuffled table."""

import math
import operator
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.step import Step
from core.progress import checkpoint
from core.table import Indices


@lru_cache(maxsize=3)
def _shuffled(rows: int, seed: int, epoch: int) -> Indices:
    """Each epoch has a seed of its own, so a run can go on from any step."""
    return np.random.default_rng([seed, epoch]).permutation(rows)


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
        start = first - epoch * per_epoch
        parts += [
            _shuffled(rows, problem.spec.seed, epoch)[max(0, start) * size : (start + count) * size],
            filling,
        ]
    sizes = np.minimum(size, rows - (first + np.arange(count)) % per_epoch * size)
    return np.concatenate(parts)[: count * size].reshape(count, size), sizes


def advance(problem: Problem, plan: Plan, step: Step, updates: int) -> Step:
    objective, link = problem.objective, problem.objective.link
    theta = link.stretch * step.theta
    weights = theta if objective.shape[0] == 1 else theta.reshape(objective.shape)
    bend: Callable[[Any], Any] = link.bend_one if _one_error_each(problem, plan) else link.bend
    times = operator.mul if _one_error_each(problem, plan) else np.ndarray.dot
    end = step.number + updates
    at_once = max(1, min(1_000, 100_000 // (plan.batch_size * objective.shape[1])))
    for number in range(step.number, end, at_once):
        checkpoint()
        for x, aim, share, kept in _updates(problem, plan, number, min(at_once, end - number)):
            move = times(bend(weights.dot(x)) - aim, share)
            if kept is not None:
                weights *= kept
            weights -= move
    theta /= link.stretch
    return Step(end, theta, *objective.evaluate(theta))


def _one_error_each(problem: Problem, plan: Plan) -> bool:
    return plan.batch_size == 1 and problem.target.outputs == 1


def _updates(problem: Problem, plan: Plan, number: int, count: int) -> Iterable[tuple[Any, ...]]:
    """All that does not depend on θ, worked out for many updates at once to keep the loop short.

    For each update: x (terms × rows), the aim, α·x / n (rows × terms), and what the penalty leaves of each
    weight. The loop works on the link's stretch times θ, so the shares carry that stretch too.
    """
    link, (order, sizes) = problem.objective.link, _batches(problem, plan, number, count)
    x = problem.scaler.apply(problem.recipe, problem.train.inputs(order.ravel()))
    rows = np.ascontiguousarray(x.T).reshape(*order.shape, -1)
    aims = link.aim(problem.train.y(order.ravel()))
    rates = np.broadcast_to(plan.rate_at(number + np.arange(count, dtype=float)), count)
    shares = rows * (link.stretch**2 * rates / sizes)[:, None, None]
    shares[sizes < plan.batch_size, sizes.min() :] = 0
    kept = 1 - np.outer(rates, problem.objective.penalty) if problem.spec.l2 else [None] * count
    if _one_error_each(problem, plan):
        return zip(rows[:, 0], aims.tolist(), shares[:, 0], kept, strict=True)
    by_update = np.moveaxis(aims.reshape(*aims.shape[:-1], *order.shape), -2, 0)
    return zip(rows.mT, by_update, shares, kept, strict=True)
