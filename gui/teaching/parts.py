"""Widgets that the lesson, the editor and the marking share."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSizePolicy

from core.document.coursework import STRONG
from gui.widgets.controls import described
from gui.widgets.layout import Item, Scroll, column
from gui.widgets.text import Text, set_role

MAX_LETTERS = 2_000


def write(label: Text, marked_up: str) -> None:
    label.set_parts([(part, "strong" if i % 2 else "") for i, part in enumerate(marked_up.split(STRONG))])
    label.setVisible(bool(marked_up))


def tinted(role: str, *items: Item) -> QFrame:
    frame, box = QFrame(), column(*items, spacing=5)
    box.setContentsMargins(9, 7, 9, 8)
    frame.setLayout(box)
    set_role(frame, role)
    return frame


class SidePanel(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        set_role(self, "card")

    def lay_out(self, *items: Item) -> None:
        box = column(*items, spacing=5)
        box.setContentsMargins(9, 8, 11, 9)
        self.setLayout(box)


class WritingBox(QPlainTextEdit):
    """Grows with its text, up to `most_lines`. It reports only what is typed."""

    def __init__(
        self,
        name: str,
        tip: str,
        edited: Callable[[str], object],
        lines: int = 2,
        most_lines: int = MAX_LETTERS,
    ) -> None:
        super().__init__(tabChangesFocus=True)
        described(self, name, tip)
        self._edited, self._is_showing = edited, False
        self._lines, self._most_lines = lines, most_lines
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.textChanged.connect(self._report)
        self.cursorPositionChanged.connect(self._follow_cursor)
        if most_lines == MAX_LETTERS:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            self._is_showing = True
            self.setPlainText(text)
            self._is_showing = False

    def _report(self) -> None:
        if len(text := self.toPlainText()) > MAX_LETTERS:
            self.show_text(text[:MAX_LETTERS])
            self.moveCursor(QTextCursor.MoveOperation.End)
        if not self._is_showing:
            self._edited(self.toPlainText())

    def _follow_cursor(self) -> None:
        """The box does not scroll, so the page that it is on must."""
        page = self.parentWidget()
        while page and not isinstance(page, Scroll):
            page = page.parentWidget()
        if isinstance(page, Scroll) and (content := page.widget()) and self.hasFocus():
            place = self.viewport().mapTo(content, self.cursorRect().center())
            page.ensureVisible(place.x(), place.y(), 0, 2 * self.fontMetrics().lineSpacing())

    def sizeHint(self) -> QSize:
        # A plain text's height is counted in lines.
        lines = min(max(self._lines, round(self.document().size().height())), self._most_lines)
        return QSize(100, lines * (self.fontMetrics().lineSpacing() + 1) + 18)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.document().size().height() <= self._most_lines:
            self.verticalScrollBar().setValue(0)
        QTimer.singleShot(0, self, self._follow_cursor)  # once the page has grown too

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        self.updateGeometry()
