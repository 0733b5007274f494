"""Improve searches for a better model. It tries each move in turn, and keeps those that the judge passes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.held_out import USUAL_SECONDS, HeldOut, error_on, held_out, seconds_to_fit, usual_folds
from core.analysis.judge import Trial
from core.analysis.moves import MAX_PRODUCTS, MAX_SEARCHED_CELLS, MAX_SEARCHED_TERMS, Moves
from core.errors import UserError
from core.model.features import MAX_PIECES
from core.progress import checkpoint
from core.training.problem import Problem
from core.words import tr, trn

# A move must take this share off the error.
WORTH_A_RUNG = 0.005
# This is the one-sided 5% level. A useless move is worse on average, so it passes far less often than that.
MIN_Z = 1.64
# Columns are tried again after the curves, because a bend can hide what they add. So is the log of the
# target, because curves keep its predictions from exploding.
ORDER = (
    *(Moves.all_columns, Moves.one_column, Moves.log_target, Moves.log_link, Moves.ridge, Moves.curves),
    *(Moves.all_columns, Moves.one_column, Moves.curves, Moves.log_target_with_curves, Moves.products),
)
# A search that is estimated at more seconds than this says how long it will take.
WORTH_A_WARNING = 15


@dataclass(frozen=True)
class Rung:
    """A rung is one model on the way up, with the change that made it. The first has no change."""

    words: str
    unseen: HeldOut
    # The search never looks at these two errors. They are only for showing.
    training: float
    test: float | None
    # This is true once the search has ended on this rung.
    is_last: bool = False


def _rung(words: str, trial: Trial) -> Rung:
    problem = trial.problem
    test = error_on(problem, problem.test) if problem.test else None
    return Rung(words, trial.unseen, error_on(problem, problem.train), test)


def improve(problem: Problem) -> Iterator[tuple[Rung, ...]]:
    """Yields the ladder each time that it grows, starting with the given model alone."""
    with np.errstate(all="ignore"):
        moves = Moves(Trial.of(held_out(problem, usual_folds(problem, USUAL_SECONDS))))
    ladder: tuple[Rung, ...] = (_rung("", moves.trial),)
    yield ladder
    tried = set()
    for done, propose in enumerate(ORDER):
        checkpoint(done / len(ORDER))
        if propose in tried:
            continue
        tried.add(propose)
        found = None
        with np.errstate(all="ignore"), suppress(UserError):  # a move may pass one of the model's limits
            found = moves.best(propose(moves), WORTH_A_RUNG, MIN_Z)
            # On pure noise a penalty does help, but only by making the model guess.
            if found and not found.gain.trial.gain_over_guessing.is_real(WORTH_A_RUNG):
                found = None
        if found:
            moves, tried = Moves(found.gain.trial), {propose}
            yield (ladder := (*ladder, _rung(found.label, moves.trial)))
    yield (*ladder[:-1], replace(ladder[-1], is_last=True))


def no_gain_sentence() -> str:
    return tr(
        "The app tried several changes, and none clearly lowered the error on unseen rows. So the model "
        "stays the same."
    )


def wait_sentence(problem: Problem) -> str:
    """Says how long the search will take, if that is long."""
    rows, columns = len(problem.train), len(problem.table.columns)
    terms = min(MAX_SEARCHED_TERMS, MAX_PIECES * (columns + MAX_PRODUCTS // 2))
    terms = terms if problem.is_least_squares else min(terms, MAX_SEARCHED_CELLS // rows)
    seconds = 3 * seconds_to_fit(problem, rows, terms)
    if seconds < WORTH_A_WARNING:
        return ""
    return trn(
        "This may take up to {count} minute.", "This may take up to {count} minutes.", 1 + int(seconds / 60)
    )
