"""Draws the data with the model on it, which is the plot that a class watches."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from core.analysis.landscape import opening
from core.formatting import number, percent
from core.model.model import decide
from core.table import Floats
from core.training.problem import Problem
from core.views.drawing.axis import Axis
from core.views.drawing.chart import (
    DASHED,
    DOTTED,
    Chart,
    Curve,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Squares,
    joined,
    remarks,
)
from core.views.points import blanks_remark, held_out_keys, row_points
from core.views.training.bands import Band
from core.views.training.by_hand import line_handles
from core.views.training.moment import Moment
from core.views.training.scenes import AlongOneFeature, ClassMap, Scene
from core.words import join_sentences, tr, trn

# These earlier steps stay on the plot as a faint trail.
TRAIL = (0, 1, 2, 3, 4, 6, 8, 11, 15, 25, 50, 100, 250)
MAX_SQUARES = 200
# The y axis reaches 0 if the data keeps this share of the height: at any time, and before training.
ALWAYS_WITH_ZERO, UNTRAINED_WITH_ZERO = 1 / 4, 1 / 12
# To follow a diverging line, the axis goes no further than this many times the data's height.
MAX_SWING = 25

# For each scene, this caches the lines that do not change from frame to frame.
_still_lines: WeakKeyDictionary[Scene, dict[object, Curve]] = WeakKeyDictionary()


def fit_chart(
    scene: Scene,
    moment: Moment,
    *,
    values: Sequence[float] | None = None,
    bands: Sequence[Band] = (),
    preview: Floats | None = None,
    trail: bool = True,
    squares: bool = False,
    handle: int | None = None,
    hint: str = "",
) -> Chart:
    """Draws a scene. `values` are a prediction's features, and `preview` is another model's parameters.

    If a `handle` is given the line has two, and that is the one that the keyboard moves.
    """
    y = _height_axis(scene, moment, handle is not None)
    if values is not None and isinstance(scene, AlongOneFeature):
        # The axes reach out to where the prediction will end up, and so hold still on its way there.
        across, up = scene.place(scene.best, values)
        scene, y = scene.reaching(across), y.reaching(up)
    shown, model, threshold = scene.shown, moment.model, moment.threshold
    (places, remark), (groups, keys) = scene.points(model), scene.groups
    lines = [replace(line, width=3, tag="model") for line in scene.lines(model, threshold)]
    if len(lines) == 1 and scene.lines_move:
        lines = [replace(lines[0], label=_name_of_line(scene, moment), label_at=0.97)]
    marks = scene.background(model, threshold)
    if isinstance(scene, AlongOneFeature):
        for mark in (mark for each in bands for mark in scene.shaded(model, each)):
            marks.append(mark)
            y = y.reaching(float(np.nanmin(mark.ys))).reaching(float(np.nanmax(mark.ys)))
    if squares and isinstance(scene, AlongOneFeature) and not scene.problem.target.classes:
        marks.append(_squares(scene, moment))
    marks += _trail(scene, moment) if trail and len(lines) == 1 and not squares else []
    marks += row_points(places, shown.table_rows, groups, shown.is_test, _mistakes(scene, moment))
    keys = keys + held_out_keys(shown.is_test, bool(keys))
    keys += [Key(tr("mistake"), "ink", "cross")] if scene.problem.target.classes else []
    marks += [*_best_and_rivals(scene, moment), *lines, *_out_of_sight(scene.x, y, lines, moment)]
    marks += [] if scene.lines_move else _points_out_of_sight(scene.x, y, places, moment)
    if preview is not None:
        marks.append(_preview(scene, preview, threshold))
    if values is not None:
        marks += _prediction(*scene.place(model, values), scene.x, y)
    if handle is not None:
        xs, ys = line_handles(scene, model, y)
        marks.append(Points(xs, ys, "model", size=18, shape="square", tag="handles"))
        marks.append(Points(xs[handle], ys[handle], "ink", size=27, shape="square", hollow=True, tag="focus"))
    blanks = blanks_remark(places) if scene.lines_move else ""
    keys += remarks(hint, scene.held_note, shown.note, blanks, remark)
    description, about_row = _description(scene, moment, lines), partial(scene.about_row, model=model)
    return Chart(tr(scene.title), scene.x, y, marks, keys, description, scene.widest, about_row=about_row)


def _height_axis(scene: Scene, moment: Moment, by_hand: bool) -> Axis:
    """Returns a y axis that holds the first swings of a diverging line, or else 0, where descent starts.

    If space is short, it holds 0 only during the run.
    """
    if scene.problem.target.classes:
        return scene.y
    wide = scene.y.reaching(0)
    if len(swings := opening(moment.run)) > 1:
        heights = np.concatenate([_still_line(scene, scene.problem, step.theta, 0.5)[1] for step in swings])
        shares = np.nan_to_num(scene.y.share(heights)).clip(-MAX_SWING, MAX_SWING)
        low, high = scene.y.value([shares.min(), shares.max()]).tolist()
        return scene.y.reaching(low).reaching(high)
    share = (scene.y.high - scene.y.low) / (wide.high - wide.low)
    is_on_its_way = not (by_hand or moment.has_ended or moment.run.plans[0].method.start)
    has_begun = moment.index > 0 or share >= UNTRAINED_WITH_ZERO
    return wide if share >= ALWAYS_WITH_ZERO or (is_on_its_way and has_begun) else scene.y


def _name_of_line(scene: Scene, moment: Moment) -> str:
    if isinstance(scene, ClassMap) and scene.problem.target.outputs == 1 and not moment.name:
        chance = percent(moment.threshold)
        return tr("threshold {chance}, step {number}", chance=chance, number=moment.step.number)
    return moment.name or moment.step_name


def _still_line(scene: Scene, problem: Problem, theta: Floats, threshold: float) -> Curve:
    """Returns the part of the scene that moves with the parameters: its lines, or else its points."""
    known = _still_lines.setdefault(scene, {})
    if (key := (problem, theta.tobytes(), threshold)) not in known:
        if len(known) > 200:
            known.clear()
        model = problem.model(theta)
        known[key] = scene.curve(model, threshold) if scene.lines_move else scene.points(model)[0]
    return known[key]


def _trail(scene: Scene, moment: Moment) -> list[Mark]:
    if not isinstance(scene, AlongOneFeature) or moment.rivals:
        return []
    thetas = (moment.run.steps[i].theta for i in TRAIL if i < moment.index)
    lines = joined(_still_line(scene, scene.problem, theta, moment.threshold) for theta in thetas)
    return [Line(*lines, "model", width=1, opacity=0.28, tag="trail")] if moment.index else []


def _best_and_rivals(scene: Scene, moment: Moment) -> list[Mark]:
    problem, marks = scene.problem, list[Mark]()
    if not scene.lines_move:
        return marks
    if not (problem.optimum.separated or problem.is_at_optimum(moment.step.theta)):
        best = _still_line(scene, problem, problem.optimum.theta, moment.threshold)
        label = tr("best possible")
        marks.append(Line(*best, "best", width=1.5, dash=DASHED, label=label, label_at=0.75, tag="best"))
    for run, style in moment.rivals:
        if run.problem.recipe.features == problem.recipe.features:
            theta = run.steps[moment.index_in(run)].theta
            marks.append(Line(*_still_line(scene, run.problem, theta, moment.threshold), **style))
    return marks


def _mistakes(scene: Scene, moment: Moment) -> np.ndarray | bool:
    """Says which rows are misclassified. None are while every parameter is still zero."""
    shown, model = scene.shown, moment.model
    if not scene.problem.target.classes or not model.theta.any():
        return False
    return decide(model.chances_from(shown.scores(model)), moment.threshold) != shown.y


def _squares(scene: Scene, moment: Moment) -> Squares:
    """Draws each error as a square, whose area is its row's share of the cost."""
    shown, model = scene.shown, moment.model
    own = np.flatnonzero(~shown.is_test)[:: len(shown.y) // MAX_SQUARES + 1]
    heights = np.array([shown.actual, model.values_from(shown.scores(model)[0])])[:, own]
    xs = shown.inputs[scene.features[0]][own]
    return Squares(xs, heights, "model", opacity=0.3 if len(own) > 30 else 0.8, tag="squares")


def _out_of_sight(x: Axis, y: Axis, lines: list[Line], moment: Moment) -> list[Mark]:
    heights, middle = np.concatenate([[], *(line.ys for line in lines)]), float(x.value(0.5))
    heights, count = heights[~np.isnan(heights)], moment.step.number
    if len(heights) and heights.max() < y.low:
        height, text = 0.01, tr("↓ the line at step {number} is below the plot", number=count)
    elif len(heights) and heights.min() > y.high:
        height, text = 0.99, tr("↑ the line at step {number} is above the plot", number=count)
    else:
        return []
    return [Label(middle, y.value(height), "model", text=text)]


def _points_out_of_sight(x: Axis, y: Axis, places: Curve, moment: Moment) -> list[Mark]:
    across, up = x.share(places[0]), y.share(places[1])
    if not moment.index or np.any((across >= 0) & (across <= 1) & (up >= 0) & (up <= 1)):
        return []
    text = tr("at step {number}, all the points are outside the plot", number=moment.step.number)
    return [Label(x.value(0.5), y.value(0.7), "model", text=text)]


def _preview(scene: Scene, theta: Floats, threshold: float) -> Mark:
    model = scene.problem.model(theta)
    if scene.lines_move:
        return Line(*scene.curve(model, threshold), "ink", tag="preview")
    xs, ys = np.array(scene.points(model)[0])[:, :: len(scene.shown.y) // 300 + 1]
    return Points(xs, ys, "ink", size=4, opacity=0.6, tag="preview")


def _prediction(across: float, up: float, x: Axis, y: Axis) -> list[Mark]:
    return [
        Line([x.low, across, across], [up, up, y.low], "ink", width=1, dash=DOTTED, tag="prediction"),
        Points(across, up, "ink", size=13, tag="prediction"),
    ]


def _description(scene: Scene, moment: Moment, lines: list[Line]) -> str:
    text = trn(
        "A plot of {count} point at step {number}, with {up} on the vertical axis and {across} on the "
        "horizontal axis.",
        "A plot of {count} points at step {number}, with {up} on the vertical axis and {across} on the "
        "horizontal axis.",
        len(scene.shown.y),
        up=scene.y.label,
        across=scene.x.label,
        number=moment.step.number,
    )
    if isinstance(scene, AlongOneFeature):
        left, right = map(number, lines[0].ys[[0, -1]])
        ends = tr("The line runs from {left} on the left to {right} on the right.", left=left, right=right)
        text = join_sentences([text, ends])
    return text
