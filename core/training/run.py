"""A run is the record of a descent."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from core.errors import UserError
from core.model.model import Model
from core.model.settings import Method
from core.solvers.twin import Step
from core.training.plan import Plan
from core.training.planning import make_plan, plan_after, starting_point
from core.training.problem import Problem
from core.words import tr

Status = Literal["converged", "step_limit", "diverged", "separated"]

MAX_COST = 1e250


@dataclass(eq=False)
class Run:
    """Steps are only ever appended, so one thread can read a run while another extends it."""

    problem: Problem
    # There is a plan for each stretch: a run can be paused and continued with another method, and `auto`
    # hands over.
    plans: tuple[Plan, ...]
    # These are every early step, then fewer and fewer, and always the last.
    steps: list[Step]
    # This is None until the run ends.
    status: Status | None = None

    @property
    def plan(self) -> Plan:
        return self.plans[-1]

    @property
    def methods(self) -> tuple[str, ...]:
        """These are the optimizers that really ran, in order."""
        ran = [plan.optimizer for plan in self.plans if plan.first_step < self.last.number]
        return tuple(name for name, _ in groupby(ran or [self.plans[0].optimizer]))

    @property
    def last(self) -> Step:
        return self.steps[-1]

    @property
    def model(self) -> Model:
        return self.problem.model(self.last.theta)

    def plan_at(self, number: int) -> Plan:
        """Returns the plan of the update that leaves this step."""
        return next(plan for plan in reversed(self.plans) if plan.first_step <= number)

    def index_at(self, number: float) -> int:
        """Returns where the last recorded step up to this one is in `steps`."""
        return max(0, bisect_right(self.steps, number, key=lambda step: step.number) - 1)

    def passes(self, number: int) -> float:
        """Returns how many times the updates up to this step went through the training rows."""
        ends = [*(plan.first_step for plan in self.plans[1:]), number]
        return sum(
            max(0, min(end, number) - plan.first_step) / plan.updates_per_epoch(len(self.problem.train))
            for plan, end in zip(self.plans, ends, strict=True)
        )

    def record(self, step: Step) -> None:
        if test := self.problem.test_objective:
            step = step._replace(test_cost=test.cost(step.theta))
        self.steps.append(step)

    def hand_over(self) -> None:
        """Goes on from a plan that `hands_over` and has reached its limit."""
        # The steps of every plan that handed over to this one count against the user's number of steps.
        first = len(self.plans) - 1
        while first and (before := self.plans[first - 1]).hands_over and before.method == self.plan.method:
            if before.last_step != self.plans[first].first_step:
                break
            first -= 1
        taken = self.last.number - self.plans[first].first_step
        self.plans = (*self.plans, plan_after(self.problem, self.plan, self.last.theta, taken))

    def branch(self, index: int, method: Method | None = None) -> "Run":
        """Returns a run that shares the steps up to `index`, and goes on with another method if given."""
        step = self.steps[index]
        if method is None:
            plans = tuple(plan for plan in self.plans if plan.first_step <= step.number)
        else:
            earlier = (plan for plan in self.plans if plan.first_step < step.number)
            plans = (*earlier, make_plan(self.problem, method, step.theta, step.number))
        return Run(self.problem, plans, self.steps[: index + 1])


def start_run(problem: Problem, method: Method) -> Run:
    """Returns a run that has a plan and its starting point, and has taken no step yet."""
    theta = starting_point(problem, method)
    with np.errstate(over="ignore", invalid="ignore"):
        first = problem.optimum.path[0]  # the search for the optimum began at zero too
        if theta.any() or problem.objective is not problem.twin:
            first = Step(0, theta, problem.objective.cost(theta), problem.objective.gradient(theta))
    if not first.cost < MAX_COST:
        raise UserError(
            tr("With those starting values, the cost is too large to calculate."), tr("Use smaller numbers.")
        )
    run = Run(problem, (make_plan(problem, method, theta),), [])
    run.record(first)
    return run
