"""Playing a lesson through without a window, so that a mistake shows before a class meets it."""

from core.document.tab_state import TabState
from core.errors import UserError
from core.lessons.checks import still_to_do
from core.lessons.facts import figure
from core.lessons.mistakes import Mistake, in_field, in_step
from core.lessons.schema import Guess, Lesson
from core.lessons.solving import solved
from core.lessons.staging import Stage, run_of, set_stage
from core.lessons.wording import placeholders
from core.progress import checkpoint


def rehearse(lesson: Lesson, file: str) -> None:
    if "{" in (lesson.remember or ""):
        raise Mistake("remember", "This belongs to no run, so it cannot state a fact.").placed(file, None)
    for index in range(len(lesson.steps)):
        checkpoint(index / len(lesson.steps))
        with in_step(file, index), in_field("task"):
            _rehearse_step(set_stage(lesson, index))


def _rehearse_step(stage: Stage) -> None:
    step, before = stage.step, stage.before
    view = stage.setup.view or "Fit"
    if step.task.until == "by hand" and run_of(stage.goal).problem.objective.size != 2:
        raise Mistake(
            "task.until", "Only a line on one feature can be dragged.", "Use one feature, at degree 1."
        )
    if not still_to_do(stage, before, view):
        raise UserError(
            "It is done before the student starts.", "Ask for a change, or do not set it up trained."
        )
    after = solved(stage)
    if still_to_do(stage, after, step.task.change.view or view):
        raise UserError("It cannot be done with these settings.", "Check until, step and within.")
    texts = [("say", step.say, before), ("task.say", step.task.say, before), ("explain", step.explain, after)]
    if step.guess:
        texts += [("guess.question", step.guess.question, before)]
        texts += [("guess.choices", choice, before) for choice in step.guess.choices]
        _rehearse_guess(step.guess, stage, after)
    for field, text, state in texts:
        with in_field(field):
            for name in placeholders(text):
                _require(name, stage, state)


def _rehearse_guess(guess: Guess, stage: Stage, after: TabState) -> None:
    if len(guess.choices) == 1 or len(set(guess.choices)) < len(guess.choices):
        raise Mistake("guess.choices", "There must be two or more, all different.")
    with in_field("guess.answer"):
        if not guess.choices:
            _require(guess.answer, stage, after)
        elif guess.answer not in guess.choices:
            raise UserError("It is not one of the choices.", "Copy the right choice exactly.")


def _require(name: str, stage: Stage, state: TabState) -> None:
    checkpoint()
    if figure(name, stage, state) is None:
        raise UserError(f"This run has no “{name}”.", "Use another fact, or change the setup.")
