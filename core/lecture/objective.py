"""The objective is the cost J(θ) that descent lowers: the mean loss of the rows, plus any penalties.

X is the design matrix. It has a row for each of the m examples: a 1 for the intercept, then the scaled terms.
θ is one flat array: the intercept and the weights, once for each class where there are three or more.
"""

from collections.abc import Iterator, Sequence

from core.lecture import Floats, Indices
from core.lecture.losses import Loss
from core.lecture.penalties import Penalty


class Objective:
    def __init__(self, X: Floats, y: Floats, loss: Loss, penalties: Sequence[Penalty] = ()) -> None:
        self.X, self.y, self.loss, self.penalties = X, y, loss, penalties

    def weights(self, theta: Floats) -> Floats:
        """Returns θ as X multiplies it, which is with a column for each class if each has its own score."""
        return theta if self.loss.outputs == 1 else theta.reshape(self.loss.outputs, -1).T

    def cost(self, theta: Floats) -> float:
        scores = self.X @ self.weights(theta)
        mean_loss = self.loss.value(scores, self.y).sum() / len(self.y)
        return float(mean_loss + sum(penalty.value(theta) for penalty in self.penalties))

    def gradient(self, theta: Floats) -> Floats:
        """Returns how fast the cost rises with each parameter: g = Xᵀ·errors / m, plus the penalties'."""
        scores = self.X @ self.weights(theta)
        errors = self.loss.derivative(scores, self.y)
        g = (self.X.T @ errors / len(self.y)).T.ravel()
        for penalty in self.penalties:
            g = g + penalty.gradient(theta)
        return g

    def batches(self, order: Indices, size: int) -> Iterator["Objective"]:
        """Yields the same objective on a few rows at a time, in this order. The last batch may be short."""
        X, y = self.X[order], self.y[order]
        for start in range(0, len(y), size):
            yield Objective(X[start : start + size], y[start : start + size], self.loss, self.penalties)
