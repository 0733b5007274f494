"""The menu commands that are about the window itself."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtGui import QActionGroup

from core.model.settings import Mode
from core.words import tr
from gui.files.pictures_menu import Pictures
from gui.panels.data_grid import GRID_COMMANDS, DataGrid
from gui.shell.menus import Menus
from gui.shell.mode_tab import ModeTab
from gui.shell.top_bar import stage_names
from gui.stages.stage import StageId
from gui.stages.train.fit import FitView
from gui.state.preferences import Preferences

TEXT_STEP = 0.1


class Window(Protocol):
    preferences: Preferences

    @property
    def tab(self) -> ModeTab: ...
    def show_mode(self, mode: Mode) -> None: ...
    def show_stage(self, id: StageId) -> None: ...
    def show_notes(self) -> None: ...
    def toggle_data(self) -> None: ...
    def toggle_presenting(self) -> None: ...
    def set_text_size(self, size: float) -> None: ...
    def set_scheme(self, scheme: str) -> None: ...


def add_commands(menus: Menus, window: Window, pictures: Pictures) -> None:
    def on_grid(command: Callable[[DataGrid], None]) -> None:
        command(window.tab.grid)

    for command in GRID_COMMANDS:
        if command is None:
            menus.edit.addSeparator()
        else:
            menus.add(menus.edit, tr(command[0]), partial(on_grid, command[1]))
    menus.edit.addSeparator()
    menus.add(menus.edit, tr("&Notes…"), window.show_notes, "Ctrl+J")
    menus.add(menus.run, tr("Type a value to &predict"), lambda: window.tab.focus_prediction(), "Ctrl+P")
    menus.add(menus.run, tr("&More settings"), lambda: window.tab.show_view("settings"), "Ctrl+,")
    _add_pictures(menus, window, pictures)
    _add_places(menus, window)
    _add_looks(menus, window)


def _add_pictures(menus: Menus, window: Window, pictures: Pictures) -> None:
    def animate() -> None:
        fit = window.tab.view("fit")
        assert isinstance(fit, FitView)
        pictures.animate(fit.scene)

    menus.add(menus.export, tr("Save a &picture…"), pictures.ask)
    menus.add(menus.export, tr("&Copy the plot"), pictures.copy, "Ctrl+Shift+C")
    menus.add(menus.export, tr("&Animation of the run (GIF)…"), animate)


def _add_places(menus: Menus, window: Window) -> None:
    menu = menus.view
    menus.add(menu, tr("Linear regression"), partial(window.show_mode, "linear"), "Ctrl+1")
    menus.add(menu, tr("Logistic regression"), partial(window.show_mode, "logistic"), "Ctrl+2")
    menu.addSeparator()
    for number, (id, name) in enumerate(stage_names().items(), 3):
        menus.add(menu, name, partial(window.show_stage, id), f"Ctrl+{number}")  # not shown
    menu.addSeparator()
    menus.add(menu, tr("&Enlarge this pane, or go back"), lambda: window.tab.toggle_enlarged(), "Ctrl+E")
    menus.add(menu, tr("Show or hide the &table"), window.toggle_data, "Ctrl+Shift+D")
    menus.add(menu, tr("&Present"), window.toggle_presenting, "F5", "F11")
    menu.addSeparator()


def _add_looks(menus: Menus, window: Window) -> None:
    menu, preferences = menus.view, window.preferences

    def grow(step: float) -> None:
        window.set_text_size(preferences.text_size + step)

    menus.add(menu, tr("&Larger text"), partial(grow, TEXT_STEP), "Ctrl++", "Ctrl+=")
    menus.add(menu, tr("&Smaller text"), partial(grow, -TEXT_STEP), "Ctrl+-")
    menus.add(menu, tr("&Normal text"), partial(window.set_text_size, 1.0), "Ctrl+0")
    menu.addSeparator()
    group = QActionGroup(menu)
    schemes = {
        "system": tr("Colours of the system"),
        "light": tr("Light colours"),
        "dark": tr("Dark colours"),
    }
    for scheme, text in schemes.items():
        action = group.addAction(menus.add(menu, text, partial(window.set_scheme, scheme)))
        action.setCheckable(True)
        action.setChecked(scheme == preferences.scheme)
    menu.addSeparator()
