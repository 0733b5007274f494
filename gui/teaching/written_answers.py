"""On this page a teacher marks one written question across the class, from the keyboard."""

from collections.abc import Callable
from functools import partial

from msgspec import structs
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from core.data.typed import typed_number
from core.errors import UserError
from core.formatting import number
from core.lessons.marking.marks import Marks, Remark, checked_points, with_marks
from core.lessons.marking.questions import Question
from core.lessons.marking.sheet import Answer, Sheet
from core.lessons.reading import read_source
from core.lessons.schema import MAX_TEXT
from core.words import later, tr, trc, trn
from gui.teaching.answers import Reader, answer_page
from gui.teaching.classroom import ask_for_lesson
from gui.teaching.host import Host
from gui.theme import theme
from gui.widgets.controls import ENTER, Choice, LinkText, described, tick
from gui.widgets.layout import column, row, set_tab_order
from gui.widgets.text import Caption, Text, announce, shortened
from gui.widgets.text_fields import NumberField
from gui.widgets.text_table import TextTable

# This saves a change to the marks and shows it, or raises a UserError.
Change = Callable[[Callable[[Marks], Marks]], None]

_Key = Qt.Key
_SAME_FILE = later("Choose the file exactly as it was when you handed it out.")


def _letters() -> str:
    # Translators: up to 26 capital letters, each typed with one key. Each gives an earlier comment.
    return tr("ABCDEFGHIJKLMNOPQRSTUVWXYZ")


class _MarkField(QLineEdit):
    """This field first offers each key to `pressed`, which says whether it took the key."""

    def __init__(self, name: str, tip: str, pressed: Callable[[QKeyEvent], bool]) -> None:
        super().__init__(maxLength=MAX_TEXT)
        described(self, name, tip)
        self._pressed = pressed

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._pressed(event):
            super().keyPressEvent(event)


class WrittenAnswers(QWidget):
    def __init__(self, host: Host, change: Change) -> None:
        super().__init__()
        self._host, self._change = host, change
        self._sheet: Sheet | None = None
        self._groups: list[list[Answer]] = []
        self._row = 0
        self.question = Choice(
            tr("Question"), tr("Choose the question to mark."), self._open_question, widest=560
        )
        self.points = NumberField(
            tr("Points"), tr("This is the highest score that an answer can get."), self._set_points
        )
        self.points.setFixedWidth(theme.pixels(160))
        self.together = tick(
            tr("Mark identical answers together"),
            tr("Turn this off to give different marks to identical answers."),
            self._regroup,
        )
        self.together.setChecked(True)
        self.prompt, self.model_answer = Text(role="strong"), Text(role="muted")
        self.unlock = LinkText(self._unlock)
        self.table = TextTable(trc("title", "Written answers"), tr("Click an answer to mark it."))
        self.reader = Reader(tr("Answers"))
        self.score = _MarkField(
            tr("Score"),
            tr(
                "Type a score and press Enter. Or, to use an earlier comment again, press the letter "
                "shown beside it."
            ),
            self._score_key,
        )
        self.score.setFixedWidth(theme.pixels(60))
        # With no input method, a letter is one key.
        self.score.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled, False)
        self.comment = _MarkField(
            tr("Comment"), tr("The student reads this on their page of feedback."), self._key
        )
        self.fault, self.finished = Text(role="error"), Text(role="strong")
        self.remarks = TextTable(
            tr("Earlier comments"),
            tr("To use a comment again, click it or press the letter shown beside it."),
        )
        keys = tr(
            "Enter saves and goes to the next answer. Tab goes to the comment. ↑ and ↓ choose the answer. "
            "Page Up and Page Down choose the question."
        )
        fields = row(Caption(tr("Score")), self.score, Caption(tr("Comment")), (self.comment, 1))
        marking = column(
            (self.reader, 2), fields, self.fault, (self.remarks, 3), self.finished, Text(keys, "muted")
        )
        box = column(
            row(self.question, None, self.together, self.points, spacing=16),
            self.prompt,
            self.model_answer,
            self.unlock,
            (row((self.table, 1), (marking, 1), spacing=12), 1),
            margins=(0, 8, 0, 0),
        )
        self.setLayout(box)
        set_tab_order([self])
        for table in (self.table, self.remarks):
            table.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keys stay with the two fields
        self.table.pressed.connect(self._pick_answer)
        self.remarks.clicked.connect(lambda index: self._reuse(index.row()))
        for field in (self.score, self.comment):
            field.editingFinished.connect(self.commit)
        theme.changed.connect(self._show_answer)

    @property
    def _question(self) -> Question | None:
        written = self._sheet.written if self._sheet else []
        return next((question for question in written if question.key == self.question.value), None)

    @property
    def _group(self) -> list[Answer]:
        return self._groups[self._row] if self._row < len(self._groups) else []

    @property
    def _remarks(self) -> tuple[Remark, ...]:
        return self._sheet.marks.remarks.get(self.question.value, ()) if self._sheet else ()

    # Showing.

    def show_sheet(self, sheet: Sheet) -> None:
        is_new = self._sheet is None or sheet.papers is not self._sheet.papers
        self._sheet, was = sheet, self.question.value
        self.question.offer(
            (question.key, _title(question, sheet.left(question))) for question in sheet.written
        )
        unmarked = next((question.key for question in sheet.written if sheet.left(question)), was)
        self.question.show_value(unmarked if is_new else was, otherwise=0)
        self._fill(from_start=is_new or was != self.question.value)

    def _open_question(self, _: str) -> None:
        self._fill(from_start=True)
        self.score.setFocus()

    def _regroup(self, _: bool) -> None:
        self._fill()
        self.score.setFocus()

    def _fill(self, from_start: bool = False) -> None:
        sheet, question, first = self._sheet, self._question, self._group[:1]
        self._groups = sheet.groups(question, self.together.isChecked()) if sheet and question else []
        if from_start or not first:
            rows = (i for i, group in enumerate(self._groups) if group[0].needs_a_look)
        else:
            rows = (
                i for i, group in enumerate(self._groups) if any(a.entry is first[0].entry for a in group)
            )
        self._row = next(rows, 0)
        self.prompt.setText(
            shortened(str(question.prompt), 500) if question else tr("There are no written questions.")
        )
        self._show_model_answer(question)
        self.points.show_value(sheet.points(question) if sheet and question else None)
        self.points.setEnabled(question is not None)
        flagged = {(i, 0) for i, group in enumerate(self._groups) if group[0].needs_a_look}
        self.table.fill(
            [tr("Score"), tr("Student"), tr("Answer")], list(map(_line, self._groups)), (0, 1, 2), flagged
        )
        self.table.setColumnWidth(0, theme.pixels(90))
        self.table.setColumnWidth(1, theme.pixels(150))
        state = tr("✓ Every answer here is marked.") if self._groups else tr("Nobody answered this question.")
        self.finished.show_text(state if question and not flagged else "")
        letters = _letters()
        lines = [
            [letters[i : i + 1], number(each.score), each.comment] for i, each in enumerate(self._remarks)
        ]
        self.remarks.fill([tr("Key"), tr("Score"), tr("Earlier comments")], lines, (0, 1, 2))
        for table in (self.table, self.remarks):
            table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self._show_mark()

    def _show_model_answer(self, question: Question | None) -> None:
        """Keeps it from students, who can mark their own hand-ins but do not have the lesson's file."""
        model, source = (str(question.model_answer), question.lesson.source) if question else ("", "")
        is_locked = bool(model and source) and not self._host.preferences.owns(source)
        self.model_answer.show_text(
            tr("Model answer: {answer}", answer=model) if model and not is_locked else ""
        )
        self.unlock.offer(
            tr("Open the lesson file to see the model answer…") if is_locked else "",
            tr(_SAME_FILE),
        )

    def _unlock(self) -> None:
        if not (path := ask_for_lesson(self._host)):
            return
        try:
            self._host.preferences.own(read_source(path))
        except UserError as error:
            self.fault.show_text(str(error))
            return
        self._show_model_answer(self._question)
        self.fault.show_text("" if self.unlock.isHidden() else tr(_SAME_FILE))

    def _show_answer(self) -> None:
        group = self._group
        self.reader.show_page(answer_page(_names(group), group[0].text, group[0].earlier) if group else [])

    def _show_mark(self) -> None:
        remark = self._group[0].remark if self._group else Remark()
        self._show_answer()
        self.table.selectRow(self._row)
        self.score.setText("" if remark.score is None else number(remark.score, 8))
        self.score.selectAll()
        self.comment.setText(remark.comment)
        self.fault.show_text("")
        for field in (self.score, self.comment):
            # A disabled field would lose the keys that change the question.
            field.setReadOnly(not self._group)

    # Marking.

    def _typed(self) -> Remark:
        score = typed_number(text) if (text := self.score.text().strip()) else None
        if text and score is None:
            raise UserError(tr("“{text}” is not a number.", text=shortened(text)))
        return Remark(score, self.comment.text().strip().encode(errors="replace").decode())

    def _give(self, remark: Callable[[], Remark]) -> bool:
        """Saves a mark for the answer on show. If that fails, it says why and keeps what was typed."""
        sheet, question = self._sheet, self._question
        if not (sheet and question and self._group):
            return True
        try:
            new = sheet.marks_for(question, self._group, remark())
            self._change(partial(with_marks, question=question.key, new=new))
        except UserError as error:
            self.fault.show_text(str(error))
            announce(self.score, str(error))
            return False
        return True

    def commit(self) -> bool:
        """Saves whatever has been typed and not entered, and says whether that went well."""
        return not (self.score.isModified() or self.comment.isModified()) or self._give(self._typed)

    def _reuse(self, place: int) -> None:
        if place < len(self._remarks) and self._give(lambda: self._remarks[place]):
            self._go_on()

    def _go_on(self) -> None:
        """Goes to the next answer that needs a look, but never to another question, where the keys differ."""
        order = [*range(self._row + 1, len(self._groups)), *range(self._row + 1)]
        waiting = (i for i in order if i < len(self._groups) and self._groups[i][0].needs_a_look)
        self._go_to(next(waiting, self._row))

    def _go_to(self, place: int) -> None:
        self._row = max(0, min(place, len(self._groups) - 1))
        self._show_mark()
        self.score.setFocus()
        announce(self.score, self.reader.toPlainText())

    def _pick_answer(self, index: QModelIndex) -> None:
        place = index.row()
        if self.commit():
            self._go_to(place)
        else:
            self.table.selectRow(self._row)

    def _key(self, event: QKeyEvent) -> bool:
        key = event.key()
        if key in ENTER:
            if self._give(self._typed):
                self._go_on()
        elif key in (_Key.Key_Up, _Key.Key_Down):
            if self.commit():
                self._go_to(self._row + (1 if key == _Key.Key_Down else -1))
        elif key in (_Key.Key_PageUp, _Key.Key_PageDown):
            place = self.question.currentIndex() + (1 if key == _Key.Key_PageDown else -1)
            if self.commit() and 0 <= place < self.question.count():
                self.question.setCurrentIndex(place)
        else:
            return False
        return True

    def _score_key(self, event: QKeyEvent) -> bool:
        letter = event.text().upper()
        if not (len(letter) == 1 and letter.isalpha()):
            return self._key(event)
        if (place := _letters().find(letter)) >= 0 and not event.isAutoRepeat():
            self._reuse(place)
        return True

    def _set_points(self, points: float) -> None:
        if self._sheet and (question := self._question):
            given = [answer.remark.score or 0.0 for answer in self._sheet.answers(question).values()]
            new = {question.key: checked_points(points, max(given, default=0.0))}
            self._change(lambda marks: structs.replace(marks, points=marks.points | new))


def _title(question: Question, left: int) -> str:
    state = trn("{count} to mark", "{count} to mark", left) if left else "✓"
    return f"{shortened(str(question.lesson.title), 30)} › {shortened(question.title, 30)} ({state})"


def _names(group: list[Answer]) -> str:
    return ", ".join(answer.entry.person.name for answer in group)


def _line(group: list[Answer]) -> list[str]:
    first = group[0]
    score = number(first.remark.score) if first.earlier is None else tr("changed")
    names = _names(group) if len(group) == 1 else f"({len(group)}) {_names(group)}"
    return [score, names, " ".join(first.text[:500].split())]
