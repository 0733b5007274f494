"""The cards that show how well classes are told apart."""

from core.analysis.scores import ClassScores
from core.views.checking.classes import calibration_chart, confusion_chart, roc_chart
from core.views.drawing.chart import Chart
from core.views.points import ShownRows
from core.views.training.moment import Moment
from core.words import tr
from gui.panels.controls.special import ThresholdControl
from gui.stages.check.trained import TrainedPlotView
from gui.state.tab_model import TabModel


class _ThresholdView(TrainedPlotView):
    def __init__(self, tab: TabModel, name: str) -> None:
        super().__init__(tab, name)
        self.threshold = ThresholdControl(tab)
        self.add(self.threshold)

    def refresh(self) -> None:
        super().refresh()
        run = self.workspace.run
        has_two = run is not None and len(run.problem.target.classes) == 2
        self.threshold.setVisible(has_two and self.plot.chart is not None and not self.is_quiet)

    @property
    def scores(self) -> ClassScores | None:
        judgement = self.tab.results.judgement
        scores = judgement and (judgement.test or judgement.train)
        return scores if isinstance(scores, ClassScores) else None


class ConfusionView(_ThresholdView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Confusion matrix"))

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart | str:
        judgement, scores = self.tab.results.judgement, self.scores
        if judgement is None or scores is None:
            return self.tab.absence
        return confusion_chart(shown.problem, scores.confusion, tr("from a sample") * judgement.is_estimate)


class RocView(_ThresholdView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("ROC curve"))

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        return roc_chart(
            shown.problem, moment.model, moment.threshold, self.scores.auc if self.scores else None
        )


class CalibrationView(TrainedPlotView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Calibration"))

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        return calibration_chart(shown.problem, moment.model)
