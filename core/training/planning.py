"""A method becomes a starting point and a plan here."""

import math
from dataclasses import replace

import numpy as np

from core.errors import UserError
from core.lecture.optimizers import Newton
from core.model.settings import MAX_STEPS, OPTIMIZER_LABELS, Method
from core.table import Floats
from core.training.auto import Choice, first_choice, next_choice
from core.training.noise import tune_for_noise
from core.training.plan import Plan, rule_named
from core.training.problem import Problem
from core.training.rates import TUNERS, glimpse_limit, tune_by_trial
from core.words import tr

# Steps that can only bounce, or go to and fro over a corner of the cost, show that within this many.
BOUNCING_STEPS, CORNER_STEPS = 500, 3_000


def starting_point(problem: Problem, method: Method) -> Floats:
    twin = problem.twin
    if method.start is not None:
        return problem.theta_of(method.start)
    if method.init == "zeros":
        return np.zeros(twin.size)
    # A random start is wrong by about as much as zero is, in any units, so that it looks different from zero.
    spread = max(twin.rms_score(problem.optimum.theta), 1e-300) if problem.loss.link == "identity" else 1.0
    draws = np.random.RandomState(problem.spec.seed).standard_normal(twin.size)
    return twin.centred(draws * spread / twin.term_sizes / math.sqrt(twin.shape[1]))


def make_plan(problem: Problem, method: Method, theta: Floats, first_step: int = 0) -> Plan:
    """Returns the plan for going on from `theta`."""
    choice = first_choice(problem, method, theta) if method.optimizer == "auto" else Choice(method.optimizer)
    return _planned(problem, method, choice, theta, first_step)


def plan_after(problem: Problem, before: Plan, theta: Floats, steps_taken: int) -> Plan:
    """Returns the plan that `auto` hands over to, after this many of the steps that the user allowed."""
    choice = next_choice(problem, before)
    return _planned(problem, before.method, choice, theta, before.last_step, steps_taken)


def can_fit(problem: Problem, optimizer: str) -> bool:
    return problem.loss.is_smooth or rule_named(optimizer) is not Newton


def _planned(
    problem: Problem, method: Method, choice: Choice, theta: Floats, first_step: int, steps_taken: int = 0
) -> Plan:
    rule = rule_named(choice.optimizer)
    if not can_fit(problem, choice.optimizer):
        raise UserError(
            tr(
                "{method} cannot be used with this loss, which has no curvature.",
                method=tr(OPTIMIZER_LABELS[choice.optimizer]),
            ),
            tr("Choose another method, or the Huber loss."),
        )
    tune = tune_for_noise if rule.takes_batches else TUNERS.get(choice.optimizer, tune_by_trial)
    plan = tune(problem, Plan(method, choice.optimizer, first_step=first_step, reason=choice.reason), theta)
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
                "That many epochs would take {steps} steps, and the limit is {limit}.",
                steps=length,
                limit=MAX_STEPS,
            ),
            tr("Use fewer epochs or larger batches."),
        )
    left = length - steps_taken
    return plan if plan.hands_over and plan.limit < left else replace(plan, limit=left, hands_over=False)


def _cut_short(problem: Problem, plan: Plan) -> Plan:
    """Lowers the limit of a run that has no end in sight."""
    limit = plan.limit
    if not problem.loss.is_smooth:
        plan = replace(plan, stable_below=None)
        if not plan.batch_size:
            limit = min(limit, CORNER_STEPS * (5 if plan.method.falling_rate else 1))
    if problem.optimum.separated and not plan.batch_size:
        limit = min(glimpse_limit(problem), 5_000)
    is_unstable = plan.rate > (plan.stable_below or math.inf) and not plan.method.falling_rate
    if is_unstable and not problem.is_least_squares:
        limit = min(limit, BOUNCING_STEPS)
    return replace(plan, limit=limit)


def _halving_time(problem: Problem, plan: Plan) -> float:
    """Returns the steps after which a falling rate has halved. It must first cross the flattest direction."""
    crossing = 30.0
    if plan.stable_below is not None:
        crossing = 1 / max(plan.rate * problem.curvature.smallest_eigenvalue, 1e-300)
    crossings = 3 if 0 < plan.batch_size < len(problem.train) else 10  # noise is worth quieting early
    return float(math.ceil(min(max(crossings * crossing, 10), plan.limit / 10)))
