"""Chooses the target, mode and features that a table gets when nobody else does."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace

import numpy as np

from core.data.assess import role_for_target
from core.data.formulas import sources
from core.data.messages import NO_YEAR
from core.data.name_hints import EARLIER, EVENTS, GROUPS, OUTCOMES, POSSIBLE_OUTCOMES
from core.data.rows import sampled
from core.errors import UserError
from core.lecture.losses import NUMBER_LOSSES
from core.model.rows import input_columns
from core.model.settings import Mode, Spec
from core.model.split import check_has_values, too_few_rows
from core.model.target import MAX_CLASSES
from core.model.terms import term_columns, term_text
from core.table import Column, Table, label_key
from core.words import QUOTED, Message, Wording, join_sentences, tr

# These are in order of preference, each in English, Russian, Chinese and Spanish.
TARGET_NAMES = (  # not shown
    *("price", "цена", "价格", "價格", "precio"),
    *("target", "цель", "目标", "目標", "objetivo"),
    *("label", "метка", "标签", "標籤", "etiqueta"),
    *("y", "outcome", "исход", "отклик", "因变量"),
)
# A column with one of these roles is no target, whatever its name.
_NEVER = ("id", "code", "free_text")
_MAX_EVENT_CLASSES = 5
SMOOTHING_ROWS = 2
# A name may end in a unit, as in "Price ($)" and "Цена, руб."
_UNIT = re.compile(r"\s*(?:[(\[][^(\[]*[)\]]|,[^,]{1,12})$")

_NO_AMOUNTS = Wording(
    "left_out.id", "These are not used as features, because they are IDs or codes: {names}."
)
_EMPTY = Wording(
    "left_out.empty",
    "These are not used as features, because more than half of their values are missing: {names}.",
)
_UNREADABLE = Wording(
    "left_out.unreadable",
    "These are not used as features, because most of their cells cannot be read as numbers or dates: "
    "{names}.",
)
_NO_YEAR = Wording(
    "left_out.no_year",
    "These are not used as features, because their dates have no year: {names}. Add the year in the file.",
)
_LEFT_OUT = {
    "id": _NO_AMOUNTS,
    "code": _NO_AMOUNTS,
    "empty": _EMPTY,
    "mostly_empty": _EMPTY,
    "constant": Wording(
        "left_out.constant", "These are not used as features, because they have only one value: {names}."
    ),
    "free_text": Wording(
        "left_out.free_text", "These are not used as features, because they are free text: {names}."
    ),
    "many_labels": Wording(
        "left_out.labels", "These are not used as features, because they have too many labels: {names}."
    ),
}
_GIVES_AWAY = Wording(
    "left_out.formula",
    "These columns are not used as features, because a formula connects them to the target, so they "
    "could tell the model the answer: {names}.",
)
_GUESSED = Wording(
    "target.guessed",
    "The app guessed that you want to predict “{name}”. To predict another column, name it with --target.",
)


def _can_be_predicted(column: Column) -> bool:
    return column.kind != "date" and len(column.levels) <= MAX_CLASSES


def _named_target(table: Table) -> Column | None:
    columns = [c for c in reversed(table.columns) if _can_be_predicted(c) and c.role not in _NEVER]
    by_key = {label_key(column.name): column for column in columns}
    by_key = {_UNIT.sub("", key): column for key, column in by_key.items()} | by_key
    return next((by_key[name] for name in TARGET_NAMES if name in by_key), None)


def _is_event(column: Column) -> bool:
    """Tells whether the column is like Survived: named as an outcome, and with a few classes."""
    if column.name not in EVENTS or column.name in EARLIER:
        return False
    return len(np.unique(sampled(column))) <= (_MAX_EVENT_CLASSES if column.levels else 2)


def _is_outcome(column: Column) -> bool:
    """Tells whether the column is like SalePrice or final_score: an amount that is named as an outcome."""
    return column.kind == "number" and column.name in OUTCOMES and column.name not in EARLIER


def _plainest(columns: list[Column]) -> Column:
    """Returns the last column whose name is one word, as "sales" beside "sales_tax", or else the last."""
    return next((column for column in reversed(columns) if column.name.isalpha()), columns[-1])


def _choose_target(table: Table) -> tuple[Column, bool]:
    """Returns the default target, and whether it is more than a guess."""
    if named := _named_target(table):
        return named, True
    own = [column for column in table.columns if not column.formula]
    usable = [column for column in own if column.is_feature]
    if own[-1].role == "mostly_empty" and _is_outcome(own[-1]) and not any(map(_is_outcome, usable)):
        usable.append(own[-1])
    possible = [column for column in usable if _can_be_predicted(column)]
    possible = [column for column in possible if column.notation.form != "year"] or possible  # as for a date
    # A table's only usable column is its feature, unless what follows cannot be predicted at all.
    if not possible or (len(usable) == 1 and own[-1].role == "constant"):
        return own[-1], len(table.columns) <= 2
    last = possible[-1]
    if _is_event(last) or _is_outcome(last):
        return last, True
    if events := [column for column in possible if _is_event(column)]:
        return _plainest(events), len(events) == 1 and events[0].name.isalpha()
    if last.name not in POSSIBLE_OUTCOMES:
        others = [column for column in possible if _is_outcome(column)]
        if not others and last.name in GROUPS:
            others = [c for c in possible if c.name in POSSIBLE_OUTCOMES and c.kind == "number"]
        if others:
            return _plainest(others), False
    return last, len(table.columns) <= 2


def default_target(table: Table) -> Column:
    """Returns the column that is named as an outcome, or else the last one that could be a target."""
    return _choose_target(table)[0]


def target_is_settled(table: Table) -> bool:
    """Tells whether the default target is more than a guess."""
    return _choose_target(table)[1]


def default_mode(target: Column) -> Mode:
    """Chooses logistic for labels, for only 0 and 1, and for two numbers that are each repeated."""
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
    role, reason = role_for_target(table, column, target)
    if role in ("empty", "mostly_empty") and 2 * len(column.strays) > table.rows:
        return _UNREADABLE
    return _NO_YEAR if reason and reason.id == NO_YEAR.id else _LEFT_OUT.get(role)


def why_no_feature(table: Table, column: Column, target: str) -> Message | None:
    """Says why this column is no default feature, or returns None if it is one."""
    wording = _reason_to_leave_out(table, column, table.column(target))
    if wording is None:
        return None
    _, reason = role_for_target(table, column, table.column(target))
    has_own_reason = reason and wording not in (_GIVES_AWAY, _UNREADABLE)
    return reason if has_own_reason else wording(names=(QUOTED(text=column.name),))


def default_features(table: Table, target: str) -> tuple[str, ...]:
    own = table.column(target)
    return tuple(c.name for c in table.columns if c is not own and not _reason_to_leave_out(table, c, own))


def _left_out_notes(table: Table, target: Column, dropped: Container[str]) -> list[Message]:
    names: dict[Wording, list[Message]] = {}
    for column in table.columns:
        is_open = column is not target and column.name not in dropped
        if is_open and (wording := _reason_to_leave_out(table, column, target)):
            names.setdefault(wording, []).append(QUOTED(text=column.name))
    return [wording(names=tuple(found)) for wording, found in names.items()]


def smoothing_penalty(table: Table, spec: Spec) -> float:
    """Returns a ridge penalty that keeps a curve's pieces in line, with the weight of a few rows.

    That depends on the loss's curvature, and so for some losses on the target's units.
    """
    loss, y = NUMBER_LOSSES[spec.loss], sampled(_target_of(table, spec))
    y = np.log(y[y > 0]) if spec.log_target else y
    curvature = 1.0
    if len(y) and loss.link == "log":
        curvature = abs(float(y.mean())) or 1.0
    elif len(y) and not loss.is_smooth:
        curvature = 1 / (float(y.std()) or 1.0)
    return float(f"{SMOOTHING_ROWS * curvature:.1g}")


def complete(table: Table, spec: Spec) -> tuple[Spec, list[Message]]:
    """Fills in what the spec leaves open, spells its names as the table does, and says what it chose."""
    if len(table.columns) < 2:
        raise UserError(
            tr("{name} has only one column.", name=table.name),
            tr(
                "A model needs one column as the target and at least one more as a feature. If the file "
                "really has more columns, choose the character that separates them (the delimiter)."
            ),
        )
    target = _target_of(table, spec)
    dropped = _spelled(table, spec.drop)
    group, order = (table.column(name).name if name else None for name in (spec.group, spec.order))
    if order and table.column(order).kind == "category":
        raise UserError(
            tr("“{name}” holds labels, so it cannot put the rows in time order.", name=order),
            tr("Choose a column of dates or numbers."),
        )
    usual = tuple(name for name in default_features(table, target.name) if name not in (*dropped, group))
    named = usual if spec.features is None else _spelled(table, spec.features)
    features = tuple(name for name in named if name not in dropped)
    left_out = _left_out_notes(table, target, dropped) if features == usual else []
    asks_for_classes = spec.above is not None or spec.positive is not None
    done = replace(
        spec,
        target=target.name,
        features=features,
        drop=tuple(sorted(dropped)),
        mode=spec.mode or ("logistic" if asks_for_classes else default_mode(target)),
        terms=tuple(dict.fromkeys(term_text(term_columns(table, text)) for text in spec.terms)),
        log_features=_spelled(table, spec.log_features),
        curves=_spelled(table, spec.curves),
        group=group,
        order=order,
    )
    _check_inputs(table, done, left_out)
    guessed = [] if spec.target is not None or target_is_settled(table) else [_GUESSED(name=target.name)]
    return done, [*guessed, *left_out]


def _target_of(table: Table, spec: Spec) -> Column:
    return default_target(table) if spec.target is None else table.column(spec.target)


def _spelled(table: Table, names: Iterable[str]) -> tuple[str, ...]:
    """Returns the names as the table spells them, each once."""
    return tuple(dict.fromkeys(table.column(name).name for name in names))


def _check_inputs(table: Table, spec: Spec, left_out: list[Message]) -> None:
    """Refuses a complete spec whose features, logs or curves make no model."""
    target, inputs = _target_of(table, spec), [column.name for column in input_columns(table, spec)]
    if target.name in inputs:
        raise UserError(
            tr("“{name}” is the target, so it cannot be a feature too.", name=target.name),
            tr("Leave it out."),
        )
    if not spec.features:
        check_has_values([target])
        if table.rows < 2:
            raise too_few_rows(table, table.rows)
        raise UserError(
            tr("There is no feature to predict “{name}” from.", name=target.name),
            join_sentences([*map(str, left_out), tr("Choose at least one other column.")]),
        )
    if unused := [name for name in spec.log_features if name not in inputs]:
        raise UserError(
            tr("“{name}” is not a feature, so its log cannot be used.", name=unused[0]),
            tr("Add it to the features."),
        )
    for name in spec.curves:
        if name not in spec.features or table.column(name).kind == "category":
            raise UserError(
                tr("“{name}” is not a numeric feature, so a curve cannot be fitted to it.", name=name),
                tr("Choose among the features that hold numbers or dates."),
            )
