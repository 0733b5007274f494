"""Descent works on `(term − centre) / scale`, and people see the file's own units."""

from dataclasses import dataclass

import numpy as np

from core.model.factor import Factor
from core.model.rows import Rows
from core.model.settings import Scaling
from core.model.terms import Inputs, Recipe
from core.table import Floats


@dataclass(frozen=True, eq=False)
class Scaler:
    centre: Floats
    scale: Floats

    def apply(self, recipe: Recipe, inputs: Inputs) -> Floats:
        """`[1, scaled terms]`, one table row in each column."""
        scaled = np.empty((len(self.centre) + 1, len(inputs[0])))
        scaled[0] = 1
        recipe.expand(inputs, self.centre, out=scaled[1:])
        scaled[1:] /= self.scale[:, None]
        return scaled

    def unscale(self, weights: Floats, about: Floats | float = 0.0) -> Floats:
        """Rows of `[intercept, weights]` as they would be for the unscaled `terms − about`."""
        unscaled = weights.copy()
        unscaled[..., 1:] /= self.scale
        unscaled[..., 0] += (unscaled[..., 1:] * (about - self.centre)).sum(axis=-1)
        return unscaled

    def rescale(self, coefficients: Floats) -> Floats:
        """The inverse of `unscale`."""
        weights = coefficients.copy()
        weights[..., 0] += coefficients[..., 1:] @ self.centre
        weights[..., 1:] *= self.scale
        return weights


def learn_scaler(scaling: Scaling, train: Rows, factor: Factor) -> Scaler:
    count = len(train.recipe.terms)
    if scaling == "standard":
        return Scaler(factor.means[:-1], factor.deviations[:-1])
    if scaling == "none":
        return Scaler(np.zeros(count), np.ones(count))
    low, high = np.full(count, np.inf), np.full(count, -np.inf)
    for part in train.slices():
        terms = train.recipe.expand(train.inputs(part), np.zeros(count))
        low, high = np.minimum(low, terms.min(axis=1)), np.maximum(high, terms.max(axis=1))
    return Scaler(low, high - low)
