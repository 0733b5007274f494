"""One judge decides whether a change makes a model better, for the coach and for Improve alike.

Both models are cross-validated on all the training rows, and compared row by row in the target's own units.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core.analysis.held_out import USUAL_SECONDS, HeldOut, held_out, usual_folds
from core.data.display import shown_amount
from core.errors import UserError
from core.formatting import number, percent
from core.model.settings import Spec
from core.model.split import Split
from core.table import Floats, Indices
from core.training.problem import Problem, prepare
from core.words import tr

# A gain is beyond chance when it is this many standard errors from 0.
BEYOND_CHANCE = 2.0
# The coach speaks of a gain of this share of the error, which is enough to be worth a student's attention.
WORTH_SAYING = 0.05
LARGE_GAIN = 0.15


@dataclass(frozen=True, eq=False)
class Trial:
    """A trial is a model's best fit, with its predictions of rows that it has not seen."""

    problem: Problem
    # The predictions are slow, and a trial may be turned down without them.
    cross_validate: Callable[[], HeldOut]

    @classmethod
    def of(cls, unseen: HeldOut) -> "Trial":
        return cls(unseen.problem, lambda: unseen)

    @cached_property
    def unseen(self) -> HeldOut:
        return self.cross_validate()

    @property
    def spec(self) -> Spec:
        return self.problem.spec

    @cached_property
    def errors(self) -> Floats:
        """These are the size of each table row's error, or its log loss. A row that has none holds NaN."""
        return self.by_table_row(self.problem.loss.pooled_error(self.unseen.errors))

    @cached_property
    def guessing(self) -> Floats:
        """These are the errors, laid out like `errors`, of a model that has no features."""
        return self.by_table_row(self.problem.loss.pooled_error(_guessing_errors(self.unseen)))

    @property
    def gain_over_guessing(self) -> "Gain":
        return self.gain_over(self.guessing)

    def by_table_row(self, values: Floats) -> Floats:
        if self.problem.train.index is None:
            return values
        every = np.full(self.problem.table.rows, np.nan)
        every[self.problem.train.table_rows()] = values
        return every

    def gain_over(self, errors: Floats) -> "Gain":
        both = ~(np.isnan(errors) | np.isnan(self.errors))
        rows = slice(None) if both.all() else both  # a slice copies nothing
        return Gain(self, errors[rows], self.errors[rows], rows)


@dataclass(frozen=True, eq=False)
class Gain:
    """This compares a trial's errors with earlier ones, on the rows that both predict."""

    trial: Trial
    before: Floats
    after: Floats
    rows: np.ndarray | slice

    def _pooled(self, errors: Floats) -> float:
        """Returns the RMSE, or the log loss."""
        problem = self.trial.problem
        total = errors.sum() if problem.target.classes else errors @ errors
        return float(problem.loss.pooled_error(total / len(errors))) if len(errors) else math.nan

    @property
    def pooled(self) -> float:
        """This is the share that is taken off the RMSE or the log loss."""
        return _share_off(self._pooled(self.before), self._pooled(self.after))

    @property
    def mean(self) -> float:
        """This is the share that is taken off the MAE or the log loss."""
        return _share_off(float(self.before.sum()), float(self.after.sum()))

    @property
    def share(self) -> float:
        return (self.pooled + self.mean) / 2

    @property
    def z(self) -> float:
        """This is the gain in standard errors. Rows of one group, or close in time, count as one."""
        gains, unseen = self.before - self.after, self.trial.unseen
        if self.trial.spec.group or self.trial.spec.order:
            folds = self.trial.by_table_row(unseen.folds.of(unseen.problem.train).astype(float))[self.rows]
            gains = np.bincount(np.unique(folds, return_inverse=True)[1], gains).astype(float)
        if len(gains) < 2:
            return 0.0
        t = float(gains.mean() * math.sqrt(len(gains)) / (gains.std(ddof=1) or 1e-300))
        # A few huge gains widen the standard error so much that t misses them. Their ranks do not.
        return max(t, _signed_rank(gains)) if self.share > LARGE_GAIN and t < 2 * BEYOND_CHANCE else t

    def is_real(self, at_least: float = WORTH_SAYING, min_z: float = BEYOND_CHANCE) -> bool:
        """Says whether the error falls by this share and by more than chance, and no measure of it rises."""
        return self.share >= at_least and min(self.pooled, self.mean) >= 0 and self.z > min_z

    @property
    def sentence(self) -> str:
        problem, before, after = self.trial.problem, self._pooled(self.before), self._pooled(self.after)
        if len(problem.target.classes) == 2:
            # The likelier class is the right one when the log loss is below that of an even chance.
            was, now = (float(np.mean(errors < math.log(2))) for errors in (self.before, self.after))
            if now > was:
                return tr(
                    "At present the model is right for {before} of unseen rows. With the suggested "
                    "change, it would be right for {after} of them.",
                    before=percent(was),
                    after=percent(now),
                )
        if problem.target.classes:
            return tr(
                "With the suggested change, the log loss on unseen rows goes from {before} to {after}.",
                before=number(before, 3),
                after=number(after, 3),
            )
        if self.pooled > WORTH_SAYING / 2:
            return tr(
                "The suggested change lowers the typical error on unseen rows from {before} to {after}.",
                before=amount(problem, before),
                after=amount(problem, after),
            )
        return tr(
            "The suggested change moves the mean absolute error (MAE) on unseen rows from {before} to "
            "{after}.",
            before=amount(problem, float(self.before.mean())),
            after=amount(problem, float(self.after.mean())),
        )


def attempt(current: Trial, spec: Spec, without: Iterable[int] = (), keeps_rows: bool = True) -> Trial | None:
    """Tries another model, perhaps without some rows of the table.

    Returns None if it has no best fit. Unless `keeps_rows` is false, it must also lose no other training row,
    and have the same random test rows.
    """
    problem, left_out = current.problem, list(without)
    rows, test = problem.train.table_rows(), _test_rows(problem)
    rows = rows[~np.isin(rows, left_out)] if left_out else rows
    try:
        other = prepare(
            problem.table, spec, rows=Split(rows, test if len(test) else None) if left_out else None
        )
    except UserError:
        return None
    has_every_row = np.isin(rows, other.train.table_rows(), kind="table").all()
    is_random_split = spec.test_size and not (spec.test_rows or problem.table.test_rows)
    moves_split = is_random_split and not np.array_equal(test, _test_rows(other))
    if other.optimum.separated or (keeps_rows and (moves_split or not has_every_row)):
        return None
    folds = usual_folds(other, USUAL_SECONDS)
    # Folds that the current model has not predicted could not be compared.
    if folds.count == current.unseen.folds.count:
        folds = replace(folds, held_out=min(folds.held_out, current.unseen.folds.held_out))
    return Trial(other, partial(held_out, other, folds))


def _test_rows(problem: Problem) -> Indices:
    return problem.test.table_rows() if problem.test else np.empty(0, np.intp)


def amount(problem: Problem, error: float) -> str:
    """Returns an error as it is written in the target's units."""
    return shown_amount(problem.table.column(problem.target.name), error, 3)


def _share_off(before: float, after: float) -> float:
    return float(np.nan_to_num(1 - after / before, nan=-1.0)) if before else 0.0


def _guessing_errors(unseen: HeldOut) -> Floats:
    """Returns each training row's squared error or log loss, if it is given the other rows' average.

    In time order, the last known value is the guess to beat if that does better.
    """
    problem, folds = unseen.problem, unseen.folds
    y = problem.target.decode(problem.train.y())
    if problem.target.classes:
        return -np.log(np.maximum(problem.class_counts - 1, 0.5) / max(1, len(y) - 1))[y.astype(np.intp)]
    if not folds.is_in_time_order:
        return ((y.sum() - y) / max(1, len(y) - 1) - y) ** 2
    order = np.argsort(problem.table.column(problem.spec.order or "").values[folds.rows], kind="stable")
    known = np.maximum(np.searchsorted(folds.fold_of_row[order], folds.fold_of_row), 1)
    guesses = np.cumsum(y[order])[known - 1] / known, y[order][known - 1]
    return min(((guess - y) ** 2 for guess in guesses), key=lambda errors: errors[unseen.is_scored].sum())


def ranks(values: Floats) -> Floats:
    """Returns ranks from 1, with ties given their mean."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[places]


def _signed_rank(differences: Floats) -> float:
    """Returns Wilcoxon's signed-rank statistic, in standard errors."""
    signed = np.sign(differences) * ranks(np.abs(differences))
    return float(signed.sum() / (math.sqrt(signed @ signed) or 1))
