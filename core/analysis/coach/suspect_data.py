"""The table itself may be at fault: influential rows, a column that gives the answer away, odd test rows."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from core.analysis import unusual
from core.analysis.coach.shape import bends
from core.analysis.coach.verdicts import Diagnosis, Fix, Look, View, scores_look, show_me
from core.analysis.held_out import errors_on
from core.analysis.judge import BEYOND_CHANCE, LARGE_GAIN, Trial, attempt
from core.analysis.leakage import EXACT, LEFT_OVER, formula_columns, left_over
from core.analysis.moves import Moves
from core.analysis.prediction_fields import importances
from core.analysis.significance import null_cost
from core.errors import UserError
from core.formatting import listed, number, whole
from core.model.design import OneSided, one_sided_labels
from core.model.features import shown_level
from core.model.settings import Spec
from core.model.split import Split
from core.model.terms import term_columns
from core.training.problem import Problem, prepare
from core.words import join_sentences, quote, tr, trn

MAX_NAMED = 5
MIN_TEST_ROWS = 10
# A row is ordinary when its unseen error is within this many times the mean of the others'.
ORDINARY = 5
# Leaks are looked for in a model that leaves less than this share of the loss of guessing.
SUSPICIOUSLY_GOOD = 0.5


def unusual_rows(moves: Moves) -> Diagnosis | None:
    """Finds the rows that move the fit far. If logs make them ordinary, it is the model that is wrong."""
    problem, found = moves.problem, unusual.unusual_rows(moves.problem)
    if not (rows := found.rows):
        return None
    logs = [] if problem.target.classes else [*moves.logs(moves.spec.features or ())]
    curing = [move for move in logs if _makes_ordinary(attempt(moves.trial, move.spec), rows)]
    if better := moves.best(curing, min_z=1):
        return bends(moves, better)
    in_order = sorted(rows) if len(rows) <= MAX_NAMED else rows  # of many, the worst are named
    numbers = listed([whole(row + 1) for row in in_order], MAX_NAMED)
    why = trn(
        "Row {rows} is far from the pattern of the others. Check whether it is a mistake or a real value.",
        "Rows {rows} are far from the pattern of the others. Check whether they are mistakes or real values.",
        len(rows),
        rows=numbers,
    )
    if found.column:
        why = trn(
            "In row {rows}, the value of “{name}” is far from the other values in that column. Check "
            "whether it is a mistake or a real value.",
            "In rows {rows}, the values of “{name}” are far from the other values in that column. Check "
            "whether they are mistakes or real values.",
            len(rows),
            rows=numbers,
            name=found.column,
        )
    fix, rest = None, None if curing else attempt(moves.trial, moves.spec, without=rows)
    gain = rest and rest.gain_over(moves.trial.errors)
    # The rows may be true cases that will come again, so a small gain needs the full evidence.
    if gain and gain.is_real(min_z=1 if gain.share > LARGE_GAIN else BEYOND_CHANCE):
        fix = Fix(trn("Try without this row", "Try without these rows", len(rows)), moves.spec, exclude=rows)
        basis = trn("Neither figure counts this row.", "Neither figure counts these rows.", len(rows))
        why = join_sentences([why, gain.sentence, basis])
    column = None if found.column == problem.target.name else found.column
    view: View = "column" if found.column else "errors"
    look = Look(trn("Show the row", "Show the rows", len(rows)), view, rows, column)
    headline = trn(
        "{count} row has a large effect on the model.",
        "{count} rows have a large effect on the model.",
        len(rows),
    )
    return Diagnosis("unusual_rows", headline, why, fix, look)


def _makes_ordinary(trial: Trial | None, rows: Sequence[int]) -> bool:
    if trial is None or set(rows) & set(unusual.unusual_rows(trial.problem).rows):
        return False
    problem = trial.problem
    sizes = trial.by_table_row(np.abs(problem.loss.predict(trial.unseen.scores[0]) - problem.train.y()))
    return not np.any(sizes[list(rows)] > ORDINARY * np.nanmean(np.delete(sizes, rows)))


def leakage(moves: Moves) -> Diagnosis | None:
    problem, features = moves.problem, moves.spec.features or ()
    if len(problem.train) < problem.parameter_count + 5:
        return None
    if problem.best_loss > SUSPICIOUSLY_GOOD * null_cost(problem):
        return None
    shares = {name: left_over(problem, problem.table.column(name)) for name in features}
    exact = [name for name in features if not problem.target.classes and shares[name] < EXACT]
    leaks = exact or [name for name in features if shares[name] <= LEFT_OVER]
    others = _without(moves, leaks) if leaks else None
    if others and ((exact and len(leaks) < len(features)) or _falls_far_short(moves, others)):
        why = trn(
            "{names} alone predicts the target almost exactly. If this feature is calculated from the "
            "target, or is known only after the target is known, the model is useless for new rows.",
            "Each of {names} alone predicts the target almost exactly. If these features are calculated "
            "from the target, or are known only after the target is known, the model is useless for new "
            "rows.",
            len(leaks),
            names=tuple(map(quote, leaks)),
        )
    elif len(leaks := formula_columns(problem.train, problem)) > 1:
        others = _without(moves, leaks)
        why = tr(
            "“{name}” can be calculated from {names}, so the model has only found that formula. Leave "
            "out any of these features that you would not know for a new row.",
            name=problem.target.name,
            names=tuple(map(quote, leaks)),
        )
    else:
        return None
    headline = trn(
        "A feature may already contain the answer (a leak).",
        "Features may already contain the answer (a leak).",
        len(leaks),
    )
    label = tr("Leave out {names}", names=listed([quote(name) for name in leaks], 2))
    fix = Fix(label, others) if others else None
    return Diagnosis("leakage", headline, why, fix, show_me("column", leaks[0]))


def _without(moves: Moves, names: Sequence[str]) -> Spec | None:
    """Leaves these features out, for good. With none left, the table's other columns take over."""
    spec, table = moves.spec, moves.problem.table
    features = [name for name in spec.features or () if name not in names]
    if not (features := features or [column.name for column in moves.unused if column.is_feature]):
        return None
    return replace(
        spec,
        features=tuple(features),
        drop=(*spec.drop, *names),
        log_features=tuple(name for name in spec.log_features if name not in names),
        curves=tuple(name for name in spec.curves if name not in names),
        terms=tuple(term for term in spec.terms if not set(term_columns(table, term)) & set(names)),
    )


def _falls_far_short(moves: Moves, spec: Spec) -> bool:
    problem = moves.problem
    spec = replace(spec, l2=1.0, l1=0.0, scaling="standard") if problem.target.classes else spec
    if not (others := attempt(moves.trial, spec, keeps_rows=False)):
        return False
    if not problem.target.classes:
        return others.gain_over_guessing.mean < 0.7
    mistakes = np.count_nonzero(others.errors > math.log(2))
    return bool(mistakes >= max(3, 3 * LEFT_OVER * np.count_nonzero(others.unseen.is_scored)))


def separation(problem: Problem) -> Diagnosis | None:
    """Names the label, or the few features, that leave the model with no best fit."""
    if not problem.optimum.separated:
        return None
    one_sided = one_sided_labels(problem.train, len(problem.target.classes))
    label = max(one_sided, key=lambda one: one.rows, default=None)
    if not problem.target.classes:
        return _always_zero(problem, label) if label and label.rows else None
    if label and label.rows and len(problem.target.classes) == 2:
        names = [label.name]
        why = tr(
            "Every row with the label “{label}” in “{name}” has the class “{outcome}”.",
            label=shown_level(label.label),
            name=label.name,
            outcome=problem.target.shown_classes[int(problem.train.y()[label.among][0])],
        )
    elif names := _separating_features(problem):
        why = tr(
            "For some values of {names}, one class never appears.",
            names=[*map(quote, names)],
        )
    else:
        return None
    effect = tr("So larger weights always give a lower cost, and there is no best fit.")
    look = show_me("column", names[0])
    return Diagnosis("separated", tr("The classes are separated."), join_sentences([why, effect]), look=look)


def _always_zero(problem: Problem, label: OneSided) -> Diagnosis:
    why = tr(
        "“{target}” is 0 in every row with the label “{label}” in “{name}”. The predictions for those rows "
        "can always get closer to 0, but you can still use them.",
        target=problem.target.name,
        label=shown_level(label.label),
        name=label.name,
    )
    return Diagnosis("separated", tr("There is no best fit."), why, look=show_me("column", label.name))


def _separating_features(problem: Problem) -> list[str]:
    """Returns as few of the three most important features as separate the classes, or none."""
    if problem.target.outputs > 10:
        return []
    importance, names = importances(problem), list[str]()
    for name in sorted(importance, key=lambda name: -importance[name])[:3]:
        names.append(name)
        spec = replace(problem.spec, features=tuple(names), log_features=(), curves=(), terms=())
        with suppress(UserError):
            if prepare(problem.table, spec, rows=Split(problem.train.index)).optimum.separated:
                return names
    return []


def unlike_test_rows(trial: Trial) -> Diagnosis | None:
    """The test rows choose nothing, but the coach does not call a model sound that fails on them."""
    problem, test = trial.problem, trial.problem.test
    if test is None or len(test) < MIN_TEST_ROWS:
        return None
    errors = problem.loss.pooled_error(errors_on(problem, test))
    usual = float(np.nanmean(trial.errors))
    if not errors.mean() - 2 * errors.std() / math.sqrt(len(errors)) > 1.5 * usual:
        return None
    why = tr(
        "The errors on the test rows are {times} times as large as the errors in cross-validation. So "
        "the test rows differ from the training rows. Train on rows like those that you want to predict.",
        times=number(errors.mean() / usual, 2),
    )
    return Diagnosis(
        "unlike_test_rows", tr("The test rows are not like the training rows."), why, look=scores_look()
    )
