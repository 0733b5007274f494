from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog

from gui.files.dialogs import ask_to_save


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        ("राम", "राम"),
        ("น้ำ", "น้ำ"),
        ("Jose\u0301 O'Neil", "Jose\u0301 O'Neil"),
        ('a/b\\c:"d"?\ne', "a-b-c-d-e"),
    ],
)
def test_a_suggested_name_loses_only_what_a_system_forbids(monkeypatch, tmp_path, stem, name):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _parent, _title, offer, _kinds: (offer, ""))
    assert ask_to_save(None, "", tmp_path, stem, ".dlab") == Path(tmp_path, f"{name}.dlab")
