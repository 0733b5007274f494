"""Writes each student's marks as a page that prints well. It names nobody else, not even a partner."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, groupby
from pathlib import Path

from core.document.coursework import Person
from core.files.report import around, section, tag, write_page
from core.lessons.marking.questions import Question
from core.lessons.marking.sheet import Sheet
from core.lessons.marking.students import Entry
from core.progress import checkpoint
from core.words import tr


def write_pages(sheet: Sheet, folder: Path) -> int:
    """Writes a file for each student into this folder, and returns how many."""
    with suppress(OSError):  # writing the first page then says why
        folder.mkdir(exist_ok=True)
    taken: set[str] = set()
    for done, entry in enumerate(sheet.counted):
        checkpoint(done / len(sheet.counted))
        stem = Person(entry.person.name[:40], entry.person.id[:20]).file_stem
        names = (f"{stem} ({n}).html" if n > 1 or not stem else f"{stem}.html" for n in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        sheet.refuse_to_overwrite(folder / name)
        write_page(sheet.title, [_page(sheet, entry)], folder / name)
    return len(taken)


def write_for_printing(sheet: Sheet, path: Path) -> int:
    """Writes one file in which every student starts a new sheet of paper."""
    sheet.refuse_to_overwrite(path)
    write_page(sheet.title, [_page(sheet, entry) for entry in sheet.counted], path)
    return len(sheet.counted)


def _out_of(score: float, most: float) -> str:
    return tr("{score} out of {most}", score=score, most=most)


def _page(sheet: Sheet, entry: Entry) -> str:
    checkpoint()
    parts = [
        tag("h2", entry.person.label),
        tag("p", f"{tr('Total')}: {_out_of(sheet.total(entry), sheet.out_of)}", "equation"),
    ]
    for _, group in groupby(sheet.scored, lambda question: question.lesson.id):
        questions = [
            question for question in group if question.has_guess or question.prompt or sheet.most(question)
        ]
        rows = [
            around(
                "tr",
                [
                    tag("td", question.title),
                    around("td", _step(sheet, question, entry)),
                    tag("td", _out_of(sheet.score(question, entry), sheet.most(question)), "n"),
                ],
            )
            for question in questions
        ]
        if rows:
            parts.append(section(str(questions[0].lesson.title), around("table", rows, "marks")))
    return around("article", parts)


def _step(sheet: Sheet, question: Question, entry: Entry) -> Iterator[str]:
    record = sheet.record(question, entry)
    if record and record.guess:
        yield tag("div", str(record.question), "aside")
        yield tag("div", record.guess.sentence)
        if record.guess.was_right is False and record.answer:
            yield tag("div", tr("The answer: {answer}", answer=record.answer), "aside")
    elif question.has_guess:
        yield tag("div", tr("No guess was made."), "aside")
    if question.step.is_challenge:
        yield tag(
            "div", tr("Challenge passed.") if record and record.is_done else tr("Challenge not passed.")
        )
    answer = sheet.answers(question).get(entry)
    if answer and answer.text and record:
        yield tag("div", str(record.prompt), "aside") + tag("div", answer.text, "written")
        if answer.earlier is not None:
            yield tag("div", tr("The student has changed this answer since it was marked."), "aside")
        elif answer.needs_a_look:
            yield tag("div", tr("This answer has not been marked yet."), "aside")
    elif question.prompt:
        yield tag("div", tr("No answer was written."), "aside")
    if answer:
        yield tag("div", answer.remark.comment, "comment")
