"""A model of the wrong shape: errors that bend or fan out, and predictions that the target cannot take."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.analysis.coach.trials import BEYOND_CHANCE, Bench, Trial, ranks
from core.analysis.coach.verdicts import Diagnosis, Fix, Look
from core.formatting import number
from core.model.features import Feature
from core.model.model import row_scores
from core.model.settings import Spec
from core.model.terms import term_text
from core.table import Floats
from core.words import tr, trn

# Curves are tried only if the errors follow a power by this many standard errors.
HINT = 2.5
# Among many rows nearly everything bends a little. A bend is named if it costs this share of the error.
PLAIN_BEND = 0.08
# For classes it must also add this to McFadden's R²: any extra term lets a penalised model be a little surer.
CLASS_BEND = 0.04
HIGHEST_DEGREE = 4
# With more number features than this, a higher degree has too many terms, and one power is added instead.
FEW_NUMBERS = 3
# Errors fan out when one outer third of the predictions has errors this many times those of the other.
FAN, FAN_SURENESS, FAN_ROWS = 2.0, 2.3, 24
# The log also bends the fit, and a fan alone is no sign that it should bend.
SURE_OF_THE_LOG = 3.0
ROWS_PREDICTED = 50_000
# Without a fix to offer, impossible predictions are worth a word from this share of the rows, and this many
# of the target's standard deviations below 0.
MANY_IMPOSSIBLE, FAR_BELOW = 0.02, 0.1


def bending(bench: Bench) -> tuple[Diagnosis, Trial] | None:
    bent = _most_bent(bench)
    if bent is None or not (found := bench.best(_curves(bench, bent), by=PLAIN_BEND)):
        return None
    fix, trial = found
    explains = bench.explained(trial.unseen_losses) - bench.explained(bench.current.unseen_losses)
    if bench.problem.target.classes and explains < CLASS_BEND:
        return None
    name = None if fix.spec.log_target and not bench.spec.log_target else bent.name
    if bench.problem.target.classes:
        headline = tr("The pattern bends.")
        why = tr("The classes change with “{name}” in a way that this model cannot follow.", name=bent.name)
        look = Look(tr("Show me"), "column", column=bent.name)
    else:
        headline, look = tr("The errors bend."), Look(tr("Show me"), "errors", column=name)
        why = tr("The data follow a curve that this model cannot make.")
    return Diagnosis("bending", headline, f"{why} {bench.gain_sentence(trial)}", fix, look), trial


def _numbers(bench: Bench) -> list[int]:
    features = bench.current.problem.recipe.features[: len(bench.spec.features or ())]
    return [i for i, feature in enumerate(features) if feature.kind != "category"]


def _most_bent(bench: Bench) -> Feature | None:
    """The feature whose next powers the errors follow most, if they follow them, or the prediction's."""
    problem, numbers = bench.current.problem, _numbers(bench)
    if not numbers:
        return None
    inputs, features, degree = problem.train.inputs(), problem.recipe.features, bench.spec.degree
    values = np.array([*(features[i].transform(inputs[i]) for i in numbers), bench.current.scores[-1]])
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    terms, root = problem.scaler.apply(problem.recipe, inputs), problem.twin.inverse_root
    misses, hints = bench.current.residuals, []
    for power in (degree + 1, degree + 2):
        probes = np.nan_to_num(values**power)
        size = np.linalg.norm(probes, axis=1)
        probes -= probes @ terms.T @ root @ root.T @ terms / terms.shape[1]  # what the terms cannot make
        is_new = np.linalg.norm(probes, axis=1) > 1e-6 * size
        variances = np.minimum(
            probes**2 @ misses.T**2, np.outer(np.square(probes).sum(axis=1), misses.var(axis=1))
        )
        hints.append(is_new * np.nan_to_num(np.abs(probes @ misses.T) / np.sqrt(variances)).max(axis=1))
    strongest = np.max(hints, axis=0)
    return features[numbers[strongest[:-1].argmax()]] if strongest.max() > HINT else None


def _curves(bench: Bench, bent: Feature) -> Iterator[tuple[str, Spec]]:
    """The simplest first."""
    spec, table, count = bench.spec, bench.problem.table, len(_numbers(bench))
    logged = _with_log_target(bench)
    if logged:
        yield _log_label(bench), logged
    if bent.kind == "number" and not bent.log and table.column(bent.name).bounds[0] > 0:
        logs = (*spec.log_features, bent.name)
        yield tr("Use the log of “{name}”", name=bent.name), replace(spec, log_features=logs)
        if logged:
            label = tr("Use the logs of “{name}” and “{target}”", name=bent.name, target=spec.target)
            yield label, replace(logged, log_features=logs)
    if count > 1 and spec.degree == 1 and (square := term_text([bent.name] * 2)) not in spec.terms:
        yield tr("Add the square of “{name}”", name=bent.name), replace(spec, terms=(*spec.terms, square))
    if count <= FEW_NUMBERS:
        for degree in range(spec.degree + 1, min(spec.degree + (2 if count == 1 else 1), HIGHEST_DEGREE) + 1):
            yield tr("Try a curve of degree {degree}", degree=degree), replace(spec, degree=degree)


def _with_log_target(bench: Bench) -> Spec | None:
    """Not if rows would be lost, or if the penalty is in the target's units."""
    spec, problem = bench.spec, bench.problem
    if (
        problem.loss.link != "identity"
        or spec.log_target
        or spec.l1
        or (spec.l2 and not problem.is_least_squares)
    ):
        return None
    is_positive = problem.table.column(problem.target.name).bounds[0] > 0
    return replace(spec, log_target=True, huber_delta=None) if is_positive else None


def _log_label(bench: Bench) -> str:
    return tr("Use the log of “{name}”", name=bench.problem.target.name)


def _log_target_fix(bench: Bench, min_z: float) -> tuple[Fix, Trial] | None:
    spec = _with_log_target(bench)
    trial = spec and bench.attempt(spec)
    return (
        (Fix(_log_label(bench), spec), trial) if spec and trial and bench.helps(trial, min_z=min_z) else None
    )


def fanning(bench: Bench) -> Diagnosis | None:
    if not bench.problem.is_least_squares or len(bench.rows) < FAN_ROWS:
        return None
    sizes = np.abs(bench.current.influence.standardized)
    known = np.isfinite(sizes)
    sizes, predicted = sizes[known], bench.current.scores[0, known]
    in_order, third = sizes[np.argsort(predicted, kind="stable")], len(sizes) // 3
    low, high = in_order[:third].mean(), in_order[-third:].mean()
    if (
        not max(high / low, low / high) > FAN
        or not abs(_rank_correlation(sizes, predicted)) * math.sqrt(len(sizes)) > FAN_SURENESS
    ):
        return None
    if high > low:
        why = tr(
            "They are {times} times as large for high predictions as for low ones.",
            times=number(high / low, 2),
        )
    else:
        why = tr(
            "They are {times} times as large for low predictions as for high ones.",
            times=number(low / high, 2),
        )
    fix, act = None, tr("You can use the predictions, but do not rely on the intervals or the p-values.")
    found = _log_target_fix(bench, SURE_OF_THE_LOG) if high > low else None
    if found and bench.spares_large_errors(found[1]):
        fix, act = found[0], bench.gain_sentence(found[1])
    return Diagnosis("fanning", tr("The errors fan out."), f"{why} {act}", fix, Look(tr("Show me"), "errors"))


def _rank_correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(ranks(first), ranks(second))[0, 1])


def impossible_predictions(bench: Bench) -> Diagnosis | None:
    """A target that is never negative is taken to be a kind of thing that cannot be."""
    problem = bench.problem
    if (
        problem.loss.link != "identity"
        or problem.target.log
        or problem.table.column(problem.target.name).bounds[0] < 0
    ):
        return None
    rows = problem.train.sample(ROWS_PREDICTED)
    predicted = row_scores(problem.best_model, rows)[0]
    below = np.flatnonzero(predicted < -0.01 * problem.factor.deviations[-1])
    if not len(below):
        return None
    # The log keeps every prediction above 0, which is worth a few larger errors among the highest values.
    found = _log_target_fix(bench, BEYOND_CHANCE)
    is_far = predicted.min() < -FAR_BELOW * problem.factor.deviations[-1]
    if not found and not (is_far and len(below) >= max(2, MANY_IMPOSSIBLE * len(rows))):
        return None
    why = tr(
        "“{name}” is never below 0 in the table, but the model predicts as low as {lowest}.",
        name=problem.target.name,
        lowest=bench.amount(float(predicted.min())),
    )
    fix, act = None, tr("A linear model has no floor, so do not trust its lowest predictions.")
    if found:
        fix, act = found[0], bench.gain_sentence(found[1])
    look = Look(
        trn("Show the row", "Show the rows", len(below)), "errors", tuple(rows.table_rows(below).tolist())
    )
    return Diagnosis(
        "impossible_predictions", tr("Some predictions are impossible."), f"{why} {act}", fix, look
    )
