"""The record of a descent."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from core.engine.model import Model
from core.engine.plan import Plan
from core.engine.planning import make_plan, plan_after, starting_point
from core.engine.problem import Problem
from core.engine.settings import Method
from core.engine.step import Step
from core.errors import UserError
from core.words import tr

Status = Literal["converged", "step_limit", "diverged", "separated"]

LARGEST_COST = 1e250


@dataclass(eq=False)
class Run:
    """Steps are only ever appended, so one thread can read a run while another extends it."""

    problem: Problem
    # One for each stretch: a run can be paused and continued with another method, and `auto` hands over.
    plans: tuple[Plan, ...]
    # Every early step, then fewer and fewer, and always the last.
    steps: list[Step]
    status: Status | None = None  # None until it ends

    @property
    def plan(self) -> Plan:
        return self.plans[-1]

    @property
    def methods(self) -> tuple[str, ...]:
        """The optimizers that really ran, in order."""
        ran = [plan.optimizer for plan in self.plans if plan.first_step < self.last.number]
        return tuple(name for name, _ in groupby(ran or [self.plans[0].optimizer]))

    @property
    def last(self) -> Step:
        return self.steps[-1]

    @property
    def model(self) -> Model:
        return self.problem.model(self.last.theta)

    def plan_at(self, number: int) -> Plan:
        """The plan of the update that leaves this step."""
        return next(plan for plan in reversed(self.plans) if plan.first_step <= number)

    def index_at(self, number: float) -> int:
        """Where the last recorded step up to this one is in `steps`."""
        return max(0, bisect_right(self.steps, number, key=lambda step: step.number) - 1)

    def passes(self, number: int) -> float:
        """How many times the updates up to this step went through the training rows."""
        ends = [*(plan.first_step for plan in self.plans[1:]), number]
        return sum(
            max(0, min(end, number) - plan.first_step) / plan.updates_per_epoch(len(self.problem.train))
            for plan, end in zip(self.plans, ends, strict=True)
        )

    def hand_over(self) -> None:
        """Goes on from a plan that `hands_over` and has reached its limit."""
        first = len(self.plans) - 1
        while first and (before := self.plans[first - 1]).hands_over and before.method == self.plan.method:
            if before.last_step != self.plans[first].first_step:
                break
            first -= 1
        taken = self.last.number - self.plans[first].first_step
        self.plans = (*self.plans, plan_after(self.problem, self.plan, self.last.theta, taken))

    def branch(self, index: int, method: Method | None = None) -> "Run":
        """A run that shares this one's steps up to `index`, and goes on with another method if given."""
        step = self.steps[index]
        if method is None:
            plans = tuple(plan for plan in self.plans if plan.first_step <= step.number)
        else:
            earlier = (plan for plan in self.plans if plan.first_step < step.number)
            plans = (*earlier, make_plan(self.problem, method, step.theta, step.number))
        return Run(self.problem, plans, self.steps[: index + 1])


def with_test_cost(problem: Problem, step: Step) -> Step:
    if problem.test_loss is None:
        return step
    return step._replace(test_cost=problem.test_loss.evaluate(step.theta)[0])


def start_run(problem: Problem, method: Method) -> Run:
    theta = starting_point(problem, method)
    with np.errstate(over="ignore", invalid="ignore"):
        first = problem.objective.step_at(0, theta) if theta.any() else problem.optimum.path[0]
    if not first.cost < LARGEST_COST:
        raise UserError(tr("The cost at that start is too large to work with."), tr("Use smaller numbers."))
    return Run(problem, (make_plan(problem, method, theta),), [with_test_cost(problem, first)])
