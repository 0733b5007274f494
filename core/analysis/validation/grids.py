"""The values that are tried along each axis of a curve."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from core.engine.problem import Problem
from core.engine.settings import MAX_DEGREE, Spec
from core.table import Floats

PenaltyAxis = Literal["l2", "l1"]
Axis = Literal["l2", "l1", "degree", "rows"]

PENALTIES = 40
USUAL_DEGREES = 10
# A higher degree is tried only while it has no more terms than this.
MOST_TERMS = 300
SIZES = 8


def spec_at(spec: Spec, axis: Axis, value: float) -> Spec:
    if axis == "degree":
        return replace(spec, degree=int(value))
    if axis == "rows":
        return spec
    return replace(spec, l2=float(value)) if axis == "l2" else replace(spec, l1=float(value))


def penalties(problem: Problem, axis: PenaltyAxis) -> Floats:
    """From one that does next to nothing to one that leaves next to nothing, in two digits each."""
    factor, rows = problem.factor, len(problem.train)
    spreads, target_spread = factor.deviations[:-1] / problem.scaler.scale, factor.deviations[-1] or 1.0
    is_absolute = problem.is_linear and problem.spec.loss == "absolute"
    if axis == "l2":
        low, high = 1e-3 * spreads.min() ** 2, 30 * rows * spreads.max() ** 2
        if is_absolute:  # whose cost is in the target's units, not in their square
            low, high = low / target_spread, high / target_spread
    else:
        # No weight leaves 0 until the penalty is less than the gradient there.
        covariances = np.abs(factor.triangle[:, -1] @ factor.triangle[:, :-1]) / problem.scaler.scale
        pull = spreads.max() * (1 if is_absolute else 0.5)
        if not is_absolute and problem.target.outputs == 1:
            pull = covariances.max() or target_spread
        high = 1.05 * rows * pull
        low = 1e-4 * high * spreads.min() / spreads.max()
    values = np.clip(np.geomspace(low, high, PENALTIES), 1e-30, 1e30)
    return np.array(sorted({float(f"{value:.2g}") for value in values}))


def terms_at(problem: Problem, degree: int) -> int:
    spec, features = problem.spec, problem.recipe.features
    numbers = sum(feature.kind != "category" for feature in features[: len(spec.features or ())])
    return (
        len(problem.all_terms)
        + math.comb(numbers + degree, numbers)
        - math.comb(numbers + spec.degree, numbers)
    )


def degrees(problem: Problem, fewest_rows: int) -> Floats:
    """`fewest_rows` train a fold. Without a penalty they must outnumber the parameters."""
    spec = problem.spec
    most = MOST_TERMS if spec.is_penalised else min(MOST_TERMS, fewest_rows - 2)
    highest = min(MAX_DEGREE, max(USUAL_DEGREES, spec.degree + 2))
    if terms_at(problem, 2) == terms_at(problem, 1):  # labels have no powers
        highest = 1
    return np.array(
        [d for d in range(1, highest + 1) if d <= spec.degree or terms_at(problem, d) <= most], float
    )


def sizes(problem: Problem, fewest_rows: int) -> Floats:
    """Numbers of rows to train on, up to all that a fold has."""
    least = max(
        fewest_rows // 20,
        min(problem.objective.size + 3, fewest_rows // 3),
        2 * len(problem.target.classes),
        2,
    )
    return np.array(sorted(set(np.geomspace(min(least, fewest_rows), fewest_rows, SIZES).round())))
