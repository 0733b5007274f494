"""Opening lessons, and giving the one in progress its place in the window."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer

from core.lessons.reading import read_lesson
from core.lessons.rehearsal import rehearse
from core.lessons.schema import Lesson
from gui.main_window import SIDE_WIDTH, MainWindow
from gui.teaching.panel import LessonPanel
from gui.teaching.session import Session
from gui.theme import theme

# For large text or the data pane the panel gives way, to leave the tabs the width that they need.
NARROWEST, TABS_WIDTH, DATA_WIDTH = 210, 800, 240


class Classroom(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self.session = Session(window)
        self.panel = LessonPanel(self.session)
        self.panel.hide()
        window.beside.insertWidget(0, self.panel)
        self.session.changed.connect(self._refresh)
        theme.changed.connect(self._fit)
        window.installEventFilter(self)
        self._fit()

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

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            QTimer.singleShot(0, self, self._fit)  # once the window has shared out its room
        return False

    def _fit(self) -> None:
        spare = self._window.width() - theme.pixels(TABS_WIDTH + DATA_WIDTH * self._window.tab.shows_data)
        self.panel.setFixedWidth(max(theme.pixels(NARROWEST), min(theme.pixels(SIDE_WIDTH), spare)))

    def _refresh(self) -> None:
        self.panel.refresh()
        if self.panel.isHidden() != (self.session.lesson is None):
            self.panel.setVisible(self.session.lesson is not None)
            self._window.arrange()
            if self.panel.isHidden():
                self.swap_focus()
        self._fit()
