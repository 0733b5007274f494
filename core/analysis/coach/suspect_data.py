"""Faults of the table itself: rows that pull hard, a feature that gives the answer away, odd test rows."""

import math
from dataclasses import replace

import numpy as np

from core.analysis.coach.trials import WORTH_SAYING, Bench, gain, known_mean
from core.analysis.coach.verdicts import Diagnosis, Fix, Look
from core.analysis.held_out import row_errors
from core.analysis.unusual import Unusual
from core.formatting import listed, number, whole
from core.model.defaults import default_features
from core.model.design import one_sided_labels
from core.model.features import picked, shown_level
from core.model.model import row_scores
from core.model.settings import Spec
from core.model.terms import term_columns
from core.table import Column, Floats
from core.words import quote, tr, trn

MAX_ROWS_NAMED = 5
# A feature gives the answer away when it alone leaves this share of the variance, or of the rows wrong.
LEFT_OVER = 0.01
# With less than this left, it is a formula, however well the other features do.
EXACT = 1e-5
# In fewer rows, an ordinary feature often splits the classes by luck.
MIN_ROWS, MIN_OF_A_CLASS = 30, 8
MIN_TEST_ROWS = 10


def unusual_rows(bench: Bench, unusual: Unusual) -> Diagnosis:
    rows, count = unusual.rows, len(unusual.rows)
    named = sorted(rows) if count <= MAX_ROWS_NAMED else rows
    numbers = listed([whole(row + 1) for row in named], MAX_ROWS_NAMED)
    if unusual.column:
        why = trn(
            "In row {rows}, “{name}” is far from all its other values. Check whether it is a mistake or a "
            "true case.",
            "In rows {rows}, “{name}” is far from all its other values. Check whether they are mistakes or "
            "true cases.",
            count,
            rows=numbers,
            name=unusual.column,
        )
    else:
        why = trn(
            "Row {rows} is far from the pattern of the others. Check whether it is a mistake or a true case.",
            "Rows {rows} are far from the pattern of the others. Check whether they are mistakes or true "
            "cases.",
            count,
            rows=numbers,
        )
    fix: Fix | None = Fix(
        trn("Try without this row", "Try without these rows", count), bench.spec, exclude=rows
    )
    if rest := None if bench.is_sample else bench.without_unusual:
        change = gain(bench.current.errors, rest.errors)
        if change > 0.01:
            why = f"{why} {bench.gain_sentence(rest)}"
        elif change < -WORTH_SAYING:
            fix = None
    look = Look(
        trn("Show the row", "Show the rows", count),
        "column" if unusual.column else "errors",
        rows,
        unusual.column,
    )
    if unusual.column == bench.problem.target.name:
        look = replace(look, view="errors", column=None)
    return Diagnosis(
        "unusual_rows", trn("{count} row pulls hard.", "{count} rows pull hard.", count), why, fix, look
    )


def leakage(bench: Bench) -> Diagnosis | None:
    problem, spec = bench.current.problem, bench.spec
    features = spec.features or ()
    if len(problem.train) < problem.parameter_count + 5:
        return None
    mean_loss = known_mean(bench.current.training_losses)
    if (
        mean_loss > (0.35 if problem.target.classes else 0.3 * problem.factor.deviations[-1] ** 2)
        and not problem.optimum.separated
    ):
        return None
    leaks = [name for name in features if gives_the_answer(bench, bench.table.column(name))]
    exact = [
        name
        for name in leaks
        if not problem.target.classes and _left_over(bench, bench.table.column(name)) < EXACT
    ]
    leaks = exact or leaks
    others = _without(bench, leaks) if leaks else None
    is_formula = bool(exact) and len(leaks) < len(features)
    if others and (is_formula or _falls_far_short(bench, others)):
        why = trn(
            "{names} alone gives the answer almost exactly. If it is worked out from the answer, or known "
            "only "
            "afterwards, the model is of no use on new rows.",
            "Each of {names} alone gives the answer almost exactly. If they are worked out from the answer, "
            "or "
            "known only afterwards, the model is of no use on new rows.",
            len(leaks),
            names=tuple(map(quote, leaks)),
        )
        headline = trn(
            "A feature may give the answer away.", "Features may give the answer away.", len(leaks)
        )
        fix = Fix(tr("Leave out {names}", names=listed([quote(name) for name in leaks], 2)), others)
        return Diagnosis("leakage", headline, why, fix, Look(tr("Show me"), "column", column=leaks[0]))
    if problem.design.perfect and not leaks and len(features) > 1:
        why = tr(
            "“{name}” can be worked out exactly from the features, so the model has only found its formula. "
            "If "
            "some of them would not be known for a new row, leave them out.",
            name=problem.target.name,
        )
        look = Look(tr("Show the coefficients"), "coefficients")
        return Diagnosis("leakage", tr("The features give the answer away."), why, look=look)
    return None


def _without(bench: Bench, names: list[str]) -> Spec | None:
    """With no feature left, the table's other columns take over."""
    spec, table = bench.spec, bench.problem.table
    features = tuple(name for name in spec.features or () if name not in names)
    if not features:
        unused = (name for name in default_features(table, spec.target or "") if name not in names)
        features = tuple(name for name in unused if not gives_the_answer(bench, bench.table.column(name)))
    logs = tuple(name for name in spec.log_features if name not in names)
    terms = tuple(term for term in spec.terms if not set(term_columns(table, term)) & set(names))
    return replace(spec, features=features, log_features=logs, terms=terms) if features else None


def _falls_far_short(bench: Bench, spec: Spec) -> bool:
    if not bench.problem.target.classes:
        others = bench.attempt(spec)
        return others is not None and gain(bench.guessing, others.errors) < 0.7
    others = bench.attempt(replace(spec, l2=1.0, l1=0.0, scaling="standard"))
    mistakes = int(np.count_nonzero(others.errors > math.log(2))) if others else 0
    return bool(mistakes >= max(3, 3 * LEFT_OVER * len(bench.rows)))


def gives_the_answer(bench: Bench, column: Column) -> bool:
    return _left_over(bench, column) <= LEFT_OVER


def _left_over(bench: Bench, column: Column) -> float:
    """The share of the target's variance, or of its classes, that this column alone gets wrong."""
    problem = bench.current.problem
    values, y = picked(column.values, problem.train.index), problem.train.y()
    is_label = column.kind == "category"
    if is_label:
        values = np.nan_to_num(values, nan=len(column.levels))
    known = ~(np.isnan(values) | bench.is_unusual[bench.current.places])  # a stray total follows anything
    if known.mean() < 0.8 or (
        is_label and np.count_nonzero(np.bincount(values.astype(np.intp))) > len(y) / 5
    ):
        return 1.0
    values, y = values[known], y[known]
    if not problem.target.classes:
        return _unexplained(values, problem.target.decode(y), is_label)
    smallest, classes = int(problem.class_counts.min()), len(problem.target.classes)
    if len(y) < MIN_ROWS or smallest < MIN_OF_A_CLASS:
        return 1.0
    if is_label:
        cells = np.bincount(
            (values * classes + y).astype(np.intp), minlength=(len(column.levels) + 1) * classes
        )
        wrong = len(y) - cells.reshape(-1, classes).max(axis=1).sum()
    else:  # in the column's order, with ties scrambled, each class should be one stretch
        in_order = y[np.lexsort((np.sin(np.arange(len(y)) ** 2.0), values))].astype(np.intp)
        middles = np.bincount(in_order, np.arange(len(y))) / np.bincount(in_order)
        wrong = np.count_nonzero(in_order != in_order[np.argsort(middles[in_order])]) / 2
    return float(wrong / min(len(y), 5 * smallest))


def _unexplained(values: Floats, y: Floats, is_label: bool) -> float:
    if is_label:
        codes, y = values.astype(np.intp), y - y.mean()
        return float(1 - np.nansum(np.bincount(codes, y) ** 2 / np.bincount(codes)) / (y @ y))
    # Many honest laws are close in logs, so there only a formula counts.
    shares = np.nan_to_num(1 - np.corrcoef([values, np.log(values), y, np.log(y)])[:2, 2:] ** 2, nan=1)
    return float(shares.min() if shares.min() < EXACT else shares[0, 0])


def one_sided_label(bench: Bench) -> Diagnosis | None:
    """The usual cause of classes that are separated in only some of the rows."""
    problem = bench.problem
    if not problem.optimum.separated or len(problem.target.classes) != 2:
        return None
    found = max(one_sided_labels(problem.train, 2), key=lambda one: one.rows, default=None)
    if found is None or not found.rows:
        return None
    why = tr(
        "Every row with the label “{label}” in “{name}” has the class “{outcome}”. So the model grows ever "
        "more "
        "sure of those rows, and there is no best fit.",
        label=shown_level(found.label),
        name=found.name,
        outcome=problem.target.shown_classes[int(problem.train.y()[found.among][0])],
    )
    return Diagnosis(
        "separated", tr("Separated."), why, look=Look(tr("Show me"), "column", column=found.name)
    )


def unlike_test_rows(bench: Bench) -> Diagnosis | None:
    """The test rows choose nothing, but the coach does not call a model sound that fails on them."""
    problem = bench.problem
    if problem.test is None or len(problem.test) < MIN_TEST_ROWS:
        return None
    test = problem.test.sample(len(bench.rows) + 1_000)
    errors = problem.loss.pooled_error(row_errors(problem, row_scores(problem.best_model, test), test.y()))
    usual = float(known_mean(bench.current.errors))
    if not errors.mean() - 2 * errors.std() / math.sqrt(len(errors)) > 1.5 * usual:
        return None
    why = tr(
        "The model's errors on them are {times} times as large as on unseen training rows. Something differs "
        "between the two groups, so train on rows like those that you want to predict.",
        times=number(errors.mean() / usual, 2),
    )
    look = Look(tr("Show the scores"), "scores")
    return Diagnosis("unlike_test_rows", tr("The test rows are different."), why, look=look)
