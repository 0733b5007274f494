"""Whether Newton's method is on its way to infinity, because some direction splits rows by class.

A row's margin is how far the score of its own class is ahead of another's.
"""

import math
from typing import Literal

import numpy as np

from core.engine.fast.row_sums import RowSums
from core.engine.losses.base import ClassLoss
from core.engine.step import Step
from core.table import Floats

# Further ahead than this, a row no longer shows in the sums that choose a direction.
UNSEEN_MARGIN = 30
# A total loss this small is lost in the rounding of those sums.
NEGLIGIBLE_LOSS = 1e-11


def every_row_is_right(objective: RowSums, step: Step) -> bool:
    """One row on the wrong side would add at least log 2 to the total loss."""
    return step.cost * len(objective.rows) < 0.99 * math.log(2)


def widest_margin(objective: RowSums, theta: Floats) -> float:
    """No class is further ahead of another than this, in any row."""
    widest = max(objective.for_each_block(theta, lambda _, scores, y: float(np.abs(scores).max())))
    return widest if objective.shape[0] == 1 else 2 * widest


def judge_move(objective: RowSums, step: Step, move: Floats) -> Literal["arrived", "separated", "undecided"]:
    """What it means that Newton's next move is hardly shorter than its last."""
    loss, extremes = objective.loss, []
    assert isinstance(loss, ClassLoss)
    both = (
        objective.for_each_block(at, lambda _, scores, y: loss.margins(scores, y))
        for at in (step.theta, move)
    )
    for margins, changes in zip(*both, strict=True):
        seen, shares = changes[margins < UNSEEN_MARGIN], np.abs(changes) / (1 + np.abs(margins))
        extremes.append([seen.max(initial=0), -seen.min(initial=0), -changes.min(), shares.max()])
    gain, seen_harm, harm, largest_share = np.max(extremes, axis=0)
    if largest_share < 1e-6:
        return "arrived"  # what is left is rounding
    if gain > 0.1 and harm <= 1e-9 * gain:
        return "separated"  # some rows go further to their own side, and none towards another
    if gain > 0.1 and seen_harm > 1e-9 * gain:
        return "undecided"  # a far outlier is holding the others back, until it too is unseen
    # Only rows that are already certain still move, so double precision cannot find where they stop.
    return "separated" if -step.gradient @ move * len(objective.rows) < NEGLIGIBLE_LOSS else "undecided"
