"""The loop: update, record, and ask whether it is over."""

import math
from itertools import pairwise

import numpy as np

from core.engine import stochastic
from core.engine.optimizers import RULES
from core.engine.plan import Plan
from core.engine.problem import Problem, prepare
from core.engine.run import Run, Status, start_run, with_test_cost
from core.engine.settings import Method, Spec
from core.engine.step import Step
from core.progress import checkpoint
from core.table import Table

# Every step is recorded up to this one. After it, the gaps grow with the step number.
DENSE_STEPS = 250
# So many rises above the starting cost, at a rate that cannot settle, are enough to see it overshoot.
OVERSHOOTS_SHOWN = 10
EXPLODED = 1e12
LARGEST_COST = 1e250


def fit(table: Table, spec: Spec, method: Method) -> Run:
    run = start_run(prepare(table, spec), method)
    descend(run)
    return run


def descend(run: Run, one_step: bool = False) -> None:
    """Extends a run to its end. If it is cancelled, it can be called again."""
    problem, plan = run.problem, run.plan
    end = plan.first_step + plan.limit
    # A stochastic update is cheap, but recording its cost takes a pass over every row.
    dense = max(5, min(DENSE_STEPS, 50_000_000 // problem.objective.work)) if plan.batch_size else DENSE_STEPS
    judge = _Judge(run)
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        run.status = run.status or judge.verdict(run.last)
        while run.status is None:
            checkpoint()
            done = run.last.number - plan.first_step
            updates = 1 if one_step else min(1 + done // dense, end - run.last.number)
            step = advance(problem, plan, run.last, updates)
            if not (step.cost < LARGEST_COST and math.isfinite(step.gradient.dot(step.theta))):
                run.status = "diverged"
                return
            step = with_test_cost(problem, step)
            judge.note(run.last, step)
            status = judge.verdict(step)
            run.steps.append(step)
            run.status = status
            if one_step:
                return


def advance(problem: Problem, plan: Plan, step: Step, updates: int = 1) -> Step:
    if plan.batch_size:
        return stochastic.advance(problem, plan, step, updates)
    rule = RULES[plan.optimizer]
    for done in range(1, updates + 1):
        step = rule(problem, plan, step)
        if done % 100 == 0:
            checkpoint()
    return step


class _Judge:
    def __init__(self, run: Run) -> None:
        self._problem, self._plan = run.problem, run.plan
        stretch = run.steps[run.index_at(run.plan.first_step) :]
        # Worse than where it began, and worse than no model at all.
        self._bad = max(stretch[0].cost, run.problem.optimum.path[0].cost) * (1 + 1e-9)
        self._near = run.problem.optimum.cost + 1e-9 * self._bad
        self._overshoots = 0
        for before, after in pairwise(stretch):
            self.note(before, after)

    def note(self, before: Step, after: Step) -> None:
        self._overshoots += after.cost > self._bad and after.cost > before.cost

    def verdict(self, step: Step) -> Status | None:
        problem, plan = self._problem, self._plan
        updates = step.number - plan.first_step
        is_last = updates >= plan.limit
        if step.cost > self._bad and self._has_diverged(step, updates, is_last):
            return "diverged"
        may_stop = is_last or not plan.method.has_length
        if problem.optimum.separated:
            return "separated" if is_last or (may_stop and step.cost <= problem.optimum.cost) else None
        if plan.retraces_search and not is_last and step.number < len(problem.optimum.path) - 1:
            return None  # the search's remaining steps add digits and cost nothing
        if may_stop and step.cost <= self._near and problem.is_at_optimum(step.theta):
            return "converged"
        return "step_limit" if is_last else None

    def _has_diverged(self, step: Step, updates: int, is_last: bool) -> bool:
        plan = self._plan
        if plan.rate_at(step.number) > (plan.stable_below or math.inf):
            exploded = step.cost > EXPLODED * self._bad and updates >= 3
            return exploded or is_last or self._overshoots >= OVERSHOOTS_SHOWN
        if plan.batch_size and step.cost > EXPLODED * self._bad:
            return True  # a few extreme rows can upset a rate that suits the average one
        return is_last and step.cost > 100 * self._bad
