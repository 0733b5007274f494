"""The features' values, from the command line or from a prompt."""

from collections.abc import Sequence

from core.analysis.prediction import read_input
from core.cli import console
from core.data.dates import parse_typed_date
from core.data.numbers import COMMA, parse_typed
from core.engine.terms import Feature
from core.errors import UserError
from core.formatting import exact, listed
from core.table import ReadOptions, label_key

EXIT = "exit"


def read_values(features: Sequence[Feature], words: Sequence[str], table: ReadOptions) -> list[float]:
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
    return [_read(feature, texts[feature], table) for feature in features]


def _read(feature: Feature, text: str, table: ReadOptions) -> float:
    """The likes of 1,250 and 02/01/2024 mean what they would in the model's table."""
    if feature.kind == "date" and (days := parse_typed_date(text, table.day_first)) is not None:
        return days
    is_decimal_comma = feature.kind == "number" and table.decimal == COMMA and COMMA in text
    if is_decimal_comma and (value := parse_typed(text, COMMA)) is not None:
        text = exact(value)
    return read_input(feature, text)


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


def ask_values(features: Sequence[Feature], table: ReadOptions, aside: bool) -> list[float] | None:
    """One value for each feature, or None once the user has had enough."""
    values: list[float] = []
    while len(values) < len(features):
        feature = features[len(values)]
        hint = (
            listed(feature.levels) if feature.levels else "year-month-day" if feature.kind == "date" else ""
        )
        text = console.ask(f"{feature.name}{hint and f' ({hint})'}: ", aside)
        if text is None or text.casefold() == EXIT:
            return None
        try:
            values.append(_read(feature, text, table))
        except UserError as error:
            (console.tell if aside else console.say)(str(error))
    return values
