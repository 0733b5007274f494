"""This window marks a folder of hand-ins, and gives the marks back."""

import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFileDialog,
    QMenu,
    QPushButton,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from core.document.coursework import Person
from core.errors import UserError
from core.files.atomic import refuse_to_overwrite
from core.files.csv_output import dialect_for
from core.lessons.marking import marks as marks_file
from core.lessons.marking.class_list import Enrolled, read_class_list
from core.lessons.marking.feedback import write_for_printing, write_pages
from core.lessons.marking.folder import read_folder
from core.lessons.marking.gradebook import headings, write_for_canvas, write_for_moodle, write_gradebook
from core.lessons.marking.marks import Marks, checked_points, refuse_among_hand_ins
from core.lessons.marking.sheet import Sheet
from core.lessons.marking.students import Entry
from core.table import ReadOptions
from core.words import join_sentences, tr, trc, trn
from gui.files.dialogs import ask_to_open, ask_to_save, commit_typing, kind_of_file, tables
from gui.teaching.answers import Reader, question_page
from gui.teaching.host import Host, widget_of
from gui.teaching.written_answers import Change, WrittenAnswers
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.dialog import Dialog, ask_to_choose
from gui.widgets.layout import column, row
from gui.widgets.text import Caption, Text, set_role, shortened
from gui.widgets.text_fields import NumberField
from gui.widgets.text_table import TextTable

MAX_HEADING_WIDTH = 14
_FIRST_COLUMNS = ("student", "id", "total", "to_mark", "problem")
_WORDY_COLUMNS = ("student", "id", "problem", "target", "file")
_DATA = Qt.ItemDataRole.UserRole
Guard = Callable[[Callable[[], object]], Callable[[], None]]


class MarksWindow(Dialog):
    def __init__(self, host: Host) -> None:
        super().__init__(widget_of(host), tr("Marking"))
        self._host = host
        self.sheet = Sheet(host.preferences.folder, [], marks_file.NO_MARKS)
        self._class_list_file: Path | None = None
        self.students = StudentsPage(host, self._change, self._guarding)
        self.written = WrittenAnswers(host, self._change)
        self.guesses = GuessesPage(self._change, self._guarding)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.students, tr("Students"))
        self.tabs.addTab(self.written, trc("title", "Written answers"))
        self.tabs.addTab(self.guesses, tr("Guesses and challenges"))
        self.status = Text(role="muted")
        self.files = self._menu_button(
            tr("Files"),
            tr("Look for new hand-ins, choose another folder, or save a copy of the marks."),
            (tr("Look for new hand-ins"), lambda: self.mark(self.sheet.folder)),
            (tr("Another folder…"), self.ask_for_folder),
            (tr("Save a copy of the marks…"), self._save_copy),
            (tr("Add marks from a file…"), self._add_marks),
        )
        self.class_list = button(
            tr("Class list…"),
            tr("Open a class list from your gradebook, to see who has not handed in work."),
            self._guarding(self._ask_for_class_list),
        )
        marks, feedback = trc("file name", "marks"), trc("file name", "feedback")
        self.give_back = self._menu_button(
            tr("Give back"),
            tr("Save the totals and the feedback."),
            (tr("Gradebook with every column…"), partial(self._export, marks, ".csv", _write_in_region)),
            (tr("Marks for Moodle…"), partial(self._export, "Moodle", ".csv", write_for_moodle)),  # not shown
            (tr("Marks for Canvas…"), partial(self._export, "Canvas", ".csv", write_for_canvas)),  # not shown
            (tr("A page of feedback for each student…"), self._export_pages),
            (tr("All the feedback, to print…"), partial(self._export, feedback, ".html", write_for_printing)),
        )
        set_role(self.give_back, "primary")
        commands = self.files, self.class_list, self.give_back, self.close_button()
        self.lay_out((self.tabs, 1), row((self.status, 1), *commands))
        self.tabs.currentChanged.connect(self._turn_page)
        # A student's work opens in the main window, and must not be under this one.
        host.document.replaced.connect(self.hide)

    def _menu_button(self, text: str, tip: str, *commands: tuple[str, Callable[[], object]]) -> QPushButton:
        widget = button(f"{text} ▾", tip)
        menu = QMenu(widget)
        for title, command in commands:
            menu.addAction(title, self._guarding(command))
        widget.setMenu(menu)
        return widget

    def _guarding(self, command: Callable[[], object]) -> Callable[[], None]:
        def run() -> None:
            commit_typing(self)
            try:
                command()
            except UserError as error:
                self._refuse(error)

        return run

    def _say(self, *sentences: str, role: str = "muted") -> None:
        self.status.setText(join_sentences(sentences))
        set_role(self.status, role)

    def _refuse(self, error: UserError) -> None:
        if self.isVisible():
            self._say(str(error), role="error")
        else:
            self._host.banner.refuse(error)

    def reject(self) -> None:
        self.written.commit()
        super().reject()

    # The hand-ins and the marks.

    def ask_for_folder(self) -> None:
        parent = self if self.isVisible() else widget_of(self._host)
        title = tr("Choose the folder of hand-ins")
        if name := QFileDialog.getExistingDirectory(parent, title, str(self.sheet.folder)):
            self.mark(Path(name))

    def mark(self, folder: Path) -> None:
        def read() -> Sheet:
            return Sheet(folder, read_folder(folder), marks_file.saved_marks(folder))

        def show(sheet: Sheet) -> None:
            commit_typing(self)
            self.written.commit()
            # Marks may have been given while the folder was being read.
            self._show(sheet.under(marks_file.saved_marks(folder)))
            self.setWindowTitle(f"{tr('Marking')}: {sheet.title}")
            if self.isHidden():
                self.take_size(1200, 640)
            self.show()
            self.activateWindow()
            self._focus_page()

        self._host.worker.submit(self, read, show, self._refuse, label=tr("Marking"))

    def _change(self, change: Callable[[Marks], Marks]) -> None:
        self._show(self.sheet.under(marks_file.change_marks(self.sheet.folder, self.sheet.marks, change)))

    def _show(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._show_page()
        count = sum(paper.work is not None for paper in sheet.papers)
        problems = sum(bool(entry.problem) for entry in sheet.entries)
        self._say(
            trn("{count} hand-in in “{name}”.", "{count} hand-ins in “{name}”.", count, name=sheet.title),
            trn("{count} row has a problem.", "{count} rows have a problem.", problems) if problems else "",
            sheet.reminder,
            tr("Your marks are saved.") if sheet.marks.given else "",
        )

    def _show_page(self) -> None:
        """Fills only the page in front, so that a mark costs little in a large class."""
        (self.students, self.written, self.guesses)[self.tabs.currentIndex()].show_sheet(self.sheet)

    def _turn_page(self) -> None:
        self.written.commit()
        self._show_page()
        self._focus_page()

    def _focus_page(self) -> None:
        if self.tabs.currentWidget() is self.written:
            self.written.score.setFocus()

    def _ask_for_class_list(self) -> None:
        def use(students: tuple[Enrolled, ...]) -> None:
            self._class_list_file = path
            self.tabs.setCurrentWidget(self.students)
            self._change(partial(structs.replace, class_list=students))

        if path := ask_to_open(self, tr("Open a class list"), self.sheet.folder.parent, tables()):
            self._host.worker.submit(self.class_list, partial(read_class_list, path), use, self._refuse)

    def _save_copy(self) -> None:
        if path := self._ask_where(trc("file name", "marks"), marks_file.SUFFIX):
            marks_file.write_marks(self.sheet.marks, path)
            self._say(tr("{name} is in {folder}.", name=path.name, folder=path.parent))

    def _add_marks(self) -> None:
        kinds = kind_of_file(tr("Marks"), f"*{marks_file.SUFFIX}")
        if path := ask_to_open(self, tr("Add marks from a file"), marks_file.marks_folder(), kinds):
            self._change(partial(marks_file.merged, other=marks_file.read_marks(path)))

    # Giving back.

    def _ask_where(self, word: str, suffix: str) -> Path | None:
        sheet = self.sheet
        if path := ask_to_save(
            self, tr("Save the marks"), sheet.folder.parent, f"{sheet.title} {word}", suffix
        ):
            refuse_to_overwrite(path, self._class_list_file, *self._host.document.paths)
            refuse_among_hand_ins(path, sheet.folder)
        return path

    def _export(self, word: str, suffix: str, write: Callable[[Sheet, Path], int]) -> None:
        if path := self._ask_where(word, suffix):
            self._write(path, write)

    def _export_pages(self) -> None:
        title = tr("Choose where to make the folder of feedback")
        if name := QFileDialog.getExistingDirectory(self, title, str(self.sheet.folder.parent)):
            folder = Path(name, f"{self.sheet.title} {trc('file name', 'feedback')}")
            refuse_among_hand_ins(folder, self.sheet.folder)
            self._write(folder, write_pages)

    def _write(self, path: Path, write: Callable[[Sheet, Path], int]) -> None:
        sheet = self.sheet

        def done(count: int) -> None:
            left = max(0, len(sheet.counted) - count)
            lacking = trn(
                "{count} student is left out, because they have no ID or are not in the class list.",
                "{count} students are left out, because they have no ID or are not in the class list.",
                left,
            )
            where = tr("{name} is in {folder}.", name=path.name, folder=path.parent)
            self._say(where, lacking if left else "", sheet.reminder)

        label = tr("Writing {name}", name=path.name)
        self._host.worker.submit(path, partial(write, sheet, path), done, self._refuse, label=label)


def _write_in_region(sheet: Sheet, path: Path) -> int:
    return write_gradebook(sheet, path, dialect_for(path, ReadOptions()))


def _wrapped(title: str) -> str:
    """Wraps a heading onto a few short lines, so that a column of small numbers stays narrow."""
    return "\n".join(
        textwrap.wrap(title, MAX_HEADING_WIDTH, break_long_words=False, max_lines=4, placeholder="…")
    )


class StudentsPage(QWidget):
    """This page has a row for each student, and settles whose work a hand-in is."""

    def __init__(self, host: Host, change: Change, guarding: Guard) -> None:
        super().__init__()
        self._host, self._change, self._guarding = host, change, guarding
        self._sheet: Sheet | None = None
        self.table = TextTable(
            tr("Students"), tr("Double-click a row to read that student's work. You cannot change the work.")
        )
        self.problem = Text()
        self.read = button(
            tr("Open the work"),
            tr("Open this student's work. You can read it, but not change it."),
            self._open_work,
        )
        self.prefer = button(
            tr("Count this hand-in"),
            tr("This student handed in more than one file. Use this file for their marks."),
            guarding(self._prefer),
        )
        self.owner = button(
            tr("Whose is it?"),
            tr("Choose a different student as the author of this work."),
            self._ask_for_owner,
        )
        commands = row(self.read, self.owner, self.prefer, (self.problem, 1))
        self.setLayout(column((self.table, 1), commands, margins=(0, 8, 0, 4)))
        self.table.activated.connect(self._open_work)
        self.table.selectionModel().currentChanged.connect(self._show_choices)

    @property
    def _entry(self) -> Entry:
        place = self.table.currentIndex().row()
        return self._sheet.entries[place] if self._sheet and place >= 0 else Entry(Person())

    def show_sheet(self, sheet: Sheet) -> None:
        """Fills the table. A column that is empty for everyone is left out here, but is still saved."""
        chosen = self._entry.key
        by_key = {each.key: each for each in headings(sheet) if each.key not in ("out_of", "feedback")}
        ordered = [*(by_key.pop(key) for key in _FIRST_COLUMNS), *by_key.values()]
        columns = [(each, [shortened(each.shown(entry), 200) for entry in sheet.entries]) for each in ordered]
        columns = [(each, cells) for each, cells in columns if any(cells) or each.key == "student"]
        total = tr("Total out of {most}", most=sheet.out_of)
        self.table.fill(
            [_wrapped(total if each.key == "total" else each.title) for each, _ in columns],
            list(zip(*(cells for _, cells in columns), strict=True)),
            {j for j, (each, _) in enumerate(columns) if each.key in _WORDY_COLUMNS},
            {(i, 0) for i, entry in enumerate(sheet.entries) if entry.problem},
        )
        self._sheet = sheet
        self.table.selectRow(
            next((i for i, each in enumerate(sheet.entries) if chosen and each.key == chosen), 0)
        )
        self._show_choices()

    def _show_choices(self) -> None:
        entry = self._entry
        self.problem.setText(entry.problem)
        self.read.setEnabled(bool(entry.key))
        self.owner.setEnabled(bool(entry.key))
        self.prefer.setEnabled(entry.is_set_aside)

    def _open_work(self) -> None:
        if (paper := self._entry.paper) and paper.work:
            self._host.opening.open_file(paper.path, read_only=True)

    def _prefer(self) -> None:
        assert self._sheet is not None
        self._change(partial(self._sheet.students.preferring, chosen=self._entry))

    def _ask_for_owner(self) -> None:
        assert self._sheet is not None
        entry, listed = self._entry, [each.person for each in self._sheet.marks.class_list]
        people = {person.label: person for person in (entry.person, *listed)}

        def give(text: str) -> None:
            if (owner := people.get(text) or Person(text).tidied()).name:
                self._change(lambda marks: structs.replace(marks, owners=marks.owners | {entry.key: owner}))

        label = tr("Choose a student, or type a name.")
        dialog = ask_to_choose(
            self, self.owner.text(), label, list(people), lambda text: self._guarding(partial(give, text))()
        )
        dialog.setComboBoxEditable(True)


class GuessesPage(QWidget):
    """This page shows how the class guessed, and sets what scores itself and which lessons count."""

    def __init__(self, change: Change, guarding: Guard) -> None:
        super().__init__()
        self._change, self._guarding = change, guarding
        self._sheet: Sheet | None = None
        self.steps = described(
            QTreeWidget(),
            tr("Questions"),
            tr("Choose a step. Only the ticked lessons are included in the total."),
        )
        self.steps.setHeaderHidden(True)
        self.reader = Reader(tr("Answers"))
        tip = tr("Set how many points a student gets for a right guess, a wrong guess or a passed challenge.")
        titles = {
            "right_guess": tr("A right guess"),
            "wrong_guess": tr("A wrong guess"),
            "challenge": tr("A challenge passed"),
        }
        self.weights = {id: NumberField(title, tip, partial(self._weigh, id)) for id, title in titles.items()}
        side = column((self.steps, 1), Caption(tr("Points"), "strong"), *self.weights.values())
        self.setLayout(row((side, 1), (self.reader, 2), spacing=12, margins=(0, 8, 0, 4)))
        self.steps.currentItemChanged.connect(self._show_question)
        self.steps.itemChanged.connect(self._count)
        theme.changed.connect(self._show_question)

    def show_sheet(self, sheet: Sheet) -> None:
        is_new = self._sheet is None or sheet.questions is not self._sheet.questions
        self._sheet = sheet
        for id, field in self.weights.items():
            field.show_value(getattr(sheet.marks.weights, id))
        if is_new:
            self._list_steps(sheet)

    def _list_steps(self, sheet: Sheet) -> None:
        self.steps.clear()
        lessons: dict[str, QTreeWidgetItem] = {}
        for place, question in enumerate(sheet.questions):
            if (id := question.lesson.id) not in lessons:
                lessons[id] = QTreeWidgetItem([shortened(str(question.lesson.title), 80)])
                lessons[id].setData(0, _DATA, place)
                is_counted = sheet.counts(question.lesson)
                lessons[id].setCheckState(0, Qt.CheckState.Checked if is_counted else Qt.CheckState.Unchecked)
            QTreeWidgetItem(lessons[id], [shortened(question.title, 80)]).setData(0, _DATA, place)
        self.steps.addTopLevelItems(list(lessons.values()))
        self.steps.expandAll()
        if first := self.steps.topLevelItem(0):
            self.steps.setCurrentItem(first.child(0) or first)

    def _show_question(self) -> None:
        item, questions = self.steps.currentItem(), self._sheet.questions if self._sheet else []
        place = item.data(0, _DATA) if item else len(questions)
        self.reader.show_page(question_page(questions[place]) if place < len(questions) else [])

    def _weigh(self, id: str, points: float) -> None:
        new = {id: checked_points(points)}
        self._change(lambda marks: structs.replace(marks, weights=structs.replace(marks.weights, **new)))

    def _count(self, item: QTreeWidgetItem) -> None:
        assert self._sheet is not None
        lesson = self._sheet.questions[item.data(0, _DATA)].lesson
        new = {lesson.id: item.checkState(0) == Qt.CheckState.Checked}
        self._guarding(
            partial(self._change, lambda marks: structs.replace(marks, counted=marks.counted | new))
        )()
