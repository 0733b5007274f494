"""A model that learns too much from its rows, or too little."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.analysis.checks.influence import effective_parameters
from core.analysis.checks.significance import guessing_cost
from core.analysis.coach.suspect_data import gives_the_answer
from core.analysis.coach.trials import WORTH_SAYING, Bench, Trial, gain, paired
from core.analysis.coach.verdicts import Diagnosis, Fix, Look
from core.analysis.distributions import chi_squared_tail, f_tail
from core.engine.design.defaults import default_features
from core.engine.recipe.features import picked
from core.engine.settings import Spec
from core.formatting import number, percent
from core.table import Column, Floats
from core.words import tr

# Overfitting is looked into when the loss on unseen rows is this many times that on the training rows…
SUSPECT_GAP = {"linear": 1.5, "logistic": 1.25}
# …and that costs this much of R², in a model of at least this many terms.
SUSPECT_LOSS_OF_R2, FEWEST_TERMS = 0.03, 4
# With no fix to offer, it takes a wider gap, and fewer than this many rows for each parameter.
PLAIN_GAP, PLAIN_LOSS_OF_R2, FEW_ROWS_EACH = 4, 0.2, 4
# That gap, or a penalty, is reason enough to expect a gain, so those fixes need only the one-sided 5% level.
SURE_ENOUGH = 1.64
MOST_PENALTIES_TRIED = 4
# Shares of the loss of guessing that a model removes: R², or McFadden's.
NEXT_TO_NOTHING = 0.005
WEAK = {"linear": 0.1, "logistic": 0.04}
MIDDLING = {"linear": 0.3, "logistic": 0.1}
# Among more rows than this, a pattern worth having would have shown.
ENOUGH_ROWS = 200
MOST_FEATURES_ADDED = 50


def _mode(bench: Bench) -> str:
    return "linear" if bench.problem.is_linear else "logistic"


def memorises(trial: Trial) -> bool:
    """Whether many rows have a parameter to themselves, so that the other rows cannot predict them."""
    return bool(np.isnan(trial.unseen_losses).mean() > 0.3)


def is_crowded(bench: Bench) -> bool:
    return len(bench.rows) < FEW_ROWS_EACH * effective_parameters(bench.current.problem)


def overfitting(bench: Bench) -> Diagnosis | None:
    current = bench.current
    training, unseen = (
        losses.mean() if len(losses) else 0.0
        for losses in paired(current.training_losses, current.unseen_losses)
    )
    cost = (unseen - training) / _guessing_loss(bench)
    is_suspect = unseen > SUSPECT_GAP[_mode(bench)] * training and cost > SUSPECT_LOSS_OF_R2
    if not memorises(current) and not (is_suspect and len(current.problem.recipe.terms) >= FEWEST_TERMS):
        return None
    against = bench.guessing if memorises(current) else current.errors
    found = _simpler(bench, against)
    if found and gain(bench.guessing, found[1].errors) < WORTH_SAYING:
        found = None  # it would only make the model guess
    if memorises(current):
        why = tr("It has about as many parameters as rows, so it could fit any numbers at all.")
    elif found or (is_crowded(bench) and unseen > PLAIN_GAP * training and cost > PLAIN_LOSS_OF_R2):
        why = _gap_sentence(bench, training, unseen)
    else:
        return None
    fix = None
    if found:
        fix, trial = found
        why = why if memorises(current) else f"{why} {bench.gain_sentence(trial)}"
    else:
        why = " ".join([why, tr("Use more rows or fewer terms.")])
    is_degree = bench.spec.degree > (fix.spec.degree if fix else 1)
    look = Look(tr("Show me"), "degree" if is_degree else "penalty" if fix else "rows")
    return Diagnosis("overfitting", tr("The model overfits."), why, fix, look)


def _gap_sentence(bench: Bench, training: float, unseen: float) -> str:
    ratio = math.sqrt(unseen / training) if bench.problem.is_linear else unseen / training
    return tr(
        "It has learned noise: its errors are {times} times as large on rows that it has not seen.",
        times=number(ratio, 2),
    )


def _simpler(bench: Bench, against: Floats) -> tuple[Fix, Trial] | None:
    """A lower degree is easier to understand, so a penalty must be clearly better to be chosen."""
    found: tuple[Fix, Trial] | None = None
    for label, trial in (*_fewer_terms(bench), *_heavier_penalty(bench)):
        is_better = found is None or gain(found[1].errors, trial.errors) > WORTH_SAYING
        is_safe = not memorises(trial) and (memorises(bench.current) or bench.spares_large_errors(trial))
        if is_better and is_safe and bench.helps(trial, against, SURE_ENOUGH):
            found = Fix(label, trial.spec), trial
    return found


def _fewer_terms(bench: Bench) -> Iterator[tuple[str, Trial]]:
    spec = bench.spec
    for degree in range(1, min(spec.degree, 5)):
        if trial := bench.attempt(replace(spec, degree=degree)):
            yield tr("Lower the degree to {degree}", degree=degree), trial


def _heavier_penalty(bench: Bench) -> Iterator[tuple[str, Trial]]:
    """The best of a few, each four times the last. A penalty treats terms alike only once they are scaled."""
    spec, best = bench.spec, None
    l2 = max(
        4 * spec.l2 * (spec.scaling == "standard"),
        len(bench.problem.recipe.terms) / (1 if bench.is_frugal else 10),
    )
    for _ in range(1 if bench.is_frugal else MOST_PENALTIES_TRIED):
        trial = bench.attempt(replace(spec, l2=min(float(f"{l2:.1g}"), 1e30), scaling="standard"))
        if trial is None or (best and gain(best.unseen_losses, trial.unseen_losses) < 0.02):
            break
        best, l2 = trial, 4 * l2
    if best and spec.scaling == "standard":
        yield tr("Use a penalty of {penalty}", penalty=best.spec.l2), best
    elif best:
        yield tr("Scale the features and use a penalty of {penalty}", penalty=best.spec.l2), best


def heavy_penalty(bench: Bench) -> Diagnosis | None:
    if not (bench.spec.l2 or bench.spec.l1) or not (
        found := bench.best(_lighter_penalties(bench), sureness=SURE_ENOUGH)
    ):
        return None
    fix, trial = found
    why = tr("It holds the weights so near 0 that the model cannot follow the data.")
    look = Look(tr("Show me"), "penalty")
    return Diagnosis(
        "heavy_penalty", tr("The penalty is too heavy."), f"{why} {bench.gain_sentence(trial)}", fix, look
    )


def _lighter_penalties(bench: Bench) -> Iterator[tuple[str, Spec]]:
    spec, problem = bench.spec, bench.problem
    # Much heavier than these, and every penalty does the same: it leaves nothing.
    spreads = problem.factor.deviations[:-1] / problem.scaler.scale
    l2 = min(spec.l2, len(problem.train) * float(spreads.min()) ** 2)
    l1 = min(spec.l1, len(problem.train) * float(spreads.min() * problem.factor.deviations[-1]))
    for times in (10, 100, 10_000):
        lighter = replace(spec, l2=float(f"{l2 / times:.1g}"), l1=float(f"{l1 / times:.1g}"))
        if spec.l2 and spec.l1:
            yield tr("Lower both penalties"), lighter
        else:
            yield tr("Lower the penalty to {penalty}", penalty=lighter.l2 or lighter.l1), lighter


def guessing(bench: Bench) -> Diagnosis | None:
    if not is_no_better(bench, bench.current):
        return None
    if bench.problem.is_linear:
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


def is_no_better(bench: Bench, trial: Trial) -> bool:
    """Whether it gains next to nothing on unseen rows, or no more than features of pure noise often would."""
    if max(gain(bench.guessing, trial.errors), explained(bench, trial.unseen_losses)) < NEXT_TO_NOTHING:
        return True
    problem = trial.problem
    if problem.is_linear and not problem.is_least_squares:
        return not bench.helps(trial, bench.guessing, sureness=1)
    share, rows, parameters = (
        explained(bench, trial.training_losses),
        len(problem.train),
        effective_parameters(problem),
    )
    extra = max(1.0, parameters - max(1, len(problem.target.classes) - 1))
    if bench.is_sample or share >= 1:
        return False
    if problem.is_linear:
        spare = max(1.0, rows - parameters)
        return f_tail(share / extra / (1 - share) * spare, extra, spare) > 0.05
    return chi_squared_tail(2 * rows * share * _guessing_loss(bench), round(extra)) > 0.05


def _guessing_loss(bench: Bench) -> float:
    return guessing_cost(bench.current.problem) * (2 if bench.problem.is_linear else 1)


def explained(bench: Bench, losses: Floats) -> float:
    """R², or McFadden's."""
    return float(1 - np.nanmean(losses) / _guessing_loss(bench))


def weak(bench: Bench) -> Diagnosis | None:
    """Better than guessing, but by little; or by not much, where other columns would do far better."""
    share, mode = max(0.0, explained(bench, bench.current.unseen_losses)), _mode(bench)
    if bench.problem.is_linear and not bench.problem.is_least_squares:
        share = max(share, gain(bench.guessing, bench.current.errors))  # wild rows rule the squares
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
    if 1 < len(fair) <= MOST_FEATURES_ADDED and spec.degree == 1:
        label = tr("Use all the features") if len(fair) == len(unused) else tr("Use more features")
        candidates.append((label, adding(fair)))
    found = bench.best(candidates)
    # Several together may give the answer away, as the parts of a total do.
    return None if found and found[1].problem.perfect else found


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
