"""A feature's effect is how the prediction changes across its values, while the others stay as usual.

It is read from the model's predictions and never from its coefficients, so it holds for any kind of term.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.model.features import Feature
from core.model.model import Model
from core.model.rows import slices_of
from core.progress import checkpoint
from core.table import Floats, Indices
from core.training.problem import Problem

MAX_ROWS = 20_000
# This share of the rows at each end of a number counts as lying at that end, so that no stray value leads.
TAIL = 0.01
# A number is tried at this many even steps and as many quantiles: along a curve, and along a side of a map.
CURVE_STEPS, MAP_STEPS = 25, 7
ROWS_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class Effect:
    """This is the effect of one feature, or what two features add together beyond their own effects."""

    features: tuple[int, ...]
    # Each feature was tried at these inputs. A number's end with NaN if its blanks have a term.
    values: tuple[Floats, ...]
    # These have a dimension for each feature: the change in the prediction, and the share of rows there.
    amounts: Floats
    shares: Floats

    @property
    def size(self) -> float:
        """This is the mean distance of a row's amount from the median. A rare label adds little to it."""
        amounts, shares = np.nan_to_num(self.amounts.ravel(), posinf=0, neginf=0), self.shares.ravel()
        order = np.argsort(amounts)
        median = amounts[order[np.searchsorted(shares[order].cumsum(), 0.5)]]
        return float(shares @ np.abs(amounts - median))


@dataclass(frozen=True, eq=False)
class Effects:
    largest_first: tuple[Effect, ...]
    # This is the prediction for the usual row: a value, or the chance of the class `outcome`.
    usual: float
    outcome: int


@np.errstate(over="ignore", invalid="ignore")
def feature_effects(problem: Problem, model: Model, outcome: int | None = None) -> Effects:
    """Measures every feature, and every pair that shares a term.

    With classes, the effect is on the chance of `outcome`. Unless it is given, that is the positive class of
    two, or else the usual row's likeliest.
    """
    features, inputs = model.recipe.features, problem.train.sample(MAX_ROWS).inputs()
    usual = np.array([middle for _, middle, _ in problem.design.extents])[:, None]
    classes = len(model.target.classes)
    if outcome is None:
        outcome = int(model.probabilities(list(usual)).argmax()) if classes > 2 else 1

    def predicted(own: tuple[int, ...], places: list[Floats]) -> Floats:
        answers = []
        for part in slices_of(places[0].size, ROWS_AT_ONCE):
            tried = [values.ravel()[part] for values in places]
            rows = np.repeat(usual, len(tried[0]), axis=1)
            rows[list(own)] = tried
            answers.append(model.probabilities(list(rows))[outcome] if classes else model.values(list(rows)))
        return np.concatenate(answers).reshape(places[0].shape)

    def effect(own: tuple[int, ...]) -> Effect:
        sides = [grids[i] if len(own) == 1 else coarse_grids[i] for i in own]
        values, cells = zip(*sides, strict=True)
        # Each feature is tried at its usual value too, which is what the changes are measured from.
        tried = (np.append(usual[i], each) for i, each in zip(own, values, strict=True))
        amounts = predicted(own, list(np.meshgrid(*tried, indexing="ij")))
        for axis in range(len(own)):
            amounts = np.delete(amounts - amounts.take([0], axis), 0, axis)
        counts = np.bincount(np.ravel_multi_index(cells, amounts.shape), minlength=amounts.size)
        return Effect(own, values, amounts, counts.reshape(amounts.shape) / counts.sum())

    groups = [sorted(set(term.factors)) for term in model.recipe.terms]
    singles = sorted({(i,) for group in groups for i in group})
    pairs = sorted({pair for group in groups for pair in combinations(group, 2)})
    grids = {i: _grid(features[i], inputs[i], CURVE_STEPS) for (i,) in singles}
    coarse_grids = {i: _grid(features[i], inputs[i], MAP_STEPS) for i in set().union(*pairs)}
    found = sorted(map(effect, [*singles, *pairs]), key=lambda each: -each.size)
    return Effects(tuple(found), float(predicted((0,), [usual[0]])[0]), outcome)


def _grid(feature: Feature, inputs: Floats, steps: int) -> tuple[Floats, Indices]:
    """Returns the values at which to try a feature, and which of them is nearest to each row."""
    checkpoint()
    if feature.levels:
        return np.arange(len(feature.levels), dtype=float), inputs.astype(np.intp)
    known = np.sort(feature.filled(inputs))
    values = np.unique(known)
    if len(values) > min(2 * steps, len(known) // 5):
        cut = int(TAIL * len(known))
        inner = known[cut : len(known) - cut]
        inner = inner if inner[0] < inner[-1] else known
        even = (np.geomspace if feature.log else np.linspace)(inner[0], inner[-1], steps)
        values = np.union1d(even, inner[np.linspace(0, len(inner) - 1, steps).astype(int)])
    nearest = np.searchsorted((values[1:] + values[:-1]) / 2, feature.filled(inputs))
    if feature.marks_blanks:
        return np.append(values, np.nan), np.where(np.isnan(inputs), len(values), nearest)
    return values, nearest
