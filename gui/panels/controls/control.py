"""What the controls share: each shows its setting afresh whenever the tab's settings change."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, tick
from gui.widgets.layout import Item, column, row
from gui.widgets.number_field import NumberField
from gui.widgets.text import Text


def _always() -> bool:
    return True


class Control(QWidget):
    def __init__(self, tab: TabModel) -> None:
        super().__init__()
        self.tab, self.workspace = tab, tab.workspace

    def lay_out(self, *items: Item) -> None:
        """Call last."""
        self.setLayout(column(*items, spacing=4))
        self.workspace.settings_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError


def labelled(name: str, choice: Choice) -> Item:
    label = Text(name)
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Preferred)  # or the list would take the room of its words
    label.setSizePolicy(policy)
    return row((label, 1), choice)


class NumberControl(Control):
    def __init__(
        self,
        tab: TabModel,
        number: NumberField,
        value: Callable[[], float | None],
        applies: Callable[[], bool] = _always,
    ) -> None:
        super().__init__(tab)
        self.number, self.field, self._value, self._applies = number, number.field, value, applies
        self.lay_out(number)

    def refresh(self) -> None:
        self.number.show_value(self._value())
        self.setEnabled(self._applies())


class ChoiceControl(Control):
    def __init__(
        self,
        tab: TabModel,
        choice: Choice,
        options: Callable[[], Iterable[tuple[Any, str]]],
        value: Callable[[], object],
    ) -> None:
        super().__init__(tab)
        self.choice, self._options, self._value = choice, options, value
        self.lay_out(labelled(choice.accessibleName(), choice))

    def refresh(self) -> None:
        self.choice.offer(self._options())
        self.choice.show_value(self._value())


class TickControl(Control):
    def __init__(
        self,
        tab: TabModel,
        name: str,
        tip: str,
        toggled: Callable[[bool], object],
        value: Callable[[], bool],
        applies: Callable[[], bool] = _always,
    ) -> None:
        super().__init__(tab)
        self.tick, self._value, self._applies = tick(name, tip, toggled), value, applies
        self.lay_out(self.tick)

    def refresh(self) -> None:
        self.tick.setChecked(self._value())
        self.setEnabled(self._applies())
