"""What `auto` runs: plain descent first wherever steps are cheap, and a faster method if that is too slow."""

import math
from typing import NamedTuple

from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.settings import Method, OptimizerName
from core.engine.tuning.budget import E_FOLDS
from core.engine.tuning.rates import batch_rate
from core.table import Floats
from core.words import Message, Wording

# What is spent on a run worth watching, in the units of `FastObjective.work`.
WATCHABLE_WORK, WATCHABLE_STEPS = 60_000_000, 4_000
# The plain steps that are shown before a faster method takes over.
SHOWN_STEPS = 100
# Past this, finding a safe rate takes longer than the whole fit.
MOST_WATCHED_PARAMETERS = 400
MOST_CURVATURE_STEPS = 40

RATE_CHOSEN = Wording(
    "auto.rate_chosen", "You chose how the rate is set, and plain descent is the method that uses it."
)
ROUND_BOWL = Wording("auto.round_bowl", "The bowl is round enough for plain descent.")
PLAIN_FIRST = Wording("auto.plain_first", "Plain descent sets off first, and a faster method will take over.")
LARGE = Wording("auto.large", "The problem is so large that a few careful steps beat hundreds of plain ones.")
NARROW = Wording("auto.narrow", "The bowl is a narrow valley, where plain descent would crawl.")
TOO_NARROW = Wording(
    "auto.too_narrow", "The valley is too narrow for plain descent or momentum to finish soon."
)
SEPARATED = Wording("auto.separated", "The classes are separated, so plain descent would go on for ever.")
FAR_TARGET = Wording(
    "auto.far_target", "The target is so far from 0 that plain steps get lost in its rounding."
)
KINKED = Wording(
    "auto.kinked", "This cost has sharp creases, where descent steps to and fro and never settles."
)
NOT_ARRIVED = Wording("auto.not_arrived", "The method before this one did not arrive in time.")


class Choice(NamedTuple):
    optimizer: OptimizerName
    reason: Message | None = None
    hands_over_after: int | None = None


def first_choice(problem: Problem, method: Method, theta: Floats) -> Choice:
    if method.rate is not None or method.falling_rate:
        return Choice("batch", RATE_CHOSEN())
    if _affordable(problem) < SHOWN_STEPS or problem.objective.size > MOST_WATCHED_PARAMETERS:
        if bfgs_steps := problem.optimum.bfgs_steps:
            return Choice("bfgs", LARGE(), MOST_CURVATURE_STEPS if theta.any() else bfgs_steps)
        return _careful(problem, LARGE())
    rate, way = batch_rate(problem), problem.objective.length(problem.optimum.theta - theta)
    steps = E_FOLDS / (rate * problem.bowl.flattest) + way / (rate * problem.loss.most_derivative)
    if _obstacle(problem) is None and steps <= _affordable(problem):
        return Choice("batch", ROUND_BOWL(), None if method.has_length else 2 * _affordable(problem))
    return Choice("batch", PLAIN_FIRST(), SHOWN_STEPS)


def next_choice(problem: Problem, before: Plan) -> Choice:
    """What takes over from a plan that has not arrived."""
    if before.optimizer == "newton":
        return Choice("exact", NOT_ARRIVED())
    if obstacle := _obstacle(problem):
        return _careful(problem, obstacle)
    if before.optimizer != "batch" or before.limit > SHOWN_STEPS:
        return _careful(problem, NOT_ARRIVED())
    pace = batch_rate(problem) * problem.bowl.flattest
    if E_FOLDS * max(1.3 / math.sqrt(pace), 20) <= _affordable(problem) and not problem.spec.l1:
        return Choice("momentum", NARROW(), 2 * _affordable(problem))
    return _careful(problem, NARROW() if problem.spec.l1 else TOO_NARROW())


def _affordable(problem: Problem) -> int:
    return min(WATCHABLE_STEPS, WATCHABLE_WORK // problem.objective.work)


def _obstacle(problem: Problem) -> Message | None:
    """Why no method that has only the gradient would arrive."""
    if problem.optimum.separated:
        return SEPARATED()
    if not problem.loss.is_smooth:
        return KINKED()
    offset, spread = abs(problem.factor.means[-1]), problem.factor.deviations[-1]
    is_far = problem.is_linear and problem.spec.scaling != "standard" and offset > 1e3 * spread
    return FAR_TARGET() if is_far else None


def _careful(problem: Problem, reason: Message) -> Choice:
    if not problem.loss.is_smooth:
        return Choice("exact", reason)
    return Choice("newton", reason, None if problem.optimum.separated else MOST_CURVATURE_STEPS)
