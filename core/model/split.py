"""Which of the usable rows train the model, and which are held out to test it."""

import math
from typing import NamedTuple

import numpy as np

from core.data.formulas import rows_where
from core.errors import UserError
from core.model.settings import Spec
from core.progress import checkpoint
from core.table import Indices, Table
from core.words import tr, trn


class Split(NamedTuple):
    """Rows of the table."""

    train: Indices | None  # None is all of them
    test: Indices | None = None


def split_rows(table: Table, spec: Spec, usable: Indices | None) -> Split:
    """A second file's rows are held out, else those of the rule, else a random share."""
    if not (table.test_rows or spec.test_rows or spec.test_size):
        return Split(usable)
    rows = np.arange(table.rows) if usable is None else usable
    if table.test_rows:
        is_test = _of_the_file(table, rows)
    elif spec.test_rows:
        is_test = _of_the_rule(table, rows, spec.test_rows)
    else:
        is_test = _of_a_share(len(rows), spec.test_size, spec.seed)
    return Split(rows.compress(~is_test), rows.compress(is_test))


def shuffled(count: int, seed: int) -> Indices:
    """The order in which rows are held out: that of scikit-learn's train_test_split."""
    checkpoint()
    return np.random.RandomState(seed).permutation(count)


def _of_a_share(count: int, share: float, seed: int) -> np.ndarray:
    held_out = math.ceil(share * count)
    if count - held_out < 2:
        raise UserError(
            trn(
                "Holding out {held_out} of {count} row leaves too few to train on.",
                "Holding out {held_out} of {count} rows leaves too few to train on.",
                count,
                held_out=held_out,
            ),
            tr("Hold out a smaller share."),
        )
    is_test = np.zeros(count, bool)
    is_test[shuffled(count, seed)[:held_out]] = True
    return is_test


def _of_the_rule(table: Table, rows: Indices, rule: str) -> np.ndarray:
    is_test = rows_where(rule, table)[rows]
    advice = tr("Change it so that it is true for some rows and false for the others.")
    if not is_test.any():
        raise UserError(tr("The rule “{rule}” holds out none of the usable rows.", rule=rule), advice)
    if is_test.all():
        raise UserError(tr("The rule “{rule}” holds out every row, so none can train.", rule=rule), advice)
    if np.count_nonzero(~is_test) < 2:
        raise UserError(tr("The rule “{rule}” leaves only one row to train on.", rule=rule), advice)
    return is_test


def _of_the_file(table: Table, rows: Indices) -> np.ndarray:
    is_test = np.isin(rows, list(table.test_rows))
    if not is_test.any():
        raise UserError(
            tr("No row of {name} can be scored.", name=table.test_name),
            tr("A test row needs the target and the features. Without a target, predict the file instead."),
        )
    if np.count_nonzero(~is_test) < 2:
        raise UserError(
            tr("Apart from the test rows, {name} has fewer than two usable rows.", name=table.name),
            tr("Add more rows."),
        )
    return is_test
