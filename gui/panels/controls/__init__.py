"""Every setting has a labelled control that keeps itself up to date. Any number of one may be on show."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.analysis.races import RACES
from core.model.settings import SETTINGS
from gui.panels.controls import columns, parameters, special
from gui.panels.controls.setting import plain_control
from gui.state.tab_model import TabModel

# These need more than the usual control of their kind, or are no row of the table of settings.
_SPECIAL: dict[str, Callable[[TabModel], QWidget]] = {
    "target": columns.TargetControl,
    "features": columns.FeaturesControl,
    "exclude": columns.exclude,
    "optimizer": special.MethodControl,
    "rate": partial(special.RateControl, guides=False),
    "init": special.StartControl,
    "start": parameters.ParametersControl,
    "parameters": partial(parameters.ParametersControl, explains=False),
    "folds": special.FoldsControl,
    "scaled": special.ScaledControl,
    "speed": special.SpeedControl,
    "threshold": special.ThresholdControl,
    **{f"race_{kind}": partial(special.race, kind=kind) for kind in RACES},
}
_BY_LESSON_ALIAS = {each.lesson_alias: id for id, each in SETTINGS.items() if each.lesson_alias}
CONTROLS = (
    *_SPECIAL,
    *_BY_LESSON_ALIAS,
    *(
        id
        for id, each in SETTINGS.items()
        if each.has_plain_control and (each.is_in_lessons or each.is_under_more)
    ),
)


def make_control(id: str, tab: TabModel) -> QWidget:
    id = _BY_LESSON_ALIAS.get(id, id)
    return _SPECIAL[id](tab) if id in _SPECIAL else plain_control(tab, id)
