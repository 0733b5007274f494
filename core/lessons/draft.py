"""A draft is a lesson as the editor holds it: unlike in its file, each step has its whole setup."""

import json
import uuid
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import tomli_w
from msgspec import inspect, structs

from core.document.project import TabState
from core.errors import UserError
from core.files.atomic import write_text
from core.lessons.capturing import task_between
from core.lessons.course import Course
from core.lessons.reading import check_size, fields_in, lesson_of
from core.lessons.rehearsal import spelled_out
from core.lessons.schema import MAX_TITLE, Lesson, LessonStep, Setup, Task
from core.lessons.staging import overlaid, set_up
from core.lessons.tasks import TRAIN
from core.words import tr

_DATA = ("sample", "table", "columns")


@dataclass(frozen=True)
class Draft:
    """This is a lesson that is being written, with what its file holds."""

    lesson: Lesson
    # This is the lesson as it can be had again from its file or from the app, or None if it cannot.
    saved: Lesson | None
    path: Path | None = None
    # Students may already have answered it under this title, which outlasts the loss of the file.
    saved_title: str = ""

    @classmethod
    def opened(cls, lesson: Lesson, path: Path | None = None) -> "Draft":
        """Makes a draft that is just as its file holds it, or as the app made it."""
        return cls(lesson, lesson, path, lesson.title if path else "")

    @property
    def is_unsaved(self) -> bool:
        return self.lesson != self.saved

    @property
    def is_renamed(self) -> bool:
        return bool(self.saved_title) and self.lesson.title.split() != self.saved_title.split()

    @property
    def file_stem(self) -> str:
        """Suggests a name for its file. A new title gets a new one, so that the old lesson's file stays."""
        if self.path and not self.is_renamed:
            return self.path.stem
        return self.lesson.title.strip() or tr("Lesson")

    def is_same_lesson(self, other: "Draft | None") -> bool:
        return other is not None and other.lesson.id == self.lesson.id

    def saved_as(self, path: Path) -> "Draft":
        """Gives the draft as this file will hold it. A lesson with no title takes the file's name.

        Under a new title it is a new lesson, since the old id would mix its answers with the old lesson's.
        """
        title = self.lesson.title if self.lesson.title.strip() else path.stem[:MAX_TITLE]
        id = new_id() if self.is_renamed else self.lesson.id
        return Draft.opened(structs.replace(self.lesson, id=id, title=title), path)

    def with_id(self, id: str | None) -> "Draft":
        """Gives this saved draft as its file would hold it under another id."""
        return Draft.opened(structs.replace(self.lesson, id=id), self.path)

    def after_saving(self, saved: "Draft") -> "Draft":
        """Takes on the file that has been written. Whatever was typed meanwhile stays, and is unsaved."""
        title = self.lesson.title if self.lesson.title.strip() else saved.lesson.title
        return replace(saved, lesson=structs.replace(self.lesson, id=saved.lesson.id, title=title))

    def write_copy(self, path: Path) -> None:
        """Writes a recovery copy, which holds the lesson exactly as it is typed, at any size."""
        copy = {"lesson": msgspec.to_builtins(self.lesson), "saved_title": self.saved_title}
        write_text(json.dumps(copy), path)

    @classmethod
    def read_copy(cls, path: Path) -> "Draft":
        try:
            copy = json.loads(path.read_bytes())
            return cls(_unfinished_lesson(copy["lesson"]), None, saved_title=str(copy["saved_title"]))
        except (OSError, ValueError, LookupError, TypeError):
            raise UserError(tr("{name} is damaged.", name=path.name)) from None


def new_id() -> str:
    """Makes an id to file answers under, so that they stay with a step whose title or place changes."""
    return uuid.uuid4().hex[:8]


def empty_draft() -> Lesson:
    return Lesson(id=new_id(), title="", steps=())


def new_step(setup: Setup, plots: tuple[str, ...]) -> LessonStep:
    """Gives a step whose task is to train the model, unless it is trained already."""
    task = Task(say=None if setup.trained else tr(TRAIN))
    return LessonStep(id=new_id(), title="", say="", explain="", show=plots, setup=setup, task=task)


def recorded_task(draft: Lesson, index: int, done: TabState) -> dict[str, Any]:
    """Gives the fields of the task that leads to `done`, with its words unless the author has written them.

    A challenge gets no words, since they would give its answer away.
    """
    old = set_up(draft, index)
    step, fields = old.step, task_between(old.before, done)
    if step.task.challenge or step.task.say not in (None, spelled_out(old)):
        return fields
    new = structs.replace(step, task=structs.replace(step.task, **fields))
    return fields | {"say": spelled_out(set_up(structs.replace(draft, steps=(new,)), 0)) or None}


def draft_of(course: Course) -> Lesson:
    """Gives the lesson in the editor's form. A built-in one becomes the teacher's, in their language."""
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
            model_answer=own(step.model_answer) or None,
            setup=overlaid(lesson.setup, step.setup),
            guess=asked,
            task=structs.replace(step.task, say=own(step.task.say) or None),
        )

    return Lesson(
        id=(lesson.id or lesson.title or new_id()) if course.source else new_id(),
        title=own(lesson.title),
        remember=own(lesson.remember) or None,
        steps=tuple(flat(index, step) for index, step in enumerate(lesson.steps)),
    )


def draft_in(source: str, name: str) -> Lesson:
    """Reads a lesson file, which may be unfinished."""
    data = fields_in(source, name)
    try:
        lesson = _unfinished_lesson(data)
    except (ValueError, OverflowError):
        lesson = lesson_of(data, name, rehearsed=False)  # which lists the mistakes
    return draft_of(Course(lesson, source))


def _unfinished_lesson(data: dict[str, Any]) -> Lesson:
    lesson: Lesson = _without_limits({"step": [], **data}, inspect.type_info(Lesson))
    return lesson


def _without_limits(value: Any, expected: inspect.Type) -> Any:
    """Converts a value as msgspec does, but checks only its type, and lets a required text be missing.

    The editor must open whatever it can hold, such as a sixth choice, so that the mistake can be mended.
    """
    for kind in getattr(expected, "types", [expected]):
        match kind, value:
            case inspect.StructType(), dict():
                return _struct_without_limits(value, kind)
            case inspect.VarTupleType(), list():
                return tuple(_without_limits(item, kind.item_type) for item in value)
            case inspect.DictType(), dict():
                return {key: _without_limits(item, kind.value_type) for key, item in value.items()}
            case inspect.FloatType(), int() | float():
                return float(value)
            case inspect.LiteralType(), str() if value in kind.values:
                return value
            case (inspect.StrType(), str()) | (inspect.IntType(), int()) | (inspect.BoolType(), bool()):
                return value
    raise ValueError(value)


def _struct_without_limits(data: dict[str, Any], kind: inspect.StructType) -> msgspec.Struct:
    fields = {field.encode_name: field for field in kind.fields}
    if not data.keys() <= fields.keys():
        raise ValueError(data)
    given = {name: "" for name, field in fields.items() if field.required} | data
    return kind.cls(**{fields[name].name: _without_limits(given[name], fields[name].type) for name in given})


def source_of(draft: Lesson) -> str:
    """Gives the text of the lesson's file. The first step's table is written once, for all that use it."""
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
    """Leaves out the texts that are not written yet, so that they are reported as missing."""
    kept = {name: value for name, value in group.items() if value not in ("", {}, ())}
    if isinstance(kept.get("step"), tuple):
        kept["step"] = [_without_empty_texts(step) for step in kept["step"]]
    if "guess" in kept:
        kept["guess"] = _without_empty_texts(kept["guess"])
    return kept
