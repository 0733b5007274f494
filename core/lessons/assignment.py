"""Makes the project that a teacher hands out, and tells a student what is left of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from core.analysis.first_choices import first_spec
from core.document.coursework import Coursework, LessonRecord, StepRecord
from core.document.opening import sample_project, with_both_tabs
from core.document.project import Project, TabState
from core.errors import UserError
from core.language import cached_in_this_language
from core.lessons.course import Course, built_in
from core.lessons.library import END_TEST, built_in_lessons
from core.lessons.reading import parse_lesson
from core.lessons.schema import Lesson, LessonStep


def hand_out(courses: Sequence[Course], shared: TabState | None = None) -> Project:
    """Returns a project with these lessons unanswered. Of `shared` it takes the table and the target."""
    project = sample_project()
    if shared:
        state = TabState(shared.table, first_spec(shared.table, shared.mode, shared.spec.target))
        project = with_both_tabs(Project({shared.mode: state}, shared.mode))
    records = tuple(course.blank_record(0) for course in courses)
    work = Coursework(lessons=records, assigned=tuple(record.id for record in records), is_hand_out=True)
    return replace(project, coursework=work)


def for_next_student(work: Coursework) -> Coursework:
    """Keeps the lessons that are set and a teacher's own, and nothing that the last student did."""

    def blank(record: LessonRecord) -> LessonRecord:
        steps = tuple(
            StepRecord(step.id, step.title, is_challenge=step.is_challenge) for step in record.steps
        )
        return replace(record, steps=steps, place=0, is_on_own_table=False)

    kept = (record for record in work.lessons if record.source or record.id in work.assigned)
    return Coursework(lessons=tuple(map(blank, kept)), assigned=work.assigned)


def next_lesson(id: str, work: Coursework) -> str | None:
    """Returns the lesson that comes after this one: among those that are set, if it is one of them."""
    if id in work.assigned:
        later = work.assigned[work.assigned.index(id) + 1 :]
        return next((record.id for record in lessons_left(work) if record.id in later), None)
    # No lesson leads on to the end test, which waits for the teacher to set it.
    return dict(pairwise(each for each in built_in_lessons() if each != END_TEST)).get(id)


@cached_in_this_language(64)
def recorded_lesson(id: str, source: str) -> Lesson | None:
    """Returns the lesson of a record, without playing it, or None if this release cannot read it."""
    try:
        return parse_lesson(source, id, rehearsed=False) if source else built_in(id).lesson
    except UserError:
        return None


def lesson_steps(record: LessonRecord) -> dict[str, LessonStep]:
    lesson = recorded_lesson(record.id, record.source)
    return {lesson.step_id(index): step for index, step in enumerate(lesson.steps)} if lesson else {}


def unwritten(record: LessonRecord) -> list[StepRecord]:
    """Returns the steps that ask for an answer in words and have none."""
    asking = {id for id, step in lesson_steps(record).items() if step.write}
    return [step for step in record.steps if step.id in asking and not step.written.strip()]


def lessons_left(work: Coursework) -> list[LessonRecord]:
    """Returns the lessons that are set and still lack a step or a written answer."""
    records = filter(None, map(work.lesson, work.assigned))
    return [record for record in records if not record.is_done or unwritten(record)]
