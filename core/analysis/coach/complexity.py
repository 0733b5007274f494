"""A model may have learned its rows' noise, or its penalty may hold it back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.analysis.coach.verdicts import Diagnosis, offering, show_me
from core.analysis.coach.weakness import explained, tells_classes_apart
from core.analysis.held_out import errors_on
from core.analysis.influence import ALONE, effective_parameters, influence_on
from core.analysis.judge import WORTH_SAYING, attempt
from core.analysis.moves import Better, Move, Moves
from core.formatting import number
from core.training.problem import Problem
from core.words import tr

# Overfitting is looked into when the loss on unseen rows is this many times that on the training rows…
SUSPECT_GAP = {"linear": 1.5, "logistic": 1.25}
# …and that costs this much of R², in a model of at least this many terms.
SUSPECT_LOSS_OF_R2, MIN_TERMS = 0.03, 4
# With no fix to offer, it must cost this much of R², and leave nothing or be this wide.
PLAIN_LOSS_OF_R2, PLAIN_GAP = 0.2, 4
# With fewer rows than this for each parameter, a model is never called sound.
MIN_ROWS_EACH = 2
# That gap, or a penalty, is reason enough to expect a gain, so those fixes need only the one-sided 5% level.
ONE_SIDED = 1.64
# A model memorises if more than this share of the rows have a leverage of 1.
MEMORISED = 0.3


def memorises(problem: Problem) -> bool:
    """Says whether many rows have a parameter to themselves, so that the other rows cannot predict them."""
    # The leverages add up to no more than the number of parameters.
    if problem.target.outputs > 1 or problem.parameter_count <= MEMORISED * len(problem.train):
        return False
    return bool(np.mean(influence_on(problem, problem.train).leverage >= 1 - ALONE) > MEMORISED)


def is_crowded(problem: Problem) -> bool:
    """Says whether the model has too few rows for each parameter."""
    most = len(problem.train) / MIN_ROWS_EACH
    is_large = len(problem.recipe.terms) >= MIN_TERMS and problem.parameter_count > most
    return is_large and effective_parameters(problem) > most


def overfitting(moves: Moves) -> Diagnosis | None:
    trial, problem = moves.trial, moves.problem
    if memorises(problem):
        why = tr(
            "The model has about as many parameters as there are rows, so it could fit any data, even "
            "random numbers."
        )
        found = _simpler(moves, trial.guessing)
        said = _overfits(moves, found, why)
        return replace(said, why=why) if found else said  # it has no error of its own to compare with
    if len(problem.recipe.terms) < MIN_TERMS or not (scored := trial.unseen.is_scored).any():
        return None
    training, unseen = errors_on(problem, problem.train)[scored].mean(), trial.unseen.errors[scored].mean()
    cost = (1 - explained(trial)) * (1 - training / unseen)
    is_suspect = unseen > SUSPECT_GAP[problem.spec.mode or ""] * training and cost > SUSPECT_LOSS_OF_R2
    if not (is_suspect or is_crowded(problem)):
        return None
    found = _simpler(moves, trial.errors)
    is_wide = unseen > PLAIN_GAP * training or explained(trial) < WORTH_SAYING
    if not (found or (is_wide and cost > PLAIN_LOSS_OF_R2) or is_crowded(problem)):
        return None
    why = tr(
        "The model has learned patterns that are only chance. Its error is {times} times as large on "
        "unseen rows as on its training rows.",
        times=number(float(problem.loss.pooled_error(unseen / training)), 2),
    )
    return _overfits(moves, found, why)


def _overfits(moves: Moves, found: Better | None, why: str) -> Diagnosis:
    is_degree = moves.spec.degree > (found.spec.degree if found else 1)
    look = show_me("degree" if is_degree else "penalty" if found else "rows")
    act = tr("Use more rows or fewer terms.")
    return offering(found, "overfitting", tr("The model overfits."), why, look, act)


def _simpler(moves: Moves, errors: np.ndarray) -> Better | None:
    """Returns a lower degree or, if clearly better, a penalty. Neither may leave the model guessing."""
    spec, best = moves.spec, None
    degrees = (
        Move(tr("Lower the degree to {degree}", degree=degree), replace(spec, degree=degree))
        for degree in range(1, min(spec.degree, 5))
    )
    for label, other in (*degrees, *moves.ridge()):
        trial = attempt(moves.trial, other)
        if trial is None or memorises(trial.problem) or trial.gain_over_guessing.mean < WORTH_SAYING:
            continue
        gain = trial.gain_over(errors)
        # A wild curve is far out in only a few rows, but chance does not halve an error.
        is_real = gain.is_real(min_z=0 if gain.pooled > 0.5 else ONE_SIDED)
        if is_real and (not best or trial.gain_over(best.gain.trial.errors).share > WORTH_SAYING):
            best = Better(label, gain)
    return best


def heavy_penalty(moves: Moves) -> Diagnosis | None:
    if not moves.spec.is_penalised or tells_classes_apart(moves.trial):
        return None
    if not (found := moves.best(_lighter_penalties(moves), min_z=ONE_SIDED)):
        return None
    why = tr("The penalty keeps the weights so close to 0 that the model cannot fit the data.")
    return offering(found, "heavy_penalty", tr("The penalty is too strong."), why, show_me("penalty"))


def _lighter_penalties(moves: Moves) -> Iterator[Move]:
    spec, problem = moves.spec, moves.problem
    if not spec.l1:
        is_rescaled = spec.scaling != "standard"
        yield from (move for move in moves.ridge() if move.spec.l2 < spec.l2 / 5 or is_rescaled)
        return
    # Much heavier than this, and every lasso penalty does the same: it leaves nothing.
    spreads = problem.factor.deviations[:-1] / problem.scaler.scale
    l1 = min(spec.l1, len(problem.train) * float(spreads.min() * problem.factor.deviations[-1]))
    for times in (10, 100, 10_000):
        lighter = replace(spec, l2=float(f"{spec.l2 / times:.1g}"), l1=float(f"{l1 / times:.1g}"))
        label = tr("Lower the penalty to {penalty}", penalty=lighter.l1)
        yield Move(tr("Lower both penalties") if spec.l2 else label, lighter)
