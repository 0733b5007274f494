"""From a method to its starting point and its plans."""

import math
from dataclasses import replace

import numpy as np

from core.engine.optimizers import optimizer
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.settings import MAX_STEPS, OPTIMIZER_LABELS, Method
from core.engine.tuning.auto import Choice, first_choice, next_choice
from core.engine.tuning.budget import glimpse
from core.errors import UserError
from core.table import Floats
from core.words import tr

# Steps that can only bounce, or step to and fro over a crease, show that within so many.
BOUNCING_STEPS, CREASE_STEPS = 500, 3_000


def starting_point(problem: Problem, method: Method) -> Floats:
    objective = problem.objective
    if method.start is not None:
        return problem.theta_of(method.start)
    if method.init == "zeros":
        return np.zeros(objective.size)
    # Wrong by about as much as zero is, in any units, so that a random start looks different from it.
    spread = max(objective.length(problem.optimum.theta), 1e-300) if problem.is_linear else 1.0
    draws = np.random.RandomState(problem.spec.seed).standard_normal(objective.size)
    return objective.centred(draws * spread / objective.term_sizes / math.sqrt(objective.shape[1]))


def make_plan(problem: Problem, method: Method, theta: Floats, first_step: int = 0) -> Plan:
    """The plan for going on from `theta`."""
    choice = first_choice(problem, method, theta) if method.optimizer == "auto" else Choice(method.optimizer)
    return _planned(problem, method, choice, theta, first_step)


def plan_after(problem: Problem, before: Plan, theta: Floats, steps_taken: int) -> Plan:
    """The plan that `auto` hands over to. `steps_taken` counts against the user's number of steps."""
    return _planned(
        problem, before.method, next_choice(problem, before), theta, before.last_step, steps_taken
    )


def _planned(
    problem: Problem, method: Method, choice: Choice, theta: Floats, first_step: int, steps_taken: int = 0
) -> Plan:
    rule = optimizer(choice.optimizer)
    if not rule.can_fit(problem):
        raise UserError(
            tr(
                "{method} cannot be used with this loss, which has no curvature.",
                method=tr(OPTIMIZER_LABELS[choice.optimizer]),
            ),
            tr("Choose another method, or the Huber loss."),
        )
    plan = rule.tuned(
        problem, Plan(method, choice.optimizer, first_step=first_step, reason=choice.reason), theta
    )
    if not rule.uses_curvature:
        plan = _cut_short(problem, plan)
    if method.falling_rate and not rule.uses_curvature:
        plan = replace(plan, halves_after=_halving_time(problem, plan))
    if choice.hands_over_after is not None:
        plan = replace(plan, limit=choice.hands_over_after, hands_over=True, out_of_reach=False)
    if not method.has_length:
        return plan
    length = method.steps or (method.epochs or 0) * plan.updates_per_epoch(len(problem.train))
    if length > MAX_STEPS:
        raise UserError(
            tr(
                "So many epochs would take {steps} steps, and the limit is {limit}.",
                steps=length,
                limit=MAX_STEPS,
            ),
            tr("Use fewer epochs or larger batches."),
        )
    left = length - steps_taken
    return plan if plan.hands_over and plan.limit < left else replace(plan, limit=left, hands_over=False)


def _cut_short(problem: Problem, plan: Plan) -> Plan:
    """Where a run has no end in sight."""
    limit = plan.limit
    if not problem.loss.is_smooth:
        plan = replace(plan, stable_below=None)
        limit = (
            limit if plan.batch_size else min(limit, CREASE_STEPS * (5 if plan.method.falling_rate else 1))
        )
    if problem.optimum.separated and not plan.batch_size:
        limit = min(glimpse(problem), 5_000)
    is_unstable = plan.rate > (plan.stable_below or math.inf) and not plan.method.falling_rate
    if is_unstable and not problem.is_least_squares:
        limit = min(limit, BOUNCING_STEPS)
    return replace(plan, limit=limit)


def _halving_time(problem: Problem, plan: Plan) -> float:
    """Any sooner, and the rate would fade before the flattest direction has been crossed."""
    crossing = 30 if plan.stable_below is None else 1 / max(plan.rate * problem.bowl.flattest, 1e-300)
    crossings = 3 if 0 < plan.batch_size < len(problem.train) else 10  # noise is worth quieting early
    return float(math.ceil(min(max(crossings * crossing, 10), plan.limit / 10)))
