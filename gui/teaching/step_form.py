"""This form edits the texts and choices of one step."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec import structs
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from core.document.coursework import Figure
from core.errors import UserError
from core.formatting import exact
from core.lessons.course import tolerance_sentence
from core.lessons.facts import FACTS, Condition
from core.lessons.mistakes import Mistake
from core.lessons.rehearsal import Preview
from core.lessons.schema import MAX_POINTS, MAX_TITLE, PLOTS, LessonStep, Question
from core.words import join_sentences, tr, trc
from gui.teaching.host import HostTab
from gui.teaching.parts import WritingBox, tinted
from gui.widgets.controls import Choice, button, described, tick
from gui.widgets.layout import column, holding, row
from gui.widgets.text import Text, shortened, without_shortcut
from gui.widgets.text_fields import NumberField

# A new question starts with this tolerance, which is enough for a rounded answer.
FIRST_TOLERANCE = 0.02


def labelled(mistake: Mistake) -> str:
    """Names a mistake's field as the editor does, and not as the file does."""
    labels = {
        "title": tr("Title"),
        "say": tr("Introduction"),
        "guess": tr("Question"),
        "guess.choices": tr("Choices"),
        "guess.answer": tr("Right answer"),
        "task": tr("Task"),
        "task.goal": tr("Goal"),
        "explain": tr("Explanation"),
        "write": tr("Written question"),
        "model_answer": tr("Model answer"),
        "show": tr("Plots"),
        "watch": tr("Number to watch"),
        "remember": tr("What to remember"),
    }
    return mistake.line(labels.get(mistake.field) or labels.get(mistake.field.partition(".")[0], ""))


def _label(text: str) -> Text:
    return Text(text, role="strong")


def _answer_among(choices: tuple[str, ...], earlier: Question) -> int | str:
    """Follows the right answer through an edit of the choices. It is "" when it must be chosen again."""
    if earlier.right_choice is None:
        return "" if choices or earlier.choices else earlier.answer
    right = earlier.choices[earlier.right_choice]
    if right in choices:
        return choices.index(right) + 1
    return earlier.right_choice + 1 if len(choices) == len(earlier.choices) else ""


class FactsBox(QWidget):
    """This box edits a text, and offers a menu of the numbers that the text can state."""

    def __init__(
        self, title: str, tip: str, edited: Callable[[str], object], is_read_after: bool = False
    ) -> None:
        super().__init__()
        self._is_read_after = is_read_after
        self.preview: Preview | None = None
        self.box = WritingBox(title, tip, edited)
        self.box.setPlaceholderText(tip)
        self.facts = QMenu(self)
        self.facts.setStyleSheet("QMenu { menu-scrollable: 1; }")  # not shown
        self.facts.aboutToShow.connect(self._list_facts)
        insert = button(
            tr("Insert a number ▾"),
            tr(
                "Put a number, such as the cost, into the text. Each student sees the value from their "
                "own run."
            ),
            role="link",
        )
        insert.setMenu(self.facts)
        self.setLayout(column(row((_label(title), 1), insert), self.box, spacing=2))

    def _list_facts(self) -> None:
        self.facts.clear()
        if self.preview is None:
            self.facts.addAction(tr("There is no model yet.")).setEnabled(False)
        elif self._is_read_after:
            self._add(self.facts.addMenu(tr("Before the task")), self.preview.before, "before.")
            self._add(self.facts, self.preview.after, "")
        else:
            self._add(self.facts, self.preview.before, "")

    def _add(self, menu: QMenu, figures: Mapping[str, Figure], prefix: str) -> None:
        for name, figure in figures.items():
            text = without_shortcut(f"{tr(FACTS[name].title)}\t{figure}")
            menu.addAction(text, partial(self._insert, f"{{{prefix}{name}}}"))

    def _insert(self, placeholder: str) -> None:
        self.box.insertPlainText(placeholder)
        self.box.setFocus()


class StepForm(QWidget):
    """The form changes only what is edited, so whatever else a file gave the step is kept."""

    def __init__(self, edited: Callable[[LessonStep], object], take_result: Callable[[], object]) -> None:
        super().__init__()
        self._edited = edited
        self._step: LessonStep | None = None
        self._facts: list[tuple[Any, str]] = []
        self.title = described(
            QLineEdit(maxLength=MAX_TITLE), tr("Title"), tr("The title must not tell students the answer.")
        )
        self.title.setPlaceholderText(self.title.accessibleDescription())
        self.title.textEdited.connect(lambda text: self._change(title=text))
        self.say = FactsBox(
            tr("Introduction"), tr("What the student reads first."), lambda t: self._change(say=t)
        )
        self.plots = [
            Choice(name, tr("Choose a plot to show in a large size in this step."), self._choose_plots)
            for name in (tr("First plot"), tr("Second plot"))
        ]
        self.watch = Choice(
            tr("Number to watch"), tr("This number is shown beside the lesson's text."), self._choose_watch
        )
        self.question = FactsBox(
            tr("Question"),
            tr("Write a question whose answer the student must guess. You can leave this empty."),
            self._write_guess,
        )
        tip = tr("Write one choice on each line. If there are no choices, the student types a number.")
        self.choices = WritingBox(tr("Choices"), tip, self._write_guess, lines=3)
        self.choices.setPlaceholderText(tip)
        self.answer = Choice(
            tr("Right answer"),
            tr("The correct choice, or the number that the student must guess."),
            lambda answer: self._change_guess(answer=answer),
        )
        tip = tr("A typed guess is right if it differs from the answer by this percentage or less.")
        self.within = NumberField(tr("Tolerance (%)"), tip, self._set_tolerance)
        self.right_guesses = Text(role="muted")
        self.task = FactsBox(
            tr("Task"), tr("Write what the student must do, unless the step has no task."), self._write_task
        )
        self.asked = Text(role="muted")
        self.take_result = button(
            tr("Record what I did"),
            tr("The student will have to make the same changes that you made."),
            take_result,
        )
        self.challenge = tick(
            tr("This is a challenge"),
            tr("In a challenge, the student must reach a goal without the app's help."),
            self._write_goal,
        )
        self.goal = Choice(tr("Goal"), tr("The number that the student must reach."), self._write_goal)
        sides = [("<", tr("Below")), (">", tr("Above"))]
        self.side = Choice(
            tr("Below or above"),
            tr("Choose whether the number must be below or above the limit."),
            self._write_goal,
            sides,
        )
        self.limit = NumberField(tr("Limit"), tr("The number that the student must reach."), self._set_limit)
        self._limit = 0.0
        self.explain = FactsBox(
            tr("Explanation"),
            tr("What the student reads after the task."),
            lambda t: self._change(explain=t),
            True,
        )
        self.write = FactsBox(
            tr("Written question"),
            tr("Write a question that the student answers in their own words. You can leave this empty."),
            self._write_prompt,
            True,
        )
        self.model_answer = FactsBox(
            tr("Model answer"),
            tr("A good answer, for marking and for the answer key. Students do not see it."),
            lambda text: self._change(model_answer=text or None),
            True,
        )
        tip = tr("The highest score that a student can get for the written answer.")
        self.points = NumberField(trc("for an answer", "Points"), tip, self._set_points)
        self._marking = holding(column(self.model_answer, self.points, spacing=3))
        answering = (_label(tr("Right answer")), self.answer, self.within, self.right_guesses)
        self._guessing = holding(column(self.choices, *answering, spacing=3))
        self._goal = holding(column(row((self.goal, 2), (self.side, 1)), self.limit, spacing=3))
        how = Text(tr("Do the task in the window yourself, then press this button."))
        self.setLayout(
            column(
                *(_label(tr("Title")), self.title, self.say, self.question, self._guessing, self.task),
                tinted("calm", how, row(self.take_result, None), self.asked),
                *(self.challenge, self._goal, self.explain, self.write, self._marking),
                *(_label(tr("Plots")), row(*((plot, 1) for plot in self.plots))),
                *(_label(tr("Number to watch")), self.watch),
            )
        )

    def show_step(self, step: LessonStep, tab: HostTab) -> None:
        self._step, asked = step, step.guess
        self.title.setText(step.title)
        texts = {
            self.say: step.say,
            self.task: step.task.say,
            self.explain: step.explain,
            self.write: step.write,
            self.model_answer: step.model_answer,
        }
        for field, text in (texts | {self.question: asked.question if asked else ""}).items():
            field.box.show_text(text or "")
        self.choices.show_text("\n".join(asked.choices) if asked else "")
        plots = [(id, tab.view_title(id)) for id in PLOTS if tab.has_view(id) or id in step.show]
        for choice, none, id in zip(
            self.plots, (tr("Whole window"), tr("No second plot")), (*step.show, "", ""), strict=False
        ):
            choice.offer([("", none), *plots])
            choice.show_value(id)
        self.challenge.setChecked(step.task.challenge)
        self.points.show_value(step.points)
        self.show_preview(None)

    def show_preview(self, preview: Preview | None, fault: str = "") -> None:
        for field in (self.say, self.question, self.task, self.explain, self.write, self.model_answer):
            field.preview = preview
        self.asked.show_text(join_sentences(preview.asked) if preview else fault)
        self._facts = [(name, tr(FACTS[name].title)) for name in (preview.after if preview else FACTS)]
        self._show_lists()

    def _with_facts(self, chosen: str) -> list[tuple[Any, str]]:
        return self._facts + ([(chosen, chosen)] if chosen and chosen not in dict(self._facts) else [])

    def _show_lists(self) -> None:
        step = self._step
        assert step is not None
        watched = step.watch[0] if step.watch else ""
        self.watch.offer([("", tr("No number")), *self._with_facts(watched)])
        self.watch.show_value(watched)
        self._guessing.setVisible(step.guess is not None)
        if step.guess:
            self._show_answer(step.guess)
        self._marking.setVisible(bool(step.write))
        self._goal.setVisible(bool(step.task.goal))
        try:
            goal = Condition.read(step.task.goal[0] if step.task.goal else "cost < 0")  # not shown
        except UserError:
            goal = Condition("cost", True, 0)
        self._limit = 0 if isinstance(goal.bound, str) else goal.bound
        self.goal.offer(self._with_facts(goal.fact))
        self.goal.show_value(goal.fact)
        self.side.show_value("<" if goal.is_below else ">")
        self.limit.show_value(self._limit)

    def _show_answer(self, asked: Question) -> None:
        choices = [(place, shortened(text, 60)) for place, text in enumerate(asked.choices, 1)]
        self.answer.offer([("", tr("Not chosen yet")), *(choices or self._with_facts(str(asked.answer)))])
        self.answer.show_value(asked.answer)
        self.within.setVisible(not choices)
        self.within.show_value(100 * asked.within)
        preview = self.explain.preview
        truth = preview.after.get(str(asked.answer)) if preview and not choices else None
        self.right_guesses.show_text(tolerance_sentence(truth, asked.within) if truth else "")

    def _change(self, **fields: Any) -> None:
        assert self._step is not None
        self._step = structs.replace(self._step, **fields)
        self._edited(self._step)

    def _change_task(self, **fields: Any) -> None:
        assert self._step is not None
        self._change(task=structs.replace(self._step.task, **fields))

    def _write_task(self, text: str) -> None:
        self._change_task(say=text if text.strip() else None)

    def _choose_plots(self, _: str) -> None:
        ids = [choice.value for choice in self.plots]
        self._change(show=tuple(dict.fromkeys(filter(None, ids))) if ids[0] else ())

    def _choose_watch(self, name: str) -> None:
        self._change(watch=(name,) if name else ())

    def _write_prompt(self, text: str) -> None:
        self._change(write=text or None)
        self._show_lists()

    def _set_points(self, points: float) -> None:
        if not 0 < points <= MAX_POINTS:
            raise UserError(tr("Type a number above 0, and no more than {most}.", most=MAX_POINTS))
        self._change(points=points)
        self.points.show_value(points)

    def _write_guess(self, _: str) -> None:
        assert self._step is not None
        question = self.question.box.toPlainText()
        choices = tuple(filter(None, map(str.strip, self.choices.toPlainText().splitlines())))
        earlier = self._step.guess or Question(question="", answer="", within=FIRST_TOLERANCE)
        answer = _answer_among(choices, earlier)
        asked = structs.replace(earlier, question=question, choices=choices, answer=answer)
        self._change(guess=asked if question.strip() else None)
        self._show_lists()

    def _change_guess(self, **fields: Any) -> None:
        assert self._step is not None and self._step.guess is not None
        self._change(guess=structs.replace(self._step.guess, **fields))
        self._show_lists()

    def _set_tolerance(self, percentage: float) -> None:
        if percentage < 0:
            raise UserError(tr("Type a number that is 0 or more."))
        self._change_guess(within=percentage / 100)

    def _set_limit(self, limit: float) -> None:
        self._limit = limit
        self._write_goal(None)

    def _write_goal(self, cause: object) -> None:
        assert self._step is not None
        goal = f"{self.goal.value} {self.side.value} {exact(self._limit)}"
        is_dropped = cause is False
        if cause is True and self._step.task.say == self.asked.text():  # these words give the answer away
            self.task.box.clear()
        goals = () if is_dropped else (goal, *self._step.task.goal[1:])
        self._change_task(challenge=self.challenge.isChecked(), goal=goals)
        self._show_lists()
