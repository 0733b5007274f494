"""Plays a lesson without a window, to find its mistakes and to show its author what a step will do."""

from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import structs

from core.document.coursework import Figure
from core.document.project import TabState
from core.errors import UserError
from core.lessons.facts import FACTS, Condition, check_name, figure, placeholders, step_texts
from core.lessons.mistakes import Mistake, noted
from core.lessons.schema import Lesson, LessonStep, Task
from core.lessons.staging import Exercise, OwnTable, run_of, set_up
from core.lessons.tasks import instructions, solved, still_to_do
from core.progress import checkpoint
from core.views.ids import PLOTS_OF_ONE_MODE
from core.words import join_sentences, tr

_READ_AFTER_THE_TASK = (
    "explain",
    "write",
    "model_answer",
    "watch",
    "guess.answer",
    "guess.because",
    "task.goal",
)


def mistakes_of_play(lesson: Lesson, own: OwnTable | None = None) -> list[Mistake]:
    found: list[Mistake] = []
    if "{" in (lesson.remember or ""):
        found.append(
            Mistake(
                "remember",
                tr("This text does not belong to a lesson step, so it cannot show a number from a run."),
            )
        )
    ids = [lesson.step_id(index) for index in range(len(lesson.steps))]
    for index, step in enumerate(lesson.steps):
        checkpoint(index / len(lesson.steps))
        here = _in_words(step)
        if ids[index] in ids[:index]:
            here.append(Mistake("id", tr("An earlier step has the same id.")))
        # A task with no words is not played, so whatever is read after it would seem wrong too.
        if not _lacks_words(step.task):
            with noted(here, "task"):
                _play(set_up(lesson, index, own), here)
        unique = {(mistake.field, str(mistake)): mistake for mistake in here}
        found += [mistake.at(index) for mistake in unique.values()]
    return found


def _lacks_words(task: Task) -> bool:
    return not task.say and task != Task(show=task.show)


def _in_words(step: LessonStep) -> list[Mistake]:
    """Returns the mistakes that can be seen without a run."""
    found: list[Mistake] = []
    for field, name in _facts(step, found):
        with noted(found, field):
            check_name(name)
    if _lacks_words(step.task):
        found.append(Mistake("task.say", tr("This is missing.")))
    if step.task.challenge and not step.task.goal and step.task.within is None:
        found.append(Mistake("task.goal", tr("A challenge needs a goal.")))
    if (asked := step.guess) and (asked.choices or isinstance(asked.answer, int)):
        if len(set(asked.choices)) < max(2, len(asked.choices)):
            found.append(Mistake("guess.choices", tr("There must be two or more choices, all different.")))
        if asked.right_choice is None:
            found.append(Mistake("guess.answer", tr("The answer is not one of the choices.")))
    return found


def _facts(step: LessonStep, found: list[Mistake]) -> list[tuple[str, str]]:
    """Lists the field and the name of each fact that the step mentions."""
    facts = [("watch", name) for name in step.watch]
    for field, text in step_texts(step):
        with noted(found, field):
            facts += [(field, name) for name in placeholders(text)]
    asked = step.guess
    if asked and not asked.choices and isinstance(asked.answer, str):
        facts.append(("guess.answer", asked.answer))
    for field, texts in (("task.goal", step.task.goal), ("guess.because", asked.because if asked else ())):
        for text in texts:
            with noted(found, field):
                facts += [(field, name) for name in Condition.read(text).facts]
    return facts


def _play(exercise: Exercise, found: list[Mistake]) -> None:
    step, before = exercise.step, exercise.before
    for field, plots in (("show", step.show), ("task.show", step.task.show)):
        for plot in plots:
            if PLOTS_OF_ONE_MODE.get(plot, exercise.mode) != exercise.mode:
                found.append(Mistake(field, tr("This tab has no “{name}”.", name=plot)))
    if step.task.until == "by hand" and run_of(exercise.goal).problem.parameter_count != 2:  # not shown
        advice = tr("Use one feature, at degree 1.")
        raise Mistake("task.until", tr("Only a straight line on one feature can be set by hand."), advice)
    after = solved(exercise)
    for field, name in _facts(step, []):
        checkpoint()
        with noted(found, field):
            _require(name, exercise, after if field in _READ_AFTER_THE_TASK else before)
    faulty = {mistake.field for mistake in found}
    if step.task.say and "task.goal" not in faulty:
        with noted(found, "task"):
            _check_task(exercise, after)
    for text in step.guess.because if step.guess and "guess.because" not in faulty else ():
        if not Condition.read(text).holds(exercise, after):
            found.append(Mistake("guess.because", tr("“{condition}” is not true here.", condition=text)))


def _check_task(exercise: Exercise, after: TabState) -> None:
    if not still_to_do(exercise, exercise.before):
        raise UserError(
            tr("The task is already complete when the step starts."),
            tr(
                "Ask the student to change something, or start the step with a model that is not trained yet."
            ),
        )
    if left := still_to_do(exercise, after):
        raise UserError(tr("The task cannot be done with these settings."), left)


def _require(name: str, exercise: Exercise, state: TabState) -> None:
    if figure(name, exercise, state) is None:
        raise UserError(
            tr("This run has no “{name}”.", name=name), tr("Use the name of a number that this run has.")
        )


@dataclass(frozen=True)
class Preview:
    asked: list[str]
    before: dict[str, Figure]
    after: dict[str, Figure]


def preview_of(draft: Lesson, index: int) -> Preview:
    exercise = set_up(draft, index)
    exercise = _worded(exercise) if _lacks_words(exercise.step.task) else exercise
    asked, after = instructions(exercise) if exercise.step.task.say else [], solved(exercise)
    return Preview(asked, _figures(exercise, exercise.before), _figures(exercise, after))


def _worded(exercise: Exercise) -> Exercise:
    """Gives the task some words, because one that has none counts as no task."""
    step = exercise.step
    return replace(exercise, step=structs.replace(step, task=structs.replace(step.task, say="…")))


def spelled_out(exercise: Exercise) -> str:
    return join_sentences(instructions(_worded(exercise)))


def _figures(exercise: Exercise, state: TabState) -> dict[str, Figure]:
    figures = {}
    for name in FACTS:
        checkpoint()
        with suppress(UserError):  # too few rows for folds, say
            if found := figure(name, exercise, state):
                figures[name] = found
    return figures
