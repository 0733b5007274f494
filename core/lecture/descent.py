"""Gradient descent takes one step downhill after another."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count

import numpy as np

from core.lecture import Floats, Indices
from core.lecture.objective import Objective
from core.lecture.optimizers import Rule

# Gives the rate α for step t. Only a line search looks at θ and the direction too.
LearningRate = Callable[[int, Floats, Floats], float]


def gradient_descent(
    theta: Floats, batches: Iterable[Objective], rule: Rule, learning_rate: LearningRate
) -> Iterator[Floats]:
    """Yields the parameters θ after each step. It is up to the caller to stop.

    For batch descent, every batch is the whole table: `itertools.repeat(objective)`.
    """
    for t, batch in enumerate(batches):
        g = batch.gradient(theta)
        direction = rule.direction(theta, g)  # for plain descent, this is g itself
        rate = learning_rate(t, theta, direction)
        theta = theta - rate * direction  # θ ← θ − α·g
        for penalty in batch.penalties:
            theta = penalty.shrink(theta, rate * rule.gain())  # only the lasso does anything here
        yield theta


def shuffled_batches(objective: Objective, rows: int, size: int, seed: int, done: int) -> Iterator[Objective]:
    """Yields mini-batches for ever, after the first `done`. An epoch uses each of the rows once."""
    first_epoch, skipped = divmod(done, len(range(0, rows, size)))
    for epoch in count(first_epoch):
        yield from objective.batches(shuffled_rows(rows, seed, epoch)[skipped * size :], size)
        skipped = 0


@lru_cache(maxsize=3)
def shuffled_rows(rows: int, seed: int, epoch: int) -> Indices:
    """Returns an epoch's order of the rows. Each epoch has its own seed, so a run can resume anywhere."""
    return np.random.default_rng([seed, epoch]).permutation(rows)
