"""The features' values, from the command line or from a prompt."""

from collections.abc import Sequence

from core.analysis.prediction import read_typed
from core.cli import console
from core.engine.design.terms import Feature
from core.engine.problem import Problem
from core.errors import UserError
from core.formatting import listed
from core.table import label_key

EXIT = "exit"


def read_values(problem: Problem, words: Sequence[str]) -> list[float]:
    features = problem.recipe.features
    texts: dict[Feature, str] = {}
    for word in words:
        feature, text = _named(features, word)
        if feature in texts:
            raise UserError(
                f"There is more than one value for {feature.name}.",
                "Give one, or use --input to predict many rows.",
            )
        texts[feature] = text
    if missing := [feature.name for feature in features if feature not in texts]:
        raise UserError(f"There is no value for {listed(missing, 20)}.", f"Add it as {missing[0]}=VALUE.")
    return [read_typed(problem, feature, texts[feature]) for feature in features]


def _named(features: Sequence[Feature], word: str) -> tuple[Feature, str]:
    # A name and a label may both hold "=", so every one is tried as the divide.
    splits = [(word[:at], word[at + 1 :]) for at, sign in enumerate(word) if sign == "="]
    for key in (str, label_key):
        for name, text in reversed(splits):
            if found := next((feature for feature in features if key(feature.name) == key(name)), None):
                return found, text
    if len(features) == 1 and (not splits or features[0].levels):
        return features[0], word
    raise UserError(
        f"“{splits[0][0]}” is not a feature of this model." if splits else f"“{word}” names no feature.",
        f"Give NAME=VALUE for {listed([feature.name for feature in features], 20)}.",
    )


def ask_values(problem: Problem, aside: bool) -> list[float] | None:
    """One value for each feature, or None once the user has had enough."""
    features, values = problem.recipe.features, list[float]()
    while len(values) < len(features):
        feature = features[len(values)]
        hint = (
            listed(feature.levels) if feature.levels else "year-month-day" if feature.kind == "date" else ""
        )
        text = console.ask(f"{feature.name}{hint and f' ({hint})'}: ", aside)
        if text is None or text.casefold() == EXIT:
            return None
        try:
            values.append(read_typed(problem, feature, text))
        except UserError as error:
            (console.tell if aside else console.say)(str(error))
    return values
