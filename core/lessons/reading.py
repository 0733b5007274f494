"""Reads a lesson file into a Lesson, and lists all of its mistakes at once."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from core.errors import UserError
from core.formatting import exact
from core.lessons.mistakes import Mistake, Mistakes, did_you_mean
from core.lessons.old_fields import translate_old_fields
from core.lessons.rehearsal import mistakes_of_play
from core.lessons.schema import LARGEST, MAX_BYTES, MAX_STEPS, Lesson, LessonStep, Setup
from core.words import join_sentences, quote, tr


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
    """Converts a file's fields. With `rehearsed` it also plays every step, which is slow but thorough."""
    try:
        lesson = msgspec.convert(data, Lesson)
    except msgspec.ValidationError:
        found = list(_in_group(data, Lesson, ""))
        raise Mistakes(name, found + (_in_sound_steps(data) if rehearsed else [])) from None
    if rehearsed and (found := mistakes_of_play(lesson)):
        raise Mistakes(name, found)
    return lesson


def fields_in(source: str, name: str) -> dict[str, Any]:
    headline = tr("{name} cannot be read as a lesson.", name=name)
    try:
        fields = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        advice = tr("Look for a missing quote, bracket or = sign: {place}.", place=error)
        raise UserError(headline, advice) from None
    except (ValueError, RecursionError):
        raise UserError(headline, tr("One of its values is too long.")) from None
    translate_old_fields(fields)
    return fields


def _in_sound_steps(data: dict[str, Any]) -> list[Mistake]:
    """Plays the steps whose fields are well formed, and returns their mistakes."""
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


def _in_group(data: dict[str, Any], kind: type[msgspec.Struct], prefix: str) -> Iterator[Mistake]:
    """Yields every field that has the wrong name or type. msgspec alone stops at the first."""
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    for name, value in data.items():
        if name in fields:
            yield from _in_value(value, fields[name].type, prefix + name)
            continue
        advice = did_you_mean(name, fields) or _one_of(sorted(fields))
        yield Mistake(
            prefix + name[:60], tr("A lesson file cannot have a field with this name here."), advice
        )
    for name, field in fields.items():
        if field.required and name not in data:
            yield Mistake(prefix + name, tr("This is missing."))


def _in_value(value: Any, annotation: Any, field: str) -> Iterator[Mistake]:
    try:
        msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        kind = inspect.type_info(annotation)
        expected = next(k for k in getattr(kind, "types", [kind]) if not isinstance(k, inspect.NoneType))
        inner = list(_inside(value, expected, field))
        yield from inner or [Mistake(field, tr("This value is not allowed here."), _expected(expected))]


def _inside(value: Any, kind: inspect.Type, field: str) -> Iterator[Mistake]:
    if isinstance(kind, inspect.StructType) and isinstance(value, dict):
        yield from _in_group(value, kind.cls, f"{field}.")
    elif isinstance(kind, inspect.VarTupleType) and isinstance(item := kind.item_type, inspect.StructType):
        fits = isinstance(value, list) and len(value) <= (kind.max_length or 0)
        for index, each in enumerate(value if fits else ()):
            if field == "step" and isinstance(each, dict):
                yield from (mistake.at(index) for mistake in _in_group(each, item.cls, ""))
            else:
                yield from _in_value(each, item.cls, field)


def _one_of(names: list[str]) -> str:
    return tr("Use one of these: {names}.", names=", ".join(names))


def _expected(kind: inspect.Type) -> str:
    match kind:
        case inspect.LiteralType():
            return _one_of([quote(str(value)) for value in kind.values])
        case inspect.BoolType():
            return _one_of(["true", "false"])  # not shown
        case inspect.IntType():
            return tr("Write a whole number from {low} to {high}.", low=str(kind.ge), high=str(kind.le))
        case inspect.FloatType(gt=float() | int() as bound):
            return tr("Write a number above {low}.", low=exact(bound))
        case inspect.FloatType():
            low, high = exact(kind.ge or 0), exact(kind.le or kind.lt or LARGEST)
            return tr("Write a number from {low} to {high}.", low=low, high=high)
        case inspect.StrType(max_length=int() as limit):
            return tr(
                "Write some text in quotes. The largest number of characters allowed is {most}.", most=limit
            )
        case inspect.StrType():
            return tr("Write some text in quotes.")
        case inspect.VarTupleType():
            sentences = [tr("Write a list in square brackets.")]
            if kind.max_length:
                sentences.append(
                    tr("The largest number of items in the list is {most}.", most=kind.max_length)
                )
            if not isinstance(kind.item_type, inspect.StructType):
                sentences.append(_expected(kind.item_type))
            return join_sentences(sentences)
    return tr("Write names and their values in curly brackets.")
