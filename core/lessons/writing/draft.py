"""A lesson as the editor holds it, and as a file. In a draft, each step has its whole setup."""

import uuid
from typing import Any

import msgspec
import tomli_w
from msgspec import structs

from core.lessons.course import Course
from core.lessons.playing.staging import overlaid
from core.lessons.reading import check_size, fields_in, lesson_of
from core.lessons.schema import Lesson, LessonStep, Setup

_DATA = ("sample", "table", "columns")


def new_id() -> str:
    """Answers are filed under it, so they stay with a lesson or a step whose title or place changes."""
    return uuid.uuid4().hex[:8]


def empty_draft() -> Lesson:
    return Lesson(id=new_id(), title="", steps=())


def new_step(setup: Setup, plots: tuple[str, ...]) -> LessonStep:
    return LessonStep(id=new_id(), title="", say="", explain="", show=plots, setup=setup)


def draft_of(course: Course) -> Lesson:
    """A built-in lesson becomes the teacher's own, in the teacher's language."""
    lesson = course.lesson

    def own(text: str | None) -> str:
        return course.prose(text).marked_up

    def flat(index: int, step: LessonStep) -> LessonStep:
        asked = step.guess
        if asked:
            answer = asked.answer if asked.right_choice is None else asked.right_choice + 1
            choices = tuple(map(own, asked.choices))
            asked = structs.replace(asked, question=own(asked.question), choices=choices, answer=answer)
        return structs.replace(
            step,
            id=lesson.step_id(index),
            title=own(step.title),
            say=own(step.say),
            explain=own(step.explain),
            write=own(step.write) or None,
            setup=overlaid(lesson.setup, step.setup),
            guess=asked,
            task=structs.replace(step.task, say=own(step.task.say) or None),
        )

    return Lesson(
        id=(lesson.id or lesson.title) if course.source else new_id(),
        title=own(lesson.title),
        remember=own(lesson.remember) or None,
        steps=tuple(flat(index, step) for index, step in enumerate(lesson.steps)),
    )


def draft_in(source: str, name: str) -> Lesson:
    """From a file, whose texts may not all be written yet."""
    data = fields_in(source, name)
    data.setdefault("title", " ")
    for step in data["step"] if isinstance(data.get("step"), list) else ():
        for field in ("title", "say", "explain") if isinstance(step, dict) else ():
            step.setdefault(field, " ")
    return draft_of(Course(lesson_of(data, name, rehearsed=False), source))


def source_of(draft: Lesson) -> str:
    """The first step's table is written once, for every step that uses it."""
    shared = {name: getattr(draft.steps[0].setup, name) for name in _DATA} if draft.steps else {}
    steps = tuple(
        structs.replace(step, setup=structs.replace(step.setup, **dict.fromkeys(_DATA)))
        if all(getattr(step.setup, name) == value for name, value in shared.items())
        else step
        for step in draft.steps
    )
    fields = msgspec.to_builtins(structs.replace(draft, setup=Setup(**shared), steps=steps))
    source = tomli_w.dumps(_without_empty_texts(fields), multiline_strings=True)
    check_size(len(source.encode(errors="replace")), draft.title)
    return source


def _without_empty_texts(group: dict[str, Any]) -> dict[str, Any]:
    """So that a text that is not written yet is reported as missing."""
    kept = {name: value for name, value in group.items() if value not in ("", {}, ())}
    if isinstance(kept.get("step"), tuple):
        kept["step"] = [_without_empty_texts(step) for step in kept["step"]]
    return kept
