"""Asking where a file is, or should go."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from core.errors import UserError

TABLES = "Tables (*.csv *.tsv *.txt *.data *.xlsx *.xls *.ods);;All files (*)"
TABLES_AND_PROJECTS = TABLES.replace("Tables (", "Tables and projects (*.dlab ")


def ask_to_open(parent: QWidget, title: str, folder: Path, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), kinds)
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, folder: Path, stem: str, suffix: str) -> Path | None:
    suggestion = folder / (re.sub(r"[^\w .()-]+", "-", stem) + suffix)
    name, _ = QFileDialog.getSaveFileName(
        parent, title, str(suggestion), f"{suffix[1:].upper()} files (*{suffix})"
    )
    if not name:
        return None
    if name.lower().endswith(suffix):
        return Path(name)
    # The dialog asked about overwriting the name as typed, not this one.
    if (path := Path(name + suffix)).exists():
        raise UserError(
            f"{path.name} already exists.", "Type that whole name to replace it, or choose another."
        )
    return path
