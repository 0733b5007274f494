"""Adam (Kingma and Ba, 2015)."""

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

BETA_1, BETA_2 = 0.9, 0.999


class State(NamedTuple):
    mean: Floats
    mean_square: Floats

    def corrected(self, t: int) -> tuple[Floats, Floats]:
        """m̂ and v̂. Both means began at 0, which these divisions make up for."""
        return self.mean / (1 - BETA_1**t), self.mean_square / (1 - BETA_2**t)


class Adam(GradientRule):
    explanation = later(
        "Running means of the gradient and of its square give each parameter its own step size."
    )
    formula = r"\theta \leftarrow \theta - \alpha \, \frac{\hat{m}}{\sqrt{\hat{v}} + \epsilon}"  # not shown
    legend = later("m̂ and v̂ are running means of g and g², corrected for starting at 0.")
    state = State

    def update(self, now: Update, state: State) -> Move:
        state = State(
            BETA_1 * state.mean + (1 - BETA_1) * now.gradient,
            BETA_2 * state.mean_square + (1 - BETA_2) * now.gradient**2,
        )
        m_hat, v_hat = state.corrected(now.t)
        rates = now.rate / (np.sqrt(v_hat) + EPSILON)
        return Move(now.theta - rates * m_hat, rates, state)

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        rate = plan.method.rate or round_down(stride(problem, theta, strides=30, caution=2))
        return replace(plan, rate=rate, limit=most_unsure_steps(problem))

    def working(self, now: Update, before: State, after: State, j: int) -> Working:
        m_hat, v_hat = after.corrected(now.t)
        return Working(f"{shown(m_hat[j])} ÷ (√{shown(v_hat[j])} + {shown(EPSILON)})")

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script(
            "mean = beta1 * mean + (1 - beta1) * g\n"
            "mean_square = beta2 * mean_square + (1 - beta2) * g**2\n"
            "# Both means began at zero, which these divisions make up for.\n"
            "m_hat, v_hat = mean / (1 - beta1 ** (step + 1)), mean_square / (1 - beta2 ** (step + 1))\n"
            f"rates = rate / (np.sqrt(v_hat) + {EPSILON})\n"
            "theta = theta - rates * m_hat",
            setup=f"beta1, beta2 = {BETA_1}, {BETA_2}\nmean = mean_square = 0",
            rates="rates",
        )  # not shown


OPTIMIZER = Adam()
