"""A loss says how wrong one prediction is.

A row's score is θ·x, and the loss's link turns the score into a prediction ŷ. `scores` has a number for each
row or, with three classes or more, a column for each class. `y` is each row's number, or the index of its
class.
"""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, Literal

import numpy as np

from core.lecture import Floats
from core.words import later

# Beyond this, exp would overflow.
MAX_EXPONENT = 700


def sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(np.minimum(-scores, MAX_EXPONENT)))


def logit(chance: float) -> float:
    """Returns the score whose sigmoid is this chance."""
    return math.log(chance / (1 - chance))


class Loss(ABC):
    # The link is the function that gives the score from the prediction.
    link: ClassVar[Literal["identity", "log", "logit"]]
    explanation: ClassVar[str]
    # This is one row's derivative, in LaTeX and as plain text.
    formula = r"(\hat{y}_i - y_i)"  # not shown
    symbol = "ŷ − y"  # not shown

    # This is how many scores a row gets.
    outputs = 1
    # These bound the derivative and the second derivative, and so tell which learning rates are safe.
    max_derivative = math.inf
    max_curvature = math.inf
    # A loss with a corner has no curvature for Newton's method to use.
    is_smooth = True
    # Only a loss that is minus the log of a likelihood gives standard errors and p-values.
    is_likelihood = False
    # Some data let the loss fall for ever, so that there is no best fit. `margins` tells when.
    can_separate = False

    @abstractmethod
    def predict(self, scores: Floats) -> Floats:
        """Returns ŷ, by the inverse of the link."""

    @abstractmethod
    def value(self, scores: Floats, y: Floats) -> Floats:
        """Returns each row's loss, which is never below 0."""

    @abstractmethod
    def derivative(self, scores: Floats, y: Floats) -> Floats:
        """Returns how fast each row's loss rises with its score. The gradient is made of these errors."""

    @abstractmethod
    def second_derivative(self, scores: Floats, y: Floats) -> Floats: ...

    @abstractmethod
    def judged_error(self, scores: Floats, y: Floats) -> Floats:
        """Returns each row's error by the measure that compares models, whichever loss trained them."""

    @abstractmethod
    def pooled_error(self, mean_errors: Floats) -> Floats:
        """Returns the figure that is quoted for a mean of `judged_error`."""

    def hessian(self, X: Floats, scores: Floats, y: Floats) -> Floats:
        """Returns the second derivatives of the summed loss, for each pair of parameters."""
        weighted = X.T * np.sqrt(self.second_derivative(scores, y))
        return weighted @ weighted.T

    def margins(self, scores: Floats, y: Floats) -> Floats:
        """Returns amounts such that, if some can grow while none shrinks, the loss falls for ever.

        By default no score may move either way, so that never happens.
        """
        return np.concatenate([-scores, scores])


class NumberLoss(Loss):
    """This is a loss for predicting a number. Its models are compared by their root mean squared error."""

    link: ClassVar[Literal["identity", "log"]] = "identity"
    # A loss that cannot fit every number says what it needs of the target, and checks it in `accepts`.
    requirement = ""
    # A loss that is a straight line beyond some size of error gives that size here.
    delta: float | None = None

    def accepts(self, y: Floats) -> bool:
        return True

    def predict(self, scores: Floats) -> Floats:
        return scores

    def judged_error(self, scores: Floats, y: Floats) -> Floats:
        return (self.predict(scores) - y) ** 2

    def pooled_error(self, mean_errors: Floats) -> Floats:
        return np.sqrt(mean_errors)

    def saturated_log_likelihood(self, y: Floats) -> float:
        """Returns the log likelihood of a model that gets every row exactly right. AIC needs it."""
        return 0.0


class Squared(NumberLoss):
    """Half the squared error gives least squares, whose line follows the mean."""

    explanation = later(
        "The loss is half the squared error, so one large error can add more to the cost than many small "
        "errors."
    )
    max_curvature = 1.0
    is_likelihood = True

    def value(self, scores: Floats, y: Floats) -> Floats:
        return (scores - y) ** 2 / 2

    def derivative(self, scores: Floats, y: Floats) -> Floats:
        return scores - y

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        return np.ones_like(scores)


class Absolute(NumberLoss):
    """The size of the error gives least absolute deviations, whose line follows the median."""

    explanation = later(
        "The loss is the absolute value of the error, so an outlier does not pull the line harder than "
        "other points do."
    )
    formula = r"\mathrm{sign}(\hat{y}_i - y_i)"  # not shown
    symbol = "sign(ŷ − y)"  # not shown
    max_derivative = 1.0
    is_smooth = False
    delta = 0.0

    def value(self, scores: Floats, y: Floats) -> Floats:
        return np.abs(scores - y)

    def derivative(self, scores: Floats, y: Floats) -> Floats:
        return np.sign(scores - y)

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        return np.zeros_like(scores)


class Huber(NumberLoss):
    """Huber's loss (1964) is squared for errors up to δ, and straight beyond."""

    explanation = later(
        "The loss is squared for errors up to δ and linear for larger ones, so outliers have less effect."
    )
    formula = r"\mathrm{clip}(\hat{y}_i - y_i, -\delta, \delta)"  # not shown
    symbol = "clip(ŷ − y)"  # not shown
    max_curvature = 1.0
    delta: float

    def __init__(self, delta: float) -> None:
        self.delta = self.max_derivative = delta

    def value(self, scores: Floats, y: Floats) -> Floats:
        size = np.abs(scores - y)
        return np.where(size <= self.delta, size**2 / 2, self.delta * (size - self.delta / 2))

    def derivative(self, scores: Floats, y: Floats) -> Floats:
        return np.minimum(np.maximum(scores - y, -self.delta), self.delta)

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        # The straight parts have none, but a trace of it lets Newton's method start with every row out there.
        size = np.maximum(np.abs(scores - y), self.delta)
        return np.where(size == self.delta, 1.0, 1e-6 * self.delta / size)


class Poisson(NumberLoss):
    """Poisson regression predicts a count, or any amount that cannot be negative, as e to the score."""

    link = "log"
    explanation = later(
        "The prediction is e raised to the result of the model's equation, so it is always above 0. The "
        "loss is half the Poisson deviance."
    )
    requirement = later("The Poisson loss needs a target that is never below 0, and not always 0.")
    is_likelihood = True
    can_separate = True

    def accepts(self, y: Floats) -> bool:
        return bool(y.min() >= 0 and y.max() > 0)

    def predict(self, scores: Floats) -> Floats:
        return np.exp(scores)

    def value(self, scores: Floats, y: Floats) -> Floats:
        # This is ŷ − y − y·log(ŷ / y), in a form that keeps its digits where ŷ is close to y.
        divisor = np.where(y > 0, y, 1)
        log_ratio = scores - np.log(divisor)
        return np.where(y > 0, divisor * (np.expm1(log_ratio) - log_ratio), self.predict(scores))

    def derivative(self, scores: Floats, y: Floats) -> Floats:
        return self.predict(scores) - y

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        return self.predict(scores)

    def margins(self, scores: Floats, y: Floats) -> Floats:
        """A row whose target is 0 gains from an ever lower score. Any other row's score must stay put."""
        return np.concatenate([-scores, scores[y > 0]])

    def saturated_log_likelihood(self, y: Floats) -> float:
        values, counts = np.unique(y[y > 0], return_counts=True)
        return float(counts @ [v * math.log(v) - v - math.lgamma(v + 1) for v in values.tolist()])


class ClassLoss(Loss):
    """The log loss, or cross-entropy, is minus the log of the chance that the true class was given."""

    link = "logit"
    max_derivative = 1.0
    is_likelihood = True
    can_separate = True

    @abstractmethod
    def probabilities(self, scores: Floats) -> Floats:
        """Returns each row's chances, with a column for each class."""

    def judged_error(self, scores: Floats, y: Floats) -> Floats:
        return self.value(scores, y)

    def pooled_error(self, mean_errors: Floats) -> Floats:
        return mean_errors


class Logistic(ClassLoss):
    """With two classes, ŷ = sigmoid(score) is the chance that y is 1."""

    explanation = later(
        "The sigmoid turns the result of the model's equation into the probability of the positive "
        "class. The loss is the log loss."
    )
    max_curvature = 0.25

    def predict(self, scores: Floats) -> Floats:
        return sigmoid(scores)

    def probabilities(self, scores: Floats) -> Floats:
        return sigmoid(np.array([-scores, scores])).T

    def value(self, scores: Floats, y: Floats) -> Floats:
        # This is −y·log(ŷ) − (1 − y)·log(1 − ŷ), in a form that never takes the log of 0.
        return np.log1p(np.exp(-np.abs(scores))) + np.maximum((1 - 2 * y) * scores, 0)

    def derivative(self, scores: Floats, y: Floats) -> Floats:
        return self.predict(scores) - y

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        # This is ŷ·(1 − ŷ), in a form that keeps its digits where ŷ is close to 1.
        odds = np.exp(-np.abs(scores))
        return odds / (1 + odds) ** 2

    def margins(self, scores: Floats, y: Floats) -> Floats:
        """A row's margin is how far its score is on the side of its own class."""
        return (2 * y - 1) * scores


class Softmax(ClassLoss):
    """With three classes or more, each one's chance is e to its score, as a share of the sum of these."""

    explanation = later(
        "Each class has its own equation, and softmax turns their results into probabilities. The loss "
        "is the log loss."
    )
    max_curvature = 0.5

    def __init__(self, classes: int) -> None:
        self.outputs = classes

    def one_hot(self, y: Floats) -> np.ndarray:
        """Returns a column for each class, which is true in the rows of that class."""
        return (np.arange(self.outputs)[:, None] == y).T

    def predict(self, scores: Floats) -> Floats:
        # Taking the top score from all of them changes no chance, and keeps exp from overflowing.
        powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return powers / powers.sum(axis=-1, keepdims=True)

    def probabilities(self, scores: Floats) -> Floats:
        return self.predict(scores)

    def value(self, scores: Floats, y: Floats) -> Floats:
        behind = scores - scores.max(axis=-1, keepdims=True)
        return np.log(np.exp(behind).sum(axis=-1)) - (behind * self.one_hot(y)).sum(axis=-1)

    def derivative(self, scores: Floats, y: Floats) -> Floats:
        return self.predict(scores) - self.one_hot(y)

    def second_derivative(self, scores: Floats, y: Floats) -> Floats:
        """Returns it for each class against its own score. `hessian` has the pairs of classes too."""
        chances = self.predict(scores)
        return chances * (1 - chances)

    def hessian(self, X: Floats, scores: Floats, y: Floats) -> Floats:
        # Two classes with the chances p and q have the block −Σ p·q·x·xᵀ, summed over the rows.
        weighted = (self.predict(scores).T[:, None] * X.T).reshape(-1, len(X))
        blocks = -(weighted @ weighted.T).reshape(self.outputs, X.shape[1], self.outputs, -1)
        # A class's own block has p·(1 − p), which is the sum of p·q over the other classes.
        for k in range(self.outputs):
            blocks[k, :, k] = 0
            blocks[k, :, k] = -blocks[k].sum(axis=1)
        return blocks.reshape(len(weighted), -1)

    def margins(self, scores: Floats, y: Floats) -> Floats:
        """A row's margins are how far the score of its own class is ahead of each other one."""
        own = self.one_hot(y)
        return ((scores * own).sum(axis=1, keepdims=True) - scores).T[~own.T]


# Each is listed under the name that the setting `loss` gives it. Classes always have the log loss.
NUMBER_LOSSES: dict[str, type[NumberLoss]] = {
    "squared": Squared,
    "absolute": Absolute,
    "huber": Huber,
    "poisson": Poisson,
}
