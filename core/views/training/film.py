"""Turns a run into the frames of an animation, each with the three plots and the equation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.analysis.equation import equations
from core.analysis.landscape import Landscape, default_axes, make_landscape, opening_thetas
from core.document.runs import snapshot
from core.training.run import Run
from core.views.drawing.chart import Chart
from core.views.drawing.frame import Box
from core.views.drawing.svg import file_page
from core.views.points import choose_shown_rows
from core.views.training.cost import cost_chart
from core.views.training.fit import fit_chart
from core.views.training.landscape import aspect_within, contour_chart
from core.views.training.moment import Moment
from core.views.training.scenes import Scene, default_scene

FRAMES = 40
# The plots lie under a strip for the equation.
FIT, COST, LANDSCAPE = Box(8, 48, 620, 556), Box(628, 48, 992, 294), Box(628, 298, 992, 556)


class Still(NamedTuple):
    charts: list[tuple[Chart, Box]]
    equation: str


@dataclass(frozen=True, eq=False)
class Film:
    run: Run
    kept: Sequence[Run]
    threshold: float
    scene: Scene
    landscape: Landscape
    size: tuple[int, int] = (1000, 562)

    def stills(self) -> Iterator[Still]:
        """Yields a frame for every early step, where most happens, and then for fewer and fewer."""
        last = max(run.last.number for run in (self.run, *self.kept))
        for position in np.unique(np.geomspace(1, last + 1, FRAMES).round().astype(int) - 1).tolist():
            moment = Moment(self.run, position, self.kept, self.threshold)
            charts = fit_chart(self.scene, moment), cost_chart(moment), contour_chart(self.landscape, moment)
            equation = str(equations(self.run.problem, moment.model)[0])
            yield Still(list(zip(charts, (FIT, COST, LANDSCAPE), strict=True)), equation)


def make_film(run: Run, kept: Sequence[Run], threshold: float, scene: Scene | None = None) -> Film:
    problem = run.problem
    if scene is None or scene.problem is not problem:
        scene = default_scene(choose_shown_rows(problem))
    aspect = aspect_within(file_page(LANDSCAPE.width, LANDSCAPE.height, 1.1), problem)
    landscape = make_landscape(problem, default_axes(problem), opening_thetas(run), aspect)
    return Film(
        snapshot(run), [snapshot(other) for other in kept if other is not run], threshold, scene, landscape
    )
