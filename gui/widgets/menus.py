"""Makes the menus that open under a button or at the mouse."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget


def popup_menu(parent: QWidget) -> QMenu:
    """Makes a menu that is deleted when it closes."""
    menu = QMenu(parent, toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def add_ticked(menu: QMenu, text: str, command: Callable[[], object], is_on: bool) -> QAction:
    action = menu.addAction(text, command)
    action.setCheckable(True)
    action.setChecked(is_on)
    return action


def open_under(button: QWidget, menu: QMenu) -> None:
    menu.popup(button.mapToGlobal(button.rect().bottomLeft()))
