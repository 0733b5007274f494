"""Every stage and card by id. Only the code of Train is imported before the window shows."""

from collections.abc import Sequence
from functools import cache, partial
from importlib import import_module

from PySide6.QtCore import QObject, QTimer

from gui.stages.stage import CONTROLS_WIDTH, Across, Down, Node, Slot, Stage, StageId, ViewKind
from gui.stages.train import TRAIN

# In a lesson these go in a narrow column beside the plots.
SIDE_CARDS = ("training", "settings", "model", "predict")
# What the first click is likely to need.
LIKELY_MODULES = ("gui.stages.check", "gui.stages.data.stage", "gui.teaching.classroom")
PAUSE_MS = 250


def import_ahead(owner: QObject) -> None:
    """One at a time, while the user takes in the new window."""
    for turn, module in enumerate(LIKELY_MODULES, 1):
        QTimer.singleShot(turn * PAUSE_MS, owner, partial(import_module, module))


@cache
def stage(id: StageId) -> Stage:
    if id == "data":
        from gui.stages.data.stage import DATA

        return DATA
    if id == "check":
        from gui.stages.check import CHECK

        layout, compact = (
            Across((node, 1), (Slot("predict"), CONTROLS_WIDTH)) for node in (CHECK.layout, CHECK.compact)
        )
        return Stage(CHECK.views, layout, compact)
    return TRAIN


def stage_of(view: str) -> StageId | None:
    order: tuple[StageId, ...] = ("train", "check", "data")
    return next((id for id in order if view in stage(id).views), None)


def kind_of(view: str) -> ViewKind | None:
    home = stage_of(view)
    return stage(home).views[view] if home else None


def alone(views: Sequence[str]) -> Node:
    """The layout that has these cards and no others."""
    large = [(Slot(id), 0.44 if id == "table" else 1.0) for id in views if id not in SIDE_CARDS]
    side = Down(*((Slot(id), "fit") for id in views if id in SIDE_CARDS))
    return Across((Across(*large), 1), (side, CONTROLS_WIDTH))
