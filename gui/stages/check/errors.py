"""What the model gets wrong."""

from PySide6.QtCore import Qt

from core.engine.model import Model
from core.views.scenes import Drawing, Residuals, Roc, Scene
from core.views.shown_rows import ShownRows
from gui.panels.scene_view import SceneView
from gui.plots.key import Entry
from gui.plots.pens import dash_of
from gui.state.tab_model import TabModel
from gui.theme import theme


class ResidualsView(SceneView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "Residual plot")

    def choose_scene(self, shown: ShownRows, model: Model) -> Scene:
        return self.scene if self.scene and self.scene.shown is shown else Residuals(shown)

    def decorate(self, scene: Scene, model: Model, drawing: Drawing) -> list[Entry]:
        return [Entry("no error", theme.colours.best, style=Qt.PenStyle.DotLine)]


class RocView(SceneView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "ROC curve")

    def choose_scene(self, shown: ShownRows, model: Model) -> Scene:
        return self.scene if self.scene and self.scene.shown is shown else Roc(shown)

    def decorate(self, scene: Scene, model: Model, drawing: Drawing) -> list[Entry]:
        colours, judgement = theme.colours, self.tab.results.judgement
        area = getattr(judgement.test or judgement.train, "auc", None) if judgement else None
        entries = [Entry("this threshold", colours.model, "o")]
        if drawing.lines_are_classes:
            entries = [
                Entry(label, colours.of_class(k), style=dash_of(k))
                for k, label in enumerate(model.target.classes)
            ]
        entries.append(Entry("guessing", colours.best, style=Qt.PenStyle.DotLine))
        return entries if area is None else [*entries, Entry(f"AUC {area:.3f}")]
