"""The Check stage shows whether the model is any good, and which model is best."""

from collections.abc import Callable
from functools import partial

from core.model.settings import MODES
from core.views.ids import CHECK_VIEWS, PLOTS_OF_ONE_MODE
from gui.panels.view import View
from gui.stages.check import choosing, models, plots, tables
from gui.stages.stage import CONTROLS_WIDTH, Across, Down, Side, Slot, Stage, ViewKind
from gui.state.tab_model import TabModel

_Pane = dict[str, Callable[[TabModel], View]]

# Each pane offers its cards in this order, and opens on the first that suits the tab.
_LEFT: _Pane = {
    "confusion": plots.ConfusionView,
    "roc": plots.RocView,
    "actual": plots.ActualView,
    "residuals": plots.ErrorsView,
    "calibration": plots.CalibrationView,
    "qq": plots.QuantilesView,
    "leverage": plots.LeverageView,
    "bootstrap": plots.BootstrapView,
    "path": choosing.PathView,
}
_RIGHT: _Pane = {
    "effects": plots.EffectsView,
    "penalty": partial(choosing.CurveView, setting="penalty"),
    "degree": partial(choosing.CurveView, setting="degree"),
    "rows": partial(choosing.CurveView, setting="rows"),
    "folds": choosing.FoldsView,
}
_BOTTOM: _Pane = {
    "scores": tables.ScoresView,
    "coefficients": tables.CoefficientsView,
    "coefficient_plot": plots.CoefficientPlotView,
    "tests": tables.SignificanceView,
    "anova": tables.AnovaView,
}
_MODELS: _Pane = {"models": models.ModelsView}
_PLOTS = Across((Slot(*_LEFT, as_list=True), 4), (Slot(*_RIGHT, as_list=True), 5))
_ANSWERS = Down((Slot("predict"), 1), (Slot(*_MODELS), 1))

CHECK = Stage(
    {
        id: ViewKind(CHECK_VIEWS[id], make, (PLOTS_OF_ONE_MODE[id],) if id in PLOTS_OF_ONE_MODE else MODES)
        for id, make in (_LEFT | _RIGHT | _BOTTOM | _MODELS).items()
    },
    layout=Across((Down((_PLOTS, 3), (Slot(*_BOTTOM), 2)), 1), (_ANSWERS, Side(300))),
    narrow=Across(
        (Down((Slot(*_LEFT, *_RIGHT, as_list=True), 3), (Slot(*_BOTTOM), 2)), 1), (_ANSWERS, CONTROLS_WIDTH)
    ),
    compact=Across(
        (Slot(*_LEFT, *_RIGHT, *_BOTTOM, *_MODELS, as_list=True), 1), (Slot("predict"), CONTROLS_WIDTH)
    ),
)
