"""The cards that show each row's error."""

from core.analysis.residuals import RowChecks, row_checks
from core.views.checking.errors import errors_chart, leverage_chart, qq_chart
from core.views.drawing.chart import Chart
from core.views.points import MAX_POINTS, ShownRows, sample_note
from core.views.training.moment import Moment
from core.words import tr
from gui.panels.calculation import Calculation
from gui.stages.check.trained import TrainedPlotView
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice

# A column of more labels than this would be an axis of nothing but names.
MAX_LABELS = 60


class ErrorsView(TrainedPlotView):
    """Its option is the column that the errors are shown against, if not the prediction."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Errors"))
        self._column = ""
        tip = tr("Errors that bend or fan out along a column show what the model lacks.")
        self.against = Choice(tr("Errors against"), tip, self._choose, role="flat")
        self._offered_for: object = None
        self.add_tools(self.against)

    @property
    def option(self) -> str:
        return self._column

    def set_option(self, option: str) -> None:
        self._column = option
        self.refresh_if_seen()

    def _choose(self, column: str) -> None:
        self.set_option(column)
        self.option_changed.emit()

    def refresh(self) -> None:
        super().refresh()
        self.against.setVisible(self.plot.chart is not None and not self.is_quiet)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        problem, verdict = shown.problem, self.tab.results.verdict
        if self._offered_for is not shown:
            self._offered_for = shown
            others = (c.name for c in problem.table.columns if len(c.levels) <= MAX_LABELS)
            names = dict.fromkeys([*(feature.name for feature in problem.recipe.features), *others])
            offers = [
                (name, tr("against {name}", name=name)) for name in names if name != problem.target.name
            ]
            self.against.offer([("", tr("against the prediction")), *offers])
        self.against.show_value(self._column)
        if self.against.value is None:
            self.against.show_value("")
        unusual = verdict.unusual_rows if verdict and self.tab.results.is_at_optimum else ()
        return errors_chart(shown, moment.model, self.against.value, unusual)


class _RowChecksView(TrainedPlotView):
    """These are measured at the best fit."""

    def __init__(self, tab: TabModel, name: str) -> None:
        super().__init__(tab, name)
        self._checks = Calculation[RowChecks](self)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart | str:
        problem = shown.problem
        if not (self.tab.results.is_at_optimum or problem.optimum.separated):
            return tr("This is measured at the best fit, and this step is not there.")
        checks = self._checks.of(problem, lambda: row_checks(problem, problem.optimum.theta, MAX_POINTS))
        if checks is None:
            return self._checks.absence
        return self.chart_from(shown, checks, sample_note(len(checks.rows), len(problem.train)))

    def chart_from(self, shown: ShownRows, checks: RowChecks, note: str) -> Chart | str:
        raise NotImplementedError


class QuantilesView(_RowChecksView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Q-Q plot"))

    def chart_from(self, shown: ShownRows, checks: RowChecks, note: str) -> Chart | str:
        return str(checks.withheld) if shown.problem.design.perfect else qq_chart(checks, note)


class LeverageView(_RowChecksView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Leverage"))

    def chart_from(self, shown: ShownRows, checks: RowChecks, note: str) -> Chart | str:
        return str(checks.withheld) if checks.withheld else leverage_chart(checks, note)
