"""A set of parameters, with all that it takes to use them on new rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.engine.losses import class_loss
from core.engine.recipe.scaler import Scaler
from core.engine.recipe.target import Target
from core.engine.recipe.terms import Inputs, Recipe
from core.table import Floats, Indices


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    target: Target
    scaler: Scaler
    theta: Floats

    @property
    def weights(self) -> Floats:
        return self.theta.reshape(self.target.outputs, -1)

    @cached_property
    def coefficients(self) -> Floats:
        """For each output, the intercept and each term's coefficient, in the file's units."""
        return self.scaler.unscale(self.weights)

    def scores(self, inputs: Inputs) -> Floats:
        """Outputs × rows."""
        scores = np.zeros((self.target.outputs, len(inputs[0])))
        with np.errstate(over="ignore", invalid="ignore"):
            # Term by term: a matrix product may round differently on another machine, or for one row.
            for weights, term in zip(self.weights.T, self.scaler.apply(self.recipe, inputs), strict=True):
                scores += weights[:, None] * term
        return scores

    def in_target_units(self, scores: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(scores) if self.target.log else scores

    def values(self, inputs: Inputs) -> Floats:
        """A linear model's predictions."""
        return self.in_target_units(self.scores(inputs)[0])

    def probabilities(self, inputs: Inputs) -> Floats:
        """A logistic model's chances: classes × rows."""
        return self.chances_from(self.scores(inputs))

    def chances_from(self, scores: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return class_loss(len(scores)).probabilities(scores[0] if len(scores) == 1 else scores.T).T


def decide(probabilities: Floats, threshold: float = 0.5) -> Indices:
    """Each row's class. The threshold applies where there are two."""
    if len(probabilities) == 2:
        return (probabilities[1] >= threshold).astype(np.intp)
    return probabilities.argmax(axis=0)
