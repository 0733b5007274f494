"""The coefficient table, with a plain sentence for each line."""

import math
from collections import Counter
from dataclasses import dataclass

from core.analysis.inference import Inference
from core.engine.design.terms import Term
from core.engine.model import Model
from core.engine.problem import Problem
from core.formatting import number

INTERCEPT = "intercept"
# Past this, e^x is no longer a figure that anyone can picture.
LARGEST_LOG_RATIO = 30


@dataclass(frozen=True)
class Coefficient:
    label: str | None  # the class, where each has its own coefficients
    term: str
    value: float
    sentence: str
    odds_ratio: float | None = None
    std_error: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None


def class_of_each_output(model: Model) -> tuple[str | None, ...]:
    return model.target.classes if model.target.outputs > 1 else (None,)


def coefficient_table(problem: Problem, model: Model, inference: Inference | None) -> list[Coefficient]:
    """Every term that was asked for. One that was left out has the coefficient 0."""
    position = {term: j for j, term in enumerate(model.recipe.terms, 1)}
    judged = inference if inference and not problem.perfect else None
    p_values = judged.p_values(model.coefficients) if judged else None
    has_odds = len(model.target.classes) == 2 and not problem.optimum.separated
    teller = Teller(model)
    table = []
    for k, label in enumerate(class_of_each_output(model)):
        for term in (None, *problem.all_terms):
            if term is not None and term not in position:
                table.append(Coefficient(label, term.name, 0.0, "Left out: the other terms determine it."))
                continue
            j = 0 if term is None else position[term]
            value = float(model.coefficients[k, j])
            odds = math.exp(value) if has_odds and j and abs(value) < LARGEST_LOG_RATIO else None
            sureness = {}
            if judged and p_values is not None:
                error = float(judged.std_errors[k, j])
                half = judged.reach * error
                sureness = {"std_error": error, "low": value - half, "high": value + half}
                sureness["p_value"] = float(p_values[k, j])
            name = INTERCEPT if term is None else term.name
            table.append(
                Coefficient(label, name, value, teller.sentence(term, value, label), odds, **sureness)
            )
    return table


class Teller:
    """Says what a coefficient of this model means."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._uses = Counter(
            i for term in model.recipe.terms if term.level is None for i in set(term.factors)
        )

    def sentence(self, term: Term | None, value: float, label: str | None = None) -> str:
        features, target = self._model.recipe.features, self._model.target
        if term is None:
            subject = (
                f"score for {label or target.classes[-1]}" if target.classes else f"predicted {target.label}"
            )
            return f"The {subject} is {number(value)} when every term is 0."
        feature = features[term.factors[0]]
        if term.level is not None:
            cause = f"Being {feature.levels[term.level]} rather than {feature.levels[0]}"
        elif len(term.factors) > 1 or self._uses[term.factors[0]] > 1:
            return f"One part of a curve in {feature.name}: read its terms together, on the plot."
        elif feature.log:
            cause, value = f"Doubling {feature.name}", value * math.log(2)
        else:
            cause = f"Each extra {'day' if feature.kind == 'date' else 'unit'} of {feature.name}"
        others = ", with the other features unchanged" if len(features) > 1 else ""
        return f"{cause} {self._effect(value, label)}{others}."

    def _effect(self, value: float, label: str | None) -> str:
        target = self._model.target
        is_ratio = target.log or len(target.classes) == 2
        if is_ratio and abs(value) < LARGEST_LOG_RATIO:
            what = f"the odds of {target.classes[-1]}" if target.classes else f"the predicted {target.name}"
            if abs(value) < 0.05:
                verb = "lowers" if value < 0 else "raises"
                return f"{verb} {what} by {number(100 * abs(math.expm1(value)), 3)}%"
            return f"multiplies {what} by {number(math.exp(value), 3)}"
        what = (
            f"the score for {label or target.classes[-1]}"
            if target.classes
            else f"the predicted {target.label}"
        )
        return f"takes {number(-value)} off {what}" if value < 0 else f"adds {number(value)} to {what}"
