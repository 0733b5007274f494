"""A table's rows as a model's inputs, with everything learned from the training rows alone."""

from collections.abc import Container

import numpy as np

from core.engine.design.chosen_terms import term_columns
from core.engine.design.split import Split
from core.engine.recipe.features import learn_feature, picked
from core.engine.recipe.target import Target
from core.engine.recipe.terms import make_recipe
from core.engine.rows import Rows
from core.engine.settings import Spec
from core.table import Column, Table


def input_columns(table: Table, spec: Spec) -> list[Column]:
    """The features, then any column that only a chosen term uses."""
    factors = (name for term in spec.terms for name in term_columns(table, term))
    return [table.column(name) for name in dict.fromkeys([*(spec.features or ()), *factors])]


def encode_rows(
    table: Table, spec: Spec, target: Target, split: Split, unmarked: Container[str] = ()
) -> tuple[Rows, Rows | None]:
    """The training rows and the test rows. Any blanks among them are filled. `spec` is complete."""
    train, test = split
    columns = input_columns(table, spec)

    def has_blanks(column: Column) -> bool:
        parts = [train] if test is None else [train, test]
        return column.has_missing and any(np.isnan(picked(column.values, rows)).any() for rows in parts)

    features = [learn_feature(column, train, spec, has_blanks(column), unmarked) for column in columns]
    place = {column.name: i for i, column in enumerate(columns)}
    chosen = [tuple(place[name] for name in term_columns(table, term)) for term in spec.terms]
    recipe = make_recipe(features, len(spec.features or ()), spec.degree, chosen)
    inputs = [feature.read(column) for feature, column in zip(features, columns, strict=True)]
    y, keep = target.encode(table.column(target.name)), bool(target.classes)
    return Rows(recipe, inputs, y, train, keep), None if test is None else Rows(recipe, inputs, y, test, keep)
