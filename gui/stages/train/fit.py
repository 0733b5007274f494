"""The Fit card plots the data with the model on it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from core.table import Floats
from core.views.drawing.chart import Chart
from core.views.ids import EXTRAS, SCENE_KEYS
from core.views.points import ShownRows
from core.views.training.bands import bands_of
from core.views.training.fit import fit_chart
from core.views.training.scenes import AlongOneFeature, Scene, chosen_scene, scene_kinds
from core.words import tr
from gui.panels.controls import ThresholdControl
from gui.panels.view import PlotView
from gui.plots.plot import Switch
from gui.stages.train.hand_tools import HandTools
from gui.state.tab_model import TabModel
from gui.state.workspace import Workspace
from gui.widgets.controls import Choice
from gui.widgets.layout import row

# Under this key a tab remembers the tags of the extras that are switched on.
EXTRAS_KEY = "fit.extras"  # not shown


class FitView(PlotView):
    """Plots the fit. Its options are the hand tools "line" and "points", or "squares" or "range" to draw."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.looks_changed, name=tr("Fit plot"))
        self.plot.setObjectName("fitPlot")
        self.scene: Scene | None = None
        self.chooser = SceneChooser(tab.workspace)
        self.hand = HandTools(tab.workspace, self.plot)
        self.threshold = ThresholdControl(tab)
        self._preview: Floats | None = None
        self.add_tools(self.chooser, self.hand)
        self.add(self.threshold)
        self.hand.changed.connect(self.refresh_if_seen)
        self.hand.tool_chosen.connect(self.option_changed)
        tab.workspace.pointed_at.connect(self._point_at)

    @property
    def option(self) -> str:
        return self.hand.tool or self._option

    def set_option(self, option: str) -> None:
        self._option = option if option in ("squares", "range") else ""
        self.hand.choose(option)

    def _point_at(self, theta: Floats | None) -> None:
        """Previews the model that is under the mouse on the landscape."""
        self._preview = theta
        self.refresh_if_seen()

    @property
    def _extras(self) -> set[str]:
        """Gives the extras on show. A lesson has the best line, which it hides when it must."""
        chosen = set(self.workspace.looks.choices.get(EXTRAS_KEY, "").split())
        has_range = self._option == "range" and not self.hides_answers
        return ({"best"} if self.is_quiet else chosen) | ({"band"} if has_range else set())

    def switch(self, tag: str, is_on: bool) -> None:
        extras = self._extras | {tag} if is_on else self._extras - {tag}
        self.workspace.choose(EXTRAS_KEY, " ".join(sorted(extras)))

    def _switches(self, scene: Scene) -> list[Switch]:
        tags = EXTRAS if isinstance(scene, AlongOneFeature) else ["best"] if scene.lines_move else []
        return [
            Switch(tr(name), tr(tip), tag in self._extras, partial(self.switch, tag))
            for tag, (name, tip) in EXTRAS.items()
            if tag in tags and not self.is_quiet
        ]

    def chart(self) -> Chart | str:
        prepared, moment = self.workspace.prepared, self.workspace.moment
        results, hand = self.tab.results, self.hand
        self.scene = scene = self.chooser.scene_for(prepared.shown) if prepared and moment else None
        hand.follow(scene)
        has_threshold = scene is not None and len(scene.problem.target.classes) == 2
        self.threshold.setVisible(has_threshold and not self.is_quiet)
        self.chooser.setVisible(scene is not None and not self.is_quiet)
        hand.setVisible(not self.is_quiet or bool(hand.tool))
        if scene is None or moment is None:
            self._preview = None
            return self.tab.placeholder
        self.plot.offer(self._switches(scene))
        # A square's area is its row's share of the cost, which is not so for any other loss.
        is_cost_squared = scene.problem.spec.loss == "squared"
        can_preview = self._preview is not None and len(self._preview) == len(moment.step.theta)
        has_bands, inference = "band" in self._extras, None if self._option == "range" else results.inference
        chart = fit_chart(
            scene,
            moment,
            values=results.values if results.prediction else None,
            bands=bands_of(results.ranges, self.workspace.intervals, inference) if has_bands else (),
            preview=self._preview if can_preview else None,
            trail="trail" in self._extras,
            squares=self._option == "squares" or (hand.tool == "line" and is_cost_squared),
            handle=hand.handle if hand.tool == "line" else None,
            hint="" if self.is_quiet and hand.tool == "line" else hand.hint,
        ).without(*EXTRAS.keys() - self._extras)
        # Someone who fits by hand is not shown the answer until they train.
        return chart.without("best") if hand.tool == "line" and not moment.index else chart


class SceneChooser(QWidget):
    """These lists choose what the Fit plot's axes show, once there is more than one feature."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.kind = Choice(tr("Kind of plot"), tr("What the Fit plot shows."), self._choose, role="flat")
        tip = tr("Choose the feature on the horizontal axis.")
        self.across = Choice(tr("Feature on the x-axis"), tip, self._choose, role="flat")
        tip = tr("Choose the feature on the vertical axis.")
        self.up = Choice(tr("Feature on the y-axis"), tip, self._choose, role="flat")
        self.setLayout(row(self.kind, self.across, self.up, spacing=4))
        self._scene: Scene | None = None
        self._chosen: list[str] = []

    def scene_for(self, shown: ShownRows) -> Scene:
        chosen = [self._workspace.looks.choices.get(key, "") for key in SCENE_KEYS]
        if self._scene is not None and self._scene.shown is shown and chosen == self._chosen:
            return self._scene
        self._chosen, self._scene = chosen, (scene := chosen_scene(shown, *chosen))
        recipe = shown.problem.recipe
        names = [feature.name for feature in recipe.features]
        self.kind.offer((id, tr(kind.title)) for id, kind in scene_kinds(shown.problem).items())
        self.kind.show_value(scene.id)
        for side, choice in enumerate((self.across, self.up)):
            choice.offer(zip(names, names, strict=True))
            choice.show_value(names[scene.features[side]] if side < len(scene.features) else None)
            choice.setVisible(len(names) > len(scene.features) > side)
        self.kind.setVisible(len(recipe.terms) > 1 or len(names) > 1)
        return scene

    def _choose(self, _: object) -> None:
        values = [choice.value or "" for choice in (self.kind, self.across, self.up)]
        for key, value in zip(SCENE_KEYS, values, strict=True):
            self._workspace.choose(key, value)
