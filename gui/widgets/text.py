"""In these labels, whatever a user wrote stays text, however long it is."""

import html
import math
import re
from bisect import bisect_left
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPalette, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from gui.theme import repolish, size_text, theme

# Text, and how to set it: "" plain, "strong", or "model" for a number that training moves.
Part = tuple[str, str]

MAX_NAME_LENGTH, LONGEST_LINE, MAX_TEXT_LENGTH = 40, 300, 4_000
# Qt wraps only between words. Chinese and Japanese have no spaces, and wrap anywhere.
_LONG_WORD = re.compile(r"[^ \t\n\u2e80-\ud7ff\uff00-\uffef]{25,}")
_MAX_WORD_LENGTH, _PIECE_LENGTH = 120, 12
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=[^\W\d]{1,3}\b|€)")
_BREAK = re.compile(r"[ \n\u2e80-\ud7ff]")
CELL_GAP = 6
_ANY_HEIGHT = 2**24 - 1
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
        size_text(widget)
        repolish(widget)


def shortened(text: str, most: int = MAX_NAME_LENGTH) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _wrappable(text: str) -> str:
    def in_pieces(match: re.Match[str]) -> str:
        word = shortened(match[0], _MAX_WORD_LENGTH)
        return "\N{ZERO WIDTH SPACE}".join(
            word[i : i + _PIECE_LENGTH] for i in range(0, len(word), _PIECE_LENGTH)
        )

    text = _BEFORE_UNIT.sub("\N{NO-BREAK SPACE}", _LONG_WORD.sub(in_pieces, text))
    return shortened(text, MAX_TEXT_LENGTH)


def _escaped(text: str) -> str:
    return html.escape(_wrappable(text)).replace("\n", "<br>")


def _html(parts: Sequence[Part]) -> str:
    tags = {
        "": "{}",
        "strong": "<b>{}</b>",
        "model": f'<b style="color: {theme.colours.model_text}">{{}}</b>',
    }
    return "".join(tags[style].format(_escaped(text)) for text, style in parts)


def _sized(markup: str, pixels: int) -> str:
    return f'<div style="font-size: {pixels}px">{markup}</div>'


def _first(parts: Sequence[Part], length: int) -> list[Part]:
    """Returns so many characters of the parts, and … for the rest."""
    kept = []
    for text, style in parts:
        if length > 0:
            kept.append((text[:length], style))
        length -= len(text)
    return [*kept, ("\N{NO-BREAK SPACE}…", "")]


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
        markup = self._markup()
        self.setTextFormat(Qt.TextFormat.RichText if markup else Qt.TextFormat.PlainText)
        super().setText(markup or _wrappable("".join(text for text, _ in self._parts)))
        if self.accessibleName():  # a screen reader is given the name in place of the words
            self.setAccessibleDescription(shortened(self.text(), MAX_TEXT_LENGTH))

    def _markup(self) -> str:
        return _html(self._parts) if any(style for _, style in self._parts) else ""

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and any(style == "model" for _, style in self._parts):
            self._render()
        super().changeEvent(event)


class FittedText(Text):
    """Keeps one height whatever it says, so that nothing around it moves.

    Words that do not fit are set smaller, and then cut short with …. The tooltip then has them all.
    """

    cut_changed = Signal()

    def __init__(self, role: str = "", name: str = "") -> None:
        self._lines = 0
        self._sizes: tuple[int, ...] = (0,)
        self._fitted: object = None
        self._chosen = 0  # among the ways to show the words
        super().__init__(role=role, name=name)

    def keep_room(self, lines: int, *sizes: int) -> None:
        """Keeps room for so many lines at the last of these sizes of text. With 0 it grows as it needs."""
        pixels = tuple(map(theme.pixels, sizes))
        if (lines, pixels) != (self._lines, self._sizes):
            self._lines, self._sizes = lines, pixels
            room = self._height_of(_sized("<br>".join("x" * lines), pixels[-1])) if lines else 0
            self.setMinimumHeight(room)
            self.setMaximumHeight(room or _ANY_HEIGHT)
            self._render()

    def _height_of(self, markup: str) -> int:
        page = QTextDocument(documentMargin=0, defaultFont=self.font(), textWidth=self.width())
        page.setHtml(markup)
        return math.ceil(page.size().height())

    @property
    def is_cut(self) -> bool:
        return self._chosen >= len(self._sizes)

    def _markup(self) -> str:
        if not self._sizes[0]:
            return super()._markup()
        words = "".join(text for text, _ in self._parts)
        ends = [0, *(gap.start() for gap in _BREAK.finditer(words[:LONGEST_LINE]))]
        last = len(self._sizes) + len(ends) - 1

        def way(i: int) -> str:
            """Returns the i-th way to show the words: whole in each size, and then ever shorter."""
            if i < len(self._sizes):
                return _sized(_html(self._parts), self._sizes[i])
            return _sized(_html(_first(self._parts, ends[last - i])), self._sizes[-1])

        def fits(i: int) -> bool:
            return i >= last or not self._lines or self._height_of(way(i)) <= self.maximumHeight()

        if self._fitted != (wanted := (words, self.width(), self._lines, self._sizes)):
            self._fitted, was_cut, guess = wanted, self.is_cut, min(self._chosen, last)
            # From one frame of a run to the next, the answer seldom changes.
            is_same = fits(guess) and not (guess and fits(guess - 1))
            self._chosen = guess if is_same else bisect_left(range(last), True, key=fits)
            self.setToolTip(as_tooltip(self.text()) if self.is_cut else "")
            if was_cut != self.is_cut:
                self.cut_changed.emit()
        return way(self._chosen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._lines:
            self._render()


class SmallTable(Text):
    """Shows a few lines, the last in bold. Its cells wrap, so it can stand inside a scrolling area."""

    def __init__(self, description: str) -> None:
        super().__init__(role="small")
        self.setAccessibleName(description)
        self.lines: Sequence[Sequence[str]] = ()

    def fill(self, header: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
        def line(cells: Sequence[str], look: str) -> str:
            # The first cell takes the room of the empty ones that follow it.
            span = next((j for j, cell in enumerate(cells) if j and cell), len(cells))
            first, *rest = (_escaped(shortened(cell)) for cell in ("".join(cells[:span]), *cells[span:]))
            tags = "".join(
                f'<td align="right" style="padding-left: {CELL_GAP}px">{cell}</td>' for cell in rest
            )
            return f'<tr valign="bottom" style="{look}"><td colspan="{span}">{first}</td>{tags}</tr>'

        self.lines = lines
        body = (line(own, "font-weight: bold" if own is lines[-1] else "") for own in lines)  # not shown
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
