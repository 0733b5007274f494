"""A model is a set of parameters, with the feature scaling and all else that it takes to use them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.lecture.losses import ClassLoss, Loss
from core.model.factor import Factor
from core.model.rows import Rows
from core.model.settings import Scaling
from core.model.target import Target
from core.model.terms import Inputs, Recipe
from core.table import Floats, Indices


@dataclass(frozen=True, eq=False)
class Scaler:
    """Descent works on `(term − centre) / scale`, while people see the file's own units."""

    centre: Floats
    scale: Floats

    def apply(self, recipe: Recipe, inputs: Inputs) -> Floats:
        """Returns the scaled design matrix, `[1, scaled terms]`, with one table row in each column."""
        scaled = np.empty((len(self.centre) + 1, len(inputs[0])))
        scaled[0] = 1
        recipe.expand(inputs, self.centre, out=scaled[1:])
        scaled[1:] /= self.scale[:, None]
        return scaled

    def unscale(self, weights: Floats, about: Floats | float = 0.0) -> Floats:
        """Converts rows of `[intercept, weights]` to those for the unscaled `terms − about`."""
        unscaled = weights.copy()
        unscaled[..., 1:] /= self.scale
        unscaled[..., 0] += (unscaled[..., 1:] * (about - self.centre)).sum(axis=-1)
        return unscaled

    def rescale(self, coefficients: Floats) -> Floats:
        """Converts coefficients in the file's units to scaled weights, which undoes `unscale`."""
        weights = coefficients.copy()
        weights[..., 0] += coefficients[..., 1:] @ self.centre
        weights[..., 1:] *= self.scale
        return weights


def standard_scaler(factor: Factor) -> Scaler:
    return Scaler(factor.means[:-1], factor.deviations[:-1])


def learn_scaler(scaling: Scaling, train: Rows, factor: Factor) -> Scaler:
    count = len(train.recipe.terms)
    if scaling == "standard":
        return standard_scaler(factor)
    if scaling == "none":
        return Scaler(np.zeros(count), np.ones(count))
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    for part in train.slices():
        terms = train.recipe.expand(train.inputs(part))
        low, high = np.minimum(low, terms.min(axis=1)), np.maximum(high, terms.max(axis=1))
    return Scaler(low, high - low)


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    target: Target
    loss: Loss
    scaler: Scaler
    theta: Floats

    @property
    def weights(self) -> Floats:
        return self.theta.reshape(self.target.outputs, -1)

    @cached_property
    def coefficients(self) -> Floats:
        """For each output, these are the intercept and each term's coefficient, in the file's units."""
        return self.scaler.unscale(self.weights)

    @property
    def score_is_log(self) -> bool:
        """This is true if the score is the log of the predicted number, so that each term multiplies it."""
        return self.target.log or self.loss.link == "log"

    @property
    def score_label(self) -> str:
        """This is what the score is called, for a model that predicts a number."""
        return f"log({self.target.name})" if self.score_is_log else self.target.name

    def scores(self, inputs: Inputs) -> Floats:
        """Returns the scores as outputs × rows."""
        scores = np.zeros((self.target.outputs, len(inputs[0])))
        with np.errstate(over="ignore", invalid="ignore"):
            # A matrix product may round differently on another machine, or for one row. This loop does not.
            for weights, term in zip(self.weights.T, self.scaler.apply(self.recipe, inputs), strict=True):
                scores += weights[:, None] * term
        for feature, values in zip(self.recipe.features, inputs, strict=True):
            for place, own in enumerate(feature.rare_scores, 1):
                scores[:, values == -place] = np.array(own)[:, None]
        return scores

    def values(self, inputs: Inputs) -> Floats:
        """Returns the predicted numbers, in the target's own units."""
        return self.values_from(self.scores(inputs)[0])

    def values_from(self, scores: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.target.decode(self.loss.predict(scores))

    def probabilities(self, inputs: Inputs) -> Floats:
        """Returns the chances as classes × rows."""
        return self.chances_from(self.scores(inputs))

    def chances_from(self, scores: Floats) -> Floats:
        assert isinstance(self.loss, ClassLoss)
        with np.errstate(invalid="ignore"):
            return self.loss.probabilities(by_row(scores)).T


def row_scores(model: Model, rows: Rows) -> Floats:
    """Returns the scores as outputs × rows. Equal rows get exactly equal scores."""
    return rows.map_rows(lambda part: model.scores(rows.inputs(part)))


def by_row(scores: Floats) -> Floats:
    """Rearranges scores of … × outputs × rows as a loss takes them, with any classes last."""
    return scores[..., 0, :] if scores.shape[-2] == 1 else scores.swapaxes(-1, -2)


def decide(probabilities: Floats, threshold: float = 0.5) -> Indices:
    """Returns each row's class. The threshold applies where there are two."""
    if len(probabilities) == 2:
        return (probabilities[1] >= threshold).astype(np.intp)
    return probabilities.argmax(axis=0)
