"""A model that has learned its rows' noise, and one that its penalty holds back."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.analysis.coach.trials import WORTH_SAYING, Bench, Trial, gain, paired
from core.analysis.coach.verdicts import Diagnosis, Fix, Look
from core.analysis.influence import ALONE, effective_parameters
from core.formatting import number
from core.model.settings import Spec
from core.table import Floats
from core.words import tr

# Overfitting is looked into when the loss on unseen rows is this many times that on the training rows…
SUSPECT_GAP = {"linear": 1.5, "logistic": 1.25}
# …and that costs this much of R², in a model of at least this many terms.
SUSPECT_LOSS_OF_R2, MIN_TERMS = 0.03, 4
# With no fix to offer, it must cost more, and leave nothing or be wider with few rows for each parameter.
PLAIN_GAP, PLAIN_LOSS_OF_R2, FEW_ROWS_EACH = 4, 0.2, 4
# That gap, or a penalty, is reason enough to expect a gain, so those fixes need only the one-sided 5% level.
SURE_ENOUGH = 1.64
MAX_PENALTIES_TRIED = 4
# A model memorises if more than this share of the rows have a leverage of 1.
MEMORISED = 0.3
TOLD_APART = 0.5  # McFadden's R²


def memorises(trial: Trial) -> bool:
    """Whether many rows have a parameter to themselves, so that the other rows cannot predict them."""
    problem = trial.problem
    # The leverages add up to no more than the number of parameters.
    if problem.target.outputs > 1 or problem.parameter_count <= MEMORISED * len(problem.train):
        return False
    return bool(np.mean(trial.influence.leverage >= 1 - ALONE) > MEMORISED)


def is_crowded(bench: Bench) -> bool:
    return len(bench.rows) < FEW_ROWS_EACH * effective_parameters(bench.current.problem)


def overfitting(bench: Bench) -> Diagnosis | None:
    current = bench.current
    training, unseen = (
        losses.mean() if len(losses) else 0.0
        for losses in paired(current.training_losses, current.unseen_losses)
    )
    cost = (unseen - training) / bench.guessing_loss
    is_suspect = unseen > SUSPECT_GAP[bench.mode] * training and cost > SUSPECT_LOSS_OF_R2
    if not memorises(current) and not (is_suspect and len(current.problem.recipe.terms) >= MIN_TERMS):
        return None
    is_wide = is_crowded(bench) and unseen > PLAIN_GAP * training
    against = bench.guessing if memorises(current) else current.errors
    found = _simpler(bench, against)
    if found and gain(bench.guessing, found[1].errors) < WORTH_SAYING:
        found = None  # it would only make the model guess
    if memorises(current):
        why = tr("It has about as many parameters as rows, so it could fit any numbers at all.")
    elif found or (cost > PLAIN_LOSS_OF_R2 and (is_wide or unseen > 0.95 * bench.guessing_loss)):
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
    ratio = float(bench.problem.loss.pooled_error(np.array(unseen / training)))
    return tr(
        "It has learned noise: its error on a row is {times} times as large if that row is left out of "
        "training.",
        times=number(ratio, 2),
    )


def _simpler(bench: Bench, against: Floats) -> tuple[Fix, Trial] | None:
    """A lower degree is easier to understand, so a penalty must be clearly better to be chosen."""
    found: tuple[Fix, Trial] | None = None
    for label, trial in (*_fewer_terms(bench), *_heavier_penalty(bench)):
        is_better = found is None or gain(found[1].errors, trial.errors) > WORTH_SAYING
        is_safe = not memorises(trial) and (memorises(bench.current) or bench.spares_large_errors(trial))
        # A wild curve is far out in only a few rows, but chance does not halve an error.
        is_halved = 2 * bench.pooled(trial.errors) < bench.pooled(against)
        if is_better and is_safe and bench.helps(trial, against, 0 if is_halved else SURE_ENOUGH):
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
    for _ in range(1 if bench.is_frugal else MAX_PENALTIES_TRIED):
        trial = bench.attempt(replace(spec, l2=min(float(f"{l2:.1g}"), 1e30), scaling="standard"))
        if trial is None or (best and gain(best.unseen_losses, trial.unseen_losses) < 0.02):
            break
        best, l2 = trial, 4 * l2
    if best and spec.scaling == "standard":
        yield tr("Use a penalty of {penalty}", penalty=best.spec.l2), best
    elif best:
        yield tr("Scale the features and use a penalty of {penalty}", penalty=best.spec.l2), best


def heavy_penalty(bench: Bench) -> Diagnosis | None:
    if not bench.spec.is_penalised:
        return None
    # Classes that are told apart well always gain from less penalty, but only by growing too sure.
    if bench.problem.target.classes and bench.explained(bench.current.unseen_losses) > TOLD_APART:
        return None
    if not (found := bench.best(_lighter_penalties(bench), min_z=SURE_ENOUGH)):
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
