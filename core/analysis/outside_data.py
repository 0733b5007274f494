"""A new row is outside the data if its number features, taken together, are unlike any training row's."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from core.model.terms import Inputs
from core.table import Floats
from core.training.problem import Problem

# A new row is outside when its leverage is this many times the highest of any training row. One as like
# the others as they are like each other often has a little more, since it had no part in the fit.
MARGIN = 2.0
ROWS_FOR_THE_SHAPE = 20_000
# A direction in which the rows spread less than this, in standard deviations, counts as spreading this much.
THINNEST = 1e-3


@dataclass(frozen=True, eq=False)
class _Ellipsoid:
    features: list[int]
    centre: Floats
    whitening: Floats
    farthest: float = 0.0

    def distances(self, problem: Problem, inputs: Inputs) -> Floats:
        """Returns squared Mahalanobis distances. A row's leverage is 1 more than this, over the rows."""
        return np.square(self.whitening @ (_numbers(problem, self.features, inputs) - self.centre)).sum(
            axis=0
        )


_ellipsoids: WeakKeyDictionary[Problem, _Ellipsoid | None] = WeakKeyDictionary()


def is_outside(problem: Problem, inputs: Inputs) -> np.ndarray:
    """Marks the rows that are outside. Labels and powers are left out: a rare one has a leverage of 1."""
    if problem not in _ellipsoids:
        _ellipsoids[problem] = _ellipsoid(problem)
    if (ellipsoid := _ellipsoids[problem]) is None:
        return np.zeros(len(inputs[0]), bool)
    with np.errstate(over="ignore", invalid="ignore"):
        return 1 + ellipsoid.distances(problem, inputs) > MARGIN * (1 + ellipsoid.farthest)


def _numbers(problem: Problem, which: list[int], inputs: Inputs) -> Floats:
    features = problem.recipe.features
    return np.array([features[i].transform(inputs[i]) for i in which])


def _ellipsoid(problem: Problem) -> _Ellipsoid | None:
    recipe, train = problem.recipe, problem.train
    used = {i for term in recipe.terms for i in term.factors}
    which = [i for i in sorted(used) if recipe.features[i].kind != "category"]
    if len(which) < 2:
        return None
    numbers = _numbers(problem, which, train.sample(ROWS_FOR_THE_SHAPE).inputs())
    centre, spread = numbers.mean(axis=1, keepdims=True), numbers.std(axis=1, keepdims=True)
    spread[spread == 0] = 1
    scaled = (numbers - centre) / spread
    variances, axes = np.linalg.eigh(scaled @ scaled.T / scaled.shape[1])
    ellipsoid = _Ellipsoid(which, centre, (axes / spread / np.sqrt(np.maximum(variances, THINNEST**2))).T)
    farthest = max(float(ellipsoid.distances(problem, train.inputs(part)).max()) for part in train.slices())
    return _Ellipsoid(which, centre, ellipsoid.whitening, farthest)
