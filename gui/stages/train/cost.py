"""The card with the cost curve."""

import numpy as np
from PySide6.QtWidgets import QWidget

from core.engine.run import Run
from gui.panels.view import View
from gui.plots.cost import CostCurve, CostPlot
from gui.state.tab_model import TabModel
from gui.widgets.controls import tick


class CostView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.plot = CostPlot()
        self.log_scale = tick(
            "log scale", "Show each tenfold fall in the cost as the same drop.", self.set_log_scale
        )
        self.add_tools(self.log_scale)
        self.add((self.plot, 1))
        self._recorded: dict[Run, np.ndarray] = {}

    @property
    def picture(self) -> QWidget:
        return self.plot

    @property
    def option(self) -> str:
        return "log" if self.log_scale.isChecked() else ""

    def set_option(self, option: str) -> None:
        self.set_log_scale(option == "log")

    def set_log_scale(self, is_log: bool) -> None:
        self.log_scale.setChecked(is_log)
        self.plot.log_scale = is_log
        self.refresh()

    def _curve(self, run: Run, colour_index: int) -> CostCurve:
        steps = run.steps[:]
        if run not in self._recorded or self._recorded[run].shape[1] != len(steps):
            self._recorded[run] = np.array([(s.number, s.cost, s.test_cost) for s in steps], float).T
        numbers, costs, test_costs = self._recorded[run]
        is_tested = run is self.workspace.run and run.problem.test is not None
        shown = min(run.index_at(self.workspace.position) + 1, len(steps))
        return CostCurve(numbers, costs, shown, test_costs if is_tested else None, colour_index)

    def refresh(self) -> None:
        workspace, runs = self.workspace, self.workspace.runs
        self._recorded = {run: self._recorded[run] for run in runs if run in self._recorded}
        if (run := workspace.run) is None:
            self.plot.show_message(self.tab.absence)
            return
        curves = {each: self._curve(each, k) for k, each in enumerate(runs)}
        last = workspace.longest.last.number
        if run.status is None and last:
            last = 2 ** last.bit_length()  # its end is not known yet, so the axis grows in rare jumps
        optimum = run.problem.optimum
        self.plot.show_curves(
            curves.pop(run),
            list(curves.values()),
            None if optimum.separated or self.hides_answers else optimum.cost,
            last,
        )
