"""`auto` starts with plain descent wherever steps are quick, and hands over to a faster method if need be."""

import math
from typing import NamedTuple

from core.model.settings import Method
from core.table import Floats
from core.training.plan import Plan
from core.training.problem import Problem
from core.training.rates import E_FOLDS, batch_rate, has_bounded_curvature
from core.words import Message, Wording

# This much is spent on a run that is worth watching. Work is counted as `Twin.work` is.
WATCHABLE_WORK, WATCHABLE_STEPS = 60_000_000, 4_000
# This many plain steps are shown before a faster method takes over.
SHOWN_STEPS = 100
# Past this, finding a safe rate takes longer than the whole fit. That is worth it only for curves, whose many
# pieces still make a model that a class wants to watch.
MAX_WATCHED_PARAMETERS = 400
# A method that uses curvature has this many steps to arrive.
MAX_CURVATURE_STEPS = 40

RATE_CHOSEN = Wording("auto.rate_chosen", "You chose the learning rate, so batch descent is used.")
ROUND_BOWL = Wording("auto.round_bowl", "Each step will move the model a little closer to the data.")
PLAIN_FIRST = Wording(
    "auto.plain_first", "Training starts with batch descent, and then changes to a faster method."
)
LARGE = Wording(
    "auto.large",
    "There is a lot of data. Batch descent would need hundreds of steps, so a method that needs only a "
    "few steps is quicker.",
)
NARROW = Wording(
    "auto.narrow", "The graph of the cost is like a narrow valley, so batch descent would be very slow."
)
TOO_NARROW = Wording(
    "auto.too_narrow",
    "The graph of the cost is like a very narrow valley, so batch descent and momentum would both be "
    "very slow.",
)
SEPARATED = Wording("auto.separated", "The classes are separated, so batch descent would never finish.")
ENDLESS = Wording("auto.endless", "There is no best fit, so batch descent would never finish.")
FAR_TARGET = Wording(
    "auto.far_target",
    "The target's values are so far from 0 that small steps would be lost when the computer rounds its "
    "numbers.",
)
KINKED = Wording(
    "auto.kinked",
    "This cost function has corners, where gradient descent jumps back and forth and never converges.",
)
NOT_ARRIVED = Wording("auto.not_arrived", "The previous method did not converge soon enough.")


class Choice(NamedTuple):
    optimizer: str
    reason: Message | None = None
    hands_over_after: int | None = None


def first_choice(problem: Problem, method: Method, theta: Floats) -> Choice:
    if method.rate is not None or method.falling_rate:
        return Choice("batch", RATE_CHOSEN())
    is_too_wide = problem.parameter_count > MAX_WATCHED_PARAMETERS and not problem.spec.curves
    if _affordable_steps(problem) < SHOWN_STEPS or is_too_wide:
        if bfgs_steps := problem.optimum.bfgs_steps:
            return Choice("bfgs", LARGE(), MAX_CURVATURE_STEPS if theta.any() else bfgs_steps)
        return _with_curvature(problem, LARGE())
    rate, way = batch_rate(problem), problem.twin.rms_score(problem.optimum.theta - theta)
    # It has to shrink the distance to the optimum, at a pace that a loss with straight parts also limits.
    steps = E_FOLDS / (rate * problem.curvature.smallest_eigenvalue)
    steps += way / (rate * problem.loss.max_derivative)
    if _obstacle(problem) is None and steps <= _affordable_steps(problem):
        return Choice("batch", ROUND_BOWL(), None if method.has_length else 2 * _affordable_steps(problem))
    return Choice("batch", PLAIN_FIRST(), SHOWN_STEPS)


def next_choice(problem: Problem, before: Plan) -> Choice:
    """Returns what takes over from a plan that has not arrived."""
    if before.optimizer == "newton":
        return Choice("exact", NOT_ARRIVED())
    if obstacle := _obstacle(problem):
        return _with_curvature(problem, obstacle)
    if before.optimizer != "batch" or before.limit > SHOWN_STEPS:
        return _with_curvature(problem, NOT_ARRIVED())
    pace = batch_rate(problem) * problem.curvature.smallest_eigenvalue
    # Momentum needs about the square root of the steps that plain descent needs.
    steps = E_FOLDS * max(1.3 / math.sqrt(pace), 20)
    # Its β is tuned only for a smooth cost whose curvature has a bound.
    if steps <= _affordable_steps(problem) and has_bounded_curvature(problem) and not problem.spec.l1:
        return Choice("momentum", NARROW(), 2 * _affordable_steps(problem))
    return _with_curvature(problem, NARROW() if problem.spec.l1 else TOO_NARROW())


def _affordable_steps(problem: Problem) -> int:
    return min(WATCHABLE_STEPS, WATCHABLE_WORK // problem.twin.work)


def _obstacle(problem: Problem) -> Message | None:
    """Returns the reason why no method that has only the gradient would arrive."""
    if problem.optimum.separated:
        return SEPARATED() if problem.target.classes else ENDLESS()
    if not problem.loss.is_smooth:
        return KINKED()
    offset, spread = abs(problem.factor.means[-1]), problem.factor.deviations[-1]
    is_far = problem.loss.link == "identity" and problem.spec.scaling != "standard" and offset > 1e3 * spread
    return FAR_TARGET() if is_far else None


def _with_curvature(problem: Problem, reason: Message) -> Choice:
    if not problem.loss.is_smooth:
        return Choice("exact", reason)
    return Choice("newton", reason, None if problem.optimum.separated else MAX_CURVATURE_STEPS)
