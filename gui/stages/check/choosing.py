"""The cards of cross-validation."""

from typing import cast

import numpy as np

from core.analysis.curves import (
    Axis,
    CoefficientPath,
    Curve,
    PenaltyAxis,
    coefficient_path,
    error_curve,
    spec_at,
)
from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.table import Floats
from core.views.checking.choosing import curve_chart, folds_chart, path_chart, value_near
from core.views.drawing.chart import Chart
from core.words import tr
from gui.panels.calculation import Calculation
from gui.panels.plot_view import PlotView
from gui.plots.plot import Mouse
from gui.stages.check.validation import Validation, change_and_retrain
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button
from gui.widgets.layout import holding, row

# Where the choice between ridge and lasso is kept, so that the curve and the path agree.
PENALTY_KEY = "check.penalty"  # not shown


class _SettingView(PlotView):
    """A plot along a setting, on which a click uses that value. Its option is "l2" or "l1"."""

    def __init__(self, tab: TabModel, name: str, setting: str, mouse: Mouse = "choose") -> None:
        super().__init__(tab, name, tab.workspace.looks_changed, mouse=mouse)
        self._setting = setting
        self._values: Floats = np.empty(0)
        self.penalty = Choice(
            tr("Kind of penalty"),
            tr("Ridge (L2) shrinks every weight. Lasso (L1) sets some to exactly 0."),
            self.set_option,
            [("l2", tr("ridge")), ("l1", tr("lasso"))],
            "flat",
        )
        self.add_tools(self.penalty)
        self.plot.chosen.connect(lambda x, _: self.use(value_near(self.axis, self._values, x)))

    @property
    def axis(self) -> Axis:
        usual = "l1" if self.workspace.spec.l1 else "l2"
        chosen = self.workspace.looks.choices.get(PENALTY_KEY)
        return cast(
            Axis, self._setting if self._setting != "penalty" else chosen if chosen in ("l1", "l2") else usual
        )

    def set_option(self, option: str) -> None:
        if option in ("l1", "l2"):
            self.workspace.choose(PENALTY_KEY, option)

    def refresh(self) -> None:
        self.penalty.show_value(self.axis)
        self.penalty.setVisible(self._setting == "penalty" and not self.is_quiet)
        super().refresh()

    def use(self, value: float) -> None:
        change_and_retrain(
            self.tab, **{self.axis: getattr(spec_at(self.workspace.spec, self.axis, value), self.axis)}
        )


class CurveView(_SettingView):
    def __init__(self, tab: TabModel, setting: str) -> None:
        super().__init__(
            tab,
            tr("Error on training rows and on unseen rows"),
            setting,
            "select" if setting == "rows" else "choose",
        )
        self.curve: Curve | None = None
        self.validation = Validation[Curve](self)
        self.use_best = button(
            tr("Use the best"),
            tr("Use the value with the least error on unseen rows."),
            self._use_best,
            "tool",
        )
        self._footer = holding(row((self.validation.controls, 1), self.use_best))
        self.add(self._footer)

    def _use_best(self) -> None:
        if self.curve and self.curve.best is not None:
            self.use(float(self.curve.values[self.curve.best]))

    def chart(self) -> Chart | str | None:
        prepared, axis, validation = self.workspace.prepared, self.axis, self.validation
        if prepared is None:
            self.curve = None
            self._footer.setEnabled(False)
            return self.tab.absence
        problem = prepared.problem
        # The curve does not depend on where the model stands on it, so a click does not start it again.
        key = problem.table, axis, problem.spec if axis == "rows" else spec_at(problem.spec, axis, 1)
        self.curve = curve = validation.once_allowed(key, problem, axis, lambda: error_curve(problem, axis))
        validation.show_state(problem, bool(curve and curve.done), curve.progress if curve else 0)
        self._footer.setEnabled(True)
        has_best = curve is not None and curve.done and curve.best is not None
        self.use_best.setVisible(has_best and not (self.is_quiet or self.hides_answers))
        if curve is None:
            return validation.absence
        self._values = curve.values
        return curve_chart(problem, curve, can_click=True)


class PathView(_SettingView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Coefficient path"), "penalty")
        self._path = Calculation[CoefficientPath](self)

    def chart(self) -> Chart | str:
        prepared, axis = self.workspace.prepared, cast(PenaltyAxis, self.axis)
        if prepared is None:
            return self.tab.absence
        problem = prepared.problem
        path = self._path.of(
            (problem.table, axis, spec_at(problem.spec, axis, 1)), lambda: coefficient_path(problem, axis)
        )
        if path is None:
            return self._path.absence
        self._values = path.values
        return path_chart(problem, axis, path, can_click=True)


class FoldsView(PlotView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Folds"))
        self.validation = Validation[Chart](self)
        self.add(self.validation.controls)

    def chart(self) -> Chart | str:
        prepared, validation = self.workspace.prepared, self.validation
        validation.controls.setEnabled(prepared is not None)
        if prepared is None:
            return self.tab.absence
        problem = prepared.problem
        chart = validation.once_allowed(
            problem, problem, None, lambda: [folds_chart(held_out(problem, make_folds(problem)).whole())]
        )
        validation.show_state(problem, chart is not None)
        return chart or validation.absence
