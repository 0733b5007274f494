"""Fills the Lessons and Help menus. What they open is built when it is first asked for."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from core.lessons.library import numbered_titles
from core.words import tr
from gui.teaching.host import Host, widget_of
from gui.widgets.text import without_shortcut

if TYPE_CHECKING:
    from gui.teaching.answers import AnswersPanel
    from gui.teaching.classroom import Classroom
    from gui.teaching.editor import Editor
    from gui.teaching.hand_out import HandOutDialog
    from gui.teaching.help_window import HelpWindow
    from gui.teaching.marks_window import MarksWindow
    from gui.teaching.paper import PaperDialog
    from gui.teaching.parts import Side


def fill_teaching_menus(host: Host, lessons: QMenu, help_menu: QMenu) -> None:
    Teaching(host).fill_menus(lessons, help_menu)


class Teaching(QObject):
    def __init__(self, host: Host) -> None:
        super().__init__(widget_of(host))
        self._host = host
        self._lessons: dict[str, QAction] = {}
        host.opening.open_lesson = lambda path: self.classroom.open_file(path)
        host.lessons_asked.connect(self.show_lessons)
        host.document.replaced.connect(self._greet_project)
        host.document.draft_replaced.connect(self._greet_draft)

    def fill_menus(self, lessons: QMenu, help_menu: QMenu) -> None:
        for id, title in numbered_titles().items():
            self._lessons[id] = self._add(lessons, without_shortcut(title), partial(self._take, id))
        lessons.aboutToShow.connect(self._show_ticks)
        lessons.addSeparator()
        self._add(lessons, tr("All &lessons…"), self.show_lessons, "Ctrl+L")
        self._add(lessons, tr("&Open a lesson file…"), lambda: self.classroom.ask_for_file())
        self._add(lessons, tr("Show the &answers"), lambda: self.answers.open())
        self._add(lessons, tr("&Hand in…"), lambda: self.classroom.hand_in())
        self._add(lessons, tr("&Go to the lesson, or to its plot"), lambda: self.classroom.swap_focus(), "F6")
        lessons.addSeparator()
        self._add(lessons, tr("Hand o&ut…"), lambda: self.hand_out.show_lessons())
        self._add(lessons, tr("&Write a lesson"), lambda: self.editor.open())
        self._add(lessons, tr("Add this as a &step"), lambda: self.editor.add_step())
        self._add(lessons, tr("Save a wor&ksheet…"), lambda: self.paper.show())
        self._add(lessons, tr("&Mark a folder…"), lambda: self.marks.ask_for_folder())

        self._add(help_menu, tr("&Help"), lambda: self.help.show_page("first-use"), "F1")
        self._add(help_menu, tr("&Keys"), lambda: self.help.show_page("keys"))
        self._add(help_menu, tr("&Glossary"), lambda: self.help.show_page("glossary"))
        help_menu.addSeparator()
        self._add(help_menu, tr("&About Descent Lab"), lambda: self.help.show_page("about"))

    def _add(self, menu: QMenu, text: str, command: Callable[[], object], key: str = "") -> QAction:
        action = menu.addAction(text, self._host.banner.guarding(command))
        if key:
            action.setShortcut(QKeySequence(key))
            widget_of(self._host).addAction(action)  # so that the key works when the menu bar is hidden
        return action

    def _show_ticks(self) -> None:
        for id, action in self._lessons.items():
            record = self._host.document.coursework.lesson(id)
            action.setCheckable(bool(record and record.is_done))
            action.setChecked(action.isCheckable())

    def _take(self, id: str) -> None:
        self.classroom.take(id)

    def show_lessons(self) -> None:
        self.classroom.list.show_lessons()

    def take_over(self, old: "Teaching") -> None:
        """Opens the editor if it was open in the window that this one replaces."""
        if "editor" in old.__dict__ and old.editor.isVisible():
            self.editor.open()

    def _greet_draft(self) -> None:
        """Shows a draft that has come from elsewhere than the editor, such as a recovered one."""
        if self._host.document.draft:
            self.editor.open()

    def _greet_project(self) -> None:
        document = self._host.document
        is_resumed = document.is_in_lesson and document.coursework.lesson(document.coursework.open_lesson)
        if is_resumed:
            self.classroom.session.resume()
        elif document.is_in_lesson:
            document.leave_lesson()
        if (document.coursework.taken or document.is_read_only) and not is_resumed:
            self.answers.open()
        elif "answers" in self.__dict__:
            self.answers.shut()
        if document.coursework.assigned and not (is_resumed or document.is_read_only):
            self.show_lessons()

    @cached_property
    def _side(self) -> "Side":
        from gui.teaching.parts import Side

        return Side(self._host)

    @cached_property
    def classroom(self) -> "Classroom":
        from gui.teaching.classroom import Classroom

        return Classroom(self._host, self._side)

    @cached_property
    def editor(self) -> "Editor":
        from gui.teaching.editor import Editor

        return Editor(self._host, self._side, self.classroom.session)

    @cached_property
    def hand_out(self) -> "HandOutDialog":
        from gui.teaching.hand_out import HandOutDialog

        return HandOutDialog(self._host)

    @cached_property
    def answers(self) -> "AnswersPanel":
        from gui.teaching.answers import AnswersPanel

        return AnswersPanel(self._host.document, self._side, lambda: self.marks.show())

    @cached_property
    def marks(self) -> "MarksWindow":
        from gui.teaching.marks_window import MarksWindow

        return MarksWindow(self._host)

    @cached_property
    def paper(self) -> "PaperDialog":
        from gui.teaching.paper import PaperDialog

        return PaperDialog(self._host)

    @cached_property
    def help(self) -> "HelpWindow":
        from gui.teaching.help_window import HelpWindow

        return HelpWindow(widget_of(self._host))
