"""The review is the coach's verdict on a model. It takes trial fits, so the window asks its worker for it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.analysis.coach import complexity, misleading, shape, suspect_data, weakness
from core.analysis.coach.verdicts import Diagnosis, Review
from core.analysis.held_out import HeldOut, held_out
from core.analysis.judge import Trial, amount
from core.analysis.moves import Moves
from core.analysis.unusual import unusual_rows
from core.formatting import percent
from core.model.redundancy import target_is_constant
from core.training.problem import Problem
from core.words import tr

# With fewer rows, nothing can be told from chance.
MIN_ROWS = 8


@np.errstate(all="ignore")
def review_model(problem: Problem, unseen: HeldOut | None = None) -> Review:
    """Reviews the best fit. `unseen` stands in for its usual cross-validation."""
    unseen = unseen or held_out(problem)
    review = Review(unseen=unseen if unseen.is_scored.any() else None)
    if not problem.target.classes and target_is_constant(problem.factor):
        return review
    moves = Moves(Trial.of(unseen))
    if findings := tuple(finding for finding in _findings(moves) if finding):
        rows = unusual_rows(problem).rows if findings[0].kind == "unusual_rows" else ()
        return replace(review, findings=findings, unusual_rows=rows)
    if len(problem.train) < MIN_ROWS:
        summary = tr("There are too few rows to test the model on rows that it has not seen.")
        return replace(review, summary=summary)
    if not _can_be_judged(moves.trial):
        return review
    remarks = tuple(filter(None, [misleading.collinear(problem)]))
    return replace(review, summary=_summary(moves.trial), is_sound=True, remarks=remarks)


def _can_be_judged(trial: Trial) -> bool:
    problem = trial.problem
    has_enough_rows = len(problem.train) >= MIN_ROWS and bool(trial.unseen.is_scored.any())
    return has_enough_rows and not problem.optimum.separated


def _findings(moves: Moves) -> Iterator[Diagnosis | None]:
    """Yields the gravest first. One that another would cause is left out, since its advice would be wrong."""
    problem = moves.problem
    leakage = suspect_data.leakage(moves)
    unusual = None if problem.optimum.separated else suspect_data.unusual_rows(moves)
    is_exact = problem.design.perfect and not complexity.memorises(problem)
    if leakage or is_exact or not _can_be_judged(moves.trial):
        yield unusual
        yield leakage or suspect_data.separation(problem)
        if problem.design.perfect and len(problem.design.all_terms) >= len(problem.train):
            yield complexity.overfitting(moves)
        return
    yield shape.lost_rows(moves)
    if unusual or complexity.memorises(problem):
        # Wild rows are enough to make a small model look overfitted.
        yield complexity.overfitting(moves) if complexity.is_crowded(problem) else None
        yield unusual
        if unusual and unusual.kind == "bending":
            yield shape.impossible_predictions(moves)
        return
    overfitting = complexity.overfitting(moves)
    too_simple = complexity.heavy_penalty(moves) or (None if overfitting else shape.bending(moves))
    if dependent := misleading.dependent_rows(moves, too_simple.fix if too_simple else None):
        yield dependent  # no other claim can be checked until the rows are held out rightly
        return
    if reversal := misleading.reversed_slope(moves):
        yield reversal  # a bend is then more likely to be the groups
        return
    yield too_simple or overfitting
    guessing = None if too_simple or (overfitting and overfitting.fix) else weakness.guessing(moves)
    yield guessing
    yield None if guessing else shape.impossible_predictions(moves)
    yield misleading.majority(moves.trial)
    yield None if guessing or overfitting else weakness.weak(moves, has_cause=bool(too_simple))
    yield suspect_data.unlike_test_rows(moves.trial)
    yield None if guessing or overfitting else shape.fanning(moves)


def _summary(trial: Trial) -> str:
    problem, unseen = trial.problem, trial.unseen
    if problem.design.perfect:
        return ""
    if problem.target.classes:
        return tr(
            "The model is right for {accuracy} of unseen rows. Always guessing the most common class is "
            "right for {guessing} of them.",
            accuracy=percent(unseen.figures()["accuracy"]),
            guessing=percent(unseen.baseline),
        )
    gain = trial.gain_over_guessing
    if gain.pooled > 0:
        return tr(
            "On unseen rows, the model's typical error is {error}. A guess that uses no features has a "
            "typical error of {guessing}.",
            error=amount(problem, unseen.error),
            guessing=amount(problem, float(np.sqrt(np.mean(gain.before**2)))),
        )
    # A few wild rows can rule the RMSE of a model that is good for all the others.
    return tr(
        "On unseen rows, the model is wrong by {error} on average. A guess that uses no features is "
        "wrong by {guessing} on average.",
        error=amount(problem, float(gain.after.mean())),
        guessing=amount(problem, float(gain.before.mean())),
    )
