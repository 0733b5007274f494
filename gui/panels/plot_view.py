"""A plot view is a card that shows one chart."""

from PySide6.QtCore import SignalInstance

from core.views.drawing.chart import Chart
from core.views.training.moment import Moment
from gui.panels.view import View
from gui.plots.plot import Mouse, Plot
from gui.state.tab_model import TabModel


class PlotView(View):
    """Rows that are selected on its plot are selected everywhere."""

    def __init__(self, tab: TabModel, name: str, *signals: SignalInstance, mouse: Mouse = "select") -> None:
        super().__init__(tab, *signals)
        self.plot = Plot(name, mouse)
        self.add((self.plot, 1))
        self.plot.rows_selected.connect(self.workspace.select_rows)
        self.workspace.selection_changed.connect(self._show_selection)

    def chart(self) -> Chart | str | None:
        """Returns the chart, or a sentence on why there is none, or None to leave what is on show."""
        raise NotImplementedError

    @property
    def moment(self) -> Moment | None:
        workspace, run = self.workspace, self.workspace.run
        return Moment(run, workspace.position, workspace.kept, workspace.threshold) if run else None

    def refresh(self) -> None:
        chart = self.chart()
        if isinstance(chart, str):
            self.plot.show_message(chart)
        elif chart is not None:
            self.plot.show_chart(chart.without("best") if self.hides_answers else chart)
        self._show_selection()

    def _show_selection(self) -> None:
        self.plot.show_selection(self.workspace.selected_rows)
