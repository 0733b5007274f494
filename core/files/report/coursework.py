"""What a student did in lessons: in sum for the first page, and step by step for the last."""

from collections.abc import Sequence

from core.document.coursework import LessonRecord, StepRecord
from core.files.report.markup import around, section, table, tag
from core.formatting import NO_VALUE, whole
from core.words import tr, trc


def _out_of(marks: Sequence[object]) -> str:
    return tr("{some} of {all}", some=sum(map(bool, marks)), all=len(marks)) if marks else NO_VALUE


def lesson_totals(lessons: Sequence[LessonRecord]) -> str:
    """A step that "Do it for me" did counts as help, and never as the student's own."""
    rows = [
        [
            tr("lesson"),
            tr("steps done alone"),
            tr("done by the app"),
            tr("first guesses right"),
            tr("challenges met"),
        ]
    ]
    for lesson in lessons:
        steps = [step for step in lesson.steps if not step.is_challenge]
        guesses = [step.guess.was_right for step in steps if step.guess and step.guess.was_right is not None]
        rows.append(
            [
                str(lesson.title),
                _out_of([step.is_done and not step.was_helped for step in steps]),
                whole(sum(step.was_helped for step in steps)),
                _out_of(guesses),
                _out_of([step.is_done for step in lesson.steps if step.is_challenge]),
            ]
        )
    return section(tr("Lessons"), table(rows)) if lessons else ""


def written_answers(lessons: Sequence[LessonRecord]) -> str:
    steps = (step for lesson in lessons for step in lesson.steps if step.written.strip())
    parts = (
        tag("p", str(step.prompt), "aside") + tag("p", step.written.strip(), "written") for step in steps
    )
    return section(tr("In my own words"), *parts)


def _done_by(step: StepRecord) -> str:
    if step.was_helped:
        return tr("the app (“Do it for me”)")
    return tr("the student") if step.is_done else tr("not done yet")


def lesson_steps(lessons: Sequence[LessonRecord]) -> str:
    verdicts = {True: trc("correct", "right"), False: tr("not quite"), None: ""}
    heading = [
        trc("of a lesson", "step"),
        tr("question"),
        tr("first guess"),
        "",
        tr("done by"),
        tr("what happened"),
    ]
    sections = []
    for lesson in lessons:
        rows = [
            [
                str(step.title),
                str(step.question),
                str(step.guess or NO_VALUE),
                verdicts[step.guess.was_right if step.guess else None],
                _done_by(step),
                str(step.explanation),
            ]
            for step in lesson.steps
            if step.has_work
        ]
        sections.append(section(str(lesson.title), table([heading, *rows], ())))
    return around("article", [tag("h2", tr("Lessons, step by step")), *sections]) if lessons else ""
