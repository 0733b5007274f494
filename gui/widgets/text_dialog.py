"""This window holds plain text: the notes, or what a sample is about."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from core.words import tr
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.layout import column, row
from gui.widgets.text import Text


class TextDialog(QDialog):
    """Shows plain text to read or, given `written`, to write."""

    def __init__(
        self, parent: QWidget, title: str, hint: str, written: Callable[[str], object] | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.editor = described(QPlainTextEdit(readOnly=written is None, tabChangesFocus=True), title, hint)
        foot = row((Text(hint, "muted"), 1), button(tr("Close"), tr("Close this window."), self.hide))
        self.setLayout(column(self.editor, foot, margins=(12, 12, 12, 12)))
        self.resize(theme.pixels(520), theme.pixels(380))
        if written:
            self.editor.textChanged.connect(lambda: written(self.editor.toPlainText()))

    def show_text(self, text: str) -> None:
        if text != self.editor.toPlainText():
            self.editor.setPlainText(text)
        self.show()
        self.activateWindow()
