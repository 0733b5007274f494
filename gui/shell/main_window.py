"""The main window decides what is on show and how large, holds the menus and notes, and closes safely."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QEvent, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QIcon,
    QKeySequence,
    QResizeEvent,
    QSessionManager,
    QShortcut,
)
from PySide6.QtWidgets import QMainWindow, QPlainTextEdit, QTabWidget, QWidget

from core.document.unsaved import Work
from core.model.settings import MODES, SETTINGS, Mode
from core.training.run import Run
from core.words import tr
from gui.files.exporting import Exporting
from gui.files.opening import Opening
from gui.files.pictures import Pictures
from gui.files.recovery import Recovery
from gui.files.saving import Saving
from gui.panels.banner import Banner
from gui.panels.data_grid import GRID_COMMANDS, DataGrid
from gui.panels.view import View
from gui.shell.menus import Menus
from gui.shell.mode_tab import ModeTab, import_ahead
from gui.shell.sizing import share_out
from gui.shell.top_bar import StageSwitch, TopBar, stage_names
from gui.stages.stage import StageId
from gui.stages.train.fit import FitView
from gui.state.document import Document
from gui.state.preferences import Preferences
from gui.state.worker import Worker
from gui.teaching.menus import fill_teaching_menus
from gui.theme import MAX_TEXT_SIZE, MIN_TEXT_SIZE, theme
from gui.widgets.controls import button, described
from gui.widgets.layout import GAP, column, finish_layouts, holding, row
from gui.widgets.text import set_role, shortened
from gui.widgets.text_dialog import TextDialog
from resources import FOLDER

# This is left for the title bar and borders, whose size is not known until the window is on the screen.
FRAME = QSize(16, 48)
MIN_SIZE = QSize(860, 420)
MIN_STATUS_WIDTH = 260
TEXT_STEP = 0.1


class MainWindow(QMainWindow):
    lessons_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences.load()
        self.is_presenting = self.is_showing_only = False
        # A presenter's clicker calls this with +1 or -1. It returns whether it had a use for that.
        self.clicker: Callable[[int], bool] = lambda _: False
        self._wants_table = {False: True, True: False}  # by whether it is presenting
        self._side: QWidget | None = None
        self._was_maximised = False
        self.setWindowIcon(QIcon(str(FOLDER / "icons" / "app.svg")))
        self.setAcceptDrops(True)
        self.setMinimumSize(MIN_SIZE)  # fixed, so that no label can push the window past a small screen
        self.resize((self.screen().availableSize() - FRAME).boundedTo(QSize(1600, 940)))

        self.worker = Worker(self)
        self.document = document = Document(self.worker, self)
        self.banner = Banner(self.worker)
        self.saving = Saving(self, document, self.banner, self.preferences)
        self.opening = Opening(self, document, self.banner, self.saving, self.preferences)
        self.exporting = Exporting(self, document, self.banner, self.preferences)
        self.recovery = Recovery(document, self.banner, self.saving)

        self._build_tabs()
        self._build_commands()
        self.worker.settle(1.0)
        self.restyle()  # only now, because each move of a styled widget to a new parent styles it again

        document.changed.connect(self._show_title)
        document.mode_changed.connect(self._show_title)
        document.replaced.connect(self._forget_typing)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.styleHints().colorSchemeChanged.connect(self.restyle)
        app.commitDataRequest.connect(self.prepare_to_log_off, Qt.ConnectionType.DirectConnection)
        self._show_mode()
        self._show_title()
        self.tab.bar.train.setFocus()
        QTimer.singleShot(0, self, self.recovery.offer_leftovers)
        import_ahead(self)

    def _build_tabs(self) -> None:
        self.mode_tabs = QTabWidget(usesScrollButtons=False)
        self.mode_tabs.setObjectName("modeTabs")
        described(
            self.mode_tabs.tabBar(),
            tr(SETTINGS["mode"].label),
            tr("Choose whether the model predicts a number or a class."),
        )
        set_role(self.mode_tabs.tabBar(), "modes")
        set_role(self.menuBar(), "card")
        self.tabs = {mode: self._add_tab(mode) for mode in MODES}
        self.stages = StageSwitch(self.show_stage)
        self.present_button = button("", "", self.toggle_presenting, "quiet")
        self._top = TopBar(self.mode_tabs, self.stages, self.present_button)
        self.mode_tabs.setCornerWidget(self._top)
        self._beside = row((self.mode_tabs, 1), spacing=0)
        self.setCentralWidget(holding(column(self.banner, (self._beside, 1), spacing=0)))
        self.banner.strip.setParent(self)
        self.mode_tabs.currentChanged.connect(lambda index: self.show_mode(MODES[index]))
        self.document.mode_changed.connect(self._show_mode)
        for tab in self.tabs.values():
            tab.build_train()

    def _add_tab(self, mode: Mode) -> ModeTab:
        tab = ModeTab(self.document.tabs[mode])
        self.mode_tabs.addTab(tab, "")
        tab.shown_changed.connect(self._show_stage)
        tab.table_needed.connect(self._show_table)
        tab.view_built.connect(self._take_commands)
        tab.workspace.kept_settings_used.connect(self._offer_kept_table)
        return tab

    def _build_commands(self) -> None:
        QShortcut(QKeySequence("Esc"), self, self.go_back)
        self._clicker_keys = [
            QShortcut(QKeySequence(key), self, partial(self.click, direction))
            for key, direction in (("PgDown", 1), ("PgUp", -1))
        ]
        save = self.banner.guarding(self.saving.save)
        self._top.add_commands(
            button(tr("Lessons"), tr("Choose a lesson."), self.lessons_asked.emit, "quiet"),
            button(
                tr("Open…"), tr("Open a table or a project (Ctrl+O)."), self.opening.ask_for_file, "quiet"
            ),
            button(tr("Save"), tr("Save both tabs as a project (Ctrl+S)."), save, "quiet"),
        )
        self.menus = menus = Menus(
            self, self.document, self.banner, self.opening, self.saving, self.exporting, self.preferences
        )
        menus.race_started.connect(self._show_race)
        self.pictures = Pictures(self, self.document, self.banner, self.exporting)
        self._add_card_commands(menus)
        self._add_view_commands(menus)
        fill_teaching_menus(self, menus.lessons, menus.help)

    def _add_card_commands(self, menus: Menus) -> None:
        def on_grid(command: Callable[[DataGrid], None]) -> None:
            command(self.tab.grid)

        def animate() -> None:
            fit = self.tab.view("fit")
            assert isinstance(fit, FitView)
            self.pictures.animate(fit.scene)

        for command in GRID_COMMANDS:
            if command is None:
                menus.edit.addSeparator()
            else:
                menus.add(menus.edit, tr(command[0]), partial(on_grid, command[1]))
        menus.edit.addSeparator()
        menus.add(menus.edit, tr("&Notes…"), self.show_notes, "Ctrl+J")
        menus.add(menus.run, tr("Type a value to &predict"), lambda: self.tab.focus_prediction(), "Ctrl+P")
        menus.add(menus.run, tr("&More settings"), lambda: self.tab.show_view("settings"), "Ctrl+,")
        menus.add(menus.export, tr("Save a &picture…"), self.pictures.ask)
        menus.add(menus.export, tr("&Copy the plot"), self.pictures.copy, "Ctrl+Shift+C")
        menus.add(menus.export, tr("&Animation of the run (GIF)…"), animate)

    def _add_view_commands(self, menus: Menus) -> None:
        def grow(step: float) -> None:
            self.set_text_size(self.preferences.text_size + step)

        menu = menus.view
        menus.add(menu, tr("Linear regression"), partial(self.show_mode, "linear"), "Ctrl+1")
        menus.add(menu, tr("Logistic regression"), partial(self.show_mode, "logistic"), "Ctrl+2")
        menu.addSeparator()
        for number, (id, name) in enumerate(stage_names().items(), 3):
            menus.add(menu, name, partial(self.show_stage, id), f"Ctrl+{number}")  # not shown
        menu.addSeparator()
        menus.add(menu, tr("&Enlarge or restore this pane"), lambda: self.tab.toggle_enlarged(), "Ctrl+E")
        menus.add(menu, tr("Show or hide the &table"), self.toggle_data, "Ctrl+Shift+D")
        menus.add(menu, tr("&Present"), self.toggle_presenting, "F5", "F11")
        menu.addSeparator()
        menus.add(menu, tr("&Larger text"), partial(grow, TEXT_STEP), "Ctrl++", "Ctrl+=")
        menus.add(menu, tr("&Smaller text"), partial(grow, -TEXT_STEP), "Ctrl+-")
        menus.add(menu, tr("&Normal text"), partial(self.set_text_size, 1.0), "Ctrl+0")
        menu.addSeparator()
        schemes = {
            "system": tr("Colours of the system"),
            "light": tr("Light colours"),
            "dark": tr("Dark colours"),
        }
        menus.add_one_of(menu, schemes, self.preferences.scheme, self.set_scheme)
        menu.addSeparator()

    def _take_commands(self, view: View) -> None:
        commands: dict[str, Callable[[], object]] = {
            "reading": self.opening.show_reading,
            "about": lambda: self._about.show_text(self.tab.workspace.table.about),
            "predict_file": self.exporting.predictions,
            "predict_ids": partial(self.exporting.predictions, only_an_id=True),
        }
        view.command_asked.connect(lambda id: self.banner.guarding(commands[id])())

    # What is on show, and how large.

    @property
    def tab(self) -> ModeTab:
        return self.tabs[self.document.mode]

    def show_mode(self, mode: Mode) -> None:
        self.document.show_mode(mode)

    def show_stage(self, id: StageId) -> None:
        self.tab.show_stage(id)

    def _show_mode(self) -> None:
        self.mode_tabs.setCurrentWidget(self.tab)
        self._show_stage()

    def _show_stage(self) -> None:
        self.stages.buttons[self.tab.stage].setChecked(True)

    def set_scheme(self, scheme: str) -> None:
        self.preferences.scheme = scheme
        self.preferences.save()
        self.restyle()

    def set_text_size(self, size: float) -> None:
        self.preferences.text_size = round(min(max(size, MIN_TEXT_SIZE), MAX_TEXT_SIZE), 2)
        self.arrange()
        if not self.is_presenting and theme.scale < self.preferences.text_size:
            self.preferences.text_size = theme.scale
            self.banner.say(tr("The window has no room for larger text."), tone="good")
        self.preferences.save()

    def toggle_data(self) -> None:
        self._wants_table[self.is_presenting] ^= True
        self.arrange()

    def _show_table(self) -> None:
        self._wants_table[self.is_presenting] = True
        self.arrange()
        if not self.is_showing_only:
            self.tab.grid.setFocus()

    def show_only(
        self, views: Sequence[str], bar: Collection[str] = ("transport",), quiet: bool = True
    ) -> None:
        """Shows just these cards, large. `bar` names the parts of the Bar to keep."""
        self.is_showing_only = True
        for tab in self.tabs.values():
            tab.show_only(views, bar, quiet)
        self.arrange()

    def show_everything(self) -> None:
        self.is_showing_only = False
        for tab in self.tabs.values():
            tab.show_everything()
        self.arrange()

    def toggle_presenting(self) -> None:
        self.is_presenting = not self.is_presenting
        self.menuBar().setVisible(not self.is_presenting)
        if self.is_presenting:
            self._was_maximised, self._wants_table[True] = self.isMaximized(), self.tab.has_blank_table
            self.showFullScreen()
        elif self._was_maximised:
            self.showMaximized()
        else:
            self.showNormal()
        self.restyle()

    def go_back(self) -> None:
        """Answers Esc: it shrinks an enlarged pane, closes the advice, or else stops presenting."""
        if self.tab.enlarged:
            self.tab.enlarge(None)
        elif "advice" in self.tab.shown_views:
            self.tab.close_view("advice")
        elif self.is_presenting:
            self.toggle_presenting()

    def click(self, direction: int) -> None:
        """Answers a clicker: it turns a lesson's pages, or else goes through the run step by step."""
        if not self.clicker(direction) and (run := self.tab.workspace.run):
            if direction > 0:
                self.tab.playback.step()
            else:
                self.tab.playback.go_to(run.index_at(self.tab.workspace.position) - 1)

    def restyle(self) -> None:
        self.arrange(restyle=True)

    def arrange(self, restyle: bool = False) -> None:
        """Shares out the window's room. Call it after showing or hiding the side panel."""
        side = self._side if self._side and not self._side.isHidden() else None
        presenting = self.is_presenting
        sizes = share_out(
            self.width(), self.height(), self.preferences.text_size, presenting, side is not None
        )
        if restyle or sizes.scale != theme.scale:
            self.worker.make_way()
            theme.apply(self, self.preferences.scheme, sizes.scale, presenting)
        for key in self._clicker_keys:
            key.setEnabled(presenting)
        if side:
            side.setFixedWidth(sizes.side)
        for tab in self.tabs.values():
            tab.set_room(sizes.room, sizes.is_brief, self._wants_table[presenting])
            tab.set_top_margin(self.is_showing_only)
        text, tip = tr("Present"), tr("Fill the screen for a projector (F5).")
        if presenting:
            text, tip = tr("Leave"), tr("Stop presenting (Esc).")
        described(self.present_button, text, tip).setText(text)
        for part in (self.mode_tabs.tabBar(), self._top):
            part.setVisible(not self.is_showing_only)
        self._top.share_out(self.width() - sizes.side)
        self.banner.strip.place_in(self._room_for_status(sizes.side))

    def _room_for_status(self, side: int) -> QRect:
        """Finds room for the status strip: beside the menus, beside the stages, or over the cards."""
        has_menus = not (self.is_presenting or self.menuBar().isNativeMenuBar())
        menus = self.menuBar().sizeHint() if has_menus else QSize(self.width(), 0)
        spare = self._top.spare_room().translated(side, menus.height())
        rooms = [QRect(menus.width() + GAP, 1, self.width() - menus.width() - 2 * GAP, menus.height() - 1)]
        rooms += [] if self.is_showing_only else [spare]
        middle, top = (side + self.width()) // 2, spare.top() if self.is_showing_only else spare.bottom() + 8
        over_cards = QRect(middle, top, self.width() - middle - 2 * GAP, spare.height())
        return next((room for room in rooms if room.width() >= theme.pixels(MIN_STATUS_WIDTH)), over_cards)

    def put_beside(self, panel: QWidget) -> None:
        self._side = panel
        self._beside.insertWidget(0, panel)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            finish_layouts()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def _show_race(self) -> None:
        if not self.is_showing_only:
            self.tab.show_view("race")

    # The user's work: its title, notes and files, and closing.

    def _offer_kept_table(self, run: Run) -> None:
        workspace = self.tab.workspace

        def go_back() -> None:
            if run in workspace.all_kept:  # other work may have been opened since
                workspace.use_kept_with_its_table(run)

        self.banner.say(
            tr("The table has changed since you kept that model."),
            tr(
                "Your changes to the table are kept. That model's settings are now used with the changed "
                "table."
            ),
            offers=[(tr("Go back to the old table"), go_back)],
        )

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
            self,
            tr("Notes"),
            tr("Your notes are saved with the project and shown in its report."),
            self.document.write_notes,
        )

    def show_notes(self) -> None:
        self.notes.show_text(self.document.notes)

    def _forget_typing(self) -> None:
        """Closes the notes, and sees that Undo in a text box cannot bring back the last user's words."""
        if "notes" in self.__dict__:
            self.notes.hide()
        for box in self.findChildren(QPlainTextEdit):
            box.document().clearUndoRedoStacks()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if files := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            event.acceptProposedAction()
            self.opening.open_file(Path(files[0]))

    def prepare_to_log_off(self, manager: QSessionManager) -> None:
        """Asks about unsaved work as closing does. Logging off is called off if the window stays open."""
        if self.isHidden() or not (self.saving.has_unsaved_work(Work.ALL) or self.worker.is_writing):
            return
        self.recovery.keep_if_unsaved()  # the system may end the app without waiting for an answer
        if manager.allowsInteraction():
            self.close()
            self.saving.wait_for_answer()
            if self.isHidden():
                manager.release()
            else:
                manager.cancel()

    def shut_down(self) -> None:
        """Runs when the app ends, whether or not the window was closed first."""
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
