"""Which scenes suit a model, and which to show first."""

import numpy as np

from core.training.problem import Problem
from core.views.shown_rows import ShownRows
from core.views.training.over_features import AlongOneFeature, ClassMap
from core.views.training.over_predictions import PredictedAgainstActual, ScoreAgainstChance
from core.views.training.scene import Scene


def scene_kinds(problem: Problem) -> dict[str, type[Scene]]:
    kinds: list[type[Scene]] = [AlongOneFeature]
    if not problem.target.classes:
        kinds.append(PredictedAgainstActual)
    elif len(problem.recipe.features) > 1:
        kinds.append(ClassMap)
    if len(problem.target.classes) == 2:
        kinds.append(ScoreAgainstChance)
    return {kind.id: kind for kind in kinds}


def default_scene(shown: ShownRows) -> Scene:
    features = shown.problem.recipe.features
    numbers = [i for i, feature in enumerate(features) if not feature.levels]
    if len(features) == 1:
        return AlongOneFeature(shown, 0)
    if len(features) == 2 and len(numbers) == 1:
        by_group = AlongOneFeature(shown, numbers[0])
        if not by_group.holds_others:
            return by_group
    if not shown.problem.target.classes:
        return PredictedAgainstActual(shown)
    # With features held still, a map's boundary need not pass between its points. The score always does.
    if len(features) > 2 and shown.problem.target.outputs == 1:
        return ScoreAgainstChance(shown)
    return ClassMap(shown, *sorted(features_by_weight(shown.problem)[:2]))


def chosen_scene(shown: ShownRows, id: str, *names: str) -> Scene:
    """Of this kind and along these features, as far as the model allows."""
    kind = scene_kinds(shown.problem).get(id)
    features = [feature.name for feature in shown.problem.recipe.features]
    if kind is None or len(shown.problem.recipe.terms) == len(features) == 1:
        return default_scene(shown)
    wanted = dict.fromkeys(
        [*(features.index(name) for name in names if name in features), *features_by_weight(shown.problem)]
    )
    return kind(shown, *list(wanted)[: {AlongOneFeature: 1, ClassMap: 2}.get(kind, 0)])


def along(shown: ShownRows, name: str = "") -> AlongOneFeature:
    """The feature of this name, or else the one with the most weight."""
    names = [feature.name for feature in shown.problem.recipe.features]
    return AlongOneFeature(
        shown, names.index(name) if name in names else features_by_weight(shown.problem)[0]
    )


def features_by_weight(problem: Problem) -> list[int]:
    """Those that move the best fit most come first, and numbers before labels."""
    recipe, slopes = problem.recipe, problem.best_model.coefficients[:, 1:]
    sizes = np.abs(slopes).sum(axis=0) * problem.factor.deviations[:-1]
    sway = np.bincount([term.factors[0] for term in recipe.terms], sizes, len(recipe.features))
    return sorted(range(len(sway)), key=lambda i: (bool(recipe.features[i].levels), -sway[i]))
