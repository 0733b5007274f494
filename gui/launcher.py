"""Keeps one window open, and puts a new one in its place when another language is chosen from its menu."""

import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QLocale, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QMenu

from core.document.opening import is_first_screen, sample_project
from core.errors import UserError
from core.language import ENGLISH, closest_language, in_use, languages, own_name
from core.words import tr
from gui.language import apply_language, can_show
from gui.panels.banner import Banner
from gui.shell.main_window import MainWindow
from gui.state.preferences import Preferences
from gui.teaching.menus import Teaching

# A small file is waited for, so that the window does not flash the sample first.
SECONDS_FOR_A_FILE = 0.5


def _teaching_of(window: MainWindow) -> Teaching:
    teaching = window.findChild(Teaching)
    assert teaching is not None
    return teaching


class Launcher(QObject):
    """Makes the window. It is a child of that window, and so lives as long as the window does."""

    def __init__(self, path: Path | None, language: str | None) -> None:
        super().__init__()
        self._make_window(language or Preferences.load().language)
        if path is not None:
            self.window.opening.open_file(path)
            self.window.worker.settle(SECONDS_FOR_A_FILE)
        self.window.show()

    def _make_window(self, language: str) -> None:
        fontless = apply_language(language)
        self.window = MainWindow()
        self.setParent(self.window)
        add_language_menu(self.window, self._switch_language)
        if fontless:
            tell_of_missing_font(self.window.banner, fontless)

    def _switch_language(self, language: str) -> None:
        old = self.window
        if language and not can_show(closest_language([language])):
            tell_of_missing_font(old.banner, language)
            return
        if old.worker.is_writing:
            raise UserError(tr("The app is still saving a file."), tr("Try that again in a moment."))
        old.preferences.language = language
        old.preferences.save()
        document = old.document
        document.pause()
        is_new = not (document.path or document.history.future) and is_first_screen(document.project)
        self._make_window(language)
        self.window.saving.take_over(old.saving)
        if is_new and not self.window.document.is_unsaved:
            self.window.document.start(replace(sample_project(), current=document.mode))
        _teaching_of(self.window).take_over(_teaching_of(old))
        self.window.restoreGeometry(old.saveGeometry())
        self.window.show()
        old.saving.give_up()
        QTimer.singleShot(0, old, old.shut_down)
        if in_use.language != ENGLISH:
            tell_of_translations(self.window.banner)

    def take_files_from_finder(self) -> None:
        """Opens double-clicked files on macOS, which sends them as events and not on the command line."""
        app = QCoreApplication.instance()
        assert app is not None
        app.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.window.opening.open_file(Path(event.file()))
            return True
        return False

    def show_fault(self, error: BaseException) -> None:
        """Shows an error that nothing else caught, and offers to save the work."""
        window, detail = self.window, traceback.format_exception_only(error)[-1].strip()[:200]
        window.banner.say(
            tr("Something went wrong inside Descent Lab."),
            tr("Your work is still here. ({detail})", detail=detail),
            "bad",
            [(tr("Save my work…"), window.banner.guarding(window.saving.save_as))],
        )

    def shut_down(self) -> None:
        self.window.shut_down()


def add_language_menu(window: MainWindow, switch_to: Callable[[str], None]) -> None:
    window.menus.view.addSeparator()
    # Whoever cannot read the window has to be able to find this.
    title = tr("&Language") + ("" if in_use.language == ENGLISH else " (Language)")  # not shown
    menu = window.menus.view.addMenu(title)
    menu.setObjectName("languageMenu")
    menu.aboutToShow.connect(partial(_fill_language_menu, window, menu, switch_to))


def _fill_language_menu(window: MainWindow, menu: QMenu, switch_to: Callable[[str], None]) -> None:
    """Fills the menu when it is first opened, because each name has to be read from its own catalogue."""
    if not menu.isEmpty():
        return
    names = {code: own_name(code) if can_show(code) else _english_name(code) for code in languages()}
    choices = {"": tr("The system's language"), **names}
    window.menus.add_one_of(menu, choices, window.preferences.language, switch_to)
    menu.addSeparator()
    window.menus.add(menu, tr("About the translations"), partial(tell_of_translations, window.banner))


def _english_name(code: str) -> str:
    return QLocale.languageToString(QLocale(code).language())


def tell_of_translations(banner: Banner) -> None:
    banner.say(
        tr("The translations were made by a language model, and no native speaker has checked them."),
        tr("If a sentence is wrong, send it to the makers of Descent Lab with your correction."),
    )


def tell_of_missing_font(banner: Banner, code: str) -> None:
    banner.say(
        tr(
            "This computer has no font for {language}, so the window is in English.",
            language=_english_name(code),
        ),
        tr("Install one, such as a Noto Sans font, and start Descent Lab again."),
        "warning",
    )
