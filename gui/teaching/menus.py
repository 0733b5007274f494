"""The Lessons and Help menus."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from gui.main_window import MainWindow


def fill_teaching_menus(window: "MainWindow", lessons: QMenu, help_menu: QMenu) -> None:
    pass
