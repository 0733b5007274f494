"""Check: is the model any good, and which is best?"""

from core.words import later
from gui.stages.check.coefficients import CoefficientsView
from gui.stages.check.errors import ResidualsView, RocView
from gui.stages.check.scores import ScoresView
from gui.stages.stage import Down, Slot, Stage, ViewKind

_VIEWS = {
    "residuals": ViewKind(later("Errors"), ResidualsView, ("linear",)),
    "roc": ViewKind(later("ROC"), RocView, ("logistic",)),
    "coefficients": ViewKind(later("Coefficients"), CoefficientsView),
    "scores": ViewKind(later("Scores"), ScoresView, ("linear",)),
    "confusion": ViewKind(later("Confusion"), ScoresView, ("logistic",)),
}

CHECK = Stage(
    _VIEWS,
    layout=Down((Slot("residuals", "roc"), 3), (Slot("coefficients", "scores", "confusion"), 2)),
    compact=Slot(*_VIEWS, as_list=True),
)
