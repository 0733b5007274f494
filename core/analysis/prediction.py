"""A prediction is the answer for one row, with its range and any reasons to doubt it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.dependence import dependence
from core.analysis.outside_data import is_outside
from core.analysis.ranges import Ranges, Source
from core.data.display import shown, with_headings_unit
from core.data.rows import sampled
from core.errors import UserError
from core.formatting import percent
from core.lecture.losses import Absolute
from core.model.features import shown_level
from core.model.model import Model, decide
from core.model.settings import USUAL_INTERVALS, Intervals
from core.model.terms import Inputs, Part
from core.table import Column, Floats
from core.training.problem import Problem
from core.words import join_sentences, later, tr

ANSWER_DIGITS = 5
MAX_CHANCES = 4


@dataclass(frozen=True)
class Prediction:
    value: float | str
    # This is the answer for people: "$198,400", or "yes (75%)".
    text: str
    # These whole sentences say how sure it is, the most useful first.
    details: tuple[str, ...] = ()
    # There is a sentence for each way in which the row lies outside the training data.
    outside: tuple[str, ...] = ()
    # These are other reasons to doubt the answer.
    notes: tuple[str, ...] = ()
    # These are the range, where it came from, and the confidence interval of the mean.
    low: float | None = None
    high: float | None = None
    range: Source | None = None
    mean_low: float | None = None
    mean_high: float | None = None
    probabilities: dict[str, float] | None = None


def predict(
    problem: Problem,
    model: Model,
    values: Sequence[float],
    ranges: Ranges | None = None,
    threshold: float = 0.5,
    intervals: Intervals = USUAL_INTERVALS,
) -> Prediction:
    """Predicts one row. `values` has one for each of the model's features."""
    inputs = [np.array([value], float) for value in values]
    answer = model.probabilities(inputs) if model.target.classes else model.values(inputs)
    if not np.isfinite(answer).all():
        raise UserError(
            tr("The answer is too large to calculate."),
            tr("Try values that are closer to those in the table."),
        )
    if model.target.classes:
        found = _class_answer(model, answer, threshold)
    else:
        found = _number_answer(problem, model, float(answer[0]))
    outside = tuple(_outside(problem, inputs))
    if ranges:
        found = _with_range(found, ranges, model, inputs, intervals, bool(outside))
    return replace(found, outside=outside, notes=(*found.notes, *_labels_without_terms(problem, values)))


def _class_answer(model: Model, chances: Floats, threshold: float) -> Prediction:
    target = model.target
    by_class = dict(zip(target.classes, chances[:, 0].tolist(), strict=True))
    label = target.classes[decide(chances, threshold)[0]]
    details = tuple(
        tr(
            "The probability that “{name}” is “{label}” is {chance}.",
            name=target.name,
            label=target.shown(likely),
            chance=percent(by_class[likely]),
        )
        for likely in sorted(by_class, key=lambda one: -by_class[one])[:MAX_CHANCES]
    )
    text = f"{target.shown(label)} ({percent(by_class[label])})"
    return Prediction(label, text, details, probabilities=by_class)


def _number_answer(problem: Problem, model: Model, value: float) -> Prediction:
    column = with_headings_unit(problem.table.column(model.target.name))
    found = Prediction(value, _amount(column, value, ANSWER_DIGITS))
    if model.target.log or isinstance(model.loss, Absolute):
        found = replace(found, details=(tr("This model predicts a median, not an average."),))
    if is_impossible(problem, np.array(value)):
        below = tr("This is below 0, but “{name}” is never below 0 in the table.", name=column.name)
        found = replace(found, notes=(below,))
    return found


def _amount(column: Column, value: float, digits: int = 4) -> str:
    """Shows an answer. Money has no fractions of a cent, unless the table's own amounts do."""
    if column.notation.currency and abs(value) >= 1 and np.array_equal(own := sampled(column), own.round(2)):
        value = round(float(value), 2)
    return shown(column, value, digits)


def _with_range(
    found: Prediction, ranges: Ranges, model: Model, inputs: Inputs, intervals: Intervals, is_outside: bool
) -> Prediction:
    problem, source = ranges.problem, ranges.source(intervals)
    column = with_headings_unit(problem.table.column(model.target.name))

    def words(low: float, high: float) -> dict[str, str]:
        return {"level": percent(intervals.level), "low": _amount(column, low), "high": _amount(column, high)}

    sentences = []
    if source and np.isfinite(ends := np.ravel(ranges.around(model, inputs, intervals))).all():
        found = replace(found, low=float(ends[0]), high=float(ends[1]), range=source)
        wording = later(
            "{level} prediction range, estimated from the errors on unseen rows: {low} to {high}."
        )
        if source == "formula":
            wording = later("{level} prediction interval: {low} to {high}.")
        elif ranges.has_empty_fields:
            wording = later(
                "{level} prediction range, including the uncertainty from the empty fields: {low} to {high}."
            )
        caution = (
            tr("The app cannot check this prediction range, because your input is outside the training data.")
            if is_outside
            else ""
        )
        sentences.append(join_sentences([tr(wording, **words(*ends)), caution]))
    if (inference := ranges.inference) and not inference.is_overdispersed:
        ends = np.ravel(replace(inference, level=intervals.level).mean_interval(model, inputs))
        found = replace(found, mean_low=float(ends[0]), mean_high=float(ends[1]))
        if intervals.range == "formula" and np.isfinite(ends).all():
            middle = later("{level} confidence interval of the mean: {low} to {high}.")
            if model.target.log:
                middle = later("{level} confidence interval of the median: {low} to {high}.")
            sentences.append(tr(middle, **words(*ends)))
    if intervals.range == "formula" and source == "errors":
        sentences.append(tr("The textbook's prediction interval does not apply to this model."))
    elif intervals.range == "formula" and dependence(problem):
        sentences.append(tr("These rows are not independent, so the textbook's intervals may be too narrow."))
    return found if problem.design.perfect else replace(found, details=(*sentences, *found.details))


def is_impossible(problem: Problem, predictions: Floats) -> np.ndarray:
    """Marks the predictions that are below 0, for a target that never is. Rounding does not count."""
    low, high = problem.table.column(problem.target.name).bounds
    return (predictions < -1e-6 * high) & (low >= 0)


def beyond_range(problem: Problem, inputs: Inputs) -> dict[int, np.ndarray]:
    """Marks, for each number feature, the rows that are past its least or greatest training value."""
    extents = problem.design.extents
    return {i: (inputs[i] < extents[i][0]) | (inputs[i] > extents[i][2]) for i in problem.recipe.used_numbers}


def _outside(problem: Problem, inputs: Inputs) -> Iterator[str]:
    beyond = [i for i, rows in beyond_range(problem, inputs).items() if rows[0]]
    for i in beyond:
        column = problem.table.column(problem.recipe.features[i].name)
        low, _, high = problem.design.extents[i]
        yield tr(
            "{name} = {value} is outside the data ({low} to {high}).",
            name=column.name,
            value=shown(column, float(inputs[i][0]), 6),
            low=shown(column, low, 6),
            high=shown(column, high, 6),
        )
    if not beyond and is_outside(problem, inputs)[0]:
        yield tr("No training row has a combination of values like this one.")


def _labels_without_terms(problem: Problem, values: Sequence[float]) -> Iterator[str]:
    """Points out a label whose own term was left out, in a feature that still has others."""
    kept = {part for term in problem.recipe.terms for part in term.parts}
    used = {part.feature for part in kept}
    for i, (feature, value) in enumerate(zip(problem.recipe.features, values, strict=True)):
        if feature.rare_scores and value < 0:
            yield tr(
                "This label of “{name}” is too rare to have a coefficient. The probability is estimated "
                "only from the few rows with this label.",
                name=feature.name,
            )
        elif i in used and feature.levels and value > 0 and Part(i, int(value)) not in kept:
            yield tr(
                "The label “{label}” of “{name}” has no coefficient, because the other features already "
                "show which rows have it. So choosing it instead of “{baseline}” does not change the "
                "prediction.",
                name=feature.name,
                label=shown_level(feature.levels[int(value)]),
                baseline=shown_level(feature.levels[0]),
            )
