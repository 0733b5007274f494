"""Faults of the table itself: rows that pull hard, a feature that gives the answer away, odd test rows."""

import math
from dataclasses import replace

import numpy as np

from core.analysis.checks.refit import best_fit_scores, row_losses
from core.analysis.checks.unusual import Unusual
from core.analysis.coach.trials import Bench, gain
from core.analysis.coach.verdicts import Diagnosis, Fix, Look
from core.engine.design.chosen_terms import term_columns
from core.engine.design.features import picked
from core.engine.settings import Spec
from core.formatting import listed, number, whole
from core.table import Column, Floats
from core.words import quote, tr, trn

MOST_ROWS_NAMED = 5
# A feature gives the answer away when it alone leaves this share of the variance, or of the rows wrong.
LEFT_OVER = 0.01
# In fewer rows, an ordinary feature often splits the classes by luck.
FEWEST_ROWS, FEWEST_OF_A_CLASS = 30, 8
FEWEST_TEST_ROWS = 10


def unusual_rows(bench: Bench, unusual: Unusual) -> Diagnosis:
    rows, count = unusual.rows, len(unusual.rows)
    numbers = listed(
        [whole(row + 1) for row in (sorted(rows) if count <= MOST_ROWS_NAMED else rows)],
        MOST_ROWS_NAMED,
    )
    if unusual.column:
        why = trn(
            "In row {rows}, “{name}” is far from all its other values. Check it for a mistake.",
            "In rows {rows}, “{name}” is far from all its other values. Check them for a mistake.",
            count,
            rows=numbers,
            name=unusual.column,
        )
    else:
        why = trn(
            "Row {rows} is far from the pattern of the others, and moves the whole fit. Check it for a "
            "mistake.",
            "Rows {rows} are far from the pattern of the others, and move the whole fit. Check them for a "
            "mistake.",
            count,
            rows=numbers,
        )
    fix: Fix | None = Fix(
        trn("Try without this row", "Try without these rows", count), bench.spec, exclude=rows
    )
    if not bench.is_sample and not bench.problem.optimum.separated:
        rest = bench.attempt(bench.spec, without=np.flatnonzero(bench.is_unusual).tolist())
        change = gain(bench.current.errors, rest.errors) if rest else 0.0
        if rest and change > 0.01:
            why = f"{why} {bench.gain_sentence(rest)}"
        elif change < -0.05:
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
    features, mean_loss = spec.features or (), np.nanmean(bench.current.training_losses)
    is_near_perfect = mean_loss < (
        2 * LEFT_OVER * problem.factor.deviations[-1] ** 2 if problem.is_linear else 0.15
    )
    is_near_perfect |= problem.optimum.separated
    if len(features) < 2 or not is_near_perfect or len(problem.train) < problem.objective.size + 5:
        return None
    leaks = [name for name in features if gives_the_answer(bench, bench.table.column(name))]
    if 0 < len(leaks) < len(features) and _others_fall_far_short(bench, without(bench, leaks)):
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
        fix = Fix(
            tr("Leave out {names}", names=listed([quote(name) for name in leaks], 2)), without(bench, leaks)
        )
        return Diagnosis("leakage", headline, why, fix, Look(tr("Show me"), "column", column=leaks[0]))
    if problem.perfect and not leaks:
        why = tr(
            "“{name}” can be worked out exactly from the features, so the model has only found its formula. "
            "If "
            "some of them would not be known for a new row, leave them out.",
            name=problem.target.name,
        )
        look = Look(tr("Show the coefficients"), "coefficients")
        return Diagnosis("leakage", tr("The features give the answer away."), why, look=look)
    return None


def without(bench: Bench, names: list[str]) -> Spec:
    spec = bench.spec
    return replace(
        spec,
        features=tuple(name for name in spec.features or () if name not in names),
        log_features=tuple(name for name in spec.log_features if name not in names),
        terms=tuple(term for term in spec.terms if not set(term_columns(bench.table, term)) & set(names)),
    )


def _others_fall_far_short(bench: Bench, spec: Spec) -> bool:
    others = bench.attempt(spec if bench.problem.is_linear else replace(spec, l2=spec.l2 or 1.0))
    return others is not None and gain(bench.guessing, others.errors) < 0.7


def gives_the_answer(bench: Bench, column: Column) -> bool:
    problem = bench.current.problem
    values, y = picked(column.values, problem.train.index), problem.train.y()
    if column.kind == "category":
        values = np.nan_to_num(values, nan=len(column.levels))
    known = ~(np.isnan(values) | bench.is_unusual[bench.current.places])  # a stray total follows anything
    groups = np.count_nonzero(np.bincount(values.astype(np.intp))) if column.kind == "category" else 0
    if known.mean() < 0.8 or groups > len(y) / 5:
        return False
    values, y = values[known], y[known]
    if problem.is_linear:
        forms = [y, np.exp(y)] if problem.target.log else [y]
        return any(_unexplained(values, form, bool(groups)) < LEFT_OVER for form in forms)
    smallest = int(problem.class_counts.min())
    if len(y) < FEWEST_ROWS or smallest < FEWEST_OF_A_CLASS:
        return False
    # In the order of the feature, a row of the wrong class makes two changes of class. Ties are scrambled.
    in_order = y[np.lexsort((np.sin(np.arange(len(y)) ** 2.0), values))]
    changes = np.count_nonzero(np.diff(in_order)) - (max(groups, len(problem.target.classes)) - 1)
    if groups:
        cells = np.zeros((len(column.levels) + 1, len(problem.target.classes)))
        np.add.at(cells, (values.astype(np.intp), y.astype(np.intp)), 1)
        changes = 2 * int(len(y) - cells.max(axis=1).sum())
    return bool(changes / 2 <= min(LEFT_OVER * len(y), 5 * LEFT_OVER * smallest))


def _unexplained(values: Floats, y: Floats, is_label: bool) -> float:
    y = y - y.mean()
    if is_label:
        codes = values.astype(np.intp)
        return float(1 - np.nansum(np.bincount(codes, y) ** 2 / np.bincount(codes)) / (y @ y))
    x = values - values.mean()
    return float(1 - (x @ y) ** 2 / (x @ x) / (y @ y))


def unlike_test_rows(bench: Bench) -> Diagnosis | None:
    """The test rows choose nothing, but the coach does not call a model sound that fails on them."""
    problem = bench.problem
    if problem.test is None or len(problem.test) < FEWEST_TEST_ROWS:
        return None
    test = problem.test.sample(len(bench.rows) + 1_000)
    own_units = problem.model(problem.optimum.theta).in_target_units
    errors = row_losses(problem, own_units(best_fit_scores(problem, test)), own_units(test.y()))
    errors, usual = np.sqrt(errors) if problem.is_linear else errors, float(np.nanmean(bench.current.errors))
    if not errors.mean() - 2 * errors.std() / math.sqrt(len(errors)) > 1.5 * usual:
        return None
    why = tr(
        "The model's errors on them are {times} times as large as on unseen training rows. Something differs "
        "between the two groups, so train on rows like those that you want to predict.",
        times=number(errors.mean() / usual, 2),
    )
    look = Look(tr("Show the scores"), "scores")
    return Diagnosis("unlike_test_rows", tr("The test rows are different."), why, look=look)
