"""The card with the cost curve."""

from core.views.drawing.chart import Chart
from core.views.training.cost import EVEN_STEPS, cost_chart
from core.words import tr
from gui.panels.plot_view import PlotView
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, tick


class CostView(PlotView):
    """Its option may hold the word "log", and one of "steps", "even" and "epochs"."""

    def __init__(self, tab: TabModel, name: str = "costPlot") -> None:
        super().__init__(tab, tr("Cost curve"))
        self.plot.setObjectName(name)
        self._along = ""
        self.along = Choice(
            tr("Along the bottom"),
            tr("Count steps, or passes over all the rows (epochs)."),
            self._choose,
            [("steps", tr("steps")), ("even", tr("steps, evenly")), ("epochs", tr("epochs"))],
            "flat",
        )
        tip = tr("Show each tenfold fall in the cost as the same drop.")
        self.log_scale = tick(tr("log scale"), tip, lambda _: self._choose(self._along))
        self.add_tools(self.along, self.log_scale)

    @property
    def option(self) -> str:
        return f"{'log' * self.log_scale.isChecked()} {self._along}".strip()

    def set_option(self, option: str) -> None:
        words = option.split()
        self.log_scale.setChecked("log" in words)
        self._along = next((word for word in words if word in ("steps", "even", "epochs")), "")
        self.refresh_if_seen()

    def _choose(self, along: str) -> None:
        self._along = along
        self.refresh()
        self.option_changed.emit()

    def chart(self) -> Chart | str:
        workspace, moment = self.workspace, self.moment
        if moment is None:
            return self.tab.absence
        along = self._along or ("epochs" if workspace.method.epochs is not None else "steps")
        has_batches = any(plan.batch_size for run in workspace.runs for plan in run.plans)
        matters = has_batches or along != "steps" or workspace.longest.last.number > EVEN_STEPS
        self.along.show_value(along)
        self.along.setVisible(matters and not self.is_quiet)
        self.log_scale.setVisible(not self.is_quiet)
        return cost_chart(moment, self.log_scale.isChecked(), along == "epochs", along == "even")
