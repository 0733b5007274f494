"""The lowest point of a cost, or the finding that it has none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.engine.fast.least_squares import LeastSquares
from core.engine.fast.log_loss import LogLoss
from core.engine.objective import Objective
from core.engine.reference.curvature_guess import CurvatureGuess
from core.engine.reference.separation import every_row_is_right, judge_move
from core.engine.step import Step
from core.table import Floats

# The search ends when its next step would move a typical score by less than this.
TOLERANCE = 1e-9
MOST_NEWTON_STEPS = 150
# Above this much work for a gradient, working out the curvature at every step costs more than it saves.
QUASI_NEWTON_WORK = 200_000
# Rows with a score past this barely pull on the gradient, so only the true curvature can vouch for them.
FAINT_SCORE = 12
# A sample's optimum is no nearer than this to the true one, so it need not be found more closely.
SAMPLE_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class Optimum:
    # The steps from zero that found it.
    path: tuple[Step, ...]
    # Some direction splits rows by class, so the cost falls for ever and the path just ends somewhere usable.
    separated: bool = False
    # How far a typical score may be from the true optimum's.
    doubt: float = 0.0

    @property
    def theta(self) -> Floats:
        return self.path[-1].theta

    @property
    def cost(self) -> float:
        return self.path[-1].cost


def find_optimum(objective: LeastSquares | LogLoss, walked: Sequence[Step] = ()) -> Optimum:
    """`walked` is this search as it went before. It is taken up from its last step, which is checked."""
    zero = np.zeros(objective.size)
    if isinstance(objective, LeastSquares):
        thetas = (zero, objective.solution)
        return Optimum(tuple(Step(i, theta, *objective.evaluate(theta)) for i, theta in enumerate(thetas)))
    path = [Step(0, zero, *objective.at_zero())]
    if len(walked) > 1 and len(end := walked[-1].theta) == objective.size:
        path += [*walked[1:-1], Step(walked[-1].number, end, *objective.evaluate(end))]
    settled = objective.work > QUASI_NEWTON_WORK and _quasi_newton(objective, path)
    if settled and objective.widest_score(path[-1].theta) < FAINT_SCORE:
        return Optimum(tuple(path), doubt=10 * TOLERANCE)
    separated = not _newton(objective, path)
    return Optimum(tuple(path), separated, doubt=10 * objective.rounding(path[-1].theta))


def step_downhill(objective: Objective, step: Step, direction: Floats) -> Step:
    """θ − direction, halved until the cost does not rise."""
    if isinstance(objective, LogLoss):
        # Where every chance is near 0 or 1 the cost is almost straight, and Newton would leap for miles.
        reach = 10 + 2 * objective.length(step.theta)
        direction = direction * (reach / max(reach, objective.length(direction)))
    allowed = step.cost * (1 + 1e-13) + objective.rounding(step.theta)
    for _ in range(50):
        theta = step.theta - direction
        cost, gradient = objective.evaluate(theta)
        if cost <= allowed:
            return Step(step.number + 1, theta, cost, gradient)
        direction = direction / 2
    return Step(step.number + 1, step.theta, step.cost, step.gradient)


def _newton(objective: LogLoss, path: list[Step]) -> bool:
    """Extends the path. True if it ends at an optimum."""
    can_separate = not objective.penalty.any()
    previous = math.inf
    for _ in range(MOST_NEWTON_STEPS):
        step = path[-1]
        if can_separate and every_row_is_right(objective, step):
            return False
        direction = objective.centred(objective.newton_direction(step.theta, step.gradient))
        length = objective.length(direction)
        # Near an optimum Newton's steps shrink fast. On the way to infinity they stay the same.
        has_stalled = length > 0.5 * previous
        if length < 10 * max(TOLERANCE, objective.rounding(step.theta) if has_stalled else 0):
            path.append(step_downhill(objective, step, direction))
            return True
        if has_stalled:
            verdict = judge_move(objective, step, -direction)
            if verdict == "arrived" or (verdict == "separated" and can_separate):
                return verdict == "arrived"
        path.append(step_downhill(objective, step, direction))
        previous = length
    return not can_separate


def _quasi_newton(objective: LogLoss, path: list[Step]) -> bool:
    """For many rows, the first step goes to the optimum of a sample, which also shows the curvature there."""
    guess = CurvatureGuess(objective)
    if len(path) == 1 and objective.sample_size:
        sample, zero = objective.on_a_sample(), path[0].theta
        trial = [Step(0, zero, *sample.evaluate(zero))]
        if _bfgs(sample, trial, guess, SAMPLE_TOLERANCE) and len(trial) > 1:
            path.append(step_downhill(objective, path[0], -trial[-1].theta))
            guess = guess.improved_by(sample, path[-1].theta)
    return _bfgs(objective, path, guess, TOLERANCE)


def _bfgs(objective: LogLoss, path: list[Step], guess: CurvatureGuess, tolerance: float) -> bool:
    """Newton's method with the curvature learned from how the gradient changes. False if it stalls."""
    stretch = 1.0
    pairs: list[tuple[Floats, Floats, float]] = []
    lengths: list[float] = []
    while True:
        step = path[-1]
        direction, shares = step.gradient, []
        for move, change, product in reversed(pairs):
            shares.append(move @ direction / product)
            direction = direction - shares[-1] * change
        direction = stretch * guess.divide(direction)
        for (move, change, product), share in zip(pairs, reversed(shares), strict=True):
            direction = direction + (share - change @ direction / product) * move

        direction = objective.centred(direction)
        lengths.append(objective.length(direction))
        if lengths[-1] < tolerance:
            return True
        if (len(lengths) > 8 and lengths[-1] > 0.5 * lengths[-5]) or every_row_is_right(objective, step):
            return False
        path.append(step_downhill(objective, step, direction))
        move, change = path[-1].theta - step.theta, path[-1].gradient - step.gradient
        if not (product := float(move @ change)) > 0:
            return False
        pairs.append((move, change, product))
        stretch = product / float(change @ guess.divide(change))
