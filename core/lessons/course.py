"""A lesson as it is being taken: who wrote it, and on which table."""

from contextlib import suppress
from dataclasses import dataclass, replace

from core.document.coursework import Figure, LessonRecord, Prose, StepRecord
from core.document.project import TabState
from core.errors import UserError
from core.lessons.library import built_in_lessons
from core.lessons.playing.staging import OwnTable
from core.lessons.playing.wording import tidied
from core.lessons.reading import parse_lesson, read_source
from core.lessons.rehearsal import mistakes_of_play
from core.lessons.schema import Lesson
from core.words import tr, trn


@dataclass(frozen=True, eq=False)
class Course:
    lesson: Lesson
    # A teacher's file, or "" for a lesson that comes with the app.
    source: str = ""
    own: OwnTable | None = None

    @property
    def id(self) -> str:
        """A teacher's copy of a built-in lesson is another lesson."""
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
    return Course(parse_lesson(read_source(entry.path), entry.path.name, rehearsed=False))


def from_source(source: str, name: str) -> Course:
    return Course(parse_lesson(source, name), source)


def recorded(record: LessonRecord, own_work: TabState) -> Course:
    """The lesson as it was being taken, or on its usual table if the class's no longer suits it."""
    course = from_source(record.source, str(record.title)) if record.source else built_in(record.id)
    with suppress(UserError):
        return on_own_table(course, own_work) if record.is_on_own_table else course
    return course


def on_own_table(course: Course, state: TabState) -> Course:
    """With this tab's target and its first number feature, if all that the lesson says is true of them."""
    table, spec, fewest = state.table, state.spec, course.lesson.own_table_rows or 1
    numbers = [name for name in spec.features or () if table.column(name).kind == "number"]
    if not numbers or spec.target is None or table.column(spec.target).kind != "number":
        raise UserError(
            tr("This lesson needs a table that predicts one number from another."),
            tr("Open or type one in the linear tab first."),
        )
    if table.rows - len(table.excluded) < fewest:
        raise UserError(
            trn("This lesson needs at least {count} row.", "This lesson needs at least {count} rows.", fewest)
        )
    own = OwnTable(table, spec.target, numbers[0])
    if mistakes_of_play(course.lesson, own):
        raise UserError(
            tr("Some of what this lesson says would not be true of your table."),
            tr("Choose another feature, or take the lesson on its usual table."),
        )
    return replace(course, own=own)
