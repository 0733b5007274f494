"""The window, with its menus and its files: opening, saving, notes and closing."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QWidget

from core.words import tr
from gui.files.exporting import Exporting
from gui.files.opening import Opening
from gui.files.pictures_menu import Pictures
from gui.files.recovery import Recovery
from gui.files.saving import Saving
from gui.panels.view import View
from gui.shell.catalogue import import_ahead
from gui.shell.commands import add_commands
from gui.shell.menus import Menus
from gui.shell.window_frame import WindowFrame
from gui.teaching.menus import fill_teaching_menus
from gui.widgets.controls import button
from gui.widgets.text import shortened
from gui.widgets.text_dialog import TextDialog
from resources import FOLDER


class MainWindow(WindowFrame):
    lessons_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowIcon(QIcon(str(FOLDER / "icons" / "app.svg")))
        self.setAcceptDrops(True)
        document = self.document
        self.saving = Saving(self, document, self.banner, self.preferences)
        self.opening = Opening(self, document, self.banner, self.saving, self.preferences)
        self.exporting = Exporting(self, document, self.banner, self.preferences)
        self.recovery = Recovery(document, self.banner, self.saving)

        for tab in self.tabs.values():
            tab.view_built.connect(self._take_commands)
            tab.build_train()
        save = self.banner.guarding(self.saving.save)
        self._top.add_commands(
            button(tr("Lessons"), tr("Choose a lesson."), self.lessons_asked.emit, "quiet"),
            button(
                tr("Open…"), tr("Open a table or a project (Ctrl+O)."), self.opening.ask_for_file, "quiet"
            ),
            button(tr("Save"), tr("Save both tabs as a project (Ctrl+S)."), save, "quiet"),
        )
        self.menus = menus = Menus(
            self, document, self.banner, self.opening, self.saving, self.exporting, self.preferences
        )
        menus.race_started.connect(self._show_race)
        self.pictures = Pictures(self, document, self.banner, self.exporting)
        add_commands(menus, self, self.pictures)
        fill_teaching_menus(self, menus.lessons, menus.help)
        self.worker.settle(1.0)
        self.restyle()  # only now, because each move of a styled widget to a new parent styles it again

        document.changed.connect(self._show_title)
        document.mode_changed.connect(self._show_title)
        document.replaced.connect(self._close_notes)
        self._show_mode()
        self._show_title()
        self.tab.bar.train.setFocus()
        QTimer.singleShot(0, self, self.recovery.offer_leftovers)
        import_ahead(self)

    def _take_commands(self, view: View) -> None:
        commands: dict[str, Callable[[], object]] = {
            "reading": self.opening.show_reading,
            "about": lambda: self._about.show_text(self.tab.workspace.table.about),
            "predict_file": self.exporting.predictions,
            "predict_ids": partial(self.exporting.predictions, only_an_id=True),
        }
        view.command_asked.connect(lambda id: self.banner.guarding(commands[id])())

    def _show_race(self) -> None:
        if not self.is_showing_only:
            self.tab.show_view("race")

    def _show_title(self) -> None:
        name = shortened(self.document.title, 100)
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Descent Lab")  # not shown
        if (is_unsaved := self.document.is_unsaved) != self.isWindowModified():
            self.setWindowModified(is_unsaved)

    @cached_property
    def _about(self) -> TextDialog:
        return TextDialog(
            self, tr("About this data"), tr("What the columns mean, and where the data comes from.")
        )

    @cached_property
    def notes(self) -> TextDialog:
        return TextDialog(
            self, tr("Notes"), tr("These go into the project and its report."), self.document.write_notes
        )

    def show_notes(self) -> None:
        self.notes.show_text(self.document.notes)

    def _close_notes(self) -> None:
        if "notes" in self.__dict__:
            self.notes.hide()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if files := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            event.acceptProposedAction()
            self.opening.open_file(Path(files[0]))

    def shut_down(self) -> None:
        """When the app ends, whether or not the window was closed first."""
        self.worker.close()
        self.recovery.keep_if_unsaved()
        self.deleteLater()

    def close_without_asking(self) -> None:
        self.saving.give_up()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.saving.may_close():
            event.ignore()
            return
        self.document.pause()
        self.worker.close()
        self.recovery.close()
        for dialog in filter(QWidget.isWindow, self.findChildren(QWidget)):
            dialog.close()
        event.accept()
