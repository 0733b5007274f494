"""The log loss of two classes, where p = sigmoid(score) is the chance that y is 1."""

import math
from typing import Any

import numpy as np

from core.engine.losses.base import ClassLoss, LossScript
from core.table import Floats
from core.words import later

LARGEST_EXPONENT = 700.0


def sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-scores, LARGEST_EXPONENT)))


def logit(chance: float) -> float:
    """The score that gives this chance."""
    return math.log(chance / (1 - chance))


class Logistic(ClassLoss):
    explanation = later(
        "The sigmoid turns the score into the chance of the second class. The loss is the log loss."
    )
    most_curvature = 0.25

    def value(self, scores: Floats, y: Floats) -> Floats:
        """−y·log(p) − (1 − y)·log(1 − p), in a form that never takes the log of 0."""
        return np.log1p(np.exp(-np.abs(scores))) + np.maximum(-self.margins(scores, y), 0)

    def derivative(self, scores: Any, y: Any) -> Any:
        return sigmoid(scores) - y

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        """p·(1 − p)"""
        odds = np.exp(-np.abs(scores))
        return odds / (1 + odds) ** 2

    def probabilities(self, scores: Floats) -> Floats:
        return sigmoid(np.array([-scores, scores])).T

    def margins(self, scores: Floats, y: Floats) -> Floats:
        return (2 * y - 1) * scores

    def total_and_derivative(self, scores: Floats, y: Floats) -> tuple[float, Floats]:
        """Through the odds of the wrong class, which keep the digits that show separation."""
        wrong = y * -2.0
        wrong += 1
        scores *= wrong
        if scores.max(initial=0) > LARGEST_EXPONENT:
            return float(np.logaddexp(0, scores).sum()), wrong * sigmoid(scores)
        odds = np.exp(scores, out=scores)
        total = float(np.log1p(odds).sum())
        wrong *= odds
        odds += 1
        wrong /= odds
        return total, wrong

    def derivative_of_one(self, score: float, y: float) -> float:
        return (1 + math.tanh(score / 2)) / 2 - y

    def script(self) -> LossScript:
        return LossScript(
            "# This is -y log(p) - (1 - y) log(1 - p), in a form that never takes the log of 0.\n"
            "return np.logaddexp(0, (1 - 2 * y) * score)",
            "return sigmoid(score) - y",
            "return sigmoid(score) * sigmoid(-score)",
            "def sigmoid(score):\n"
            "    return 1 / (1 + np.exp(np.minimum(-score, 700)))  # any further, and exp would overflow",
        )  # not shown
