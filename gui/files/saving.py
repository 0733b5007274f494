"""Saving the project, and asking before work is lost."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from core.engine.settings import Mode
from gui.files.file_dialogs import ask_to_save
from gui.panels.banner import Banner
from gui.state.document import Document
from gui.state.preferences import Preferences

_Button = QMessageBox.StandardButton


class Saving:
    def __init__(self, window: QWidget, document: Document, banner: Banner, preferences: Preferences) -> None:
        self._window, self._document, self._banner, self._preferences = window, document, banner, preferences

    def save(self, then: Callable[[], object] | None = None) -> None:
        if path := self._document.path:
            self.save_to(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        document = self._document
        stem = Path(document.path or document.workspace.table.name).stem
        if path := ask_to_save(self._window, "Save the project", self._preferences.folder, stem, ".dlab"):
            self.save_to(path, then)

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        from core.files.project import save_project

        document = self._document
        snapshot = document.snapshot()
        project = document.project(snapshot)

        def done(_: None) -> None:
            document.mark_saved(snapshot, path)
            self._preferences.remember(path)
            self._banner.say("Saved.", f"Both tabs and the notes are in {path.name}.", "good")
            if then:
                then()

        document.worker.submit(path, lambda: save_project(project, path), done, label=f"Saving {path.name}")

    def unless_work_is_lost(self, then: Callable[[], object], mode: Mode | None = None) -> None:
        """Goes on at once if nothing in that tab (or anywhere) is unsaved, and otherwise asks."""
        if not self._document.would_lose(mode):
            then()
            return
        where = f"The {mode} tab has" if mode else "There is"
        buttons = _Button.Save | _Button.Discard | _Button.Cancel
        box = QMessageBox(
            QMessageBox.Icon.Question,
            "Unsaved work",
            f"{where} unsaved work. Save it first?",
            buttons,
            self._window,
        )
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.button(_Button.Discard).setText("Don't save")
        box.button(_Button.Discard).clicked.connect(lambda: then())
        box.button(_Button.Save).clicked.connect(self._banner.guarding(lambda: self.save(then)))
        box.open()
