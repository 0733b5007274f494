"""The top bar shares a line with the two tabs, and holds the stages and the commonest commands."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton, QTabWidget, QWidget

from core.words import tr, trc
from gui.stages.stage import StageId
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.layout import fill, holding, row
from gui.widgets.text import set_role

MARGIN = 8


def stage_names() -> dict[StageId, str]:
    return {"data": trc("stage", "Data"), "train": trc("stage", "Train"), "check": trc("stage", "Check")}


class StageSwitch(QFrame):
    def __init__(self, chosen: Callable[[StageId], object]) -> None:
        super().__init__()
        self.setObjectName("stageSwitch")
        set_role(self, "switch")
        tips = {
            "data": tr("Look at the table, and choose what the model uses (Ctrl+3)."),
            "train": tr("Watch gradient descent fit the model (Ctrl+4)."),
            "check": tr("See how good the model is, and improve it (Ctrl+5)."),
        }
        self.buttons = {
            id: button(name, tips[id], partial(chosen, id), "stage") for id, name in stage_names().items()
        }
        group = QButtonGroup(self)
        for id, each in self.buttons.items():
            each.setObjectName(f"{id}Stage")
            each.setCheckable(True)
            group.addButton(each)
        self.setLayout(row(*self.buttons.values(), spacing=2, margins=(2, 2, 2, 2)))


class TopBar(QWidget):
    def __init__(self, tabs: QTabWidget, switch: StageSwitch, last: QPushButton) -> None:
        super().__init__()
        self._tabs, self._switch, self._last = tabs, switch, last
        self._command_row = row(spacing=0)
        self._commands = holding(self._command_row)
        self._line = row(switch, None, self._commands, last, spacing=4)
        self.setLayout(self._line)
        self._start = 0

    def add_commands(self, *buttons: QPushButton) -> None:
        """Adds buttons that are hidden when the line is short, since their commands are in the menus too."""
        fill(self._command_row, *buttons)

    def share_out(self, width: int) -> None:
        names = (tr("Linear regression"), tr("Logistic regression")), (tr("Linear"), tr("Logistic"))
        bar, switch = self._tabs.tabBar(), self._switch.sizeHint().width()
        needed = switch + (self._last.sizeHint().width() if theme.presenting else 0) + 4 * MARGIN
        for titles in names:
            for index, title in enumerate(titles):
                if bar.tabText(index) != title:
                    bar.setTabText(index, title)
            if (room := width - bar.sizeHint().width() - 2 * MARGIN) >= needed + theme.pixels(110):
                break
        buttons = self._commands.sizeHint().width() + self._last.sizeHint().width()
        has_room = room >= switch + buttons + theme.pixels(130)
        self._commands.setVisible(has_room and not theme.presenting)
        self._last.setVisible(has_room or theme.presenting)
        to_middle = room - (width + switch) // 2
        spare = room - switch - (buttons if has_room else 0) - theme.pixels(60)
        self._line.setContentsMargins(max(0, min(to_middle, spare)), 4, MARGIN, 4)
        self.setFixedWidth(max(room, switch))
        self._start = width - self.width()

    def spare_room(self) -> QRect:
        """Returns the empty area between the stages and the commands, in the tab widget's coordinates."""
        left = self._line.contentsMargins().left() + self._switch.sizeHint().width() + MARGIN
        buttons = sum(each.sizeHint().width() for each in (self._commands, self._last) if not each.isHidden())
        return QRect(
            self._start + left, 3, self.width() - left - buttons - 2 * MARGIN, self.sizeHint().height() - 5
        )

    def sizeHint(self) -> QSize:
        return QSize(self.width(), super().sizeHint().height())
