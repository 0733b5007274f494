"""Quasi-Newton: the curvature is learned from the steps (Broyden, Fletcher, Goldfarb and Shanno, 1970)."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.engine.optimizers.base import CurvatureRule, Script
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.reference.directions import BFGS_MEMORY, bfgs_direction
from core.engine.step import Step
from core.table import Floats
from core.words import later


class BFGS(CurvatureRule):
    explanation = later("Like Newton's method, but it learns the curvature from how the gradient changes.")
    formula = r"\theta \leftarrow \theta - \alpha \, B^{-1} g"  # not shown
    legend = later(
        "B is the curvature that the steps so far suggest. An automatic α is 1, unless that fits badly."
    )
    may_lengthen = True

    def direction(self, problem: Problem, plan: Plan, steps: Sequence[Step]) -> Floats:
        first = bisect_left(steps, plan.first_step, key=lambda step: step.number)
        if len(steps) - first > 1 and np.array_equal(steps[-1].theta, steps[-2].theta):
            return np.zeros(problem.objective.size)  # it has come to rest
        return bfgs_direction(problem.objective, steps[max(first, len(steps) - BFGS_MEMORY - 1) :])

    def tuned(self, problem: Problem, plan: Plan, theta: Floats) -> Plan:
        limit = min(2_000, 300 + 20 * problem.objective.size)
        return replace(plan, rate=plan.method.rate or 1.0, limit=limit, stable_below=2.0)

    def script(self, problem: Problem, plan: Plan) -> Script:
        return Script(
            f"visited = [*visited[-{BFGS_MEMORY}:], (theta.ravel(), g.ravel())]\n"
            "direction = bfgs_direction(visited).reshape(theta.shape)",
            setup="visited = []",
        )  # not shown


OPTIMIZER = BFGS()
