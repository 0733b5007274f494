"""The verdict on a model. It takes trial fits, so the window asks its worker for it."""

from collections.abc import Iterator

import numpy as np

from core.analysis.checks.unusual import Unusual, unusual_rows
from core.analysis.coach import complexity, misleading, shape, suspect_data, weakness
from core.analysis.coach.trials import Bench, Trial, gain, known_mean
from core.analysis.coach.verdicts import Diagnosis, Review
from core.engine.design.rank import target_is_constant
from core.engine.model import decide
from core.engine.problem import Problem
from core.errors import UserError
from core.formatting import percent
from core.words import tr

# With fewer rows, nothing can be told from chance.
FEWEST_ROWS = 8
# A row is ordinary when its unseen error is within this many times the other rows' typical one.
ORDINARY = 4
# In a model of fewer terms, unusual rows are enough to make it look overfitted.
MANY_TERMS = 8


def review_model(problem: Problem) -> Review:
    if problem.is_linear and target_is_constant(problem.factor):
        return Review()
    with np.errstate(all="ignore"):
        unusual = Unusual() if problem.optimum.separated else unusual_rows(problem)
        try:
            bench = Bench(problem, unusual.rows)
        except UserError:  # what varies in the table does not in its sample
            return Review()
        findings = tuple(finding for finding in _findings(bench, unusual) if finding)
        rows = unusual.rows if findings and findings[0].kind == "unusual_rows" else ()
        if findings or not _can_be_judged(bench):
            few = len(problem.train) < FEWEST_ROWS and not findings
            return Review(
                findings, rows, tr("There are too few rows to check it on unseen ones.") if few else ""
            )
        return Review(summary=_summary(bench), is_sound=True)


def _can_be_judged(bench: Bench) -> bool:
    return len(bench.rows) >= FEWEST_ROWS and not bench.current.problem.optimum.separated


def _findings(bench: Bench, unusual: Unusual) -> Iterator[Diagnosis | None]:
    """The gravest first. One that another would cause is left out, since its advice would be wrong."""
    leakage = suspect_data.leakage(bench)
    is_exact = bench.problem.perfect and not complexity.memorises(bench.current)
    if leakage or is_exact or not _can_be_judged(bench):
        yield suspect_data.unusual_rows(bench, unusual) if unusual.rows else None
        yield leakage or suspect_data.one_sided_label(bench)
        if bench.problem.perfect and len(bench.problem.all_terms) >= len(bench.rows):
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


def _summary(bench: Bench) -> str:
    trial = bench.current
    if bench.problem.perfect:
        return ""
    error, guessing = bench.pooled(trial.errors), bench.pooled(bench.guessing)
    if bench.is_sample or (bench.problem.is_linear and not error < guessing):
        share = percent(min(0.99, round(gain(bench.guessing, trial.errors), 2)))
        return tr("On unseen rows its errors are {share} smaller than those of guessing.", share=share)
    if bench.problem.is_linear:
        return tr(
            "With each row left out in turn, its typical error is {error}, against {guessing} for guessing.",
            error=bench.amount(error),
            guessing=bench.amount(guessing),
        )
    problem = trial.problem
    chances = problem.model(problem.optimum.theta).chances_from(trial.influence.unseen_scores)
    return tr(
        "With each row left out in turn, it gets {accuracy} right, against {guessing} for guessing.",
        accuracy=percent(float(np.mean(decide(chances) == problem.train.y()))),
        guessing=percent(problem.class_counts.max() / len(problem.train)),
    )
