"""Writes a lesson as one HTML page to print: a worksheet for the students, or its key for the teacher."""

from pathlib import Path

import numpy as np

from core.document.coursework import STRONG, Prose
from core.document.project import TabState
from core.errors import UserError
from core.files.report import around, tag, write_page
from core.formatting import NO_VALUE, number
from core.lessons.course import Attempt, Course, built_in, from_file, tolerance_sentence
from core.lessons.library import built_in_lessons
from core.lessons.pictures import Pictures, rows_of
from core.lessons.tasks import instructions, solved
from core.progress import checkpoint
from core.words import join_sentences, tr

LINES_FOR_A_RESULT, LINES_FOR_AN_ANSWER = 1, 3


def lesson_named(name: str) -> Course:
    """Returns the built-in lesson with this number, or else the lesson in this file."""
    ids = {str(place): id for place, id in enumerate(built_in_lessons(), 1)}
    if name in ids:
        return built_in(ids[name])
    path = Path(name)
    if name.isdecimal() and not path.exists():
        raise UserError(tr("The built-in lessons are numbered from 1 to {last}.", last=len(ids)))
    return from_file(path)


def write_worksheet(lesson: Course, path: Path, key: bool) -> None:
    """Writes each step as the student first sees it or, for the `key`, as it is after the task."""
    count, title = len(lesson.lesson.steps), str(lesson.prose(lesson.lesson.title))
    parts = [] if key else [around("div", [_blank(tr("Name:")), _blank(tr("Date:"))], "who")]
    if key and lesson.lesson.remember:
        parts.append(_labelled(tr("Remember."), lesson.prose(lesson.lesson.remember)))
    with np.errstate(all="ignore"):  # a step may diverge on purpose
        for index in range(count):
            checkpoint(index / count)
            attempt = Attempt(lesson, index)
            heading = tag("h2", f"{index + 1}. {attempt.title}")
            parts.append(around("section", [heading, *(_answers(attempt) if key else _questions(attempt))]))
    title = tr("Answer key: {title}", title=title) if key else title
    write_page(title, [around("main", parts, "worksheet")], path)


def _questions(attempt: Attempt) -> list[str]:
    step, before = attempt.step, attempt.exercise.before
    asking = [
        _question(attempt, None),
        _blank(tr("Your answer:")) if step.guess and not attempt.choices else "",
    ]
    doing = [_task(attempt), tag("p", tr("What happened?"), "aside"), _lines(LINES_FOR_A_RESULT)]
    parts = [_laid_out(attempt, before, asking, doing if attempt.task else [])]
    if step.write:
        prompt = attempt.prose(step.write, solved(attempt.exercise))
        parts += [_prompt(prompt, step.points), _lines(LINES_FOR_AN_ANSWER)]
    return parts


def _answers(attempt: Attempt) -> list[str]:
    step, after = attempt.step, solved(attempt.exercise)
    attempt.has_skipped_guess = True
    attempt.outcome = outcome = attempt.outcome_of(after)
    asking = [_question(attempt, step.guess.right_choice if step.guess else None)]
    if step.guess and outcome.truth:
        asking.append(tag("p", tr("The answer: {answer}", answer=outcome.answer), "right"))
        if step.guess.within:
            asking.append(tag("p", tolerance_sentence(outcome.truth, step.guess.within), "aside"))
    doing = [_task(attempt)] if attempt.task else []
    if step.task.goal and attempt.exercise.changes:
        solution = join_sentences(instructions(attempt.exercise))
        doing.append(tag("p", tr("One solution: {solution}", solution=solution), "aside"))
    parts = [_laid_out(attempt, after, asking, [*doing, _answer(outcome.explanation)])]
    if step.write:
        parts += [
            _prompt(outcome.prompt, step.points),
            _answer(attempt.prose(step.model_answer or "", after)),
        ]
    return parts


def _laid_out(attempt: Attempt, state: TabState, asking: list[str], doing: list[str]) -> str:
    """Puts the words beside a single plot, or else in two columns below the pictures."""
    exercise, plots = attempt.exercise, attempt.plots or ("fit", "cost")
    pictures = Pictures(state, exercise, attempt.shows_best).html(plots)
    readings = (f"{title}: {value}" for title, value in attempt.readings(state) if value != NO_VALUE)
    rows = rows_of(state) if "rows" in exercise.controls else ""
    asking = [rows, tag("p", " · ".join(readings), "aside"), *asking]
    if len(plots) == 1 and "<table" not in pictures:  # not shown
        return _paragraphs(attempt.introduction) + _beside([pictures], asking + doing)
    return _paragraphs(attempt.introduction) + pictures + _beside(asking, doing)


def _beside(left: list[str], right: list[str]) -> str:
    return around("div", [around("div", left), around("div", right)], "beside")


def _answer(prose: Prose) -> str:
    return around("div", [_paragraphs(prose)], "answer") if prose else ""


def _question(attempt: Attempt, right: int | None) -> str:
    choices = (
        tag("li", str(choice), "right" if place == right else "")
        for place, choice in enumerate(attempt.choices)
    )
    return tag("p", str(attempt.question), "question") + (around("ul", choices) if attempt.choices else "")


def _task(attempt: Attempt) -> str:
    return _labelled(tr("Challenge:") if attempt.step.task.challenge else tr("Try it:"), attempt.task)


def _prompt(prompt: Prose, points: float) -> str:
    worth = tag("span", tr("Points: {points}", points=number(points)), "points")
    return around("p", [worth, tag("span", str(prompt))], "question")


def _labelled(label: str, prose: Prose) -> str:
    return _paragraphs(prose, f"{STRONG}{label}{STRONG} ")


def _paragraphs(prose: Prose, opening: str = "") -> str:
    def paragraph(text: str) -> str:
        return around("p", (tag("b" if i % 2 else "span", part) for i, part in enumerate(text.split(STRONG))))

    return "".join(map(paragraph, (opening + prose.marked_up).split("\n\n")))


def _blank(label: str) -> str:
    return tag("p", label, "blank")


def _lines(count: int) -> str:
    return around("div", [], "line") * count
