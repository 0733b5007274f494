"""The only modal questions: those on which somebody's work depends."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Button = QMessageBox.StandardButton
# Which standard button it is, if any; its words; and what it does.
Answer = tuple[Button | None, str, Callable[[], object]]


def ask(window: QWidget, title: str, question: str, answers: Sequence[Answer]) -> None:
    """Opens a question without waiting. The first answer is the default, and Cancel is always there."""
    box = QMessageBox(QMessageBox.Icon.Question, title, question, Button.Cancel, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for place, (standard, text, command) in enumerate(answers):
        button = (
            box.addButton(standard) if standard else box.addButton(text, QMessageBox.ButtonRole.ActionRole)
        )
        button.setText(text)
        button.clicked.connect(partial(lambda command, _=False: command(), command))
        if not place:
            box.setDefaultButton(button)
    box.open()


def is_asking(window: QWidget) -> bool:
    return any(box.isVisible() for box in window.findChildren(QMessageBox))


def commit_typing(window: QWidget) -> None:
    """Makes the cell or field that is being typed in hand over its text, by taking the focus from it."""
    if field := window.focusWidget():
        around = field.parentWidget()
        field.clearFocus()
        (field if field.isVisible() or around is None else around).setFocus()
