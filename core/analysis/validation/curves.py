"""Training and unseen error against the penalty, the degree or the number of rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.analysis.checks.refit import Penalty, best_fit_losses, refit, row_losses
from core.analysis.validation import grids
from core.analysis.validation.cross_validation import as_error, fit_fold, unseen_scores
from core.analysis.validation.fold_fits import fold_fits
from core.analysis.validation.folds import USUAL_FOLDS, FoldCount, Folds, make_folds
from core.analysis.validation.grids import Axis, PenaltyAxis, spec_at
from core.analysis.validation.leave_one_out import errors_left_out, has_shortcut
from core.engine.design.split import Split, shuffled
from core.engine.problem import Problem, prepare
from core.engine.settings import Spec
from core.errors import UserError
from core.progress import checkpoint
from core.table import Floats
from core.words import tr


@dataclass(frozen=True, eq=False)
class Curve:
    """Errors are the RMSE or the log loss, pooled over the folds so far. NaN is not known."""

    axis: Axis
    values: Floats
    training: Floats
    unseen: Floats
    spread: Floats  # the standard error of `unseen`
    folds: int
    progress: float

    @property
    def done(self) -> bool:
        return self.progress >= 1

    @property
    def best(self) -> int | None:
        """The first of any that only rounding tells apart. More rows are no setting to choose."""
        known = np.isfinite(self.unseen)
        if self.axis == "rows" or not known.any():
            return None
        slack = 1e-9 * self.unseen[known][0]
        return int(np.argmax(self.unseen <= self.unseen[known].min() + slack))


def error_name(problem: Problem) -> str:
    if problem.is_linear:
        return tr("typical error of {target} (RMSE)", target=problem.target.label)
    return tr("log loss")


def error_curve(problem: Problem, axis: Axis, count: FoldCount | None = None) -> Iterator[Curve]:
    """Each is the whole curve as far as it is known, and the last is done."""
    folds = folds_for(problem, axis, count)
    if axis in ("l2", "l1"):
        return _against_penalty(problem, "l2" if axis == "l2" else "l1", folds)
    return _against_degree(problem, folds) if axis == "degree" else _against_rows(problem, folds)


def folds_for(problem: Problem, axis: Axis | None, count: FoldCount | None) -> Folds:
    """Holding out single rows would only make the curve against the rows slower."""
    if axis == "rows" and (count or problem.spec.folds) == "loo":
        count = min(USUAL_FOLDS, len(problem.train))
    return make_folds(problem, count)


class _Tally:
    """Sums of the rows' losses, for each value along the axis."""

    def __init__(self, problem: Problem, axis: Axis, values: Floats, folds: Folds) -> None:
        self._problem, self._axis, self._values, self._folds = problem, axis, values, folds
        self._training, self._fits, self._rows, self._sums, self._squares = np.zeros((5, len(values)))

    def add_training(self, at: int | slice, mean_loss: Floats | float) -> None:
        self._training[at] += mean_loss
        self._fits[at] += 1

    def add_unseen(self, at: int | slice, losses: Floats) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            self._rows[at] += losses.shape[-1]
            self._sums[at] += losses.sum(axis=-1)
            self._squares[at] += np.einsum("...i,...i->...", losses, losses)

    def curve(self, progress: float) -> Curve:
        checkpoint(progress)
        with np.errstate(all="ignore"):
            mean = self._sums / self._rows
            doubt = np.sqrt(np.maximum(self._squares / self._rows - mean**2, 0) / self._rows)
            training, unseen = (
                as_error(self._problem, self._training / self._fits),
                as_error(self._problem, mean),
            )
            spread = (
                as_error(self._problem, mean + doubt) - as_error(self._problem, np.maximum(mean - doubt, 0))
            ) / 2
        return Curve(self._axis, self._values, training, unseen, spread, self._folds.count, progress)


def _with_spec(problem: Problem, spec: Spec) -> Problem:
    return problem if spec == problem.spec else prepare(problem.table, spec, rows=Split(problem.train.index))


def _against_penalty(problem: Problem, axis: PenaltyAxis, folds: Folds) -> Iterator[Curve]:
    values, heaviest_first = grids.penalties(problem, axis), slice(None, None, -1)
    specs = [spec_at(problem.spec, axis, value) for value in values[heaviest_first]]
    penalties, tally = [Penalty(spec.l2, spec.l1) for spec in specs], _Tally(problem, axis, values, folds)
    left = list(range(folds.count))
    if folds.is_leave_one_out and axis == "l2" and has_shortcut(ridge := _with_spec(problem, specs[0])):
        errors = errors_left_out(ridge, values.tolist())
        is_left = np.isnan(errors).any(axis=0)
        left = folds.fold_of_row[is_left].tolist()
        tally.add_unseen(slice(None), errors[:, ~is_left] ** 2)
        tally.add_training(heaviest_first, refit(problem, ridge.train, penalties).training)
        yield tally.curve(1 - len(left) / folds.count)
    for done, (fits, held_out) in enumerate(fold_fits(problem, specs[0], folds, penalties, left), 1):
        tally.add_training(heaviest_first, fits.training)
        tally.add_unseen(heaviest_first, fits.losses(held_out))
        yield tally.curve(1 - (len(left) - done) / folds.count)


def _against_degree(problem: Problem, folds: Folds) -> Iterator[Curve]:
    values = grids.degrees(problem, folds.fewest_to_train)
    tally = _Tally(problem, "degree", values, folds)
    for at, degree in enumerate(values):
        try:
            whole = _with_spec(problem, spec_at(problem.spec, "degree", degree))
            tally.add_unseen(
                at, row_losses(whole, unseen_scores(whole, folds), whole.train.all_y[folds.rows])
            )
            tally.add_training(at, best_fit_losses(whole, whole.train).mean())
        except UserError:
            if not at:
                raise
        yield tally.curve((at + 1) / len(values))


def _against_rows(problem: Problem, folds: Folds) -> Iterator[Curve]:
    values = grids.sizes(problem, folds.fewest_to_train)
    tally = _Tally(problem, "rows", values, folds)
    # A table may be sorted, so its first rows are no fair sample.
    order = shuffled(len(folds.rows), (problem.spec.seed + 1) % 2**32)
    for at, size in enumerate(values.astype(int)):
        for fold in range(folds.count):
            is_held = folds.fold_of_row == fold
            chosen = np.sort(order[~is_held[order]][:size])
            try:
                fitted, held_out = fit_fold(
                    problem, problem.spec, Split(folds.rows[chosen], folds.rows[is_held])
                )
            except UserError:
                continue  # so few rows may lack a class
            tally.add_training(at, best_fit_losses(fitted, fitted.train).mean())
            tally.add_unseen(at, best_fit_losses(fitted, held_out))
        yield tally.curve((at + 1) / len(values))
