"""The data with the model on it: the view that a class watches."""

import numpy as np
from PySide6.QtCore import QPointF

from core.analysis.comparison import labels
from core.engine.model import Model
from core.engine.problem import Problem
from core.table import Floats
from core.views.scenes import ClassMap, Curve, Drawing, Line, PredictedAgainstActual, Scene
from core.views.shown_rows import ShownRows
from gui.panels.controls.model import ThresholdControl
from gui.panels.scene_view import SceneView
from gui.plots.base import joined
from gui.plots.key import Entry
from gui.plots.pens import DASHED, DOTTED, dash_of, pen, run_entry, run_pen
from gui.stages.train.hand_tools import HandTools
from gui.stages.train.scene_chooser import SceneChooser
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.layout import holding, row

# Earlier steps that stay on the plot as a faint trail.
TRAIL = (0, 1, 2, 3, 4, 6, 8, 11, 15, 25, 50, 100, 250)


class FitView(SceneView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "Fit plot")
        self.plot.setObjectName("fitPlot")
        self.chooser = SceneChooser()
        self.hand = HandTools(tab.workspace, self.plot)
        self.threshold = ThresholdControl(tab)
        self._footer = holding(row(self.chooser, (self.threshold, 20), None, spacing=8))
        self.add_tools(self.hand)
        self.add(self._footer)
        # The lines of parameters that do not change from frame to frame.
        self._remembered: dict[tuple[Problem, bytes], Line] = {}
        self._remembered_for: object = None
        self.chooser.changed.connect(self.refresh)
        self.hand.changed.connect(self.refresh)
        tab.workspace.pointed_at.connect(self._preview)

    @property
    def holds_axes(self) -> bool:
        return self.hand.is_dragging or super().holds_axes

    def choose_scene(self, shown: ShownRows, model: Model) -> Scene:
        scene = self.chooser.scene_for(shown)
        values = self.tab.results.values
        if isinstance(scene, Curve) and values is not None:
            # The axes reach out to where the prediction will end up, and so hold still on its way there.
            best = shown.problem.model(shown.problem.optimum.theta)
            return scene.reaching(scene.place(best, values))
        return scene

    def refresh(self) -> None:
        super().refresh()
        self.hand.follow(self.scene)
        self.threshold.setVisible(bool(self.scene and len(self.scene.problem.target.classes) == 2))
        self._footer.setVisible(self.scene is not None and not self.is_quiet)

    @property
    def option(self) -> str:
        return self.hand.tool

    def set_option(self, option: str) -> None:
        self.hand.choose(option)

    def press(self, pixel: QPointF, is_second_button: bool) -> None:
        if not self.hand.press(pixel, is_second_button):
            super().press(pixel, is_second_button)

    def _remembered_line(self, scene: Scene, theta: Floats, problem: Problem | None = None) -> Line:
        """Of the scene's own problem, unless another is given."""
        threshold, problem = self.workspace.threshold, problem or scene.problem
        if self._remembered_for != (scene, threshold) or len(self._remembered) > 200:
            self._remembered_for, self._remembered = (scene, threshold), {}
        if (key := (problem, theta.tobytes())) not in self._remembered:
            self._remembered[key] = joined(scene.draw(problem.model(theta), threshold).lines)
        return self._remembered[key]

    def decorate(self, scene: Scene, model: Model, drawing: Drawing) -> list[Entry]:
        colours, plot, results = theme.colours, self.plot, self.tab.results
        for name in ("best", "trail", "band", "preview"):
            plot.erase(name)
        plot.show_prediction(None if results.values is None else scene.place(model, results.values))
        step = f"step {self.workspace.step.number:,}"
        if self.workspace.kept and (run := self.workspace.run):
            step = labels(self.workspace.runs)[self.workspace.runs.index(run)]
        entries = [Entry(step, colours.model) if drawing.lines else Entry(step)]
        if drawing.lines_are_classes:
            entries = [
                Entry(c, colours.of_class(k), style=dash_of(k)) for k, c in enumerate(model.target.classes)
            ]
        if isinstance(scene, Curve) and scene.problem.is_linear:
            heights = drawing.lines[0][1]
            for side, is_out in (
                ("below", heights < plot.up.axis.low),
                ("above", heights > plot.up.axis.high),
            ):
                entries += [Entry(f"(now {side} the plot)")] if is_out.all() else []
        if isinstance(scene, PredictedAgainstActual):
            entries.append(Entry("exactly right", colours.best, style=DOTTED))
        if isinstance(scene, Curve | ClassMap):
            entries += self._show_best_and_trail(scene, drawing)
        if (
            isinstance(scene, Curve)
            and scene.problem.is_linear
            and results.inference
            and results.inference.sigma
        ):
            plot.show_band(*scene.band(model, results.inference))
            entries.append(Entry("95% range", colours.model, "s", hollow=True))
        return [*entries, *self._show_kept(scene), *([Entry(self.hand.hint)] if self.hand.hint else [])]

    def _show_best_and_trail(self, scene: Scene, drawing: Drawing) -> list[Entry]:
        run, colours = self.workspace.run, theme.colours
        if run and not drawing.lines_are_classes and isinstance(scene, Curve) and not self.workspace.kept:
            trail = [
                self._remembered_line(scene, run.steps[i].theta) for i in TRAIL if i < self.workspace.index
            ]
            self.plot.line(
                "trail", joined(trail), pen(colours.model, 1 / theme.line_width(1), opacity=0.3), depth=8
            )
        if scene.problem.optimum.separated or self.hides_answers or self.hand.hides_the_answer:
            return []
        best = self._remembered_line(scene, scene.problem.optimum.theta)
        self.plot.line("best", best, pen(colours.best, 1.5, DASHED), depth=25)
        return [Entry("best possible", colours.best, style=DASHED)]

    def _show_kept(self, scene: Scene) -> list[Entry]:
        workspace, entries = self.workspace, list[Entry]()
        if isinstance(scene, Curve | ClassMap):
            for k, (run, label) in enumerate(zip(workspace.runs, labels(workspace.runs), strict=True)):
                if run is not workspace.run:
                    line = self._remembered_line(
                        scene, run.steps[run.index_at(workspace.position)].theta, run.problem
                    )
                    self.plot.line(f"kept {len(entries)}", line, run_pen(k, 2), depth=28)
                    entries.append(run_entry(k, label))
        self.plot.erase("kept", keep=len(entries))
        return entries

    def _preview(self, theta: Floats | None) -> None:
        """The model under the mouse on the landscape."""
        self.plot.erase("preview")
        if theta is None or self.scene is None or not self.isVisible():
            return
        drawing = self.scene.draw(self.scene.problem.model(theta), self.workspace.threshold)
        if isinstance(self.scene, Curve | ClassMap):
            self.plot.line("preview 0", joined(drawing.lines), pen(theme.colours.text, 2), depth=35)
        elif drawing.points is not None:
            few = np.s_[:: len(drawing.points[0]) // 300 + 1]
            self.plot.dots(
                "preview 1",
                (drawing.points[0][few], drawing.points[1][few]),
                theme.colours.text,
                4,
                opacity=0.6,
            )
