"""No descent: one step to the optimum."""

from collections.abc import Sequence
from dataclasses import replace

from core.engine.optimizers.base import Optimizer, Script, Worked
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.step import Step
from core.table import Floats
from core.words import later


class Exact(Optimizer):
    explanation = later("There is no descent: the parameters go straight to the lowest cost.")
    formula = r"\theta \leftarrow \theta^{*}"  # not shown
    legend = explanation
    has_rate = False
    uses_curvature = True

    def formula_for(self, problem: Problem) -> str:
        if not problem.is_least_squares or problem.spec.l1:
            return self.formula
        ridge = r" + \lambda I" if problem.spec.l2 else ""  # not shown
        return rf"\theta \leftarrow (X^T X{ridge})^{{-1}} X^T y"  # not shown

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        return replace(plan, limit=1)

    def advance(self, problem: Problem, plan: Plan, steps: Sequence[Step], updates: int) -> Step:
        return problem.optimum.step._replace(number=steps[-1].number + updates)

    def worked(self, problem: Problem, plan: Plan, steps: Sequence[Step], count: int) -> Worked:
        return Worked(1.0, [], problem.optimum.theta, problem.optimum.theta)

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script("theta = optimum()")  # not shown


OPTIMIZER = Exact()
