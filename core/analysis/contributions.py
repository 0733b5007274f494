"""A prediction is explained by what each typed value adds to the prediction for a typical row."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.analysis.prediction import ANSWER_DIGITS
from core.analysis.prediction_fields import fields, inputs_from
from core.data.display import shown, shown_amount, with_headings_unit
from core.formatting import percent
from core.model.model import Model, decide
from core.training.problem import Problem
from core.words import tr, trn


@dataclass(frozen=True)
class Contribution:
    name: str
    amount: float
    text: str


@dataclass(frozen=True)
class Explanation:
    """Here `typical` and the amounts add up to `answer`, which is a value or the named class's chance."""

    typical: float
    typical_text: str
    parts: tuple[Contribution, ...]  # the largest first
    answer: float


def explain(
    problem: Problem,
    model: Model,
    given: Mapping[str, float],
    threshold: float = 0.5,
    limit: int | None = None,
) -> Explanation | None:
    """Returns the parts of an answer, or None if some row on the way from the typical one has no answer.

    The given values replace the usual ones one at a time, and each is credited with the change that it
    makes. In a curve or a product that depends on the order, so it is the mean of one order and its
    reverse, which for products of two is the Shapley value. Past `limit` parts, the last sums the rest.
    """
    names = [field.name for field in fields(problem) if field.name in given]
    steps = np.arange(len(names) + 1)
    rows = {field.name: np.full(2 * len(steps), field.usual) for field in fields(problem)}
    for place, name in enumerate(names):
        rows[name][np.append(steps > place, steps >= len(names) - place)] = given[name]
    inputs, target = inputs_from(problem, rows), model.target
    if target.classes:
        chances = model.probabilities(inputs)
        named = decide(chances, threshold)[-1]
        answers = chances[named]
    else:
        answers = model.values(inputs)
    if not np.isfinite(answers).all():
        return None
    forwards, backwards = np.diff(answers.reshape(2, -1))
    changes = ((forwards + backwards[::-1]) / 2).tolist()
    ranked = sorted(zip(names, changes, strict=True), key=lambda pair: -abs(pair[1]))
    if limit and len(ranked) > limit:
        rest = [amount for _, amount in ranked[limit - 1 :]]
        # Translators: the features that are summed up in one bar.
        ranked[limit - 1 :] = [(trn("{count} other", "{count} others", len(rest)), sum(rest))]
    names, amounts = [name for name, _ in ranked], [amount for _, amount in ranked]
    typical, answer = float(answers[0]), float(answers[-1])

    if target.classes:
        label = target.shown_classes[named]
        heading = tr(
            "Probability of “{label}” for a typical row: {chance}", label=label, chance=percent(typical)
        )
        rounded = [round(amount, 3) for amount in amounts]
        sizes = [percent(abs(amount)) for amount in rounded]
    else:
        column = with_headings_unit(problem.table.column(target.name))
        heading = tr("Prediction for a typical row: {value}", value=shown(column, typical, ANSWER_DIGITS))
        # Every part ends at the answer's last digit, so that they can be added up by eye.
        decimals = max(0, ANSWER_DIGITS - 1 - math.floor(math.log10(max(abs(answer), abs(typical)) or 1)))
        rounded = [round(amount, decimals) for amount in amounts]
        sizes = [shown_amount(column, abs(amount), ANSWER_DIGITS) for amount in rounded]
    parts = (
        Contribution(name, amount, ("−" if seen < 0 else "+" if seen else "") + size)
        for name, amount, seen, size in zip(names, amounts, rounded, sizes, strict=True)
    )
    return Explanation(typical, heading, tuple(parts), answer)
