"""Chooses the rows that a model can use, and splits them into training rows and test rows.

Rows with missing values are either skipped or filled, and `RowUse` tells the user which.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from core.data.formulas import rows_where, sources
from core.errors import UserError
from core.model.settings import Spec
from core.progress import checkpoint
from core.table import Column, Indices, Table
from core.words import CountedWording, Message, Wording, join_sentences, tr, trn

# Left to itself, the app skips rows with blanks if this share of the rows with a target is still there.
ENOUGH_KEPT = 0.75

Policy = Literal["skip", "fill"]

EXCLUDED = CountedWording("rows.excluded", "You excluded {count} row.", "You excluded {count} rows.")
NO_TARGET = CountedWording(
    "rows.no_target",
    "Skipped {count} row with no value for “{name}”.",
    "Skipped {count} rows with no value for “{name}”.",
)
NO_LOG = CountedWording(
    "rows.no_log",
    "Skipped {count} row in which “{name}” is not above 0, and so has no log.",
    "Skipped {count} rows in which “{name}” is not above 0, and so has no log.",
)
NO_RESULT = CountedWording(
    "rows.no_result",
    "The formula of “{name}” has no result in {count} row, which counts as a blank.",
    "The formula of “{name}” has no result in {count} rows, which count as blanks.",
)
NO_FEATURE = CountedWording(
    "rows.no_feature",
    "Skipped {count} row in which every feature is missing.",
    "Skipped {count} rows in which every feature is missing.",
)
SKIPPED = CountedWording(
    "rows.skipped",
    "Skipped {count} row with a missing value, in {columns}.",
    "Skipped {count} rows with missing values, in {columns}.",
)
FILLED = CountedWording(
    "rows.filled",
    "Blanks were filled in {count} row, in {columns}. A missing number is replaced by the median of the "
    "training rows. A term ending in “(blank)” measures how those rows differ.",
    "Blanks were filled in {count} rows, in {columns}. A missing number is replaced by the median of the "
    "training rows. A term ending in “(blank)” measures how those rows differ.",
)
# Translators: a column, and how many of its cells are meant.
NAME_AND_COUNT = Wording("name_and_count", "“{name}” ({count})")


@dataclass(frozen=True)
class RowUse:
    """This says how many rows the model uses, why not all, and what the other policy would give."""

    total: int
    used: int
    missing: Policy
    why: tuple[Message, ...] = ()
    filled: int = 0
    # This is None where the other policy would change nothing, or leave too few rows.
    other: Policy | None = None
    other_used: int = 0

    @property
    def other_text(self) -> str:
        if self.other == "fill":
            return trn("Fill blanks and use {count} row", "Fill blanks and use {count} rows", self.other_used)
        if self.other == "skip":
            return trn("Skip blanks and use {count} row", "Skip blanks and use {count} rows", self.other_used)
        return ""


def usable_rows(table: Table, spec: Spec, features: Sequence[Column]) -> tuple[Indices | None, RowUse]:
    """Returns the rows that the model can use, or None if it can use them all, and the reasons."""
    target = table.column(spec.target or "")
    logged = [c for c in features if c.name in spec.log_features]
    if spec.log_target:
        logged.append(target)
    check_has_values([target, *features])
    _check_has_logs(logged)
    with_blanks = [column for column in features if column.has_missing]
    policy: Policy = "fill" if spec.missing == "fill" else "skip"
    times = [table.column(spec.order)] if spec.order else []
    if not (logged or with_blanks or times or table.excluded or target.has_missing) and table.rows >= 2:
        return None, RowUse(table.rows, table.rows, policy)

    usable = ~_unfilled_rows(table)
    total, why = _count(usable), list[Message]()

    def skip(rows: np.ndarray, wording: Wording, **values: object) -> None:
        if count := _count(rows & usable):
            why.append(wording(count=count, **values))
            usable[rows] = False

    skip(_marked(table, table.excluded), EXCLUDED)
    skip(np.isnan(target.values), NO_TARGET, name=target.name)
    for column in times:
        skip(np.isnan(column.values), NO_TARGET, name=column.name)
    for column in logged:
        skip(column.values <= 0, NO_LOG, name=column.name)

    blanks = np.zeros(table.rows, np.int32)
    for column in with_blanks:
        checkpoint()
        blanks += np.isnan(column.values)
        if column.formula and (count := _count(without_result(table, column) & usable)):
            why.append(NO_RESULT(name=column.name, count=count))
    whole, fillable = usable & (blanks == 0), usable & (blanks < len(features))
    if spec.missing == "auto":
        own = ~_marked(table, table.test_rows)  # a second file must not change the model
        is_costly = _count(whole & own) < ENOUGH_KEPT * _count(usable & own)
        policy = "fill" if is_costly else "skip"
    filled = _count(fillable) - _count(whole)
    if policy == "skip":
        skip(~whole, SKIPPED, columns=_blanks_by_column(with_blanks, usable))
    else:
        skip(~fillable, NO_FEATURE)
        if filled:
            why.append(FILLED(count=filled, columns=_blanks_by_column(with_blanks, usable)))

    used, other_used = _count(usable), _count(fillable if policy == "skip" else whole)
    if used < 2:
        raise too_few_rows(table, used, why, can_fill=other_used >= 2)
    other: Policy | None = None
    if filled and other_used >= 2:
        other = "fill" if policy == "skip" else "skip"
    use = RowUse(total, used, policy, tuple(why), filled if policy == "fill" else 0, other, other_used)
    return None if used == table.rows else np.flatnonzero(usable), use


def without_result(table: Table, column: Column) -> np.ndarray:
    """Marks the rows in which a formula column is blank although none of its sources is."""
    rows = np.isnan(column.values)
    for name in sources(table, [column.name]):
        rows &= ~np.isnan(table.column(name).values)
    return rows


def _count(rows: np.ndarray) -> int:
    return int(np.count_nonzero(rows))


def _marked(table: Table, rows: frozenset[int]) -> np.ndarray:
    marked = np.zeros(table.rows, bool)
    marked[list(rows)] = True
    return marked


def _blanks_by_column(columns: Sequence[Column], rows: np.ndarray) -> tuple[Message, ...]:
    counts = {column.name: _count(np.isnan(column.values) & rows) for column in columns}
    worst_first = sorted(counts.items(), key=lambda pair: -pair[1])
    return tuple(NAME_AND_COUNT(name=name, count=count) for name, count in worst_first if count)


def check_has_values(columns: Sequence[Column]) -> None:
    for column in columns:
        if column.strays and not column.filled:
            raise UserError(
                tr("No cell of “{name}” can be read as a number or a date.", name=column.name),
                tr("Write its values more plainly, or choose another column."),
            )
        if column.has_missing and column.bounds[0] > column.bounds[1]:
            raise UserError(
                tr("“{name}” has no values.", name=column.name),
                tr("Add values to this column, or choose another column."),
            )


def _check_has_logs(logged: Sequence[Column]) -> None:
    for column in logged:
        if column.kind != "number":
            raise UserError(
                tr("“{name}” does not hold numbers, so it has no log.", name=column.name),
                tr("Use the column without a log."),
            )


def _unfilled_rows(table: Table) -> np.ndarray:
    """Marks the empty rows of a table that is being typed in, which need no warning."""
    is_typed = table.reading.used.header_row is None and all(column.has_missing for column in table.columns)
    unfilled = np.full(table.rows, is_typed)
    for column in table.columns if is_typed else ():
        unfilled &= np.isnan(column.values)
        unfilled[list(column.strays)] = False
    return unfilled


def too_few_rows(table: Table, used: int, why: Sequence[Message] = (), can_fill: bool = False) -> UserError:
    return UserError(
        trn(
            "{name} has {count} usable row, and a model needs at least 2.",
            "{name} has {count} usable rows, and a model needs at least 2.",
            used,
            name=table.name,
        ),
        join_sentences(
            [
                *map(str, why),
                tr("Fill the blanks instead of skipping those rows.") if can_fill else tr("Add more rows."),
            ]
        ),
    )


class Split(NamedTuple):
    """A split names the table's training rows and its test rows."""

    train: Indices | None  # None is all of them
    test: Indices | None = None


def split_rows(table: Table, spec: Spec, usable: Indices | None) -> Split:
    """Holds out a second file's rows, or else those of the rule, or else a share of the rows."""
    if not (table.test_rows or spec.test_rows or spec.test_size):
        return Split(usable)
    rows = np.arange(table.rows) if usable is None else usable
    if table.test_rows:
        is_test = _test_file_rows(table, rows)
    elif spec.test_rows:
        is_test = _rule_rows(table, rows, spec.test_rows)
    else:
        is_test = _share_of_rows(table, spec, rows)
    return Split(rows.compress(~is_test), rows.compress(is_test))


def shuffled(count: int, seed: int) -> Indices:
    """Returns the order in which rows are held out, which is that of scikit-learn's train_test_split."""
    checkpoint()
    return np.random.RandomState(seed).permutation(count)


def turns(table: Table, spec: Spec, rows: Indices) -> Indices:
    """Numbers the rows from 0 in the order in which they are held out: at random, or the latest first.

    The rows of one group, or of one time, share a number and so are never parted.
    """
    if not (name := spec.order or spec.group):
        turn = np.empty(len(rows), np.intp)
        turn[shuffled(len(rows), spec.seed)] = np.arange(len(rows))
        return turn
    distinct, which = np.unique(-table.column(name).values[rows], return_inverse=True, equal_nan=False)
    return which if spec.order else np.argsort(shuffled(len(distinct), spec.seed))[which]


def _share_of_rows(table: Table, spec: Spec, rows: Indices) -> np.ndarray:
    turn = turns(table, spec, rows)
    last = math.ceil(spec.test_size * len(rows)) - 1
    is_test = turn <= np.partition(turn, last)[last]
    if len(rows) - (held_out := _count(is_test)) < 2:
        raise UserError(
            trn(
                "If the test uses {held_out} of {count} row, too few rows are left to train on.",
                "If the test uses {held_out} of {count} rows, too few rows are left to train on.",
                len(rows),
                held_out=held_out,
            ),
            tr("Use a smaller share of the rows as test rows."),
        )
    return is_test


def _rule_rows(table: Table, rows: Indices, rule: str) -> np.ndarray:
    is_test = rows_where(rule, table)[rows]
    advice = tr("Change the rule so that it is true for some rows and false for the others.")
    if not is_test.any():
        raise UserError(
            tr(
                "The rule “{rule}” is true for none of the usable rows, so there are no test rows.", rule=rule
            ),
            advice,
        )
    if is_test.all():
        raise UserError(
            tr("The rule “{rule}” makes every row a test row, so there are none to train on.", rule=rule),
            advice,
        )
    if np.count_nonzero(~is_test) < 2:
        raise UserError(tr("The rule “{rule}” leaves only one row to train on.", rule=rule), advice)
    return is_test


def _test_file_rows(table: Table, rows: Indices) -> np.ndarray:
    is_test = np.isin(rows, list(table.test_rows))
    if not is_test.any():
        raise UserError(
            tr("No row of {name} can be used as a test row.", name=table.test_name),
            tr(
                "A test row needs values for both the target and the features. If the file has no target "
                "column, you cannot test on it, but you can make predictions for its rows."
            ),
        )
    if np.count_nonzero(~is_test) < 2:
        raise UserError(
            tr("Apart from the test rows, {name} has fewer than two usable rows.", name=table.name),
            tr("Add more rows."),
        )
    return is_test
