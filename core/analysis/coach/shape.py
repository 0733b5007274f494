"""A model of the wrong shape has errors that bend or fan out, or predictions that the target cannot take."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from core.analysis.coach.verdicts import (
    Diagnosis,
    Fix,
    Look,
    improve_look,
    offering,
    show_me,
)
from core.analysis.coach.weakness import explained, tells_classes_apart
from core.analysis.influence import influence_on
from core.analysis.judge import amount, attempt, ranks
from core.analysis.moves import Better, Move, Moves
from core.formatting import number, percent
from core.model.model import row_scores
from core.model.split import NO_LOG
from core.words import later, tr, trn

# Among many rows nearly everything bends a little. A bend is named if it costs this share of the error.
PLAIN_BEND = 0.07
# Several curves are tried, so the best must be this many standard errors better.
BEND_Z = 2.4
# For classes it must also add this to McFadden's R²: any extra term lets a penalised model be a little surer.
CLASS_BEND = 0.04
# A polynomial runs wild beyond the data, so only a low degree is offered, for a single feature.
HIGHEST_DEGREE = 3
# Errors fan out when one outer third of the predictions has errors this many times those of the other.
FAN, FAN_Z, FAN_ROWS = 2.0, 2.3, 24
# Without a fix to offer, impossible predictions are worth a word from this share of the rows, and this many
# of the target's standard deviations below 0.
MANY_IMPOSSIBLE, FAR_BELOW = 0.02, 0.1
# A log must not cost this share of the rows.
MANY_LOST = 0.1


def bending(moves: Moves) -> Diagnosis | None:
    if tells_classes_apart(moves.trial) or not moves.bent:
        return None
    if not (found := moves.best(_curves(moves), PLAIN_BEND, BEND_Z)):
        return None
    name = moves.bent[0].name
    if not moves.problem.target.classes:
        return bends(moves, found, name)
    if explained(found.gain.trial) - explained(moves.trial) < CLASS_BEND:
        return None
    why = tr("The class depends on “{name}” in a way that this model cannot fit.", name=name)
    return offering(found, "bending", tr("The pattern is curved."), why, show_me("column", name))


def bends(moves: Moves, found: Better, name: str | None = None) -> Diagnosis:
    why = tr("The data follow a curve that this model cannot fit.")
    look = improve_look() if len(moves.problem.recipe.features) > 1 else show_me("errors", name)
    return offering(found, "bending", tr("The residuals follow a curve."), why, look)


def _curves(moves: Moves) -> Iterator[Move]:
    spec, features = moves.spec, moves.problem.recipe.features
    yield from moves.logs([moves.bent[0].name])
    yield from moves.log_link()
    if sum(not feature.levels for feature in features) == 1:
        for degree in range(spec.degree + 1, HIGHEST_DEGREE + 1):
            yield Move(tr("Try a curve of degree {degree}", degree=degree), replace(spec, degree=degree))
    yield from moves.curves()


def _multiplying(moves: Moves) -> Better | None:
    """Tries the models whose features multiply the prediction. Poisson's suits counts even without a gain."""
    if found := moves.best(chain(moves.log_target(), moves.log_link())):
        return found
    return moves.best(moves.log_link(), at_least=0, min_z=0)


def fanning(moves: Moves) -> Diagnosis | None:
    problem = moves.problem
    if not problem.is_least_squares or len(problem.train) < FAN_ROWS:
        return None
    rows = problem.train.sample(50_000)
    sizes = np.abs(influence_on(problem, rows).standardized)
    predicted = row_scores(problem.best_model, rows)[0]
    sizes, predicted = sizes[np.isfinite(sizes)], predicted[np.isfinite(sizes)]
    low, _, high = (third.mean() for third in np.array_split(sizes[np.argsort(predicted, kind="stable")], 3))
    if not (times := max(high / low, low / high)) > FAN:
        return None
    if not abs(np.corrcoef(ranks(sizes), ranks(predicted))[0, 1]) * math.sqrt(len(sizes)) > FAN_Z:
        return None
    wording = later("The errors are about {times} times as large for low predictions as for high ones.")
    if high > low:
        wording = later("The errors are about {times} times as large for high predictions as for low ones.")
    found = _multiplying(moves) if high > low else None
    headline, why = tr("The spread of the errors is not constant."), tr(wording, times=number(times, 2))
    act = tr("You can use the predictions, but do not rely on the p-values.")
    if problem.spec.is_penalised:  # it has no p-values
        act = ""
    return offering(found, "fanning", headline, why, show_me("errors"), act)


def impossible_predictions(moves: Moves) -> Diagnosis | None:
    """Finds predictions below 0. A target that is never negative is taken to be a thing that cannot be."""
    problem = moves.problem
    if problem.target.classes or problem.best_model.score_is_log:
        return None
    if problem.table.column(problem.target.name).bounds[0] < 0:
        return None
    predicted, deviation = row_scores(problem.best_model, problem.train)[0], problem.factor.deviations[-1]
    if not len(below := np.flatnonzero(predicted < -0.01 * deviation)):
        return None
    found = _multiplying(moves)
    is_plain = predicted.min() < -FAR_BELOW * deviation and len(below) >= MANY_IMPOSSIBLE * len(predicted)
    if not (found or is_plain):
        return None
    why = tr(
        "“{name}” is never below 0 in the table, but the model's lowest prediction is {lowest}.",
        name=problem.target.name,
        lowest=amount(problem, float(predicted.min())),
    )
    act = tr("Do not trust its lowest predictions.")
    rows = tuple(problem.train.table_rows(below).tolist())
    look = Look(trn("Show the row", "Show the rows", len(below)), "errors", rows)
    return offering(found, "impossible_predictions", tr("Some predictions are impossible."), why, look, act)


def lost_rows(moves: Moves) -> Diagnosis | None:
    """Finds a log that has cost many rows. The fix brings them back, so it quotes no gain."""
    spec, use = moves.spec, moves.problem.design.row_use
    lost = {str(note.values["name"]): note.values["count"] for note in use.why if note.id == NO_LOG.id}
    if (count := sum(lost.values())) < MANY_LOST * (count + use.used):
        return None
    name = max(lost, key=lost.__getitem__)
    why = tr(
        "“{name}” is 0 or less in {share} of the rows. Those values have no logarithm, so the model leaves "
        "those rows out.",
        name=name,
        share=percent(lost[name] / (count + use.used)),
    )
    logs = tuple(other for other in spec.log_features if other != name)
    plain = replace(spec, log_features=logs, log_target=spec.log_target and name != spec.target)
    candidates = [*(moves.log_link() if name == spec.target else ()), Move(tr("Do not use the log"), plain)]
    fixes = (Fix(*move) for move in candidates if attempt(moves.trial, move.spec, keeps_rows=False))
    return Diagnosis(
        "lost_rows",
        tr("Many rows are left out, because their values have no logarithm."),
        why,
        next(fixes, None),
    )
