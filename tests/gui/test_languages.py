"""The window in another language and region."""

import pytest
from PySide6.QtCore import QCoreApplication, QLocale
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QFileDialog, QLabel, QMenu

from core import formatting, language
from core.data.editing import set_cells
from core.lessons.course import built_in
from gui import language as window_language
from gui.launcher import Launcher, _teaching_of


@pytest.fixture
def start(user):
    """Gives the user a window that was started as the app starts it."""

    def start(system="en_US"):
        user.leave()
        QLocale.setDefault(QLocale(system))
        launcher = Launcher(None, None)
        user.window = launcher.window
        user.settle()
        return launcher

    yield start
    window_language.apply_language(language.ENGLISH)


def choose_language(user, launcher, name):
    menu = user.window.findChild(QMenu, "languageMenu")
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == name).trigger()
    user.window = launcher.window
    user.settle()


@pytest.mark.parametrize(
    ("name", "number", "day"),
    [
        ("C", "1,770.5", "2023-03-19"),
        ("en_US", "1,770.5", "03/19/2023"),
        ("en_GB", "1,770.5", "19/03/2023"),
        ("de_DE", "1.770,5", "19.03.2023"),
        ("ru_RU", "1\xa0770,5", "19.03.2023"),
        ("zh_CN", "1,770.5", "2023/03/19"),
    ],
)
def test_numbers_and_dates_follow_the_region(name, number, day):
    language.use_region(window_language.region_of(QLocale(name)))
    assert (formatting.number(1770.5, 5), formatting.shown_date(19435)) == (number, day)
    assert formatting.exact(1770.5) == "1770.5"


def test_a_change_of_language_keeps_the_work_and_its_undo(user, start):
    launcher = start()
    first = user.window
    user.workspace.edit(lambda table: set_cells(table, {(0, 0): "4321"}))
    user.window.document.write_notes("mine")
    user.train()
    equation = user.find("equationText").text()
    choose_language(user, launcher, "English")
    assert user.window is not first and user.window.isVisible() and user.question is None
    assert (user.find("equationText").text(), user.window.document.notes) == (equation, "mine")
    assert user.window.document.is_unsaved and user.window.preferences.language == "en"
    user.window.document.undo()
    assert user.workspace.table.columns[0].values[0] != 4321


def test_a_file_from_the_finder_opens(user, start):
    (path := user.folder / "two.csv").write_text("size,price\n1,300\n2,500\n")
    start().take_files_from_finder()
    QCoreApplication.sendEvent(QCoreApplication.instance(), QFileOpenEvent(str(path)))
    user.wait_until(lambda: user.workspace.table.name == "two.csv")


@pytest.mark.parametrize(
    ("system", "code", "cancel"), [("ru_RU", "ru", "Отмена"), ("es_MX", "es", "Cancelar")]
)
def test_the_window_and_qts_own_words_follow_the_system(user, start, monkeypatch, system, code, cancel):
    monkeypatch.setattr(window_language, "can_show", lambda _: True)
    launcher = start(system)
    assert language.in_use.language == code and user.find("trainButton").text() != "Train"
    assert QCoreApplication.translate("QPlatformTheme", "Cancel") == cancel
    choose_language(user, launcher, "English")
    assert user.find("trainButton").text() == "Train"
    assert QCoreApplication.translate("QPlatformTheme", "Cancel") == "Cancel"


def test_a_missing_font_is_named_in_english(user, start, monkeypatch):
    monkeypatch.setattr(window_language, "can_show", lambda code: code != "zh")
    start("zh_CN")
    assert "no font for Chinese" in user.message and user.find("trainButton").text() == "Train"


def test_the_first_screen_takes_the_new_language_unless_it_was_changed(user, start):
    launcher = start()
    choose_language(user, launcher, "Español")
    assert user.workspace.spec.target == "precio" and not user.window.document.is_unsaved
    user.workspace.change_spec(degree=2)
    choose_language(user, launcher, "English")
    assert (user.workspace.spec.target, user.workspace.spec.degree) == ("precio", 2)


def test_a_lesson_goes_on_in_another_language_with_its_answers(user, start):
    def session():
        return _teaching_of(user.window).classroom.session

    launcher = start("es_MX")
    session().start(built_in("line-and-cost"), 3)
    user.wait_until(lambda: session().attempt)
    session().type_guess("7")
    assert user.workspace.table.names == ("tamaño", "precio")
    choose_language(user, launcher, "English")
    user.wait_until(lambda: user.workspace.table.names == ("size", "price"))
    assert session().index == 3 and session().attempt.guess.number == 7
    session().do_it()
    user.wait_until(lambda: session().attempt.outcome)
    choose_language(user, launcher, "Español")
    user.wait_until(lambda: session().attempt and session().attempt.outcome)
    assert user.workspace.table.names == ("tamaño", "precio") and session().step_record.is_done


def test_the_file_dialog_has_no_english_label(user, start):
    start("ru_RU")
    dialog = QFileDialog(user.window, options=QFileDialog.Option.DontUseNativeDialog)
    labels = [label.text() for label in dialog.findChildren(QLabel)]
    assert len(labels) == 3 and not any(label.isascii() for label in labels)
