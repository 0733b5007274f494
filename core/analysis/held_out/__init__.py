"""`held_out` gives the error on unseen rows. Every figure of that kind that the app quotes comes from it.

Each fold of the training rows is held out in turn. The whole model is learned again without it, from the
levels and the fills to the best fit, and then predicts it. Two shortcuts give the same answer without those
fits. They are private to this package, and a fold that they cannot vouch for is fitted again after all.

A model with curves keeps its terms in every fold, since the knots and levels never depend on the target.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.analysis.folds import Folds, deal_folds
from core.analysis.held_out import _fold_sums, _leave_one_out
from core.analysis.refit import Refits, refit
from core.analysis.scores import ScoreId
from core.errors import UserError
from core.model.model import by_row, decide, row_scores
from core.model.rows import Rows, encode_rows, slices_of
from core.model.settings import USUAL_FOLDS, Spec
from core.model.split import Split
from core.progress import checkpoint
from core.solvers.twin import has_only_ridge_and_lasso
from core.table import Floats, Indices
from core.training.problem import Problem, prepare
from core.words import join_sentences, tr

# Unless the user has asked for folds, no more of them are held out than fit in about this many seconds.
USUAL_SECONDS = 3.0
# Work that is estimated at more seconds than this waits to be asked for.
LONG_WAIT = 60.0
# Errors are worked out for this many rows at a time, so that those of every penalty stay in the cache.
ROWS_AT_ONCE = 2_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """This holds each training row's prediction by a model that has not seen it."""

    problem: Problem
    folds: Folds
    # These are outputs × training rows. They are NaN for a row that was not held out, or could not be.
    scores: Floats
    # This says why some fold could not be fitted, if one could not.
    failure: UserError | None = None

    @cached_property
    def errors(self) -> Floats:
        """These are each training row's squared error in the target's own units, or its log loss."""
        train = self.problem.train
        return train.map_rows(lambda part: row_errors(self.problem, self.scores[:, part], train.y(part)))

    def called(self, threshold: float = 0.5) -> Indices:
        """Returns the class that each training row is put in."""
        model, train = self.problem.best_model, self.problem.train
        return train.map_rows(lambda part: decide(model.chances_from(self.scores[:, part]), threshold))

    @cached_property
    def is_scored(self) -> np.ndarray:
        return ~np.isnan(self.scores[0])

    @cached_property
    def _tally(self) -> "Tally":
        return Tally(self.problem).add(self.errors[self.is_scored])

    @property
    def error(self) -> float:
        """This is the RMSE in the target's own units, or the log loss."""
        return float(self._tally.error)

    @property
    def standard_error(self) -> float:
        return float(self._tally.standard_error)

    def figures(self, threshold: float = 0.5) -> dict[ScoreId, float]:
        """Returns the RMSE and the MAE, or the log loss and the accuracy."""
        problem, scored = self.problem, self.is_scored
        if not problem.target.classes:
            return {"rmse": self.error, "mae": float(np.sqrt(self.errors[scored]).mean())}
        is_right = self.called(threshold) == problem.train.y()
        return {"log_loss": self.error, "accuracy": float(is_right[scored].mean())}

    @property
    def baseline(self) -> float:
        """This is the accuracy of always answering with the training rows' commonest class."""
        is_commonest = self.problem.train.y() == self.problem.class_counts.argmax()
        return float(is_commonest[self.is_scored].mean())

    @property
    def by_fold(self) -> Floats:
        """This holds the error of each fold that was held out."""
        fold = self.folds.of(self.problem.train)[self.is_scored]
        with np.errstate(invalid="ignore"):
            mean_errors = np.bincount(fold, self.errors[self.is_scored]) / np.bincount(fold)
        return self.problem.loss.pooled_error(mean_errors)

    @property
    def method_text(self) -> str:
        """This names the folds, and counts the rows if some fold could not be fitted."""
        if not self.failure:
            return self.folds.text
        counts = {"scored": int(self.is_scored.sum()), "rows": len(self.is_scored)}
        # Translators: {folds} is such as "10 folds".
        return tr(
            "{folds}; rows that could be predicted: {scored} of {rows}", folds=self.folds.text, **counts
        )

    def whole(self) -> "HeldOut":
        """Returns itself, or raises the reason why some fold is missing from it."""
        if self.failure:
            raise self.failure
        return self


def held_out(problem: Problem, folds: Folds | None = None) -> HeldOut:
    """Cross-validates the problem's best fit. Its test rows take no part."""
    folds = folds or usual_folds(problem)
    scores, failure = np.full((problem.target.outputs, len(problem.train)), np.nan), None
    weights = problem.best_model.weights[None]
    own = Refits(problem, problem.recipe, problem.scaler, [problem.spec.lambdas], weights)
    left, fold_of_row = np.arange(folds.count) < folds.held_out, folds.of(problem.train)
    for places, found in _by_shortcut(own, folds, left):
        scores[:, places] = found[0]
    for fold in np.flatnonzero(left).tolist():
        checkpoint(fold / folds.count)
        if (is_held := fold_of_row == fold).any():
            try:
                scores[:, is_held] = _refitted_scores(problem, folds.split(problem.train, fold))
            except UserError as error:
                failure = failure or error
    return HeldOut(problem, folds, scores, failure)


def held_out_by_penalty(fits: Refits, folds: Folds) -> Iterator[tuple["Tally", float]]:
    """Does the same for a series of penalties at once. It yields the tally so far, with the share done.

    `fits` are those to all the training rows of a penalised problem.
    """
    problem, train, tally = fits.problem, fits.problem.train, Tally(fits.problem)
    left = np.arange(folds.count) < folds.held_out
    for places, scores in _by_shortcut(fits, folds, left):
        checkpoint()
        tally.add(row_errors(problem, scores, train.y(places)))
    if left.sum() < folds.held_out:
        yield tally, 1 - int(left.sum()) / folds.held_out
    for fold in np.flatnonzero(left).tolist():
        rest, rows = _encoded(problem, folds.split(train, fold))
        left[fold] = False
        yield tally.add_rows(refit(problem, rest, fits.series), rows), 1 - int(left.sum()) / folds.held_out


def _by_shortcut(fits: Refits, folds: Folds, left: np.ndarray) -> Iterator[tuple[Indices, Floats]]:
    """Yields places among the training rows, and their scores as penalties × outputs × rows.

    It clears `left` for each fold that it deals with.
    """
    problem = fits.problem
    if fits.recipe != problem.recipe or not all(map(has_only_ridge_and_lasso, fits.series)):
        return
    has_lasso = any("l1" in own for own in fits.series)
    if folds.is_leave_one_out and _leave_one_out.applies(problem) and not has_lasso:
        residuals = _leave_one_out.residuals(problem, [own.get("l2", 0.0) for own in fits.series])
        fold_of_row = folds.of(problem.train)
        places = np.flatnonzero(~np.isnan(residuals).any(axis=0) & (fold_of_row >= 0))
        left[fold_of_row[places]] = False
        yield places, (problem.train.y(places) - residuals[:, places])[:, None]
    elif _fold_sums.applies(problem, folds):
        yield from _fold_sums.scores(fits, folds, left)


def _encoded(problem: Problem, split: Split) -> tuple[Rows, Rows]:
    """Returns a fold's training rows and held-out rows, with the terms that the training rows give."""
    if problem.spec.curves:
        return replace(problem.train, index=split.train), replace(problem.train, index=split.test)
    rest, rows = encode_rows(problem.table, problem.spec, problem.target, split)
    assert rows is not None
    return rest, rows


def _has_light_refits(problem: Problem) -> bool:
    """Says whether no fold would lose a term or a row, so that `refit` can stand in for `prepare`."""
    return bool(problem.spec.curves or (problem.spec.l2 and problem.loss.is_likelihood))


def _refitted_scores(problem: Problem, split: Split) -> Floats:
    spec, y = problem.spec, problem.train.all_y[split.train]
    has_every_class = len(np.unique(y)) >= max(2, len(problem.target.classes))
    if has_every_class and _has_light_refits(problem):
        rest, rows = _encoded(problem, split)
        return refit(problem, rest, [spec.lambdas]).scores(rows.inputs())[0]
    fitted, rows = fit_fold(problem, split)
    return row_scores(fitted.best_model, rows)


def fit_fold(problem: Problem, split: Split, spec: Spec | None = None) -> tuple[Problem, Rows]:
    """Returns the problem that the app would make of the split's training rows, and its held-out rows."""
    try:
        fitted = prepare(problem.table, spec or problem.spec, rows=split)
    except UserError as error:
        advice = join_sentences([error.headline, tr("Use more rows or more folds.")])
        raise UserError(
            tr("Cross-validation failed: without the rows of one fold, the model cannot be fitted."), advice
        ) from error
    assert fitted.test is not None
    return fitted, fitted.test


def row_errors(problem: Problem, scores: Floats, y: Floats) -> Floats:
    """Returns each row's squared error in the target's own units, or its log loss.

    The scores are … × outputs × rows, and `y` is as it was fitted.
    """
    decode = problem.target.decode
    with np.errstate(over="ignore", invalid="ignore"):
        return problem.loss.judged_error(decode(by_row(scores)), decode(y))


def errors_on(problem: Problem, rows: Rows) -> Floats:
    """Returns the `row_errors` of the best fit on some rows."""
    model = problem.best_model
    return rows.map_rows(lambda part: row_errors(problem, model.scores(rows.inputs(part)), rows.y(part)))


def error_on(problem: Problem, rows: Rows | None) -> float:
    """Returns the best fit's error on some rows, in the measure of `held_out`. It is NaN for no rows."""
    if rows is None:
        return math.nan
    return float(Tally(problem).add(errors_on(problem, rows)).error)


def error_name(problem: Problem) -> str:
    if problem.target.classes:
        return tr("log loss")
    return tr("RMSE of {target}", target=problem.target.name)


class Tally:
    """This pools rows' errors into one figure, or into one for each of a series of penalties."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._count = problem, 0
        self._sum = self._sum_of_squares = np.zeros(())

    def add(self, errors: Floats) -> Self:
        with np.errstate(over="ignore", invalid="ignore"):
            self._count += errors.shape[-1]
            self._sum = self._sum + errors.sum(axis=-1)
            self._sum_of_squares = self._sum_of_squares + np.einsum("...i,...i->...", errors, errors)
        return self

    def add_rows(self, fits: Refits, rows: Rows) -> Self:
        for part in slices_of(len(rows), ROWS_AT_ONCE):
            self.add(row_errors(self._problem, fits.scores(rows.inputs(part)), rows.y(part)))
        return self

    @property
    @np.errstate(all="ignore")
    def error(self) -> Floats:
        return self._problem.loss.pooled_error(self._sum / self._count)

    @property
    @np.errstate(all="ignore")
    def standard_error(self) -> Floats:
        mean, pooled = self._sum / self._count, self._problem.loss.pooled_error
        of_mean = np.sqrt(np.maximum(self._sum_of_squares / self._count - mean**2, 0) / self._count)
        return (pooled(mean + of_mean) - pooled(np.maximum(mean - of_mean, 0))) / 2


def usual_folds(problem: Problem, patience: float = LONG_WAIT) -> Folds:
    """Returns the folds that the user asked for, if they take under `patience` seconds, and otherwise ten.

    Where even those would be slow, only the first few of them are held out.
    """
    rows = len(problem.train)
    if (asked := problem.spec.folds) and (asked == "loo" or asked <= rows):
        folds = deal_folds(problem, asked)
        if estimated_seconds(problem, folds) < patience:
            return folds
    folds = deal_folds(problem, min(USUAL_FOLDS, rows))
    affordable = math.floor(folds.count * USUAL_SECONDS / estimated_seconds(problem, folds))
    return replace(folds, held_out=min(folds.held_out, max(1, affordable)))


def estimated_seconds(problem: Problem, folds: Folds) -> float:
    one_fit = seconds_to_fit(problem, len(problem.train), problem.parameter_count)
    if folds.is_leave_one_out and _leave_one_out.applies(problem):
        return 4 * one_fit
    refitted = np.arange(folds.count) < folds.held_out
    if _fold_sums.applies(problem, folds):
        refitted &= ~_fold_sums.has_same_terms(problem, folds)
    return max(1e-3, one_fit * int(refitted.sum()) / (4 if _has_light_refits(problem) else 1))


def seconds_to_fit(problem: Problem, rows: float, parameters: float) -> float:
    """Estimates a fit of this kind and size on a modest laptop. No choice is ever made by a real clock."""
    least_squares = 1e-3 + 8e-9 * rows * parameters + 1.5e-10 * (rows + 10 * parameters) * parameters**2
    if problem.is_least_squares:
        return least_squares
    return least_squares * (6 if problem.loss.is_smooth else 25)
