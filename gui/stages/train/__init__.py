"""The Train stage shows how descent reaches the best fit."""

from functools import partial

from core.words import later
from gui.panels.coach import AdviceView
from gui.panels.predict import PredictView
from gui.stages.stage import CONTROLS_WIDTH, NOTHING, Across, Down, Side, Slot, Stage, ViewKind
from gui.stages.train.cost import CostView, RaceView
from gui.stages.train.fit import FitView
from gui.stages.train.landscape import LandscapeView
from gui.stages.train.model import ModelView
from gui.stages.train.settings import SettingsView, TableCard, TrainingView
from gui.stages.train.step import StepView

_VIEWS = {
    "table": ViewKind(later("Table"), TableCard),
    "fit": ViewKind(later("Fit"), FitView),
    "step": ViewKind(later("This step"), StepView),
    "race": ViewKind(later("Race"), RaceView),
    "cost": ViewKind(later("Cost"), CostView),
    "landscape": ViewKind(later("Landscape"), LandscapeView),
    "surface": ViewKind(later("Cost surface"), partial(LandscapeView, look="surface")),
    "profile": ViewKind(later("Cost against one parameter"), partial(LandscapeView, look="profile")),
    "training": ViewKind(later("Training"), TrainingView, can_enlarge=False),
    "settings": ViewKind(later("More settings"), SettingsView, can_enlarge=False),
    "model": ViewKind(later("Model"), ModelView),
    "advice": ViewKind(later("Advice and notes"), AdviceView),
    "predict": ViewKind(later("Predict"), PredictView),
}
_LARGE_PLOT = Slot("fit", "step", "race", "table", guests=("advice",))
_SMALL_PLOTS = Across((Slot("cost"), 1), (Slot("landscape"), 1))
_CONTROLS = Down((Slot("training"), "fit"), (Slot("model"), "fit"), (Slot("predict"), 1))
_CONTROLS_IN_A_ROW = Across((Slot("training"), 8), (Slot("model"), 6), (Slot("predict"), 10))

TRAIN = Stage(
    _VIEWS,
    layout=Across(
        (Slot("table", guests=("settings",)), Side(256, max_share=0.19)),
        (Down((Slot("fit", "step", "race", guests=("advice",)), 3), (_SMALL_PLOTS, 2)), 1),
        (_CONTROLS, CONTROLS_WIDTH),
    ),
    narrow=Across(
        (Slot(NOTHING, guests=("settings",)), Side(224)),
        (Down((_LARGE_PLOT, 3), (_SMALL_PLOTS, 2)), 1),
        (_CONTROLS, CONTROLS_WIDTH),
    ),
    presented=Across(
        (Down((_LARGE_PLOT, 1), (_CONTROLS_IN_A_ROW, "fit")), 1),
        (Down((Slot("cost"), 1), (Slot("landscape", guests=("settings",)), 1)), Side(296)),
    ),
    compact=Across(
        (Slot("fit", "cost", "landscape", "step", "race", "table", "settings", as_list=True), 1),
        (Slot("predict", "training", "model", as_list=True), CONTROLS_WIDTH),
    ),
)
