"""This window holds plain text: the notes, or what a sample is about."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from core.words import tr
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.dialog import Dialog
from gui.widgets.layout import row
from gui.widgets.text import Text


class TextDialog(Dialog):
    """Shows plain text to read or, given `written`, to write."""

    def __init__(
        self, parent: QWidget, title: str, hint: str, written: Callable[[str], object] | None = None
    ) -> None:
        super().__init__(parent, title)
        self.editor = described(QPlainTextEdit(readOnly=written is None, tabChangesFocus=True), title, hint)
        foot = row((Text(hint, "muted"), 1), button(tr("Close"), tr("Close this window."), self.hide))
        self.lay_out(self.editor, foot)
        self.resize(theme.pixels(520), theme.pixels(380))
        if written:
            self.editor.textChanged.connect(lambda: written(self.editor.toPlainText()))

    def show_text(self, text: str) -> None:
        if text != self.editor.toPlainText():
            self.editor.setPlainText(text)
        self.show()
        self.activateWindow()
