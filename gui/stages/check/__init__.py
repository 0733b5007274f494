"""The Check stage shows whether the model is any good, and which model is best."""

from collections.abc import Callable
from functools import partial

from core.model.settings import MODES, Mode
from core.views.ids import CHECK_VIEWS
from gui.panels.view import View
from gui.stages.check import choosing, plots, tables
from gui.stages.check.choosing import ModelsView
from gui.stages.stage import Across, Down, Slot, Stage, ViewKind
from gui.state.tab_model import TabModel

_MAKERS: dict[str, Callable[[TabModel], View]] = {
    "penalty": partial(choosing.CurveView, setting="penalty"),
    "degree": partial(choosing.CurveView, setting="degree"),
    "rows": partial(choosing.CurveView, setting="rows"),
    "folds": choosing.FoldsView,
    "confusion": plots.ConfusionView,
    "roc": plots.RocView,
    "residuals": plots.ErrorsView,
    "calibration": plots.CalibrationView,
    "qq": plots.QuantilesView,
    "leverage": plots.LeverageView,
    "bootstrap": plots.BootstrapView,
    "path": choosing.PathView,
    "models": ModelsView,
    "coefficients": tables.CoefficientsView,
    "coefficient_plot": plots.CoefficientPlotView,
    "scores": tables.ScoresView,
    "tests": tables.SignificanceView,
}
_MODES: dict[str, tuple[Mode, ...]] = {
    "qq": ("linear",),
    "confusion": ("logistic",),
    "roc": ("logistic",),
    "calibration": ("logistic",),
}

_CHOOSE = ("penalty", "degree", "rows", "folds")
_ERRORS = ("confusion", "roc", "residuals", "calibration", "qq", "leverage", "bootstrap", "path")
_TABLES = ("scores", "coefficients", "coefficient_plot", "tests", "models")

CHECK = Stage(
    {id: ViewKind(CHECK_VIEWS[id], make, _MODES.get(id, MODES)) for id, make in _MAKERS.items()},
    layout=Down(
        (Across((Slot(*_CHOOSE, as_list=True), 1), (Slot(*_ERRORS, as_list=True), 1)), 3),
        (Slot(*_TABLES), 2),
    ),
    compact=Slot(*_ERRORS, *_TABLES, *_CHOOSE, as_list=True),
)
