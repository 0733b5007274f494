"""Every command, with its place in a menu and its key."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu

from core.analysis.comparison import RACES
from core.data.samples import SAMPLES
from core.engine.settings import MODES
from gui.panels.data_grid import GRID_COMMANDS
from gui.teaching.menus import fill_teaching_menus
from gui.theme import SCHEMES
from gui.widgets.text import without_shortcut

if TYPE_CHECKING:
    from gui.shell.main_window import MainWindow

TEXT_STEP = 0.1


def add_menus(window: "MainWindow") -> None:
    menus = _Menus(window)
    menus.file()
    menus.edit()
    menus.samples()
    lessons = menus.menu("&Lessons", "lessons")
    menus.run()
    menus.export()
    menus.view()
    fill_teaching_menus(window, lessons, menus.menu("&Help", "help"))


class _Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def menu(self, title: str, name: str) -> QMenu:
        menu = self._window.menuBar().addMenu(title)
        menu.setObjectName(f"{name}Menu")
        return menu

    def _add(self, menu: QMenu, text: str, command: Callable[[], object], *keys: str) -> QAction:
        action = menu.addAction(text, self._window.banner.guarding(command))
        if keys:
            action.setShortcuts([QKeySequence(key) for key in keys])
            self._window.addAction(action)  # so that the key still works when the menu bar is hidden
        return action

    def file(self) -> None:
        window, menu = self._window, self.menu("&File", "file")
        self._add(menu, "&Open…", window.opening.ask_for_file, "Ctrl+O")
        recent = menu.addMenu("Open &recent")
        recent.setObjectName("recentMenu")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        self._add(menu, "&New empty table", window.opening.new_table, "Ctrl+N")
        self._add(menu, "&Paste as a new table", window.opening.paste_table, "Ctrl+Shift+V")
        self._add(menu, "Use this table in the other &tab", window.opening.send_to_other_tab)
        menu.addSeparator()
        self._add(menu, "&Save the project", window.saving.save, "Ctrl+S")
        self._add(menu, "Save the project &as…", window.saving.save_as, "Ctrl+Shift+S")
        self._add(menu, "Save the table as &CSV…", window.exporting.table)
        menu.addSeparator()
        self._add(menu, "&Quit", window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        preferences = self._window.preferences
        menu.clear()
        for path in map(Path, preferences.recent):
            self._add(
                menu,
                without_shortcut(f"{path.name}  ({path.parent.name})"),
                partial(self._window.opening.open_file, path),
            )
        menu.addSeparator()
        self._add(menu, "Forget these", preferences.forget_recent).setEnabled(bool(preferences.recent))

    def edit(self) -> None:
        window, menu = self._window, self.menu("&Edit", "edit")
        self._add(menu, "&Undo the last edit", lambda: window.tab.workspace.undo(), "Ctrl+Z")
        self._add(menu, "&Redo", lambda: window.tab.workspace.redo(), "Ctrl+Y", "Ctrl+Shift+Z")
        menu.addSeparator()
        for command in GRID_COMMANDS:
            if command is None:
                menu.addSeparator()
            else:
                self._add(menu, command[0], partial(lambda act: act(window.tab.grid), command[1]))
        menu.addSeparator()
        self._add(menu, "&Notes…", window.show_notes, "Ctrl+J")

    def samples(self) -> None:
        menu = self.menu("&Samples", "samples")
        for mode in MODES:
            menu.addSeparator()
            for sample in SAMPLES.values():
                if sample.mode == mode:
                    self._add(
                        menu,
                        f"{sample.title}\t{mode}",
                        partial(self._window.opening.open_sample, sample.name),
                    )

    def run(self) -> None:
        window, menu = self._window, self.menu("&Run", "run")
        self._add(menu, "&Train or pause", lambda: window.tab.playback.toggle(), "Ctrl+Return", "Ctrl+Enter")
        self._add(menu, "&Step", lambda: window.tab.playback.step(), "Ctrl+.")
        self._add(menu, "&Reset", lambda: window.tab.workspace.reset(), "Ctrl+R")
        self._add(menu, "Type a value to &predict", lambda: window.tab.focus_prediction(), "Ctrl+P")
        menu.addSeparator()
        self._add(menu, "&Keep this run to compare", lambda: window.tab.workspace.keep(), "Ctrl+Shift+K")
        for kind, text in RACES.items():
            self._add(menu, text, partial(lambda kind: window.tab.playback.race(kind), kind))
        self._add(menu, "&Clear the kept runs", lambda: window.tab.workspace.set_kept(()))

    def export(self) -> None:
        window, menu = self._window, self.menu("E&xport", "export")
        exporting = window.exporting
        self._add(menu, "&Report (HTML)…", exporting.report, "Ctrl+Shift+E")
        for title, send in (
            ("Save a &picture of", exporting.picture),
            ("&Copy a picture of", exporting.copy_picture),
        ):
            pictures = menu.addMenu(title)
            self._add(
                pictures, "the large view", partial(lambda send: send(window.tab.view_in_hand.picture), send)
            )
            self._add(pictures, "the cost curve", partial(lambda send: send(window.tab.view("cost").picture), send))
            self._add(
                pictures, "the landscape", partial(lambda send: send(window.tab.view("landscape").picture), send)
            )
        self._add(menu, "&Animation of the run (GIF)…", lambda: exporting.animation(window.tab.board))
        menu.addSeparator()
        self._add(menu, "NumPy &script…", exporting.script)
        self._add(menu, "Jupyter &notebook…", exporting.notebook)
        menu.addSeparator()
        self._add(menu, "&History (CSV)…", exporting.history)
        self._add(menu, "C&oefficients (CSV)…", exporting.coefficients)
        self._add(menu, "Predictions for a &file…", exporting.predictions)

    def view(self) -> None:
        window, menu = self._window, self.menu("&View", "view")
        preferences = window.preferences
        for number, mode in enumerate(MODES, 1):
            self._add(
                menu, f"{mode.capitalize()} regression", partial(window.show_mode, mode), f"Ctrl+{number}"
            )
        self._add(menu, "Show or hide the &data", window.toggle_data, "Ctrl+Shift+D")
        self._add(menu, "&Present", window.toggle_presenting, "F5", "F11")
        QShortcut(QKeySequence("Esc"), window, window.stop_presenting)
        menu.addSeparator()
        self._add(
            menu,
            "&Larger text",
            lambda: window.set_text_size(preferences.text_size + TEXT_STEP),
            "Ctrl++",
            "Ctrl+=",
        )
        self._add(
            menu, "&Smaller text", lambda: window.set_text_size(preferences.text_size - TEXT_STEP), "Ctrl+-"
        )
        self._add(menu, "&Normal text", partial(window.set_text_size, 1.0), "Ctrl+0")
        menu.addSeparator()
        schemes = QActionGroup(menu)
        for scheme in SCHEMES:
            text = "Colours of the system" if scheme == "system" else f"{scheme.capitalize()} colours"
            action = schemes.addAction(self._add(menu, text, partial(window.set_scheme, scheme)))
            action.setCheckable(True)
            action.setChecked(scheme == preferences.scheme)
