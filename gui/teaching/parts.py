"""The lesson, the editor and the answers share these widgets, and the strip beside the tabs."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QPushButton, QSizePolicy, QWidget

from core.document.coursework import STRONG
from core.lessons.schema import MAX_TEXT
from gui.teaching.host import Host
from gui.widgets.controls import ENTER, described
from gui.widgets.layout import GAP, Item, Scroll, column
from gui.widgets.text import Text, set_role


class Side(QWidget):
    """This strip beside the tabs shows a lesson, the editor or a student's answers, one at a time."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        # The last is on show. Closing it brings back the one before.
        self._open: list[QWidget] = []
        self._box = column(margins=(GAP, GAP, 0, GAP))
        self.setLayout(self._box)
        self.hide()
        host.put_beside(self)

    def open(self, panel: QWidget) -> None:
        if panel.parent() is not self:
            self._box.addWidget(panel)
        self._show([*(other for other in self._open if other is not panel), panel])

    def shut(self, panel: QWidget) -> None:
        self._show([other for other in self._open if other is not panel])

    def _show(self, panels: list[QWidget]) -> None:
        if panels == self._open:
            return
        for panel in {*self._open, *panels}:
            panel.setVisible([panel] == panels[-1:])
        self._open = panels
        self.setVisible(bool(panels))
        self._host.arrange()


def write(label: Text, marked_up: str) -> None:
    label.set_parts([(part, "strong" if i % 2 else "") for i, part in enumerate(marked_up.split(STRONG))])
    label.setVisible(bool(marked_up))


def tinted(role: str, *items: Item) -> QFrame:
    frame = QFrame()
    frame.setLayout(column(*items, spacing=5, margins=(9, 7, 9, 8)))
    set_role(frame, role)
    return frame


class SidePanel(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        set_role(self, "card")

    def lay_out(self, *items: Item) -> None:
        self.setLayout(column(*items, spacing=5, margins=(9, 8, 11, 9)))


class ChoiceButton(QPushButton):
    """This button wraps its text."""

    def __init__(self, chosen: Callable[[], object]) -> None:
        super().__init__()
        self.label = Text()
        self.label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(column(self.label, margins=(10, 6, 10, 6)))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: chosen())

    def show_choice(self, text: str, tip: str) -> None:
        self.label.setText(text)
        described(self, text, tip)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.click()
        else:
            super().keyPressEvent(event)


class WritingBox(QPlainTextEdit):
    """This text box grows with its text, up to `max_lines`. It reports only what the user types."""

    def __init__(
        self,
        name: str,
        tip: str,
        edited: Callable[[str], object],
        lines: int = 2,
        max_lines: int = MAX_TEXT,
    ) -> None:
        super().__init__(tabChangesFocus=True)
        described(self, name, tip)
        self._edited, self._is_showing = edited, False
        self._lines, self._most_lines = lines, max_lines
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.textChanged.connect(self._report)
        self.cursorPositionChanged.connect(self._follow_cursor)
        if max_lines == MAX_TEXT:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            self._is_showing = True
            self.setPlainText(text)
            self._is_showing = False

    def _report(self) -> None:
        if len(text := self.toPlainText()) > MAX_TEXT:
            self.show_text(text[:MAX_TEXT])
            self.moveCursor(QTextCursor.MoveOperation.End)
        if not self._is_showing:
            self._edited(self.toPlainText())

    def _follow_cursor(self) -> None:
        """Scrolls the page that holds the box to the cursor, since the box itself does not scroll."""
        page = self.parentWidget()
        while page and not isinstance(page, Scroll):
            page = page.parentWidget()
        if isinstance(page, Scroll) and (content := page.widget()) and self.hasFocus():
            place = self.viewport().mapTo(content, self.cursorRect().center())
            page.ensureVisible(place.x(), place.y(), 0, 2 * self.fontMetrics().lineSpacing())

    def sizeHint(self) -> QSize:
        # A plain text's height is counted in lines.
        metrics, room = self.fontMetrics(), self.viewport().rect().adjusted(8, 0, 0, 0)
        hint = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, self.placeholderText())
        needed = max(self.document().size().height(), hint.height() / metrics.lineSpacing())
        return QSize(
            100, min(max(self._lines, round(needed)), self._most_lines) * (metrics.lineSpacing() + 1) + 18
        )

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
