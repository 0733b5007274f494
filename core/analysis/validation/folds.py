"""Dealing the training rows into folds, each of which is held out in turn."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.analysis.checks.influence import table_rows
from core.engine.design.split import Split, shuffled
from core.engine.problem import Problem
from core.errors import UserError
from core.table import Indices
from core.words import tr, trn

FoldCount = int | Literal["loo"]

USUAL_FOLDS = 10
FEWEST_ROWS = 3


@dataclass(frozen=True, eq=False)
class Folds:
    rows: Indices  # of the table
    fold_of_row: Indices
    count: int

    @property
    def is_leave_one_out(self) -> bool:
        return self.count == len(self.rows)

    @property
    def fewest_to_train(self) -> int:
        return len(self.rows) - math.ceil(len(self.rows) / self.count)

    def split(self, fold: int, train: Indices | None = None) -> Split:
        """A model may have rows of its own to `train` on, besides those that are dealt."""
        is_held = self.fold_of_row == fold
        held = self.rows[is_held]
        if train is None or len(train) == len(self.rows):
            return Split(self.rows[~is_held], held)
        return Split(train[~np.isin(train, held)], held)


def make_folds(problem: Problem, count: FoldCount | None = None, rows: Indices | None = None) -> Folds:
    """Those of scikit-learn's KFold(count, shuffle=True, random_state=seed), on the training rows.

    With no count here or in the spec there are ten, or one for each row of a smaller table.
    """
    rows = table_rows(problem.train) if rows is None else rows
    count = count or problem.spec.folds or min(USUAL_FOLDS, len(rows))
    count = len(rows) if count == "loo" else count
    _check_count(len(rows), count)
    sizes = len(rows) // count + (np.arange(count) < len(rows) % count)
    fold_of_row = np.empty(len(rows), np.intp)
    order = np.arange(len(rows)) if count == len(rows) else shuffled(len(rows), problem.spec.seed)
    fold_of_row[order] = np.repeat(np.arange(count), sizes)
    folds = Folds(rows, fold_of_row, count)
    _check_classes(problem, folds)
    return folds


def _check_count(rows: int, count: int) -> None:
    if rows < FEWEST_ROWS:
        raise UserError(
            tr("Cross-validation needs at least {fewest} training rows.", fewest=FEWEST_ROWS),
            tr("Add more rows."),
        )
    if not 2 <= count <= rows:
        raise UserError(
            trn(
                "The training rows cannot be dealt into {count} fold.",
                "The training rows cannot be dealt into {count} folds.",
                count,
            ),
            tr("Each fold needs a row of its own. Use from 2 to {rows} folds.", rows=rows),
        )
    if rows - math.ceil(rows / count) < 2:
        raise UserError(tr("Holding out a fold leaves only one row to train on."), tr("Use more folds."))


def _check_classes(problem: Problem, folds: Folds) -> None:
    y = problem.train.all_y[folds.rows]
    for k, label in enumerate(problem.target.shown_classes):
        homes = folds.fold_of_row[y == k]
        if len(homes) and homes.min() == homes.max():
            advice = tr("Use more folds, or another seed.")
            if len(homes) == 1:
                advice = tr("That class has only one row. Add more, or exclude it.")
            raise UserError(
                tr(
                    "All the rows of the class “{label}” are in one fold, so the other folds cannot learn "
                    "it.",
                    label=label,
                ),
                advice,
            )
