"""Each row of the table of settings gets a control here, which suits the kind of value that it holds."""

from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from core.formatting import whole
from core.model.settings import SETTINGS, Number, OneOf
from core.words import tr
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, tick
from gui.widgets.layout import Item, column, row
from gui.widgets.number_field import NumberField
from gui.widgets.text import Text

# A whole number with no more values than this is chosen from a list, and any other is typed.
MAX_LISTED = 20


class Control(QWidget):
    """A control shows its value afresh whenever the tab's settings change."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__()
        self.tab, self.workspace = tab, tab.workspace

    def lay_out(self, *items: Item) -> None:
        """Arranges the items and starts to follow the settings, so it must be called last."""
        self.setLayout(column(*items, spacing=4))
        self.workspace.settings_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError


class SettingControl(Control):
    """This is the control of one setting. It is greyed while the setting does not apply."""

    def __init__(self, tab: TabModel, id: str) -> None:
        super().__init__(tab)
        self.setting = SETTINGS[id]
        self.name, self.tip = tr(self.setting.label), tr(self.setting.help)

    @property
    def applies(self) -> bool:
        return self.setting.applies(self.workspace.spec, self.workspace.method)

    def change(self, value: Any) -> None:
        change = self.workspace.change_method if self.setting.is_of_method else self.workspace.change_spec
        change(**{self.setting.id: value})

    def refresh(self) -> None:
        self.setEnabled(self.applies)
        self.show_value(self.setting.value(self.workspace.spec, self.workspace.method))

    def show_value(self, value: Any) -> None:
        raise NotImplementedError


class NumberControl(SettingControl):
    def __init__(self, tab: TabModel, id: str, kind: Number) -> None:
        super().__init__(tab, id)
        self._is_share = kind.is_share
        if_empty = tr("automatic") if None in kind.words.values() else ""
        self.number = NumberField(self.name, self.tip, self.change, kind.is_whole, if_empty)
        self.field = self.number.field
        self.lay_out(self.number)

    def change(self, value: Any) -> None:
        super().change(round(value / 100, 12) if self._is_share else value)

    def show_value(self, value: Any) -> None:
        self.number.show_value(100 * value if self._is_share else value)


class ChoiceControl(SettingControl):
    def __init__(self, tab: TabModel, id: str, options: dict[Any, str]) -> None:
        super().__init__(tab, id)
        self.options = options
        self.choice, label = Choice(self.name, self.tip, self.change), Text(self.name)
        policy = label.sizePolicy()
        policy.setHorizontalPolicy(
            QSizePolicy.Policy.Preferred
        )  # or the list would take the room of its words
        label.setSizePolicy(policy)
        self.lay_out(row((label, 1), self.choice))

    def show_value(self, value: Any) -> None:
        self.choice.offer(self.options.items())
        self.choice.show_value(value)


class TickControl(SettingControl):
    def __init__(self, tab: TabModel, id: str) -> None:
        super().__init__(tab, id)
        self.tick = tick(self.name, self.tip, self.change)
        self.lay_out(self.tick)

    def show_value(self, value: Any) -> None:
        self.tick.setChecked(value)


def plain_control(tab: TabModel, id: str) -> SettingControl:
    """Makes the usual control for a setting that is a number, a choice or a switch."""
    kind = SETTINGS[id].kind
    if isinstance(kind, OneOf):
        return ChoiceControl(tab, id, {value: tr(label) for value, label in kind.labels.items()})
    if not isinstance(kind, Number):
        return TickControl(tab, id)
    if kind.is_whole and kind.highest - kind.lowest < MAX_LISTED:
        return ChoiceControl(tab, id, {n: whole(n) for n in range(int(kind.lowest), int(kind.highest) + 1)})
    return NumberControl(tab, id, kind)
