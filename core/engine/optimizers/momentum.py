"""Momentum: the heavy ball (Polyak, 1964)."""

import math
from dataclasses import replace
from typing import NamedTuple

from core.engine.optimizers.base import GradientRule, Move, Script, Update, Working, shown
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.tuning.budget import most_steps, within_reach
from core.engine.tuning.rates import round_down, sharpest_curvature
from core.formatting import exact
from core.table import Floats
from core.words import later

USUAL = 0.9


class State(NamedTuple):
    velocity: Floats


class Momentum(GradientRule):
    explanation = later(
        "Each step keeps some of the last one's speed, so it may roll past the bottom and back."
    )
    formula = r"v \leftarrow \beta \, v + g \qquad \theta \leftarrow \theta - \alpha \, v"  # not shown
    legend = later("v is the velocity, and β is the share of it that is kept.")
    state = State

    def update(self, now: Update, state: State) -> Move:
        beta = now.plan.momentum
        velocity = beta * state.velocity + now.gradient
        return Move(now.theta - now.rate * velocity, now.rate / (1 - beta), State(velocity))

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        bowl, beta = problem.bowl, USUAL
        rate = plan.method.rate or round_down(min(1 / bowl.lipschitz, 0.05 / bowl.flattest))
        if (
            plan.method.rate is None
            and problem.loss.is_smooth
            and not (problem.optimum.separated or problem.spec.l1)
        ):
            # With this β the flattest direction is critically damped.
            beta = 1 - round_down(1 - (1 - math.sqrt(rate * bowl.flattest)) ** 2)
            beta = round(min(max(USUAL, beta), 0.9999), 6)
        pace = min(rate * bowl.flattest / (1 - beta), (1 - beta) / 2)
        plan = within_reach(problem, replace(plan, limit=most_steps(problem)), pace)
        if plan.out_of_reach:
            beta = USUAL  # any more, and it would still be swinging when it stops
        return replace(
            plan, rate=rate, momentum=beta, stable_below=2 * (1 + beta) / sharpest_curvature(problem)
        )

    def working(self, now: Update, before: State, after: State, j: int) -> Working:
        kept, velocity = f"{shown(now.plan.momentum)} × {shown(before.velocity[j])}", shown(after.velocity[j])
        return Working(velocity, f"v = {kept} + {shown(now.gradient[j])} = {velocity}")

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script(
            "velocity = beta * velocity + g\ntheta = theta - rate * velocity",
            setup=f"beta, velocity = {exact(plan.momentum)}, 0",
            rates="rate / (1 - beta)",
        )  # not shown


OPTIMIZER = Momentum()
