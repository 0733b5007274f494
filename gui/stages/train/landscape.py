"""This card plots the cost landscape from above, as a surface, or cut along one parameter."""

from functools import partial

from PySide6.QtCore import QPointF, Qt, QTimer

from core.analysis.landscape import Landscape, default_axes, make_landscape, opening_thetas, parameter_names
from core.model.settings import Spec
from core.training.run import Run
from core.views.drawing.chart import Chart
from core.views.training.landscape import (
    FIRST_TILT,
    FIRST_TURN,
    aspect_within,
    contour_chart,
    profile_chart,
    surface_chart,
)
from core.words import later, tr
from gui.panels.view import PlotView
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import Choice, described
from gui.widgets.layout import holding, row

# Each look has a name, a tip on what the mouse does there, and a pointer that says so.
LOOKS = {
    "contours": (
        later("Contours"),
        later("Point at a place to see the model with those parameters. Click to train from there."),
        Qt.CursorShape.CrossCursor,
    ),
    "surface": (
        later("Surface"),
        later("Drag, or press the arrow keys, to turn the surface."),
        Qt.CursorShape.OpenHandCursor,
    ),
    "profile": (
        later("One parameter"),
        later("The cost as one parameter changes."),
        Qt.CursorShape.ArrowCursor,
    ),
}
# A lower card keeps its height for the plot. Enlarging it brings the choice of parameters.
ROOM_FOR_CHOICES = 300
# A run that starts nearer to the middle than this share of the way to the edge gets a closer landscape.
SMALLEST_RUN = 0.2


class LandscapeView(PlotView):
    def __init__(self, tab: TabModel, look: str = "contours") -> None:
        super().__init__(tab)
        self.plot.setObjectName("landscapePlot" if look == "contours" else f"{look}Plot")
        self.landscape: Landscape | None = None
        self.turn, self.tilt, self._grip = FIRST_TURN, FIRST_TILT, QPointF()
        self._usual_look, self._slot = look, "landscape" if look == "contours" else look
        self._asked: object = None
        self._shown_spec: Spec | None = None
        self._aspect = 0.0
        self._names: list[str] = []
        self._named: object = None
        looks = [(id, tr(name)) for id, (name, _, _) in LOOKS.items()]
        tip = tr("Choose how to draw the cost: as contours, as a surface, or as a curve for one parameter.")
        self.look = Choice(tr("Landscape view"), tip, self.choose_option, looks, "flat")
        axis_choice = partial(Choice, chosen=lambda _: self.refresh(), role="flat")
        self.across = axis_choice(
            tr("Parameter on the x-axis"), tr("Choose the parameter on the horizontal axis.")
        )
        self.up = axis_choice(tr("Parameter on the y-axis"), tr("Choose the parameter on the vertical axis."))
        self._choices = holding(row(self.across, self.up, None, spacing=4))
        self.add_tools(self.look)
        self.add(self._choices)
        self._redraw_soon = QTimer(self, interval=15, singleShot=True)
        # The old picture stays while a new one is on its way, or it would blink as a point is dragged.
        self._lingering = QTimer(self, interval=250, singleShot=True)
        for timer in (self._redraw_soon, self._lingering):
            timer.timeout.connect(self.refresh_if_seen)
        self.plot.reshaped.connect(self._redraw_soon.start)
        self.plot.hovered.connect(self._point_at)
        self.plot.chosen.connect(self._start_at)
        self.plot.pressed.connect(self._take_hold)
        self.plot.dragged.connect(self._drag)
        self.plot.nudged.connect(lambda right, up: self._rotate(0.12 * right, -0.1 * up))
        self.set_option(look)

    def set_option(self, option: str) -> None:
        look = option if option in LOOKS else self._usual_look
        self.look.show_value(look)
        self.plot.mouse = "choose" if look == "contours" else "tool" if look == "surface" else "select"
        self.plot.viewport().setCursor(LOOKS[look][2])
        described(self.plot, tr("Cost landscape"), tr(LOOKS[look][1]))
        if len(self._names) == 2:
            self.across.show_value(1)  # the slope is the one to watch
        super().set_option(look)

    def _axes(self, run: Run) -> tuple[int, int]:
        names = self._names if run.problem is self._named else parameter_names(run.problem)
        self._named = run.problem
        if names != self._names:
            self._names = names
            for choice, axis in zip((self.across, self.up), default_axes(run.problem), strict=True):
                choice.offer(enumerate(names))
                choice.show_value(axis if len(names) > 2 else 1)
        if len(names) == 2:
            return 0, 1
        if self.across.value == self.up.value:
            self.up.show_value((self.across.value + 1) % len(names))
        return self.across.value, self.up.value

    def _fetch(self, run: Run) -> None:
        """Asks for a new landscape only if the old will not do, so it holds still as a start is chosen."""
        problem, axes, start, old = run.problem, self._axes(run), opening_thetas(run), self.landscape
        aspect = aspect_within(self.plot.page, problem) if self.option == "contours" else 1.6
        if old is not None and (old.problem is not problem or old.axes != axes):
            self.landscape = old = None
        if old is not None and abs(aspect / self._aspect - 1) < 0.04:
            least = SMALLEST_RUN if len(run.steps) > 1 else 0
            if least <= old.filled_by(start, self.option == "profile") <= 1:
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
            self.plot.show_all()
            self._redraw_soon.start()

        if self._shown_spec == problem.spec:
            self._lingering.start()
        self.workspace.worker.submit((self.workspace, self._slot), work, done)
        if self.landscape is not old:
            self._redraw_soon.stop()  # it was quick, and is about to be drawn

    def chart(self) -> Chart | str | None:
        moment, look = self.workspace.moment, self.option
        if moment is None:
            self.landscape = self._asked = self._named = None
        else:
            self._fetch(moment.run)
        has_choice = (len(self._names) > 2 or look == "profile") and self.workspace.error is None
        self._choices.setVisible(
            has_choice and self.height() > theme.pixels(ROOM_FOR_CHOICES) and not self.is_quiet
        )
        self.up.setVisible(look != "profile")
        self.look.setVisible(not self.is_quiet)
        landscape = self.landscape
        if moment is None or landscape is None or landscape.problem is not moment.run.problem:
            if moment is not None and self._lingering.isActive():
                return None
            self._shown_spec = None
            return self.tab.placeholder
        self._shown_spec = landscape.problem.spec
        self._lingering.stop()
        if look == "surface":
            return surface_chart(landscape, moment, self.turn, self.tilt)
        if look == "profile":
            return profile_chart(landscape, moment, self.across.value)
        chart = contour_chart(landscape, moment)
        return chart.without("downhill") if self.hides_answers else chart

    def _point_at(self, place: tuple[float, float] | None) -> None:
        landscape = self.landscape if self.option == "contours" else None
        self.workspace.point_at(landscape.theta_at(*place) if place and landscape else None)

    def _start_at(self, x: float, y: float) -> None:
        if self.landscape is not None:
            self.workspace.start_at(self.landscape.theta_at(x, y))
            self.tab.playback.train()

    def _take_hold(self, pixel: QPointF) -> None:
        self._grip = pixel

    def _drag(self, pixel: QPointF) -> None:
        moved, self._grip = pixel - self._grip, pixel
        self._rotate(moved.x() / 100, moved.y() / 100)

    def _rotate(self, turn: float, tilt: float) -> None:
        self.turn, self.tilt = self.turn + turn, min(max(self.tilt + tilt, 0.05), 1.45)
        self.refresh()
