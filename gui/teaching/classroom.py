"""Opening lessons, and giving the one in progress its place in the window."""

from pathlib import Path

from PySide6.QtCore import QObject

from core.lessons.reading import read_lesson
from core.lessons.rehearsal import rehearse
from core.lessons.schema import Lesson
from gui.shell.main_window import MainWindow
from gui.teaching.panel import LessonPanel
from gui.teaching.session import Session


class Classroom(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.session = Session(window)
        self.panel = LessonPanel(self.session)
        self.panel.hide()
        window.put_beside(self.panel)
        self.session.changed.connect(self._refresh)

    def start(self, lesson: Lesson) -> None:
        self._window.worker.cancel(self)
        self._window.banner.dismiss()
        self.session.start(lesson)
        self.panel.focus()

    def start_built_in(self, path: Path) -> None:
        self.start(read_lesson(path))

    def open_file(self, path: Path) -> None:
        """The window stays as it is unless the whole lesson can be played."""

        def work() -> Lesson:
            lesson = read_lesson(path)
            rehearse(lesson, path.name)
            return lesson

        self._window.worker.submit(self, work, self.start, label=f"Checking {path.name}")

    def swap_focus(self) -> None:
        focused = self._window.focusWidget()
        if self.panel.isHidden() or (focused and self.panel.isAncestorOf(focused)):
            self._window.tab.transport.train.setFocus()
        else:
            self.panel.focus()

    def _refresh(self) -> None:
        self.panel.refresh()
        if self.panel.isHidden() != (self.session.lesson is None):
            self.panel.setVisible(self.session.lesson is not None)
            self._window.arrange()
            if self.panel.isHidden():
                self.swap_focus()
