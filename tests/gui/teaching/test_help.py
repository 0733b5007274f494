import re

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from core import __version__
from core.lessons.help_pages import load_pages


def open_help(user, command="Help"):
    user.command(command)
    return user.window.findChild(QWidget, "helpWindow")


def test_help_opens_at_first_use_and_about_names_the_version_and_licence(user):
    assert user.window.findChild(QWidget, "helpWindow") is None
    window = open_help(user)
    assert window.isVisible() and not window.isModal()
    assert window.reader.toPlainText().startswith("First use")
    text = open_help(user, "About").reader.toPlainText()
    assert f"version {__version__}." in text and "MIT" in text


def test_search_puts_the_definition_first_and_takes_any_text(user):
    window = open_help(user)
    window.query.setText("EPOCH")
    assert window.reader.toPlainText().startswith("Epoch\nOne pass")
    window.query.setText("<b>( [*")
    assert window.found.text() == "0 sections found"
    window.contents.setCurrentRow(2)
    assert not window.query.text() and window.reader.toPlainText().startswith("Keys")


def test_the_keys_page_has_every_key_of_the_window_and_no_other(user):
    page = next(page for page in load_pages() if page.name == "keys").markdown
    cells = re.findall(r"^\| ((?:Ctrl|F\d).*?) \|", page, re.MULTILINE)
    told = {QKeySequence(key).toString() for cell in cells for key in cell.split(" or ")}
    assert told == {key.toString() for action in user.window.actions() for key in action.shortcuts()}


def test_no_page_points_outside_the_app():
    assert not [page.name for page in load_pages() if re.search(r"://|www\.|\]\(|<\w", page.markdown)]
