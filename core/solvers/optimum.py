"""The search finds the lowest point of a cost, or finds that it has none.

A cost has no lowest point when the data are separated: some direction makes the margins of some rows grow for
ever, and shrinks none. Newton's method then takes steps of one length, where near an optimum they shrink
fast.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.lecture.losses import ClassLoss, NumberLoss
from core.solvers.interior_point import straight_loss_optimum
from core.solvers.newton import (
    line_search,
    make_bfgs,
    newton_direction,
    precise_lasso_direction,
    promised_gain,
)
from core.solvers.twin import LeastSquares, RowSums, Step, Twin, has_only_ridge_and_lasso
from core.table import Floats

# The search ends when its next step would move a typical score by less than this.
TOLERANCE = 1e-9
MAX_NEWTON_STEPS = 150
# Above this much work for a gradient, working out the Hessian at every step costs more than it saves.
QUASI_NEWTON_WORK = 200_000
# Rows with a margin past this add almost nothing to the gradient, so they need the true Hessian.
FAINT_MARGIN = 12
# From this near, margins are known well enough for that, and two of Newton's steps would finish.
NEARLY_THERE = 2e-3
# With more parameters than this, one Hessian costs more than all the remaining steps of BFGS.
MANY_PARAMETERS = 500
# Separated data have no optimum, so a run goes on until its cost is this near the lower bound.
NEAR_THE_BOUND = 0.001
# Past this variance inflation, the Hessian may have too few digits to find the lasso's optimum.
NEARLY_COLLINEAR = 1e8
# With a margin past this, a row no longer shows in the sums that choose a direction.
LOST_MARGIN = 30
# A total loss this small is lost in the rounding of those sums.
NEGLIGIBLE_LOSS = 1e-11


@dataclass(frozen=True, eq=False)
class Optimum:
    # These are the steps from zero that found it. The first `bfgs_steps` were BFGS's, and the rest Newton's.
    path: tuple[Step, ...]
    bfgs_steps: int = 0
    # For separated data, the cost falls towards this for ever. The path just ends near there.
    lower_bound: float | None = None
    # A typical score may be this far from the true optimum's.
    tolerance: float = 0.0
    # This is False where a lower cost may be hidden. No run is then said to have converged.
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


def find_optimum(twin: Twin) -> Optimum:
    # The line search turns back from a cost that overflows.
    with np.errstate(over="ignore", invalid="ignore"):
        if isinstance(twin, RowSums) and twin.loss.link != "identity":
            optimum = _search_from_zero(twin)
        else:
            optimum = _solve_with_identity_link(twin)
    is_smooth_lasso = twin.l1 and twin.loss.is_smooth and has_only_ridge_and_lasso(twin.lambdas)
    if is_smooth_lasso and twin.max_variance_inflation > NEARLY_COLLINEAR:
        return _refined_lasso(twin, optimum)
    return optimum


def _solve_with_identity_link(twin: Twin) -> Optimum:
    """Solves the normal equation or, for another cost, goes on from its solution by Newton's method."""
    zero = twin.step_at(0, np.zeros(twin.size))
    if isinstance(twin, LeastSquares) and not twin.l1:
        best = zero.theta - twin.divide_by_hessian(zero.theta, zero.gradient)
        return Optimum((zero, twin.step_at(1, best)))

    def tolerance(theta: Floats) -> float:
        return TOLERANCE * twin.factor.deviations[-1] + 10 * twin.score_rounding(theta)

    def ending_at(theta: Floats, is_certain: bool) -> Optimum:
        return Optimum((zero, twin.step_at(1, theta)), tolerance=tolerance(theta), is_certain=is_certain)

    loss, step = twin.loss, zero
    assert isinstance(loss, NumberLoss)
    if not twin.l1:
        squares = LeastSquares(twin.rows, twin.scaler, loss, {}, twin.invertible_factor)
        step = twin.step_at(0, -squares.divide_by_hessian(zero.theta, zero.theta))
    has_straight_parts = loss.delta is not None and has_only_ridge_and_lasso(twin.lambdas)
    newton_steps = 20 if has_straight_parts or isinstance(twin, LeastSquares) else MAX_NEWTON_STEPS
    for _ in range(newton_steps if loss.is_smooth else 0):
        direction = newton_direction(twin, step.theta, step.gradient)
        if twin.rms_score(direction) <= tolerance(step.theta):
            return ending_at(step.theta - direction, is_certain=True)
        step, _ = line_search(twin, step, direction)
    if has_straight_parts:
        return ending_at(straight_loss_optimum(twin, loss.delta or 0.0), is_certain=True)
    # Only rounding keeps the lasso on least squares from settling, and `_refined_lasso` sees to that.
    return ending_at(step.theta, is_certain=isinstance(twin, LeastSquares))


def _refined_lasso(twin: Twin, optimum: Optimum) -> Optimum:
    """Goes on from where the Hessian's digits gave out, for as long as the cost falls."""
    best = optimum.step
    for _ in range(MAX_NEWTON_STEPS):
        direction = precise_lasso_direction(twin, best.theta)
        after, _ = line_search(twin, best, direction)
        if not after.cost < best.cost * (1 - 1e-12):
            break
        best = after
    has_stalled = abs(promised_gain(twin, best, direction)) > 1e-5 * best.cost + optimum.tolerance**2
    # Where it is flat only to within rounding, the loss may fall faster than a faint penalty rises.
    faintest = (twin.lasso_strengths / twin.term_sizes)[twin.lasso_strengths > 0].min(initial=math.inf)
    is_blind = len(twin.null_space) and faintest < 1e-13 * math.sqrt(best.cost)
    optimum = replace(optimum, is_certain=not (has_stalled or is_blind))
    if best is optimum.step:
        return optimum
    path = (*optimum.path, best._replace(number=len(optimum.path)))
    return replace(optimum, path=path, tolerance=optimum.tolerance + 10 * twin.score_rounding(best.theta))


def _search_from_zero(twin: RowSums) -> Optimum:
    """Searches by Newton's method, but starts a large table of classes with BFGS, whose steps cost less."""
    path, has_settled = [twin.step_at(0, np.zeros(twin.size))], False
    if _suits_bfgs(twin) and _extend_by_bfgs(twin, path, NEARLY_THERE):
        needs_hessian = _may_be_flat(twin, path[-1].theta)
        if not needs_hessian or twin.size > MANY_PARAMETERS:
            has_settled = _extend_by_bfgs(twin, path, TOLERANCE) and not needs_hessian
    bfgs_steps = len(path) - 1
    if has_settled:
        return Optimum(tuple(path), bfgs_steps, tolerance=10 * TOLERANCE)
    lower_bound = None if _extend_by_newton(twin, path) else _approach_lower_bound(twin, path)
    tolerance = TOLERANCE / 10 + 10 * twin.score_rounding(path[-1].theta)
    return Optimum(tuple(path), bfgs_steps, lower_bound, tolerance)


def _suits_bfgs(twin: RowSums) -> bool:
    return isinstance(twin.loss, ClassLoss) and twin.work > QUASI_NEWTON_WORK and not twin.l1


def _extend_by_bfgs(twin: RowSums, path: list[Step], tolerance: float) -> bool:
    """Adds steps to the path until they are shorter than the tolerance. Returns False if they stall first."""
    rule, lengths = make_bfgs(twin, path[:-1]), list[float]()
    steps_to_halve = 30 if twin.size > MANY_PARAMETERS else 4
    while True:
        direction = rule.direction(path[-1].theta, path[-1].gradient)
        lengths.append(twin.rms_score(direction))
        if lengths[-1] < tolerance:
            return True
        has_stalled = len(lengths) > 2 * steps_to_halve and lengths[-1] > lengths[-1 - steps_to_halve] / 2
        if has_stalled or _every_row_is_right(twin, path[-1]):
            return False
        path.append(line_search(twin, path[-1], direction, may_lengthen=True)[0])


def _extend_by_newton(twin: RowSums, path: list[Step]) -> bool:
    """Adds steps to the path. Returns True if it ends at an optimum, and False if the data are separated."""
    can_separate = twin.loss.can_separate and not twin.penalties
    previous = math.inf
    for _ in range(MAX_NEWTON_STEPS):
        step = path[-1]
        if can_separate and _every_row_is_right(twin, step):
            return False
        direction = newton_direction(twin, step.theta, step.gradient)
        length = twin.rms_score(direction)
        has_stalled = length > 0.5 * previous
        # What a step leaves is at most its length times the most that it can move one row's score.
        is_last = length * length * math.sqrt(len(twin.rows)) < TOLERANCE / 10
        if is_last or (has_stalled and length < 10 * twin.score_rounding(step.theta)):
            path.append(line_search(twin, step, direction)[0])
            return True
        if has_stalled:
            verdict = judge_move(twin, step, -direction)
            if verdict == "arrived" or (verdict == "separated" and can_separate):
                return verdict == "arrived"
        path.append(line_search(twin, step, direction)[0])
        previous = length
    return not can_separate


def _approach_lower_bound(twin: RowSums, path: list[Step]) -> float:
    """Adds steps to the path of separated data until it is close to the lower bound, and returns that."""
    for _ in range(MAX_NEWTON_STEPS):
        step = path[-1]
        if step.cost < NEAR_THE_BOUND / 2:
            return 0.0
        direction = newton_direction(twin, step.theta, step.gradient)
        # Rows on their way to certainty lose e^−margin, and of such a tail g·H⁻¹g is all that is left.
        if (left := 2 * float(step.gradient @ direction)) < NEAR_THE_BOUND / 4:
            break
        path.append(line_search(twin, step, direction)[0])
    return 0.0 if _every_row_is_right(twin, step) else max(0.0, step.cost - left)


def _every_row_is_right(twin: RowSums, step: Step) -> bool:
    """A row that is put in the wrong class adds at least log 2 to the total loss."""
    return isinstance(twin.loss, ClassLoss) and step.cost * len(twin.rows) < 0.99 * math.log(2)


def _may_be_flat(twin: RowSums, theta: Floats) -> bool:
    """Says whether the cost may be so flat in some direction that BFGS would take separation for arrival."""
    if twin.l2 or _widest_margin(twin, theta) < FAINT_MARGIN:
        return False
    is_bound_cheaper = twin.size > MANY_PARAMETERS and twin.shape[0] > 1
    return not is_bound_cheaper or _least_curvature(twin, theta) < math.exp(-FAINT_MARGIN)


def _least_curvature(twin: RowSums, theta: Floats) -> float:
    """Returns a lower bound on the curvature of softmax, for each unit of score between two classes.

    Each pair of classes with the chances p and q adds Σ p·q·x·xᵀ to the Hessian of their difference. The
    pairs of the first class with each other one are enough to hold every class in place.
    """

    def by_pair(X: Floats, scores: Floats, _: Floats) -> Floats:
        first, *others = twin.loss.predict(scores).T
        return np.array([(X.T * (first * other)) @ X for other in others])

    whitening = twin.inverse_root.T @ twin.basis
    sums = np.sum(twin.for_each_block(theta, by_pair), axis=0)
    return float(np.linalg.eigvalsh(whitening @ sums @ whitening.T).min()) / len(twin.rows)


def _widest_margin(twin: RowSums, theta: Floats) -> float:
    """Returns a bound on how far any class is ahead of another, in any row."""
    widest = max(twin.for_each_block(theta, lambda _, scores, y: float(np.abs(scores).max())))
    return widest if twin.shape[0] == 1 else 2 * widest


def judge_move(twin: RowSums, step: Step, move: Floats) -> Literal["arrived", "separated", "undecided"]:
    """Says what it means that Newton's next move is hardly shorter than its last."""
    both = (twin.for_each_block(at, lambda _, s, y: twin.loss.margins(s, y)) for at in (step.theta, move))
    extremes = []
    for margins, changes in zip(*both, strict=True):
        seen, shares = changes[margins < LOST_MARGIN], np.abs(changes) / (1 + np.abs(margins))
        extremes.append([seen.max(initial=0), -seen.min(initial=0), -changes.min(), shares.max()])
    gain, seen_harm, harm, largest_share = np.max(extremes, axis=0)
    if largest_share < 1e-6:
        return "arrived"  # what is left is rounding
    if gain > 0.1 and harm <= 1e-9 * gain:
        return "separated"  # some margins grow, and none shrinks
    if gain > 0.1 and seen_harm > 1e-9 * gain:
        return "undecided"  # a far outlier is holding the others back, until it too is lost in the sums
    # Only rows that are already certain still move, so double precision cannot find where they stop.
    return "separated" if -step.gradient @ move * len(twin.rows) < NEGLIGIBLE_LOSS else "undecided"


def uncentred(optimum: Optimum, centred: Twin) -> Optimum:
    """Returns the optimum of centred terms as that of the raw ones. Only the intercept differs."""
    path, means = [], np.append(0, centred.scaler.centre)
    for step in optimum.path:
        theta, gradient = step.theta.reshape(centred.shape), step.gradient.reshape(centred.shape)
        gradient = gradient + gradient[:, :1] * means
        path.append(step._replace(theta=centred.scaler.unscale(theta).ravel(), gradient=gradient.ravel()))
    return replace(optimum, path=tuple(path))
