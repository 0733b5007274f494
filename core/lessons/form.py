"""Every place where a lesson's fields have the wrong name or kind. msgspec alone stops at the first."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import inspect

from core.formatting import exact
from core.lessons.mistakes import Mistake, did_you_mean
from core.lessons.schema import LARGEST, Lesson
from core.words import quote, tr


def mistakes_of_form(data: dict[str, Any]) -> list[Mistake]:
    return list(_in_group(data, Lesson, ""))


def _in_group(data: dict[str, Any], kind: type[msgspec.Struct], prefix: str) -> Iterator[Mistake]:
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    for name, value in data.items():
        if name in fields:
            yield from _in_value(value, fields[name].type, prefix + name)
            continue
        advice = did_you_mean(name, fields) or _one_of(sorted(fields))
        yield Mistake(prefix + name[:60], tr("There is no such field."), advice)
    for name, field in fields.items():
        if field.required and name not in data:
            yield Mistake(prefix + name, tr("This is missing."))


def _in_value(value: Any, annotation: Any, field: str) -> Iterator[Mistake]:
    try:
        msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        kind = inspect.type_info(annotation)
        kinds = [k for k in getattr(kind, "types", [kind]) if not isinstance(k, inspect.NoneType)]
        inner = list(_inside(value, kinds[0], field))
        advice = " ".join(_expected(each) for each in kinds[:1] if not isinstance(each, inspect.UnionType))
        yield from inner or [Mistake(field, tr("This value is not allowed here."), advice)]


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
        case inspect.StrType(max_length=int() as most):
            return tr("Write some text in quotes. The limit on its length is {most}.", most=most)
        case inspect.StrType():
            return tr("Write some text in quotes.")
        case inspect.VarTupleType():
            sentences = [tr("Write a list in square brackets.")]
            if kind.max_length:
                sentences.append(tr("The limit on its length is {most}.", most=kind.max_length))
            if not isinstance(kind.item_type, inspect.StructType):
                sentences.append(_expected(kind.item_type))
            return " ".join(sentences)
    return tr("Write names and their values in curly brackets.")
