"""One student's way through one step: the guess, what came of it, and what is kept of both."""

from dataclasses import dataclass

from core.data.typed import typed_number
from core.document import coursework
from core.document.coursework import Coursework, Figure, Guess, Prose
from core.document.project import TabState
from core.errors import UserError
from core.formatting import NO_VALUE
from core.lessons.course import Course
from core.lessons.playing.conditions import Condition
from core.lessons.playing.facts import fact_title, figure
from core.lessons.playing.staging import set_up
from core.lessons.playing.wording import placeholders
from core.words import tr

# Even an exact answer is only as exact as the digits that are shown of it.
LEAST_TOLERANCE = 5e-4


@dataclass(frozen=True)
class Outcome:
    state: TabState
    explanation: Prose
    prompt: Prose
    answer: Prose
    truth: Figure | None


class Attempt:
    """Making one, `readings` and `outcome_of` are slow. The rest is for the window's thread."""

    def __init__(self, course: Course, index: int) -> None:
        self.course, self.id = course, course.lesson.step_id(index)
        self.exercise = set_up(course.lesson, index, course.own)
        self.step = step = self.exercise.step
        self.guess: Guess | None = None
        self.has_skipped_guess = False
        self.outcome: Outcome | None = None
        before = self.exercise.before
        self.title = course.prose(step.title)
        self.introduction, self.task = self._told(step.say, before), self._told(step.task.say or "", before)
        self.question = self._told(step.guess.question if step.guess else "", before)
        self.choices = [self._told(choice, before) for choice in step.guess.choices] if step.guess else []

    def _told(self, text: str, state: TabState) -> Prose:
        return self.course.prose(
            text, {name: figure(name, self.exercise, state) for name in placeholders(text)}
        )

    @property
    def wants_guess(self) -> bool:
        return bool(self.question) and self.guess is None and not self.has_skipped_guess

    @property
    def plots(self) -> tuple[str, ...]:
        return self.step.show if self.wants_guess else self.step.task.show or self.step.show

    @property
    def shows_best(self) -> bool:
        when = self.exercise.setup.best or ("after" if self.step.show else "always")
        return when == "always" or (when == "after" and self.outcome is not None)

    def readings(self, state: TabState) -> list[tuple[str, str]]:
        """The facts to watch, as titles and values. They include what the task's goal is about."""
        task = self.step.task
        goals = [Condition.read(text).fact for text in task.goal] + (
            ["gap"] if task.within and task.challenge else []
        )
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
        explanation, prompt = self._told(self.step.explain, state), self._told(self.step.write or "", state)
        return Outcome(state, explanation, prompt, answer, truth)

    def is_right(self, guess: Guess | None) -> bool | None:
        asked, outcome = self.step.guess, self.outcome
        if asked is None or guess is None or outcome is None:
            return None
        if asked.choices:
            return guess.choice == asked.right_choice
        if outcome.truth is None or guess.number is None:
            return None
        truth = outcome.truth.value * (100 if outcome.truth.is_share else 1)
        return abs(guess.number - truth) <= max(asked.within, LEAST_TOLERANCE) * abs(truth)

    def noted_in(self, work: Coursework) -> Coursework:
        """With this attempt's guess and outcome, unless an earlier attempt has left its own."""
        if self.guess:
            work = coursework.guessed(work, self.id, self.question, self.guess)
        if outcome := self.outcome:
            was_right = self.is_right(work.in_progress.step(self.id).guess)
            work = coursework.finished(
                work, self.id, self.question, outcome.answer, outcome.explanation, was_right
            )
        return work
