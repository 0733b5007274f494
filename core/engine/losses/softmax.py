"""The log loss of three classes or more. Each one's chance is e^score, as a share of their sum."""

from typing import Any

import numpy as np

from core.engine.losses.base import ClassLoss, LossScript
from core.table import Floats
from core.words import later


class Softmax(ClassLoss):
    explanation = later("Softmax turns the scores of the classes into chances. The loss is the log loss.")
    most_curvature = 0.5

    def __init__(self, classes: int) -> None:
        self.outputs = classes
        self._classes = np.arange(classes)[:, None]

    def one_hot(self, y: Floats) -> np.ndarray:
        return (self._classes == y).T

    def probabilities(self, scores: Floats) -> Floats:
        powers = np.exp(scores - scores.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    def value(self, scores: Floats, y: Floats) -> Floats:
        behind = scores - scores.max(axis=1, keepdims=True)
        return np.log(np.exp(behind).sum(axis=1)) - (behind * self.one_hot(y)).sum(axis=1)

    def derivative(self, scores: Any, y: Any) -> Any:
        return self.probabilities(scores) - self.one_hot(y)

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        """p·(1 − p), for each class against its own score. `hessian` has the pairs of classes too."""
        chances = self.probabilities(scores)
        return chances * (1 - chances)

    def hessian(self, X: Floats, scores: Floats, y: Floats) -> Floats:
        classes, width = self.outputs, X.shape[1]
        weighted = (self.probabilities(scores).T[:, None] * X.T).reshape(classes * width, -1)
        blocks = -(weighted @ weighted.T).reshape(classes, width, classes, width)
        for k in range(classes):  # p·(1 − p) is the sum of p·q over the other classes
            blocks[k, :, k] = 0
            blocks[k, :, k] = -blocks[k].sum(axis=1)
        return blocks.reshape(classes * width, -1)

    def margins(self, scores: Floats, y: Floats) -> Floats:
        own = self.one_hot(y)
        return ((scores * own).sum(axis=1, keepdims=True) - scores).T[~own.T]

    def total_and_derivative(self, scores: Floats, y: Floats) -> tuple[float, Floats]:
        """p − 1 is taken as minus the other chances, so that it keeps the digits that show separation."""
        own = self.one_hot(y).astype(float)
        scores -= scores.max(axis=1, keepdims=True)
        errors = np.exp(scores)
        sums = errors.sum(axis=1, keepdims=True)
        errors /= sums
        errors -= errors * own
        errors -= errors.sum(axis=1, keepdims=True) * own
        return float(np.log(sums).sum() - (scores * own).sum()), errors

    def script(self) -> LossScript:
        return LossScript(
            "return np.logaddexp.reduce(score, axis=1) - np.sum(y * score, axis=1)",
            "return softmax(score) - y",
            '"""For each row, against each pair of classes."""\n'
            "p = softmax(score)\n"
            "return p[:, :, None] * (np.eye(len(classes)) - p[:, None, :])",
            "def softmax(score):\n"
            "    powers = np.exp(score - score.max(axis=1, keepdims=True))\n"
            "    return powers / powers.sum(axis=1, keepdims=True)",
        )  # not shown
