"""The lowest point of a cost, or the finding that it has none."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.engine.fast.least_squares import LeastSquares
from core.engine.fast.objective import FastObjective
from core.engine.fast.row_sums import RowSums
from core.engine.losses.base import NumberLoss
from core.engine.reference.directions import (
    bfgs_direction,
    line_search,
    newton_direction,
    precise_lasso_direction,
    promised_gain,
)
from core.engine.reference.interior_point import straight_loss_optimum
from core.engine.reference.separation import every_row_is_right, judge_move, widest_margin
from core.engine.step import Step
from core.table import Floats

# The search ends when its next step would move a typical score by less than this.
TOLERANCE = 1e-9
MOST_NEWTON_STEPS = 150
# Above this much work for a gradient, working out the Hessian at every step costs more than it saves.
QUASI_NEWTON_WORK = 200_000
# Rows with a margin past this barely pull on the gradient, so only the true Hessian can vouch for them.
FAINT_MARGIN = 12
# From this near, margins are known well enough for that, and two of Newton's steps would finish.
NEARLY_THERE = 2e-3
# Separated classes have no optimum, so a run goes on until its cost is this near the lower bound.
NEAR_THE_BOUND = 0.001
# Past this variance inflation, the Hessian may have too few digits to find the lasso's optimum.
NEARLY_COLLINEAR = 1e8


@dataclass(frozen=True, eq=False)
class Optimum:
    # The steps from zero that found it. The first `bfgs_steps` were BFGS's.
    path: tuple[Step, ...]
    bfgs_steps: int = 0
    # For separated classes, what the cost falls towards for ever. The path just ends near there.
    lower_bound: float | None = None
    # How far a typical score may be from the true optimum's.
    doubt: float = 0.0
    # False where rounding may hide a lower cost. No run is then said to have converged.
    is_certain: bool = True

    @property
    def separated(self) -> bool:
        return self.lower_bound is not None

    @property
    def step(self) -> Step:
        return self.path[-1]

    @property
    def theta(self) -> Floats:
        return self.step.theta

    @property
    def cost(self) -> float:
        return self.step.cost


def find_optimum(objective: FastObjective) -> Optimum:
    optimum = _search(objective)
    if objective.l1 and objective.loss.is_smooth and objective.inflation > NEARLY_COLLINEAR:
        return _refined(objective, optimum)
    return optimum


def _refined(objective: FastObjective, optimum: Optimum) -> Optimum:
    """Goes on from where the Hessian's digits gave out, for as long as the cost falls."""
    best = optimum.step
    for _ in range(MOST_NEWTON_STEPS):
        direction = precise_lasso_direction(objective, best.theta)
        after, _ = line_search(objective, best, direction)
        if not after.cost < best.cost * (1 - 1e-12):
            break
        best = after
    has_stalled = abs(promised_gain(objective, best, direction)) > 1e-5 * best.cost + optimum.doubt**2
    # Where it is flat only to within rounding, the loss may fall faster than a faint penalty rises.
    faintest = (objective.l1.shares / objective.term_sizes)[objective.l1.shares > 0].min(initial=math.inf)
    is_blind = len(objective.flat) and faintest < 1e-13 * math.sqrt(best.cost)
    optimum = replace(optimum, is_certain=not (has_stalled or is_blind))
    if best is optimum.step:
        return optimum
    path = (*optimum.path, best._replace(number=len(optimum.path)))
    return replace(optimum, path=path, doubt=optimum.doubt + 10 * objective.rounding(best.theta))


def _search(objective: FastObjective) -> Optimum:
    if not isinstance(objective.loss, NumberLoss):
        assert isinstance(objective, RowSums)
        return _of_classes(objective, [_at_zero(objective)])
    zero = objective.step_at(0, np.zeros(objective.size))
    if isinstance(objective, LeastSquares) and not objective.l1:  # the normal equation
        return Optimum((zero, objective.step_at(1, zero.theta - newton_direction(objective, zero))))
    theta = _of_numbers(objective, objective.loss)
    return Optimum((zero, objective.step_at(1, theta)), doubt=_close_enough(objective, theta))


def _close_enough(objective: FastObjective, theta: Floats) -> float:
    """For a typical prediction of a number."""
    return TOLERANCE * objective.factor.deviations[-1] + 10 * objective.rounding(theta)


def _of_numbers(objective: FastObjective, loss: NumberLoss) -> Floats:
    """Newton's method from the least-squares line, if that gets there soon."""
    plain = LeastSquares(objective.rows, objective.scaler, loss, factor=objective.invertible_factor)
    zero = np.zeros(objective.size)
    step = objective.step_at(0, zero if objective.l1 else -plain.divide_by_hessian(zero, zero))
    for _ in range(20 if loss.is_smooth else 0):
        direction = newton_direction(objective, step)
        if objective.length(direction) <= _close_enough(objective, step.theta):
            return step.theta - direction
        step, _ = line_search(objective, step, direction)
    return step.theta if loss.delta is None else straight_loss_optimum(objective, loss.delta)


def _at_zero(objective: RowSums) -> Step:
    zero = np.zeros(objective.size)
    if objective.shape[0] > 1:
        return objective.step_at(0, zero)
    # Every chance is ½, so the errors are those of the line ŷ = ½, which the factor gives without a pass.
    line = LeastSquares(objective.rows, objective.scaler, objective.loss, factor=objective.factor)
    return Step(0, zero, math.log(2), line.mean_loss(np.append(0.5, zero[1:]))[1])


def _of_classes(objective: RowSums, path: list[Step]) -> Optimum:
    has_settled = False
    if objective.work > QUASI_NEWTON_WORK and not objective.l1 and _bfgs(objective, path, NEARLY_THERE):
        has_settled = widest_margin(objective, path[-1].theta) < FAINT_MARGIN and _bfgs(
            objective, path, TOLERANCE
        )
    bfgs_steps = len(path) - 1
    if has_settled:
        return Optimum(tuple(path), bfgs_steps, doubt=10 * TOLERANCE)
    lower_bound = None if _newton(objective, path) else _towards_the_bound(objective, path)
    return Optimum(
        tuple(path), bfgs_steps, lower_bound, doubt=TOLERANCE / 10 + 10 * objective.rounding(path[-1].theta)
    )


def _bfgs(objective: RowSums, path: list[Step], tolerance: float) -> bool:
    """Extends the path. False if it stalls."""
    lengths: list[float] = []
    while True:
        direction = bfgs_direction(objective, path)
        lengths.append(objective.length(direction))
        if lengths[-1] < tolerance:
            return True
        if (len(lengths) > 8 and lengths[-1] > 0.5 * lengths[-5]) or every_row_is_right(objective, path[-1]):
            return False
        path.append(line_search(objective, path[-1], direction, may_lengthen=True)[0])


def _newton(objective: RowSums, path: list[Step]) -> bool:
    """Extends the path. True if it ends at an optimum."""
    can_separate = not (objective.l2 or objective.l1)
    previous = math.inf
    for _ in range(MOST_NEWTON_STEPS):
        step = path[-1]
        if can_separate and every_row_is_right(objective, step):
            return False
        direction = newton_direction(objective, step)
        length = objective.length(direction)
        # Near an optimum Newton's steps shrink fast. On the way to infinity they stay the same.
        has_stalled = length > 0.5 * previous
        # What a step leaves is at most its length times the most that it can move one row's score.
        is_last = length * length * math.sqrt(len(objective.rows)) < TOLERANCE / 10
        if is_last or (has_stalled and length < 10 * objective.rounding(step.theta)):
            path.append(line_search(objective, step, direction)[0])
            return True
        if has_stalled:
            verdict = judge_move(objective, step, -direction)
            if verdict == "arrived" or (verdict == "separated" and can_separate):
                return verdict == "arrived"
        path.append(line_search(objective, step, direction)[0])
        previous = length
    return not can_separate


def _towards_the_bound(objective: RowSums, path: list[Step]) -> float:
    """Extends the path of separated classes until it is close to the lower bound, and gives that."""
    for _ in range(MOST_NEWTON_STEPS):
        step = path[-1]
        if step.cost < NEAR_THE_BOUND / 2:
            return 0.0
        direction = newton_direction(objective, step)
        # Rows on their way to certainty lose e^−margin, and of such a tail g·H⁻¹g is all that is left.
        if (left := 2 * float(step.gradient @ direction)) < NEAR_THE_BOUND / 4:
            break
        path.append(line_search(objective, step, direction)[0])
    return 0.0 if every_row_is_right(objective, step) else max(0.0, step.cost - left)


def uncentred(optimum: Optimum, centred: FastObjective) -> Optimum:
    """Far from 0, the intercept's rounding would drown the weights. Centring changes only that intercept."""
    path, means = [], np.append(0, centred.scaler.centre)
    for step in optimum.path:
        theta, gradient = step.theta.reshape(centred.shape), step.gradient.reshape(centred.shape)
        gradient = gradient + gradient[:, :1] * means
        path.append(step._replace(theta=centred.scaler.unscale(theta).ravel(), gradient=gradient.ravel()))
    return replace(optimum, path=tuple(path))
