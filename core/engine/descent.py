"""The loop: update, record, and ask whether it is over."""

import math
from itertools import pairwise

import numpy as np

from core.engine.optimizers import optimizer
from core.engine.problem import prepare
from core.engine.reference.optimum import NEAR_THE_BOUND
from core.engine.run import LARGEST_COST, Run, Status, start_run, with_test_cost
from core.engine.settings import Method, Spec, spec_for
from core.engine.step import Step
from core.progress import checkpoint
from core.table import Table

# Every step is recorded up to this one. After it, the gaps grow with the step number.
DENSE_STEPS = 250
# So many rises above the starting cost, at a rate that cannot settle, are enough to see it overshoot.
OVERSHOOTS_SHOWN = 10
EXPLODED = 1e12


def fit(table: Table, spec: Spec, method: Method) -> Run:
    run = start_run(prepare(table, spec_for(spec, method)), method)
    descend(run)
    return run


def descend(run: Run, one_step: bool = False) -> None:
    """Extends a run to its end. If it is cancelled, it can be called again."""
    problem, judge, has_stepped = run.problem, _Judge(run), False
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        run.status = run.status or judge.verdict(run.last)
        while run.status is None:
            if run.last.number >= run.plan.last_step:
                run.hand_over()
                judge = _Judge(run)
            if one_step and has_stepped:
                return
            checkpoint()
            step = advance(run, 1 if one_step else judge.updates_to_next_record(run.last))
            if not (step.cost < LARGEST_COST and math.isfinite(step.gradient.dot(step.theta))):
                run.status = "diverged"
                return
            step = with_test_cost(problem, step)
            judge.note(run.last, step)
            status = judge.verdict(step)
            run.steps.append(step)
            run.status, has_stepped = status, True


def advance(run: Run, updates: int = 1) -> Step:
    """The step that comes at most so many updates after the run's last."""
    return _known_step(run) or optimizer(run.plan.optimizer).advance(
        run.problem, run.plan, run.steps, updates
    )


def _known_step(run: Run) -> Step | None:
    """The search for a logistic optimum took BFGS's and Newton's steps from zero. None is taken twice."""
    optimum, plan, number = run.problem.optimum, run.plan, run.last.number
    if number + 1 >= len(optimum.path) or run.problem.is_linear or plan.method.rate is not None:
        return None
    by_bfgs = number < optimum.bfgs_steps
    is_same_rule = (
        (plan.optimizer == "bfgs" and not plan.first_step) if by_bfgs else plan.optimizer == "newton"
    )
    is_same_place = np.array_equal(run.last.theta, optimum.path[number].theta)
    return optimum.path[number + 1] if is_same_rule and is_same_place else None


class _Judge:
    """Of the stretch that the run's last plan takes."""

    def __init__(self, run: Run) -> None:
        self._problem, self._plan = problem, plan = run.problem, run.plan
        stretch = run.steps[run.index_at(plan.first_step) :]
        # Worse than where it began, and worse than no model at all.
        self._bad = max(stretch[0].cost, problem.optimum.path[0].cost) * (1 + 1e-9)
        self._near = problem.optimum.cost + 1e-9 * self._bad
        # A stochastic update is cheap, but recording its cost takes a pass over every row.
        affordable = max(5, 50_000_000 // problem.objective.work) if plan.batch_size else DENSE_STEPS
        self._dense = min(DENSE_STEPS, affordable)
        self._overshoots = self._steps_on_the_floor = 0
        for before, after in pairwise(stretch):
            self.note(before, after)

    def updates_to_next_record(self, step: Step) -> int:
        return min(
            1 + (step.number - self._plan.first_step) // self._dense, self._plan.last_step - step.number
        )

    def note(self, before: Step, after: Step) -> None:
        self._overshoots += after.cost > self._bad and after.cost > before.cost
        self._steps_on_the_floor += after.cost <= self._problem.optimum.cost * (1 + 1e-13)

    def verdict(self, step: Step) -> Status | None:
        problem, plan = self._problem, self._plan
        updates = step.number - plan.first_step
        is_last = updates >= plan.limit and not plan.hands_over
        if step.cost > self._bad and self._has_diverged(step, updates, is_last):
            return "diverged"
        may_stop = is_last or not plan.method.has_length
        if problem.optimum.separated:
            return "separated" if is_last or (may_stop and self._is_near_the_bound(step, updates)) else None
        if may_stop and step.cost <= self._near and self._has_converged(step):
            return "converged"
        return "step_limit" if is_last else None

    def _has_converged(self, step: Step) -> bool:
        problem = self._problem
        # A cost with straight parts can have a level floor, all of which is the optimum.
        has_one_optimum = not problem.spec.l1 and (problem.is_least_squares or not problem.is_linear)
        has_settled = self._steps_on_the_floor >= 5 and optimizer(self._plan.optimizer).uses_curvature
        is_on_the_floor = has_settled and not has_one_optimum and problem.optimum.is_certain
        return is_on_the_floor or problem.is_at_optimum(step.theta)

    def _is_near_the_bound(self, step: Step, updates: int) -> bool:
        optimum = self._problem.optimum
        if not optimizer(self._plan.optimizer).uses_curvature:
            return not self._plan.hands_over and step.cost <= (optimum.lower_bound or 0) + NEAR_THE_BOUND
        # Where only some rows are separated, the others' coefficients need as many steps as in the search.
        has_settled = not optimum.lower_bound or updates >= len(optimum.path) - 1 - optimum.bfgs_steps
        return has_settled and step.cost <= optimum.cost

    def _has_diverged(self, step: Step, updates: int, is_last: bool) -> bool:
        plan = self._plan
        if plan.rate_at(step.number) > (plan.stable_below or math.inf):
            exploded = step.cost > EXPLODED * self._bad and updates >= 3
            return exploded or is_last or self._overshoots >= OVERSHOOTS_SHOWN
        if plan.batch_size and step.cost > EXPLODED * self._bad:
            return True  # a few extreme rows can upset a rate that suits the average one
        return is_last and step.cost > 100 * self._bad
