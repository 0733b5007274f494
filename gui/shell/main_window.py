"""The window: two tabs under a menu bar."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QTabWidget, QWidget

from core.analysis.comparison import MOST_KEPT
from core.engine.settings import MODES, Mode
from core.formatting import counted
from gui.files.exporting import Exporting
from gui.files.opening import Opening
from gui.files.recovery import Recovery
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.shell.menus import add_menus
from gui.shell.mode_tab import ModeTab
from gui.shell.room import share_out
from gui.state.document import FIRST_SAMPLES, Document, sample_state
from gui.state.preferences import Preferences
from gui.state.worker import Worker
from gui.theme import LARGEST_TEXT, SMALLEST_TEXT, theme
from gui.widgets.controls import button
from gui.widgets.layout import column, finish_layouts, holding, row
from gui.widgets.text_dialog import TextDialog
from resources import FOLDER

# Room for the title bar and borders, whose size is not known until the window is on the screen.
FRAME = QSize(16, 48)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences.load()
        self.is_presenting = False
        self._wants_data: bool | None = None
        self._side: QWidget | None = None
        self._may_close = False
        self._was_maximised = False
        self.setWindowIcon(QIcon(str(FOLDER / "icons" / "app.svg")))
        self.setAcceptDrops(True)
        self.setMinimumSize(860, 540)  # fixed, so that no label can push the window past a small screen
        self.resize(
            (self.screen().availableSize() - FRAME).boundedTo(QSize(1600, 940)).expandedTo(QSize(1020, 600))
        )

        self.worker = Worker(self)
        self.document = document = Document(self.worker, self)
        self.banner = Banner(self.worker)
        self.saving = Saving(self, document, self.banner, self.preferences)
        self.opening = Opening(self, document, self.banner, self.saving, self.preferences)
        self.exporting = Exporting(self, document, self.banner, self.preferences)
        self.recovery = Recovery(document, self.banner, self.saving)

        self.mode_tabs = QTabWidget()
        self.mode_tabs.setObjectName("modeTabs")
        self.mode_tabs.tabBar().setAccessibleName("Kind of regression")
        self.tabs = {mode: self._add_tab(mode) for mode in MODES}
        self._file_buttons = holding(
            row(
                button("Open…", "Open a table or a project (Ctrl+O).", self.opening.ask_for_file, "quiet"),
                button(
                    "Save",
                    "Save both tabs as a project (Ctrl+S).",
                    self.banner.guarding(self.saving.save),
                    "quiet",
                ),
                spacing=0,
            )
        )
        self.data_button = button(
            "Show the data", "Bring back the data pane (Ctrl+Shift+D).", self.toggle_data, "quiet"
        )
        self.present_button = button(
            "Present", "Fill the screen for a projector (F5).", self.toggle_presenting, "quiet"
        )
        self.mode_tabs.setCornerWidget(
            holding(
                row(self.banner.strip, self.data_button, self._file_buttons, self.present_button, spacing=0)
            )
        )
        self._beside = row((self.mode_tabs, 1), spacing=0)
        self.setCentralWidget(holding(column(self.banner, (self._beside, 1), spacing=0)))
        add_menus(self)
        self.restyle()  # only now, because each move of a styled widget to a new parent styles it again

        self.mode_tabs.currentChanged.connect(self._follow_tab)
        document.mode_asked.connect(self.show_mode)
        document.changed.connect(self._show_title)
        document.notes_replaced.connect(self._close_notes)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.restyle)
        for mode in reversed(MODES):
            document.show_table(sample_state(FIRST_SAMPLES[mode]), patience=1.0)
        self.tab.transport.train.setFocus()
        QTimer.singleShot(0, self, self.recovery.offer_leftovers)

    def _add_tab(self, mode: Mode) -> ModeTab:
        tab = ModeTab(self.document.tabs[mode])
        self.mode_tabs.addTab(tab, f"{mode.capitalize()} regression")
        tab.data.reading_asked.connect(self.opening.show_reading)
        tab.data.about_asked.connect(lambda: self._about.show_text(tab.workspace.table.about))
        tab.predict.file_asked.connect(self.banner.guarding(self.exporting.predictions))
        tab.workspace.runs_put_away.connect(self._offer_runs_back)
        return tab

    def _offer_runs_back(self, count: int, go_back: Callable[[], None]) -> None:
        self.banner.say(
            f"{counted(count, 'kept run')} left the plots.",
            f"The plots hold up to {MOST_KEPT} runs, all with the same rows, target and features.",
            offers=[("Go back", self.banner.guarding(go_back))],
        )

    @property
    def tab(self) -> ModeTab:
        return self.tabs[self.document.mode]

    def show_mode(self, mode: Mode) -> None:
        self.mode_tabs.setCurrentWidget(self.tabs[mode])

    def _follow_tab(self, index: int) -> None:
        self.document.mode = MODES[index]
        self._show_title()

    def _show_title(self) -> None:
        name = self.document.path.name if self.document.path else self.document.workspace.table.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Descent Lab")
        if (is_unsaved := self.document.would_lose()) != self.isWindowModified():
            self.setWindowModified(is_unsaved)

    @cached_property
    def _about(self) -> TextDialog:
        return TextDialog(self, "About this data", "What the columns mean, and where the data comes from.")

    @cached_property
    def notes(self) -> TextDialog:
        return TextDialog(
            self, "Notes", "These go into the project and its report.", self.document.write_notes
        )

    def show_notes(self) -> None:
        self.notes.show_text(self.document.notes)

    def _close_notes(self) -> None:
        if "notes" in self.__dict__:
            self.notes.hide()

    def set_scheme(self, scheme: str) -> None:
        self.preferences.scheme = scheme
        self.preferences.save()
        self.restyle()

    def set_text_size(self, size: float) -> None:
        self.preferences.text_size = round(min(max(size, SMALLEST_TEXT), LARGEST_TEXT), 2)
        self.arrange()
        if not self.is_presenting and theme.scale < self.preferences.text_size:
            self.preferences.text_size = theme.scale
            self.banner.say(
                "The text is as large as this window has room for.", "Present (F5) goes larger.", "good"
            )
        self.preferences.save()

    def toggle_data(self) -> None:
        self.show_data(not self.tab.shows_data)

    def show_data(self, shown: bool | None) -> None:
        """None shows the data pane whenever there is room for it."""
        self._wants_data = shown
        self.arrange()

    def toggle_presenting(self) -> None:
        self.is_presenting = not self.is_presenting
        self.menuBar().setVisible(not self.is_presenting)
        self._file_buttons.setVisible(not self.is_presenting)
        self.present_button.setText("Leave (Esc)" if self.is_presenting else "Present")
        self.restyle()
        if self.is_presenting:
            self._was_maximised = self.isMaximized()
            self.showFullScreen()
        else:
            self.showMaximized() if self._was_maximised else self.showNormal()

    def stop_presenting(self) -> None:
        if self.is_presenting:
            self.toggle_presenting()

    def restyle(self) -> None:
        self.arrange(restyle=True)

    def arrange(self, restyle: bool = False) -> None:
        """Call after showing or hiding the side panel."""
        side = self._side if self._side and not self._side.isHidden() else None
        text_size, presenting = self.preferences.text_size, self.is_presenting
        room = share_out(
            self.width(), self.height(), text_size, presenting, side is not None, self._wants_data
        )
        if restyle or room.scale != theme.scale:
            theme.apply(self, self.preferences.scheme, room.scale, presenting)
        self.data_button.setVisible(not room.shows_data and not presenting)
        if side:
            side.setFixedWidth(room.side)
        for tab in self.tabs.values():
            tab.arrange(self.width() - room.side, room.shows_data)

    def put_beside(self, panel: QWidget) -> None:
        self._side = panel
        self._beside.insertWidget(0, panel)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            finish_layouts()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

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
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.worker.is_writing:
            event.ignore()
            QTimer.singleShot(50, self, self.close)
        elif not self._may_close and self.document.would_lose():
            event.ignore()
            self.saving.unless_work_is_lost(self.close_without_asking)
        else:
            for tab in self.tabs.values():
                tab.playback.pause()
            self.worker.close()
            self.recovery.close()
            for dialog in filter(QWidget.isWindow, self.findChildren(QWidget)):
                dialog.close()
            event.accept()
