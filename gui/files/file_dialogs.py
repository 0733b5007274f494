"""Asking where a file is, or should go."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from core.errors import UserError
from core.words import tr

_TABLES = "*.csv *.tsv *.txt *.data *.arff *.xlsx *.xls *.ods"  # not shown


def kind_of_file(name: str, patterns: str) -> str:
    """As a dialog's filter, with every other file as the second choice."""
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
            tr("Type that whole name to replace it, or choose another."),
        )
    return path
