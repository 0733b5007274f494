"""A range says where a new row's target is likely to fall. It is also called a prediction interval.

The textbook's formula takes the errors to be normal, with one spread for cheap and dear rows alike. Where the
unseen rows show otherwise, the range comes from their own errors: those of the rows with similar predictions,
widened or narrowed for features that go with large or small errors.
"""

import math
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from core.analysis.dependence import dependence
from core.analysis.distributions import chi_squared_tail, critical_value
from core.analysis.held_out import HeldOut, held_out
from core.analysis.inference import Inference, infer_as_if_independent
from core.analysis.judge import ranks
from core.analysis.prediction_fields import empty_fields, inputs_knowing_only
from core.model.model import Model
from core.model.settings import USUAL_LEVEL, Intervals
from core.model.terms import Inputs
from core.table import Floats, Indices
from core.training.problem import Problem

Source = Literal["formula", "errors"]

MAX_ROWS, MAX_CELLS = 100_000, 5_000_000
# A range that allows for empty fields is worked out as the user types, so it looks at fewer rows.
TYPING_ROWS = 5_000
# The model of the errors' size has this ridge penalty, and sees nothing beyond this many times the usual.
SPREAD_RIDGE, FAR = 300, 3
# A window holds enough rows for this many to fall outside the range, and up to a tenth of them all.
MIN_MISSES, MAX_MISSES = 5, 25
# The formula is dropped if the rows contradict it at this level. It takes this many rows to tell.
MAX_P, MIN_ROWS = 0.03, 40


@dataclass(frozen=True, eq=False)
class Ranges:
    problem: Problem
    # This is None where the formula does not apply, as under a penalty.
    inference: Inference | None
    # These are some training rows, their predictions by the best fit in rising order, and each one's error
    # when it was unseen. Both are in the units that were fitted.
    places: Indices
    predictions: Floats
    errors: Floats
    # A row's spread is e to its standardised terms times these weights. `spreads` has those of these rows.
    spread_weights: Floats
    spreads: Floats
    has_empty_fields: bool = False
    _by_empty_fields: dict[frozenset[str], "Ranges"] = field(default_factory=dict)

    def knowing_only(self, given: Container[str]) -> "Ranges":
        """Returns the ranges for a row of which only these fields are known.

        An empty field is predicted at its usual value. The training rows are predicted in the same way, so
        their errors include all that the empty fields would have told.
        """
        problem = self.problem
        empty = empty_fields(problem, given)
        if empty and empty not in self._by_empty_fields:
            self._by_empty_fields[empty] = self._predicted_from(
                lambda places: inputs_knowing_only(problem, problem.train.table_rows(places), given)
            )
        return self._by_empty_fields.get(empty, self)

    def with_fills(self, fills: Mapping[int, float]) -> "Ranges":
        """Does the same for a row of a file, in which these features were filled in with these inputs."""

        def inputs_at(places: Indices) -> Inputs:
            own = enumerate(self.problem.train.inputs(places))
            return [np.full(len(places), fills[i]) if i in fills else values for i, values in own]

        return self._predicted_from(inputs_at)

    def _predicted_from(self, inputs_at: Callable[[Indices], Inputs]) -> "Ranges":
        some = np.random.default_rng(0).permutation(len(self.places))[:TYPING_ROWS]
        places, outcomes = self.places[some], (self.predictions + self.errors)[some]
        return replace(_from_rows(self.problem, places, inputs_at(places), outcomes), has_empty_fields=True)

    def source(self, intervals: Intervals) -> Source | None:
        """Says where the range comes from, or None if there is none."""
        has_formula = self.inference and self.inference.has_prediction_interval
        if has_formula and (intervals.range == "formula" or self._formula_holds):
            return "formula"
        return "errors" if len(self.errors) > 2 and not self.problem.design.perfect else None

    @np.errstate(over="ignore", invalid="ignore")
    def around(self, model: Model, inputs: Inputs, intervals: Intervals) -> tuple[Floats, Floats]:
        """Returns the ends of each row's range, in the target's own units."""
        if self.inference and self.source(intervals) == "formula":
            low, high = replace(self.inference, level=intervals.level).prediction_interval(model, inputs)
        else:
            centres, *ends = self._windows(intervals.level)
            fitted = _fitted(model, inputs)
            spread = np.exp(self.spread_weights @ _standardised(self.problem, inputs))
            offsets = (spread * np.interp(fitted, centres, end) for end in ends)
            low, high = (model.target.decode(fitted + offset) for offset in offsets)
        is_textbook = intervals.range == self.source(intervals)
        if not is_textbook and self.problem.table.column(model.target.name).bounds[0] >= 0:
            # A straight line can go so far below 0 that its whole range does.
            least_high = np.quantile(model.target.decode(self.predictions + self.errors), 1 - intervals.level)
            low, high = np.maximum(low, 0), np.where(low < 0, np.maximum(high, least_high), high)
        return low, high

    def _normal_half_width(self, level: float) -> float:
        return critical_value(1 - level, len(self.errors) - 1) * math.sqrt(np.mean(self.errors**2))

    def _windows(self, level: float) -> Floats:
        """Returns the middle predictions of overlapping windows of rows, and their errors' quantiles."""
        count, outside = len(self.errors), 1 - level
        if count * outside < 2:  # too few for such a quantile, so the errors are taken to be normal
            half = self._normal_half_width(level)
            return np.array([[0], [-half], [half]])
        size = min(count, round(np.clip(count / 10, MIN_MISSES / outside, MAX_MISSES / outside)))
        starts = np.linspace(0, count - size, math.ceil(2 * (count - size) / size) + 1).astype(np.intp)
        windows = (self.errors / self.spreads)[starts[:, None] + np.arange(size)]
        # This method counts the new row as one more, which makes the range hold (conformal prediction).
        ends = np.quantile(windows, [outside / 2, 1 - outside / 2], axis=1, method="weibull")
        return np.vstack([self.predictions[starts + size // 2], ends])

    @cached_property
    def _formula_holds(self) -> bool:
        """Tests whether the errors grow with the prediction, and how many miss on each side in each third."""
        count, outside = len(self.errors), 1 - USUAL_LEVEL
        if self.problem.spec.group or self.problem.spec.order or dependence(self.problem):
            return count < 3
        if count < MIN_ROWS or self.problem.design.perfect:
            return True
        growth = np.nan_to_num(np.corrcoef(np.arange(count), ranks(np.abs(self.errors)))[0, 1])
        half, thirds = self._normal_half_width(USUAL_LEVEL), np.array_split(self.errors, 3)
        misses = np.array([np.count_nonzero(side * third > half) for third in thirds for side in (-1, 1)])
        expected = count / 3 * outside / 2
        # Each count is nearly Poisson, and this is their deviance.
        deviance = 2 * np.sum(misses * np.log(np.maximum(misses, 1) / expected) - misses + expected)
        return abs(growth) * count**0.5 < critical_value(MAX_P) and chi_squared_tail(deviance, 6) > MAX_P


def make_ranges(problem: Problem, theta: Floats, unseen: HeldOut | None = None) -> Ranges | None:
    """Returns the ranges of a model that predicts a number, once it has reached its best fit."""
    if problem.target.classes or not problem.is_at_optimum(theta):
        return None
    with np.errstate(all="ignore"):
        errors = problem.train.y() - problem.loss.predict((unseen or held_out(problem)).scores[0])
    # Rows with equal predictions must be in random order, since a table may be sorted by its target.
    places = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(errors)))
    places = places[: min(MAX_ROWS, MAX_CELLS // problem.parameter_count)]
    inputs = problem.train.inputs(places)
    ranges = _from_rows(problem, places, inputs, _fitted(problem.best_model, inputs) + errors[places])
    return replace(ranges, inference=infer_as_if_independent(problem, theta))


def _fitted(model: Model, inputs: Inputs) -> Floats:
    """Returns the predictions in the units that were fitted."""
    return model.loss.predict(model.scores(inputs)[0])


def _from_rows(problem: Problem, places: Indices, inputs: Inputs, outcomes: Floats) -> Ranges:
    """Makes ranges from some rows. An outcome is a row's own prediction plus its error when it was unseen."""
    with np.errstate(all="ignore"):
        predictions = _fitted(problem.best_model, inputs)
        order = np.argsort(predictions, kind="stable")
        order = order[np.isfinite(predictions[order])]
        errors, terms = (outcomes - predictions)[order], _standardised(problem, inputs)[:, order]
    weights, spreads = _fit_spread(terms, np.abs(errors))
    return Ranges(problem, None, places[order], predictions[order], errors, weights, spreads)


def _standardised(problem: Problem, inputs: Inputs) -> Floats:
    terms = problem.recipe.expand(inputs, problem.factor.means[:-1])
    return np.clip(terms / problem.factor.deviations[:-1, None], -FAR, FAR)


def _fit_spread(terms: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Fits the errors' relative sizes by ridge regression. A row's own spread is found without it."""
    weights = np.zeros(len(terms))
    if len(sizes) < MIN_ROWS or not sizes.any():
        return weights, np.ones(len(sizes))
    varies = np.ptp(terms, axis=1) > 0  # the terms of empty fields do not, and in a wide table they are most
    terms = terms[varies]
    excess = np.minimum(sizes / sizes.mean(), 1 + FAR)
    excess -= excess.mean()
    solved = np.linalg.solve(terms @ terms.T + SPREAD_RIDGE * np.eye(len(terms)), terms)
    weights[varies], leverage = solved @ excess, np.einsum("ij,ij->j", terms, solved)
    return weights, np.exp((weights[varies] @ terms - leverage * excess) / (1 - leverage))
