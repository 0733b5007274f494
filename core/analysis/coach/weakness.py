"""A model may do little better than guessing, or far worse than it would with other columns."""

from itertools import chain

import numpy as np

from core.analysis.coach.verdicts import Diagnosis, improve_look, offering, scores_look
from core.analysis.distributions import chi_squared_tail, f_tail
from core.analysis.influence import effective_parameters
from core.analysis.judge import Trial
from core.analysis.moves import Better, Moves
from core.analysis.significance import null_cost
from core.formatting import percent
from core.words import join_sentences, tr

# These are shares of the loss of guessing that a model removes: R², or McFadden's.
NEXT_TO_NOTHING = 0.005
WEAK = {"linear": 0.1, "logistic": 0.04}
TOLD_APART = 0.7
SIGNIFICANCE_LEVEL = 0.05
# Other columns clearly help when they take this share off the error.
CLEAR_HELP = 0.1
# Among more rows than this, a pattern worth having would have shown.
ENOUGH_ROWS = 200


def explained(trial: Trial) -> float:
    """Returns R² on unseen rows, in the target's own units, or McFadden's R² for classes."""
    gain = trial.gain_over_guessing.pooled
    return gain if trial.problem.target.classes else 1 - (1 - gain) ** 2


def tells_classes_apart(trial: Trial) -> bool:
    """Says whether a classifier is so good that a lower log loss would only make it surer."""
    return bool(trial.problem.target.classes) and explained(trial) > TOLD_APART


def _robust_gain(trial: Trial) -> float:
    """Returns the gain over guessing in the MAE or the Brier score, which a few wild rows cannot rule."""
    gain = trial.gain_over_guessing
    if trial.problem.target.classes:
        before, after = np.expm1(-gain.before), np.expm1(-gain.after)
        return float(1 - (after @ after) / (before @ before))
    return gain.mean


def _is_no_better(trial: Trial) -> bool:
    """Says whether it gains next to nothing on unseen rows, or no more than features of noise often would."""
    problem = trial.problem
    if explained(trial) < NEXT_TO_NOTHING and _robust_gain(trial) < NEXT_TO_NOTHING:
        return True
    if problem.spec.group or problem.spec.order or not (problem.target.classes or problem.is_least_squares):
        return trial.gain_over_guessing.z < 1
    rows, parameters = len(problem.train), effective_parameters(problem)
    df_model = max(1.0, parameters - max(1, len(problem.target.classes) - 1))
    loss = problem.best_loss
    gain = max(0.0, null_cost(problem) - loss)
    if problem.target.classes:
        return chi_squared_tail(2 * rows * gain, round(df_model)) > SIGNIFICANCE_LEVEL
    df_resid = max(1.0, rows - parameters)
    return loss > 0 and f_tail(gain / df_model / loss * df_resid, df_model, df_resid) > SIGNIFICANCE_LEVEL


def _more_columns(moves: Moves, at_least: float) -> Better | None:
    return moves.best(chain(moves.one_column(), moves.all_columns()), at_least) if moves.unused else None


def guessing(moves: Moves) -> Diagnosis | None:
    problem = moves.problem
    if not _is_no_better(moves.trial):
        return None
    why = tr("On unseen rows, the model is not clearly better than always guessing the average.")
    if problem.target.classes:
        why = tr(
            "On unseen rows, the model does little or no better than a guess that uses only how common "
            "each class is."
        )
    elif problem.spec.order:
        why = tr(
            "When the model predicts later rows, it does little or no better than guessing the average "
            "or the last known value."
        )
    found = _more_columns(moves, CLEAR_HELP / 2) or moves.best(moves.logs(problem.spec.features or ()))
    if found and _is_no_better(found.gain.trial):  # one useless model may beat another by chance
        found = None
    act = tr("The model needs different features.")
    if len(problem.train) < ENOUGH_ROWS:
        act = tr("The model needs other features, or more rows.")
    return offering(found, "guessing", tr("No better than guessing."), why, scores_look(), act)


def weak(moves: Moves, has_cause: bool) -> Diagnosis | None:
    """Finds a model that other columns would clearly help, or one that is weak for no known cause."""
    trial, problem = moves.trial, moves.problem
    if tells_classes_apart(trial):
        return None
    share = max(0.0, explained(trial))
    least = WEAK[problem.spec.mode or ""]
    is_weak = share < least and (problem.is_least_squares or _robust_gain(trial) < least)
    if found := _more_columns(moves, CLEAR_HELP / 2 if is_weak else CLEAR_HELP):
        return offering(found, "weak", tr("Other columns would help."), "", improve_look())
    if has_cause or not is_weak:
        return None
    why = tr("These features do not help much to predict “{name}”.", name=problem.target.name)
    if not problem.target.classes:
        why = tr(
            "On unseen rows, the model explains only {share} of the variation in {target}.",
            share=percent(share),
            target=problem.target.name,
        )
    act = tr("There is a pattern, but it is too weak to give good predictions for individual rows.")
    return Diagnosis("weak", tr("The model is weak."), join_sentences([why, act]), look=scores_look())
