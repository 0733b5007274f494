"""From typed values to an answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import formatting
from core.analysis.inference import Inference
from core.data.values.dates import parse_typed_date
from core.data.values.numbers import COMMA, parse_typed
from core.engine.design.terms import Feature
from core.engine.model import Model, decide
from core.engine.problem import Problem
from core.errors import UserError
from core.table import label_key


@dataclass(frozen=True)
class Prediction:
    value: float | str
    # For each feature that lies outside the training data, a sentence that says so.
    outside: tuple[str, ...]
    low: float | None = None
    high: float | None = None
    probabilities: dict[str, float] | None = None

    @property
    def text(self) -> str:
        if self.probabilities is None:
            return formatting.number(float(self.value), 5)
        return f"{self.value} ({formatting.percent(self.probabilities[str(self.value)])})"


def read_typed(problem: Problem, feature: Feature, text: str) -> float:
    """The likes of 02/01/2024 and 1,250 are read with the model's table in mind."""
    marks = problem.table.reading.used
    value = read_input(feature, text, marks.day_first)
    other = parse_typed(text, COMMA) if feature.kind == "number" and marks.decimal == COMMA else None
    if other is None or other == value:
        return value
    # The table writes 1,25 and the app shows 1,250, so either may be meant. They differ a thousandfold.
    low, _, high = problem.extents[problem.recipe.features.index(feature)]

    def times_outside(reading: float) -> float:
        edge = abs(min(max(reading, low), high))
        return max(edge / abs(reading), abs(reading) / edge) if edge else abs(reading)

    return min(other, value, key=times_outside)


def read_input(feature: Feature, text: str, day_first: bool | None = None) -> float:
    if feature.kind == "category":
        keys = [label_key(level) for level in feature.levels]
        if label_key(text) not in keys:
            raise UserError(
                f"The model has not seen “{text}” in {feature.name}.",
                f"It knows {formatting.listed(feature.levels)}.",
            )
        return keys.index(label_key(text))
    if feature.kind == "date":
        if (days := parse_typed_date(text, day_first)) is None:
            raise UserError(
                f"“{text}” is not a clear date.", f"Type it like {formatting.date(feature.origin)}."
            )
        return days
    if (value := parse_typed(text)) is None:
        raise UserError(f"“{text}” is not a number.", "Type one like 1200 or 1.5.")
    if feature.log and value <= 0:
        raise UserError(f"The model uses the log of {feature.name}.", "Type a number above 0.")
    return value


def input_text(feature: Feature, value: float) -> str:
    if feature.kind == "category":
        return feature.levels[int(value)]
    return formatting.date(value) if feature.kind == "date" else formatting.number(value, 6)


def predict(
    problem: Problem,
    model: Model,
    values: Sequence[float],
    inference: Inference | None = None,
    threshold: float = 0.5,
) -> Prediction:
    inputs = [np.array([value], float) for value in values]
    outside = tuple(
        f"{feature.name} = {input_text(feature, value)} is outside the data "
        f"({input_text(feature, low)} to {input_text(feature, high)})."
        for feature, value, (low, _, high) in zip(model.recipe.features, values, problem.extents, strict=True)
        if not low <= value <= high
    )
    answer = model.probabilities(inputs) if model.target.classes else model.values(inputs)
    if not np.isfinite(answer).all():
        raise UserError("The answer is too large to work out.", "Try values nearer the data.")
    if classes := model.target.classes:
        chances = dict(zip(classes, answer[:, 0].tolist(), strict=True))
        return Prediction(classes[decide(answer, threshold)[0]], outside, probabilities=chances)
    if inference is not None:
        low, high = (float(end[0]) for end in inference.prediction_interval(model, inputs))
        if math.isfinite(low + high):
            return Prediction(float(answer[0]), outside, low, high)
    return Prediction(float(answer[0]), outside)
