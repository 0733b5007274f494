"""A course is a lesson that is being taken, and an attempt is one student's way through one of its steps."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core.data.typed import typed_number
from core.document import coursework
from core.document.coursework import Coursework, Figure, Guess, LessonRecord, Prose, StepRecord
from core.document.project import TabState
from core.errors import UserError
from core.formatting import NO_VALUE
from core.lessons.facts import Condition, fact_title, figure, placeholders, tidied
from core.lessons.library import built_in_lessons
from core.lessons.localising import localised
from core.lessons.reading import parse_lesson, read_source
from core.lessons.rehearsal import mistakes_of_play
from core.lessons.schema import Lesson
from core.lessons.staging import OwnTable, set_up
from core.lessons.tasks import still_to_do
from core.words import tr, trn

# Even an exact answer is only as exact as the digits that are shown of it.
MIN_TOLERANCE = 5e-4


@dataclass(frozen=True, eq=False)
class Course:
    lesson: Lesson
    # This is the text of a teacher's file, or "" for a lesson that comes with the app.
    source: str = ""
    own: OwnTable | None = None

    @property
    def id(self) -> str:
        """Answers are filed under this id. A teacher's copy of a built-in lesson has another."""
        return ("file:" if self.source else "") + (self.lesson.id or self.lesson.title)

    def prose(self, text: str | None, facts: dict[str, Figure | None] | None = None) -> Prose:
        return Prose(tidied(text or ""), facts or {}, not self.source)

    def blank_record(self, place: int) -> LessonRecord:
        steps = tuple(
            StepRecord(self.lesson.step_id(index), self.prose(step.title), is_challenge=step.task.challenge)
            for index, step in enumerate(self.lesson.steps)
        )
        return LessonRecord(
            self.id,
            self.prose(self.lesson.title),
            steps,
            self.source,
            place=place,
            is_on_own_table=bool(self.own),
        )


def built_in(id: str) -> Course:
    if (entry := built_in_lessons().get(id)) is None:
        raise UserError(tr("This version of Descent Lab does not have that lesson."))
    return Course(localised(parse_lesson(read_source(entry.path), entry.path.name, rehearsed=False)))


def from_source(source: str, name: str) -> Course:
    return Course(parse_lesson(source, name), source)


def from_file(path: Path) -> Course:
    return from_source(read_source(path), path.name)


def recorded(record: LessonRecord, own_work: TabState) -> Course:
    """Returns the lesson as it was being taken, or on its usual table if the class's no longer suits."""
    course = from_source(record.source, str(record.title)) if record.source else built_in(record.id)
    with suppress(UserError):
        return on_own_table(course, own_work) if record.is_on_own_table else course
    return course


def on_own_table(course: Course, state: TabState) -> Course:
    """Moves a lesson to this tab's target and first number feature, if all that it says stays true."""
    table, spec, min_rows = state.table, state.spec, course.lesson.own_table_rows or 1
    numbers = [name for name in spec.features or () if table.column(name).kind == "number"]
    if not numbers or spec.target is None or table.column(spec.target).kind != "number":
        raise UserError(
            tr("This lesson needs a table in which the target and at least one feature are numbers."),
            tr("First open or type such a table in the linear regression tab."),
        )
    if table.rows - len(table.excluded) < min_rows:
        raise UserError(
            trn(
                "This lesson needs at least {count} row.",
                "This lesson needs at least {count} rows.",
                min_rows,
            )
        )
    own = OwnTable(table, spec.target, numbers[0])
    if mistakes_of_play(course.lesson, own):
        raise UserError(
            tr("Some statements in this lesson would be false for your table."),
            tr("Choose another feature, or do the lesson with the table that comes with it."),
        )
    return replace(course, own=own)


def _right_guesses(truth: Figure, within: float) -> tuple[float, float]:
    """Returns the lowest and the highest typed guess that count as right."""
    value = truth.value * (100 if truth.is_share else 1)
    miss = max(within, MIN_TOLERANCE) * abs(value)
    return value - miss, value + miss


def tolerance_sentence(truth: Figure, within: float) -> str:
    low, high = map(Figure, _right_guesses(truth, within))
    return tr("Guesses from {low} to {high} count as right.", low=low, high=high)


@dataclass(frozen=True)
class Outcome:
    state: TabState
    explanation: Prose
    prompt: Prose
    answer: Prose
    truth: Figure | None


class Attempt:
    """An attempt holds a student's guess at one step, and the outcome of its task.

    Making one is slow, and so are `readings`, `still_to_do` and `outcome_of`. The rest is for the
    window's thread.
    """

    def __init__(self, course: Course, index: int) -> None:
        self.course, self.id = course, course.lesson.step_id(index)
        self.exercise = set_up(course.lesson, index, course.own)
        self.step = step = self.exercise.step
        self.guess: Guess | None = None
        self.has_skipped_guess = False
        self._was_trained = False
        self.outcome: Outcome | None = None
        before = self.exercise.before
        self.title = course.prose(step.title)
        self.introduction, self.task = self.prose(step.say, before), self.prose(step.task.say or "", before)
        self.question = self.prose(step.guess.question if step.guess else "", before)
        self.choices = [self.prose(choice, before) for choice in step.guess.choices] if step.guess else []

    def prose(self, text: str, state: TabState) -> Prose:
        """Gives one of the step's texts, with the facts of this state."""
        return self.course.prose(
            text, {name: figure(name, self.exercise, state) for name in placeholders(text)}
        )

    @property
    def wants_guess(self) -> bool:
        return bool(self.question) and self.guess is None and not self.has_skipped_guess

    @property
    def plots(self) -> tuple[str, ...]:
        step = self.step
        plots = step.show if self.wants_guess else step.task.show or step.show
        lacks_models = step.task.until == "improved" and plots and "models" not in plots
        return ("models", plots[0]) if lacks_models and not self.wants_guess else plots

    @property
    def shows_best(self) -> bool:
        when = self.exercise.setup.best or ("after" if self.step.show else "always")
        return when == "always" or (when == "after" and self.outcome is not None)

    def follow(self, state: TabState) -> None:
        """Takes note of each state that the tab passes through."""
        self._was_trained |= state.step_number > 0 and not self.exercise.setup.trained

    def start_again(self) -> None:
        self._was_trained = False

    def still_to_do(self, state: TabState) -> str:
        """Returns the next thing to do. A trained line that is then nudged was not found by hand."""
        task = self.step.task
        if self._was_trained and task.until == "by hand" and (task.goal or task.within):  # not shown
            return tr("This task must be done without training. Choose “Set this step up again”.")
        return still_to_do(self.exercise, state)

    def readings(self, state: TabState) -> list[tuple[str, str]]:
        """Returns the facts to watch, as titles and values. They include those of the task's goal."""
        task = self.step.task
        goals = [Condition.read(text).fact for text in task.goal]
        if task.within and task.challenge:
            goals.append("gap")
        if "predict" in self.exercise.controls and any(state.typed.values()):
            goals.append("prediction" if state.mode == "linear" else "chance")
        # After a change of settings the run is at step 0, whose numbers say nothing of the change.
        awaits_training = task.until == "trained" and self.exercise.needs_training and not state.step_number
        is_fitted = state.run is not None and not (awaits_training and self.exercise.setup.trained)
        return [
            (fact_title(name), self._reading(name, state) if is_fitted else NO_VALUE)
            for name in dict.fromkeys([*self.step.watch, *([] if self.wants_guess else goals)])
        ]

    def _reading(self, name: str, state: TabState) -> str:
        try:
            return str(figure(name, self.exercise, state) or NO_VALUE)
        except UserError:  # the student has removed the feature that it is about
            return NO_VALUE

    def choose(self, position: int) -> None:
        self.guess = Guess(choice=position, words=self.choices[position])

    def type_guess(self, text: str) -> None:
        value = typed_number(text.strip().removesuffix("%"))
        if value is None:
            raise UserError(tr("Type a number, such as {example}.", example=1.5))
        self.guess = Guess(number=value)

    def outcome_of(self, state: TabState) -> Outcome:
        asked, truth, answer = self.step.guess, None, Prose()
        if asked and asked.right_choice is not None:
            answer = self.choices[asked.right_choice]
        elif asked:
            truth = figure(str(asked.answer), self.exercise, state)
            answer = Prose("{answer}", {"answer": truth})  # not shown
        explanation, prompt = self.prose(self.step.explain, state), self.prose(self.step.write or "", state)
        return Outcome(state, explanation, prompt, answer, truth)

    def is_right(self, guess: Guess | None) -> bool | None:
        asked, outcome = self.step.guess, self.outcome
        if asked is None or guess is None or outcome is None:
            return None
        if asked.choices:
            return guess.choice == asked.right_choice
        if outcome.truth is None or guess.number is None:
            return None
        lowest, highest = _right_guesses(outcome.truth, asked.within)
        return lowest <= guess.number <= highest

    def noted_in(self, work: Coursework) -> Coursework:
        """Adds this attempt's guess and outcome to the work, unless an earlier attempt left its own."""
        if self.guess:
            work = coursework.guessed(work, self.id, self.question, self.guess)
        if outcome := self.outcome:
            was_right = self.is_right(work.in_progress.step(self.id).guess)
            work = coursework.finished(
                work, self.id, self.question, outcome.answer, outcome.explanation, was_right
            )
        return work
