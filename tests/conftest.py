import os

import pytest

from core import language

# Before Qt is imported: tests need no display.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_configure(config):
    # Qt says this of any dialog when there is no display.
    config.addinivalue_line("qt_log_ignore", "This plugin does not support")


@pytest.fixture(autouse=True)
def own_marks(monkeypatch, tmp_path_factory):
    """No test reads or writes the marks of the person who runs it."""
    folder = tmp_path_factory.getbasetemp() / "marks"
    monkeypatch.setattr("core.lessons.marking.marks.marks_folder", lambda: folder)


@pytest.fixture(autouse=True)
def in_english():
    """Whatever the system speaks, and whatever the last test left in use."""
    from PySide6.QtCore import QLocale

    QLocale.setDefault(QLocale.c())
    yield
    language.use_language(language.ENGLISH)
    language.use_region(language.Region())
