"""Every dialog has the same margins and Close button, and fits in the window that opens it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QInputDialog, QPushButton, QWidget

from core.words import tr
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.layout import Item, column


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def lay_out(self, *items: Item, spacing: int = 6) -> None:
        self.setLayout(column(*items, spacing=spacing, margins=(12, 12, 12, 12)))

    def close_button(self, text: str = "") -> QPushButton:
        return button(text or tr("Close"), tr("Close this window (Esc)."), self.reject)

    def take_size(self, width: int, height: int) -> None:
        """Takes this size at the user's size of text, but never more than its parent's."""
        parent = self.parentWidget()
        assert parent is not None
        self.resize(QSize(theme.pixels(width), theme.pixels(height)).boundedTo(parent.size()))


def ask_to_choose(
    parent: QWidget, title: str, label: str, choices: Sequence[str], chosen: Callable[[str], object]
) -> QInputDialog:
    """Asks for one of the choices, without waiting."""
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText(label)
    dialog.setComboBoxItems(choices)
    dialog.textValueSelected.connect(chosen)
    dialog.open()
    return dialog
