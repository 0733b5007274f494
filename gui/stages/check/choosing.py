"""These cards use cross-validation to choose between settings."""

from collections.abc import Callable, Iterable
from typing import Any, cast, get_args

import numpy as np

from core.analysis.curves import (
    Axis,
    CoefficientPath,
    Curve,
    PenaltyAxis,
    coefficient_path,
    error_curve,
    long_wait,
    with_only,
    without_other_penalty,
)
from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.errors import UserError
from core.formatting import percent
from core.model.settings import SETTINGS
from core.table import Floats
from core.training.problem import Problem
from core.views.checking.choosing import curve_chart, folds_chart, path_chart, value_near
from core.views.drawing.chart import Chart
from core.words import tr
from gui.panels.controls import FoldsControl
from gui.panels.view import Calculation, PlotView, T, View
from gui.plots.plot import Mouse
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button
from gui.widgets.layout import holding, row
from gui.widgets.text import set_role

# The choice of penalty is kept under this key, so that the curve and the path agree.
PENALTY_KEY = "check.penalty"  # not shown
PENALTIES = get_args(PenaltyAxis)


def change_and_retrain(tab: TabModel, **fields: Any) -> None:
    """Changes the spec, and trains a trained model again so that the other cards go on showing it."""
    workspace = tab.workspace
    was_trained, before = workspace.is_trained, workspace.spec
    workspace.change_spec(**fields)
    if was_trained and workspace.spec != before:
        tab.playback.train()


class _RetrainingFolds(FoldsControl):
    def change(self, value: Any) -> None:
        change_and_retrain(self.tab, folds=value)


class _LongWait(UserError):
    """This is raised when slow work waits for the user to start it. It is not a fault."""


class Validation(Calculation[T]):
    """Runs a card's cross-validation, with the choice of folds, a warning if it is slow, and Cancel."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._allowed: object = None
        self.folds = _RetrainingFolds(view.tab)
        self.stop = button(tr("Cancel"), tr("Stop here."), self.cancel, "tool")
        self.start = button(tr("Calculate"), tr("Start the cross-validation."), self._start, "tool")
        tip = tr("Choose some rows that are never used for training. They test the model at the end.")
        self.test_rows = button(tr("Test rows…"), tip, lambda: view.ask_for("test_rows"), "link")
        set_role(self.folds.choice, "flat")
        self.controls = holding(row(self.folds, self.test_rows, None, self.stop, self.start))

    def _start(self) -> None:
        self._allowed = self.key
        self.forget()
        self._view.refresh()

    def once_allowed(
        self, key: object, problem: Problem, axis: Axis | None, work: Callable[[], Iterable[T]]
    ) -> T | None:
        is_allowed = key == self._allowed
        self._allowed = self._allowed if is_allowed else None

        def guarded() -> Iterable[T]:
            if not is_allowed and (warning := long_wait(problem, axis=axis)):
                raise _LongWait(warning)
            return work()

        return self.latest_of(key, guarded)

    def show_state(self, is_done: bool, progress: float = 0.0) -> None:
        for each in (self.folds, self.test_rows):
            each.setVisible(not self._view.is_quiet)
        self.stop.setText(
            tr("Cancel ({share} done)", share=percent(round(progress, 2))) if progress else tr("Cancel")
        )
        self.stop.setVisible(self.is_running)
        is_refused = self.error is not None and not isinstance(self.error, _LongWait)
        self.start.setVisible(not (self.is_running or is_done or is_refused))


class _SettingView(PlotView):
    """Plots something along a setting, and uses the value that is clicked. Its option is a penalty's id."""

    def __init__(self, tab: TabModel, setting: str, name: str = "") -> None:
        mouse: Mouse = "select" if setting == "rows" else "choose"
        super().__init__(tab, tab.workspace.looks_changed, mouse=mouse, name=name)
        self._setting = setting
        self._values: Floats = np.empty(0)
        self.penalty = Choice(
            tr("Kind of penalty"),
            tr("Ridge (L2) shrinks every weight. Lasso (L1) sets some to exactly 0."),
            self.set_option,
            [(id, tr(SETTINGS[id].label)) for id in PENALTIES],
            "flat",
        )
        self.add_tools(self.penalty)
        self.plot.chosen.connect(lambda x, _: self.use(value_near(self.axis, self._values, x)))

    @property
    def axis(self) -> Axis:
        usual = "l1" if self.workspace.spec.l1 else "l2"
        chosen = self.workspace.looks.choices.get(PENALTY_KEY)
        penalty = chosen if chosen in PENALTIES else usual
        return cast(Axis, penalty if self._setting == "penalty" else self._setting)

    def set_option(self, option: str) -> None:
        if option in PENALTIES:
            self.workspace.choose(PENALTY_KEY, option)

    def refresh(self) -> None:
        self.penalty.show_value(self.axis)
        self.penalty.setVisible(self._setting == "penalty" and not self.is_quiet)
        super().refresh()

    def use(self, value: float) -> None:
        spec = with_only(self.workspace.spec, self.axis, value)
        change_and_retrain(self.tab, **{name: getattr(spec, name) for name in (*PENALTIES, "degree")})


class CurveView(_SettingView):
    def __init__(self, tab: TabModel, setting: str) -> None:
        super().__init__(tab, setting, name=tr("Error on training rows and on unseen rows"))
        self.curve: Curve | None = None
        self.validation = Validation[Curve](self)
        tip = tr("Use the value with the least error on unseen rows.")
        self.use_best = button(tr("Use the best"), tip, self._use_best, "tool")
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
            return self.tab.placeholder
        problem = prepared.problem
        # The curve does not depend on where the model stands on it, so a click does not start it again.
        key = problem.table, axis, with_only(problem.spec, axis, 1)
        self.curve = curve = validation.once_allowed(
            key, problem, axis, lambda: error_curve(without_other_penalty(problem, axis), axis)
        )
        validation.show_state(bool(curve and curve.done), curve.progress if curve else 0)
        self._footer.setEnabled(True)
        has_best = curve is not None and curve.done and curve.best is not None
        self.use_best.setVisible(has_best and not (self.is_quiet or self.hides_answers))
        if curve is None:
            return validation.placeholder
        if axis == "degree" and len(curve.values) == 1:
            self.use_best.hide()
            return tr(
                "A higher degree cannot be tried. It would give this model too many terms, or no new ones."
            )
        self._values = curve.values
        return curve_chart(problem, curve, can_click=True)


class PathView(_SettingView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "penalty")
        self._path = Calculation[CoefficientPath](self)

    def chart(self) -> Chart | str:
        prepared, axis = self.workspace.prepared, cast(PenaltyAxis, self.axis)
        if prepared is None:
            return self.tab.placeholder
        problem = prepared.problem
        path = self._path.of(
            (problem.table, axis, with_only(problem.spec, axis, 1)),
            lambda: coefficient_path(without_other_penalty(problem, axis), axis),
        )
        if path is None:
            return self._path.placeholder
        self._values = path.values
        return path_chart(problem, axis, path, can_click=True)


class FoldsView(PlotView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.validation = Validation[Chart](self)
        self.add(self.validation.controls)

    def chart(self) -> Chart | str:
        prepared, validation = self.workspace.prepared, self.validation
        validation.controls.setEnabled(prepared is not None)
        if prepared is None:
            return self.tab.placeholder
        problem = prepared.problem
        chart = validation.once_allowed(
            problem, problem, None, lambda: [folds_chart(held_out(problem, make_folds(problem)).whole())]
        )
        validation.show_state(chart is not None)
        return chart or validation.placeholder
