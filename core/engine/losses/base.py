"""What every loss provides.

`scores` are θ·x: one for each row, or rows × classes where there are three classes or more. `y` is each
row's number, or the index of its class.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from core.engine.settings import Spec
from core.table import Floats


class LossScript(NamedTuple):
    """The loss in an exported script: the bodies of functions of `score` and `y`."""

    value: str
    derivative: str
    second_derivative: str
    setup: str = ""


class Loss(ABC):
    explanation: str
    # One row's derivative, in LaTeX and as plain text.
    formula: str = r"(\hat{y}_i - y_i)"  # not shown
    symbol: str = "ŷ − y"  # not shown
    outputs = 1
    # The most that the derivative and the second derivative can be. A kink has infinite curvature.
    most_derivative = math.inf
    most_curvature = 1.0

    @abstractmethod
    def value(self, scores: Floats, y: Floats) -> Floats: ...

    @abstractmethod
    def derivative(self, scores: Any, y: Any) -> Any:
        """Against the scores. These are the errors that the gradient is made of."""

    @abstractmethod
    def second_derivative(self, scores: Floats, y: Floats) -> Floats: ...

    @abstractmethod
    def script(self) -> LossScript: ...

    @property
    def is_smooth(self) -> bool:
        return self.most_curvature < math.inf

    def hessian(self, X: Floats, scores: Floats, y: Floats) -> Floats:
        """Of the loss summed over the rows X."""
        weighted = X.T * np.sqrt(self.second_derivative(scores, y))
        return weighted @ weighted.T

    # A loss may override these two with something quicker that gives the same.

    def total_and_derivative(self, scores: Floats, y: Floats) -> tuple[float, Floats]:
        """It may write over the scores."""
        return float(self.value(scores, y).sum()), self.derivative(scores, y)

    def derivative_of_one(self, score: float, y: float) -> float:
        return self.derivative(score, y)


class NumberLoss(Loss):
    """The score is the prediction itself."""

    # For a loss that is straight beyond some size of error: that size.
    delta: float | None = None

    @classmethod
    def chosen(cls, spec: Spec, typical_error: Callable[[], float]) -> Self:
        """`typical_error` is a standard deviation of the errors that outliers do not move."""
        return cls()


class ClassLoss(Loss):
    """The log loss: minus the log of the chance that was given to the true class."""

    most_derivative = 1.0

    @abstractmethod
    def probabilities(self, scores: Floats) -> Floats:
        """Rows × classes."""

    @abstractmethod
    def margins(self, scores: Floats, y: Floats) -> Floats:
        """How far the score of each row's own class is ahead of each other one's."""
