"""From a TOML file to a Lesson, with a plain message for whatever is wrong with its form."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from core.errors import UserError
from core.formatting import listed
from core.lessons.mistakes import Mistake
from core.lessons.schema import MOST_BYTES, Lesson

_PLAIN_WORDS = {
    " | null": "",
    "`float | str`": "a number or text",
    "`float`": "a number",
    "`int`": "a whole number",
    "`str`": "text in quotes",
    "`bool`": "true or false",
    "`array`": "a list in [ ]",
    "`object`": "a group of fields",
    "`": "",
    ">=": "of at least",
    "<=": "of at most",
    " > ": " above ",
    " < ": " below ",
    "of length of": "with a length of",
}


def read_lesson(path: Path) -> Lesson:
    try:
        if not path.is_file():
            raise UserError(f"There is no lesson file at {path}.", "Check its name and folder.")
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UserError(
            f"{path.name} cannot be opened: {(error.strerror or 'reading failed').lower()}.",
            "Check that you are allowed to read it.",
        ) from None
    return parse_lesson(content, path.name)


def parse_lesson(content: bytes, file: str) -> Lesson:
    if len(content) > MOST_BYTES:
        raise UserError(f"{file} is too large for a lesson.", f"The limit is {MOST_BYTES // 1000} kB.")
    try:
        return msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), Lesson)
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text.", "Save it from a text editor as UTF-8.") from None
    except msgspec.ValidationError as error:
        raise _explained(str(error), file) from None
    except (ValueError, RecursionError) as error:
        why = error if isinstance(error, tomllib.TOMLDecodeError) else "A value is too long or too deep"
        raise UserError(
            f"{file} cannot be read as a lesson. {why}.", "Look there for a missing quote, bracket or = sign."
        ) from None


def _explained(message: str, file: str) -> UserError:
    """msgspec says, for example: Expected `float`, got `str` - at `$.step[2].setup.rate`."""
    found = re.fullmatch(r"(.*?)(?: - at `\$(?:\.step\[(\d+)\])?([\w.\[\]]*)`)?", message, re.DOTALL)
    assert found is not None
    what, step = found[1], None if found[2] is None else int(found[2])
    path = re.findall(r"[a-z_]+", found[3] or "")
    expected = _type_at(path if step is None else ["step", *path])
    if named := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", what, re.DOTALL):
        path.append(named[2][:60])
        headline, advice = "This field is missing.", "Add it."
        if named[1] == "contains unknown":
            names = [field.encode_name for field in expected.fields]
            near = difflib.get_close_matches(named[2][:60], names, 1)
            headline = "There is no such field."
            advice = f"Did you mean {near[0]}?" if near else f"The fields here are {listed(names, 40)}."
    elif isinstance(expected, inspect.LiteralType):
        headline = "This is not one of its values."
        advice = f"They are {listed([f'“{value}”' for value in expected.values])}."
    else:
        for theirs, ours in _PLAIN_WORDS.items():
            what = what.replace(theirs, ours)
        headline, advice = f"{what}.", "Correct it and open the file again."
    return Mistake(".".join(path), headline, advice).placed(file, step)


def _type_at(path: list[str]) -> Any:
    kind: Any = inspect.type_info(Lesson)
    for name in path:
        kind = next(field.type for field in kind.fields if field.encode_name == name)
        if isinstance(kind, inspect.UnionType):
            kind = next(each for each in kind.types if not isinstance(each, inspect.NoneType))
        kind = getattr(kind, "item_type", kind)
    return kind
