"""A model that does little better than guessing, and the columns that would help it."""

from dataclasses import replace

import numpy as np

from core.analysis.coach.suspect_data import gives_the_answer
from core.analysis.coach.trials import Bench, Trial, gain
from core.analysis.coach.verdicts import Diagnosis, Fix, Look
from core.analysis.distributions import chi_squared_tail, f_tail
from core.analysis.inference import LEVEL
from core.analysis.influence import effective_parameters
from core.formatting import percent
from core.model.defaults import default_features
from core.model.features import picked
from core.model.settings import Spec
from core.table import Column
from core.words import tr

# Shares of the loss of guessing that a model removes: R², or McFadden's.
NEXT_TO_NOTHING = 0.005
WEAK = {"linear": 0.1, "logistic": 0.04}
MIDDLING = {"linear": 0.3, "logistic": 0.1}
# Among more rows than this, a pattern worth having would have shown.
ENOUGH_ROWS = 200
MAX_FEATURES_ADDED = 50


def guessing(bench: Bench) -> Diagnosis | None:
    if not _is_no_better(bench):
        return None
    if not bench.problem.target.classes:
        why = tr("On unseen rows, always answering with the average does about as well.")
    else:
        why = tr("On unseen rows, giving every row the same chances does about as well.")
    found = _more_features(bench)
    act = tr("It needs other features.")
    if found:
        act = bench.gain_sentence(found[1])
    elif len(bench.problem.train) < ENOUGH_ROWS:
        act = tr("It needs other features, or more rows.")
    look = Look(tr("Show the scores"), "scores")
    return Diagnosis("guessing", tr("No better than guessing."), f"{why} {act}", found and found[0], look)


def _is_no_better(bench: Bench) -> bool:
    """Whether it gains next to nothing on unseen rows, or no more than features of pure noise often would."""
    trial = bench.current
    if max(_robust_gain(bench), bench.explained(trial.unseen_losses)) < NEXT_TO_NOTHING:
        return True
    problem = trial.problem
    if not problem.target.classes and not problem.is_least_squares:
        return not bench.helps(trial, bench.guessing, min_z=1)
    share = bench.explained(trial.training_losses)
    rows, parameters = len(problem.train), effective_parameters(problem)
    extra = max(1.0, parameters - max(1, len(problem.target.classes) - 1))
    if bench.is_sample or share >= 1:
        return False
    if not problem.target.classes:
        spare = max(1.0, rows - parameters)
        return f_tail(share / extra / (1 - share) * spare, extra, spare) > 1 - LEVEL
    return chi_squared_tail(2 * rows * share * bench.guessing_loss, round(extra)) > 1 - LEVEL


def _robust_gain(bench: Bench) -> float:
    """Returns the gain over guessing on unseen rows, in a measure that a few wild rows cannot rule.

    That is the mean size of an error or, for classes, the Brier score of the chance of the true class.
    """
    before, after = bench.guessing, bench.current.errors
    if bench.problem.target.classes:
        before, after = np.expm1(-before) ** 2, np.expm1(-after) ** 2
    return gain(before, after)


def weak(bench: Bench) -> Diagnosis | None:
    """Better than guessing, but by little; or by not much, where other columns would do far better."""
    share, mode = max(0.0, bench.explained(bench.current.unseen_losses)), bench.mode
    if not bench.problem.is_least_squares:
        share = max(share, _robust_gain(bench))
    found = _more_features(bench) if share < MIDDLING[mode] else None
    if not found and share >= WEAK[mode]:
        return None
    why = tr("These features say little about “{name}”.", name=bench.problem.target.name)
    if bench.problem.is_least_squares:
        why = tr(
            "On unseen rows it explains only {share} of the variation in {target}.",
            share=percent(share),
            target=bench.problem.target.label,
        )
    act = (
        bench.gain_sentence(found[1])
        if found
        else tr("There is a pattern, but it is too faint to predict one row well.")
    )
    look = Look(tr("Show the scores"), "scores")
    return Diagnosis("weak", tr("The model is weak."), f"{why} {act}", found and found[0], look)


def _more_features(bench: Bench) -> tuple[Fix, Trial] | None:
    """Never one that gives the answer away, and never at the price of rows."""
    spec, table = bench.spec, bench.problem.table
    used = spec.features or ()
    unused = [table.column(name) for name in default_features(table, spec.target or "") if name not in used]
    unused = [column for column in unused if not (column.has_missing and spec.missing == "skip")]
    fair = [column for column in unused if not gives_the_answer(bench, bench.table.column(column.name))]
    if not fair:
        return None

    def adding(columns: list[Column]) -> Spec:
        missing = "fill" if any(column.has_missing for column in columns) else spec.missing
        return replace(spec, features=(*used, *(column.name for column in columns)), missing=missing)

    likeliest = max(fair, key=lambda column: _promise(bench, bench.table.column(column.name)))
    candidates = [(tr("Add “{name}”", name=likeliest.name), adding([likeliest]))]
    if 1 < len(fair) <= MAX_FEATURES_ADDED and spec.degree == 1:
        label = tr("Use all the features") if len(fair) == len(unused) else tr("Use more features")
        candidates.append((label, adding(fair)))
    found = bench.best(candidates)
    # Several together may give the answer away, as the parts of a total do.
    return None if found and found[1].problem.design.perfect else found


def _promise(bench: Bench, column: Column) -> float:
    """Roughly the share of what the model misses that this column follows."""
    misses = bench.current.residuals
    values = picked(column.values, bench.current.problem.train.index)
    if column.kind == "category":
        codes = np.nan_to_num(values, nan=len(column.levels)).astype(np.intp)
        counts = np.bincount(codes)
        followed = sum(np.nansum(np.bincount(codes, row) ** 2 / counts) for row in misses)
        return float(followed / np.square(misses).sum() - np.count_nonzero(counts) / len(codes))
    known = ~np.isnan(values)
    x = np.where(known, values - values[known].sum() / max(1, known.sum()), 0)
    return float(np.nan_to_num(np.square(misses @ x).sum() / (x @ x) / np.square(misses).sum()))
