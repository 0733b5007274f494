"""Makes the menu bar, with the commands that need only the user's work. The window adds its own."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from core.analysis.races import RACES, Race
from core.data.samples import SAMPLES
from core.model.settings import MODES
from core.words import tr, trc
from gui.files.dialogs import commit_typing
from gui.files.exporting import Exporting
from gui.files.opening import Opening
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.state.document import Document
from gui.state.playback import Playback
from gui.state.preferences import Preferences
from gui.widgets.menus import add_ticked
from gui.widgets.text import without_shortcut


class Menus(QObject):
    race_started = Signal()

    def __init__(
        self,
        window: QMainWindow,
        document: Document,
        banner: Banner,
        opening: Opening,
        saving: Saving,
        exporting: Exporting,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._banner, self._preferences = window, document, banner, preferences
        self._opening, self._saving, self._exporting = opening, saving, exporting
        self.file = self._menu(tr("&File"), "file")
        self.edit = self._menu(tr("&Edit"), "edit")
        self.samples = self._menu(tr("&Samples"), "samples")
        self.lessons = self._menu(tr("&Lessons"), "lessons")
        self.run = self._menu(tr("&Run"), "run")
        self.export = self._menu(tr("E&xport"), "export")
        self.view = self._menu(tr("&View"), "view")
        self.help = self._menu(tr("&Help"), "help")
        self._fill_file()
        self._fill_samples()
        self._fill_run()
        self._fill_export()
        self._undo = self.add(self.edit, "", document.undo, "Ctrl+Z")
        self._redo = self.add(self.edit, "", document.redo, "Ctrl+Y", "Ctrl+Shift+Z")
        self.edit.addSeparator()
        document.changed.connect(self._name_undo)
        self._name_undo()

    def add(self, menu: QMenu, text: str, command: Callable[[], object], *keys: str) -> QAction:
        action = menu.addAction(text, self._banner.guarding(command))
        if keys:
            action.setShortcuts([QKeySequence(key) for key in keys])
            self._window.addAction(action)  # so that the key still works when the menu bar is hidden
        return action

    def add_one_of(
        self, menu: QMenu, names: Mapping[str, str], current: str, choose: Callable[[str], object]
    ) -> None:
        """Adds a command for each value in `names`, and ticks the one that is in use."""
        group = QActionGroup(menu)
        for value, name in names.items():
            command = self._banner.guarding(partial(choose, value))
            group.addAction(add_ticked(menu, name, command, value == current))

    def _menu(self, title: str, name: str) -> QMenu:
        menu = self._window.menuBar().addMenu(title)
        menu.setObjectName(f"{name}Menu")
        return menu

    def _name_undo(self) -> None:
        past, future = self._document.history.past, self._document.history.future
        self._undo.setText(tr("&Undo: {change}", change=tr(past[-1].name)) if past else tr("&Undo"))
        self._redo.setText(tr("&Redo: {change}", change=tr(future[-1].name)) if future else tr("&Redo"))
        self._undo.setEnabled(bool(past))
        self._redo.setEnabled(bool(future))

    def _fill_file(self) -> None:
        menu, opening, saving = self.file, self._opening, self._saving
        self.add(menu, tr("&Open…"), opening.ask_for_file, "Ctrl+O")
        recent = menu.addMenu(tr("Open &recent"))
        recent.setObjectName("recentMenu")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        self.add(menu, tr("New pro&ject"), opening.new_project, "Ctrl+Shift+N")
        self.add(menu, tr("&New empty table"), opening.new_table, "Ctrl+N")
        self.add(menu, tr("&Paste as a new table"), opening.paste_table, "Ctrl+Shift+V")
        self.add(menu, tr("Use this table in the other &tab"), opening.send_to_other_tab)
        menu.addSeparator()
        self.add(menu, tr("&Save the project"), saving.save, "Ctrl+S")
        self.add(menu, tr("Save the project &as…"), saving.save_as, "Ctrl+Shift+S")
        self.add(menu, tr("Save the table as &CSV…"), saving.save_table)
        menu.addSeparator()
        self.add(menu, tr("&Quit"), self._window.close, "Ctrl+Q")

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in map(Path, self._preferences.recent):
            text = without_shortcut(f"{path.name}  ({path.parent.name})")
            self.add(menu, text, partial(self._opening.open_file, path))
        menu.addSeparator()
        forget = self.add(menu, tr("Clear this list"), self._preferences.forget_recent)
        forget.setEnabled(bool(self._preferences.recent))

    def _fill_samples(self) -> None:
        tabs = {"linear": trc("regression", "linear"), "logistic": trc("regression", "logistic")}
        for mode in MODES:
            self.samples.addSeparator()
            for sample in SAMPLES.values():
                if sample.mode == mode:
                    text = f"{without_shortcut(tr(sample.title))}\t{tabs[mode]}"
                    self.add(self.samples, text, partial(self._opening.open_sample, sample.name))

    def _playback(self) -> Playback:
        """Returns the playback of the tab in front, after committing whatever is still being typed."""
        commit_typing(self._window)
        return self._document.tabs[self._document.mode].playback

    def _race(self, kind: Race) -> None:
        self._playback().race(kind)
        self.race_started.emit()

    def _fill_run(self) -> None:
        menu, document = self.run, self._document
        self.add(menu, tr("&Train or pause"), lambda: self._playback().toggle(), "Ctrl+Return", "Ctrl+Enter")
        self.add(menu, tr("&Step"), lambda: self._playback().step(), "Ctrl+.")
        self.add(menu, tr("&Reset"), lambda: document.workspace.reset(), "Ctrl+R")
        menu.addSeparator()
        self.add(menu, tr("&Keep this run to compare"), lambda: document.workspace.keep(), "Ctrl+Shift+K")
        for kind, text in RACES.items():
            self.add(menu, tr(text), partial(self._race, kind))
        self.add(menu, tr("&Clear the kept runs"), lambda: document.workspace.clear_kept())
        menu.addSeparator()

    def _fill_export(self) -> None:
        menu, exporting = self.export, self._exporting
        self.add(menu, tr("&Report (HTML)…"), exporting.report, "Ctrl+Shift+E")
        self.add(menu, tr("NumPy &script…"), exporting.script)
        self.add(menu, tr("Jupyter &notebook…"), exporting.notebook)
        menu.addSeparator()
        self.add(menu, tr("&History (CSV)…"), exporting.history)
        self.add(menu, tr("C&oefficients (CSV)…"), exporting.coefficients)
        self.add(menu, tr("Each row’s &error (CSV)…"), exporting.rows)
        self.add(menu, tr("Predictions for a &file…"), exporting.predictions)
        self.add(menu, tr("Predictions with only an &ID…"), partial(exporting.predictions, only_an_id=True))
        menu.addSeparator()
