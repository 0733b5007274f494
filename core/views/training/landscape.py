"""Draws the cost landscape with the path of descent: from above, along one parameter, or as a surface."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from core.analysis.landscape import Landscape, opening
from core.analysis.races import thetas_in
from core.formatting import number
from core.table import Floats
from core.training.problem import Problem
from core.training.run import Run
from core.views.drawing.axis import Axis
from core.views.drawing.chart import (
    DASHED,
    Arrow,
    Chart,
    Image,
    Label,
    Line,
    Mark,
    Points,
    Tiles,
    joined,
    remarks,
)
from core.views.drawing.frame import Page
from core.views.drawing.reading import told
from core.views.training.moment import Moment
from core.words import tr, trc

MAX_PATH_STEPS = 600
MAX_DOTS = 80
# A gradient this small beside the first is what rounding leaves at the bottom.
FLAT = 1e-9

TILES = 20
HEIGHT = 1.5  # of the highest corner, where the floor is 2 wide
FIRST_TURN, FIRST_TILT = -0.6, 0.55


def path_of(run: Run, moment: Moment) -> Floats:
    """Returns the path up to the step on show, as steps × parameters."""
    steps = run.steps[: moment.index_in(run) + 1]
    if len(steps) > MAX_PATH_STEPS:
        # An odd stride keeps both sides of a zigzag.
        early = MAX_PATH_STEPS // 2
        steps = [*steps[:early], *steps[early :: len(steps) // early | 1], steps[-1]]
    return np.array([step.theta for step in steps])


def shade(heights: Floats) -> Floats:
    """Returns the strength of the blue, which is greatest where the cost is lowest."""
    return 0.42 * (1 - heights) ** 1.6 + 0.03


def path_marks(xs: Floats, ys: Floats, dot_size: float = 6) -> list[Mark]:
    return [
        Line(xs, ys, "model", tag="path"),
        Points(xs[:MAX_DOTS], ys[:MAX_DOTS], "model", size=dot_size),
        Points(xs[-1], ys[-1], "model", size=12, tag="now"),
    ]


def _axis(landscape: Landscape, side: int) -> Axis:
    values = (landscape.xs, landscape.ys)[side]
    return Axis(landscape.labels[side], float(values[0]), float(values[-1]))


def _about_place(landscape: Landscape, *place: float) -> list[str]:
    axes = _axis(landscape, 0), _axis(landscape, 1)
    lines = [told(axis.label, axis.text_of(value)) for axis, value in zip(axes, place, strict=True)]
    return [*lines, told(tr("cost"), number(landscape.cost_at(*place)))]


def aspect_within(page: Page, problem: Problem) -> float:
    """Estimates the width over the height that the contours will have on this page."""
    below = 51 if problem.parameter_count > 2 else 35
    return max(30, page.width - 56 * page.scale) / max(30, page.height - below * page.scale)


def contour_chart(landscape: Landscape, moment: Moment) -> Chart:
    problem, axes, x, y = landscape.problem, list(landscape.axes), _axis(landscape, 0), _axis(landscape, 1)
    path, best = path_of(moment.run, moment)[:, axes], problem.optimum.theta[axes]
    contours = joined(line.T for line in landscape.contours)
    marks: list[Mark] = [
        Image(x.ends, y.ends, strengths=shade(landscape.heights)),
        Line(*contours, width=1, opacity=0.4),
    ]
    for run, style in moment.rivals:
        if (thetas := thetas_in(problem, run.problem, path_of(run, moment))) is not None:
            marks.append(Line(thetas[:, axes[0]], thetas[:, axes[1]], width=1.6, label_at=0.5, **style))
    marks += path_marks(*path.T)
    here, downhill = path[-1], -moment.step.gradient[axes]
    with np.errstate(all="ignore"):
        # It shrinks as the bottom comes near.
        far = np.hypot(*((best - here) / [x.high - x.low, y.high - y.low]))
        way = downhill * far / np.hypot(*(downhill / [x.high - x.low, y.high - y.low]))
    marks.append(Arrow([here[0], here[0] + way[0]], [here[1], here[1] + way[1]], "ink", tag="downhill"))
    if not problem.optimum.separated:
        marks.append(Points(best[0], best[1], "ink", size=10, shape="plus", tag="best"))
    description = tr(
        "Contours of the cost. The model is at {across} = {x} and {up} = {y}.",
        across=x.label,
        x=here[0],
        up=y.label,
        y=here[1],
    )
    about_place = partial(_about_place, landscape)
    keys = remarks(*landscape.notes)
    return Chart(tr("Cost landscape"), x, y, marks, keys, description, grid=False, about_place=about_place)


def profile_chart(landscape: Landscape, moment: Moment, parameter: int) -> Chart:
    side, step, start = landscape.axes.index(parameter), moment.step, moment.run.steps[0]
    values, costs = landscape.profile(start.theta, side)
    x = Axis(landscape.labels[side], float(values[0]), float(values[-1]))
    steps, highest = moment.run.steps[: moment.index + 1][-MAX_PATH_STEPS:], float(costs.max())
    if landscape.problem.loss.link == "log":  # this cost soon grows too large to draw beside the run's
        highest = min(highest, 3 * start.cost)
    top = max(highest, *(each.cost for each in opening(moment.run))) or 1.0
    here, gradient = float(step.theta[parameter]), float(step.gradient[parameter])
    if abs(gradient) <= FLAT * top / (x.high - x.low):
        gradient = 0.0
    reach = np.array([-0.13, 0.13]) * (x.high - x.low)
    with np.errstate(over="ignore", invalid="ignore"):
        tangent = here + reach, step.cost + gradient * reach
    label = tr("gradient {value}", value=number(gradient, 3))
    marks = [
        Line(*landscape.profile(step.theta, side), width=2.4, tag="cost"),
        Line(*tangent, "ink", width=1.3, dash=DASHED, label=label, tag="tangent"),
        *path_marks(np.array([s.theta[parameter] for s in steps]), np.array([s.cost for s in steps]), 9),
        Label(here, step.cost, "model", text=moment.step_name),
    ]
    if moment.index:
        marks.append(
            Label(start.theta[parameter], start.cost, "model", text=trc("where a descent began", "start"))
        )
    notes = [
        tr("the other parameters keep their values from this step"),
        *landscape.notes[1 if landscape.problem.parameter_count > 2 else 0 :],
    ]
    description = tr(
        "The plot shows how the cost changes with {name}. At {place}, the cost is {cost} and its "
        "gradient is {gradient}.",
        name=x.label,
        place=here,
        cost=step.cost,
        gradient=gradient,
    )
    y = Axis(tr("cost"), -0.05 * top, 1.05 * top)
    return Chart(tr("Cost against one parameter"), x, y, marks, remarks(*notes), description)


def surface_chart(landscape: Landscape, moment: Moment, turn: float, tilt: float) -> Chart:
    """Draws the landscape as a surface that can be turned. Its tiles are drawn from back to front."""

    def project(u: ArrayLike, v: ArrayLike, height: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Turns a place on the floor (−1 to 1) and a height (0 to 1) into across, up and distance."""
        across = np.multiply(u, math.cos(turn)) - np.multiply(v, math.sin(turn))
        away = np.multiply(u, math.sin(turn)) + np.multiply(v, math.cos(turn))
        return across, away * math.sin(tilt) + np.subtract(height, 0.42) * HEIGHT * math.cos(tilt), away

    every = (len(landscape.xs) - 1) // TILES
    heights = landscape.heights[::every, ::every]
    u, v = np.meshgrid(*(np.linspace(-1, 1, count) for count in heights.shape[::-1]))
    xs, ys, away, strengths = map(_corners, (*project(u, v, heights**2), shade(heights)))
    order = np.argsort(-away[:, 0])
    marks: list[Mark] = [
        Line(*project([-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1], 0)[:2], "frame", width=1),
        Tiles(xs[order], ys[order], strengths=strengths[order, 0], edge="frame"),
    ]
    path = path_of(moment.run, moment)[:, list(landscape.axes)]
    marks += path_marks(*project(*landscape.on_surface(path))[:2], dot_size=4)
    for label, (a, b) in zip(landscape.labels, ((0, 1.1), (1.1, 0)), strict=True):
        across, up, distance = project([a, -a], [b, -b], 0)
        marks.append(Label(across[distance.argmin()], up[distance.argmin()], "ink", text=label, bold=False))

    def about_place(x: float, y: float) -> list[str]:
        """Tells of the middle of the front tile at this place."""
        is_there = (
            (xs.min(axis=1) <= x) & (x <= xs.max(axis=1)) & (ys.min(axis=1) <= y) & (y <= ys.max(axis=1))
        )
        if not is_there.any():
            return []
        tile = np.where(is_there, away[:, 0], np.inf).argmin()
        shares = ((_corners(grid)[tile].mean() + 1) / 2 for grid in (u, v))
        return _about_place(landscape, *(float(_axis(landscape, k).value(at)) for k, at in enumerate(shares)))

    return Chart(
        tr("Cost surface"),
        Axis("", -1.65, 1.65, kind="bare"),
        Axis("", -1.5, 1.5, kind="bare"),
        marks,
        remarks(tr("the height shows the cost"), *landscape.notes),
        tr("The cost is drawn as a surface. A line on the surface shows the steps of training."),
        widest=2.0,
        about_place=about_place,
    )


def _corners(grid: Floats) -> Floats:
    """Returns the grid's values at the four corners of each tile."""
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4)
