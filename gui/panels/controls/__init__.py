"""Every setting as a labelled control that keeps itself up to date. Any number of one may be on show."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.words import later
from gui.panels.controls import columns, descent, model, parameters
from gui.state.tab_model import TabModel

_KINDS: dict[str, tuple[str, Callable[[TabModel], QWidget]]] = {
    "target": (later("Column to predict"), columns.TargetControl),
    "features": (later("Features"), columns.FeaturesControl),
    "missing": (later("Blanks"), model.missing),
    "log_target": (later("Use the log of the target"), model.log_target),
    "exclude": (later("Exclude or include rows"), columns.exclude),
    "method": (later("Method"), descent.MethodControl),
    "rate": (later("Learning rate α"), lambda tab: descent.RateControl(tab, guides=False)),
    "steps": (later("Steps"), descent.steps),
    "epochs": (later("Epochs"), descent.epochs),
    "batch_size": (later("Batch size"), descent.batch_size),
    "falling_rate": (later("Let the rate fall"), descent.falling_rate),
    "start": (later("Start"), descent.start),
    "speed": (later("Full speed"), descent.speed),
    "parameters": (later("Typed parameters"), lambda tab: parameters.ParametersControl(tab, explains=False)),
    "scaling": (later("Scaling"), model.scaling),
    "scaled": (later("Scale the features"), model.scaled),
    "huber_delta": (later("Huber δ"), model.huber_delta),
    "degree": (later("Curve degree"), model.degree),
    "loss": (later("Loss"), model.loss),
    "penalty": (later("Penalty λ (L2)"), model.penalty),
    "l1": (later("Penalty λ (L1)"), model.l1),
    "test_size": (later("Test rows, %"), model.test_size),
    "folds": (later("Folds"), model.folds),
    "seed": (later("Seed"), model.seed),
    "threshold": (later("Threshold"), model.ThresholdControl),
    "race_rates": (later("Race the rates"), lambda tab: descent.race(tab, "rates")),
    "race_methods": (later("Race the methods"), lambda tab: descent.race(tab, "methods")),
    "race_scaling": (later("Race with and without scaling"), lambda tab: descent.race(tab, "scaling")),
}
# Titles are to be passed to `tr`.
CONTROLS = {id: title for id, (title, _) in _KINDS.items()}


def make_control(id: str, tab: TabModel) -> QWidget:
    return _KINDS[id][1](tab)
