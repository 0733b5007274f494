"""Asks where a file is or should go, and asks the modal questions on which somebody's work depends."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from core.errors import UserError
from core.words import tr

_TABLES = "*.csv *.tsv *.txt *.data *.arff *.xlsx *.xls *.ods"  # not shown
Button = QMessageBox.StandardButton
# An answer has a standard button or none, its words, and what it does.
Answer = tuple[Button | None, str, Callable[[], object]]


def kind_of_file(name: str, patterns: str) -> str:
    """Returns a file dialog's filter, which offers all files as its second choice."""
    return f"{name} ({patterns});;{tr('All files')} (*)"


def tables() -> str:
    return kind_of_file(tr("Tables"), _TABLES)


def openable() -> str:
    return kind_of_file(tr("Tables, projects and lessons"), f"{_TABLES} *.dlab *.toml")


def ask_to_open(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), kinds)
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, folder: Path, stem: str, suffix: str) -> Path | None:
    suggestion = folder / (re.sub(r'[<>:"/\\|?*\x00-\x1f]+', "-", stem) + suffix)
    name, _ = QFileDialog.getSaveFileName(
        parent, title, str(suggestion), f"{tr('{kind} files', kind=suffix[1:].upper())} (*{suffix})"
    )
    if not name:
        return None
    if name.lower().endswith(suffix):
        return Path(name)
    # The dialog asked about overwriting the name as typed, not this one.
    if (path := Path(name + suffix)).exists():
        raise UserError(
            tr("{name} already exists.", name=path.name),
            tr(
                "To replace that file, type its whole name, with the ending after the dot. Or choose "
                "another name."
            ),
        )
    return path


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
        button.clicked.connect(lambda _=False, command=command: command())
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
