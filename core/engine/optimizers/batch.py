"""Batch gradient descent: every step follows the gradient of all the rows."""

from dataclasses import replace

from core.engine.optimizers.base import GradientRule, Move, Script, Update, Working, shown
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.tuning.budget import most_steps, within_reach
from core.engine.tuning.rates import batch_rate, sharpest_curvature
from core.table import Floats
from core.words import later


class Batch(GradientRule):
    explanation = later("Each step goes downhill, and the steps shrink as the ground flattens.")
    formula = r"\theta \leftarrow \theta - \alpha \, g"  # not shown

    def update(self, now: Update, state: object) -> Move:
        return Move(now.theta - now.rate * now.gradient, now.rate)

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        rate = plan.method.rate or batch_rate(problem)
        plan = replace(
            plan, rate=rate, limit=most_steps(problem), stable_below=2 / sharpest_curvature(problem)
        )
        return within_reach(problem, plan, rate * problem.bowl.flattest)

    def working(self, now: Update, before: object, after: object, j: int) -> Working:
        return Working(shown(now.gradient[j]))

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script("theta = theta - rate * g")  # not shown


OPTIMIZER = Batch()
