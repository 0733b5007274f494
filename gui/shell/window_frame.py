"""What is on show and how large: the tab, the stage, the theme, presenting, and a panel at the side."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QRect, QSize
from PySide6.QtGui import QGuiApplication, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QMainWindow, QTabWidget, QWidget

from core.model.settings import MODES, Mode
from core.words import tr
from gui.panels.banner import Banner
from gui.shell.mode_tab import ModeTab
from gui.shell.sizing import share_out
from gui.shell.top_bar import StageSwitch, TopBar
from gui.stages.stage import StageId
from gui.state.document import Document
from gui.state.preferences import Preferences
from gui.state.worker import Worker
from gui.theme import LARGEST_TEXT, SMALLEST_TEXT, theme
from gui.widgets.controls import button, described
from gui.widgets.layout import GAP, column, finish_layouts, holding, row
from gui.widgets.text import set_role

# Room for the title bar and borders, whose size is not known until the window is on the screen.
FRAME = QSize(16, 48)
NARROWEST_NEWS = 260


class WindowFrame(QMainWindow):
    """Call `restyle` once all its widgets are in place."""

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences.load()
        self.is_presenting = self.is_showing_only = False
        # Given +1 or -1 by a presenter's clicker. It returns whether it had a use for that.
        self.clicker: Callable[[int], bool] = lambda _: False
        self._wants_table = True
        self._side: QWidget | None = None
        self._was_maximised = False
        self.setMinimumSize(860, 500)  # fixed, so that no label can push the window past a small screen
        self.resize(
            (self.screen().availableSize() - FRAME).boundedTo(QSize(1600, 940)).expandedTo(QSize(1020, 540))
        )

        self.worker = Worker(self)
        self.document = document = Document(self.worker, self)
        self.banner = Banner(self.worker)

        self.mode_tabs = QTabWidget(usesScrollButtons=False)
        self.mode_tabs.setObjectName("modeTabs")
        described(self.mode_tabs.tabBar(), tr("Kind of regression"), tr("Predict a number, or a class."))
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
        QShortcut(QKeySequence("Esc"), self, self.go_back)
        self._clicker_keys = [
            QShortcut(QKeySequence(key), self, partial(self.click, direction))
            for key, direction in (("PgDown", 1), ("PgUp", -1))
        ]
        self.mode_tabs.currentChanged.connect(lambda index: document.show_mode(MODES[index]))
        document.mode_changed.connect(self._show_mode)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.restyle)

    def _add_tab(self, mode: Mode) -> ModeTab:
        tab = ModeTab(self.document.tabs[mode])
        self.mode_tabs.addTab(tab, "")
        tab.shown_changed.connect(self._show_stage)
        return tab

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
        self.preferences.text_size = round(min(max(size, SMALLEST_TEXT), LARGEST_TEXT), 2)
        self.arrange()
        if not self.is_presenting and theme.scale < self.preferences.text_size:
            self.preferences.text_size = theme.scale
            self.banner.say(tr("The text is as large as this window has room for."), tone="good")
        self.preferences.save()

    def toggle_data(self) -> None:
        self._wants_table = not self._wants_table
        self.arrange()

    def show_only(
        self, views: Sequence[str], bar: Collection[str] = ("transport",), quiet: bool = True
    ) -> None:
        """Just these cards, large. `bar` has the parts of the Bar to keep."""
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
            self._was_maximised = self.isMaximized()
            self.showFullScreen()
        else:
            self.showMaximized() if self._was_maximised else self.showNormal()
        self.restyle()

    def go_back(self) -> None:
        """What Esc does."""
        if self.tab.enlarged:
            self.tab.enlarge(None)
        elif self.is_presenting:
            self.toggle_presenting()

    def click(self, direction: int) -> None:
        """What a clicker does: it turns a lesson's pages, or else goes through the run step by step."""
        if not self.clicker(direction) and (run := self.tab.workspace.run):
            if direction > 0:
                self.tab.playback.step()
            else:
                self.tab.playback.go_to(run.index_at(self.tab.workspace.position) - 1)

    def restyle(self) -> None:
        self.arrange(restyle=True)

    def arrange(self, restyle: bool = False) -> None:
        """Call after showing or hiding the side panel."""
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
            tab.set_room(
                "narrow" if sizes.room == "full" and not self._wants_table else sizes.room, sizes.is_brief
            )
            tab.set_top_margin(self.is_showing_only)
        text, tip = (tr("Present"), tr("Fill the screen for a projector (F5)."))
        if presenting:
            text, tip = tr("Leave"), tr("Stop presenting (Esc).")
        described(self.present_button, text, tip).setText(text)
        for part in (self.mode_tabs.tabBar(), self._top):
            part.setVisible(not self.is_showing_only)
        self._top.share_out(self.width() - sizes.side)
        self.banner.strip.place_in(self._room_for_news(sizes.side))

    def _room_for_news(self, side: int) -> QRect:
        """Beside the menus, or else beside the stages, or else over the cards."""
        has_menus = not (self.is_presenting or self.menuBar().isNativeMenuBar())
        menus = self.menuBar().sizeHint() if has_menus else QSize(self.width(), 0)
        spare = self._top.spare_room().translated(side, menus.height())
        rooms = [QRect(menus.width() + GAP, 1, self.width() - menus.width() - 2 * GAP, menus.height() - 1)]
        rooms += [] if self.is_showing_only else [spare]
        middle, top = (side + self.width()) // 2, spare.top() if self.is_showing_only else spare.bottom() + 8
        over_cards = QRect(middle, top, self.width() - middle - 2 * GAP, spare.height())
        return next((room for room in rooms if room.width() >= theme.pixels(NARROWEST_NEWS)), over_cards)

    def put_beside(self, panel: QWidget) -> None:
        self._side = panel
        self._beside.insertWidget(0, panel)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.UpdateRequest:
            finish_layouts()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()
