"""Squared for errors up to δ, and straight beyond (Huber, 1964)."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from core.engine.losses.base import LossScript, NumberLoss
from core.engine.settings import Spec
from core.formatting import exact
from core.table import Floats
from core.words import later

# With δ at this many standard deviations, normal errors are fitted 95% as well as by least squares.
USUAL_DELTA = 1.345
# The straight parts have no curvature. A trace of it lets Newton's method start with every row out there.
TRACE = 1e-6


class Huber(NumberLoss):
    explanation = later(
        "The loss is squared for errors up to δ and straight beyond it, so outliers pull only gently."
    )
    formula = r"\mathrm{clip}(\hat{y}_i - y_i, -\delta, \delta)"  # not shown
    symbol = "clip(ŷ − y)"  # not shown
    delta: float

    def __init__(self, delta: float) -> None:
        self.delta = self.most_derivative = delta

    @classmethod
    def chosen(cls, spec: Spec, typical_error: Callable[[], float]) -> Self:
        return cls(spec.huber_delta or float(f"{USUAL_DELTA * typical_error():.2g}"))

    def value(self, scores: Floats, y: Floats) -> Floats:
        size = np.abs(scores - y)
        return np.where(size <= self.delta, size**2 / 2, self.delta * (size - self.delta / 2))

    def derivative(self, scores: Any, y: Any) -> Any:
        return np.minimum(np.maximum(scores - y, -self.delta), self.delta)

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        size = np.maximum(np.abs(scores - y), self.delta)
        return np.where(size == self.delta, 1.0, TRACE * self.delta / size)

    def script(self) -> LossScript:
        return LossScript(
            "size = np.abs(score - y)\n"
            "return np.where(size <= delta, size**2 / 2, delta * (size - delta / 2))",
            "return np.clip(score - y, -delta, delta)",
            "size = np.maximum(np.abs(score - y), delta)\n"
            f"return np.where(size == delta, 1, {TRACE} * delta / size)  # a trace, so that H has an inverse",
            f"delta = {exact(self.delta)}",
        )  # not shown


LOSS = Huber
