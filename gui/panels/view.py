"""A view that redraws only while it can be seen."""

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gui.state.tab_model import TabModel
from gui.theme import theme


class View(QWidget):
    def __init__(self, tab: TabModel, *signals: SignalInstance) -> None:
        super().__init__()
        self.tab, self.workspace = tab, tab.workspace
        for signal in (tab.results.changed, theme.changed, *signals):
            signal.connect(self.refresh_if_seen)

    @property
    def picture(self) -> QWidget:
        """What an exported picture of this view shows."""
        return self

    def refresh(self) -> None:
        raise NotImplementedError

    def refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
