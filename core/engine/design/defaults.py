"""The target, mode and features that a table gets when nobody chooses them."""

from dataclasses import replace

import numpy as np

from core.engine.settings import Mode, Spec
from core.errors import UserError
from core.table import Column, Table, label_key

TARGET_NAMES = ("price", "target", "label", "y")


def default_target(table: Table) -> Column:
    by_key = {label_key(column.name): column for column in reversed(table.columns)}
    return next((by_key[name] for name in TARGET_NAMES if name in by_key), table.columns[-1])


def default_mode(target: Column) -> Mode:
    if target.kind == "category":
        return "logistic"
    # Nearly every number column shows itself in its first rows.
    for values in (target.values[:100], target.values):
        if not np.all((values == 0) | (values == 1) | np.isnan(values)):
            return "linear"
    return "logistic"


def complete(table: Table, spec: Spec) -> tuple[Spec, list[str]]:
    """The spec with every name as the table spells it and nothing left open, and what was left out."""
    if len(table.columns) < 2:
        raise UserError(
            f"{table.name} has only one column.",
            "A model needs a column to predict and at least one to predict it from. "
            "If the file has more, choose its delimiter.",
        )
    target = default_target(table) if spec.target is None else table.column(spec.target)
    dropped = {table.column(name).name for name in spec.drop}
    warnings = []
    if spec.features is None:
        others = [c for c in table.columns if c is not target and c.name not in dropped]
        features = [c.name for c in others if not c.unfit]
        warnings = [f"“{c.name}” was left out of the features: it {c.unfit}." for c in others if c.unfit]
    else:
        named = dict.fromkeys(table.column(name).name for name in spec.features)
        features = [name for name in named if name not in dropped]
    if target.name in features:
        raise UserError(f"“{target.name}” is the target, so it cannot be a feature too.", "Leave it out.")
    if not features:
        raise UserError(
            f"There is no feature to predict “{target.name}” from.",
            " ".join([*warnings[:3], "Choose at least one other column."]),
        )
    logs = tuple(table.column(name).name for name in spec.log_features)
    if unused := [name for name in logs if name not in features]:
        raise UserError(
            f"“{unused[0]}” is not a feature, so its log cannot be used.", "Add it to the features."
        )
    asks_for_classes = spec.above is not None or spec.positive is not None
    mode = spec.mode or ("logistic" if asks_for_classes else default_mode(target))
    done = replace(spec, target=target.name, features=tuple(features), drop=(), log_features=logs, mode=mode)
    return done, warnings
