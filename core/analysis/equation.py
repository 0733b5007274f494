"""A model is written here as an equation in the file's own names and units."""

import math
from dataclasses import dataclass

import numpy as np

from core.formatting import number, shown_date
from core.model.model import Model
from core.table import Floats
from core.training.problem import Problem
from core.words import tr

DIGITS = np.arange(4, 17)


@dataclass(frozen=True)
class Equation:
    left: str
    # Each part is a sign, a size and a term. A curve has no size. The intercept is last, and has no term.
    parts: tuple[tuple[str, str, str], ...]

    def __str__(self) -> str:
        right = " ".join(
            f"{sign} {size}{' × ' if size and term else ''}{term}" for sign, size, term in self.parts
        )
        return f"{self.left} = {right[2:] if right[0] == '+' else '−' + right[2:]}"


@np.errstate(all="ignore")
def equations(problem: Problem, model: Model) -> list[Equation]:
    """Returns an equation for each output."""
    target = model.target
    # Translators: the left side of a logistic model's equation, for one class.
    scores = [tr("score({label})", label=label) for label in target.shown_classes[-target.outputs :]]
    lefts, names = scores or [model.score_label], [model.recipe.shown(term) for term in model.recipe.terms]
    result = []
    for left, weights, coefficients in zip(lefts, model.weights, model.coefficients, strict=True):
        unit = _last_digit(problem, weights)
        sizes = np.append(1, np.abs(problem.factor.means[:-1]) + problem.factor.deviations[:-1])
        # A coefficient below the precision of the run is 0, not 3e-12.
        shown = np.where(np.abs(coefficients) > 1e-3 * unit / sizes, coefficients, 0)
        digits = _fewest_digits(problem, shown, unit)
        parts = [
            ("−" if value < 0 else "+", number(abs(value), digits), name)
            for name, value in zip(["", *names], shown.tolist(), strict=True)
        ]
        # A curve is one entry, however many pieces it has.
        curves = (model.recipe.curve_name(term) for term in model.recipe.terms)
        entries = (("+", "", curve) if curve else part for curve, part in zip(curves, parts[1:], strict=True))
        result.append(Equation(left, (*dict.fromkeys(entries), parts[0])))
    return result


def _last_digit(problem: Problem, weights: Floats) -> float:
    """Returns the change of score that shows in a typical prediction, which has five digits."""
    twin = problem.twin
    typical = float(np.linalg.norm(twin.root @ weights))
    if problem.target.classes:
        typical = min(10 * typical, max(10, typical / 1e4))  # a chance is shown to three digits
    elif problem.best_model.score_is_log:
        typical = min(typical, max(0.5, twin.rms_score(weights - problem.optimum.theta)))
    else:
        # Far from 0, five digits would hide all that the features do.
        spread = max(problem.factor.deviations[-1], twin.rms_score(weights - problem.optimum.theta))
        typical = min(typical, 10 * spread) or typical
    return 10.0 ** (math.floor(math.log10(typical)) - 4) if 0 < typical < math.inf else 0.0


def _fewest_digits(problem: Problem, coefficients: Floats, unit: float) -> int:
    """Returns the digits with which the equation gives the predictions. Terms that cancel need more."""
    means, triangle = problem.factor.means[:-1], problem.factor.triangle[:-1, :-1]
    magnitudes = np.floor(np.log10(np.abs(coefficients)))
    decimals = DIGITS[:, None] - 1 - magnitudes
    shifts = 10 ** np.where(magnitudes < 15, np.maximum(0, decimals), decimals)  # as `number` rounds
    roundings = np.nan_to_num(np.round(coefficients * shifts) / shifts - coefficients, posinf=0, neginf=0)
    mean_errors = roundings[:, 0] + roundings[:, 1:] @ means
    errors = np.hypot(mean_errors, np.linalg.norm(roundings[:, 1:] @ triangle.T, axis=1))
    return int(DIGITS[errors <= unit].min(initial=DIGITS[-1]))


def equation_notes(model: Model) -> list[str]:
    """Says what it takes to get from the equation to a prediction."""
    target, features = model.target, model.recipe.features
    notes = [
        tr("“{name}” is the number of days since {date}.", name=feature.name, date=shown_date(feature.origin))
        for feature in features
        if feature.kind == "date"
    ]
    if any(feature.knots for feature in features):
        notes.append(
            tr(
                "A curve is made of straight pieces. Each coefficient is the slope of one piece. Beyond its "
                "two ends, the curve is flat."
            )
        )
    if any(feature.marks_blanks for feature in features):
        notes.append(
            tr(
                "A missing value is replaced by its column's median. The column's “(blank)” term is 1 in "
                "rows where the value was missing, and 0 in the others."
            )
        )
    if len(target.classes) == 2:
        notes.append(
            tr(
                "The probability that “{name}” is “{label}” is 1 / (1 + e^−score), where the score is "
                "the result of the equation.",
                name=target.name,
                label=target.shown_classes[1],
            )
        )
    elif target.classes:
        notes.append(
            tr(
                "Each class has an equation, whose result is called its score. The probability of a "
                "class is e^score divided by the sum of e^score for all the classes."
            )
        )
    elif target.log:
        notes.append(
            tr(
                "To predict “{name}”, raise e to the power that the equation gives. This predicts the "
                "median, not the average.",
                name=target.name,
            )
        )
    elif model.score_is_log:
        notes.append(
            tr(
                "To predict “{name}”, calculate e to the power of the equation's result. This predicts "
                "the average.",
                name=target.name,
            )
        )
    return notes
