"""The ways of picturing a model beside its data, as arrays that the window and the report both draw."""

import numpy as np

from core.views.scenes.over_features import ClassMap, Curve
from core.views.scenes.over_predictions import PredictedAgainstActual, Residuals, Roc, ScoreAgainstChance
from core.views.scenes.scene import Axis, Drawing, Line, Scene, span
from core.views.shown_rows import ShownRows

__all__ = [
    "Axis",
    "ClassMap",
    "Curve",
    "Drawing",
    "Line",
    "PredictedAgainstActual",
    "Residuals",
    "Roc",
    "Scene",
    "ScoreAgainstChance",
    "default_scene",
    "span",
]


def default_scene(shown: ShownRows) -> Scene:
    if len(shown.inputs) == 1:
        return Curve(shown, 0)
    if shown.problem.is_linear:
        return PredictedAgainstActual(shown)
    # With features held still, a map's boundary need not pass between its points. The score always does.
    if len(shown.inputs) > 2 and shown.problem.target.outputs == 1:
        return ScoreAgainstChance(shown)
    return ClassMap(shown, *telling_pair(shown))


def telling_pair(shown: ShownRows) -> tuple[int, int]:
    """The two features with the most weight at the optimum, numbers before categories."""
    problem = shown.problem
    slopes = problem.model(problem.optimum.theta).coefficients[:, 1:]
    sway = np.zeros(len(shown.inputs))
    for term, size in zip(
        problem.recipe.terms, np.abs(slopes).sum(axis=0) * problem.factor.deviations[:-1], strict=True
    ):
        sway[term.factors[0]] += size
    order = sorted(range(len(sway)), key=lambda i: (bool(problem.recipe.features[i].levels), -sway[i]))
    return min(order[:2]), max(order[:2])
