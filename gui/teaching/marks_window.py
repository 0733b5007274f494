"""Shows a folder of hand-ins: a row for each student, and the class's answers to each question."""

import textwrap
from pathlib import Path

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QTabWidget, QTreeWidget, QTreeWidgetItem

from core.errors import UserError
from core.files.atomic import refuse_to_overwrite
from core.lessons.marking import ClassAnswers, Paper, by_question, headings, read_folder, write_gradebook
from core.words import tr, trn
from gui.files.dialogs import ask_to_save
from gui.teaching.answers import Reader, question_page
from gui.teaching.host import Host, widget_of
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.layout import column, holding, row
from gui.widgets.text import Text, shortened
from gui.widgets.text_table import TextTable

MAX_HEADING_WIDTH = 14


def _wrapped(title: str) -> str:
    """Wraps a heading onto a few short lines, so that a column of small numbers stays narrow."""
    return "\n".join(
        textwrap.wrap(title, MAX_HEADING_WIDTH, break_long_words=False, max_lines=4, placeholder="…")
    )


class MarksWindow(QDialog):
    def __init__(self, host: Host) -> None:
        super().__init__(widget_of(host))
        self.setWindowTitle(tr("Marking"))
        self._host = host
        self._folder = host.preferences.folder
        self.papers: list[Paper] = []
        self._questions: list[ClassAnswers] = []
        self.table = TextTable(
            tr("Students"), tr("Click a row to open that student's work, only to read it.")
        )
        self.steps = described(QTreeWidget(), tr("Questions"), tr("Choose a step."))
        self.steps.setHeaderHidden(True)
        self.reader = Reader(tr("Answers"))
        self.tabs = QTabWidget()
        self.tabs.addTab(self.table, tr("Students"))
        self.tabs.addTab(holding(row((self.steps, 1), (self.reader, 2))), tr("Questions"))
        self.status = Text(role="muted")
        self.save = button(tr("Save as CSV…"), tr("Save this table for a gradebook."), self._save, "primary")
        other = button(tr("Another folder…"), tr("Mark the hand-ins in another folder."), self.ask_for_folder)
        close = button(tr("Close"), tr("Close this window (Esc)."), self.hide)
        box = column((self.tabs, 1), row((self.status, 1), other, self.save, close))
        box.setContentsMargins(12, 8, 12, 12)
        self.setLayout(box)
        self.table.clicked.connect(self._open_work)
        self.table.activated.connect(self._open_work)
        self.steps.currentItemChanged.connect(self._show_question)
        theme.changed.connect(self._show_question)
        # A student's work opens in the main window, and must not be under this one.
        host.document.replaced.connect(self.hide)

    def ask_for_folder(self) -> None:
        parent = self if self.isVisible() else widget_of(self._host)
        if name := QFileDialog.getExistingDirectory(
            parent, tr("Choose the folder of hand-ins"), str(self._folder)
        ):
            self.mark(Path(name))

    def mark(self, folder: Path) -> None:
        def show(papers: list[Paper]) -> None:
            self._folder, self.papers = folder, papers
            self._fill_students()
            self._fill_questions()
            if self.isHidden():
                self.resize(
                    QSize(theme.pixels(1200), theme.pixels(640)).boundedTo(widget_of(self._host).size())
                )
            self.show()
            self.activateWindow()

        self._host.worker.submit(self, lambda: read_folder(folder), show, self._refuse, label=tr("Marking"))

    def _refuse(self, error: UserError) -> None:
        if self.isVisible():
            self.status.setText(str(error))
        else:
            self._host.banner.refuse(error)

    def _fill_students(self) -> None:
        """Fills the table. A column that is empty for everyone is left out here, but is still saved."""
        columns = [(each, [each.shown(paper) for paper in self.papers]) for each in headings(self.papers)]
        columns = [(each, cells) for each, cells in columns if any(cells) or each.key == "student"]
        wordy = {
            j for j, (each, _) in enumerate(columns) if each.key in ("student", "problem", "target", "file")
        }
        lines = [
            [shortened(cell, 200) for cell in line]
            for line in zip(*(cells for _, cells in columns), strict=True)
        ]
        self.table.fill([_wrapped(each.title) for each, _ in columns], lines, wordy)
        count = sum(paper.work is not None for paper in self.papers)
        found = trn(
            "{count} hand-in in “{name}”.", "{count} hand-ins in “{name}”.", count, name=self._folder.name
        )
        self.status.setText(" ".join([found, self.table.accessibleDescription()] if count else [found]))
        self.save.setEnabled(bool(self.papers))

    def _fill_questions(self) -> None:
        self.steps.clear()
        self._questions = by_question(self.papers)
        lessons: dict[str, QTreeWidgetItem] = {}
        for place, answers in enumerate(self._questions):
            if answers.lesson.id not in lessons:
                lessons[answers.lesson.id] = QTreeWidgetItem(
                    self.steps, [shortened(str(answers.lesson.title), 80)]
                )
                lessons[answers.lesson.id].setData(0, Qt.ItemDataRole.UserRole, place)
            title = shortened(f"{answers.number}. {answers.step.title}", 80)
            if answers.written:
                title += " ✎"
            QTreeWidgetItem(lessons[answers.lesson.id], [title]).setData(0, Qt.ItemDataRole.UserRole, place)
        self.steps.expandAll()
        if first := self.steps.topLevelItem(0):
            self.steps.setCurrentItem(first.child(0) or first)
        self._show_question()

    def _show_question(self) -> None:
        item = self.steps.currentItem()
        place = item.data(0, Qt.ItemDataRole.UserRole) if item else len(self._questions)
        self.reader.show_page(question_page(self._questions[place]) if place < len(self._questions) else [])

    def _open_work(self, index: QModelIndex) -> None:
        paper = self.papers[index.row()]
        if paper.work is None:
            self.status.setText(paper.fault)
            return
        self._host.opening.open_file(paper.path, read_only=True)

    def _save(self) -> None:
        try:
            if path := ask_to_save(
                self, tr("Save the marks"), self._folder.parent, self._folder.name, ".csv"
            ):
                refuse_to_overwrite(path, *self._host.document.paths)
                write_gradebook(self.papers, path)
                self.status.setText(tr("The marks are in {name}.", name=path.name))
        except UserError as error:
            self._refuse(error)
