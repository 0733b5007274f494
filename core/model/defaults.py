"""The target, mode and features that a table gets when nobody chooses them."""

import re
from dataclasses import replace

import numpy as np

from core.data.formulas import sources
from core.errors import UserError
from core.model.blanks import check_has_values, too_few_rows
from core.model.chosen_terms import term_columns, term_text
from core.model.settings import Mode, Spec
from core.model.target import MAX_CLASSES
from core.table import Column, Table, label_key
from core.words import QUOTED, Message, Wording, tr

# In order of preference, each in English, Russian, Chinese and Spanish.
TARGET_NAMES = (  # not shown
    *("price", "цена", "价格", "價格", "precio"),
    *("target", "цель", "目标", "目標", "objetivo"),
    *("label", "метка", "标签", "標籤", "etiqueta"),
    "y",
)
# Whatever their names.
_NEVER = ("id", "code", "free_text")
# As in "Price ($)" and "Цена, руб."
_UNIT = re.compile(r"\s*(?:[(\[][^(\[]*[)\]]|,[^,]{1,12})$")

_NO_AMOUNTS = Wording("left_out.id", "Left out of the features for being an ID or a code: {names}.")
_EMPTY = Wording("left_out.empty", "Left out of the features for being over half empty: {names}.")
_LEFT_OUT = {
    "id": _NO_AMOUNTS,
    "code": _NO_AMOUNTS,
    "empty": _EMPTY,
    "mostly_empty": _EMPTY,
    "constant": Wording("left_out.constant", "Left out of the features for having only one value: {names}."),
    "free_text": Wording("left_out.free_text", "Left out of the features for being free text: {names}."),
    "many_labels": Wording("left_out.labels", "Left out of the features for having many labels: {names}."),
}
_GIVES_AWAY = Wording(
    "left_out.formula", "Left out of the features for being tied to the target by a formula: {names}."
)


def _can_be_predicted(column: Column) -> bool:
    return column.kind != "date" and len(column.levels) <= MAX_CLASSES


def _named_target(table: Table) -> Column | None:
    columns = [c for c in reversed(table.columns) if _can_be_predicted(c) and c.role not in _NEVER]
    by_key = {label_key(column.name): column for column in columns}
    by_key = {_UNIT.sub("", key): column for key, column in by_key.items()} | by_key
    return next((by_key[name] for name in TARGET_NAMES if name in by_key), None)


def default_target(table: Table) -> Column:
    if named := _named_target(table):
        return named
    own = [column for column in table.columns if not column.formula]
    sound = [column for column in own if column.is_feature]
    possible = [column for column in sound if _can_be_predicted(column)]
    possible = [column for column in possible if column.notation.form != "year"] or possible  # as for a date
    # A table's only sound column is its feature, unless what follows cannot be predicted at all.
    if possible and (len(sound) > 1 or own[-1].role != "constant"):
        return possible[-1]
    return own[-1]


def target_is_settled(table: Table) -> bool:
    """Whether the default target is more than a guess."""
    return len(table.columns) <= 2 or _named_target(table) is not None


def default_mode(target: Column) -> Mode:
    if target.kind == "category":
        return "logistic"
    first = target.values[:100]
    if len(np.unique(first[~np.isnan(first)])) > 2:  # nearly every number column shows itself at once
        return "linear"
    ends = set(target.bounds)
    counts = [np.count_nonzero(target.values == end) for end in ends]
    if sum(counts) < np.count_nonzero(~np.isnan(target.values)):
        return "linear"
    return "logistic" if ends <= {0, 1} or (len(ends) == 2 and min(counts) > 1) else "linear"


def _reason_to_leave_out(table: Table, column: Column, target: Column) -> Wording | None:
    if column.formula or target.formula:
        behind_target = set(sources(table, [target.name]))
        behind_column = set(sources(table, [column.name]))
        if behind_target & behind_column:
            return _GIVES_AWAY
    return _LEFT_OUT.get(column.role)


def why_no_feature(table: Table, column: Column, target: str) -> Message | None:
    """Why this column is no default feature."""
    wording = _reason_to_leave_out(table, column, table.column(target))
    if wording is None:
        return None
    return (wording is not _GIVES_AWAY and column.reason) or wording(names=(QUOTED(text=column.name),))


def default_features(table: Table, target: str) -> tuple[str, ...]:
    own = table.column(target)
    return tuple(c.name for c in table.columns if c is not own and not _reason_to_leave_out(table, c, own))


def _left_out_notes(table: Table, target: Column, dropped: set[str]) -> list[Message]:
    names: dict[Wording, list[Message]] = {}
    for column in table.columns:
        is_open = column is not target and column.name not in dropped
        if is_open and (wording := _reason_to_leave_out(table, column, target)):
            names.setdefault(wording, []).append(QUOTED(text=column.name))
    return [wording(names=tuple(found)) for wording, found in names.items()]


def complete(table: Table, spec: Spec) -> tuple[Spec, list[Message]]:
    """The spec with every name as the table spells it and nothing left open, and what was left out."""
    if len(table.columns) < 2:
        raise UserError(
            tr("{name} has only one column.", name=table.name),
            tr(
                "A model needs a column to predict and at least one to predict it from. "
                "If the file has more, choose its delimiter."
            ),
        )
    target = default_target(table) if spec.target is None else table.column(spec.target)
    dropped = {table.column(name).name for name in spec.drop}
    usual = tuple(name for name in default_features(table, target.name) if name not in dropped)
    named = usual if spec.features is None else (table.column(name).name for name in spec.features)
    features = tuple(name for name in dict.fromkeys(named) if name not in dropped)
    left_out = _left_out_notes(table, target, dropped) if features == usual else []
    terms = [term_columns(table, text) for text in spec.terms]
    inputs = {*features, *(name for factors in terms for name in factors)}
    if target.name in inputs:
        raise UserError(
            tr("“{name}” is the target, so it cannot be a feature too.", name=target.name),
            tr("Leave it out."),
        )
    if not features:
        check_has_values([target])
        if table.rows < 2:
            raise too_few_rows(table, table.rows)
        raise UserError(
            tr("There is no feature to predict “{name}” from.", name=target.name),
            " ".join([*map(str, left_out), tr("Choose at least one other column.")]),
        )
    logs = tuple(table.column(name).name for name in spec.log_features)
    if unused := [name for name in logs if name not in inputs]:
        raise UserError(
            tr("“{name}” is not a feature, so its log cannot be used.", name=unused[0]),
            tr("Add it to the features."),
        )
    asks_for_classes = spec.above is not None or spec.positive is not None
    mode = spec.mode or ("logistic" if asks_for_classes else default_mode(target))
    done = replace(spec, target=target.name, features=features, drop=(), log_features=logs, mode=mode)
    return replace(done, terms=tuple(dict.fromkeys(map(term_text, terms)))), left_out
