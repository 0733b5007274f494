"""Controls for the route across the cost."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.analysis.comparison import RACES, Race
from core.engine.optimizers import optimizer
from core.engine.settings import OPTIMIZER_LABELS, Init, Method
from core.words import tr
from gui.panels.controls.control import ChoiceControl, Control, NumberControl, TickControl
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button, described, tick
from gui.widgets.layout import row
from gui.widgets.number_field import NumberField
from gui.widgets.sliders import RateSlider
from gui.widgets.text import Caption


def _has_rate(method: Method) -> bool:
    return method.optimizer == "auto" or optimizer(method.optimizer).has_rate


class MethodControl(Control):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.choice = Choice("", "", lambda name: tab.workspace.change_method(optimizer=name))
        self.lay_out(row(Caption(tr("Method")), (self.choice, 1)))
        tab.workspace.step_changed.connect(self.refresh)

    def refresh(self) -> None:
        workspace, tip = self.workspace, tr("How each step is chosen.")
        labels = {name: tr(label) for name, label in OPTIMIZER_LABELS.items()}
        if workspace.run and workspace.method.optimizer == "auto":
            plan = workspace.run.plan_at(workspace.step.number)
            labels["auto"] = tr("Auto: {method}", method=labels[plan.optimizer])
            tip = str(plan.reason or tip)
        elif workspace.method.optimizer != "auto":
            tip = tr(optimizer(workspace.method.optimizer).explanation)
        self.choice.offer(labels.items())
        self.choice.show_value(workspace.method.optimizer)
        if tip != self.choice.accessibleDescription():
            described(self.choice, tr("Method"), tip)


class RateControl(Control):
    """With `guides` it shows which rates are safe, and offers to choose one."""

    def __init__(self, tab: TabModel, guides: bool = True) -> None:
        super().__init__(tab)
        tip = tr("Each step is this number times the gradient.")
        self.number = NumberField(tr("Learning rate α"), tip, self._choose)
        self.field, self.slider = self.number.field, RateSlider(self._choose, has_zones=guides)
        self.automatic = tick(
            tr("Choose it for me"), tr("Work out a safe rate from the data."), self._choose_automatic
        )
        self.lay_out(self.number, self.slider, self.automatic)
        self.automatic.setVisible(guides)

    def _choose(self, rate: float) -> None:
        self.workspace.change_method(rate=rate)

    def _choose_automatic(self, is_automatic: bool) -> None:
        guide = self.workspace.guide
        self.workspace.change_method(rate=None if is_automatic else guide.automatic if guide else 0.1)

    def refresh(self) -> None:
        method, guide, run = self.workspace.method, self.workspace.guide, self.workspace.run
        has_rate = _has_rate(method)
        self.setEnabled(has_rate and self.workspace.error is None)
        self.automatic.setChecked(method.rate is None)
        rate = method.rate or (guide.automatic if guide and run else None)
        self.number.show_value(rate if has_rate else None)
        if guide and rate:
            self.slider.show_rate(rate, guide)


def _count(
    tab: TabModel,
    setting: str,
    name: str,
    tip: str,
    if_empty: str = "",
    applies: Callable[[], bool] = lambda: True,
) -> Control:
    workspace = tab.workspace
    field = NumberField(name, tip, lambda count: workspace.change_method(**{setting: count}), True, if_empty)
    return NumberControl(tab, field, lambda: getattr(workspace.method, setting), applies)


def steps(tab: TabModel) -> Control:
    return _count(tab, "steps", tr("Steps"), tr("Take exactly this many steps."), tr("automatic"))


def epochs(tab: TabModel) -> Control:
    tip = tr("Go through all the rows this many times, in place of a number of steps.")
    return _count(tab, "epochs", tr("Epochs"), tip, tr("automatic"))


def batch_size(tab: TabModel) -> Control:
    tip = tr("How many rows each step of mini-batch descent looks at.")
    return _count(
        tab,
        "batch_size",
        tr("Batch size"),
        tip,
        applies=lambda: tab.workspace.method.optimizer == "minibatch",
    )


def falling_rate(tab: TabModel) -> Control:
    workspace = tab.workspace
    return TickControl(
        tab,
        tr("Let the rate fall"),
        tr("Make the rate smaller as the run goes on."),
        lambda on: workspace.change_method(falling_rate=on),
        lambda: workspace.method.falling_rate,
        lambda: _has_rate(workspace.method),
    )


def start(tab: TabModel) -> Control:
    workspace = tab.workspace

    def options() -> list[tuple[Init | None, str]]:
        usual: list[tuple[Init | None, str]] = [("zeros", tr("Zero")), ("random", tr("Random"))]
        return [*usual, (None, tr("Set by hand"))] if workspace.method.start else usual

    choice = Choice(
        tr("Start"),
        tr("The parameters that descent starts from."),
        lambda init: workspace.change_method(init=init) if init else None,
    )
    return ChoiceControl(
        tab, choice, options, lambda: None if workspace.method.start else workspace.method.init
    )


def speed(tab: TabModel) -> Control:
    playback, tip = tab.playback, tr("Show each step as soon as it is worked out, without slowing down.")
    control = TickControl(tab, tr("Full speed"), tip, playback.set_full_speed, lambda: playback.full_speed)
    playback.changed.connect(control.refresh)
    return control


def race(tab: TabModel, kind: Race) -> QWidget:
    tip = tr("Run them from the same start, and replay them together.")
    return button(tr(RACES[kind]), tip, partial(tab.playback.race, kind))
