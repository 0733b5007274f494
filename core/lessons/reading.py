"""From a lesson file to a Lesson, with all its mistakes listed at once."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from core.errors import UserError
from core.lessons.form import mistakes_of_form
from core.lessons.mistakes import Mistake, Mistakes
from core.lessons.rehearsal import mistakes_of_play
from core.lessons.schema import MAX_BYTES, MAX_STEPS, Lesson, LessonStep, Setup
from core.words import tr


def read_source(path: Path) -> str:
    try:
        if not path.is_file():
            raise UserError(
                tr("There is no lesson file at {path}.", path=path), tr("Check its name and folder.")
            )
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError:
        raise UserError(
            tr("{name} cannot be opened.", name=path.name), tr("Check that you are allowed to read it.")
        ) from None
    check_size(len(content), path.name)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(
            tr("{name} is not UTF-8 text.", name=path.name), tr("Save it from a text editor as UTF-8.")
        ) from None


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise UserError(
            tr("{name} is too large for a lesson.", name=name),
            tr("The limit is {most} MB. Use a table with fewer rows or columns.", most=MAX_BYTES // 10**6),
        )


def parse_lesson(source: str, name: str, rehearsed: bool = True) -> Lesson:
    return lesson_of(fields_in(source, name), name, rehearsed)


def lesson_of(data: dict[str, Any], name: str, rehearsed: bool) -> Lesson:
    """`rehearsed` also plays every step, which is slow but finds what a class would trip on."""
    try:
        lesson = msgspec.convert(data, Lesson)
    except msgspec.ValidationError:
        found = mistakes_of_form(data)
        raise Mistakes(name, found + (_in_sound_steps(data) if rehearsed else [])) from None
    if rehearsed and (found := mistakes_of_play(lesson)):
        raise Mistakes(name, found)
    return lesson


def fields_in(source: str, name: str) -> dict[str, Any]:
    headline = tr("{name} cannot be read as a lesson.", name=name)
    try:
        return tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        advice = tr("Look for a missing quote, bracket or = sign: {place}.", place=error)
        raise UserError(headline, advice) from None
    except (ValueError, RecursionError):
        raise UserError(headline, tr("One of its values is too long.")) from None


def _in_sound_steps(data: dict[str, Any]) -> list[Mistake]:
    """Steps of the right form can be played even though others cannot."""
    steps: dict[int, LessonStep] = {}
    with suppress(msgspec.ValidationError):
        setup = msgspec.convert(data.get("setup", {}), Setup)
        for index, fields in enumerate(msgspec.convert(data.get("step"), list)[:MAX_STEPS]):
            with suppress(msgspec.ValidationError):
                step = msgspec.convert(fields, LessonStep)
                steps[index] = msgspec.structs.replace(step, id=step.id or str(index + 1))
    if not steps:
        return []
    found = mistakes_of_play(Lesson(title="", setup=setup, steps=tuple(steps.values())))
    return [mistake.at(list(steps)[mistake.step or 0]) for mistake in found]
