"""RMSProp (Tieleman and Hinton, 2012)."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.engine.optimizers.base import GradientRule, Move, Script, Update, Working, shown
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.tuning.budget import HOVER, most_unsure_steps
from core.engine.tuning.rates import EPSILON, round_down, stride
from core.table import Floats
from core.words import later

KEPT, NEW = 0.9, 0.1


class State(NamedTuple):
    mean_square: Floats


class RMSProp(GradientRule):
    explanation = later(
        "Each parameter's gradient is divided by its recent size, so all move at about one pace."
    )
    formula = (
        r"s \leftarrow 0.9 \, s + 0.1 \, g^2 \qquad "
        r"\theta \leftarrow \theta - \alpha \, \frac{g}{\sqrt{s} + \epsilon}"
    )  # not shown
    legend = later("s is a running mean of the squared gradient.")
    state = State

    def update(self, now: Update, state: State) -> Move:
        mean_square = KEPT * state.mean_square + NEW * now.gradient**2
        rates = now.rate / (np.sqrt(mean_square) + EPSILON)
        return Move(now.theta - rates * now.gradient, rates, State(mean_square))

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        """Its steps do not shrink with the gradient, so it ends up hopping to and fro by about its rate."""
        bowl, brisk = problem.bowl, stride(problem, theta, strides=30, caution=2)
        quiet = 2 * math.sqrt(2 * HOVER * problem.optimum.cost / (bowl.sharpest * problem.objective.size))
        rate = plan.method.rate or round_down(
            brisk if problem.optimum.separated else np.clip(quiet, brisk / 50, brisk)
        )
        way = float(np.abs(problem.optimum.theta - theta).max())
        wanted = (200 + 2 * way / rate + 3 * bowl.sharpest / bowl.flattest) * (
            5 if plan.method.falling_rate else 1
        )
        return replace(plan, rate=rate, limit=math.ceil(min(wanted, most_unsure_steps(problem))))

    def working(self, now: Update, before: State, after: State, j: int) -> Working:
        g, s = shown(now.gradient[j]), shown(after.mean_square[j])
        mixed = f"{shown(KEPT)} × {shown(before.mean_square[j])} + {shown(NEW)} × {g}²"
        return Working(f"{g} ÷ (√{s} + {shown(EPSILON)})", f"s = {mixed} = {s}")

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script(
            f"mean_square = {KEPT} * mean_square + {NEW} * g**2\n"
            f"rates = rate / (np.sqrt(mean_square) + {EPSILON})\n"
            "theta = theta - rates * g",
            setup="mean_square = 0",
            rates="rates",
        )  # not shown


OPTIMIZER = RMSProp()
