"""The linear cost J = Σ(ŷ − y)² / 2m.

The rows have been reduced to a triangle with the same sums of squares, so these are the textbook's
formulas on a handful of stand-in rows, and a step takes the same time for any size of table.
"""

from functools import cached_property

import numpy as np

from core.engine.design.scaling import Scaler
from core.engine.fast.factor import Factor, qr_triangle
from core.engine.fast.matrices import solve_upper
from core.engine.link import Link
from core.engine.objective import Objective
from core.engine.rows import Rows
from core.table import Floats


class LeastSquares(Objective):
    row_curvature = 1.0
    link = Link()

    def __init__(self, rows: Rows, factor: Factor, scaler: Scaler, l2: float = 0.0) -> None:
        super().__init__(rows, scaler, l2, outputs=1)
        reduced = factor.penalised(l2, scaler.scale).in_terms_of(scaler.centre, scaler.scale)
        self._x, self._y = reduced[:, :-1].copy(), reduced[:, -1].copy()
        self.root = self._x[:-1]
        self.work = 4_000 + self.size**2 // 3
        self.y_deviation = float(factor.deviations[-1])

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        errors = self._x.dot(theta) - self._y
        return float(errors.dot(errors)) / 2, errors.dot(self._x)

    def curvature(self, theta: Floats) -> Floats:
        return self.root.T @ self.root

    @cached_property
    def solution(self) -> Floats:
        """The answer of the normal equation, by back-substitution."""
        return solve_upper(self.root, self._y[:-1])

    def newton_direction(self, theta: Floats, gradient: Floats) -> Floats:
        # The gradient of a quadratic is Hessian · (θ − solution).
        return theta - self.solution

    def inverse_curvature_root(self, theta: Floats) -> Floats:
        return self.inverse_root

    def costs_along(self, theta: Floats, axes: tuple[int, int], xs: Floats, ys: Floats) -> Floats:
        across, up = axes
        errors = self._x @ theta - self._y
        # Three columns have a 3 × 3 factor of their own, however many terms there are.
        a, b, c = qr_triangle(np.column_stack([self._x[:, across], self._x[:, up], errors])).T
        moved = (xs - theta[across])[None, :, None] * a + (ys - theta[up])[:, None, None] * b + c
        return np.square(moved).sum(axis=-1) / 2
