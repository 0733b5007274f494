"""Shows the lesson beside the app. A step unfolds downwards: read, guess, do, see why, write."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from core.data.display import cell_text
from core.document.coursework import STRONG
from core.errors import UserError
from core.lessons.assignment import next_lesson
from core.lessons.course import Attempt
from core.lessons.schema import MAX_CHOICES
from core.lessons.staging import Exercise
from core.model.settings import SETTINGS, Mode
from core.table import Table
from core.words import join_sentences, quote, tr, trc
from gui.panels.controls import Control, make_control
from gui.state.document import Document
from gui.state.tab_model import TabModel
from gui.state.workspace import Workspace
from gui.teaching.parts import ChoiceButton, SidePanel, WritingBox, tinted, write
from gui.teaching.session import Session
from gui.theme import theme
from gui.widgets.controls import button, described, relabel, tick
from gui.widgets.layout import Scroll, column, holding, row, set_tab_order
from gui.widgets.text import Caption, Text, announce, set_role, shortened, without_shortcut
from gui.widgets.text_fields import Field

MAX_DOTS = 8
MAX_ROWS, MAX_COLUMNS = 8, 4
MAX_READINGS, MAX_CURVES = 12, 8
# On a small projector the window has no room to grow, but the lesson must still be read from the back.
MIN_PRESENTED_SCALE = 1.3
_TYPED = "typed:"


def _verdict(attempt: Attempt) -> str:
    assert attempt.outcome is not None
    was_right, answer = attempt.is_right(attempt.guess), attempt.outcome.answer
    sentences = []
    if attempt.step.task.challenge:
        sentences.append(STRONG + tr("Challenge passed.") + STRONG)
    if was_right or (was_right is False and not attempt.step.task.challenge):
        sentences.append(
            STRONG + (tr("Good guess.") if was_right else tr("Your guess was not right.")) + STRONG
        )
    if answer and not (was_right and attempt.choices):
        sentences.append(tr("The answer: {answer}", answer=answer))
    return "\n".join(sentences)


class LessonPanel(SidePanel):
    def __init__(self, session: Session, document: Document, go_on: Callable[[], object]) -> None:
        super().__init__("lessonPanel")
        self.setAccessibleName(tr("Lesson"))
        self._session, self._document = session, document
        self._shown: object = None
        self.lesson_title, self.place = Text(role="muted"), Caption(role="muted")
        self.step_title, self.introduction = Text(role="large", name="lessonTitle"), Text(name="lessonText")
        self.rows, self.readings = FirstRows(), Readings()
        self.controls = StepControls(document, session.display.improve)
        self.question, self.own_guess = Text(name="lessonQuestion"), Text(role="muted")
        self.guess = GuessBox(session.choose, session.type_guess)
        self.task_kind = Caption(role="heading")
        self.task, self.to_do = Text(name="lessonTask"), Text(role="caution", name="lessonToDo")
        self.verdict, self.explanation = Text(name="lessonVerdict"), Text(name="lessonExplanation")
        self.prompt, self.remember = Text(name="lessonPrompt"), Text()
        self.writing = WritingBox(
            tr("Your answer"), tr("This is saved with your work."), session.write, max_lines=5
        )
        self.writing.setPlaceholderText(tr("Write a sentence"))
        self._make_buttons(go_on)

        self._doing = tinted("calm", self.task_kind, self.task)
        self._result = tinted("calm", self.verdict, self.explanation)
        self._help = holding(column(self.to_do, self.do_it, self.again, spacing=2))
        self._writing = holding(column(self.prompt, self.writing))
        self._writing.setContentsMargins(5, 0, 0, 8)
        self._parts: tuple[QWidget, ...] = (
            *(self.step_title, self.introduction, self.rows, self.question, self.guess, self.own_guess),
            *(self._doing, self._result, self.controls, self.readings),
            *(self._help, self.remember),
        )
        words = column(*self._parts, None, spacing=8, margins=(3, 0, 0, 0))
        self.page = Scroll(words)
        described(
            self.page,
            tr("Lesson text"),
            tr("Use the arrow keys to scroll this text. Press F6 to move between the text and the plot."),
        )
        self.page.setToolTip("")
        self.page.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.lay_out(
            row((self.lesson_title, 1), self.place),
            (self.page, 1),
            self._writing,
            row(self.everything, None, self.leave),
            row(self.back, None, self.next),
        )
        self._scroll_soon = QTimer(self, interval=30, singleShot=True)
        self._scroll_soon.timeout.connect(self._scroll)
        session.watcher.read.connect(self.readings.show_readings)
        theme.changed.connect(self._restyle)
        self._restyle()

    def _make_buttons(self, go_on: Callable[[], object]) -> None:
        session = self._session
        self.do_it = button(
            tr("Do it for me"),
            tr("Let the app do this task. The app records that you used help."),
            session.do_it,
            "link",
        )
        self.again = button(
            tr("Set this step up again"),
            tr("Restore this step's data and settings."),
            session.set_up_again,
            "link",
        )
        self.everything = button(
            tr("Show everything"),
            tr("Show or hide the rest of the window."),
            lambda: session.show_everything(not session.display.shows_everything),
            "link",
        )
        self.leave = button(
            trc("a lesson", "Leave"),
            tr("Go back to your own work. Your answers are kept."),
            session.leave,
            "link",
        )
        self.back = button(tr("Back"), tr("Go to the step before."), lambda: session.go_to(session.index - 1))
        self.next = button(tr("Next"), tr("Go to the next step or lesson."), go_on, "primary")
        named = {"Leave": self.leave, "Back": self.back, "DoIt": self.do_it, "Next": self.next}  # not shown
        for name, each in named.items():
            each.setObjectName(f"lesson{name}")

    def focus(self) -> None:
        """Puts the focus on whatever the student needs next."""
        attempt = self._session.attempt
        if attempt and attempt.wants_guess:
            self.guess.first.setFocus()
        elif attempt and attempt.outcome:
            (self.writing if attempt.outcome.prompt and not theme.presenting else self.next).setFocus()
        else:
            self.page.setFocus()

    def _restyle(self) -> None:
        scale = max(theme.scale, MIN_PRESENTED_SCALE if theme.presenting else 0)
        # The border is equal on all sides, or Qt would wrap the words for one width and show them at another.
        self.page.setStyleSheet(
            "QScrollArea { border: 2px solid transparent; }"
            f"QScrollArea:focus {{ border-left-color: {theme.colours.accent}; }}"
            f"QLabel {{ font-size: {round(15 * scale)}px; }}"
            f'QLabel[role="large"] {{ font-size: {round(19 * scale)}px; }}'
        )  # not shown
        self.prompt.setStyleSheet(f"font-size: {round(15 * scale)}px;")  # not shown
        self._shown = None
        self.refresh()

    def refresh(self) -> None:
        session, course, attempt = self._session, self._session.course, self._session.attempt
        if course is None:
            self._shown = None
            return
        self.to_do.show_text(session.to_do)
        is_whole = session.display.shows_everything
        progress = attempt and (attempt.wants_guess, bool(attempt.outcome))
        phase = course, session.index, attempt, is_whole, progress
        if phase == self._shown:
            return
        self._shown, had_focus = phase, self.isAncestorOf(self.window().focusWidget())
        self.lesson_title.setText(str(session.record.title))
        self._show_place(len(course.lesson.steps))
        self.step_title.set_parts([(str(course.prose(course.lesson.steps[session.index].title)), "strong")])
        if attempt:
            self._show_step(attempt)
        else:
            for part in (*self._parts[1:], self._writing):
                part.hide()
        self.back.setEnabled(session.index > 0)
        self.next.setEnabled(session.can_go_on)
        has_next = next_lesson(course.id, self._document.coursework) is not None
        relabel(
            self.next, tr("Next") if not session.is_last else tr("Next lesson") if has_next else tr("Finish")
        )
        relabel(self.everything, tr("Show less") if is_whole else tr("Show everything"))
        self.everything.setVisible(bool(attempt and attempt.plots and not attempt.wants_guess))
        set_tab_order((self.page, self._writing, self.everything, self.leave, self.back, self.next))
        told = (
            *(self.step_title, self.introduction, self.question),
            *(self.task, self.verdict, self.explanation, self.prompt),
        )
        self.page.setAccessibleDescription(join_sentences(t.text() for t in told if t.isVisibleTo(self)))
        if attempt and self.isVisible():
            announce(self.page, self.page.accessibleDescription())
        if had_focus:
            self.focus()
        self._scroll_soon.start()

    def _show_place(self, steps: int) -> None:
        number = self._session.index + 1
        words = tr("Step {number} of {steps}", number=number, steps=steps)
        dots = " ".join("●" * number + "○" * (steps - number))
        self.place.setText(dots if steps <= MAX_DOTS else words)
        self.place.setAccessibleName(words)

    def _show_step(self, attempt: Attempt) -> None:
        session, outcome, exercise = self._session, attempt.outcome, attempt.exercise
        is_doing = bool(attempt.task) and not (attempt.wants_guess or outcome)
        is_challenge = attempt.step.task.challenge
        write(self.introduction, "" if outcome and attempt.task else attempt.introduction.marked_up)
        self.rows.show_table(exercise.before.table if "rows" in exercise.controls else None)
        write(self.question, STRONG + str(attempt.question) + STRONG if attempt.question else "")
        self.guess.setVisible(attempt.wants_guess)
        self.guess.ask(str(attempt.question), [str(choice) for choice in attempt.choices])
        self.own_guess.show_text(tr("Your guess: {guess}", guess=attempt.guess) if attempt.guess else "")

        self.task_kind.setText(tr("Challenge") if is_challenge else tr("Try it"))
        write(self.task, attempt.task.marked_up)
        self._doing.setVisible(is_doing)
        self.controls.show_controls(exercise, not attempt.wants_guess)
        self._help.setVisible(not outcome)
        self.do_it.setVisible(bool(attempt.task) and not is_challenge)
        self.again.setVisible(is_doing)

        self._result.setVisible(outcome is not None)
        prompt = str(outcome.prompt) if outcome else ""
        self._writing.setVisible(bool(prompt))
        write(self.prompt, prompt and STRONG + prompt + STRONG)
        self.writing.setVisible(bool(prompt) and not theme.presenting)
        self.writing.setAccessibleName(prompt or tr("Your answer"))
        self.writing.show_text(session.step_record.written)
        ending = attempt.course.prose(attempt.course.lesson.remember if outcome and session.is_last else "")
        write(
            self.remember,
            join_sentences([STRONG + tr("Remember.") + STRONG, ending.marked_up]) if ending else "",
        )
        if outcome:
            was_right = attempt.is_right(attempt.guess)
            set_role(self._result, "good" if was_right or is_challenge else "calm")
            write(self.verdict, _verdict(attempt))
            write(self.explanation, outcome.explanation.marked_up)

    def _scroll(self) -> None:
        """Scrolls to the start of the newest part, or as near to it as the page goes."""
        newest = next((part for part in (self._result, self._doing) if not part.isHidden()), None)
        self.page.verticalScrollBar().setValue(newest.y() if newest else 0)


class GuessBox(QWidget):
    """Takes a student's guess, which is one of a few choices or a number.

    The box itself takes the focus before its choices do. So none of them looks chosen or answers to a stray
    key, and a screen reader starts with the question, which is the box's name.
    """

    def __init__(self, chosen: Callable[[int], object], typed: Callable[[str], object]) -> None:
        super().__init__()
        self._typed = typed
        self.setAccessibleDescription(tr("The arrow keys go through the choices, and Enter chooses one."))
        self.choices = [ChoiceButton(partial(chosen, position)) for position in range(MAX_CHOICES)]
        self.field = Field(tr("Your guess"), tr("Type a number, and press Enter."))
        self.field.setObjectName("lessonGuess")
        self.field.returnPressed.connect(self._submit)
        self.submit = button(
            trc("button", "Guess"), tr("Use this answer as your guess. It is fine to be wrong."), self._submit
        )
        self.fault = Text(role="error")
        self._number = holding(column(row(self.field, self.submit, None), self.fault, spacing=2))
        self.setLayout(column(*self.choices, self._number, spacing=5))

    def ask(self, question: str, choices: Sequence[str]) -> None:
        """Asks for one of the choices or, with none, for a number."""
        for asker in (self, self.field):
            asker.setAccessibleName(question or tr("Your guess"))
        for i, each in enumerate(self.choices):
            each.setVisible(i < len(choices))
            if i < len(choices):
                each.show_choice(choices[i], self.submit.accessibleDescription())
        self._number.setVisible(not choices)
        self.field.setText("")  # unlike clear(), this also empties its undo
        self._say("")

    @property
    def first(self) -> QWidget:
        return self if self._number.isHidden() else self.field

    def focusNextPrevChild(self, next: bool) -> bool:
        if next and self.hasFocus():
            self.choices[0].setFocus(Qt.FocusReason.TabFocusReason)
            return True
        return super().focusNextPrevChild(next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.hasFocus():
            self.focusNextPrevChild(True)
        else:
            super().keyPressEvent(event)

    def _say(self, fault: str) -> None:
        self.fault.show_text(fault)
        set_role(self.field, "wrong" if fault else "")

    def _submit(self) -> None:
        try:
            self._typed(self.field.text())
        except UserError as error:
            self._say(str(error))


class TypedValue(QWidget):
    """This field takes one feature's value to predict for."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self._workspace, self._name = workspace, name
        self.field = Field(name, tr("Type a feature's value to get a prediction."))
        self.field.textChanged.connect(partial(workspace.type_in, name))
        self.setLayout(row((Caption(name, elides=True), 1), self.field))
        workspace.typed_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (text := self._workspace.typed.get(self._name, "")) != self.field.text():
            with QSignalBlocker(self.field):
                self.field.setText(text)


class CurvesControl(Control):
    """This has a tick for each feature that could bend."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self._names: list[str] = []
        self.ticks = [tick("", tr(SETTINGS["curves"].help), self._change) for _ in range(MAX_CURVES)]
        self.lay_out(*self.ticks)

    def _change(self, _: bool) -> None:
        ticked = {name for name, box in zip(self._names, self.ticks, strict=False) if box.isChecked()}
        unlisted = set(self.workspace.spec.curves) - set(self._names)
        features = self.workspace.spec.features or ()
        self.workspace.change_spec(curves=tuple(name for name in features if name in ticked | unlisted))

    def refresh(self) -> None:
        table, spec = self.workspace.table, self.workspace.spec
        self._names = [name for name in spec.features or () if table.column(name).kind != "category"]
        del self._names[MAX_CURVES:]
        for place, box in enumerate(self.ticks):
            box.setVisible(place < len(self._names))
        for name, box in zip(self._names, self.ticks, strict=False):
            words = tr("Fit curves to {names}", names=quote(shortened(name)))
            box.setText(without_shortcut(words))
            box.setAccessibleName(words)
            box.setChecked(name in spec.curves)


class StepControls(QWidget):
    """Shows the controls that a step needs. Each is made once, and then only shown or hidden."""

    def __init__(self, document: Document, improve: Callable[[], object]) -> None:
        super().__init__()
        self._document, self._improve = document, improve
        self._made: dict[tuple[Mode, str], QWidget] = {}
        self._box = column(spacing=6)
        self.setLayout(self._box)
        self.shown: dict[str, QWidget] = {}

    def _make(self, id: str, tab: TabModel) -> QWidget:
        if id.startswith(_TYPED):
            return TypedValue(tab.workspace, id.removeprefix(_TYPED))
        if id == "improve":
            tip = tr("Search for a better model: more columns, a log, a penalty, curves and interactions.")
            return button(tr("Improve"), tip, self._improve)
        return CurvesControl(tab) if id == "curves" else make_control(id, tab)

    def show_controls(self, exercise: Exercise, is_wanted: bool) -> None:
        mode, tab = exercise.mode, self._document.tabs[exercise.mode]
        ids = [id for id in exercise.controls if is_wanted and id not in ("rows", "predict")]
        if "minmax" not in (exercise.before.spec.scaling, exercise.goal.spec.scaling):
            ids = ["scaled" if id == "scaling" else id for id in ids]
        if is_wanted and "predict" in exercise.controls:
            ids += [
                _TYPED + name
                for name in exercise.goal.typed or (exercise.goal.spec.features or ())[:MAX_COLUMNS]
            ]
        for id in ids:
            if (mode, id) not in self._made:
                self._made[mode, id] = self._make(id, tab)
        shown = {id: self._made[mode, id] for id in ids}
        if shown != self.shown:
            for control in self.shown.values():
                self._box.removeWidget(control)
                control.hide()
            for control in shown.values():
                self._box.addWidget(control)
                control.show()
        self.shown = shown
        self.setVisible(bool(shown))


class Readings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [(Text(), Caption(role="strong")) for _ in range(MAX_READINGS)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        for place, (title, value) in enumerate(self.lines):
            grid.addWidget(title, place, 0)
            grid.addWidget(value, place, 1, Qt.AlignmentFlag.AlignRight)
        self.show_readings([])

    def show_readings(self, readings: Sequence[tuple[str, str]]) -> None:
        for place, labels in enumerate(self.lines):
            texts = readings[place] if place < len(readings) else ("", "")
            for label, text in zip(labels, texts, strict=True):
                label.setText(text)
                label.setVisible(bool(text))
        self.setVisible(bool(readings))


class FirstRows(QWidget):
    """Shows the table's first rows, for a step that is worked out by hand."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Lesson table"))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(MAX_COLUMNS, 1)
        self._cells: dict[tuple[int, int], Caption] = {}

    def show_table(self, table: Table | None) -> None:
        self.setVisible(table is not None)
        if table is None:
            return
        rows = range(min(table.rows, MAX_ROWS))
        columns = [
            [each.name, *(cell_text(each, row) for row in rows)] for each in table.columns[:MAX_COLUMNS]
        ]
        texts = {(i, j): text for j, cells in enumerate(columns) for i, text in enumerate(cells)}
        for place in sorted(texts.keys() - self._cells.keys()):
            self._cells[place] = Caption(role="" if place[0] else "muted", elides=True)
            self._grid.addWidget(self._cells[place], *place, Qt.AlignmentFlag.AlignRight)
        for place, cell in self._cells.items():
            cell.setText(texts.get(place, ""))
            cell.setVisible(place in texts)
