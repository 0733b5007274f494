"""A penalty adds to the cost of large weights, which makes a model simpler. This is called regularisation."""

from abc import ABC, abstractmethod

import numpy as np

from core.lecture import Floats


class Penalty(ABC):
    """A smooth penalty has a gradient and a curvature. One with a corner shrinks the weights instead."""

    # What it adds to the formula of the gradient, and what it adds after the update, in LaTeX.
    gradient_formula = ""
    shrink_formula = ""

    def __init__(self, strengths: Floats) -> None:
        # This is λ / m for each weight, and 0 for an intercept, which is never penalised.
        self.strengths = strengths

    @abstractmethod
    def value(self, theta: Floats) -> Floats:
        """Returns what it adds to the cost, for one θ or for each row of an array of them."""

    def gradient(self, theta: Floats) -> Floats:
        return np.zeros_like(theta)

    def curvature(self, theta: Floats) -> Floats:
        """Returns its second derivative for each parameter."""
        return np.zeros_like(theta)

    def shrink(self, theta: Floats, rates: float | Floats) -> Floats:
        """Returns θ after the proximal step that follows each update."""
        return theta


class Ridge(Penalty):
    """Ridge, or the L2 penalty, adds λ·Σw² / 2m to the cost."""

    gradient_formula = r" + \frac{\lambda}{m} w"  # not shown

    def value(self, theta: Floats) -> Floats:
        return theta**2 @ self.strengths / 2

    def gradient(self, theta: Floats) -> Floats:
        return self.strengths * theta

    def curvature(self, theta: Floats) -> Floats:
        return self.strengths * np.ones_like(theta)


class Lasso(Penalty):
    """The lasso, or the L1 penalty, adds λ·Σ|w| / m to the cost. It has a corner wherever a weight is 0."""

    shrink_formula = r" \qquad w \leftarrow \mathrm{shrink}(w)"  # not shown

    def value(self, theta: Floats) -> Floats:
        return np.abs(theta) @ self.strengths

    def shrink(self, theta: Floats, rates: float | Floats) -> Floats:
        """Moves each weight towards 0, and stops it if it gets there. This is called soft thresholding."""
        limit = rates * self.strengths
        return theta - np.minimum(np.maximum(theta, -limit), limit)


# Each is listed under the setting that holds its λ.
PENALTIES: dict[str, type[Penalty]] = {"l2": Ridge, "l1": Lasso}
