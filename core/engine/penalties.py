"""Regularisation: a price on large weights. The intercept goes free."""

import numpy as np

from core.table import Floats


class Penalty:
    formula: str  # what it adds to the update, in LaTeX

    def __init__(self, strength: float, rows: int, shape: tuple[int, int]) -> None:
        self.strength = strength
        # λ / m for each parameter.
        self.shares = np.tile(np.append(0, np.full(shape[1] - 1, strength / rows)), shape[0])

    def __bool__(self) -> bool:
        return bool(self.strength)


class L2(Penalty):
    """Ridge: λ·Σw² / 2m. It is smooth, so it simply adds to the gradient."""

    formula = r" + \frac{\lambda}{m} w"  # not shown

    def value(self, theta: Floats) -> Floats:
        return theta**2 @ self.shares / 2

    def gradient(self, theta: Floats) -> Floats:
        return self.shares * theta


class L1(Penalty):
    """The lasso: λ·Σ|w| / m. It has no gradient at 0, so each update is followed by a proximal step."""

    formula = r" \qquad w \leftarrow \mathrm{shrink}(w)"  # not shown

    def value(self, theta: Floats) -> Floats:
        return np.abs(theta) @ self.shares

    def shrink(self, theta: Floats, rates: float | Floats) -> Floats:
        """Soft thresholding: each weight moves towards 0 by rate·λ/m, and stops if it gets there."""
        pull = rates * self.shares
        return theta - np.minimum(np.maximum(theta, -pull), pull)
