"""A run stops when it has converged, has diverged, or has used up its steps."""

import math
from collections.abc import Sequence
from itertools import pairwise

from core.lecture.losses import NumberLoss
from core.solvers.optimum import NEAR_THE_BOUND
from core.solvers.twin import Step
from core.training.plan import Plan
from core.training.problem import Problem
from core.training.run import Status

# This many rises above the starting cost, at a rate that cannot settle, are enough to show the overshooting.
OVERSHOOTS_SHOWN = 10
# A cost has exploded when it is this many times that of the start.
EXPLODED = 1e12


class StoppingRule:
    """This judges the steps of one plan. `steps` are those that the plan has so far, from its first."""

    def __init__(self, problem: Problem, plan: Plan, steps: Sequence[Step]) -> None:
        self._problem, self._plan = problem, plan
        # A cost is bad if it is worse than where the plan began, and worse than a model of zeros.
        self._bad_cost = max(steps[0].cost, problem.optimum.path[0].cost) * (1 + 1e-9)
        self._near_cost = problem.optimum.cost + 1e-9 * self._bad_cost
        self._overshoots = self._steps_at_lowest_cost = 0
        for before, after in pairwise(steps):
            self.note(before, after)

    def note(self, before: Step, after: Step) -> None:
        """Takes account of one more recorded step."""
        if after.cost > max(self._bad_cost, before.cost):
            self._overshoots += 1
        if after.cost <= self._problem.optimum.cost * (1 + 1e-13):
            self._steps_at_lowest_cost += 1

    def status_at(self, step: Step) -> Status | None:
        """Returns how the run ends at this step, or None if it goes on."""
        plan = self._plan
        is_last = step.number >= plan.last_step and not plan.hands_over
        if step.cost > self._bad_cost and self._has_diverged(step, is_last):
            return "diverged"
        # A run whose length the user chose takes every step, even after it has arrived.
        may_stop = is_last or not plan.method.has_length
        if self._problem.optimum.separated:
            return "separated" if is_last or (may_stop and self._is_near_lower_bound(step)) else None
        if may_stop and step.cost <= self._near_cost and self._has_converged(step):
            return "converged"
        return "step_limit" if is_last else None

    def _has_converged(self, step: Step) -> bool:
        problem, loss = self._problem, self._problem.loss
        # A cost with straight parts can have a level floor, all of which is the optimum.
        has_straight_parts = problem.spec.l1 or (isinstance(loss, NumberLoss) and loss.delta is not None)
        has_settled = self._steps_at_lowest_cost >= 5 and self._plan.rule.uses_curvature
        if has_straight_parts and has_settled and problem.optimum.is_certain:
            return True
        return problem.is_at_optimum(step.theta)

    def _is_near_lower_bound(self, step: Step) -> bool:
        optimum, plan = self._problem.optimum, self._plan
        if not plan.rule.uses_curvature:
            return not plan.hands_over and step.cost <= (optimum.lower_bound or 0) + NEAR_THE_BOUND
        # Where only some rows are separated, the others' coefficients need as many steps as in the search.
        newton_steps = len(optimum.path) - 1 - optimum.bfgs_steps
        has_settled = not optimum.lower_bound or step.number - plan.first_step >= newton_steps
        return has_settled and step.cost <= optimum.cost

    def _has_diverged(self, step: Step, is_last: bool) -> bool:
        plan, has_exploded = self._plan, step.cost > EXPLODED * self._bad_cost
        if plan.rate_at(step.number) > (plan.stable_below or math.inf):
            has_been_seen = has_exploded and step.number - plan.first_step >= 3
            return has_been_seen or is_last or self._overshoots >= OVERSHOOTS_SHOWN
        if plan.batch_size and has_exploded:
            return True  # a few extreme rows can upset a rate that suits the average one
        return is_last and step.cost > 100 * self._bad_cost
