"""The verdict on a model. It takes trial fits, so the window asks its worker for it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.analysis.coach import complexity, misleading, shape, suspect_data, weakness
from core.analysis.coach.trials import Bench, Trial, gain, guessing_errors, known_mean
from core.analysis.coach.verdicts import Diagnosis, Review
from core.analysis.held_out import HeldOut, Tally, held_out
from core.analysis.unusual import Unusual, unusual_rows
from core.errors import UserError
from core.formatting import percent
from core.model.redundancy import target_is_constant
from core.training.problem import Problem
from core.words import tr

# With fewer rows, nothing can be told from chance.
MIN_ROWS = 8
# A row is ordinary when its unseen error is within this many times the other rows' typical one.
ORDINARY = 4
# In a model of fewer terms, unusual rows are enough to make it look overfitted.
MANY_TERMS = 8


def review_model(problem: Problem) -> Review:
    with np.errstate(all="ignore"):
        unseen = held_out(problem)
        review = Review(unseen=unseen if unseen.is_scored.any() else None)
        if not problem.target.classes and target_is_constant(problem.factor):
            return review
        unusual = Unusual() if problem.optimum.separated else unusual_rows(problem)
        try:
            bench = Bench(unseen, unusual.rows)
        except UserError:  # what varies in the table does not in its sample
            return review
        if findings := tuple(finding for finding in _findings(bench, unusual) if finding):
            rows = unusual.rows if findings[0].kind == "unusual_rows" else ()
            return replace(review, findings=findings, unusual_rows=rows)
        if len(problem.train) < MIN_ROWS:
            return replace(review, summary=tr("There are too few rows to check it on unseen ones."))
        return (
            replace(review, summary=_summary(bench, unseen), is_sound=True)
            if _can_be_judged(bench)
            else review
        )


def _can_be_judged(bench: Bench) -> bool:
    current = bench.current
    has_unseen_rows = current.unseen.is_scored.any()
    return bool(len(bench.rows) >= MIN_ROWS and has_unseen_rows and not current.problem.optimum.separated)


def _findings(bench: Bench, unusual: Unusual) -> Iterator[Diagnosis | None]:
    """The gravest first. One that another would cause is left out, since its advice would be wrong."""
    leakage = suspect_data.leakage(bench)
    is_exact = bench.problem.design.perfect and not complexity.memorises(bench.current)
    if leakage or is_exact or not _can_be_judged(bench):
        yield suspect_data.unusual_rows(bench, unusual) if unusual.rows else None
        yield leakage or suspect_data.one_sided_label(bench)
        if bench.problem.design.perfect and len(bench.problem.design.all_terms) >= len(bench.rows):
            yield complexity.overfitting(bench)
        return
    is_hurried = bool(unusual.rows) and bench.is_frugal
    overfitting = None if is_hurried else complexity.overfitting(bench)
    bending = None if is_hurried or complexity.is_crowded(bench) else shape.bending(bench)
    if unusual.rows and not (bending and _makes_ordinary(bench, bending[1], unusual)):
        yield suspect_data.unusual_rows(bench, unusual)
        yield None if is_hurried else complexity.heavy_penalty(bench)
        yield overfitting if len(bench.problem.recipe.terms) >= MANY_TERMS else None
        yield shape.impossible_predictions(bench)
        return
    if complexity.memorises(bench.current):
        yield overfitting
        return
    too_simple = complexity.heavy_penalty(bench) or (bending and bending[0])
    guessing = None if too_simple or (overfitting and overfitting.fix) else weakness.guessing(bench)
    impossible = None if guessing else shape.impossible_predictions(bench)
    yield too_simple or overfitting
    yield guessing
    yield impossible
    yield misleading.majority(bench)
    yield None if too_simple or guessing or overfitting else weakness.weak(bench)
    yield suspect_data.unlike_test_rows(bench)
    if not (guessing or overfitting):
        yield shape.fanning(bench)
        yield misleading.collinear(bench)


def _makes_ordinary(bench: Bench, curve: Trial, unusual: Unusual) -> bool:
    """Whether the rows looked unusual only because the model has the wrong shape."""
    rest = bench.without_unusual
    if rest is None or gain(rest.errors, curve.errors) < (0.1 if unusual.column else -0.1):
        return False
    losses, is_unusual = curve.unseen_losses, bench.is_unusual
    return bool((losses[is_unusual] < ORDINARY**2 * known_mean(losses[~is_unusual])).all())


def _summary(bench: Bench, unseen: HeldOut) -> str:
    problem, scored = unseen.problem, unseen.is_scored
    if problem.design.perfect:
        return ""
    if problem.target.classes:
        return tr(
            "On rows that it has not seen, it gets {accuracy} right, against {guessing} for guessing.",
            accuracy=percent(unseen.figures()["accuracy"]),
            guessing=percent(float(np.mean(problem.train.y()[scored] == problem.class_counts.argmax()))),
        )
    errors = guessing_errors(problem)[scored]
    if unseen.error < (guessing := float(Tally(problem).add(errors).error)):
        return tr(
            "On rows that it has not seen, its typical error is {error}, against {guessing} for guessing.",
            error=bench.amount(unseen.error),
            guessing=bench.amount(guessing),
        )
    # A few wild rows can rule the RMSE of a model that is good for all the others.
    share = percent(min(0.99, round(gain(np.sqrt(errors), np.sqrt(unseen.errors[scored])), 2)))
    return tr("On unseen rows its errors are {share} smaller than those of guessing.", share=share)
