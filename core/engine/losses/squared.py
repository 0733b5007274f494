"""Half the squared error: least squares."""

from typing import Any

import numpy as np

from core.engine.losses.base import LossScript, NumberLoss
from core.table import Floats
from core.words import later


class Squared(NumberLoss):
    explanation = later("The loss is half the squared error, so one large error outweighs many small ones.")

    def value(self, scores: Floats, y: Floats) -> Floats:
        return (scores - y) ** 2 / 2

    def derivative(self, scores: Any, y: Any) -> Any:
        return scores - y

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        return np.ones_like(scores)

    def derivative_of_one(self, score: float, y: float) -> float:
        return score - y

    def script(self) -> LossScript:
        return LossScript(
            "return (score - y) ** 2 / 2", "return score - y", "return np.ones_like(y)"
        )  # not shown


LOSS = Squared
