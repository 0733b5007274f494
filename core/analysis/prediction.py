"""A prediction is the answer for one row, with its range and any reasons to doubt it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.inference import Inference
from core.analysis.outside_data import is_outside
from core.data.display import shown, with_headings_unit
from core.errors import UserError
from core.formatting import percent
from core.lecture.losses import Absolute
from core.model.features import shown_level
from core.model.model import Model, decide
from core.model.terms import Inputs, Part
from core.table import Floats
from core.training.problem import Problem
from core.words import tr

ANSWER_DIGITS = 5
MAX_CHANCES = 4


@dataclass(frozen=True)
class Prediction:
    value: float | str
    # The answer for people: "$198,400", or "yes (75%)".
    text: str
    # Whole sentences on how sure it is, the most useful first.
    details: tuple[str, ...] = ()
    # A sentence for each way in which the row lies outside the training data.
    outside: tuple[str, ...] = ()
    # Other reasons to doubt the answer.
    notes: tuple[str, ...] = ()
    # The 95% prediction interval, and the 95% confidence interval of the mean.
    low: float | None = None
    high: float | None = None
    mean_low: float | None = None
    mean_high: float | None = None
    probabilities: dict[str, float] | None = None


def predict(
    problem: Problem,
    model: Model,
    values: Sequence[float],
    inference: Inference | None = None,
    threshold: float = 0.5,
) -> Prediction:
    """Predicts one row. `values` has one for each of the model's features."""
    inputs = [np.array([value], float) for value in values]
    answer = model.probabilities(inputs) if model.target.classes else model.values(inputs)
    if not np.isfinite(answer).all():
        raise UserError(tr("The answer is too large to work out."), tr("Try values nearer the data."))
    if model.target.classes:
        found = _class_answer(model, answer, threshold)
    else:
        found = _number_answer(problem, model, inputs, float(answer[0]), inference)
    notes = (*found.notes, *_labels_without_terms(problem, values))
    return replace(found, outside=tuple(_outside(problem, inputs)), notes=notes)


def _class_answer(model: Model, chances: Floats, threshold: float) -> Prediction:
    target = model.target
    by_class = dict(zip(target.classes, chances[:, 0].tolist(), strict=True))
    label = target.classes[decide(chances, threshold)[0]]
    details = tuple(
        tr(
            "The chance that “{name}” is “{label}” is {chance}.",
            name=target.name,
            label=target.shown(likely),
            chance=percent(by_class[likely]),
        )
        for likely in sorted(by_class, key=lambda one: -by_class[one])[:MAX_CHANCES]
    )
    text = f"{target.shown(label)} ({percent(by_class[label])})"
    return Prediction(label, text, details, probabilities=by_class)


def _number_answer(
    problem: Problem, model: Model, inputs: Inputs, value: float, inference: Inference | None
) -> Prediction:
    column = with_headings_unit(problem.table.column(model.target.name))
    found = Prediction(value, shown(column, value, ANSWER_DIGITS))
    if model.target.log or isinstance(model.loss, Absolute):
        median = tr("This is a median: half of the rows like this one should be above it, and half below.")
        found = replace(found, details=(median,))
    if is_impossible(problem, np.array(value)):
        below = tr("This is below 0, which “{name}” never is in the table.", name=column.name)
        found = replace(found, notes=(below,))
    if inference is None:
        return found
    mean_low, mean_high = (float(end[0]) for end in inference.mean_interval(model, inputs))
    ends = {"low": shown(column, mean_low, ANSWER_DIGITS), "high": shown(column, mean_high, ANSWER_DIGITS)}
    if not inference.has_prediction_interval:
        average = tr(
            "The average of rows like this one is between {low} and {high}, with 95% confidence.", **ends
        )
        is_known = math.isfinite(mean_high) and not inference.is_overdispersed
        return (
            replace(found, details=(average,), mean_low=mean_low, mean_high=mean_high) if is_known else found
        )
    low, high = (float(end[0]) for end in inference.prediction_interval(model, inputs))
    if not math.isfinite(low + high):
        return found
    one_row = tr(
        "About 95% of rows like this one should be between {low} and {high}.",
        low=shown(column, low),
        high=shown(column, high),
    )
    middle = tr("Their average is between {low} and {high}, with 95% confidence.", **ends)
    if model.target.log:
        middle = tr("Their median is between {low} and {high}, with 95% confidence.", **ends)
    details = (one_row, middle, *found.details) if low < high else found.details
    return replace(found, details=details, low=low, high=high, mean_low=mean_low, mean_high=mean_high)


def is_impossible(problem: Problem, predictions: Floats) -> np.ndarray:
    """Marks the predictions that are below 0, for a target that never is. Rounding does not count."""
    low, high = problem.table.column(problem.target.name).bounds
    return (predictions < -1e-6 * high) & (low >= 0)


def beyond_range(problem: Problem, inputs: Inputs) -> dict[int, np.ndarray]:
    """Marks, for each number feature, the rows that are past its least or greatest training value."""
    used, features = {i for term in problem.recipe.terms for i in term.factors}, problem.recipe.features
    return {
        i: (inputs[i] < low) | (inputs[i] > high)
        for i, (low, _, high) in enumerate(problem.design.extents)
        if i in used and features[i].kind != "category"
    }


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
        yield tr("Together, these values are outside the data: no training row is like this one.")


def _labels_without_terms(problem: Problem, values: Sequence[float]) -> Iterator[str]:
    """Points out a label whose own term was left out, in a feature that still has others."""
    kept = {part for term in problem.recipe.terms for part in term.parts}
    used = {part.feature for part in kept}
    for i, (feature, value) in enumerate(zip(problem.recipe.features, values, strict=True)):
        if i in used and feature.levels and value > 0 and Part(i, int(value)) not in kept:
            yield tr(
                "In “{name}”, the label “{label}” gives the same answer as “{baseline}”: other terms already "
                "stand for it.",
                name=feature.name,
                label=shown_level(feature.levels[int(value)]),
                baseline=shown_level(feature.levels[0]),
            )
