"""Labels in which whatever a user wrote stays text."""

import html
import re

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from gui.theme import theme

# Text, and how to set it: "" plain, "strong", or "model" for a number that training moves.
Part = tuple[str, str]

_UNBROKEN = re.compile(r"\S{20}(?=\S{4})")


def set_role(widget: QWidget, role: str) -> None:
    """A role picks a look in resources/window.qss."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)
            widget.update()


def as_tooltip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def without_shortcut(text: str) -> str:
    """For menus and buttons, where & would underline the next letter."""
    return text.replace("&", "&&")


class Text(QLabel):
    """Wraps to its width, however long a name is."""

    def __init__(self, text: str = "", role: str = "", name: str = "") -> None:
        super().__init__()
        self._parts: list[Part] = []
        self.setObjectName(name)
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        set_role(self, role)
        self.setText(text)
        theme.changed.connect(self._render)

    def text(self) -> str:
        return "".join(text for text, _ in self._parts).replace("\N{NO-BREAK SPACE}", " ")

    def setText(self, text: str) -> None:
        self.set_parts([(text, "")])

    def show_text(self, text: str) -> None:
        """Takes no room while there is nothing to say."""
        self.setText(text)
        self.setVisible(bool(text))

    def set_parts(self, parts: list[Part]) -> None:
        if parts != self._parts:
            self._parts = parts
            self._render()

    def _render(self) -> None:
        styles = {"strong": "font-weight:bold", "model": f"font-weight:bold;color:{theme.colours.model_text}"}
        pieces = []
        for text, style in self._parts:
            safe = html.escape(_UNBROKEN.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)).replace("\n", "<br>")
            pieces.append(f'<span style="{styles[style]}">{safe}</span>' if style else safe)
        super().setText("".join(pieces))


class Caption(QLabel):
    """One line of plain text. With `elides`, it ends in … when short of room, and its tooltip has it all."""

    def __init__(self, text: str = "", role: str = "", elides: bool = False) -> None:
        super().__init__()
        self._elides = elides
        self.setTextFormat(Qt.TextFormat.PlainText)
        set_role(self, role)
        self.setText(text)

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text.replace("\n", " "))
            if self._elides:
                self.setToolTip(as_tooltip(text))

    def minimumSizeHint(self) -> QSize:
        size = super().minimumSizeHint()
        return QSize(min(size.width(), theme.pixels(40)), size.height()) if self._elides else size

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._elides:
            super().paintEvent(event)
            return
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), int(self.alignment()), shown)
