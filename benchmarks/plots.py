"""One frame of each plot that moves, and of each thing that the mouse does to a plot."""

import os
import time
from collections.abc import Callable, Iterator
from statistics import median

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from benchmarks.row import Row, alone
from benchmarks.tables import MODELS, made_up
from core.analysis.landscape import default_axes, make_landscape
from core.model.settings import Method
from core.training.run import Run
from core.views.checking.errors import errors_chart
from core.views.drawing.chart import Chart
from core.views.points import choose_shown_rows
from core.views.training.cost import cost_chart
from core.views.training.fit import fit_chart
from core.views.training.landscape import contour_chart, surface_chart
from core.views.training.moment import Moment
from core.views.training.scenes import default_scene
from gui.plots.plot import Plot

FRAME = 0.033
FRAMES = 30
LARGE, SMALL = (850, 330), (410, 200)


def measure(quick: bool) -> Iterator[Row]:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _app = QApplication.instance() or QApplication([])
    for model, classes in MODELS.items():
        for rows, features in ((100, 1), (1_460, 240), (100_000 if quick else 1_000_000, 10)):
            data = made_up(rows, features, classes)
            for name, (size, draw) in _plots(data.fit(method=Method("batch", steps=FRAMES))).items():
                seconds = _frame(size, draw, lambda plot, step, draw=draw: plot.show_chart(draw(step)))
                yield alone(f"a frame of the {name}, {model}", data.size, seconds, FRAME)
                for action, act in ACTIONS.items() if name == "fit plot" else ():
                    yield alone(f"{action} the {name}, {model}", data.size, _frame(size, draw, act), FRAME)


def _plots(run: Run) -> dict[str, tuple[tuple[int, int], Callable[[int], Chart]]]:
    problem, shown = run.problem, choose_shown_rows(run.problem)
    scene, landscape = (
        default_scene(shown),
        make_landscape(problem, default_axes(problem), run.steps[0].theta),
    )
    return {
        "fit plot": (LARGE, lambda step: fit_chart(scene, Moment(run, step))),
        "fit plot with squares": (LARGE, lambda step: fit_chart(scene, Moment(run, step), squares=True)),
        "cost plot": (SMALL, lambda step: cost_chart(Moment(run, step))),
        "landscape": (SMALL, lambda step: contour_chart(landscape, Moment(run, step))),
        "turning surface": (SMALL, lambda step: surface_chart(landscape, Moment(run), step / 10, 0.5)),
        "errors": (LARGE, lambda step: errors_chart(shown, Moment(run, step).model)),
    }


def _zoom(plot: Plot, step: int) -> None:
    plot.move_view(1.02)


def _pan(plot: Plot, step: int) -> None:
    plot.move_view(1 if step else 1.5, by=(0.005, 0))


def _point(plot: Plot, step: int) -> None:
    plot.rest_at(plot.area().center() + QPointF(step, 0))


def _drag(plot: Plot, step: int) -> None:
    plot.show_pointer(plot.value_at(plot.area().center() + QPointF(step, 0)))


ACTIONS = {"zooming": _zoom, "panning": _pan, "pointing at": _point, "dragging on": _drag}


def _frame(size: tuple[int, int], draw: Callable[[int], Chart], act: Callable[..., None]) -> float:
    plot, seconds = Plot(""), []
    plot.resize(*size)
    plot.show_chart(draw(FRAMES))
    plot.show()
    QApplication.processEvents()
    for step in range(FRAMES):
        began = time.process_time()
        act(plot, step)
        plot.viewport().repaint()
        seconds.append(time.process_time() - began)
    plot.close()
    return median(seconds)
