"""The log loss of a block of rows, for two classes and for more.

Scores are outputs × rows, and y is each row's class. Chances near 0 and near 1 both keep all their
digits, because telling separated classes from nearly separated ones depends on them.
"""

import math
from functools import cache
from typing import Protocol

import numpy as np

from core.engine.fast.matrices import sums_of_products
from core.engine.link import Link
from core.table import Floats

LARGEST_EXPONENT = 700.0


class Loss(Protocol):
    row_curvature: float
    link: Link

    def probabilities(self, scores: Floats) -> Floats:
        """Classes × rows."""

    def truth(self, y: Floats) -> Floats:
        """The classes in the form that `losses` and `leads` take."""

    def losses(self, scores: Floats, truth: Floats) -> tuple[Floats, Floats]:
        """Each row's loss, and its errors: probability minus truth. It may write over the scores."""

    def curvature(self, scores: Floats, terms: Floats) -> Floats:
        """The Hessian of the summed loss."""

    def leads(self, scores: Floats, truth: Floats) -> Floats:
        """How far each row's own class is ahead of each other one."""


def sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-scores, LARGEST_EXPONENT)))


class Sigmoid:
    """p = 1 / (1 + e^−score) is the chance of class 1."""

    row_curvature = 0.25
    # p − y = ½ · (tanh(½ · score) − (2y − 1)), which cannot overflow.
    link = Link(0.5, np.tanh, math.tanh, lambda y: 2 * y - 1)

    def probabilities(self, scores: Floats) -> Floats:
        return sigmoid(np.concatenate([-scores, scores]))

    def truth(self, y: Floats) -> Floats:
        """The sign of a score that would be wrong."""
        return 1 - 2 * y

    def losses(self, scores: Floats, truth: Floats) -> tuple[Floats, Floats]:
        lag = scores[0]
        lag *= truth
        if lag.max(initial=0) > LARGEST_EXPONENT:
            return np.logaddexp(0, lag), (truth * sigmoid(lag))[None]
        odds_wrong = np.exp(lag, out=lag)
        losses = np.log1p(odds_wrong)
        odds_wrong /= 1 + odds_wrong
        scores *= truth
        return losses, scores

    def curvature(self, scores: Floats, terms: Floats) -> Floats:
        half = np.exp(-np.abs(scores) / 2)
        weighted = terms * (half / (1 + half * half))  # √(p(1 − p))
        return sums_of_products([weighted], len(terms))

    def leads(self, scores: Floats, truth: Floats) -> Floats:
        return -scores * truth


class Softmax:
    """Each class's chance is e^score, divided by the sum of these over the classes."""

    row_curvature = 0.5

    def __init__(self, classes: int) -> None:
        self._classes = np.arange(classes)[:, None]
        self.link = Link(bend=self.probabilities, aim=self._is_own)

    def _is_own(self, y: Floats) -> np.ndarray:
        return self._classes == y

    def probabilities(self, scores: Floats) -> Floats:
        powers = np.exp(scores - scores.max(axis=0))
        return powers / powers.sum(axis=0)

    def truth(self, y: Floats) -> Floats:
        return y

    def losses(self, scores: Floats, truth: Floats) -> tuple[Floats, Floats]:
        own = self._is_own(truth).astype(float)
        behind = scores - scores.max(axis=0)
        errors = np.exp(behind)
        total = errors.sum(axis=0)
        errors /= total
        errors -= errors * own
        errors -= errors.sum(axis=0) * own  # p − 1 is minus the other classes' chances
        return np.log(total) - (behind * own).sum(axis=0), errors

    def curvature(self, scores: Floats, terms: Floats) -> Floats:
        classes, width = len(scores), len(terms)
        weighted = (self.probabilities(scores)[:, None] * terms).reshape(classes * width, -1)
        blocks = -sums_of_products([weighted], len(weighted)).reshape(classes, width, classes, width)
        for k in range(classes):  # p(1 − p) is the sum of p·q over the other classes
            blocks[k, :, k] = 0
            blocks[k, :, k] = -blocks[k].sum(axis=1)
        return blocks.reshape(classes * width, -1)

    def leads(self, scores: Floats, truth: Floats) -> Floats:
        own = self._is_own(truth)
        return ((scores * own).sum(axis=0) - scores)[~own]


@cache
def loss_for(outputs: int) -> Loss:
    return Sigmoid() if outputs == 1 else Softmax(outputs)
