"""Labels in which whatever a user wrote stays text."""

import html
import math
from collections.abc import Iterator
from functools import cache

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from gui.theme import theme

# Text, and how to set it: "" plain, "strong", or "model" for a number that training moves.
Part = tuple[str, str]

_ONE_LINE = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
_WRAPPED = QTextOption()
_WRAPPED.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
_WRAPPED.setTextDirection(Qt.LayoutDirection.LeftToRight)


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


class _Label(QLabel):
    """Holds and paints its own text. QLabel would have the window laid out again for each new text, and
    so painted twice in every frame. This asks for that only when the room that it has will not do.
    """

    def __init__(self, role: str) -> None:
        super().__init__()
        self._text = self._name = ""
        self._is_layout_behind = False
        set_role(self, role)

    def text(self) -> str:
        return self._text

    def setAccessibleName(self, name: str) -> None:
        self._name = name
        self._tell_screen_readers()

    def _tell_screen_readers(self) -> None:
        super().setAccessibleName(self._name or self._text)
        if self._name:
            self.setAccessibleDescription(self._text)

    def _show(self, text: str, room_will_do: bool) -> None:
        self._text, self._is_layout_behind = text, room_will_do and self.isVisible()
        self._tell_screen_readers()
        self.update()
        if not self._is_layout_behind:
            self.updateGeometry()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_layout_behind:
            self._is_layout_behind = False
            self.updateGeometry()


class Text(_Label):
    """Wraps to its width, however long a name is."""

    def __init__(self, text: str = "", role: str = "", name: str = "") -> None:
        self._parts: list[Part] = []
        self._lines = QTextLayout()
        self._lines.setCacheEnabled(True)
        self._lines.setTextOption(_WRAPPED)
        self._wrapped_to: int | None = None
        self._heights: dict[int, int] = {}
        super().__init__(role)
        self.setObjectName(name)
        self.setWordWrap(True)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setText(text)
        theme.changed.connect(self._set_type)

    def setText(self, text: str) -> None:
        self.set_parts([(text, "")])

    def show_text(self, text: str) -> None:
        """Takes no room while there is nothing to say."""
        self.setText(text)
        self.setVisible(bool(text))

    def set_parts(self, parts: list[Part]) -> None:
        if parts != self._parts:
            self._parts = parts
            self._set_type()

    def _set_type(self) -> None:
        height = self._heights.get(self.width())
        whole = "".join(text for text, _ in self._parts)
        self._wrapped_to, self._heights = None, {}
        self._lines.setFont(self.font())
        self._lines.setText(whole.replace("\n", "\N{LINE SEPARATOR}"))
        self._lines.setFormats(list(_formats(self._parts)))
        self._show(
            whole.replace("\N{NO-BREAK SPACE}", " "),
            room_will_do=height is not None and height == self.heightForWidth(self.width()),
        )

    def _wrap(self, width: int) -> None:
        height = 0
        self._lines.beginLayout()
        while (line := self._lines.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, height))
            height += math.ceil(line.height())
        self._lines.endLayout()
        self._wrapped_to, self._heights[width] = width, height

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self._wrap(width)
        return self._heights[width]

    def sizeHint(self) -> QSize:
        return QSize(100, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._set_type()
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._wrapped_to != self.width():
            self._wrap(self.width())
        with QPainter(self) as painter:
            self._lines.draw(painter, QPointF(0, max(0, self.height() - self._heights[self.width()]) // 2))


def _formats(parts: list[Part]) -> Iterator[QTextLayout.FormatRange]:
    start = 0
    for text, style in parts:
        length = len(text.encode("utf-16-le", "replace")) // 2  # as Qt counts
        if style:
            span = QTextLayout.FormatRange()
            span.start, span.length = start, length
            span.format = _bold(theme.colours.model_text if style == "model" else "")
            yield span
        start += length


@cache
def _bold(colour: str) -> QTextCharFormat:
    look = QTextCharFormat()
    look.setFontWeight(QFont.Weight.Bold)
    if colour:
        look.setForeground(QColor(colour))
    return look


class Caption(_Label):
    """One line of plain text. With `elides`, it ends in … when short of room, and its tooltip has it all."""

    def __init__(self, text: str = "", role: str = "", elides: bool = False) -> None:
        super().__init__(role)
        self._elides = elides
        self.setText(text)

    def setText(self, text: str) -> None:
        if (line := text.replace("\n", " ")) == self._text:
            return
        was, now = self._width_of(self._text), self._width_of(line)
        self._show(line, room_will_do=was == now or max(was, now) < self.width())
        if self._elides:
            self.setToolTip(as_tooltip(text))

    def _width_of(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + bool(text)

    def sizeHint(self) -> QSize:
        self.ensurePolished()
        return QSize(self._width_of(self._text), self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        size = self.sizeHint()
        return QSize(min(size.width(), theme.pixels(40)), size.height()) if self._elides else size

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self._text
        if self._elides:
            shown = self.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), _ONE_LINE, shown)
