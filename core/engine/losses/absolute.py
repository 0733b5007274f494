"""The size of the error: least absolute deviations, whose line follows the median."""

import math
from typing import Any

import numpy as np

from core.engine.losses.base import LossScript, NumberLoss
from core.table import Floats
from core.words import later


class Absolute(NumberLoss):
    explanation = later("The loss is the size of the error, so a far point pulls no harder than a near one.")
    formula = r"\mathrm{sign}(\hat{y}_i - y_i)"  # not shown
    symbol = "sign(ŷ − y)"  # not shown
    most_derivative = 1.0
    most_curvature = math.inf
    delta = 0.0

    def value(self, scores: Floats, y: Floats) -> Floats:
        return np.abs(scores - y)

    def derivative(self, scores: Any, y: Any) -> Any:
        return np.sign(scores - y)

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        return np.zeros_like(scores)

    def script(self) -> LossScript:
        return LossScript(
            "return np.abs(score - y)", "return np.sign(score - y)", "return 0 * y"
        )  # not shown


LOSS = Absolute
