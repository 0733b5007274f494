"""Cross-validation deals the training rows into folds, each of which is held out in turn.

Rows of one group stay in one fold. Rows in time order are predicted only from earlier ones: the first half is
in no fold, and each later fold is predicted from all that come before it.
"""

import math
from dataclasses import dataclass

import numpy as np

from core.errors import UserError
from core.model.rows import Rows
from core.model.settings import USUAL_FOLDS, FoldCount
from core.model.split import Split, shuffled, turns
from core.table import Indices
from core.training.problem import Problem
from core.words import tr, trn

MIN_ROWS = 3


@dataclass(frozen=True, eq=False)
class Folds:
    # These are the rows of the table that were dealt, in order, and the fold of each.
    rows: Indices
    fold_of_row: Indices
    count: int
    # This many of the folds, from the first, take their turn at being held out. Usually all do.
    held_out: int
    is_in_time_order: bool = False

    @property
    def is_leave_one_out(self) -> bool:
        return self.count == len(self.rows)

    @property
    def fewest_to_train(self) -> int:
        if self.is_in_time_order:
            return int(np.count_nonzero(self.fold_of_row < 0))
        return len(self.rows) - int(np.bincount(self.fold_of_row).max())

    def trains(self, fold: int | Indices, others: Indices) -> np.ndarray:
        """Says which of these folds, or of their rows, train the model that predicts `fold`."""
        return others < fold if self.is_in_time_order else others != fold

    @property
    def text(self) -> str:
        if self.held_out < self.count:
            return trn("{some} of {count} fold", "{some} of {count} folds", self.count, some=self.held_out)
        return trn("{count} fold", "{count} folds", self.count)

    def of(self, rows: Rows) -> Indices:
        """Returns the fold of each of these rows, or −1 for one that was not dealt."""
        if rows.index is self.rows or (rows.index is None and len(rows) == len(self.rows)):
            return self.fold_of_row
        of_table = np.full(len(rows.all_y), -1)
        of_table[self.rows] = self.fold_of_row
        return of_table if rows.index is None else of_table[rows.index]

    def split(self, train: Rows, fold: int) -> Split:
        """Returns the rows that train while this fold is held out, and the fold's own."""
        fold_of_row, rows = self.of(train), train.table_rows()
        return Split(rows[self.trains(fold, fold_of_row)], rows[fold_of_row == fold])


def deal_folds(problem: Problem, count: FoldCount, rows: Indices | None = None) -> Folds:
    """Deals the training rows, or these, as scikit-learn's shuffled KFold does with the same seed."""
    spec, rows = problem.spec, problem.train.table_rows() if rows is None else rows
    count = len(rows) if count == "loo" else count
    if spec.group or spec.order:
        return _deal_together(turns(problem.table, spec, rows), rows, count, bool(spec.order))
    sizes = len(rows) // count + (np.arange(count) < len(rows) % count)
    fold_of_row = np.empty(len(rows), np.intp)
    order = np.arange(len(rows)) if count == len(rows) else shuffled(len(rows), spec.seed)
    fold_of_row[order] = np.repeat(np.arange(count), sizes)
    return Folds(rows, fold_of_row, count, count)


def _deal_together(turn: Indices, rows: Indices, count: int, is_in_time_order: bool) -> Folds:
    """Deals whole groups or times, into fewer folds if there are not enough of them."""
    units = int(turn.max()) + 1
    dealt = units // 2 if is_in_time_order else units
    count = max(1, min(count, dealt))
    place = dealt - 1 - turn if is_in_time_order else turn  # the latest time has the first turn
    fold_of_row = np.where(place < 0, -1, place * count // max(1, dealt))
    return Folds(rows, fold_of_row, count, count if dealt else 0, is_in_time_order)


def make_folds(problem: Problem, count: FoldCount | None = None, rows: Indices | None = None) -> Folds:
    """Deals the folds, and refuses any that could not all be fitted.

    With no count here or in the spec there are ten, or one for each row of a smaller table.
    """
    size = len(problem.train) if rows is None else len(rows)
    count = count or problem.spec.folds or min(USUAL_FOLDS, size)
    _check_count(size, size if count == "loo" else count)
    folds = deal_folds(problem, count, rows)
    if folds.fewest_to_train < 2 or not folds.held_out:
        raise UserError(
            tr("The column has too few different groups, dates or times to keep some of them for testing."),
            tr("Choose another column."),
        )
    _check_classes(problem, folds)
    return folds


def _check_count(rows: int, count: int) -> None:
    if rows < MIN_ROWS:
        raise UserError(
            tr("Cross-validation needs at least {fewest} training rows.", fewest=MIN_ROWS),
            tr("Add more rows."),
        )
    if not 2 <= count <= rows:
        raise UserError(
            trn(
                "The training rows cannot be split into {count} fold.",
                "The training rows cannot be split into {count} folds.",
                count,
            ),
            tr("Each fold needs at least one row. Use from 2 to {rows} folds.", rows=rows),
        )
    if rows - math.ceil(rows / count) < 2:
        raise UserError(
            tr("When one fold is used for testing, only one row is left for training."), tr("Use more folds.")
        )


def _check_classes(problem: Problem, folds: Folds) -> None:
    y = problem.train.all_y[folds.rows]
    for k, label in enumerate(problem.target.shown_classes):
        homes = folds.fold_of_row[y == k]
        if len(homes) and 0 <= homes.min() == homes.max():
            advice = tr("Use more folds, or another seed.")
            if len(homes) == 1:
                advice = tr("That class has only one row. Add more rows of that class, or exclude the row.")
            raise UserError(
                tr(
                    "All the rows of the class “{label}” are in one fold, so a model trained on the "
                    "other folds cannot learn that class.",
                    label=label,
                ),
                advice,
            )
