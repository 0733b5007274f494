"""These plots show cross-validation: the error against a setting, the coefficient path and the folds."""

import numpy as np

from core.analysis.curves import CoefficientPath, Curve
from core.analysis.held_out import HeldOut, error_name
from core.formatting import number
from core.model.settings import SETTINGS
from core.table import Floats
from core.training.problem import Problem
from core.views.columns import noise_of, without_noise
from core.views.drawing.axis import Axis, named, span
from core.views.drawing.chart import (
    DASH_DOT,
    SOLID,
    Area,
    Chart,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Tiles,
    band,
    cells,
    guide,
    joined,
    remarks,
)
from core.views.drawing.colours import class_colour
from core.views.ids import CHECK_VIEWS
from core.views.points import sample_note
from core.words import join_sentences, tr, trn

# Errors up to this many times the least one stay in view. Far worse ones would flatten the dip.
HEADROOM = {"l2": 1.4, "l1": 1.4, "degree": 2.5, "rows": 2.5}
MAX_NAMED_TERMS = 6
MAX_ROUNDS, MAX_PICTURED_ROWS = 12, 60


def setting_axis(setting: str, values: Floats) -> tuple[Axis, Floats]:
    """Returns an axis and each value's place on it. A log scale has no 0, so that sits at its left end."""
    label = tr("training rows") if setting == "rows" else tr(SETTINGS[setting].label)
    if setting in ("degree", "rows"):
        return span(label, values, kind="whole"), values
    axis = span(label, values, scale="log")
    return axis, np.maximum(values, axis.value(0.01))


def value_near(setting: str, values: Floats, x: float) -> float:
    axis, places = setting_axis(setting, values)
    return float(values[np.abs(axis.share(places) - axis.share(x)).argmin()])


def _in_use(problem: Problem, setting: str, x: Axis, y: Axis) -> list[Mark]:
    if setting == "rows":
        return []
    value = getattr(problem.spec, setting)
    place = np.clip(value, *x.value([0.01, 0.99]))
    return [guide(place, y.ends, tr("in use: {value}", value=value), label_at=1, tag="in-use")]


def _highest_of_interest(setting: str, training: Floats, unseen: Floats) -> float:
    known = unseen[np.isfinite(unseen)]
    if not len(known) or not known.min():
        return np.inf
    least = known.min()
    # The simplest curve, and the model with no penalty, are what the others are compared with.
    first = 0 if setting == "rows" else min(1.15 * known[0], np.inf if setting == "degree" else 4 * least)
    return max(HEADROOM[setting] * least, first, 2 * least - np.nanmin(training))


def curve_chart(problem: Problem, curve: Curve, can_click: bool = False) -> Chart:
    x, xs = setting_axis(curve.axis, np.asarray(curve.values, float))
    training, unseen = (without_noise(errors, noise_of(problem)) for errors in (curve.training, curve.unseen))
    lows, highs = np.maximum(unseen - curve.standard_error, 0), unseen + curve.standard_error
    test = without_noise(curve.test, noise_of(problem))
    top = _highest_of_interest(curve.axis, training, unseen)
    y = span(error_name(problem), np.minimum([*training, *lows, *highs, *test], top))
    label = trn("unseen rows ({count} fold)", "unseen rows ({count} folds)", curve.folds)
    marks = [
        Area(*band(xs, lows, highs), "model", opacity=0.14, tag="band"),
        *_in_use(problem, curve.axis, x, y),
        Line(xs, training, width=2.4, label=tr("training rows"), label_at=0.15, tag="training"),
        Line(xs, unseen, "model", width=2.8, label=label, label_at=0.15, tag="unseen"),
    ]
    if problem.test:
        marks.append(Line(xs, test, "class2", dash=DASH_DOT, label=tr("test rows"), label_at=0.5, tag="test"))
    if curve.axis in ("degree", "rows"):
        marks += [Points(xs, training, size=6), Points(xs, unseen, "model", size=6)]
    description = tr(
        "The error on unseen rows goes from {first} to {last} as {name} grows.",
        first=number(unseen[0]),
        last=number(unseen[-1]),
        name=x.label,
    )
    if curve.best is not None and curve.done and curve.axis != "rows":
        best = tr("best: {value}", value=float(curve.values[curve.best]))
        place = xs[curve.best], unseen[curve.best]
        least = tr(
            "The error is smallest at {value}, where it is {error}.",
            value=float(place[0]),
            error=float(place[1]),
        )
        description = join_sentences([description, least])
        marks += [Points(*place, "model", size=13, tag="best"), Label(*place, "ink", text=best, tag="best")]
    title = tr(CHECK_VIEWS.get(curve.axis, CHECK_VIEWS["penalty"]))
    return Chart(title, x, y, marks, remarks(_hint(problem, curve.axis) if can_click else ""), description)


def _hint(problem: Problem, setting: str) -> str:
    if setting == "l1" and problem.spec.l2:
        return tr("click a value to use that lasso penalty instead of the ridge penalty")
    if setting == "l2" and problem.spec.l1:
        return tr("click a value to use that ridge penalty instead of the lasso penalty")
    return "" if setting == "rows" else tr("click a value to use it")


def path_chart(problem: Problem, setting: str, path: CoefficientPath, can_click: bool = False) -> Chart:
    (x, xs), weights = setting_axis(setting, np.asarray(path.values, float)), path.weights
    y = span(tr("weight (scaled)"), np.append(weights, 0))
    order = np.argsort(-np.abs(weights).mean(axis=0), kind="stable").tolist()
    rest = joined((xs, weights[:, j]) for j in order[MAX_NAMED_TERMS:])
    marks = [
        guide(x.ends, 0, dash=SOLID),
        Line(*rest, "best", width=1, opacity=0.35),
        *_in_use(problem, setting, x, y),
    ]
    for k, j in reversed(list(enumerate(order[:MAX_NAMED_TERMS]))):
        marks.append(Line(xs, weights[:, j], class_colour(k), label=path.terms[j], label_at=0.2, tag="model"))
    description = tr(
        "The weights shrink towards 0 as the penalty grows. The largest are those of {terms}.",
        terms=[path.terms[j] for j in order[:MAX_NAMED_TERMS]],
    )
    hint = _hint(problem, setting) if can_click else ""
    return Chart(tr("Coefficient path"), x, y, marks, remarks(hint), description)


def folds_chart(found: HeldOut) -> Chart:
    """Shows the first rows of the table, and the round in which each is held out."""
    folds, by_fold = found.folds, found.by_fold
    fold_of_row = folds.fold_of_row[:MAX_PICTURED_ROWS]
    count = len(fold_of_row)
    rounds = (
        np.arange(folds.count) if folds.count <= MAX_ROUNDS else np.unique(fold_of_row.clip(0))[:MAX_ROUNDS]
    )
    lines, rows = np.divmod(np.arange(len(rounds) * count), count)
    is_held = fold_of_row[rows] == rounds[lines]
    marks: list[Mark] = [
        Tiles(
            *cells(rows[own], len(rounds) - 1 - lines[own]),
            colour,
            strengths=np.full(own.sum(), strength),
            tag=tag,
        )
        for own, colour, strength, tag in (
            (folds.trains(rounds[lines], fold_of_row[rows]), "data", 0.3, "training"),
            (is_held, "model", 1.0, "unseen"),
        )
    ]
    names = (f"{number(k + 1)}: {number(by_fold[k], 3)}" for k in rounds[::-1].tolist())
    keys = [Key(tr("used for training"), "data", "square"), Key(tr("held out"), "model", "square")]
    some = trn("{shown} of {count} fold", "{shown} of {count} folds", folds.count, shown=len(rounds))
    keys += remarks(
        tr("error over all folds: {error}", error=found.error),
        sample_note(count, len(folds.rows)),
        some if len(rounds) < folds.count else "",
    )
    x = Axis(tr("the rows, in the table's order"), -0.5, count - 0.5, kind="bare")
    description = tr(
        "Each row is used for testing once. The errors of the folds go from {low} to {high}.",
        low=number(np.nanmin(by_fold), 3),
        high=number(np.nanmax(by_fold), 3),
    )
    return Chart(tr("Folds"), x, named(tr("fold and its error"), tuple(names)), marks, keys, description)
