"""These controls show more than a setting's value, or set something that is no setting of the model."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from core.analysis.races import RACES, Race
from core.formatting import percent, whole
from core.model.settings import OPTIMIZER_LABELS, USUAL_FOLDS, OneOf
from core.training.plan import rule_named
from core.words import tr
from gui.panels.controls.setting import ChoiceControl, Control, SettingControl
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button, described, show_position, slider, tick
from gui.widgets.layout import row
from gui.widgets.number_field import NumberField
from gui.widgets.sliders import RateSlider
from gui.widgets.text import Caption

OFFERED_FOLDS = (2, 3, 5, USUAL_FOLDS, 20)


class MethodControl(SettingControl):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "optimizer")
        self.choice = Choice("", "", self.change)
        self.lay_out(row(Caption(self.name), (self.choice, 1)))
        tab.workspace.step_changed.connect(self.refresh)

    def refresh(self) -> None:
        workspace, tip = self.workspace, self.tip
        labels = {name: tr(label) for name, label in OPTIMIZER_LABELS.items()}
        if workspace.run and workspace.method.optimizer == "auto":
            plan = workspace.run.plan_at(workspace.step.number)
            labels["auto"] = tr("Auto: {method}", method=labels[plan.optimizer])
            tip = str(plan.reason or tip)
        elif workspace.method.optimizer != "auto":
            tip = tr(rule_named(workspace.method.optimizer).explanation)
        self.choice.offer(labels.items())
        self.choice.show_value(workspace.method.optimizer)
        if tip != self.choice.accessibleDescription():
            described(self.choice, self.name, tip)


class RateControl(SettingControl):
    """With `guides` it shows which rates are safe, and offers to choose one."""

    def __init__(self, tab: TabModel, guides: bool = True) -> None:
        super().__init__(tab, "rate")
        self.number = NumberField(self.name, self.tip, self.change)
        self.field, self.slider = self.number.field, RateSlider(self.change, has_zones=guides)
        self.automatic = tick(
            tr("Choose it for me"), tr("Work out a safe rate from the data."), self._choose_automatic
        )
        self.lay_out(self.number, self.slider, self.automatic)
        self.automatic.setVisible(guides)

    def _choose_automatic(self, is_automatic: bool) -> None:
        guide = self.workspace.guide
        self.workspace.change_method(rate=None if is_automatic else guide.automatic if guide else 0.1)

    def refresh(self) -> None:
        method, guide, run = self.workspace.method, self.workspace.guide, self.workspace.run
        has_rate = self.applies
        self.setEnabled(has_rate and self.workspace.error is None)
        self.automatic.setChecked(method.rate is None)
        rate = method.rate or (guide.automatic if guide and run else None)
        self.number.show_value(rate if has_rate else None)
        if guide and rate:
            self.slider.show_rate(rate, guide)


class StartControl(ChoiceControl):
    """The list also shows when the start has been set by hand."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "init", {})

    def change(self, value: Any) -> None:
        if value:
            super().change(value)

    def show_value(self, value: Any) -> None:
        kind, is_by_hand = self.setting.kind, self.workspace.method.start is not None
        assert isinstance(kind, OneOf)
        self.options = {init: tr(label) for init, label in kind.labels.items()}
        if is_by_hand:
            self.options[None] = tr("Set by hand")
        super().show_value(None if is_by_hand else value)


class FoldsControl(ChoiceControl):
    def __init__(self, tab: TabModel) -> None:
        counts = {None if count == USUAL_FOLDS else count: whole(count) for count in OFFERED_FOLDS}
        super().__init__(tab, "folds", {**counts, "loo": tr("One for each row")})


class ScaledControl(Control):
    """This is the beginner's switch between standard scaling and none."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.tick = tick(
            tr("Scale the features"),
            tr("Give every feature the same spread, which makes the bowl rounder and descent quicker."),
            lambda on: tab.workspace.change_spec(scaling="standard" if on else "none"),
        )
        self.lay_out(self.tick)

    def refresh(self) -> None:
        self.tick.setChecked(self.workspace.spec.scaling != "none")


class SpeedControl(Control):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        tip = tr("Show each step as soon as it is worked out, without slowing down.")
        self.tick = tick(tr("Full speed"), tip, tab.playback.set_full_speed)
        tab.playback.changed.connect(self.refresh)
        self.lay_out(self.tick)

    def refresh(self) -> None:
        self.tick.setChecked(self.tab.playback.full_speed)


class ThresholdControl(Control):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        tip = tr("A row is called positive when its chance is at least this.")
        self.slider = slider(tr("Threshold"), tip, lambda place: tab.workspace.set_threshold(place / 100))
        self.slider.blockSignals(True)
        self.slider.setRange(1, 99)
        self.slider.setMinimumWidth(60)
        self._value = Caption(role="muted")
        self.lay_out(row(Caption(tr("Threshold"), "muted"), (self.slider, 1), self._value))
        tab.workspace.step_changed.connect(self.refresh)

    def refresh(self) -> None:
        show_position(self.slider, round(100 * self.workspace.threshold))
        self._value.setText(percent(self.workspace.threshold))
        self._value.setMinimumWidth(self._value.fontMetrics().horizontalAdvance("00000"))


def race(tab: TabModel, kind: Race) -> QWidget:
    tip = tr("Run them from the same start, and replay them together.")
    return button(tr(RACES[kind]), tip, partial(tab.playback.race, kind))
