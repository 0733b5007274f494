"""To get a prediction, a user types the table's own columns. Formula columns are worked out."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from core.data import display, typed
from core.data.formulas import sources_of, with_formulas
from core.errors import UserError
from core.model.features import BLANK, OTHER, Feature, picked, shown_level
from core.model.terms import Inputs
from core.table import Column, Floats, Indices, Kind, Table, label_key, match_labels
from core.training.problem import Problem, once_per_problem
from core.words import QUOTED, Message, Wording, tr

WORKED_OUT = Wording(
    "field.worked_out", "“{name}” is not in the model, because it can be calculated from {others}."
)
NEVER_VARIES = Wording(
    "field.constant", "“{name}” is not in the model, because it is the same in every training row."
)
REMOVED = Wording("field.removed", "“{name}” is not in the model, because the lasso penalty has removed it.")


@dataclass(frozen=True, eq=False)
class Field:
    """Its values are held as its column holds them, so a label is an index into the column's levels."""

    column: Column
    # These are the labels on offer, and the value that each stands for.
    choices: Mapping[str, float]
    # This is the mean of the training rows, or their commonest label.
    usual: float
    # If no value here would change the answer, this says why.
    idle: Message | None

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def kind(self) -> Kind:
        return self.column.kind

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(self.choices)

    @property
    def unit(self) -> str:
        return display.unit_name(self.column)

    @property
    def usual_text(self) -> str:
        return self.text(self.usual, 4)

    def text(self, value: float, digits: int = 6) -> str:
        if np.isnan(value):
            return shown_level(BLANK)
        return display.shown(self.column, round(value) if self.kind == "date" else value, digits)


def needed_columns(problem: Problem) -> list[str]:
    """Returns the columns that a table must have to be predicted, in the training table's order."""
    needed = {field.name for field in fields(problem) if not field.idle or field.idle.id == REMOVED.id}
    return [name for name in problem.table.names if name in needed]


def importances(problem: Problem) -> dict[str, float]:
    """Returns how much each feature matters to the best fit.

    That is Pratt's measure: the covariance of what its terms add with the whole score. Terms that only cancel
    each other have little.
    """
    recipe, weights = problem.recipe, problem.best_model.coefficients[:, 1:]
    triangle = problem.factor.triangle[:, :-1]
    shares = (weights * (weights @ triangle.T @ triangle)).sum(axis=0)
    totals = np.zeros(len(recipe.features))
    for term, share in zip(recipe.terms, shares, strict=True):
        totals[list(set(term.factors))] += share
    return {feature.name: abs(float(total)) for feature, total in zip(recipe.features, totals, strict=True)}


@once_per_problem
def fields(problem: Problem) -> tuple[Field, ...]:
    """Lists those that matter most first. The best fit decides, so they hold still during a run."""
    recipe, importance = problem.recipe, importances(problem)
    features_of: dict[str, set[int]] = {}
    for i, feature in enumerate(recipe.features):
        for name in sources_of(problem.table, feature.name):
            features_of.setdefault(name, set()).add(i)
    has_weight = map(np.any, problem.best_model.coefficients[:, 1:].T)
    with_term = {i for term in recipe.terms for i in term.factors}
    with_weight = {i for term in compress(recipe.terms, has_weight) for i in term.factors}

    def why_idle(name: str, own: set[int]) -> Message | None:
        if not own & with_term:
            return _why_left_out(problem, name, own)
        return REMOVED(name=name) if problem.spec.l1 and not own & with_weight else None

    def rank(field: Field) -> tuple[bool, float]:
        return field.idle is not None, -sum(
            importance[recipe.features[i].name] for i in features_of[field.name]
        )

    found = (_field(problem, name, why_idle(name, own)) for name, own in features_of.items())
    return tuple(sorted(found, key=rank))


def empty_fields(problem: Problem, given: Container[str]) -> frozenset[str]:
    """Names the fields that the model uses, and that were given no value."""
    return frozenset(field.name for field in fields(problem) if not (field.idle or field.name in given))


def _field(problem: Problem, name: str, idle: Message | None) -> Field:
    column = problem.table.column(name)
    for feature, (_, usual, _) in zip(problem.recipe.features, problem.design.extents, strict=True):
        if feature.name == name:
            choices = _choices(feature)
            return Field(column, choices, choices[feature.levels[int(usual)]] if choices else usual, idle)
    # The model has this column only through a formula.
    choices = {label: float(at) for at, label in enumerate(column.levels)}
    return Field(column, choices, _usual(column, picked(column.values, problem.train.index)), idle)


def _choices(feature: Feature) -> dict[str, float]:
    codes = {place: float(code) for code, place in reversed(list(enumerate(feature.places[:-1])))}
    rare = {feature.labels[int(code)]: code for place, code in codes.items() if place < 0}
    return {level: codes.get(place, np.nan) for place, level in enumerate(feature.levels)} | rare


def _usual(column: Column, values: Floats) -> float:
    known = values[~np.isnan(values)]
    if not len(known):
        return np.nan
    return float(np.bincount(known.astype(np.intp)).argmax() if column.levels else known.mean())


def _why_left_out(problem: Problem, name: str, own: set[int]) -> Message:
    dependencies, features = problem.design.dependencies, problem.recipe.features
    causes = (cause for term in dependencies if own & set(term.factors) for cause in dependencies[term])
    others = dict.fromkeys(features[i].name for cause in causes for i in cause.factors if i not in own)
    if not others:
        return NEVER_VARIES(name=name)
    return WORKED_OUT(name=name, others=tuple(QUOTED(text=other) for other in others))


def read_fields(problem: Problem, texts: Mapping[str, str]) -> tuple[dict[str, float], dict[str, UserError]]:
    """Returns the value of each field that has one, and what is wrong with each that cannot be read."""
    given, faults = {}, {}
    for field in fields(problem):
        if field.idle is None and (text := texts.get(field.name, "").strip()):
            try:
                given[field.name] = read_field(problem, field, text)
            except UserError as error:
                faults[field.name] = error
    return given, faults


def read_field(problem: Problem, field: Field, text: str) -> float:
    feature = next((f for f in problem.recipe.features if f.name == field.name), None)
    if field.kind == "category":
        return _read_label(field, feature, text)
    if feature and feature.marks_blanks and label_key(text) in (BLANK, label_key(shown_level(BLANK))):
        return np.nan
    if (value := typed.read_typed(display.with_headings_unit(field.column), text)) is None:
        headline = tr("“{text}” is not a number.", text=text)
        if field.kind == "date":
            headline = tr("“{text}” cannot be read as a date.", text=text)
        raise UserError(headline, tr("Type it like this example: {example}.", example=field.usual_text))
    if feature and feature.log and value <= 0:
        raise UserError(
            tr("The model uses the log of “{name}”.", name=field.name), tr("Type a number above 0.")
        )
    return value


def _read_label(field: Field, feature: Feature | None, text: str) -> float:
    [code] = match_labels([text], field.column.levels)
    if code is not None and (feature is None or not np.isnan(feature.places[code])):
        return float(code)
    for level in (BLANK, OTHER):
        if level in field.choices and label_key(text) in (level, label_key(shown_level(level))):
            return field.choices[level]
    raise UserError(
        tr("The model has not learned the label “{text}” of “{name}”.", text=text, name=field.name),
        tr("The labels that it knows are {labels}.", labels=[shown_level(level) for level in field.levels]),
    )


def inputs_from(problem: Problem, values: Mapping[str, Floats]) -> Inputs:
    """Returns the model's inputs for some rows, given every field's values."""
    table, features = problem.table, problem.recipe.features
    rows = Table("", tuple(replace(field.column, values=values[field.name]) for field in fields(problem)))
    if formulas := [feature.name for feature in features if feature.name not in values]:
        rows = with_formulas(rows, table, formulas)
    return [feature.read(rows.column(feature.name)) for feature in features]


def inputs_knowing_only(problem: Problem, rows: Indices, given: Container[str]) -> Inputs:
    """Returns the inputs for these rows of the table, with usual values in the fields that are not given."""
    values = {
        field.name: field.column.values[rows] if field.name in given else np.full(len(rows), field.usual)
        for field in fields(problem)
    }
    return inputs_from(problem, values)


def feature_values(problem: Problem, given: Mapping[str, float]) -> list[float]:
    """Returns a value for each of the model's features. A field that is not given has its usual value."""
    row = {field.name: np.array([given.get(field.name, field.usual)]) for field in fields(problem)}
    values = [float(inputs[0]) for inputs in inputs_from(problem, row)]
    for feature, value in zip(problem.recipe.features, values, strict=True):
        if feature.name not in row and (np.isnan(value) or (feature.log and value <= 0)):
            raise UserError(
                tr("“{name}” cannot be calculated from these values.", name=feature.label),
                tr("Its formula is {formula}.", formula=problem.table.column(feature.name).formula),
            )
    return values
