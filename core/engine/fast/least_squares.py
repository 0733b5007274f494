"""The squared loss, on a handful of stand-in rows that have the same sums of squares as the table's.

So a step takes the same time for any number of rows.
"""

from functools import cached_property

from core.engine.fast.matrices import solve_upper
from core.engine.fast.objective import FastObjective
from core.table import Floats


class LeastSquares(FastObjective):
    @property
    def work(self) -> int:
        return 4_000 + self.size**2 // 3

    @cached_property
    def stand_ins(self) -> tuple[Floats, Floats]:
        """An X and a y whose sums are the means over the real rows."""
        reduced = self.factor.in_terms_of(self.scaler.centre, self.scaler.scale)
        return reduced[:, :-1].copy(), reduced[:, -1].copy()

    def mean_loss(self, theta: Floats) -> tuple[float, Floats]:
        X, y = self.stand_ins
        errors = X.dot(theta) - y
        return float(errors.dot(errors)) / 2, errors.dot(X)

    def loss_hessian(self, theta: Floats) -> Floats:
        X, _ = self.stand_ins
        return X.T @ X

    def loss_as_squares(self, theta: Floats) -> tuple[Floats, Floats]:
        X, y = self.stand_ins
        return X, X @ theta - y

    def divide_by_hessian(self, theta: Floats, gradient: Floats) -> Floats:
        """With H = RᵀR and g = Rᵀ(Rθ − y) the first Rᵀ cancels, which keeps twice the digits."""
        return solve_upper(self.root, self.root @ theta - self._y_beside_root)

    @cached_property
    def _y_beside_root(self) -> Floats:
        return self.invertible_factor.in_terms_of(self.scaler.centre, self.scaler.scale)[:-1, -1].copy()

    def inverse_curvature_root(self, theta: Floats) -> Floats:
        return self.inverse_root
