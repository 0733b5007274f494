"""Each training row's prediction by a model that has not seen it.

Everything is learned again in each fold: the levels, the fills, the scaling and the best fit.
"""

from dataclasses import dataclass

import numpy as np

from core.analysis.checks.influence import table_rows
from core.analysis.checks.refit import Penalty, best_fit_scores, row_losses
from core.analysis.scores import row_scores
from core.analysis.validation.fold_fits import fold_fits, sums_pay
from core.analysis.validation.folds import FoldCount, Folds, make_folds
from core.analysis.validation.leave_one_out import errors_left_out, has_shortcut
from core.engine.design.split import Split
from core.engine.model import decide
from core.engine.problem import Problem, prepare
from core.engine.rows import Rows
from core.engine.settings import Spec
from core.errors import UserError
from core.progress import checkpoint
from core.table import Floats
from core.words import tr


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Pooled over every held-out row. With a log target, of the log."""

    folds: int
    error: float  # the RMSE or the log loss
    by_fold: Floats
    rmse: float | None = None
    log_loss: float | None = None
    accuracy: float | None = None


def cross_validate(
    problem: Problem, count: FoldCount | None = None, threshold: float = 0.5
) -> CrossValidation:
    folds = make_folds(problem, count)
    scores, y = unseen_scores(problem, folds), problem.train.y()
    losses = row_losses(problem, scores, y)
    by_fold = as_error(problem, np.bincount(folds.fold_of_row, losses) / np.bincount(folds.fold_of_row))
    error = float(as_error(problem, losses.mean()))
    if problem.is_linear:
        return CrossValidation(folds.count, error, by_fold, rmse=error)
    called = decide(problem.model(problem.optimum.theta).chances_from(scores), threshold)
    return CrossValidation(folds.count, error, by_fold, log_loss=error, accuracy=float(np.mean(called == y)))


def as_error(problem: Problem, mean_losses: Floats) -> Floats:
    """The RMSE or the log loss."""
    return np.sqrt(mean_losses) if problem.is_linear else mean_losses


def unseen_scores(problem: Problem, folds: Folds) -> Floats:
    """Outputs × the rows of the folds, which are the problem's training rows or some of them."""
    train = table_rows(problem.train)
    scores = np.full((problem.target.outputs, len(folds.rows)), np.nan)
    if folds.is_leave_one_out and has_shortcut(problem):
        errors = errors_left_out(problem, [problem.spec.l2])[0]
        scores[0] = (problem.train.y() - errors)[np.searchsorted(train, folds.rows)]
    elif sums_pay(problem, folds) and len(train) == len(folds.rows) and _is_plain(problem):
        spec, every = problem.spec, range(folds.count)
        for fold, (fits, held_out) in enumerate(
            fold_fits(problem, spec, folds, [Penalty(spec.l2, spec.l1)], every)
        ):
            checkpoint(fold / folds.count)
            if fits.recipe.terms == problem.recipe.terms:
                scores[:, folds.fold_of_row == fold] = row_scores(fits.model(0), held_out)
    for fold in np.flatnonzero(np.bincount(folds.fold_of_row, np.isnan(scores[0]))).tolist():
        checkpoint(fold / folds.count)
        fitted, held_out = fit_fold(problem, problem.spec, folds.split(fold, train))
        scores[:, folds.fold_of_row == fold] = best_fit_scores(fitted, held_out)
    return scores


def _is_plain(problem: Problem) -> bool:
    """Whether a fold needs none of the care of `prepare`, which leaves out what has no best fit."""
    if problem.spec.is_penalised:
        return True
    has_labels = any(term.is_indicator for term in problem.recipe.terms)
    return problem.factor.well_conditioned and (
        problem.is_linear or not (has_labels or problem.optimum.separated)
    )


def fit_fold(problem: Problem, spec: Spec, split: Split) -> tuple[Problem, Rows]:
    """The model that the app would fit to these rows, and the held-out rows as its inputs."""
    try:
        fitted = prepare(problem.table, spec, rows=split)
    except UserError as error:
        advice = " ".join([error.headline, tr("Use more rows or more folds.")])
        raise UserError(tr("The model cannot be fitted with one of the folds held out."), advice) from error
    assert fitted.test is not None
    return fitted, fitted.test
