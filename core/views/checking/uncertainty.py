"""These plots show the uncertainty of a fit: the coefficients' intervals, and the bootstrap's lines."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.analysis.bootstrap import Bootstrap
from core.analysis.inference import Inference, withheld
from core.formatting import number, percent
from core.model.model import Model
from core.table import Floats
from core.training.problem import Problem
from core.views.columns import classes_of
from core.views.drawing.axis import named, span
from core.views.drawing.chart import (
    DASHED,
    SOLID,
    Chart,
    Curve,
    Line,
    Mark,
    Points,
    guide,
    joined,
    remarks,
    segments,
)
from core.views.points import largest_note, row_points
from core.views.training.scenes import AlongOneFeature
from core.words import tr


def coefficient_chart(problem: Problem, model: Model, inference: Inference | None, limit: int) -> Chart:
    """Plots the effect of one standard deviation of each term, since raw coefficients differ in units."""
    recipe, spreads = problem.recipe, problem.factor.deviations[:-1]
    names = [recipe.shown(term) for term in recipe.terms]
    if problem.target.outputs > 1:
        names = [f"{name} ({label})" for label in classes_of(problem) for name in names]
    effects = (model.coefficients[:, 1:] * spreads).ravel()
    order = np.argsort(-np.abs(effects), kind="stable")[:limit][::-1]
    heights, effects, marks = np.arange(len(order)), effects[order], list[Mark]()
    half = np.zeros(len(order))
    if inference:
        half = inference.critical_value * (inference.std_errors[:, 1:] * spreads).ravel()[order]
        marks.append(Line(*segments(effects - half, heights, effects + half, heights), "model", tag="band"))
    marks.append(Points(effects, heights, "model", size=9, tag="model"))
    label = tr("change in {name} when the feature rises by one standard deviation", name=model.score_label)
    if problem.target.classes:
        label = tr("change in the equation's result when the feature rises by one standard deviation")
    x = span(label, [0, *effects, *(effects - half), *(effects + half)])
    y = named("", tuple(names[i] for i in order))
    notes = str(withheld(problem, model.theta) or "")
    if inference:
        notes = tr(
            "if a {level} confidence interval includes 0, that term may have no effect",
            level=percent(inference.level),
        )
    if inference and inference.is_overdispersed:
        notes = tr("the target varies more than a Poisson model assumes, so these intervals are too narrow")
    return Chart(
        tr("Coefficients"),
        x,
        y,
        [guide(0, y.ends, dash=SOLID), *marks],
        remarks(largest_note(len(order), len(names)), notes),
        tr("The coefficients in order of size. The largest is that of {name}.", name=y.levels[-1]),
    )


class Refit(NamedTuple):
    line: Curve
    # These are the coefficients' standard errors, from the refits up to this one.
    std_errors: Floats | None


def refit_of(scene: AlongOneFeature, so_far: Bootstrap) -> Refit:
    lines = scene.lines(so_far.models[-1], 0.5)
    return Refit(joined((line.xs[::3], line.ys[::3]) for line in lines), so_far.std_errors)


def bootstrap_chart(scene: AlongOneFeature, refits: Sequence[Refit]) -> Chart:
    """Draws the line of each refit over the data. The newest one stands out."""
    problem, shown, (groups, keys) = scene.problem, scene.shown, scene.groups
    places, remark = scene.points(scene.best)
    marks = row_points(places, shown.table_rows, groups, shown.is_test)
    best = scene.curve(scene.best, 0.5)
    marks += [
        Line(*joined(refit.line for refit in refits[:-1]), "model", width=1, opacity=0.22, tag="trail"),
        guide(*best, tr("fit to all rows"), dash=DASHED, width=1.6, label_at=0.1, tag="best"),
        *(
            Line(*refit.line, "model", label=tr("bootstrap sample {number}", number=len(refits)))
            for refit in refits[-1:]
        ),
    ]
    error = tr("each line fits a random sample of rows")
    own = [j for j, term in enumerate(problem.recipe.terms, 1) if term.factors == scene.features]
    if refits and (std_errors := refits[-1].std_errors) is not None and own and problem.target.outputs == 1:
        error = tr(
            "{name}: coefficient {value}, standard error {error}",
            name=problem.recipe.shown(problem.recipe.terms[own[0] - 1]),
            value=scene.best.coefficients[0, own[0]],
            error=number(std_errors[0, own[0]], 3),
        )
    keys = [*remarks(error), *keys, *remarks(scene.held_note, shown.note, remark)]
    return Chart(tr("Bootstrap"), scene.x, scene.y, marks, keys, error, about_row=scene.about_row)
