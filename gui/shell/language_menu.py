"""View ▸ Language."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from core.language import ENGLISH, in_use, languages, own_name
from core.words import tr
from gui.language import can_show
from gui.panels.banner import Banner
from gui.shell.main_window import MainWindow


def add_language_menu(window: MainWindow, switch_to: Callable[[str], None]) -> None:
    window.menus.view.addSeparator()
    # Whoever cannot read the window has to be able to find this.
    title = tr("&Language") + ("" if in_use.language == ENGLISH else " (Language)")  # not shown
    menu = window.menus.view.addMenu(title)
    menu.setObjectName("languageMenu")
    menu.aboutToShow.connect(partial(_fill, window, menu, switch_to))


def _fill(window: MainWindow, menu: QMenu, switch_to: Callable[[str], None]) -> None:
    """Only when it is opened, because each name is in its own catalogue."""
    if not menu.isEmpty():
        return
    group = QActionGroup(menu)
    names = {code: own_name(code) if can_show(code) else _english_name(code) for code in languages()}
    for code, name in {"": tr("The system's language"), **names}.items():
        action = group.addAction(window.menus.add(menu, name, partial(switch_to, code)))
        action.setCheckable(True)
        action.setChecked(code == window.preferences.language)
    menu.addSeparator()
    window.menus.add(menu, tr("About the translations"), partial(tell_of_translations, window.banner))


def _english_name(code: str) -> str:
    return QLocale.languageToString(QLocale(code).language())


def tell_of_translations(banner: Banner) -> None:
    banner.say(
        tr("The translations were made by a language model, and no native speaker has checked them."),
        tr(
            "To correct a sentence, change it in {file} and send that to the project. The manual's page "
            "{page} says how.",
            file=f"resources/locale/{'*' if in_use.language == ENGLISH else in_use.language}.po",
            page="translating.md",
        ),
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
