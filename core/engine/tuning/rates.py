"""Learning rates that several optimizers start from."""

import math

import numpy as np

from core.engine.problem import Problem
from core.table import Floats

# Keeps the methods that divide by the gradient's size from dividing by 0.
EPSILON = 1e-8


def round_down(rate: float) -> float:
    """To two digits."""
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit * (1 + 1e-9)) * unit:.2g}")


def batch_rate(problem: Problem) -> float:
    """Safe everywhere, and slow enough to watch: the best rate can finish a round bowl in one step."""
    bowl = problem.bowl
    # A log loss flattens towards its optimum, so with a single term the first steps set the pace.
    longest_step = 0.4 if not problem.is_linear and problem.objective.size == 2 else 1.0
    return round_down(min(longest_step / bowl.lipschitz, 0.2 / bowl.flattest))


def sharpest_curvature(problem: Problem) -> float:
    """What a rate has to be stable at. Separated classes have no optimum, so for them it is a guide."""
    return problem.bowl.lipschitz / 4 if problem.optimum.separated else problem.bowl.sharpest


def stride(problem: Problem, theta: Floats, strides: float, caution: float) -> float:
    """For an optimizer that moves each parameter by about its rate, however steep the ground is.

    It takes at least `strides` to cover the longest way. And even if all parameters move the same way, the
    scores change by no more than their error divided by `caution`.
    """
    objective, best = problem.objective, problem.optimum.theta
    sizes = objective.term_sizes[: objective.shape[1]]
    out_by = max(objective.length(best - theta), 1e-3 * objective.length(best)) or 1.0
    if not problem.is_linear:
        out_by = min(out_by, 10)
    rate = min(float(np.abs(best - theta).max()) / strides or math.inf, out_by / sizes.sum() / caution)
    # Where the gradient is smaller than ε it does count, and the rate has to make up for it.
    return rate * (1 + EPSILON / (min(out_by, problem.loss.most_derivative * 10) * sizes.max()))
