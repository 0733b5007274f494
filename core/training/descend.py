"""This runs the lecture's loop for a plan, and records its steps in a run."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import repeat

import numpy as np

from core.lecture.descent import gradient_descent, shuffled_batches, shuffled_rows
from core.lecture.objective import Objective
from core.lecture.optimizers import BFGS, Momentum, Newton, Rule
from core.model.settings import Method, Spec, spec_for
from core.progress import checkpoint
from core.solvers.newton import line_search, make_bfgs, newton_direction
from core.solvers.twin import Step
from core.table import Floats, Indices, Table
from core.training.plan import Plan
from core.training.problem import Problem, prepare
from core.training.run import MAX_COST, Run, start_run
from core.training.stopping import StoppingRule

# A plan's steps are all recorded up to this one. After it, the gaps grow with the step number.
DENSE_STEPS = 250


def fit(table: Table, spec: Spec, method: Method) -> Run:
    """Trains a model on a table, from start to end."""
    run = start_run(prepare(table, spec_for(spec, method)), method)
    descend(run)
    return run


def descend(run: Run, one_step: bool = False) -> None:
    """Extends a run to its end, or by one step. If it is cancelled, it can be called again."""
    steps_before = len(run.steps)
    with np.errstate(over="ignore", invalid="ignore", under="ignore"):
        while run.status is None:
            problem, plan = run.problem, run.plan
            stopping = StoppingRule(problem, plan, run.steps[run.index_at(plan.first_step) :])
            descent = Descent(problem, plan, run.steps)
            run.status = stopping.status_at(run.last)
            while run.status is None and run.last.number < plan.last_step:
                if one_step and len(run.steps) > steps_before:
                    return
                step = descent.advance(1 if one_step else _steps_to_next_record(run))
                if not (step.cost < MAX_COST and math.isfinite(step.gradient.dot(step.theta))):
                    run.status = "diverged"
                    return
                stopping.note(run.last, step)
                status = stopping.status_at(step)
                run.record(step)
                run.status = status  # set last, because another thread may be reading the run
            if run.status is None:
                run.hand_over()


def _steps_to_next_record(run: Run) -> int:
    plan, number, dense = run.plan, run.last.number, DENSE_STEPS
    if plan.batch_size:  # such a step is quick, but recording its cost takes a pass over every row
        dense = min(dense, max(5, 50_000_000 // run.problem.twin.work))
    return min(1 + (number - plan.first_step) // dense, plan.last_step - number)


class Descent:
    """This is the lecture's loop, set up to go on from the last of some recorded steps.

    A gradient method steps on `problem.objective`. A method that uses curvature always steps on the twin,
    because it is used where digits are scarce.
    """

    def __init__(self, problem: Problem, plan: Plan, steps: Sequence[Step]) -> None:
        self._problem, self._plan, self._steps = problem, plan, steps
        self._objective = problem.twin if plan.rule.uses_curvature else problem.objective
        self._last = steps[-1]
        self._thetas: Iterator[Floats] | None = None
        self._is_at_rest = False
        # These are the rule as it now stands, and the rate and the direction of the last step.
        self.rule: Rule
        self.rate: float
        self.direction: Floats

    def advance(self, count: int = 1) -> Step:
        """Takes up to this many steps, and returns the last. With curvature, each is worth recording."""
        checkpoint()
        last, plan = self._last, self._plan
        if not plan.has_rate:
            step = self._problem.optimum.step._replace(number=last.number + count)
        elif self._is_at_rest:
            step = last._replace(number=last.number + count, memory=())
        elif plan.rule.uses_curvature:
            step = self._step_of_the_search() or self.take(1)
            self._is_at_rest = np.array_equal(step.theta, last.theta)
            if self._is_at_rest:
                return self.advance(count)
        else:
            step = self.take(count)
        self._last = step
        return step

    def take(self, count: int) -> Step:
        """Lets the loop take exactly this many steps, and returns the last."""
        self._thetas = self._thetas or self._start_loop()
        for done in range(1, count + 1):
            theta = next(self._thetas)
            if done % 100 == 0:
                checkpoint()
        memory = tuple(getattr(self.rule, name) for name in self.rule.remembers)
        cost, gradient = self._objective.cost(theta), self._objective.gradient(theta)
        return Step(self._last.number + count, theta, cost, gradient, memory)

    def _start_loop(self) -> Iterator[Floats]:
        problem, plan, first = self._problem, self._plan, self._last
        self.rule = resumed_rule(problem, plan, self._steps)
        batches: Iterator[Objective] = repeat(self._objective)
        if plan.batch_size:
            done, rows = first.number - plan.first_step, len(problem.train)
            batches = shuffled_batches(self._objective, rows, plan.batch_size, problem.spec.seed, done)

        def learning_rate(t: int, theta: Floats, direction: Floats) -> float:
            is_searched = plan.rule.uses_curvature
            self.rate = self._searched_rate(direction) if is_searched else plan.rate_at(first.number + t)
            self.direction = direction
            return self.rate

        return gradient_descent(first.theta, batches, self.rule, learning_rate)

    def _searched_rate(self, direction: Floats) -> float:
        twin, plan = self._problem.twin, self._plan
        if twin.rms_score(direction) <= twin.score_rounding(self._last.theta):
            return 0.0
        return plan.method.rate or line_search(twin, self._last, direction, may_lengthen=plan.rule is BFGS)[1]

    def _step_of_the_search(self) -> Step | None:
        """Returns the next step if the search for the optimum has already taken the very same one."""
        optimum, plan, number = self._problem.optimum, self._plan, self._last.number
        if self._problem.loss.link == "identity" or self._thetas or plan.method.rate is not None:
            return None
        path = optimum.path
        if number + 1 >= len(path) or not np.array_equal(self._last.theta, path[number].theta):
            return None
        if number < optimum.bfgs_steps:
            return path[number + 1] if plan.rule is BFGS and not plan.first_step else None
        return path[number + 1] if plan.rule is Newton else None


def new_rule(plan: Plan) -> Rule:
    """Returns the plan's gradient rule, with nothing in its memory."""
    return Momentum(beta=plan.momentum) if plan.rule is Momentum else plan.rule()


def resumed_rule(problem: Problem, plan: Plan, steps: Sequence[Step]) -> Rule:
    """Returns the plan's rule, with what it remembered at the last of these steps."""
    if plan.rule is Newton:
        return Newton(partial(newton_direction, problem.twin))
    if plan.rule is BFGS:
        return make_bfgs(problem.twin, [step for step in steps[:-1] if step.number >= plan.first_step])
    rule = new_rule(plan)
    if done := steps[-1].number - plan.first_step:
        vars(rule).update(zip(rule.remembers, steps[-1].memory, strict=True), t=done)
    return rule


def next_batch(problem: Problem, plan: Plan, number: int) -> Indices:
    """Returns the training rows of the update that leaves this step."""
    epoch, batch = divmod(number - plan.first_step, plan.updates_per_epoch(len(problem.train)))
    order = shuffled_rows(len(problem.train), problem.spec.seed, epoch)
    return order[batch * plan.batch_size : (batch + 1) * plan.batch_size]
