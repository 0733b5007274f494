"""The centre and scale of each term, from the training rows."""

import numpy as np

from core.engine.fast.factor import Factor
from core.engine.recipe.scaler import Scaler
from core.engine.rows import Rows
from core.engine.settings import Scaling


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
