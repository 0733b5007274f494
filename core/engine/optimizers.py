"""The update rules. Each takes a step to the next one; α is the rate and g the gradient."""

from collections.abc import Callable

import numpy as np

from core.engine.plan import ADAM_EPSILON, Plan
from core.engine.problem import Problem
from core.engine.reference.optimum import step_downhill
from core.engine.settings import OptimizerName
from core.engine.step import Step
from core.table import Floats

ADAM_SQUARES = 0.999

# The new θ, and what the optimizer carries along.
Move = tuple[Floats, tuple[Floats, ...]]
Rule = Callable[[Problem, Plan, Step], Step]


def _recalled(plan: Plan, step: Step, count: int) -> tuple[Floats, ...]:
    """A new plan starts with an empty memory."""
    return step.memory if step.number > plan.first_step else (np.zeros_like(step.theta),) * count


def batch(plan: Plan, step: Step) -> Move:
    """θ ← θ − α·g"""
    return step.theta - plan.rate_at(step.number) * step.gradient, ()


def momentum(plan: Plan, step: Step) -> Move:
    """v ← β·v + g, then θ ← θ − α·v (Polyak, 1964)"""
    (velocity,) = _recalled(plan, step, 1)
    velocity = plan.momentum * velocity + step.gradient
    return step.theta - plan.rate_at(step.number) * velocity, (velocity,)


def adam(plan: Plan, step: Step) -> Move:
    """Running means of g and g², corrected for starting at 0: θ ← θ − α·m̂ / (√v̂ + ε) (Kingma and Ba, 2015)"""
    mean, square = _recalled(plan, step, 2)
    mean = plan.momentum * mean + (1 - plan.momentum) * step.gradient
    square = ADAM_SQUARES * square + (1 - ADAM_SQUARES) * step.gradient**2
    m_hat, v_hat = adam_corrected(plan, step.number + 1, mean, square)
    theta = step.theta - plan.rate_at(step.number) * m_hat / (np.sqrt(v_hat) + ADAM_EPSILON)
    return theta, (mean, square)


def adam_corrected(plan: Plan, number: int, mean: Floats, square: Floats) -> tuple[Floats, Floats]:
    updates = number - plan.first_step
    return mean / (1 - plan.momentum**updates), square / (1 - ADAM_SQUARES**updates)


def newton(problem: Problem, plan: Plan, step: Step) -> Step:
    """θ ← θ − α·H⁻¹g, with H the curvature. The automatic α is 1, halved while the cost would rise."""
    if plan.retraces_search:
        path = problem.optimum.path
        return path[min(step.number + 1, len(path) - 1)]._replace(number=step.number + 1)
    direction = problem.objective.newton_direction(step.theta, step.gradient)
    if plan.method.rate is None and not problem.is_linear:
        return step_downhill(problem.objective, step, direction)
    theta = step.theta - plan.rate * direction
    return Step(step.number + 1, theta, *problem.objective.evaluate(theta))


def exact(problem: Problem, plan: Plan, step: Step) -> Step:
    """Straight to the optimum."""
    return problem.optimum.path[-1]._replace(number=step.number + 1)


# These need only the gradient.
MOVES: dict[OptimizerName, Callable[[Plan, Step], Move]] = {
    "batch": batch,
    "momentum": momentum,
    "adam": adam,
}


def _first_order(problem: Problem, plan: Plan, step: Step) -> Step:
    theta, memory = MOVES[plan.optimizer](plan, step)
    cost, gradient = problem.objective.evaluate(theta)
    return Step(step.number + 1, theta, cost, gradient, memory)


# The stochastic methods use the batch rule on a few rows at a time: see stochastic.py.
RULES: dict[OptimizerName, Rule] = {
    **dict.fromkeys(MOVES, _first_order),
    "newton": newton,
    "exact": exact,
}
