"""A new row is outside the data if its number features, taken together, are unlike any training row's."""

from typing import NamedTuple

import numpy as np

from core.model.terms import Inputs, Recipe
from core.table import Floats
from core.training.problem import Problem, once_per_problem

# A new row is outside when its leverage is this many times the highest of any training row. One as like
# the others as they are like each other often has a little more, since it had no part in the fit.
MARGIN = 2.0
ROWS_FOR_THE_SHAPE = 20_000
# A direction in which the rows spread less than this, in standard deviations, counts as spreading this much.
THINNEST = 1e-3


class _Ellipsoid(NamedTuple):
    centre: Floats
    whitening: Floats

    def distances(self, numbers: Floats) -> Floats:
        """Returns squared Mahalanobis distances. A row's leverage is 1 more than this, over the rows."""
        return np.square(self.whitening @ (numbers - self.centre)).sum(axis=0)


@np.errstate(over="ignore", invalid="ignore")
def is_outside(problem: Problem, inputs: Inputs) -> np.ndarray:
    """Marks the rows that are outside. Labels and powers are left out: a rare one has a leverage of 1."""
    if len(problem.recipe.used_numbers) < 2:
        return np.zeros(len(inputs[0]), bool)
    ellipsoid, farthest = _shape_of_the_rows(problem)
    return 1 + ellipsoid.distances(_numbers(problem.recipe, inputs)) > MARGIN * (1 + farthest)


def _numbers(recipe: Recipe, inputs: Inputs) -> Floats:
    return np.array([recipe.features[i].transform(inputs[i]) for i in recipe.used_numbers])


@once_per_problem
def _shape_of_the_rows(problem: Problem) -> tuple[_Ellipsoid, float]:
    """Returns the training rows' ellipsoid, and the distance of the farthest of them."""
    recipe, train = problem.recipe, problem.train
    numbers = _numbers(recipe, train.sample(ROWS_FOR_THE_SHAPE).inputs())
    centre, spread = numbers.mean(axis=1, keepdims=True), numbers.std(axis=1, keepdims=True)
    spread[spread == 0] = 1
    scaled = (numbers - centre) / spread
    variances, axes = np.linalg.eigh(scaled @ scaled.T / scaled.shape[1])
    ellipsoid = _Ellipsoid(centre, (axes / spread / np.sqrt(np.maximum(variances, THINNEST**2))).T)
    distances = (ellipsoid.distances(_numbers(recipe, train.inputs(part))) for part in train.slices())
    return ellipsoid, max(float(each.max()) for each in distances)
