"""Views that show one scene."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from core.engine.model import Model
from core.views.scenes import Drawing, Scene
from core.views.shown_rows import ShownRows
from gui.panels.view import View
from gui.plots.key import Entry
from gui.plots.scene import ScenePlot, point_entries
from gui.state.tab_model import TabModel
from gui.theme import theme


class SceneView(View):
    def __init__(self, tab: TabModel, name: str) -> None:
        super().__init__(tab, tab.workspace.selection_changed)
        self.plot = ScenePlot(name)
        self.scene: Scene | None = None
        self._axes_of: Scene | None = None
        self.add((self.plot, 1))
        self.plot.pressed.connect(self.press)

    @property
    def picture(self) -> QWidget:
        return self.plot

    @property
    def holds_axes(self) -> bool:
        return self.tab.playback.is_playing and self.workspace.position > 0 and self._axes_of is self.scene

    def choose_scene(self, shown: ShownRows, model: Model) -> Scene:
        raise NotImplementedError

    def decorate(self, scene: Scene, model: Model, drawing: Drawing) -> list[Entry]:
        """Draws what this view adds to its scene, and returns its part of the key."""
        return []

    def refresh(self) -> None:
        workspace, plot = self.workspace, self.plot
        prepared, model = workspace.prepared, workspace.model
        if prepared is None or model is None:
            self.scene = None
            plot.show_message(self.tab.absence)
            return
        self.scene = scene = self.choose_scene(prepared.shown, model)
        if plot.message or not self.holds_axes:
            plot.set_axes(*scene.axes(model))
            self._axes_of = scene
        drawing = scene.draw(model, workspace.threshold)
        plot.show_drawing(prepared.shown, drawing)
        self._show_selection(prepared.shown)
        entries = [
            *self.decorate(scene, model, drawing),
            *(point_entries(prepared.shown) if drawing.points else []),
        ]
        plot.set_key([*entries, *map(Entry, scene.notes)])
        plot.setAccessibleDescription(
            f"{plot.up.axis.label} against {plot.across.axis.label}, at step {workspace.step.number:,}. "
            f"{scene.describe(model)}"
        )

    def _show_selection(self, shown: ShownRows) -> None:
        self.plot.erase("selected")
        if self.plot.points is not None and self.workspace.selected_row is not None:
            own = shown.table_rows == self.workspace.selected_row
            xs, ys = self.plot.points
            self.plot.dots("selected", (xs[own], ys[own]), theme.colours.text, 17, hollow=True, depth=44)

    def press(self, pixel: QPointF, is_second_button: bool) -> None:
        point = self.plot.nearest(self.plot.points, pixel)
        if self.scene is not None:
            self.workspace.select_row(None if point is None else int(self.scene.shown.table_rows[point]))
