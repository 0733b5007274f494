"""A notice says something and offers what to do about it. The coach and the window's messages use it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QSizePolicy

from core.words import join_sentences
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.layout import holding, row
from gui.widgets.text import FittedText, announce, set_role, shortened, without_shortcut

Offer = tuple[str, Callable[[], object]]
MAX_DETAIL_LENGTH, MAX_OFFER_LENGTH = 600, 60
# With less room for the words, at the normal size of text, the buttons go under them.
MIN_TEXT_WIDTH = 260


class Notice(QFrame):
    def __init__(self, text_name: str) -> None:
        super().__init__()
        self.message = FittedText(name=text_name)
        self.tone = self._headline = ""
        self._offers: Sequence[Offer] = ()
        self.buttons: list[QPushButton] = []
        self._button_row = row(None)
        self._button_holder = holding(self._button_row)
        self.line = row((self.message, 1), self._button_holder, spacing=4, margins=(11, 3, 7, 3))
        self.setLayout(self.line)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._button_holder.hide()

    def say(self, headline: str, detail: str, tone: str = "calm", offers: Sequence[Offer] = ()) -> None:
        """Shows a message, and has a screen reader say it if new. `tone` is calm, good, warning or bad."""
        headline, detail = shortened(headline, MAX_DETAIL_LENGTH), shortened(detail, MAX_DETAIL_LENGTH)
        rest = join_sentences([headline, detail]).removeprefix(headline)
        self.message.set_parts([(headline, "strong"), (rest, "")])
        set_role(self, tone)
        if headline and headline != self._headline and self.isVisible():
            announce(self.message, self.message.text())
        self.tone, self._headline = tone, headline
        was, self._offers = [text for text, _ in self._offers], offers
        if was != [text for text, _ in offers]:
            self._show_offers()

    def _show_offers(self) -> None:
        while len(self.buttons) < len(self._offers):
            self.buttons.append(self._offer_button(len(self.buttons)))
        for i, widget in enumerate(self.buttons):
            widget.setVisible(i < len(self._offers))
            text = self._offers[i][0] if i < len(self._offers) else ""
            widget.setText(without_shortcut(shortened(text, MAX_OFFER_LENGTH)))
            described(widget, text, text)
        self._button_holder.setVisible(bool(self._offers))
        self._place_buttons()

    def _offer_button(self, i: int) -> QPushButton:
        widget = button("", "", lambda: self._offers[i][1](), "tool")
        self._button_row.addWidget(widget, 0, Qt.AlignmentFlag.AlignVCenter)
        return widget

    def _crowds_words(self, buttons: Sequence[QPushButton]) -> bool:
        taken = sum(widget.sizeHint().width() + 6 for widget in buttons)
        return self.width() - taken < theme.pixels(MIN_TEXT_WIDTH)

    def _place_buttons(self) -> None:
        is_stacked = self._crowds_words(self.buttons[: len(self._offers)])
        direction = QBoxLayout.Direction
        self.line.setDirection(direction.TopToBottom if is_stacked else direction.LeftToRight)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_buttons()
