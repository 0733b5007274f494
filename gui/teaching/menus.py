"""The Lessons and Help menus. What they open is built when it is first asked for."""

import tomllib
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from gui.files.file_dialogs import ask_to_open, ask_to_save
from gui.widgets.text import without_shortcut
from resources import FOLDER

if TYPE_CHECKING:
    from gui.shell.main_window import MainWindow
    from gui.teaching.classroom import Classroom
    from gui.teaching.help_window import HelpWindow


def built_in_lessons() -> dict[Path, str]:
    """Each file's title, which is in its first paragraph: parsing the rest would slow start-up."""
    return {
        path: tomllib.loads(path.read_text(encoding="utf-8").partition("\n\n")[0])["title"]
        for path in sorted((FOLDER / "lessons").glob("*.toml"))
    }


def fill_teaching_menus(window: "MainWindow", lessons: QMenu, help_menu: QMenu) -> None:
    teaching = Teaching(window)

    def add(menu: QMenu, text: str, command: Callable[[], object], key: str = "") -> None:
        action = menu.addAction(text, window.banner.guarding(command))
        if key:
            action.setShortcut(QKeySequence(key))
            window.addAction(action)  # so that the key still works when the menu bar is hidden

    add(help_menu, "&Help", partial(teaching.show_help, "first-use"), "F1")
    add(help_menu, "&Keys", partial(teaching.show_help, "keys"))
    add(help_menu, "&Glossary", partial(teaching.show_help, "glossary"))
    help_menu.addSeparator()
    add(help_menu, "Go to the &lesson, or back to Train", lambda: teaching.classroom.swap_focus(), "F6")
    add(help_menu, "&Open a lesson file…", teaching.open_lesson)
    copies = help_menu.addMenu("&Save a copy of a lesson")
    help_menu.addSeparator()
    add(help_menu, "&About Descent Lab", partial(teaching.show_help, "about"))
    for number, (path, title) in enumerate(built_in_lessons().items(), 1):
        text = f"{number}. {without_shortcut(title)}"
        add(lessons, text, partial(teaching.start_lesson, path))
        add(copies, f"{text}…", partial(teaching.save_copy, path))


class Teaching(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window

    @cached_property
    def classroom(self) -> "Classroom":
        from gui.teaching.classroom import Classroom

        return Classroom(self._window)

    @cached_property
    def help(self) -> "HelpWindow":
        from gui.teaching.help_window import HelpWindow

        return HelpWindow(self._window)

    def show_help(self, page: str) -> None:
        self.help.show_page(page)

    def start_lesson(self, path: Path) -> None:
        self.classroom.start_built_in(path)

    def open_lesson(self) -> None:
        window = self._window
        if path := ask_to_open(
            window, "Open a lesson", window.preferences.folder, "Lessons (*.toml);;All files (*)"
        ):
            self.classroom.open_file(path)

    def save_copy(self, lesson: Path) -> None:
        from core.files.atomic import write_text

        window = self._window
        if path := ask_to_save(
            window, "Save a copy of the lesson", window.preferences.folder, lesson.stem, ".toml"
        ):
            write_text(lesson.read_text(encoding="utf-8"), path)
            window.banner.say(
                f"Saved {path.name}.",
                "Change it in a text editor, then use Help › Open a lesson file.",
                "good",
            )
