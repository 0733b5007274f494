"""The cost landscape as a surface that can be turned. Its tiles are drawn from back to front."""

import math

import numpy as np
from numpy.typing import ArrayLike

from core.analysis.landscape import Landscape
from core.table import Floats
from core.views.drawing.axis import Axis
from core.views.drawing.chart import Chart, Label, Line, Mark, Tiles, remarks
from core.views.training.landscape import depth, path_marks, path_of
from core.views.training.moment import Moment
from core.words import tr

TILES = 20
HEIGHT = 1.5  # of the highest corner, where the floor is 2 wide
FIRST_TURN, FIRST_TILT = -0.6, 0.55


def surface_chart(landscape: Landscape, moment: Moment, turn: float, tilt: float) -> Chart:
    def project(u: ArrayLike, v: ArrayLike, height: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """From the floor (−1 to 1) and height (0 to 1) to across, up, and distance from the eye."""
        across = np.multiply(u, math.cos(turn)) - np.multiply(v, math.sin(turn))
        away = np.multiply(u, math.sin(turn)) + np.multiply(v, math.cos(turn))
        return across, away * math.sin(tilt) + np.subtract(height, 0.42) * HEIGHT * math.cos(tilt), away

    every = (len(landscape.xs) - 1) // TILES
    heights = landscape.heights[::every, ::every]
    u, v = np.meshgrid(*(np.linspace(-1, 1, count) for count in heights.shape[::-1]))
    xs, ys, away, strengths = map(_corners, (*project(u, v, heights**2), depth(heights)))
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
    return Chart(
        tr("Cost surface"),
        Axis("", -1.65, 1.65, kind="bare"),
        Axis("", -1.5, 1.5, kind="bare"),
        marks,
        remarks(tr("height is cost"), *landscape.notes),
        tr("The cost as a surface, with the path on it."),
        widest=2.0,
    )


def _corners(grid: Floats) -> Floats:
    """Tiles × corners."""
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4)
