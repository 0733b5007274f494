"""These cards plot the cost at each step, for the current run and for a race of kept runs."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu

from core.analysis.races import RACES
from core.views.description import run_cells
from core.views.drawing.chart import Chart, remarks
from core.views.drawing.colours import run_colour
from core.views.training.cost import EVEN_STEPS, cost_chart
from core.words import tr
from gui.panels.view import PlotView
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import Choice, button, tick
from gui.widgets.layout import holding, row
from gui.widgets.text_table import TextTable


class CostView(PlotView):
    """Plots the cost. Its option may hold the word "log", and one of "steps", "even" and "epochs"."""

    def __init__(self, tab: TabModel, name: str = "costPlot") -> None:
        super().__init__(tab, name=tr("Cost curve"))
        self.plot.setObjectName(name)
        self.along = Choice(
            tr("Horizontal axis"),
            tr(
                "Choose whether the axis counts steps or epochs. In one epoch, every training row is "
                "used once."
            ),
            lambda along: self._choose(along, self.log_scale.isChecked()),
            [("steps", tr("steps")), ("even", tr("steps, evenly spaced")), ("epochs", tr("epochs"))],
            "flat",
        )
        tip = tr("Use a logarithmic scale, so that small changes late in the run can be seen.")
        self.log_scale = tick(tr("log scale"), tip, lambda is_log: self._choose(self._along, is_log))
        self.add_tools(self.along, self.log_scale)

    @property
    def _along(self) -> str:
        return next((word for word in self.option.split() if word in ("steps", "even", "epochs")), "")

    def _choose(self, along: str, is_log: bool) -> None:
        self.choose_option(f"log {along}".strip() if is_log else along)  # not shown

    def chart(self) -> Chart | str:
        workspace, moment = self.workspace, self.workspace.moment
        self.log_scale.setChecked("log" in self.option.split())
        if moment is None:
            return self.tab.placeholder
        along = self._along or ("epochs" if workspace.method.epochs is not None else "steps")
        has_batches = any(plan.batch_size for run in workspace.runs for plan in run.plans)
        matters = has_batches or along != "steps" or workspace.longest.last.number > EVEN_STEPS
        self.along.show_value(along)
        self.along.setVisible(matters and not self.is_quiet)
        self.log_scale.setVisible(not self.is_quiet)
        return cost_chart(moment, self.log_scale.isChecked(), along == "epochs", along == "even")


class RaceView(CostView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "racePlot")
        workspace = tab.workspace
        tip = tr("Run several methods or settings from the same start, and watch them together.")
        self.start = button(tr("Start a race"), tip, role="tool")
        menu = QMenu(self.start)
        self.races = {
            kind: menu.addAction(tr(text), partial(tab.playback.race, kind)) for kind, text in RACES.items()
        }
        self.start.setMenu(menu)
        tip = tr("Keep this run on the plots, to compare it with the next one.")
        self.keep = button(tr("Keep this run"), tip, workspace.keep, "tool")
        self.clear = button(
            tr("Remove kept runs"), tr("Remove the kept runs from the plots."), self._clear, "tool"
        )
        self.show_table = button(tr("Table"), tr("Show how each run ended."), self.refresh, "tool")
        self.show_table.setCheckable(True)
        self.table = TextTable(tr("Kept runs"), tr("How each run ended."))
        self._buttons = holding(row(self.start, self.keep, self.clear, None, self.show_table))
        self.add(self.table, self._buttons)

    def _clear(self) -> None:
        self.workspace.remove_kept(*self.workspace.kept)

    def chart(self) -> Chart | str:
        workspace, chart = self.workspace, super().chart()
        runs, colours = workspace.runs, theme.colours.plot
        self._buttons.setVisible(not self.is_quiet)
        self.start.setEnabled(bool(runs))
        self.keep.setEnabled(workspace.can_keep)
        self.clear.setEnabled(bool(workspace.kept))
        self.show_table.setEnabled(bool(runs))
        self.table.setVisible(bool(runs) and self.show_table.isChecked())
        if not self.table.isHidden():
            self.table.texts.colours = [
                colours.of("model" if run is workspace.run else run_colour(k)) for k, run in enumerate(runs)
            ]
            header, *lines = run_cells(runs)
            self.table.fill(header, lines, wordy=(0, 1))
            self.table.fit_height()
        if isinstance(chart, Chart) and len(runs) == 1 and not self.is_quiet:
            hint = tr("To compare runs, start a race. Or keep this run, and then change a setting.")
            return replace(chart, keys=[*chart.keys, *remarks(hint)])
        return chart
