"""Newton's method: the gradient divided by the curvature."""

from collections.abc import Sequence
from dataclasses import replace

from core.engine.optimizers.base import CurvatureRule, Script
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.reference.directions import newton_direction
from core.engine.step import Step
from core.engine.tuning.budget import E_FOLDS, most_steps
from core.table import Floats
from core.words import later


class Newton(CurvatureRule):
    explanation = later(
        "Each step uses the curvature as well as the gradient, and jumps to where the bottom should be."
    )
    formula = r"\theta \leftarrow \theta - \alpha \, H^{-1} g"  # not shown
    legend = later(
        "H⁻¹g is the gradient divided by the curvature H. An automatic α is 1, or less if that is too far."
    )

    def can_fit(self, problem: Problem) -> bool:
        return problem.loss.is_smooth

    def direction(self, problem: Problem, plan: Plan, steps: Sequence[Step]) -> Floats:
        return newton_direction(problem.objective, steps[-1])

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        rate = plan.method.rate or 1.0
        wanted = 200 + 2 * E_FOLDS / rate
        # Working out the Hessian from the rows is as dear as a few dozen gradients.
        out_of_reach = wanted > max(1_000, most_steps(problem) // (10 if problem.is_least_squares else 30))
        limit = 200 if out_of_reach else int(wanted)
        return replace(plan, rate=rate, limit=limit, stable_below=2.0, out_of_reach=out_of_reach)

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script("direction = newton_direction(theta)")  # not shown


OPTIMIZER = Newton()
