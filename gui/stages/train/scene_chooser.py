"""The lists above the Fit plot that choose what its axes show, once there is more than one feature."""

from PySide6.QtWidgets import QWidget

from core.views.ids import SCENE_KEYS
from core.views.points import ShownRows
from core.views.training.scenes import Scene, chosen_scene, scene_kinds
from core.words import tr
from gui.state.workspace import Workspace
from gui.widgets.controls import Choice
from gui.widgets.layout import row


class SceneChooser(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.kind = Choice(tr("Kind of plot"), tr("What the Fit plot shows."), self._choose, role="flat")
        self.across = Choice(
            tr("Feature across"), tr("The feature along the bottom."), self._choose, role="flat"
        )
        self.up = Choice(tr("Feature up"), tr("The feature up the side."), self._choose, role="flat")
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
