"""In these labels, whatever a user wrote stays text, however long it is."""

import html
import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from gui.theme import repolish, theme

# Text, and how to set it: "" plain, "strong", or "model" for a number that training moves.
Part = tuple[str, str]

MAX_NAME_LENGTH, LONGEST_LINE, MAX_TEXT_LENGTH = 40, 300, 4_000
# Qt wraps only between words. Chinese and Japanese have no spaces, and wrap anywhere.
_LONG_WORD = re.compile(r"[^ \t\n\u2e80-\ud7ff\uff00-\uffef]{25,}")
_MAX_WORD_LENGTH, _PIECE_LENGTH = 120, 12
_Ink = QPalette.ColorRole
_INKS = {
    "heading": _Ink.PlaceholderText,
    "muted": _Ink.PlaceholderText,
    "link": _Ink.Link,
    "error": _Ink.BrightText,
    "caution": _Ink.LinkVisited,
}


def set_role(widget: QWidget, role: str) -> None:
    """Gives a widget a role, which picks its look in resources/window.qss."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if isinstance(widget, QLabel):
            widget.setForegroundRole(_INKS.get(role, _Ink.WindowText))
        repolish(widget)


def shortened(text: str, most: int = MAX_NAME_LENGTH) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _wrappable(text: str) -> str:
    def in_pieces(match: re.Match[str]) -> str:
        word = shortened(match[0], _MAX_WORD_LENGTH)
        return "\N{ZERO WIDTH SPACE}".join(
            word[i : i + _PIECE_LENGTH] for i in range(0, len(word), _PIECE_LENGTH)
        )

    return shortened(_LONG_WORD.sub(in_pieces, text), MAX_TEXT_LENGTH)


def _escaped(text: str) -> str:
    return html.escape(_wrappable(text)).replace("\n", "<br>")


def as_tooltip(text: str) -> str:
    return f"<p>{_escaped(text)}</p>" if text else ""


def without_shortcut(text: str) -> str:
    """Escapes a text for a menu or a button, where & would underline the next letter."""
    return text.replace("&", "&&")


def announce(widget: QWidget, words: str) -> None:
    """Has a screen reader say the words, wherever the focus is."""
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, words))


class Text(QLabel):
    """Shows text that wraps to its width. `text()` gives the plain words."""

    def __init__(self, text: str = "", role: str = "", name: str = "") -> None:
        super().__init__(wordWrap=True)
        self._parts: list[Part] = []
        set_role(self, role)
        self.setObjectName(name)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.setText(text)

    def text(self) -> str:
        return "".join(text for text, _ in self._parts).replace("\N{NO-BREAK SPACE}", " ")

    def setText(self, text: str) -> None:
        self.set_parts([(text, "")])

    def show_text(self, text: str) -> None:
        """Sets the text, and takes no room while there is nothing to say."""
        self.setText(text)
        self.setVisible(bool(text))

    def set_parts(self, parts: list[Part]) -> None:
        if parts != self._parts:
            self._parts = parts
            self._render()

    def _render(self) -> None:
        if any(style for _, style in self._parts):
            tags = {"": "{}", "strong": "<b>{}</b>"}
            tags["model"] = f'<b style="color: {theme.colours.model_text}">{{}}</b>'
            self.setTextFormat(Qt.TextFormat.RichText)
            super().setText("".join(tags[style].format(_escaped(text)) for text, style in self._parts))
        else:
            self.setTextFormat(Qt.TextFormat.PlainText)
            super().setText(_wrappable("".join(text for text, _ in self._parts)))
        if self.accessibleName():  # a screen reader is given the name in place of the words
            self.setAccessibleDescription(shortened(self.text(), MAX_TEXT_LENGTH))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and any(style == "model" for _, style in self._parts):
            self._render()
        super().changeEvent(event)


class SmallTable(Text):
    """Shows a few lines, the last in bold. Its cells wrap, so it can stand inside a scrolling area."""

    def __init__(self, description: str) -> None:
        super().__init__(role="small")
        self.setAccessibleName(description)
        self.lines: Sequence[Sequence[str]] = ()

    def fill(self, header: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
        def line(cells: Sequence[str], look: str) -> str:
            tags = (
                f'<td align="{"right" if j else "left"}">{_escaped(shortened(c))}</td>'
                for j, c in enumerate(cells)
            )
            return f'<tr valign="bottom" style="{look}">{"".join(tags)}</tr>'

        self.lines = lines
        lines = [[cells[0].replace(" ", "\N{NO-BREAK SPACE}"), *cells[1:]] for cells in lines]
        body = (
            line(cells, "font-weight: bold" if cells is lines[-1] else "") for cells in lines
        )  # not shown
        heading = line(header, f"color: {theme.colours.muted}")  # not shown
        self.setTextFormat(Qt.TextFormat.RichText)
        QLabel.setText(
            self, f'<table width="100%" cellpadding="1" cellspacing="3">{heading}{"".join(body)}</table>'
        )
        self.setAccessibleDescription("\n".join("; ".join(cells) for cells in (header, *lines)))

    def sizeHint(self) -> QSize:
        """Returns a token size, as its height follows from its width. Qt's own hint lays it out six times."""
        return QSize(100, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Caption(QLabel):
    """Shows one line of plain text. With `elides`, it ends in … if cut, and its tooltip has it all."""

    def __init__(self, text: str = "", role: str = "", elides: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._line, self.elides = "", elides
        set_role(self, role)
        self.setText(text)

    def text(self) -> str:
        return self._line

    def setText(self, text: str) -> None:
        if (line := shortened(text, LONGEST_LINE).replace("\n", " ")) != self._line:
            self._line = line
            self._fit()
            if self.elides:
                self.setToolTip(as_tooltip(text))
                self.updateGeometry()

    def _fit(self) -> None:
        shown = self._line
        if self.elides:
            shown = self.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideRight, self.width())
        super().setText(shown)

    def sizeHint(self) -> QSize:
        size = super().sizeHint()
        if self.elides:
            size.setWidth(self.fontMetrics().horizontalAdvance(self._line) + 2)
        return size

    def minimumSizeHint(self) -> QSize:
        size = self.sizeHint()
        return QSize(min(size.width(), theme.pixels(40)), size.height()) if self.elides else size

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()
        super().changeEvent(event)
