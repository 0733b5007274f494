"""A card that shows something of a tab, and redraws only while it can be seen."""

from typing import ClassVar

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtGui import QShowEvent

from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.card import Card


class View(Card):
    view_asked = Signal(str)  # another card's id
    look_asked = Signal(str, str)  # another card's id, and its option
    command_asked = Signal(
        str
    )  # one that needs the window: "reading", "about", "predict_file" or "predict_ids"
    option_changed = Signal()  # by the user, so that it is saved
    close_asked = Signal()  # give the place back to the card that had it before

    minds_neighbours: ClassVar = False  # whether what it shows depends on them

    def __init__(self, tab: TabModel, *signals: SignalInstance) -> None:
        super().__init__()
        self.tab, self.workspace = tab, tab.workspace
        # In a lesson a card offers no choices, and may have to keep the best fit to itself.
        self.is_quiet = self.hides_answers = False
        # In a low window, and when presenting, it says only what matters most.
        self.is_brief = False
        self.neighbours: tuple[str, ...] = ()  # the ids of all the cards on show
        self._is_stale = True
        for signal in (tab.results.changed, theme.changed, *signals):
            signal.connect(self.refresh_if_seen)

    @property
    def option(self) -> str:
        """The one choice of how it looks, as an id."""
        return ""

    def set_option(self, option: str) -> None:
        """An option that it does not know is its usual look."""

    def refresh(self) -> None:
        """Shows the tab as it is now."""

    def refresh_if_seen(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.refresh_if_seen()
