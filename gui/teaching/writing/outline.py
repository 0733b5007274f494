"""A lesson's title and its list of steps."""

from collections.abc import Callable
from functools import partial

from msgspec import structs
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from core.lessons.library import built_in_lessons
from core.lessons.schema import MAX_STEPS, MAX_TITLE, Lesson, LessonStep
from core.lessons.writing.draft import empty_draft
from core.words import tr
from gui.teaching.parts import WritingBox
from gui.teaching.taking.guess_box import ChoiceButton
from gui.widgets.controls import button, described
from gui.widgets.layout import column, holding, row
from gui.widgets.text import Text, without_shortcut


class _Line(QWidget):
    def __init__(
        self, edit: Callable[[], object], move_up: Callable[[], object], remove: Callable[[], object]
    ) -> None:
        super().__init__()
        self.title = ChoiceButton(edit)
        self.up = described(button("↑", "", move_up, "tool"), tr("Move up"), tr("Swap with the step before."))
        self.remove = described(button("✕", "", remove, "tool"), tr("Remove"), tr("Remove this step."))
        self.setLayout(row((self.title, 1), self.up, self.remove, spacing=3))


class Outline(QWidget):
    def __init__(
        self,
        edited: Callable[..., object],
        open_step: Callable[[int], object],
        add_step: Callable[[], object],
        start_from: Callable[[str], object],
    ) -> None:
        """`edited` is given the lesson's changed fields, by name."""
        super().__init__()
        self._edited, self._open_step = edited, open_step
        self._lesson = empty_draft()
        self._removed: tuple[int, LessonStep] | None = None
        self.title = described(
            QLineEdit(maxLength=MAX_TITLE), tr("Title"), tr("It must not give the answer away.")
        )
        self.title.textEdited.connect(lambda text: self._change(title=text))
        tip = tr("What the student reads at the end. It may be empty.")
        self.remember = WritingBox(
            tr("What to remember"), tip, lambda text: self._change(remember=text or None)
        )
        self.remember.setPlaceholderText(tip)
        self.lines: list[_Line] = []
        self._list = column(spacing=4)
        self.add = button(
            tr("Add this as a step"), tr("The step will begin with what is on show now."), add_step
        )
        self.put_back = button(
            tr("Put the removed step back"), tr("Undo the last removal."), self._put_back, "link"
        )
        how = Text(
            tr("Open a table and set the window up as the student should find it. Then add it as a step.")
        )
        self.setLayout(
            column(
                *(Text(tr("Title"), role="strong"), self.title, Text(tr("The steps"), role="strong")),
                *(holding(self._list), self.put_back, how, row(self.add, None)),
                *(Text(tr("What to remember"), role="strong"), self.remember, self._origins(start_from)),
            )
        )

    def _origins(self, start_from: Callable[[str], object]) -> QPushButton:
        self.origins = menu = QMenu(self)
        menu.addAction(tr("An empty lesson"), partial(start_from, "new"))
        menu.addAction(tr("A lesson file…"), partial(start_from, "file"))
        menu.addSeparator()
        for number, lesson in enumerate(built_in_lessons().values(), 1):
            menu.addAction(f"{number}. {without_shortcut(tr(lesson.title))}", partial(start_from, lesson.id))
        opener = button(
            tr("Edit another lesson ▾"), tr("A new one, a file, or a copy of a built-in one."), role="link"
        )
        opener.setMenu(menu)
        return opener

    def show_lesson(self, lesson: Lesson) -> None:
        if lesson.id != self._lesson.id:
            self._removed = None
        self._lesson = lesson
        self.title.setText(lesson.title)
        self.remember.show_text(lesson.remember or "")
        for index in range(len(self.lines), len(lesson.steps)):
            self.lines.append(
                _Line(*(partial(act, index) for act in (self._open_step, self._move_up, self._remove)))
            )
            self._list.addWidget(self.lines[-1])
        for index, line in enumerate(self.lines):
            line.setVisible(index < len(lesson.steps))
            line.up.setEnabled(index > 0)
            if index < len(lesson.steps):
                line.title.show_choice(f"{index + 1}. {lesson.steps[index].title}", tr("Edit this step."))
        self.put_back.setVisible(self._removed is not None and len(lesson.steps) < MAX_STEPS)

    def _change(self, **fields: object) -> None:
        self._lesson = structs.replace(self._lesson, **fields)
        self._edited(**fields)

    def _reorder(self, steps: list[LessonStep]) -> None:
        self._change(steps=tuple(steps))
        self.show_lesson(self._lesson)

    def _move_up(self, index: int) -> None:
        steps = list(self._lesson.steps)
        steps.insert(index - 1, steps.pop(index))
        self._reorder(steps)

    def _remove(self, index: int) -> None:
        steps = list(self._lesson.steps)
        self._removed = index, steps.pop(index)
        self._reorder(steps)

    def _put_back(self) -> None:
        assert self._removed is not None
        steps = list(self._lesson.steps)
        steps.insert(*self._removed)
        self._removed = None
        self._reorder(steps)
