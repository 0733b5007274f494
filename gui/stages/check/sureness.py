"""The cards that show how sure the fit is."""

from collections.abc import Iterator

from PySide6.QtCore import QTimer

from core.analysis.bootstrap import bootstrap
from core.views.checking.uncertainty import Refit, bootstrap_chart, coefficient_chart, refit_of
from core.views.drawing.chart import Chart
from core.views.points import ShownRows
from core.views.training.moment import Moment
from core.views.training.scenes import AlongOneFeature, along
from core.words import tr
from gui.panels.calculation import Calculation
from gui.panels.plot_view import PlotView
from gui.stages.check.trained import TrainedPlotView
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button
from gui.widgets.layout import holding, row

# The first refits are drawn slowly enough to follow, and then several at a time.
MILLISECONDS_FOR_EACH, SLOW_REFITS = 120, 12


class CoefficientPlotView(TrainedPlotView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Coefficients"))
        self.plot.reshaped.connect(self.refresh_if_seen)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        page = self.plot.page
        most = max(3, int((page.height / page.scale - 70) / 17))
        return coefficient_chart(shown.problem, moment.model, self.tab.results.inference, most)


class BootstrapView(PlotView):
    """Its option is the feature along the bottom."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("How sure is the line?"))
        self._refits = Calculation[tuple[Refit, ...]](self)
        self._scene: AlongOneFeature | None = None
        self._name, self.drawn = "", 0
        self.across = Choice(
            tr("Feature across"), tr("The feature along the bottom."), self._choose, role="flat"
        )
        self.again = button(
            tr("Replay"), tr("Draw the refits again, one after another."), self._replay, "tool"
        )
        self.stop = button(tr("Cancel"), tr("Stop refitting."), self._refits.cancel, "tool")
        self._footer = holding(row(self.across, None, self.stop, self.again))
        self.add(self._footer)
        self._next = QTimer(self, interval=MILLISECONDS_FOR_EACH, singleShot=True)
        self._next.timeout.connect(self._draw_more)

    @property
    def option(self) -> str:
        return self._name

    def set_option(self, option: str) -> None:
        self._name, self._scene = option, None
        self.refresh_if_seen()

    def _choose(self, name: str) -> None:
        self.set_option(name)
        self.option_changed.emit()

    def _replay(self) -> None:
        self.set_option(self._name)

    def _draw_more(self) -> None:
        self.drawn += 1 + self.drawn // SLOW_REFITS
        self.refresh_if_seen()

    def chart(self) -> Chart | str:
        prepared = self.workspace.prepared
        self._footer.setVisible(prepared is not None)
        if prepared is None:
            return self.tab.absence
        if self._scene is None or self._scene.shown is not prepared.shown:
            self._scene, self.drawn = along(prepared.shown, self._name), 0
        scene, names = self._scene, [feature.name for feature in prepared.problem.recipe.features]
        self.across.offer(zip(names, names, strict=True))
        self.across.show_value(names[scene.features[0]])
        self.across.setVisible(len(names) > 1 and not self.is_quiet)

        def work() -> Iterator[tuple[Refit, ...]]:
            refits: tuple[Refit, ...] = ()
            for each in bootstrap(scene.problem):
                yield (refits := (*refits, refit_of(scene, each)))

        refits = self._refits.as_it_comes(scene, work) or ()
        self.stop.setVisible(self._refits.is_running)
        self.drawn = min(self.drawn, len(refits))
        if self.drawn < len(refits) and not self._next.isActive():
            self._next.start()
        return self._refits.absence if self._refits.error else bootstrap_chart(scene, refits[: self.drawn])
