"""The card with the cost landscape: from above, as a surface, or cut along one parameter."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from core.analysis.comparison import thetas_in
from core.analysis.landscape import Landscape, default_axes, make_landscape, parameter_names
from core.engine.run import Run
from core.engine.settings import Spec
from core.table import Floats
from gui.panels.view import View
from gui.plots.contours import ContourPlot
from gui.plots.profile import ProfilePlot
from gui.plots.surface import SurfacePlot
from gui.state.tab_model import TabModel
from gui.state.worker import A_FRAME
from gui.theme import theme
from gui.widgets.controls import Choice, described
from gui.widgets.layout import holding, row
from gui.widgets.text import Caption

LOOKS = [("contours", "Contours"), ("surface", "Surface"), ("profile", "One parameter")]
MOST_PATH_STEPS = 600


class LandscapeView(View):
    def __init__(self, tab: TabModel, look: str = "contours") -> None:
        super().__init__(tab)
        self.landscape: Landscape | None = None
        self._asked: object = None
        self._shown_spec: Spec | None = None
        self._aspect = self._top = 0.0
        self._top_for: object = None
        self._names: list[str] = []
        self.contours, self.surface = ContourPlot(), SurfacePlot()
        self.profile = ProfilePlot()
        described(
            self.contours,
            "Cost landscape",
            "Point at a place to see its model. Click to start the descent there.",
        )
        self.look = Choice(
            "Landscape view",
            "Look from above, from the side, or along one parameter.",
            self._chosen,
            LOOKS,
            "flat",
        )
        self.across = Choice("Parameter across", "The parameter along the bottom.", self._chosen, role="tool")
        self.up = Choice("Parameter up", "The parameter up the side.", self._chosen, role="tool")
        self._against = Caption("and", "muted")
        self._choices = holding(row((self.across, 1), self._against, (self.up, 1), spacing=4))
        self._stack = QStackedWidget()
        for plot in (self.contours, self.surface, self.profile):
            self._stack.addWidget(plot)
        self.look.show_value(look)
        self.add_tools(self.look)
        self.add((self._stack, 1), self._choices)
        self._redraw_soon = QTimer(self, singleShot=True)
        self._redraw_soon.timeout.connect(self.refresh_if_seen)
        self.contours.reshaped.connect(self._follow_shape)
        # The old picture stays while a new one is on its way, or it would blink as a point is dragged.
        self._lingering = QTimer(self, interval=250, singleShot=True)
        self._lingering.timeout.connect(self.refresh_if_seen)
        self.contours.hovered.connect(self._point_at)
        self.contours.chosen.connect(self._start_at)

    @property
    def picture(self) -> QWidget:
        return self._stack.currentWidget() or self

    @property
    def option(self) -> str:
        return str(self.look.value)

    def set_option(self, option: str) -> None:
        self.look.show_value(option if option in dict(LOOKS) else "contours")
        self._chosen(option)

    def _follow_shape(self) -> None:
        self._redraw_soon.start(15)

    def _chosen(self, _: object) -> None:
        if (
            self.look.value == "profile"
            and self._stack.currentWidget() is not self.profile
            and len(self._names) == 2
        ):
            self.across.show_value(1)  # the slope is the one to watch
        elif self.look.value != "profile" and len(self._names) == 2:
            self.across.show_value(0)
        self.refresh()

    def _axes(self, run: Run) -> tuple[int, int]:
        if (names := parameter_names(run.problem)) != self._names:
            self._names = names
            for choice, axis in zip((self.across, self.up), default_axes(run.problem), strict=True):
                choice.offer(enumerate(names))
                choice.show_value(axis)
            if self.look.value == "profile":
                self.across.show_value(1)
        if len(names) == 2:
            return 0, 1
        if self.across.value == self.up.value:
            self.up.show_value((self.across.value + 1) % len(names))
        return self.across.value, self.up.value

    def _fetch(self, run: Run) -> None:
        """Only when the one on show will not do, so that it holds still while a start is chosen on it."""
        problem, axes, start, old = run.problem, self._axes(run), run.steps[0].theta, self.landscape
        area = self.contours.area()
        aspect = (
            area.width() / area.height()
            if self.contours.isVisible() and area.height() > 30
            else self._aspect or 1.6
        )
        if old is not None and (old.problem is not problem or old.axes != axes):
            self.landscape = old = None
        if old is not None and old.holds(start) and abs(aspect / self._aspect - 1) < 0.04:
            return
        if self._asked == (asked := (problem, axes, start.tobytes(), round(aspect, 1))):
            return
        self._asked, self._aspect = asked, aspect

        def work() -> Landscape:
            landscape = make_landscape(problem, axes, start, aspect)
            _ = landscape.contours
            return landscape

        def done(landscape: Landscape) -> None:
            self.landscape = landscape
            self._redraw_soon.start(0)

        is_on_show = self._shown_spec == problem.spec
        if is_on_show:
            self._lingering.start()
        patience = A_FRAME / 2 if not is_on_show and (problem.is_linear or len(problem.train) < 300) else 0
        self.workspace.worker.submit((self.workspace, "landscape"), work, done, patience=patience)
        if self.landscape is not old:
            self._redraw_soon.stop()  # it was quick, and is about to be drawn

    def refresh(self) -> None:
        run, look = self.workspace.run, self.look.value
        self._stack.setCurrentIndex(self.look.currentIndex())
        if run is None:
            self.landscape = self._asked = self._top_for = None
        else:
            self._fetch(run)
        has_choice = (len(self._names) > 2 or look == "profile") and self.workspace.error is None
        self._choices.setVisible(has_choice and not theme.presenting and not self.is_quiet)
        self._against.setVisible(look != "profile")
        self.up.setVisible(look != "profile")
        landscape = self.landscape
        if run is None or landscape is None or landscape.problem is not run.problem:
            if run is None or not self._lingering.isActive():
                self._shown_spec = None
                for plot in (self.contours, self.surface, self.profile):
                    plot.show_message(self.tab.absence)
            return
        self._shown_spec = run.problem.spec
        self._lingering.stop()
        axes, step, path = list(landscape.axes), self.workspace.step, self._path(run)
        if look == "surface":
            self.surface.show_path(landscape, path[:, axes])
        elif look == "profile":
            self._show_profile(landscape, run)
        else:
            self.contours.show_path(
                landscape, path[:, axes], step.gradient[axes], self._kept_paths(run, axes)
            )

    def _path(self, run: Run) -> Floats:
        steps = run.steps[: run.index_at(self.workspace.position) + 1]
        if len(steps) > MOST_PATH_STEPS:
            # An odd stride keeps both sides of a zigzag.
            early = MOST_PATH_STEPS // 2
            steps = [*steps[:early], *steps[early :: len(steps) // early | 1], steps[-1]]
        return np.array([step.theta for step in steps])

    def _kept_paths(self, current: Run, axes: list[int]) -> list[tuple[int, Floats]]:
        others = [(k, run) for k, run in enumerate(self.workspace.runs) if run is not current]
        paths = ((k, thetas_in(current.problem, run.problem, self._path(run))) for k, run in others)
        return [(k, path[:, axes]) for k, path in paths if path is not None]

    def _show_profile(self, landscape: Landscape, run: Run) -> None:
        step, parameter = self.workspace.step, self.across.value
        axis = landscape.axes.index(parameter)
        steps = run.steps[: self.workspace.index + 1][-MOST_PATH_STEPS:]
        path = np.array([s.theta[parameter] for s in steps]), np.array([s.cost for s in steps])
        start = run.steps[0]
        if self._top_for != (landscape, axis, start.theta.tobytes()):
            self._top_for = landscape, axis, start.theta.tobytes()
            self._top = max(float(landscape.profile(start.theta, axis)[1].max()), start.cost) or 1.0
        note = "; ".join(
            ["the others stay as at this step", *landscape.notes[landscape.objective.size > 2 :]]
        )
        curve = landscape.profile(step.theta, axis)
        self.profile.show_profile(
            landscape.labels[axis], curve, path, float(step.gradient[parameter]), self._top, note
        )

    def _point_at(self, place: tuple[float, float] | None) -> None:
        self.workspace.pointed_at.emit(self.landscape.theta_at(*place) if place and self.landscape else None)

    def _start_at(self, x: float, y: float) -> None:
        if self.landscape is not None:
            self.workspace.start_at(self.landscape.theta_at(x, y))
            self.tab.playback.train()
