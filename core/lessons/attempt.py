"""One student's way through one step: the guess, and what came of it."""

from dataclasses import dataclass

from core.data.values.numbers import parse_typed
from core.document.tab_state import LessonAnswer, TabState
from core.errors import UserError
from core.formatting import NO_VALUE
from core.lessons.facts import figure
from core.lessons.staging import Stage
from core.lessons.wording import filled, plain

NO_GUESS = "no guess"


@dataclass(frozen=True)
class Outcome:
    state: TabState
    explanation: str
    answer: str
    was_right: bool | None


class Attempt:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.guess: str | None = None
        self.outcome: Outcome | None = None
        step = stage.step
        self.introduction, self.task = self._told(step.say), self._told(step.task.say)
        self.question = self._told(step.guess.question) if step.guess else ""
        self.choices = [plain(self._told(choice)) for choice in step.guess.choices] if step.guess else []

    def _told(self, text: str) -> str:
        return filled(text, self.stage, self.stage.before)

    @property
    def wants_guess(self) -> bool:
        return bool(self.question) and self.guess is None

    def make_guess(self, text: str) -> None:
        """One of the choices, or a number as it was typed."""
        text = text.strip()
        if not self.choices and parse_typed(text) is None:
            raise UserError(f"“{text}” is not a number." if text else "", "Type one like 1200 or 1.5.")
        self.guess = text

    def skip_guess(self) -> None:
        if self.wants_guess:
            self.guess = NO_GUESS

    def finish(self, state: TabState) -> None:
        answer, was_right = self._marked(state)
        explanation = filled(self.stage.step.explain, self.stage, state)
        self.outcome = Outcome(state, explanation, answer, None if self.guess == NO_GUESS else was_right)

    def _marked(self, state: TabState) -> tuple[str, bool | None]:
        asked = self.stage.step.guess
        if asked is None:
            return "", None
        if asked.choices:
            answer = self.choices[asked.choices.index(asked.answer)]
            return answer, self.guess == answer
        truth, guessed = figure(asked.answer, self.stage, state), parse_typed(self.guess or "")
        if truth is None or guessed is None:
            return truth.text if truth else NO_VALUE, None
        # Even an exact answer is only as exact as the digits that are shown of it.
        return truth.text, abs(guessed - truth.value) <= max(asked.within, 5e-4) * abs(truth.value)

    def record(self, lesson: str, index: int) -> LessonAnswer:
        outcome = self.outcome
        return LessonAnswer(
            lesson,
            f"{index + 1}. {self.stage.step.title}",
            plain(self.question),
            self.guess or "",
            plain(outcome.explanation) if outcome else "Not run yet.",
            outcome.was_right if outcome else None,
        )
