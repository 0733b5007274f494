"""AdaGrad (Duchi, Hazan and Singer, 2011)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.engine.optimizers.base import GradientRule, Move, Script, Update, Working, shown
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.tuning.budget import most_unsure_steps
from core.engine.tuning.rates import EPSILON, round_down, stride
from core.table import Floats
from core.words import later


class State(NamedTuple):
    squares: Floats


class AdaGrad(GradientRule):
    explanation = later("Each parameter has its own step size, which shrinks as its gradients add up.")
    formula = (
        r"s \leftarrow s + g^2 \qquad "
        r"\theta \leftarrow \theta - \alpha \, \frac{g}{\sqrt{s} + \epsilon}"
    )  # not shown
    legend = later("s is the sum of all the squared gradients so far.")
    state = State

    def update(self, now: Update, state: State) -> Move:
        squares = state.squares + now.gradient**2
        rates = now.rate / (np.sqrt(squares) + EPSILON)
        return Move(now.theta - rates * now.gradient, rates, State(squares))

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        # Its steps only ever shrink, so the first are bold.
        rate = plan.method.rate or round_down(stride(problem, theta, strides=3, caution=0.5))
        return replace(plan, rate=rate, limit=most_unsure_steps(problem))

    def working(self, now: Update, before: State, after: State, j: int) -> Working:
        g, s = shown(now.gradient[j]), shown(after.squares[j])
        return Working(f"{g} ÷ (√{s} + {shown(EPSILON)})", f"s = {shown(before.squares[j])} + {g}² = {s}")

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script(
            f"squares = squares + g**2\n"
            f"rates = rate / (np.sqrt(squares) + {EPSILON})\n"
            "theta = theta - rates * g",
            setup="squares = 0",
            rates="rates",
        )  # not shown


OPTIMIZER = AdaGrad()
