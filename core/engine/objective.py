"""The cost and its gradient, as the lecture writes them.

X has a row for each example: a 1 for the intercept, then the scaled terms. θ is one flat array: the
intercept and the weights, once for each class where there are three or more.
"""

from functools import cached_property

import numpy as np

from core.engine.losses import Loss
from core.engine.penalties import L1, L2
from core.engine.recipe.scaler import Scaler
from core.engine.rows import Rows
from core.engine.step import Step
from core.table import Floats


class Objective:
    def __init__(self, rows: Rows, scaler: Scaler, loss: Loss, l2: float = 0.0, l1: float = 0.0) -> None:
        self.rows, self.scaler, self.loss = rows, scaler, loss
        self.shape = (loss.outputs, len(scaler.scale) + 1)
        self.size = self.shape[0] * self.shape[1]
        self.l2, self.l1 = L2(l2, len(rows), self.shape), L1(l1, len(rows), self.shape)

    @cached_property
    def X(self) -> Floats:
        return self.scaler.apply(self.rows.recipe, self.rows.inputs()).T

    @cached_property
    def y(self) -> Floats:
        return self.rows.y()

    def weights(self, theta: Floats) -> Floats:
        """θ as X multiplies it: with a column for each class, if each has a score."""
        return theta if self.shape[0] == 1 else theta.reshape(self.shape).T

    def mean_loss(self, theta: Floats) -> tuple[float, Floats]:
        """With its gradient."""
        X, y, m = self.X, self.y, len(self.y)
        scores = X @ self.weights(theta)
        errors = self.loss.derivative(scores, y)
        gradient = X.T @ errors / m
        return float(self.loss.value(scores, y).mean()), gradient.T.ravel()

    def loss_hessian(self, theta: Floats) -> Floats:
        return self.loss.hessian(self.X, self.X @ self.weights(theta), self.y) / len(self.y)

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The cost J, and the gradient of all of it but the L1 penalty."""
        cost, gradient = self.mean_loss(theta)
        if self.l2.strength:
            cost, gradient = cost + float(self.l2.value(theta)), gradient + self.l2.gradient(theta)
        if self.l1.strength:
            cost += float(self.l1.value(theta))
        return cost, gradient

    def hessian(self, theta: Floats) -> Floats:
        return self.loss_hessian(theta) + np.diag(self.l2.shares)

    def penalty_cost(self, theta: Floats) -> Floats:
        """Of one θ, or of each in an array of them."""
        return self.l2.value(theta) + self.l1.value(theta)

    def step_at(self, number: int, theta: Floats, memory: tuple[Floats, ...] = ()) -> Step:
        return Step(number, theta, *self.evaluate(theta), memory)

    def on_some(self, rows: Rows) -> "Objective":
        """On a batch or a sample of the rows, with each penalty weighing as much as before."""
        share = len(rows) / len(self.rows)
        return Objective(rows, self.scaler, self.loss, self.l2.strength * share, self.l1.strength * share)

    def centred(self, theta: Floats) -> Floats:
        """Adding the same to every class's score changes no chance, so the classes are made to sum to 0.

        The L1 penalty does feel such a shift, and has its own best one for the weights.
        """
        if self.shape[0] == 1:
            return theta
        weights = theta.reshape(self.shape)
        shift = weights.mean(axis=0)
        if self.l1:
            shift[1:] = 0
        return (weights - shift).ravel()
