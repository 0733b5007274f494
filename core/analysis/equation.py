"""A model as an equation in the file's own names and units."""

import math
from dataclasses import dataclass

import numpy as np

from core.engine.model import Model
from core.engine.problem import Problem
from core.formatting import date, number


@dataclass(frozen=True)
class Equation:
    left: str
    # Sign, size and term. The intercept comes last and has no term.
    parts: tuple[tuple[str, str, str], ...]

    def __str__(self) -> str:
        right = " ".join(f"{sign} {size}{term and ' × ' + term}" for sign, size, term in self.parts)
        return f"{self.left} = {right[2:] if right[0] == '+' else '−' + right[2:]}"


def equations(problem: Problem, model: Model) -> list[Equation]:
    """One for each output."""
    target = model.target
    lefts = [f"score({label})" for label in target.classes[-target.outputs :]] or [target.label]
    names = [term.name for term in model.recipe.terms]
    term_sizes = np.append(1, np.abs(problem.factor.means[:-1]) + 2 * problem.factor.deviations[:-1])
    result = []
    for left, weights, coefficients in zip(lefts, model.weights, model.coefficients, strict=True):
        # Terms that nearly cancel need more digits, or the equation would not give the predictions.
        typical = float(np.linalg.norm(problem.objective.root @ weights)) or 1.0
        if problem.is_linear:
            typical = min(typical, 10 * problem.factor.deviations[-1]) or typical
        parts = []
        for name, value, size in zip(["", *names], coefficients, term_sizes, strict=True):
            share = abs(value) * size / typical
            digits = min(15, 5 + math.ceil(math.log10(min(share, 1e15)))) if share > 1e-7 else 0
            # An intercept below the precision of the run is 0, not 3e-12.
            shown = number(abs(value), max(digits, 4)) if digits or name else "0"
            parts.append(("−" if value < 0 and shown != "0" else "+", shown, name))
        result.append(Equation(left, (*parts[1:], parts[0])))
    return result


def equation_notes(model: Model) -> list[str]:
    """What it takes to get from the equation to a prediction."""
    notes = [f"{f.name} is days since {date(f.origin)}." for f in model.recipe.features if f.kind == "date"]
    if len(model.target.classes) == 2:
        notes.append(f"The chance of {model.target.classes[1]} is 1 / (1 + e^−score).")
    elif model.target.classes:
        notes.append("Each class's chance is its share of e^score.")
    elif model.target.log:
        notes.append(f"The predicted {model.target.name} is e to this power.")
    return notes
