"""What the cards of Check share: most have nothing to say of a model that is not trained."""

from core.views.drawing.chart import Chart
from core.views.points import ShownRows
from core.views.training.moment import Moment
from core.words import tr
from gui.panels.plot_view import PlotView
from gui.state.tab_model import TabModel


def why_not_checked(tab: TabModel) -> str:
    """Empty if there is a model to check."""
    run = tab.workspace.run
    if run is None or tab.workspace.prepared is None:
        return tab.absence
    if run.status == "diverged" and tab.workspace.has_ended:
        return tr("This run diverged, so there is no model to check.")
    return "" if tab.workspace.is_trained else tr("Press Train. This shows how the trained model does.")


class TrainedPlotView(PlotView):
    def chart(self) -> Chart | str | None:
        prepared, moment = self.workspace.prepared, self.moment
        if (reason := why_not_checked(self.tab)) or prepared is None or moment is None:
            return reason
        return self.chart_of(prepared.shown, moment)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart | str | None:
        raise NotImplementedError
