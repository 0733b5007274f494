"""What descent needs from a cost.

A model gives each row `outputs` scores: one, or one for each class where there are three or more. Its
parameters θ are one flat array: for each output, the intercept and then a weight for each scaled term.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from core.engine.design.scaling import Scaler
from core.engine.fast.matrices import invert_upper
from core.engine.link import Link
from core.engine.rows import Rows
from core.table import Floats


class Objective(ABC):
    # With Z the scaled rows, rootᵀroot = ZᵀZ / m + the penalty's curvature. It is upper triangular.
    root: Floats
    # Roughly how many nanoseconds `evaluate` takes. Plans are made from this, never from a clock.
    work: int
    # The most that one row's loss can curve.
    row_curvature: float
    link: Link

    def __init__(self, rows: Rows, scaler: Scaler, l2: float, outputs: int) -> None:
        self.rows = rows
        self.scaler = scaler
        self.shape = (outputs, len(scaler.scale) + 1)
        self.size = outputs * self.shape[1]
        # The penalty adds Σ penalty · weight² / 2, and spares the intercept.
        self.penalty = np.full(self.shape[1], l2 / len(rows))
        self.penalty[0] = 0

    @abstractmethod
    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The cost and its gradient."""

    @abstractmethod
    def curvature(self, theta: Floats) -> Floats:
        """The Hessian."""

    @abstractmethod
    def newton_direction(self, theta: Floats, gradient: Floats) -> Floats:
        """Hessian⁻¹ · gradient."""

    @abstractmethod
    def inverse_curvature_root(self, theta: Floats) -> Floats:
        """A matrix S with SSᵀ = Hessian⁻¹."""

    @abstractmethod
    def costs_along(self, theta: Floats, axes: tuple[int, int], xs: Floats, ys: Floats) -> Floats:
        """The cost at θ with two parameters replaced, for each of `ys` (rows) and `xs` (columns)."""

    def centred(self, theta: Floats) -> Floats:
        """Adding the same to every class's score changes nothing, so the classes are made to sum to 0."""
        if self.shape[0] == 1:
            return theta
        weights = theta.reshape(self.shape)
        return (weights - weights.mean(axis=0)).ravel()

    def length(self, theta: Floats) -> float:
        """The typical score that these parameters give a row: a length that no choice of units changes."""
        return float(np.linalg.norm(theta.reshape(self.shape) @ self.root.T))

    def rounding(self, theta: Floats) -> float:
        """How much of such a score is rounding."""
        return 1e-15 * float(np.linalg.norm(np.abs(theta.reshape(self.shape)) @ self._root_sizes))

    @cached_property
    def _root_sizes(self) -> Floats:
        return np.abs(self.root.T)

    @cached_property
    def inverse_root(self) -> Floats:
        return invert_upper(self.root)
