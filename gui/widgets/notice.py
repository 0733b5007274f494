"""A line that says something and offers what to do about it: the coach, and the window's messages."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QFrame, QPushButton

from gui.widgets.controls import button, described
from gui.widgets.layout import row
from gui.widgets.text import Text, set_role, without_shortcut

Offer = tuple[str, Callable[[], object]]
MOST_OFFERS = 3


class Notice(QFrame):
    def __init__(self, text_name: str) -> None:
        super().__init__()
        self.message = Text(name=text_name)
        self._offers: Sequence[Offer] = ()
        self.buttons = [self._offer_button(i) for i in range(MOST_OFFERS)]
        self.line = row((self.message, 1), *self.buttons, spacing=8)
        self.line.setContentsMargins(11, 5, 7, 5)
        self.setLayout(self.line)
        self.say("", "")

    def _offer_button(self, i: int) -> QPushButton:
        return button("", "", lambda: self._offers[i][1]())

    def say(self, headline: str, detail: str, tone: str = "calm", offers: Sequence[Offer] = ()) -> None:
        """`tone` is calm, good, warning or bad."""
        self.message.set_parts([(headline, "strong"), (f" {detail}", "")])
        set_role(self, tone)
        self._offers = offers
        for i, widget in enumerate(self.buttons):
            widget.setVisible(i < len(offers))
            if i < len(offers) and widget.accessibleName() != offers[i][0]:
                widget.setText(without_shortcut(offers[i][0]))
                described(widget, offers[i][0], f"{offers[i][0]}.")
