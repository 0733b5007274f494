"""Every lesson, with a tick for those that are done."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QWidget

from core.document.coursework import LessonRecord
from core.lessons.library import built_in_lessons
from core.words import tr, trc
from gui.state.document import Document
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.layout import column, row
from gui.widgets.text import Caption
from gui.widgets.text_table import TextTable


def _progress(record: LessonRecord | None) -> list[str]:
    if record is None or not record.has_work:
        return ["", ""]
    place = tr("Step {number} of {steps}", number=record.place + 1, steps=len(record.steps))
    has_passed = any(step.is_challenge and step.is_done for step in record.steps)
    return [tr("✓ Done") if record.is_done else place, tr("✓ Passed") if has_passed else ""]


class LessonList(QDialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        take: Callable[[str, bool, bool], object],
        hand_in: Callable[[], object],
        rename: Callable[[], object],
    ) -> None:
        """`take` is given a lesson's id, whether to start afresh, and whether to use the class's table."""
        super().__init__(parent)
        self.setWindowTitle(tr("Lessons"))
        self._document, self._take = document, take
        self._ids: list[str] = []
        self.table = TextTable(tr("Lessons"), tr("Choose a lesson."))
        self.table.horizontalHeader().setStretchLastSection(True)
        self.start = button(
            trc("lesson", "Start"), tr("Take this lesson, from where you stopped."), self._open, "primary"
        )
        self.again = button(
            tr("Start again"),
            tr("Go to its first step. Your first guesses are kept."),
            lambda: self._open(True),
        )
        self.own = button(
            tr("Use my table"),
            tr("Take this lesson on the table in the linear tab."),
            lambda: self._open(own_table=True),
        )
        self.student = Caption(role="muted", elides=True)
        self.rename = button(tr("Change the name"), tr("Type another name for this work."), rename, "link")
        self.hand_in = button(
            tr("Hand in…"), tr("Save your work under your name, for your teacher."), hand_in
        )
        box = column(
            (self.table, 1),
            row(self.start, self.again, self.own, None),
            row(
                self.student,
                self.rename,
                None,
                self.hand_in,
                button(tr("Close"), tr("Close this window (Esc)."), self.hide),
            ),
        )
        box.setContentsMargins(12, 12, 12, 12)
        self.setLayout(box)
        self.table.activated.connect(lambda: self._open())
        self.table.selectionModel().currentChanged.connect(self._show_choices)
        document.changed.connect(self._follow_work)

    def show_lessons(self) -> None:
        self._fill()
        work = self._document.coursework
        undone = (id for id in self._ids if not ((record := work.lesson(id)) and record.is_done))
        wanted = work.open_lesson or next(undone, self._ids[0])
        self.table.selectRow(self._ids.index(wanted) if wanted in self._ids else 0)
        self._show_choices()
        window = self.parentWidget()
        assert window is not None
        self.resize(QSize(theme.pixels(640), theme.pixels(490)).boundedTo(window.size()))
        self.show()
        self.activateWindow()
        self.table.setFocus()

    def _follow_work(self) -> None:
        if self.isVisible():
            self._fill()

    def _fill(self) -> None:
        work = self._document.coursework
        titles = {id: f"{n}. {tr(each.title)}" for n, (id, each) in enumerate(built_in_lessons().items(), 1)}
        titles |= {record.id: str(record.title) for record in work.lessons if record.source}
        self._ids = list(titles)
        lines = [[title, *_progress(work.lesson(id))] for id, title in titles.items()]
        self.table.fill([tr("Lesson"), tr("Progress"), tr("Challenge")], lines, wordy=range(3))
        self.table.setColumnWidth(0, theme.pixels(350))
        self.table.setColumnWidth(1, theme.pixels(130))
        self.table.verticalHeader().setDefaultSectionSize(theme.pixels(24))
        self.student.setText(work.student)
        self.rename.setVisible(bool(work.student))

    @property
    def _chosen(self) -> str:
        return self._ids[max(0, self.table.currentIndex().row())]

    def _show_choices(self) -> None:
        record, entry = self._document.coursework.lesson(self._chosen), built_in_lessons().get(self._chosen)
        can_resume = bool(record and record.place and not record.is_done)
        self.start.setText(tr("Continue") if can_resume else trc("lesson", "Start"))
        self.start.setAccessibleName(self.start.text())
        self.again.setVisible(can_resume)
        self.own.setVisible(bool(entry and entry.suits_own_table))

    def _open(self, afresh: bool = False, own_table: bool = False) -> None:
        self.hide()
        self._take(self._chosen, afresh, own_table)
