"""These cards plot how the trained model does: its errors, its classes and how sure its fit is."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QTimer

from core.analysis.bootstrap import bootstrap
from core.analysis.effects import Effects, feature_effects
from core.analysis.residuals import RowChecks, row_checks
from core.analysis.scores import ClassScores
from core.errors import UserError
from core.model.settings import MAX_LEVEL, MIN_LEVEL
from core.training.problem import Problem
from core.views.checking.classes import calibration_chart, confusion_chart, roc_chart
from core.views.checking.effects import Grid, effect_chart, effect_name, effects_chart, grid_for
from core.views.checking.errors import actual_chart, errors_chart, leverage_chart, qq_chart
from core.views.checking.uncertainty import Refit, bootstrap_chart, coefficient_chart, refit_of
from core.views.drawing.chart import Chart
from core.views.points import MAX_POINTS, ShownRows, sample_note
from core.views.training.moment import Moment
from core.views.training.scenes import AlongOneFeature, along
from core.words import tr
from gui.panels.controls import ThresholdControl
from gui.panels.view import Calculation, PlotView
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import Choice, button
from gui.widgets.layout import holding, row
from gui.widgets.text_fields import NumberField

# A column of more labels than this would be an axis of nothing but names.
MAX_LABELS = 60
OUTCOME_KEY = "effects.class"  # not shown
# The first refits are drawn slowly enough to follow, and then several at a time.
MILLISECONDS_FOR_EACH, SLOW_REFITS = 120, 12


def why_not_checked(tab: TabModel) -> str:
    """Returns why there is no model to check, or an empty string if there is one."""
    run = tab.workspace.run
    if run is None or tab.workspace.prepared is None:
        return tab.placeholder
    if run.status == "diverged" and tab.workspace.has_ended:
        return tr("This run diverged, so there is no model to check.")
    return (
        ""
        if tab.workspace.is_trained
        else tr("Press Train. Then you can see here how good the trained model is.")
    )


class TrainedPlotView(PlotView):
    def chart(self) -> Chart | str | None:
        prepared, moment = self.workspace.prepared, self.workspace.moment
        if (reason := why_not_checked(self.tab)) or prepared is None or moment is None:
            return reason
        return self.chart_of(prepared.shown, moment)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart | str | None:
        raise NotImplementedError


class LevelControl(NumberField):
    """Takes the confidence level of every interval, in per cent."""

    def __init__(self, tab: TabModel) -> None:
        tip = tr("The confidence level of every interval and test, in percent.")
        super().__init__(tr("Confidence level, %"), tip, self._change)
        self._workspace = tab.workspace
        self.label.setMinimumWidth(round(1.1 * self.label.fontMetrics().horizontalAdvance(self.label.text())))
        self.field.setMaximumWidth(theme.pixels(56))
        self._workspace.step_changed.connect(self._show)
        self._show()

    def _change(self, value: float) -> None:
        if not 100 * MIN_LEVEL <= value <= 100 * MAX_LEVEL:
            raise UserError(tr("Type a level from 50 to 99.9."))
        self._workspace.change_intervals(level=round(value / 100, 12))

    def _show(self) -> None:
        self.show_value(100 * self._workspace.intervals.level)


class EffectsView(TrainedPlotView):
    """Shows the largest effects side by side, or alone the one that its option names."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.looks_changed, mouse="open")
        self._effects = Calculation[Effects](self)
        self._drawn: Problem | None = None
        self._grid: Grid | None = None
        self._panels: tuple[Effects, Grid, Chart] | None = None  # the last drawn, which is slow to make
        self._names: list[str] = []
        tip = tr("Show the largest effects together, or one feature alone.")
        self.which = Choice(tr("Feature"), tip, self.choose_option, role="flat")
        tip = tr("The class whose probability is shown.")
        self.outcome = Choice(tr("Class"), tip, partial(self.workspace.choose, OUTCOME_KEY), role="flat")
        self.add_tools(self.outcome, self.which)
        self.plot.reshaped.connect(self.refresh_if_seen)
        self.plot.chosen.connect(self._open)

    def _open(self, x: float, y: float) -> None:
        if self._grid and (panel := self._grid.panel_at(x, y)) is not None:
            self.choose_option(self._names[panel])

    def refresh(self) -> None:
        super().refresh()
        for choice in (self.which, self.outcome):
            choice.setVisible(self.plot.chart is not None and choice.count() > 2)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart | str | None:
        problem, model = shown.problem, moment.model
        classes, chosen = problem.target.classes, self.workspace.looks.choices.get(OUTCOME_KEY, "")
        outcome = classes.index(chosen) if len(classes) > 2 and chosen in classes else None
        found = self._effects.of(
            (problem, model.theta.tobytes(), outcome), lambda: feature_effects(problem, model, outcome)
        )
        if found is None:
            # While the same model trains, its last picture stays until the next is ready.
            return None if self._drawn is problem and self.plot.chart else self._effects.placeholder
        self._drawn, self._names = problem, [effect_name(problem, each) for each in found.largest_first]
        self.which.offer([("", tr("the largest")), *zip(self._names, self._names, strict=True)])
        self.which.show_value(self.option, otherwise=0)
        self.outcome.offer(zip(classes, problem.target.shown_classes, strict=True))
        self.outcome.show_value(classes[found.outcome] if classes else None)
        if self.which.value or len(self._names) == 1:
            self._grid = None
            return effect_chart(problem, found, found.largest_first[max(0, self.which.currentIndex() - 1)])
        self._grid = grid_for(self.plot.page, found)
        if self._panels is None or self._panels[0] is not found or self._panels[1] != self._grid:
            self._panels = found, self._grid, effects_chart(problem, found, self._grid)
        return self._panels[2]


class ActualView(TrainedPlotView):
    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        return actual_chart(shown, moment.model)


class ErrorsView(TrainedPlotView):
    """Plots each row's residual against the prediction, or against the column that its option names."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        tip = tr(
            "Choose a column for the horizontal axis. If the residuals form a curve, or their spread "
            "changes, the model does not describe that column's effect well."
        )
        self.against = Choice(tr("Residuals against"), tip, self.choose_option, role="flat")
        self._offered_for: object = None
        self.add_tools(self.against)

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
        self.against.show_value(self.option, otherwise=0)
        unusual = verdict.unusual_rows if verdict and self.tab.results.is_at_optimum else ()
        return errors_chart(shown, moment.model, self.against.value, unusual)


class _RowChecksView(TrainedPlotView):
    """Plots measures of each row that are defined only at the best fit."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self._checks = Calculation[RowChecks](self)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart | str:
        problem = shown.problem
        if not (self.tab.results.is_at_optimum or problem.optimum.separated):
            return tr("This plot needs the best fit, and training has not reached the best fit yet.")
        checks = self._checks.of(problem, lambda: row_checks(problem, problem.optimum.theta, MAX_POINTS))
        if checks is None:
            return self._checks.placeholder
        return self.chart_from(shown, checks, sample_note(len(checks.rows), len(problem.train)))

    def chart_from(self, shown: ShownRows, checks: RowChecks, note: str) -> Chart | str:
        raise NotImplementedError


class QuantilesView(_RowChecksView):
    def chart_from(self, shown: ShownRows, checks: RowChecks, note: str) -> Chart | str:
        return str(checks.withheld) if shown.problem.design.perfect else qq_chart(checks, note)


class LeverageView(_RowChecksView):
    def chart_from(self, shown: ShownRows, checks: RowChecks, note: str) -> Chart | str:
        return str(checks.withheld) if checks.withheld else leverage_chart(checks, note)


class _ThresholdView(TrainedPlotView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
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
    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart | str:
        judgement, scores = self.tab.results.judgement, self.scores
        if judgement is None or scores is None:
            return self.tab.placeholder
        note = tr("estimated from some of the rows") if judgement.is_estimate else ""
        return confusion_chart(shown.problem, scores.confusion, note)


class RocView(_ThresholdView):
    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        return roc_chart(
            shown.problem, moment.model, moment.threshold, self.scores.auc if self.scores else None
        )


class CalibrationView(TrainedPlotView):
    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        return calibration_chart(shown.problem, moment.model, self.workspace.intervals.level)


class CoefficientPlotView(TrainedPlotView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.add_tools(LevelControl(tab))
        self.plot.reshaped.connect(self.refresh_if_seen)

    def chart_of(self, shown: ShownRows, moment: Moment) -> Chart:
        page = self.plot.page
        room = max(3, int((page.height / page.scale - 70) / 17))
        return coefficient_chart(shown.problem, moment.model, self.tab.results.inference, room)


class BootstrapView(PlotView):
    """Draws the bootstrap's refits one after another. Its option is the feature along the bottom."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self._refits = Calculation[tuple[Refit, ...]](self)
        self._scene: AlongOneFeature | None = None
        self.drawn = 0
        tip = tr("Choose the feature on the horizontal axis.")
        self.across = Choice(tr("Feature on the x-axis"), tip, self.choose_option, role="flat")
        tip = tr("Draw the bootstrap fits again, one after another.")
        self.again = button(tr("Replay"), tip, lambda: self.set_option(self.option), "tool")
        self.stop = button(tr("Cancel"), tr("Stop the bootstrap."), self._refits.cancel, "tool")
        self._footer = holding(row(self.across, None, self.stop, self.again))
        self.add(self._footer)
        self._next = QTimer(self, interval=MILLISECONDS_FOR_EACH, singleShot=True)
        self._next.timeout.connect(self._draw_more)

    def set_option(self, option: str) -> None:
        self._scene = None
        super().set_option(option)

    def _draw_more(self) -> None:
        self.drawn += 1 + self.drawn // SLOW_REFITS
        self.refresh_if_seen()

    def chart(self) -> Chart | str:
        prepared = self.workspace.prepared
        self._footer.setVisible(prepared is not None)
        if prepared is None:
            return self.tab.placeholder
        if self._scene is None or self._scene.shown is not prepared.shown:
            self._scene, self.drawn = along(prepared.shown, self.option), 0
        scene, names = self._scene, [feature.name for feature in prepared.problem.recipe.features]
        self.across.offer(zip(names, names, strict=True))
        self.across.show_value(names[scene.features[0]])
        self.across.setVisible(len(names) > 1 and not self.is_quiet)

        def work() -> Iterator[tuple[Refit, ...]]:
            refits: tuple[Refit, ...] = ()
            for each in bootstrap(scene.problem):
                yield (refits := (*refits, refit_of(scene, each)))

        refits = self._refits.latest_of(scene, work) or ()
        self.stop.setVisible(self._refits.is_running)
        self.drawn = min(self.drawn, len(refits))
        if self.drawn < len(refits) and not self._next.isActive():
            self._next.start()
        return (
            self._refits.placeholder if self._refits.error else bootstrap_chart(scene, refits[: self.drawn])
        )
