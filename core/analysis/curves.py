"""The error on unseen rows is traced against the penalty, the degree or the number of rows."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.analysis.folds import Folds, deal_folds, make_folds
from core.analysis.held_out import (
    LONG_WAIT,
    HeldOut,
    Tally,
    error_on,
    errors_on,
    estimated_seconds,
    fit_fold,
    held_out,
    held_out_by_penalty,
    seconds_to_fit,
)
from core.analysis.refit import Refits, refit
from core.errors import UserError
from core.model.model import row_scores
from core.model.settings import MAX_DEGREE, SETTINGS, USUAL_FOLDS, FoldCount, Spec
from core.model.split import Split, shuffled
from core.progress import checkpoint
from core.table import Floats, Table
from core.training.problem import Problem, prepare
from core.words import tr, trn

PenaltyAxis = Literal["l2", "l1"]
Axis = Literal["l2", "l1", "degree", "rows"]
PENALTY_AXES: tuple[Axis, ...] = ("l2", "l1")

PENALTIES = 40
USUAL_DEGREES = 10
# A higher degree is tried only while it has no more terms than this.
MAX_TRIED_TERMS = 300
SIZES = 8
# A choice is cross-validated in this many folds, unless there are this many rows for each parameter.
OUTER_FOLDS, ROWS_TO_BE_SURE = 5, 500
# Under any penalty the same rows and terms are kept, so one that is quick to fit can stand in for the rest.
QUICK_PENALTY = {"l2": 1.0, "l1": 1e30}


def spec_at(spec: Spec, axis: Axis, value: float) -> Spec:
    if axis == "degree":
        return replace(spec, degree=int(value))
    if axis == "rows":
        return spec
    return replace(spec, l2=float(value)) if axis == "l2" else replace(spec, l1=float(value))


def penalties(problem: Problem, axis: PenaltyAxis) -> Floats:
    """Returns penalties of two digits, from one that does next to nothing to one that leaves nothing."""
    factor, rows = problem.factor, len(problem.train)
    spreads, target_spread = factor.deviations[:-1] / problem.scaler.scale, factor.deviations[-1] or 1.0
    is_absolute = not problem.loss.is_smooth
    if axis == "l2":
        low, high = 1e-3 * spreads.min() ** 2, 30 * rows * spreads.max() ** 2
        if is_absolute:  # whose cost is in the target's units, not in their square
            low, high = low / target_spread, high / target_spread
        elif problem.loss.link == "log":  # whose curvature is about the mean prediction
            low, high = low * min(1, factor.means[-1]), high * factor.means[-1]
    else:
        # No weight leaves 0 until the penalty is less than the gradient there.
        covariances = np.abs(factor.triangle[:, -1] @ factor.triangle[:, :-1]) / problem.scaler.scale
        gradient = spreads.max() * (1 if is_absolute else 0.5)
        if not is_absolute and problem.target.outputs == 1:
            gradient = covariances.max() or target_spread
        high = 1.05 * rows * gradient
        low = 1e-4 * high * spreads.min() / spreads.max()
    values = np.clip(np.geomspace(low, high, PENALTIES), 1e-30, 1e30)
    return np.array(sorted({float(f"{value:.2g}") for value in values}))


def terms_at(problem: Problem, degree: int) -> int:
    spec, features = problem.spec, problem.recipe.features
    numbers = sum(feature.kind != "category" for feature in features[: len(spec.features or ())])
    added = math.comb(numbers + degree, numbers) - math.comb(numbers + spec.degree, numbers)
    return len(problem.design.all_terms) + added


def degrees(problem: Problem, fewest_rows: int) -> Floats:
    """Returns the degrees to try. Without a penalty, a fold's rows must outnumber the parameters."""
    spec = problem.spec
    max_terms = MAX_TRIED_TERMS if spec.is_penalised else min(MAX_TRIED_TERMS, fewest_rows - 2)
    highest = min(MAX_DEGREE, max(USUAL_DEGREES, spec.degree + 2))
    if terms_at(problem, 2) == terms_at(problem, 1):  # labels have no powers
        highest = 1
    tried = [d for d in range(1, highest + 1) if d <= spec.degree or terms_at(problem, d) <= max_terms]
    return np.array(tried, float)


def sizes(problem: Problem, fewest_rows: int) -> Floats:
    """Returns the numbers of rows to train on, up to all that a fold has."""
    enough_to_fit = min(problem.parameter_count + 3, fewest_rows // 3)
    least = max(fewest_rows // 20, enough_to_fit, 2 * len(problem.target.classes), 2)
    return np.array(sorted(set(np.geomspace(min(least, fewest_rows), fewest_rows, SIZES).round())))


@dataclass(frozen=True, eq=False)
class Curve:
    """The errors are those of `held_out`, pooled over the folds so far. NaN means that one is not known."""

    axis: Axis
    values: Floats
    training: Floats
    unseen: Floats
    standard_error: Floats
    # This is the error on the user's test rows, which take no part in choosing the best.
    test: Floats
    folds: int
    progress: float

    @property
    def done(self) -> bool:
        return self.progress >= 1

    @property
    def best(self) -> int | None:
        """This is the place of the least error, or the first of any that only rounding tells apart."""
        known = np.isfinite(self.unseen)
        if self.axis == "rows" or not known.any():  # the number of rows is no setting to choose
            return None
        slack = 1e-9 * self.unseen[known][0]
        return int(np.argmax(self.unseen <= self.unseen[known].min() + slack))


def error_curve(problem: Problem, axis: Axis, count: FoldCount | None = None) -> Iterator[Curve]:
    """Yields the curve as far as it is known, until it is done."""
    folds = folds_for(problem, axis, count)
    if axis == "degree":
        return _against_degree(problem, folds)
    if axis == "rows":
        return _against_rows(problem, folds)
    return _against_penalty(problem, axis, folds)


def folds_for(problem: Problem, axis: Axis | None, count: FoldCount | None) -> Folds:
    """Returns the folds for a curve. Leave-one-out would only make the one against the rows slower."""
    if axis == "rows" and (count or problem.spec.folds) == "loo":
        count = min(USUAL_FOLDS, len(problem.train))
    return make_folds(problem, count)


def _with_spec(problem: Problem, spec: Spec) -> Problem:
    rows = Split(problem.train.index, problem.test.index if problem.test else None)
    return problem if spec == problem.spec else prepare(problem.table, spec, rows=rows)


def with_only(spec: Spec, axis: Axis, value: float) -> Spec:
    """Returns the spec at this value. One kind of penalty takes the place of the other."""
    return spec_at(replace(spec, l1=0.0, l2=0.0) if axis in PENALTY_AXES else spec, axis, value)


def without_other_penalty(problem: Problem, axis: Axis) -> Problem:
    """Returns a problem whose curve along this axis shows what `with_only` would give."""
    spec = problem.spec
    if with_only(spec, axis, 1) == spec_at(spec, axis, 1):
        return problem
    return _with_spec(problem, with_only(spec, axis, QUICK_PENALTY[axis]))


def _penalty_series(problem: Problem, axis: PenaltyAxis) -> tuple[Floats, Refits]:
    """Returns the penalties to try, and the fits to all the training rows. Those have the heaviest first."""
    values = penalties(problem, axis)
    specs = [spec_at(problem.spec, axis, value) for value in values[::-1]]
    penalised = _with_spec(problem, specs[0])
    return values, refit(penalised, penalised.train, [spec.lambdas for spec in specs])


def _curve(axis: Axis, values: Floats, errors: Floats, folds: Folds, progress: float) -> Curve:
    checkpoint(progress)
    training, unseen, standard_error, test = errors.copy()
    return Curve(axis, values, training, unseen, standard_error, test, folds.count, progress)


def _against_penalty(problem: Problem, axis: PenaltyAxis, folds: Folds) -> Iterator[Curve]:
    values, fits = _penalty_series(problem, axis)
    training = Tally(problem).add_rows(fits, fits.problem.train)
    test = np.full(len(values), np.nan)
    if fits.problem.test:
        test = Tally(problem).add_rows(fits, fits.problem.test).error
    for unseen, progress in held_out_by_penalty(fits, folds):
        errors = np.array([training.error, unseen.error, unseen.standard_error, test])
        yield _curve(axis, values, errors[:, ::-1], folds, progress)


def _against_degree(problem: Problem, folds: Folds) -> Iterator[Curve]:
    values = degrees(problem, folds.fewest_to_train)
    errors = np.full((4, len(values)), np.nan)
    for at, degree in enumerate(values):
        try:
            whole = _with_spec(problem, spec_at(problem.spec, "degree", degree))
            unseen = held_out(whole, folds).whole()
            training, test = (error_on(whole, rows) for rows in (whole.train, whole.test))
            errors[:, at] = training, unseen.error, unseen.standard_error, test
            if whole.optimum.lower_bound == 0 and degree >= max(2, problem.spec.degree):
                # Every higher degree separates the classes too, so none of them has a best fit.
                yield _curve("degree", values[: at + 1], errors[:, : at + 1], folds, 1)
                return
        except UserError:
            if not at:
                raise
        yield _curve("degree", values, errors, folds, (at + 1) / len(values))


def _against_rows(problem: Problem, folds: Folds) -> Iterator[Curve]:
    values = sizes(problem, folds.fewest_to_train)
    errors = np.full((4, len(values)), np.nan)
    # A table may be sorted, so its first rows are no fair sample.
    order = shuffled(len(folds.rows), (problem.spec.seed + 1) % 2**32)
    test_rows = problem.test.table_rows() if problem.test else folds.rows[:0]
    for at, size in enumerate(values.astype(int)):
        training, unseen, test = Tally(problem), Tally(problem), Tally(problem)
        for fold in range(folds.count):
            is_held = folds.fold_of_row == fold
            chosen = np.sort(order[folds.trains(fold, folds.fold_of_row[order])][:size])
            with suppress(UserError):  # so few rows may lack a class
                split = Split(folds.rows[chosen], np.sort(np.append(folds.rows[is_held], test_rows)))
                fitted, held = fit_fold(problem, split)
                others, is_test = errors_on(fitted, held), np.isin(held.table_rows(), test_rows)
                training.add(errors_on(fitted, fitted.train))
                unseen.add(others[~is_test])
                test.add(others[is_test])
        errors[:, at] = training.error, unseen.error, unseen.standard_error, test.error
        yield _curve("rows", values, errors, folds, (at + 1) / len(values))


def long_wait(problem: Problem, count: FoldCount | None = None, axis: Axis | None = None) -> str | None:
    """Returns a sentence to show first, if the curve along this axis, or `held_out` itself, would be slow."""
    folds, rows, size = folds_for(problem, axis, count), len(problem.train), problem.parameter_count
    one_fit, fewest_rows = seconds_to_fit(problem, rows, size), folds.fewest_to_train
    seconds = max(one_fit, estimated_seconds(problem, folds))
    if axis == "degree":
        terms = (terms_at(problem, int(degree)) for degree in degrees(problem, fewest_rows))
        seconds *= (
            sum(seconds_to_fit(problem, rows, each * problem.target.outputs) for each in terms) / one_fit
        )
    elif axis == "rows":
        seconds = folds.count * sum(
            seconds_to_fit(problem, some, size) for some in sizes(problem, fewest_rows)
        )
    elif axis == "l2" and problem.is_least_squares:
        seconds *= PENALTIES if folds.is_leave_one_out else 1
    elif axis:
        seconds = folds.count * one_fit * PENALTIES / 8

    if seconds < LONG_WAIT:
        return None
    if seconds > 7200:
        return trn(
            "This may take about {count} hour. Fewer folds, rows or features would be quicker.",
            "This may take about {count} hours. Fewer folds, rows or features would be quicker.",
            round(seconds / 3600),
        )
    return trn(
        "This may take about {count} minute. Fewer folds, rows or features would be quicker.",
        "This may take about {count} minutes. Fewer folds, rows or features would be quicker.",
        round(seconds / 60),
    )


def resolve(table: Table, spec: Spec, auto: Collection[str], count: FoldCount | None = None) -> Spec:
    """Returns the spec with each of "l2", "l1" and "degree" in `auto` at its least cross-validated error.

    Each degree gets its own best penalty. Of two penalties, L2 is chosen first.
    """
    axes = [axis for axis in PENALTY_AXES if axis in auto]
    if not axes:
        return _best(prepare(table, spec), spec, "degree", count)[1] if "degree" in auto else spec
    if "degree" not in auto:
        return _best_penalties(table, spec, axes, count)[1]
    line = prepare(table, replace(spec, degree=1, l2=1.0))
    lowest, best = math.inf, spec
    for degree in degrees(line, make_folds(line, count).fewest_to_train):
        try:
            error, found = _best_penalties(table, spec_at(spec, "degree", degree), axes, count)
        except UserError:
            if degree == 1:
                raise
            break
        if error < lowest * (1 - 1e-9):
            lowest, best = error, found
    return best


def after_choosing(problem: Problem, auto: Collection[str]) -> HeldOut:
    """Cross-validates a model together with the choice of its settings, which `held_out` alone would flatter.

    The settings are chosen again without each fold. On a table so large that this would change nothing, they
    are not.
    """
    train = problem.train
    if len(train) > ROWS_TO_BE_SURE * problem.parameter_count:
        return held_out(problem)
    folds = deal_folds(problem, min(OUTER_FOLDS, len(train)))
    scores = np.full((problem.target.outputs, len(train)), np.nan)
    unchosen = replace(problem.spec, **{name: SETTINGS[name].default for name in auto})
    for fold in range(folds.held_out):
        split = folds.split(train, fold)
        assert split.train is not None
        hidden = frozenset(np.delete(np.arange(problem.table.rows), split.train).tolist())
        table = replace(problem.table, excluded=hidden, test_rows=frozenset())
        with suppress(UserError):
            start = replace(unchosen, test_size=0, test_rows=None, folds=min(OUTER_FOLDS, len(split.train)))
            fitted, rows = fit_fold(problem, split, resolve(table, start, auto))
            scores[:, folds.of(train) == fold] = row_scores(fitted.best_model, rows)
    return HeldOut(problem, folds, scores)


def _best_penalties(
    table: Table, spec: Spec, axes: list[Axis], count: FoldCount | None
) -> tuple[float, Spec]:
    for axis in axes:
        stand_in = spec_at(spec, axis, QUICK_PENALTY[axis])
        error, spec = _best(prepare(table, stand_in), spec, axis, count)
    return error, spec


def _best(problem: Problem, spec: Spec, axis: Axis, count: FoldCount | None) -> tuple[float, Spec]:
    (curve,) = deque(error_curve(problem, axis, count), maxlen=1)
    if curve.best is None:
        raise UserError(
            tr("Cross-validation could not measure the error for any of the values that it tried."),
            tr("Choose the value yourself."),
        )
    return float(curve.unseen[curve.best]), spec_at(spec, axis, curve.values[curve.best])


@dataclass(frozen=True, eq=False)
class CoefficientPath:
    values: Floats  # of the penalty, as on its error curve
    terms: tuple[str, ...]  # as they are shown
    weights: Floats  # values × terms, on the scaled terms


def coefficient_path(problem: Problem, axis: PenaltyAxis) -> CoefficientPath:
    """Shows how the weights shrink as a penalty grows, on all the training rows."""
    values, fits = _penalty_series(problem, axis)
    names, weights = [fits.recipe.shown(term) for term in fits.recipe.terms], fits.weights[::-1, :, 1:]
    if problem.target.outputs > 1:
        classes = problem.target.shown_classes
        names = [tr("{term} (for {label})", term=name, label=label) for label in classes for name in names]
    return CoefficientPath(values, tuple(names), weights.reshape(len(values), -1))
