"""The lists under the Fit plot that choose what its axes show, once there is more than one feature."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.views.scenes import (
    ClassMap,
    Curve,
    PredictedAgainstActual,
    Scene,
    ScoreAgainstChance,
    default_scene,
)
from core.views.shown_rows import ShownRows
from gui.widgets.controls import Choice
from gui.widgets.layout import row


class SceneChooser(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.kind = Choice("Kind of plot", "What the Fit plot shows.", self._choose, role="tool")
        self.across = Choice("Feature across", "The feature along the bottom.", self._choose, role="tool")
        self.up = Choice("Feature up", "The feature up the side.", self._choose, role="tool")
        self.setLayout(row(self.kind, self.across, self.up, spacing=4))
        self._scene: Scene | None = None

    def scene_for(self, shown: ShownRows) -> Scene:
        old = self._scene
        if old is not None and old.shown is shown:
            return old
        names = [feature.name for feature in shown.problem.recipe.features]
        kinds: dict[type[Scene], str] = {Curve: "Along one feature"}
        if shown.problem.is_linear:
            kinds[PredictedAgainstActual] = "Predicted against actual"
        elif len(names) > 1:
            kinds[ClassMap] = "Map of two features"
        if len(shown.problem.target.classes) == 2:
            kinds[ScoreAgainstChance] = "Score against chance"
        self.kind.offer(kinds.items())
        # A choice lasts for as long as the features do.
        if old is not None and type(old) in kinds and names == [f.name for f in old.problem.recipe.features]:
            return self._show(type(old)(shown, *old.features))
        for features in (self.across, self.up):
            features.offer(enumerate(names))
        self.across.show_value(0)
        self.up.show_value(min(1, len(names) - 1))
        return self._show(default_scene(shown))

    def _show(self, scene: Scene) -> Scene:
        self._scene, count = scene, len(scene.shown.inputs)
        self.kind.show_value(type(scene))
        for choice, feature in zip((self.across, self.up), scene.features, strict=False):
            choice.show_value(feature)
        self.kind.setVisible(count > 1 or len(scene.problem.recipe.terms) > 1)
        self.across.setVisible(count > len(scene.features) > 0)
        self.up.setVisible(count > len(scene.features) > 1)
        return scene

    def _choose(self, _: object) -> None:
        if self._scene is None:
            return
        kind, across, up = self.kind.value, self.across.value, self.up.value
        if up == across:
            up = (across + 1) % len(self._scene.shown.inputs)
        features = {Curve: (across,), ClassMap: (across, up)}.get(kind, ())
        self._show(kind(self._scene.shown, *features))
        self.changed.emit()
