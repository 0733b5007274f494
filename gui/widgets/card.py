"""A card is a pane of the window, with a heading, tools, a button that enlarges it, and a body."""

from collections.abc import Mapping
from functools import cached_property

from PySide6.QtCore import QEvent, QMargins, QSignalBlocker, Signal
from PySide6.QtWidgets import QFrame, QTabBar, QWidget

from core.words import tr
from gui.theme import theme
from gui.widgets.controls import Choice, W, button, described
from gui.widgets.layout import Item, column, fill, holding, row
from gui.widgets.text import Caption, set_role, without_shortcut

MARGIN, MIN_TITLE_WIDTH = 10, 70


class Card(QFrame):
    """Shows one pane. Its siblings are the cards that can take its place.

    The heading offers them as tabs, or as a list if there is no room for tabs.
    """

    sibling_chosen = Signal(str)
    enlarge_pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        set_role(self, "card")
        self.id = ""
        self._siblings: dict[str, str] = {}
        self._as_list = False
        self._offers_tools = True
        self.title = Caption(role="strong", elides=True)
        self._heading: QWidget = self.title
        self._tool_row = row(spacing=6)
        self.tools = holding(self._tool_row)
        self.enlarge_button = button("", "", self.enlarge_pressed.emit, "enlarge")
        self.enlarge_button.setCheckable(True)
        self.show_enlarged(False)
        self.header = row(self.title, None, self.tools, self.enlarge_button)
        self.body = column(self.header, spacing=3, margins=(MARGIN, 5, MARGIN, 5))
        self.setLayout(self.body)

    def add(self, *items: Item) -> None:
        fill(self.body, *items)

    def lend_right_margin(self) -> None:
        """Lets the body reach the right edge, so that its scroll bar stands in the margin."""
        self.body.setContentsMargins(self.body.contentsMargins() - QMargins(0, 0, MARGIN, 0))
        self.header.setContentsMargins(0, 0, MARGIN, 0)

    def add_tools(self, *tools: Item) -> None:
        fill(self._tool_row, *tools)

    def offer_tools(self, is_offered: bool) -> None:
        self._offers_tools = is_offered
        self._choose_heading()

    @property
    def is_enlarged(self) -> bool:
        return self.enlarge_button.isChecked()

    def show_enlarged(self, is_enlarged: bool) -> None:
        self.enlarge_button.setChecked(is_enlarged)
        if is_enlarged:
            described(self.enlarge_button, tr("Go back"), tr("Show the other panes again (Esc)."))
        else:
            described(self.enlarge_button, tr("Enlarge"), tr("Fill the window with this pane (Ctrl+E)."))

    def name_for(self, title: str) -> str:
        """Returns what the heading says when this card stands alone."""
        return title

    def set_siblings(self, titles: Mapping[str, str], as_list: bool = False) -> None:
        """Sets the titles that the heading offers, by card id. This card is among them."""
        self._siblings, self._as_list = dict(titles), as_list
        self.title.setText(self.name_for(titles[self.id]))
        self.setAccessibleName(titles[self.id])
        if len(titles) > 1:
            with QSignalBlocker(self._tabs):
                if [self._tabs.tabData(i) for i in range(self._tabs.count())] != list(titles):
                    while self._tabs.count():
                        self._tabs.removeTab(0)
                    for id, title in titles.items():
                        self._tabs.setTabData(self._tabs.addTab(without_shortcut(title)), id)
                self._tabs.setCurrentIndex(list(titles).index(self.id))
        self._choose_heading()

    @property
    def heading(self) -> QWidget:
        return self._heading

    @cached_property
    def _tabs(self) -> QTabBar:
        tabs = QTabBar(self, expanding=False, usesScrollButtons=False)
        tabs.currentChanged.connect(lambda i: self.sibling_chosen.emit(tabs.tabData(i)))
        set_role(tabs, "heading")
        return self._as_heading(tabs)

    @cached_property
    def _list(self) -> Choice:
        return self._as_heading(Choice("", "", self.sibling_chosen.emit, role="heading"))

    def _as_heading(self, widget: W) -> W:
        widget.hide()
        self.header.insertWidget(0, described(widget, tr("Views"), tr("Choose what this pane shows.")))
        return widget

    def _choose_heading(self) -> None:
        heading: QWidget = self.title
        room, tools = self.width() - 2 * MARGIN - 6, self.tools.sizeHint().width()
        is_crowded = False
        if not self.enlarge_button.isHidden():
            room -= self.enlarge_button.sizeHint().width() + 6
            # Tools that would be cut off wait until the card is enlarged.
            title = min(self.title.sizeHint().width(), theme.pixels(MIN_TITLE_WIDTH))
            is_crowded = self.tools.minimumSizeHint().width() + title > room and not self.is_enlarged
        self.tools.setVisible(self._offers_tools and not is_crowded)
        if len(self._siblings) > 1:
            room -= 0 if self.tools.isHidden() else tools + 6
            self._tabs.ensurePolished()
            heading = self._tabs
            if self._as_list or self._tabs.sizeHint().width() > room:
                self._list.offer(self._siblings.items())
                self._list.show_value(self.id)
                heading = self._list
        if heading is not self._heading:
            self._heading.hide()
            heading.show()
            self._heading = heading

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._choose_heading()
        return super().event(event)
