"""This dialog saves the lessons that a teacher sets, and a table if she likes, as one file for students."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from core.errors import UserError
from core.files.atomic import refuse_to_overwrite
from core.files.project import SUFFIX, save_project
from core.lessons.assignment import hand_out
from core.lessons.course import Course, built_in, from_file
from core.lessons.library import END_TEST, END_TEST_IS_PUBLIC, numbered_titles
from core.words import tr, trc
from gui.files.dialogs import ask_to_save, commit_typing
from gui.teaching.classroom import ask_for_lesson
from gui.teaching.host import Host, widget_of
from gui.widgets.controls import button, described, tick
from gui.widgets.dialog import Dialog
from gui.widgets.layout import row
from gui.widgets.text import Text, shortened, without_shortcut


class HandOutDialog(Dialog):
    def __init__(self, host: Host) -> None:
        super().__init__(widget_of(host), tr("Hand out lessons"))
        self._host = host
        self._own: dict[str, Course] = {}
        self.lessons = described(
            QListWidget(), tr("Lessons"), tr("Tick the lessons for your students. Press Space to tick one.")
        )
        self._items: dict[str, QListWidgetItem] = {}
        for id, title in numbered_titles().items():
            self._list(id, title, Qt.CheckState.Unchecked)
        self.table = tick(
            "", tr("Students get the table and its target column, but not your model."), lambda _: None
        )
        self.status = Text(tr("The file holds none of your own answers or notes."), "muted")
        self.caution = Text(role="caution")
        self.lessons.itemChanged.connect(self._show_caution)
        self._show_caution()
        self.add = button(tr("Add a lesson file…"), tr("Hand out a lesson that you wrote."), self._add)
        self.save = button(tr("Save…"), tr("Save one file to give to every student."), self._save, "primary")
        buttons = row(self.add, None, self.save, self.close_button())
        self.lay_out((self.lessons, 1), self.table, self.status, self.caution, buttons)

    def show_lessons(self) -> None:
        project = self._host.document.project
        text = tr("Include the table “{name}”", name=shortened(project.tabs[project.current].table.name))
        self.table.setText(without_shortcut(text))
        self.table.setAccessibleName(text)
        self.table.setChecked(False)
        self.take_size(480, 500)
        self.open()

    def _list(self, id: str, title: str, state: Qt.CheckState) -> None:
        if id not in self._items:
            self._items[id] = QListWidgetItem(self.lessons)
        self._items[id].setText(title)
        self._items[id].setCheckState(state)

    def _show_caution(self) -> None:
        has_test = self._items[END_TEST].checkState() == Qt.CheckState.Checked
        self.caution.show_text(tr(END_TEST_IS_PUBLIC) if has_test else "")

    def _refuse(self, error: UserError) -> None:
        self.status.setText(shortened(str(error), 400))

    def _add(self) -> None:
        def add(course: Course) -> None:
            self._own[course.id] = course
            self._list(course.id, course.lesson.title, Qt.CheckState.Checked)
            self.lessons.setCurrentItem(self._items[course.id])

        if path := ask_for_lesson(self._host):
            label = tr("Opening the lesson")
            self._host.worker.submit(self, lambda: from_file(path), add, self._refuse, label=label)

    def _save(self) -> None:
        host = self._host
        commit_typing(widget_of(host))
        project, own = host.document.project, dict(self._own)
        shared = project.tabs[project.current] if self.table.isChecked() else None
        ids = [id for id, item in self._items.items() if item.checkState() == Qt.CheckState.Checked]
        try:
            if not (ids or shared):
                raise UserError(tr("Tick at least one lesson, or the table."))
            stem = trc("file name", "homework")
            if not (path := ask_to_save(self, self.windowTitle(), host.preferences.folder, stem, SUFFIX)):
                return
            refuse_to_overwrite(path, *host.document.paths)
        except UserError as error:
            self._refuse(error)
            return

        def write() -> None:
            save_project(hand_out([own.get(id) or built_in(id) for id in ids], shared), path)

        def done(_: None) -> None:
            self.hide()
            host.preferences.own(*(course.source for course in own.values()))
            host.banner.say(
                tr("Saved."), tr("Give {name} to your students. A double-click opens it.", name=path.name)
            )

        host.worker.submit(path, write, done, self._refuse, label=tr("Saving {name}", name=path.name))
